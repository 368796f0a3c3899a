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
constexpr std::uint32_t kCapture = V4L2_BUF_TYPE_VIDEO_CAPTURE;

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
      : camera_(std::move(camera)),
        path_(camera_.source.starts_with('/') ? camera_.source : "/dev/video" + camera_.source),
        open_(std::move(open)) {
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
    if (held_) check(device_->call(VIDIOC_QBUF, &*held_));
    held_.reset();
    const auto deadline = std::chrono::steady_clock::now() + kTimeForImage;
    for (std::size_t taken = 0; taken < buffers_.size();) {
      v4l2_buffer ready{.type = kCapture, .memory = V4L2_MEMORY_MMAP};
      const int error = device_->call(VIDIOC_DQBUF, &ready);
      if (error != EAGAIN) {
        check(error);
        if (held_) check(device_->call(VIDIOC_QBUF, &*held_));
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
    const double time_s = held_->timestamp.tv_sec + 1e-6 * held_->timestamp.tv_usec;
    const auto clock = held_->flags & V4L2_BUF_FLAG_TIMESTAMP_MASK;
    return {time_s > 0 ? std::optional(time_s) : std::nullopt, held_->sequence,
            clock == V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC};
  }

  std::optional<ImageView> retrieve() override {
    if ((held_->flags & V4L2_BUF_FLAG_ERROR) != 0) return std::nullopt;
    return decoder_->decode(
        {buffers_.at(held_->index).get(), std::min(held_->bytesused, held_->length)});
  }

 private:
  void check(int error) const {
    if (error != 0) throw formats::FileError(path_, device_cause(error));
  }

  bool is_triggered() const { return camera_.capture.external_trigger.value_or(false); }

  void connect() {
    held_.reset();
    buffers_.clear();
    device_.reset();
    device_ = open_(path_);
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
    v4l2_format request{.type = kCapture};
    const int error = device_->call(VIDIOC_G_FMT, &request);
    if (error == EINVAL)
      throw formats::FileError(path_, "it captures no video; see `sinew cameras`");
    check(error);
    v4l2_pix_format& image = request.fmt.pix;
    if (camera_.lens.width != 0) {
      image.width = camera_.lens.width;
      image.height = camera_.lens.height;
    }
    DeviceMode mode = mode_for(modes_of(*device_), image, camera_.capture)
                          .value_or(DeviceMode{code_text(image.pixelformat)});
    image = {image.width, image.height, code_number(mode.pixel_format), V4L2_FIELD_ANY};
    check(device_->call(VIDIOC_S_FMT, &request));
    mode.pixel_format = code_text(image.pixelformat);
    const PixelFormat* pixels = find_pixel_format(mode.pixel_format);
    if (pixels == nullptr) {
      throw formats::FileError(path_, "its format " + mode.pixel_format +
                                          " cannot be read; decode it in a GStreamer pipeline");
    }
    format_ = {static_cast<int>(image.width), static_cast<int>(image.height), 0, true};
    decoder_.emplace(*pixels, format_.width, format_.height, image.bytesperline);
    return mode;
  }

  std::optional<double> set_rate(double wanted) {
    constexpr std::uint32_t kParts = 1000;
    v4l2_streamparm request{.type = kCapture};
    v4l2_fract& interval = request.parm.capture.timeperframe;
    interval = {kParts, static_cast<std::uint32_t>(std::lround(kParts * wanted))};
    if (wanted > 0) device_->call(VIDIOC_S_PARM, &request);
    request = {.type = kCapture};
    if (device_->call(VIDIOC_G_PARM, &request) != 0 || interval.numerator == 0 ||
        interval.denominator == 0) {
      return std::nullopt;
    }
    return static_cast<double>(interval.denominator) / interval.numerator;
  }

  void start_streaming() {
    v4l2_requestbuffers request{kDeviceBuffers, kCapture, V4L2_MEMORY_MMAP};
    check(device_->call(VIDIOC_REQBUFS, &request));
    if (request.count == 0) check(ENOMEM);
    for (std::uint32_t index = 0; index < request.count; ++index) {
      v4l2_buffer buffer{.index = index, .type = kCapture, .memory = V4L2_MEMORY_MMAP};
      check(device_->call(VIDIOC_QUERYBUF, &buffer));
      if (!buffers_.emplace_back(device_->map(buffer.m.offset, buffer.length))) check(ENOMEM);
      check(device_->call(VIDIOC_QBUF, &buffer));
    }
    int type = kCapture;
    check(device_->call(VIDIOC_STREAMON, &type));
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
  std::optional<v4l2_buffer> held_;
};

}  // namespace

std::unique_ptr<FrameSource> open_device(const Camera& camera, const DeviceOpener& open) {
  return std::make_unique<DeviceSource>(camera, open);
}

}  // namespace sinew::vision
