#include <fmt/format.h>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgproc.hpp>

#include <regex>

#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "vision/sources/capture_thread.hpp"
#include "vision/sources/grey_decoder.hpp"
#include "vision/sources/gstreamer_elements.hpp"
#include "vision/sources/mats.hpp"
#include "vision/sources/sources.hpp"
#include "vision/v4l2/controls.hpp"
#include "vision/v4l2/devices.hpp"

namespace sinew::vision {
namespace {

using formats::SourceKind;

// In order of preference: what the rig asks for, then its size alone, then any image.
std::string caps_for(const Camera& camera) {
  std::vector<std::string> kinds{"image/jpeg", "video/x-raw"};
  if (const PixelFormat* wanted = find_pixel_format(camera.capture.pixel_format);
      wanted != nullptr && !wanted->gstreamer_name.empty())
    kinds.insert(kinds.begin(), fmt::format("video/x-raw,format={}", wanted->gstreamer_name));
  const Lens& lens = camera.lens;
  const std::string size =
      lens.width == 0 ? "" : fmt::format(",width={},height={}", lens.width, lens.height);
  const std::string rate =
      camera.capture.rate ? fmt::format(",framerate={:.0f}/1000", 1000 * *camera.capture.rate) : "";
  std::string caps;
  for (const std::string& fields : {size + rate, size, std::string()}) {
    for (const std::string& kind : kinds) caps += kind + fields + ';';
  }
  return caps;
}

// The rig's pipeline, with an end that gives OpenCV what it can read, at the source's own pace.
std::string pipeline_for(const Camera& camera) {
  static const std::regex own_caps(R"(caps\s*=\s*("[^"]*"|\S+))");
  const std::size_t sink = camera.source.rfind("appsink");
  const std::string end = sink == std::string::npos ? "" : camera.source.substr(sink, 1000);
  static const std::regex own_sink(R"(^appsink(\s+[\w-]+\s*=\s*("[^"]*"|\S+))*)");
  std::smatch given;
  return fmt::format(
      "{} capsfilter caps={} ! decodebin ! videoconvert ! video/x-raw,format={{GRAY8,BGR}} ! "
      "appsink max-buffers=2 drop=true sync=true{}",
      end.empty() ? camera.source + " !" : camera.source.substr(0, sink),
      std::regex_search(end, given, own_caps) ? given.str(1) : '"' + caps_for(camera) + '"',
      std::regex_replace(end, own_sink, ""));
}

// The V4L2 device that it reads, if any.
std::string device_in(const std::string& source) {
  const SourceKind kind = formats::kind_of_source(source);
  if (kind == SourceKind::kDevice) return device_path(source);
  const std::size_t element =
      kind == SourceKind::kPipeline ? source.find("v4l2src") : std::string::npos;
  if (element == std::string::npos) return {};
  static const std::regex named(R"(^[^!]*\bdevice\s*=\s*"?([^\s"!]+))");
  const std::string rest = source.substr(element, 1000);
  std::smatch device;
  return std::regex_search(rest, device, named) ? device.str(1) : device_path("0");
}

bool open_capture(cv::VideoCapture& capture, const Camera& camera) {
  const SourceKind kind = formats::kind_of_source(camera.source);
  if (kind == SourceKind::kPipeline) return capture.open(pipeline_for(camera), cv::CAP_GSTREAMER);
  if (kind == SourceKind::kUrl) {
    const auto milliseconds = [](std::chrono::milliseconds time) {
      return static_cast<int>(time.count());
    };
    return capture.open(camera.source, cv::CAP_FFMPEG,
                        {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, milliseconds(kTimeToOpenSource),
                         cv::CAP_PROP_READ_TIMEOUT_MSEC, milliseconds(kTimeForImage)});
  }
  if (!capture.open(device_path(camera.source), cv::CAP_V4L2)) return false;
  const std::string& code = camera.capture.pixel_format;
  capture.set(cv::CAP_PROP_FOURCC, code_number(code.empty() ? "MJPG" : code));
  if (camera.lens.width != 0) {
    capture.set(cv::CAP_PROP_FRAME_WIDTH, camera.lens.width);
    capture.set(cv::CAP_PROP_FRAME_HEIGHT, camera.lens.height);
  }
  if (camera.capture.rate) capture.set(cv::CAP_PROP_FPS, *camera.capture.rate);
  return true;
}

// What files and live sources share.
class OpenCvSource : public FrameSource {
 public:
  explicit OpenCvSource(Camera camera) : camera_(std::move(camera)) {
    // It would print the source, with any password.
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  }

  VideoFormat format() const override { return format_; }
  ImageStamp stamp() const override { return stamp_; }
  std::vector<std::string> mismatches() const override { return mismatches_; }

  std::optional<ImageView> retrieve() override {
    if (!has_image()) return std::nullopt;
    if (image_.channels() == 1) return view_of(image_);
    cv::cvtColor(image_, grey_, cv::COLOR_BGR2GRAY);
    return view_of(grey_);
  }

  std::optional<ColourView> retrieve_colour() override {
    return has_image() && image_.channels() == 3 ? std::optional(ColourView{view_of(image_)})
                                                 : std::nullopt;
  }

 protected:
  virtual bool has_image() {
    return image_.cols == format_.width && image_.rows == format_.height && image_.depth() == CV_8U;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw formats::FileError(redacted_source(camera_.source), cause);
  }

  void take_size(bool live) {
    if (std::max(image_.cols, image_.rows) > kLargestImageSidePx)
      fail(fmt::format("its images are over {} pixels a side", kLargestImageSidePx));
    format_ = {.width = image_.cols, .height = image_.rows, .live = live, .predicted = true};
  }

  Camera camera_;
  VideoFormat format_;
  ImageStamp stamp_;
  std::vector<std::string> mismatches_;
  cv::Mat image_;

 private:
  cv::Mat grey_;
};

class OpenCvFile final : public OpenCvSource {
 public:
  explicit OpenCvFile(const Camera& camera) : OpenCvSource(camera) {
    open();
    if (!capture_.read(image_)) fail("holds no image that can be read");
    take_size(false);
    const double stated = capture_.get(cv::CAP_PROP_FPS);
    format_.rate = overruling_rate(camera.capture, stated).value_or(stated);
    if (!(format_.rate > 0 && format_.rate <= formats::kHighestCameraRate))
      fail("it states no rate; give `rate` in the rig");
    if (format_.rate != stated)
      mismatches_ = {overruled_rate_line(camera.source, stated, format_.rate)};
    pace_ = stated / format_.rate;
    open();
  }

  void restart() override { open(); }

  // OpenCV gives the last images of some codecs no time.
  bool grab() override {
    if (!capture_.grab()) return false;
    const double time_s = pace_ * capture_.get(cv::CAP_PROP_POS_MSEC) / 1000;
    stamp_.time_s = time_s > stamp_.time_s ? time_s : *stamp_.time_s + 1 / format_.rate;
    return true;
  }

 private:
  bool has_image() override { return capture_.retrieve(image_) && OpenCvSource::has_image(); }

  void open() {
    stamp_ = {};
    if (!capture_.open("file:" + camera_.source, cv::CAP_FFMPEG))
      fail("is not a video that can be read");
    capture_.set(cv::CAP_PROP_ORIENTATION_AUTO,
                 camera_.capture.follows_rotation_tag.value_or(true) ? 1 : 0);
  }

  cv::VideoCapture capture_;
  double pace_ = 1;
};

class OpenCvCamera final : public OpenCvSource {
 public:
  explicit OpenCvCamera(const Camera& camera)
      : OpenCvSource(camera),
        kind_(formats::kind_of_source(camera.source)),
        device_(device_in(camera.source)) {
    if (kind_ == SourceKind::kPipeline) check_pipeline(camera.source);
    connect();
  }

  void restart() override { connect(); }

  bool grab() override {
    receive(kTimeForImage);
    return true;
  }

  DeviceDials tune(const CameraTuning& tuning) override {
    if (device_.empty()) return {};
    const std::unique_ptr<DeviceFile> file = open_device_file(device_);
    if (tuning.exposure_s) camera_.capture.exposure_s = tuning.exposure_s;
    if (tuning.gain) camera_.capture.gain = tuning.gain;
    set_controls(*file, camera_.capture);
    return dials_of(*file);
  }

 private:
  CaptureThread::Image receive(std::chrono::seconds patience) {
    try {
      if (!thread_)
        thread_.emplace(camera_.name + camera_.source,
                        [camera = camera_](cv::VideoCapture& capture) {
                          return open_capture(capture, camera);
                        });
      CaptureThread::Image image = thread_->next(patience);
      image_ = image.pixels;
      // Of a pipeline, OpenCV tells the clock's time and not the image's.
      const bool has_own_time = image.own_s > 0 && kind_ != SourceKind::kPipeline;
      stamp_ = {has_own_time ? image.own_s : image.arrived_s, std::nullopt,
                !has_own_time || kind_ == SourceKind::kDevice};
      return image;
    } catch (const std::runtime_error& error) {
      fail(error.what());
    }
  }

  void connect() {
    thread_.reset();
    const CaptureThread::Image first = receive(kTimeToOpenSource);
    take_size(true);
    const bool states_rate =
        first.stated_rate >= 1 && first.stated_rate <= formats::kHighestCameraRate;
    format_.rate = states_rate ? first.stated_rate : rate_of_unstated(*this, camera_);
    mismatches_ = format_mismatches(
        camera_.capture, format_.rate,
        kind_ == SourceKind::kDevice ? code_text(first.fourcc) : camera_.capture.pixel_format);
    std::ranges::copy(device_.empty() ? controls_out_of_reach(camera_.capture)
                                      : set_controls(*open_device_file(device_), camera_.capture),
                      std::back_inserter(mismatches_));
  }

  SourceKind kind_;
  std::string device_;
  std::optional<CaptureThread> thread_;
};

}  // namespace

std::unique_ptr<FrameSource> open_with_opencv(const Camera& camera) {
  if (formats::kind_of_source(camera.source) == SourceKind::kFile)
    return std::make_unique<OpenCvFile>(camera);
  return std::make_unique<OpenCvCamera>(camera);
}

}  // namespace sinew::vision
