#pragma once

#include "core/body/character.hpp"
#include "core/retarget/clip.hpp"

namespace sinew::inline core {

// How far from a joint its skin is taken to be.
inline constexpr double kSkinDistance = 0.03;

// How far fewer keys may move a motion. An error that comes and goes is a slide, so while a foot is
// planted the joints that carry it get almost none.
class KeyTolerance {
 public:
  // The same for all joints and frames.
  KeyTolerance(double metres = 0) : metres_(metres) {}
  KeyTolerance(double metres, const Motion& motion, const BoneMap& bones);

  double metres() const { return metres_; }
  // The part of it that a joint has in a frame. No joint has more than any below it that carries a
  // planted foot.
  double share(JointIndex joint, std::size_t frame) const {
    const bool carries =
        joint < feet_carried_.size() && (feet_carried_[joint] & feet_held_[frame]) != 0;
    return carries ? planted_share_ : 1;
  }
  // Whether this is the ankle of a foot that rests wholly, from the frame before to this one.
  bool rests(JointIndex joint, std::size_t frame) const;

 private:
  double metres_;
  double planted_share_ = 1;
  std::vector<JointIndex> ankles_;
  // Each has a bit for each foot: by joint, and by frame.
  std::vector<std::uint8_t> feet_carried_, feet_held_, feet_resting_;
};

// What fewer keys have changed.
struct KeyStray {
  // The furthest that a joint or its skin is from its place, or a bound just above that.
  double worst_m = 0;
  // The mean speed that they give the ankles of resting feet.
  double slide_m_s = 0;
};

// The motion as cubic curves with few keys. In no frame does a joint, or a point within
// kSkinDistance of it, stray further than the tolerance in the world. Time is linear in the frames.
Clip to_reduced_clip(const Motion& motion, const KeyTolerance& tolerance);

KeyStray measure_stray(const Clip& clip, const Motion& motion, const KeyTolerance& tolerance = {});

std::size_t key_count(const Clip& clip);

struct KeySummary {
  std::size_t before = 0;
  std::size_t kept = 0;
  KeyStray stray;
};

}  // namespace sinew::inline core
