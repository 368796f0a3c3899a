#include "vision/v4l2/devices.hpp"

#include <fmt/format.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"
#include "vision/sources/grey_decoder.hpp"

namespace sinew::vision {
namespace {

std::string device_text(std::span<const std::uint8_t> letters) {
  return formats::on_one_line(
      platform::as_utf8(std::string(letters.begin(), std::ranges::find(letters, 0))));
}

std::vector<double> rates_of(DeviceFile& device, std::uint32_t format, std::uint32_t width,
                             std::uint32_t height) {
  std::vector<double> rates;
  const auto add = [&](const v4l2_fract& interval) {
    if (interval.numerator == 0) return;
    rates.push_back(std::round(100.0 * interval.denominator / interval.numerator) / 100);
  };
  for (v4l2_frmivalenum query{.pixel_format = format, .width = width, .height = height};
       device.call(VIDIOC_ENUM_FRAMEINTERVALS, &query) == 0; ++query.index) {
    if (query.type != V4L2_FRMIVAL_TYPE_DISCRETE) {
      add(query.stepwise.min);
      add(query.stepwise.max);
      break;
    }
    add(query.discrete);
  }
  std::ranges::sort(rates, std::greater());
  return rates;
}

constexpr std::uint32_t kCaptures = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE;

std::uint32_t abilities_of(const v4l2_capability& device) {
  return (device.capabilities & V4L2_CAP_DEVICE_CAPS) != 0 ? device.device_caps
                                                           : device.capabilities;
}

// A USB camera also has a device that gives only metadata, and a codec has one that takes images.
bool is_camera(const v4l2_capability& device) {
  const std::uint32_t can = abilities_of(device);
  return (can & kCaptures) != 0 && (can & V4L2_CAP_STREAMING) != 0 &&
         (can & (V4L2_CAP_VIDEO_OUTPUT | V4L2_CAP_VIDEO_OUTPUT_MPLANE)) == 0;
}

// Identical cameras often share a serial number, so the links in by-id do not tell them apart.
std::filesystem::path port_link_of(const std::filesystem::path& device) {
  std::error_code error;
  std::filesystem::path first;
  for (const std::filesystem::path& link :
       std::filesystem::directory_iterator(device.parent_path() / "v4l/by-path", error)) {
    if (std::filesystem::equivalent(link, device, error) && (first.empty() || link < first)) {
      first = link;
    }
  }
  return first;
}

std::optional<Device> ask_device(const std::filesystem::path& path, const DeviceOpener& open) {
  Device device{path, port_link_of(path)};
  try {
    const std::unique_ptr<DeviceFile> file = open(path);
    v4l2_capability capability{};
    if (const int error = file->call(VIDIOC_QUERYCAP, &capability)) {
      throw formats::FileError(path, device_cause(error));
    }
    if (!is_camera(capability)) return std::nullopt;
    device.name = device_text(capability.card);
    device.bus = device_text(capability.bus_info);
    device.modes = modes_of(*file);
    device.controls = controls_of(*file);
  } catch (const formats::FileError& error) {
    device.trouble = error.what();
  }
  return device;
}

const DeviceMode* first_mode_of(const Device& device) {
  constexpr double kGoodRate = 59;
  constexpr double kMostPixels = 2.4e6;
  const auto merit = [=](const DeviceMode& mode) {
    const double pixels = 1.0 * mode.width * mode.height;
    return std::tuple(std::min(mode.highest_rate(), kGoodRate),
                      pixels <= kMostPixels ? pixels : -pixels, mode.highest_rate(),
                      pixel_formats().data() - find_pixel_format(mode.pixel_format));
  };
  const DeviceMode* best = nullptr;
  for (const DeviceMode& mode : device.modes) {
    if (find_pixel_format(mode.pixel_format) == nullptr) continue;
    if (best == nullptr || merit(mode) > merit(*best)) best = &mode;
  }
  return best;
}

}  // namespace

std::string device_path(const std::string& source) {
  return source.starts_with('/') ? source : "/dev/video" + source;
}

std::uint32_t buffer_type_of(DeviceFile& device) {
  v4l2_capability capability{};
  device.call(VIDIOC_QUERYCAP, &capability);
  const bool has_planes = (abilities_of(capability) & kCaptures) == V4L2_CAP_VIDEO_CAPTURE_MPLANE;
  return has_planes ? V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE : V4L2_BUF_TYPE_VIDEO_CAPTURE;
}

std::string code_text(std::uint32_t fourcc) {
  std::string text;
  for (; fourcc != 0; fourcc >>= 8U) text += static_cast<char>(fourcc & 0xFFU);
  return platform::as_utf8(formats::trimmed(text));
}

std::uint32_t code_number(std::string_view text) {
  const std::string padded = std::string(text) + "    ";
  return v4l2_fourcc(padded[0], padded[1], padded[2], padded[3]);
}

std::vector<DeviceMode> modes_of(DeviceFile& device) {
  std::vector<DeviceMode> modes;
  for (v4l2_fmtdesc format{.type = buffer_type_of(device)};
       device.call(VIDIOC_ENUM_FMT, &format) == 0; ++format.index) {
    const auto add = [&](std::uint32_t width, std::uint32_t height) {
      modes.push_back({code_text(format.pixelformat), static_cast<int>(width),
                       static_cast<int>(height),
                       rates_of(device, format.pixelformat, width, height)});
    };
    for (v4l2_frmsizeenum size{.pixel_format = format.pixelformat};
         device.call(VIDIOC_ENUM_FRAMESIZES, &size) == 0; ++size.index) {
      if (size.type != V4L2_FRMSIZE_TYPE_DISCRETE) {
        add(size.stepwise.max_width, size.stepwise.max_height);
        add(size.stepwise.min_width, size.stepwise.min_height);
        break;
      }
      add(size.discrete.width, size.discrete.height);
    }
  }
  return modes;
}

std::vector<Device> list_devices(const std::filesystem::path& folder, const DeviceOpener& open) {
  std::vector<Device> devices;
  std::error_code error;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = path.filename();
    if (!name.starts_with("video") || !formats::parse_number(name.substr(std::strlen("video"))))
      continue;
    if (auto device = ask_device(path, open)) devices.push_back(std::move(*device));
  }
  std::ranges::sort(devices, {},
                    [](const Device& device) { return std::tie(device.port_link, device.path); });
  return devices;
}

