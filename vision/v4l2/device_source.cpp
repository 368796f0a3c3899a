#include "vision/v4l2/device_source.hpp"

#include <linux/videodev2.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "formats/file.hpp"
#include "vision/sources/grey_decoder.hpp"
#include "vision/sources/sources.hpp"
#include "vision/v4l2/devices.hpp"

namespace sinew::vision {
namespace {

constexpr std::uint32_t kDeviceBuffers = 4;

// A driver's buffer. Of one with several planes, only the first is read.
struct DeviceBuffer {
  v4l2_buffer buffer{};
  std::array<v4l2_plane, VIDEO_MAX_PLANES> planes{};

  explicit DeviceBuffer(std::uint32_t type, std::uint32_t index = 0)
      : buffer{.index = index, .type = type, .memory = V4L2_MEMORY_MMAP} {}

  int pass(DeviceFile& device, unsigned long request) {
    if (V4L2_TYPE_IS_MULTIPLANAR(buffer.type)) {
      buffer.m.planes = planes.data();
      buffer.length = planes.size();
      return device.call(request, &buffer);
    }
    const int error = device.call(request, &buffer);
    planes[0] = {buffer.bytesused, buffer.length, {buffer.m.offset}};
    return error;
  }
};

// The rig's pixel format if the device has it in this size, or else one that reaches the rate.
std::optional<DeviceMode> mode_for(const std::vector<DeviceMode>& modes,
                                   const v4l2_pix_format& size, const CaptureSettings& wanted) {
  const auto merit = [&](const DeviceMode& mode) {
    const PixelFormat* format = find_pixel_format(mode.pixel_format);
    return std::tuple(
        std::cmp_equal(mode.width, size.width) && std::cmp_equal(mode.height, size.height),
        format == find_pixel_format(wanted.pixel_format),
        std::min(mode.highest_rate(), wanted.rate.value_or(HUGE_VAL)),
        pixel_formats().data() - format);
  };
  std::optional<DeviceMode> best;
  for (const DeviceMode& mode : modes) {
    if (find_pixel_format(mode.pixel_format) == nullptr) continue;
    if (!best || merit(mode) > merit(*best)) best = mode;
  }
  return best;
}

// cv::VideoCapture would hide the driver's count of images and the clock of its stamps, and hand
// out the oldest buffer first.
class DeviceSource final : public FrameSource {
 public:
  DeviceSource(Camera camera, DeviceOpener open)
      : camera_(std::move(camera)), path_(device_path(camera_.source)), open_(std::move(open)) {
    connect();
  }

  VideoFormat format() const override { return format_; }
  std::vector<std::string> mismatches() const override { return mismatches_; }
  void restart() override { connect(); }

  DeviceDials tune(const CameraTuning& tuning) override {
    if (tuning.exposure_s) camera_.capture.exposure_s = tuning.exposure_s;
    if (tuning.gain) camera_.capture.gain = tuning.gain;
    if (tuning.exposure_s || tuning.gain) note_mismatches(set_controls(*device_, camera_.capture));
    return dials_of(*device_);
  }

  bool grab() override {
    if (held_) check(held_->pass(*device_, VIDIOC_QBUF));
    held_.reset();
    const auto deadline = std::chrono::steady_clock::now() + kTimeForImage;
    for (std::size_t taken = 0; taken < buffers_.size();) {
      DeviceBuffer ready(type_);
      const int error = ready.pass(*device_, VIDIOC_DQBUF);
      if (error != EAGAIN) {
        check(error);
        if (held_) check(held_->pass(*device_, VIDIOC_QBUF));
        held_ = ready;
        taken += 1;
      } else if (held_) {
        break;
      } else if (std::chrono::steady_clock::now() > deadline || !device_->wait(kTimeForImage)) {
        throw formats::FileError(path_, is_triggered()
                                            ? "it gives no images; check the trigger's pulses"
                                            : "it gives no images");
      }
    }
    return true;
  }

  ImageStamp stamp() const override {
    const double time_s = held_->buffer.timestamp.tv_sec + 1e-6 * held_->buffer.timestamp.tv_usec;
    const auto clock = held_->buffer.flags & V4L2_BUF_FLAG_TIMESTAMP_MASK;
    return {time_s > 0 ? std::optional(time_s) : std::nullopt, held_->buffer.sequence,
            clock == V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC};
  }

  std::optional<ImageView> retrieve() override { return decoder_->decode(held_bytes()); }
  std::optional<ColourView> retrieve_colour() override {
    return decoder_->decode_colour(held_bytes());
  }
  std::span<const std::uint8_t> jpeg() const override {
    return decoder_->is_jpeg() ? held_bytes() : std::span<const std::uint8_t>();
  }

 private:
  // None of a damaged image.
  std::span<const std::uint8_t> held_bytes() const {
    const v4l2_plane& plane = held_->planes[0];
    const std::uint32_t end = (held_->buffer.flags & V4L2_BUF_FLAG_ERROR) != 0
                                  ? 0
                                  : std::min(plane.bytesused, plane.length);
    return std::span(buffers_.at(held_->buffer.index).get(), end)
        .subspan(std::min(plane.data_offset, end));
  }

  void check(int error) const {
    if (error != 0) throw formats::FileError(path_, device_cause(error));
  }

  bool is_triggered() const { return camera_.capture.external_trigger.value_or(false); }

