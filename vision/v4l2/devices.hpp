#pragma once

#include <string>
#include <vector>

#include "vision/v4l2/controls.hpp"

namespace sinew::vision {

struct DeviceMode {
  std::string pixel_format;
  int width = 0;
  int height = 0;
  // Highest first. Of a range, only its ends.
  std::vector<double> rates;

  double highest_rate() const { return rates.empty() ? 0 : rates.front(); }
};

struct Device {
  std::filesystem::path path;
  // A link that stays with its port, whatever order cameras are plugged in. Empty without udev.
  std::filesystem::path port_link;
  std::string name;
  std::string bus;
  std::vector<DeviceMode> modes;
  std::vector<DeviceControl> controls;
  // Why it could not be asked, if so.
  std::string trouble;
};

// From a source such as "0" or "/dev/video0".
std::string device_path(const std::string& source);

// V4L2's type of its buffers. Those of a camera on a board's own port often have several planes.
std::uint32_t buffer_type_of(DeviceFile& device);

// Four letters, without the blanks that pad them.
std::string code_text(std::uint32_t fourcc);
std::uint32_t code_number(std::string_view text);

// Of a range of sizes, only its ends.
std::vector<DeviceMode> modes_of(DeviceFile& device);

// The cameras among the video devices in a folder, in the order of their ports.
std::vector<Device> list_devices(const std::filesystem::path& folder = "/dev",
                                 const DeviceOpener& open = open_device_file);

// Its name, port, modes and controls, on several lines.
std::string describe(const Device& device);

// An uncalibrated camera for each device with a mode that can be read: its largest size of up to
// about 2 megapixels that reaches 60 Hz, or else its fastest, at the highest rate that all share.
Rig first_rig(const std::vector<Device>& devices);

}  // namespace sinew::vision
