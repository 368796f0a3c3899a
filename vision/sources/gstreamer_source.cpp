#include <fmt/format.h>
#include <gst/gst.h>

#include <mutex>

#include "formats/file.hpp"
#include "formats/text/redact.hpp"
#include "formats/text/words.hpp"
#include "vision/sources/grey_decoder.hpp"
#include "vision/sources/gstreamer_elements.hpp"
#include "vision/sources/sources.hpp"
#include "vision/v4l2/controls.hpp"

namespace sinew::vision {
namespace {

struct GstRelease {
  void operator()(GstElement* element) const { gst_object_unref(element); }
  void operator()(GstBus* bus) const { gst_object_unref(bus); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GError* error) const { g_error_free(error); }
  void operator()(gchar* text) const { g_free(text); }
};
template <class T>
using GstOwned = std::unique_ptr<T, GstRelease>;

struct GstStop {
  void operator()(GstElement* pipeline) const {
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
  }
};

GstOwned<GstElement> element_of_kind(GstElement* pipeline, const char* kind) {
  if (GST_IS_BIN(pipeline) == 0) return nullptr;
  GstIterator* elements = gst_bin_iterate_all_by_element_factory_name(GST_BIN(pipeline), kind);
  GValue item = G_VALUE_INIT;
  GstOwned<GstElement> element;
  if (gst_iterator_next(elements, &item) == GST_ITERATOR_OK) {
    element.reset(GST_ELEMENT(g_value_dup_object(&item)));
    g_value_unset(&item);
  }
  gst_iterator_free(elements);
  return element;
}

// In order of preference: what the rig asks for, then its size alone, then all that can be read.
std::string caps_for(const Camera& camera) {
  std::vector<std::string_view> names;
  for (const PixelFormat& format : pixel_formats()) {
    if (!format.gstreamer_name.empty()) names.push_back(format.gstreamer_name);
  }
  const std::string raw = fmt::format("video/x-raw,format={{{}}}", fmt::join(names, ","));
  std::vector<std::string> kinds{"image/jpeg", raw};
  if (const PixelFormat* wanted = find_pixel_format(camera.capture.pixel_format);
      wanted != nullptr && !wanted->gstreamer_name.empty()) {
    kinds.insert(kinds.begin(), fmt::format("video/x-raw,format={}", wanted->gstreamer_name));
  }
  const Lens& lens = camera.lens;
  const std::string size =
      lens.width == 0 ? "" : fmt::format(",width={},height={}", lens.width, lens.height);
  std::string rate;
  if (camera.capture.rate) {
    int images = 0;
    int seconds = 0;
    gst_util_double_to_fraction(*camera.capture.rate, &images, &seconds);
    rate = fmt::format(",framerate={}/{}", images, seconds);
  }
  std::string caps;
  for (const std::string& fields : {size + rate, size, std::string()}) {
    for (const std::string& kind : kinds) caps += kind + fields + ';';
  }
  return caps;
}

// cv::VideoCapture would wait for ever on a pipeline that hangs, and does not say why one fails.
class GstreamerSource final : public FrameSource {
 public:
  explicit GstreamerSource(Camera camera) : camera_(std::move(camera)) {
    static std::once_flag once;
    std::call_once(once, gst_init, nullptr, nullptr);
    connect();
  }

  VideoFormat format() const override { return format_; }
  std::vector<std::string> mismatches() const override { return mismatches_; }
  void restart() override { connect(); }

  bool grab() override {
    pull_sample(kTimeForImage);
    return true;
  }

  ImageStamp stamp() const override {
    const GstClockTime time = gst_sample_get_buffer(sample_.get())->pts;
    return time == GST_CLOCK_TIME_NONE ? ImageStamp{} : ImageStamp{1e-9 * time};
  }

  std::optional<ImageView> retrieve() override {
    if (gst_caps_is_equal(gst_sample_get_caps(sample_.get()), caps_.get()) == 0) {
      fail("the format of its images has changed");
    }
    return decoder_->decode(copy_of_sample());
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw formats::FileError(redacted_source(camera_.source), formats::on_one_line(cause));
  }

  std::string cause_of(const GError& error) const {
    return formats::redacted_pipeline_error(error.message, camera_.source);
  }

  void connect() {
    build();
    // A source that is not live, such as a file, is played at its own pace.
    const bool live =
        gst_element_set_state(pipeline_.get(), GST_STATE_PAUSED) == GST_STATE_CHANGE_NO_PREROLL;
    g_object_set(sink_.get(), "sync", live ? FALSE : TRUE, nullptr);
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
    pull_sample(kTimeToOpenSource);
    const PixelFormat& pixels = read_format();
    mismatches_ = format_mismatches(camera_.capture, format_.rate, pixels.code);
    std::ranges::copy(set_device_controls(), std::back_inserter(mismatches_));
  }