  void connect() {
    held_.reset();
    buffers_.clear();
    device_.reset();
    device_ = open_(path_);
    type_ = buffer_type_of(*device_);
    const DeviceMode mode = set_format();
    const std::optional<double> rate = set_rate(camera_.capture.rate.value_or(mode.highest_rate()));
    start_streaming();
    // Some cameras forget their controls as they start.
    const std::vector<std::string> controls = set_controls(*device_, camera_.capture);
    // Pulses set the pace of a triggered camera.
    format_.rate = rate && !is_triggered() ? *rate : rate_of_unstated(*this, camera_);
    pixel_format_ = mode.pixel_format;
    note_mismatches(controls);
  }

  void note_mismatches(const std::vector<std::string>& controls) {
    mismatches_ = format_mismatches(camera_.capture, format_.rate, pixel_format_);
    mismatches_.insert(mismatches_.end(), controls.begin(), controls.end());
  }

  // A driver takes the nearest that it has, and says what that is.
  DeviceMode set_format() {
    v4l2_format request{.type = type_};
    const int error = device_->call(VIDIOC_G_FMT, &request);
    if (error == EINVAL)
      throw formats::FileError(path_, "it captures no video; see `sinew cameras`");
    check(error);
    // A format of several planes begins with the same four fields.
    v4l2_pix_format& image = request.fmt.pix;
    if (camera_.lens.width != 0) {
      image.width = camera_.lens.width;
      image.height = camera_.lens.height;
    }
    DeviceMode mode = mode_for(modes_of(*device_), image, camera_.capture)
                          .value_or(DeviceMode{code_text(image.pixelformat)});
    const v4l2_pix_format wanted{image.width, image.height, code_number(mode.pixel_format),
                                 V4L2_FIELD_ANY};
    request = {.type = type_};
    image = wanted;
    check(device_->call(VIDIOC_S_FMT, &request));
    mode.pixel_format = code_text(image.pixelformat);
    const PixelFormat* pixels = find_pixel_format(mode.pixel_format);
    if (pixels == nullptr) {
      throw formats::FileError(
          path_, "its format " + mode.pixel_format +
                     " cannot be read; try backend = \"opencv\", or a GStreamer pipeline");
    }
    format_ = {static_cast<int>(image.width), static_cast<int>(image.height), 0, true};
    const bool has_planes = V4L2_TYPE_IS_MULTIPLANAR(type_);
    const v4l2_pix_format_mplane& planes = request.fmt.pix_mp;
    const std::uint32_t range = has_planes ? planes.quantization : image.quantization;
    const bool is_yuv = pixels->layout == PixelFormat::Layout::kByte && pixels->to_colour >= 0;
    format_.has_limited_range =
        pixels->layout != PixelFormat::Layout::kJpeg &&
        (range == V4L2_QUANTIZATION_LIM_RANGE ||
         (range == V4L2_QUANTIZATION_DEFAULT && is_yuv &&
          (has_planes ? planes.colorspace : image.colorspace) != V4L2_COLORSPACE_JPEG));
    decoder_.emplace(*pixels, format_.width, format_.height,
                     has_planes ? planes.plane_fmt[0].bytesperline : image.bytesperline);
    return mode;
  }

  std::optional<double> set_rate(double wanted) {
    constexpr std::uint32_t kParts = 1000;
    v4l2_streamparm request{.type = type_};
    v4l2_fract& interval = request.parm.capture.timeperframe;
    interval = {kParts, static_cast<std::uint32_t>(std::lround(kParts * wanted))};
    if (wanted > 0) device_->call(VIDIOC_S_PARM, &request);
    request = {.type = type_};
    if (device_->call(VIDIOC_G_PARM, &request) != 0 || interval.numerator == 0 ||
        interval.denominator == 0) {
      return std::nullopt;
    }
    return static_cast<double>(interval.denominator) / interval.numerator;
  }

  void start_streaming() {
    v4l2_requestbuffers request{kDeviceBuffers, type_, V4L2_MEMORY_MMAP};
    check(device_->call(VIDIOC_REQBUFS, &request));
    if (request.count == 0) check(ENOMEM);
    for (std::uint32_t index = 0; index < request.count; ++index) {
      DeviceBuffer buffer(type_, index);
      check(buffer.pass(*device_, VIDIOC_QUERYBUF));
      if (!buffers_.emplace_back(
              device_->map(buffer.planes[0].m.mem_offset, buffer.planes[0].length)))
        check(ENOMEM);
      check(buffer.pass(*device_, VIDIOC_QBUF));
    }
    check(device_->call(VIDIOC_STREAMON, &type_));
  }

  Camera camera_;
  std::filesystem::path path_;
  DeviceOpener open_;
  VideoFormat format_;
  std::string pixel_format_;
  std::vector<std::string> mismatches_;
  std::optional<GreyDecoder> decoder_;
  // Closing it, with no buffer mapped, stops the stream.
  std::unique_ptr<DeviceFile> device_;
  std::vector<std::shared_ptr<const std::uint8_t>> buffers_;
  std::uint32_t type_ = 0;
  std::optional<DeviceBuffer> held_;
};

}  // namespace

std::unique_ptr<FrameSource> open_device(const Camera& camera, const DeviceOpener& open) {
  return std::make_unique<DeviceSource>(camera, open);
}

}  // namespace sinew::vision
