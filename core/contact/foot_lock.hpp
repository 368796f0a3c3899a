#pragma once

#include <array>
#include <vector>

#include "core/body/motion.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

struct FootLockOptions {
  // A foot that is let go eases back to the pose in about this time.
  double release_s = 0.05;
  // A held foot that the pose has left this far behind is dragged along: it really is moving.
  // Smaller slides; larger strains the leg.
  double most_offset_m = 0.03;
  double most_angle = radians(15);
  // The same for one that rolls, whose pivot is known only roughly.
  double most_roll_offset_m = 0.006;
  // Offline, a resting heel that has risen this far is let go.
  double heel_rise_m = 0.02;
};

// Decides where one foot is shown: at rest while it is held, rolling over heel or ball when only
// that is held, and easing back to where the pose has it afterwards. All are world_from_foot.
class FootLock {
 public:
  FootLock(const Leg& leg, double rate, const FootLockOptions& options = {});

  // Goes on as if the foot had last been shown here.
  void restart(const Rigid3& posed, const Rigid3& shown);

  const Rigid3& next(const Rigid3& posed, FootHold hold_now);

 private:
  FootLockOptions options_;
  Vec3 heel_, ball_;
  double kept_per_frame_;
  Rigid3 shown_;
  FootHold hold_ = FootHold::kNone;
  // From the posed foot to the shown one.
  Vec3 shift_ = Vec3::Zero();
  Vec3 rotation_ = Vec3::Zero();
};

// Offline: where to show one foot in every frame. A resting foot stays at the mean of its rest,
// and eases in as well as out.
std::vector<Rigid3> plan_foot(const Motion& motion, std::size_t foot);
// The same for any foot. It lets go of the holds that it cannot keep.
std::vector<Rigid3> plan_foot(const std::vector<Rigid3>& posed, std::vector<FootHold>& holds,
                              const Leg& leg, double rate, const FootLockOptions& options = {});

}  // namespace sinew::inline core
