#include "vision/v4l2/controls.hpp"
#include "core/text/letters.hpp"

#include <fmt/core.h>
#include <linux/videodev2.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace sinew::vision {
namespace {

// The unit of V4L2_CID_EXPOSURE_ABSOLUTE.
constexpr double kExposureStepS = 1e-4;

std::string control_name(const v4l2_queryctrl& query) {
  std::string name;
  for (const unsigned char letter : query.name) {
    if (letter == 0) break;
    if (std::isalnum(letter) != 0) {
      name += static_cast<char>(std::tolower(letter));
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

std::optional<int> control_value(DeviceFile& device, std::uint32_t id) {
  v4l2_control control{.id = id};
  return device.call(VIDIOC_G_CTRL, &control) == 0 ? std::optional(control.value) : std::nullopt;
}

void set_control(DeviceFile& device, std::uint32_t id, int value) {
  v4l2_control control{id, value};
  device.call(VIDIOC_S_CTRL, &control);
}

int query_after(DeviceFile& device, std::uint32_t id, v4l2_queryctrl& query) {
  query = {.id = id | V4L2_CTRL_FLAG_NEXT_CTRL};
  return device.call(VIDIOC_QUERYCTRL, &query);
}

// A USB camera may fail to describe one control, and still has the later ones. The kernel then does
// not say which it was, so this finds the first id after which a query gets through.
std::optional<std::uint32_t> failing_control(DeviceFile& device, std::uint32_t last) {
  const auto fails = [&](std::uint32_t id) {
    v4l2_queryctrl query{};
    const int error = query_after(device, id, query);
    return error != 0 && error != EINVAL;
  };
  std::uint32_t step = 1;
  for (; fails(last + step); step *= 2) {
    if (last + step > V4L2_CTRL_ID_MASK) return std::nullopt;
  }
  return *std::ranges::partition_point(std::views::iota(last + step / 2, last + step + 1), fails);
}

// Arducam's USB cameras wait for a pulse when they are allowed to slow down.
bool triggers_by_frame_rate(DeviceFile& device) {
  v4l2_capability capability{};
  device.call(VIDIOC_QUERYCAP, &capability);
  const std::string card =
      lower_case(std::string(std::begin(capability.card), std::end(capability.card)));
  return card.find("arducam") != std::string::npos;
}

// One key of the rig.
struct ControlSetting {
  std::string key;
  // Null if the device has none for it.
  const DeviceControl* control = nullptr;
  int value = 0;
  // Of the control, in the key's unit.
  double step = 1;
};

std::vector<ControlSetting> control_wishes(const std::vector<DeviceControl>& controls,
                                           const CaptureSettings& wanted, bool is_arducam = false) {
  const auto find = [&](auto field, const auto& one, const auto& other) -> const DeviceControl* {
    auto found = std::ranges::find(controls, one, field);
    if (found == controls.end()) found = std::ranges::find(controls, other, field);
    return found == controls.end() ? nullptr : &*found;
  };
  const auto by_id = [&](std::uint32_t one, std::uint32_t other) {
    return find(&DeviceControl::id, one, other);
  };
  const auto by_name = [&](const std::string& one, const std::string& other) {
    return find(&DeviceControl::name, one, other);
  };
  std::vector<ControlSetting> wishes;
  if (wanted.exposure_s) {
    const int steps = static_cast<int>(std::lround(*wanted.exposure_s / kExposureStepS));
    wishes.push_back({"exposure_s", by_id(V4L2_CID_EXPOSURE_ABSOLUTE, 0), steps, kExposureStepS});
  }
  if (wanted.gain) {
    wishes.push_back({"gain", by_id(V4L2_CID_GAIN, V4L2_CID_ANALOGUE_GAIN), *wanted.gain});
  }
  // V4L2 has no standard control for it. A camera without one runs free.
  const DeviceControl* trigger = by_name("trigger_mode", "trigger");
  if (trigger == nullptr && is_arducam) trigger = by_id(V4L2_CID_EXPOSURE_AUTO_PRIORITY, 0);
  if (wanted.external_trigger && (trigger != nullptr || *wanted.external_trigger)) {
    wishes.push_back({"trigger", trigger, *wanted.external_trigger ? 1 : 0});
  }
  for (const auto& [name, value] : wanted.controls) {
    wishes.push_back({"controls." + name, by_name(name, name), value});
  }
  return wishes;
}

}  // namespace

std::vector<DeviceControl> controls_of(DeviceFile& device) {
  std::vector<DeviceControl> controls;
  for (std::uint32_t last = 0;;) {
    v4l2_queryctrl query{};
    const int error = query_after(device, last, query);
    if (error != 0 && error != EINVAL) {
      const std::optional<std::uint32_t> failing = failing_control(device, last);
      if (!failing) return controls;
      last = *failing;
      continue;
    }
    const std::uint32_t id = query.id & ~V4L2_CTRL_FLAG_NEXT_CTRL;
    if (error != 0 || id <= last) return controls;
    last = id;
    const bool holds_number =
        query.type == V4L2_CTRL_TYPE_INTEGER || query.type == V4L2_CTRL_TYPE_BOOLEAN ||
        query.type == V4L2_CTRL_TYPE_MENU || query.type == V4L2_CTRL_TYPE_INTEGER_MENU;
    if (!holds_number || (query.flags & V4L2_CTRL_FLAG_DISABLED) != 0) continue;
    controls.push_back(
        {id, control_name(query), query.minimum, query.maximum, control_value(device, id)});
  }
}

std::vector<std::string> set_controls(DeviceFile& device, const CaptureSettings& wanted) {
  std::vector<std::string> mismatches;
  if (wanted.exposure_s) {
    set_control(device, V4L2_CID_EXPOSURE_AUTO, V4L2_EXPOSURE_MANUAL);
    if (control_value(device, V4L2_CID_EXPOSURE_AUTO).value_or(V4L2_EXPOSURE_MANUAL) !=
        V4L2_EXPOSURE_MANUAL) {
      mismatches.emplace_back("exposure stays automatic");
    }
  }
  if (wanted.gain) set_control(device, V4L2_CID_AUTOGAIN, 0);
  const std::vector<DeviceControl> controls = controls_of(device);
  const std::vector<ControlSetting> wishes =
      control_wishes(controls, wanted, triggers_by_frame_rate(device));
  // Twice, as one control may unlock another.
  for (int round = 0; round < 2; ++round) {
    for (const ControlSetting& wish : wishes) {
      if (wish.control != nullptr) set_control(device, wish.control->id, wish.value);
    }
  }
  for (const ControlSetting& wish : wishes) {
    const auto value =
        wish.control != nullptr ? control_value(device, wish.control->id) : std::nullopt;
    if (!value) {
      mismatches.push_back(
          fmt::format("it has no control for {} (`sinew cameras` lists its controls)", wish.key));
    } else if (*value != wish.value) {
      mismatches.push_back(fmt::format(
          "{} is {:g}, not {:g} (it takes {:g} to {:g})", wish.key, *value * wish.step,
          wish.value * wish.step, wish.control->least * wish.step, wish.control->most * wish.step));
    }
  }
  return mismatches;
}

DeviceDials dials_of(DeviceFile& device) {
  const std::vector<DeviceControl> controls = controls_of(device);
  const auto dial = [&](const CaptureSettings& one) -> std::optional<Dial> {
    const ControlSetting wish = control_wishes(controls, one).at(0);
    const DeviceControl* control = wish.control;
    if (control == nullptr || !control->value) return std::nullopt;
    return Dial{*control->value * wish.step, control->least * wish.step, control->most * wish.step};
  };
  return {dial({.exposure_s = 0}), dial({.gain = 0})};
}

}  // namespace sinew::vision
