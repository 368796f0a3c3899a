#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sinew::inline core {

// Some words serve two bones: a "leg" is HumanIK's shin and another rig's thigh, a "shoulder" is a
// collar bone or an upper arm, and a "hip" with a side is a thigh.
enum class NamedPart : std::uint8_t {
  kNone,
  kHips,
  kSpine,
  kNeck,
  kHead,
  kJaw,
  kEye,
  kCollar,
  kShoulder,
  kUpperArm,
  kForeArm,
  kHand,
  kThigh,
  kLeg,
  kShin,
  kFoot,
  kToe,
  kFinger,
  kThumb,
  kIndex,
  kMiddle,
  kRing,
  kPinky,
};

// What a joint's name says of it, in any of the usual conventions.
struct NameClue {
  NamedPart part = NamedPart::kNone;
  // 0 is left.
  std::optional<std::size_t> side;
  // A twist, control, IK or end bone, or hair, clothing and the like.
  bool helper = false;
  bool numbered = false;

  bool is(NamedPart wanted) const { return part == wanted && !helper; }
};

NameClue read_name(std::string_view name);

}  // namespace sinew::inline core
