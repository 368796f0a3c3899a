#include "core/retarget/retargeter.hpp"

#include <algorithm>
#include <utility>

#include "core/retarget/arms.hpp"
#include "core/retarget/legs.hpp"
#include "core/retarget/rig_driver.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotation_map.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {

namespace {

// 1 for a source that stands, and 0 for one whose knee or seat is on the floor.
double share_on_feet(const Pairing& pair, double floor) {
  double share = 1;
  for (const Anatomy::Side& side : pair.source.sides) {
    for (const JointIndex joint : {side.leg.upper, side.leg.lower}) {
      const double height = pair.performed[joint].translation.y() - floor;
      share *= 1 - closeness(height / pair.source.leg_length, 0.1, 0.4);
    }
  }
  return share;
}

}  // namespace

struct Retargeter::State {
  State(const Character& source, const Character& target, double rate,
        const RetargetOptions& chosen)
      : options(chosen),
        unchanged(same_rig(source.skeleton, target.skeleton)),
        pair(source, target),
        rotations(pair),
        feet{FootingTracker(pair.source, 0, rate), FootingTracker(pair.source, 1, rate)},
        arms(rate),
        drives(drives_of(target.skeleton, pair.target)),
        out{.pose = rest_pose(target.skeleton)} {
    out.pose.shifts.reserve(target.skeleton.size());
  }

  // Gives whether this frame owes nothing to the last.
  bool begin(const PoseFrame& frame) {
    out.stamp = frame.stamp;
    out.feet = frame.feet;
    out.tracked = frame.tracked;
    pair.source.read(frame.pose, pair.performed);
    return !std::exchange(started, true) || frame.stamp.cut;
  }

  void move_hips(const Vec3& by) {
    pair.shown[pair.target.hips()].translation += by;
    pair.target.assemble(pair.shown);
  }

  const PoseFrame& finish(const Pose& pose, const std::array<Footing, 2>& footing,
                          std::span<const Vec3> prop_points, bool cut) {
    if (unchanged) {
      out.pose = pose;
      return out;
    }
    const Physique& body = pair.target;
    Stance& shown = pair.shown;
    const double floor = std::min({0.0, footing[0].sole_height, footing[1].sole_height});
    pair.lift = pair.taller_ankles * share_on_feet(pair, floor);
    rotations.rotate_body(pair);
    const Vec3 centre = pair.carried(pair.source.between_hips(pair.performed));
    Rigid3& hips = shown[body.hips()];
    hips.translation = centre + hips.rotation * (body.straight[body.hips()].translation -
                                                 body.between_hips(body.straight));
    body.assemble(shown);

    if (options.adapt_arms) arms.prepare(pair, footing, floor, prop_points, cut);
    // A stouter body lies higher on the floor.
    if (const double sunk = pair.scale * floor - body.bulk.lowest(shown); sunk > 0)
      move_hips({0, soft_excess(sunk, 0.03 * body.leg_length), 0});
    legs.solve(pair, footing, cut);
    if (options.adapt_arms) arms.solve(pair, cut);
    rotations.rotate_details(pair, {arms.on_floor(0), arms.on_floor(1)}, cut);
    body.assemble(shown);

    for (const JointIndex j : body.order) shown[j].rotation *= body.straight[j].rotation;
    drive_joints(body.skeleton, drives, shown, out.pose);
    return out;
  }

  RetargetOptions options;
  bool unchanged;
  bool started = false;
  Pairing pair;
  RotationMap rotations;
  std::array<FootingTracker, 2> feet;
  std::array<Footing, 2> footings;
  LegSolver legs;
  ArmSolver arms;
  std::vector<Drive> drives;
  PoseFrame out;
};

struct Retargeter::Driven {
  RigDriver driver;
  PoseFrame out;
};

Retargeter::Retargeter(const Character& source, const Character& target, double rate,
                       const RetargetOptions& options) {
  if (target.bones.empty()) {
    driven_ = std::make_unique<Driven>(RigDriver(source.skeleton, target.skeleton),
                                       PoseFrame{.pose = rest_pose(target.skeleton)});
  } else {
    state_ = std::make_unique<State>(source, target, rate, options);
  }
}

Retargeter::Retargeter(const Skeleton& source, const Character& target, double rate,
                       const RetargetOptions& options)
    : Retargeter(named_character(source), target, rate, options) {}

Retargeter::Retargeter(Retargeter&&) noexcept = default;
Retargeter& Retargeter::operator=(Retargeter&&) noexcept = default;
Retargeter::~Retargeter() = default;

const PoseFrame& Retargeter::retarget(const PoseFrame& frame, std::span<const Vec3> prop_points) {
  if (driven_) {
    PoseFrame& out = driven_->out;
    driven_->driver.drive(frame.pose, out.pose);
    std::tie(out.stamp, out.feet, out.tracked) = std::tie(frame.stamp, frame.feet, frame.tracked);
    return out;
  }
  const bool cut = state_->begin(frame);
  for (std::size_t leg = 0; leg < state_->feet.size(); ++leg)
    state_->footings[leg] =
        state_->feet[leg].next(state_->pair.source, state_->pair.performed, frame.feet[leg], cut);
  return state_->finish(frame.pose, state_->footings, prop_points, cut);
}

const PoseFrame& Retargeter::retarget(const PoseFrame& frame, std::span<const Footing> feet,
                                      std::span<const Vec3> prop_points) {
  const bool cut = state_->begin(frame);
  std::ranges::copy(feet, state_->footings.begin());
  return state_->finish(frame.pose, state_->footings, prop_points, cut);
}

double Retargeter::scale() const { return driven_ ? driven_->driver.scale() : state_->pair.scale; }

bool same_rig(const Skeleton& a, const Skeleton& b) {
  return std::ranges::equal(a.joints, b.joints, [](const Joint& one, const Joint& other) {
    return one.name == other.name && one.parent == other.parent &&
           (one.offset - other.offset).norm() < 1e-5;
  });
}

}  // namespace sinew::inline core
