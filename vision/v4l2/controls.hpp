#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/camera/camera.hpp"
#include "core/camera/camera_order.hpp"
#include "vision/v4l2/device_file.hpp"

namespace sinew::vision {

struct DeviceControl {
  std::uint32_t id = 0;
  // As v4l2-ctl spells it: "Exposure Time, Absolute" is exposure_time_absolute.
  std::string name;
  int least = 0;
  int most = 0;
  std::optional<int> value;
};

// Those that hold a whole number.
std::vector<DeviceControl> controls_of(DeviceFile& device);

// Sets exposure, gain, trigger and the other controls, and reads each back. Gives a sentence for
// each that did not take.
std::vector<std::string> set_controls(DeviceFile& device, const CaptureSettings& wanted);

DeviceDials dials_of(DeviceFile& device);

}  // namespace sinew::vision