std::string describe(const Device& device) {
  std::string text = fmt::format("{}: {} on {}\n", device.path.string(), device.name, device.bus);
  if (!device.port_link.empty()) text += fmt::format("  {}\n", device.port_link.string());
  for (const DeviceMode& mode : device.modes) {
    text +=
        fmt::format("  {:4} {}x{} at {:g} Hz{}\n", mode.pixel_format, mode.width, mode.height,
                    fmt::join(mode.rates, ", "),
                    find_pixel_format(mode.pixel_format) != nullptr ? "" : " (by GStreamer only)");
  }
  for (const DeviceControl& control : device.controls) {
    text += fmt::format("  {} = {} ({} to {})\n", control.name,
                        control.value ? std::to_string(*control.value) : "?", control.least,
                        control.most);
  }
  return text;
}

Rig first_rig(const std::vector<Device>& devices) {
  Rig rig;
  std::vector<double> shared_rates;
  for (const Device& device : devices) {
    const DeviceMode* mode = first_mode_of(device);
    if (mode == nullptr) continue;
    if (rig.cameras.empty()) shared_rates = mode->rates;
    std::erase_if(shared_rates,
                  [&](double rate) { return std::ranges::count(mode->rates, rate) == 0; });
    Camera& camera = rig.cameras.emplace_back();
    camera.name = fmt::format("cam_{:02}", rig.cameras.size());
    camera.lens = {mode->width, mode->height};
    camera.source = device.port_link.empty() ? device.path : device.port_link;
    camera.capture.pixel_format = mode->pixel_format;
    if (!mode->rates.empty()) camera.capture.rate = mode->highest_rate();
  }
  for (Camera& camera : rig.cameras) {
    if (!shared_rates.empty()) camera.capture.rate = shared_rates.front();
  }
  return rig;
}

}  // namespace sinew::vision