  void build() {
    const bool has_sink = camera_.source.find("appsink") != std::string::npos;
    const std::string text = has_sink ? camera_.source : camera_.source + " ! appsink";
    GError* error = nullptr;
    pipeline_.reset();
    pipeline_.reset(gst_parse_launch(text.c_str(), &error));
    if (const GstOwned<GError> owned{error}) fail(cause_of(*owned));
    sink_ = element_of_kind(pipeline_.get(), "appsink");
    if (!sink_) fail("a pipeline must end in appsink");
    if (const std::optional<std::string> kind = forbidden_element(pipeline_.get())) {
      fail(
          fmt::format("{0} is not known to only read images; if you trust this source, set {1}={0}",
                      *kind, kAllowedElementsVariable));
    }
    GstCaps* given = nullptr;
    g_object_get(sink_.get(), "caps", &given, nullptr);
    const GstOwned<GstCaps> caps(
        given != nullptr ? given : gst_caps_from_string(caps_for(camera_).c_str()));
    g_object_set(sink_.get(), "caps", caps.get(), "max-buffers", 2, "drop", TRUE, nullptr);
  }

  void pull_sample(std::chrono::seconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    do {
      GstSample* sample = nullptr;
      g_signal_emit_by_name(sink_.get(), "try-pull-sample", 50 * GST_MSECOND, &sample);
      sample_.reset(sample);
      check_bus();
      if (sample_) return;
    } while (std::chrono::steady_clock::now() < deadline);
    fail("it gives no images");
  }

  // Reading also drops the messages of no interest, which would pile up.
  void check_bus() const {
    const GstOwned<GstBus> bus(gst_element_get_bus(pipeline_.get()));
    const GstOwned<GstMessage> message(gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR));
    if (message) {
      GError* error = nullptr;
      gchar* detail = nullptr;
      gst_message_parse_error(message.get(), &error, &detail);
      const GstOwned<GError> owned_error(error);
      const GstOwned<gchar> owned_detail(detail);
      const bool no_format = detail != nullptr && std::strstr(detail, "not-negotiated") != nullptr;
      fail(no_format ? "its elements agree on no format; try videoconvert before appsink"
                     : cause_of(*error));
    }
    gboolean ended = FALSE;
    g_object_get(sink_.get(), "eos", &ended, nullptr);
    if (!sample_ && ended != 0) fail("the pipeline has ended");
  }

  std::span<const std::uint8_t> copy_of_sample() {
    GstBuffer* buffer = gst_sample_get_buffer(sample_.get());
    bytes_.resize(gst_buffer_get_size(buffer));
    gst_buffer_extract(buffer, 0, bytes_.data(), bytes_.size());
    return bytes_;
  }

  const PixelFormat& read_format() {
    GstCaps* caps = gst_sample_get_caps(sample_.get());
    if (caps == nullptr) fail("it gives bytes and no images; add a decoder before appsink");
    caps_.reset(gst_caps_ref(caps));
    const GstStructure* fields = gst_caps_get_structure(caps, 0);
    const bool is_jpeg = gst_structure_has_name(fields, "image/jpeg") != 0;
    const char* name = is_jpeg ? "MJPG" : gst_structure_get_string(fields, "format");
    const PixelFormat* pixels = find_pixel_format(name == nullptr ? "" : name);
    format_ = {.live = true, .predicted = true};
    gst_structure_get_int(fields, "width", &format_.width);
    gst_structure_get_int(fields, "height", &format_.height);
    if (const auto size = is_jpeg ? jpeg_size(copy_of_sample()) : std::nullopt) {
      std::tie(format_.width, format_.height) = *size;
    }
    if (pixels == nullptr || std::min(format_.width, format_.height) <= 0 ||
        std::max(format_.width, format_.height) > kLargestImageSidePx) {
      fail("its images cannot be read; try videoconvert before appsink");
    }
    // Unless a sink says that it takes other strides, rows start at multiples of four.
    decoder_.emplace(*pixels, format_.width, format_.height,
                     (format_.width * pixels->bytes + 3) / 4 * 4);
    int images = 0;
    int seconds = 1;
    gst_structure_get_fraction(fields, "framerate", &images, &seconds);
    format_.rate =
        images > 0 ? static_cast<double>(images) / seconds : rate_of_unstated(*this, camera_);
    return *pixels;
  }

  std::vector<std::string> set_device_controls() const {
    const GstOwned<GstElement> device = element_of_kind(pipeline_.get(), "v4l2src");
    if (!device) return controls_out_of_reach(camera_.capture);
    gchar* path = nullptr;
    g_object_get(device.get(), "device", &path, nullptr);
    return set_controls(*open_device_file(GstOwned<gchar>(path).get()), camera_.capture);
  }

  Camera camera_;
  VideoFormat format_;
  std::vector<std::string> mismatches_;
  std::unique_ptr<GstElement, GstStop> pipeline_;
  GstOwned<GstElement> sink_;
  GstOwned<GstSample> sample_;
  GstOwned<GstCaps> caps_;
  std::optional<GreyDecoder> decoder_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace

std::unique_ptr<FrameSource> open_with_gstreamer(const Camera& camera) {
  return std::make_unique<GstreamerSource>(camera);
}

}  // namespace sinew::vision
