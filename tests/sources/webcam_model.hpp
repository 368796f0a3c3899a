#pragma once

#include <linux/videodev2.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>

#include "tests/support/cameras.hpp"
#include "vision/v4l2/devices.hpp"

namespace sinew::test {

// A USB camera as the kernel's documentation describes one: GREY at 60 and 30 Hz, YUYV at 30 Hz,
// each in two sizes, and H264.
struct Webcam {
  struct Control {
    const char* name;
    int least, most, value;
  };

  bool plugged_in = true;
  bool bus_is_full = false;
  bool metadata_only = false;
  v4l2_pix_format format{320, 96, V4L2_PIX_FMT_YUYV};
  std::uint32_t rate = 30;
  std::map<std::uint32_t, Control> controls{
      {V4L2_CID_GAIN, {"Gain", 0, 100, 50}},
      {V4L2_CID_EXPOSURE_AUTO, {"Auto Exposure", 0, 3, V4L2_EXPOSURE_APERTURE_PRIORITY}},
      {V4L2_CID_EXPOSURE_ABSOLUTE, {"Exposure Time, Absolute", 3, 2047, 250}},
      {V4L2_CID_FOCUS_ABSOLUTE, {"Focus, Absolute", 0, 250, 100}}};
  std::vector<std::vector<std::uint8_t>> buffers;
  std::deque<v4l2_buffer> queued, done;
  std::uint32_t sequence = 0;

  std::uint32_t pixel_bytes() const { return format.pixelformat == V4L2_PIX_FMT_YUYV ? 2 : 1; }

  // With no buffer to put it in, the image is lost.
  void expose(std::uint32_t flags = 0) {
    const std::uint32_t number = sequence++;
    if (queued.empty()) return;
    v4l2_buffer& buffer = done.emplace_back(queued.front());
    queued.pop_front();
    Renderer sensor(format.width, format.height, number);
    const ImageView image = sensor.render(std::array{counting_spot(number)});
    for (int i = 0; i < image.width * image.height; ++i) {
      const int y = i / image.width;
      const int x = i % image.width;
      buffers[buffer.index][y * format.bytesperline + x * pixel_bytes()] = image.row(y)[x];
    }
    buffer.bytesused = buffer.length = format.sizeimage;
    buffer.sequence = number;
    buffer.timestamp = {100, number * 1000000L / rate};
    buffer.flags = V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC | flags;
  }
};

// The argument of an ioctl, as whatever its request takes.
struct AnyQuery {
  void* argument = nullptr;

  template <class T>
  operator T&() const {
    return *static_cast<T*>(argument);
  }
};

class WebcamFile final : public DeviceFile {
 public:
  explicit WebcamFile(Webcam& camera) : camera_(camera) {}

  bool wait(std::chrono::milliseconds /*patience*/) override { return !camera_.done.empty(); }

  std::shared_ptr<const std::uint8_t> map(std::uint32_t offset, std::uint32_t /*size*/) override {
    return {camera_.buffers.at(offset / kPage).data(), [](auto*) {}};
  }

  int call(unsigned long request, void* argument) override {
    if (!camera_.plugged_in) return ENODEV;
    const auto with = [&](auto answer) { return (this->*answer)(AnyQuery{argument}); };
    switch (request) {
      case VIDIOC_QUERYCAP:
        return with(&WebcamFile::capability);
      case VIDIOC_ENUM_FMT:
        return with(&WebcamFile::list_format);
      case VIDIOC_ENUM_FRAMESIZES:
        return with(&WebcamFile::list_size);
      case VIDIOC_ENUM_FRAMEINTERVALS:
        return with(&WebcamFile::list_interval);
      case VIDIOC_G_FMT:
        return with(&WebcamFile::get_format);
      case VIDIOC_S_FMT:
        return with(&WebcamFile::set_format);
      case VIDIOC_G_PARM:
        return with(&WebcamFile::get_rate);
      case VIDIOC_S_PARM:
        return with(&WebcamFile::set_rate);
      case VIDIOC_QUERYCTRL:
        return with(&WebcamFile::list_control);
      case VIDIOC_G_CTRL:
        return with(&WebcamFile::get_control);
      case VIDIOC_S_CTRL:
        return with(&WebcamFile::set_control);
      case VIDIOC_REQBUFS:
        return with(&WebcamFile::make_buffers);
      case VIDIOC_QUERYBUF:
        return with(&WebcamFile::place_buffer);
      case VIDIOC_QBUF:
        return with(&WebcamFile::queue);
      case VIDIOC_DQBUF:
        return with(&WebcamFile::dequeue);
      case VIDIOC_STREAMON:
        return camera_.bus_is_full ? ENOSPC : 0;
      default:
        return ENOTTY;
    }
  }

 private:
  static constexpr std::uint32_t kPage = 4096;

  static std::uint32_t top_rate(std::uint32_t code) { return code == V4L2_PIX_FMT_YUYV ? 30 : 60; }

  int capability(v4l2_capability& answer) const {
    answer.capabilities = V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
    answer.device_caps = V4L2_CAP_STREAMING |
                         (camera_.metadata_only ? V4L2_CAP_META_CAPTURE : V4L2_CAP_VIDEO_CAPTURE);
    std::ranges::copy("Webcam", answer.card);
    return 0;
  }
  int list_format(v4l2_fmtdesc& query) {
    if (query.index >= formats_.size()) return EINVAL;
    query.pixelformat = formats_[query.index];
    return 0;
  }
  int list_size(v4l2_frmsizeenum& query) const {
    query.type = V4L2_FRMSIZE_TYPE_DISCRETE;
    query.discrete = {160U << query.index, 48U << query.index};
    return query.index < sizes_ ? 0 : EINVAL;
  }
  int list_interval(v4l2_frmivalenum& query) const {
    query.type = V4L2_FRMIVAL_TYPE_DISCRETE;
    query.discrete = {1, top_rate(query.pixel_format) >> query.index};
    return query.discrete.denominator >= lowest_rate_ ? 0 : EINVAL;
  }
  int get_format(v4l2_format& answer) const {
    answer.fmt.pix = camera_.format;
    return answer.type == V4L2_BUF_TYPE_VIDEO_CAPTURE ? 0 : EINVAL;
  }
  int set_format(v4l2_format& request) {
    v4l2_pix_format& format = camera_.format;
    format.width = request.fmt.pix.width > 240 ? 320 : 160;
    format.height = format.width * 3 / 10;
    format.pixelformat = request.fmt.pix.pixelformat;
    format.bytesperline = format.width * camera_.pixel_bytes() + 32;
    format.sizeimage = format.bytesperline * format.height;
    camera_.rate = 30;
    return get_format(request);
  }
  int get_rate(v4l2_streamparm& answer) {
    answer.parm.capture.timeperframe = {1, camera_.rate};
    return answer.type == V4L2_BUF_TYPE_VIDEO_CAPTURE ? 0 : EINVAL;
  }
  int set_rate(v4l2_streamparm& request) {
    const v4l2_fract& interval = request.parm.capture.timeperframe;
    const bool fast = interval.denominator > 45 * interval.numerator;
    camera_.rate = fast ? top_rate(camera_.format.pixelformat) : 30;
    return get_rate(request);
  }
  int list_control(v4l2_queryctrl& query) {
    const auto next = camera_.controls.upper_bound(query.id & ~V4L2_CTRL_FLAG_NEXT_CTRL);
    if (next == camera_.controls.end()) return EINVAL;
    query = {next->first, V4L2_CTRL_TYPE_INTEGER, {}, next->second.least, next->second.most};
    std::ranges::copy(std::string_view(next->second.name), query.name);
    return 0;
  }
  int get_control(v4l2_control& query) {
    if (!camera_.controls.contains(query.id)) return EINVAL;
    query.value = camera_.controls[query.id].value;
    return 0;
  }
  int set_control(v4l2_control& request) {
    if (!camera_.controls.contains(request.id)) return EINVAL;
    const bool automatic = camera_.controls[V4L2_CID_EXPOSURE_AUTO].value != V4L2_EXPOSURE_MANUAL;
    if (request.id == V4L2_CID_EXPOSURE_ABSOLUTE && automatic) return EACCES;
    Webcam::Control& control = camera_.controls[request.id];
    control.value = std::clamp(request.value, control.least, control.most);
    return 0;
  }
  int make_buffers(v4l2_requestbuffers& request) {
    camera_.buffers.assign(request.count, std::vector<std::uint8_t>(camera_.format.sizeimage, 128));
    return request.memory == V4L2_MEMORY_MMAP ? 0 : EINVAL;
  }
  int place_buffer(v4l2_buffer& buffer) const {
    buffer.m.offset = buffer.index * kPage;
    buffer.length = camera_.format.sizeimage;
    return 0;
  }
  int queue(v4l2_buffer& buffer) {
    if (std::ranges::count(camera_.queued, buffer.index, &v4l2_buffer::index) > 0) return EINVAL;
    camera_.queued.push_back(buffer);
    return 0;
  }
  int dequeue(v4l2_buffer& buffer) {
    if (camera_.done.empty()) return EAGAIN;
    buffer = camera_.done.front();
    camera_.done.pop_front();
    return 0;
  }

  Webcam& camera_;
  std::array<std::uint32_t, 3> formats_{V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_GREY, V4L2_PIX_FMT_H264};
  std::uint32_t sizes_ = 2;
  std::uint32_t lowest_rate_ = 30;
};

}  // namespace sinew::test
