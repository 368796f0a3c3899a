#include "core/retarget/retargeter.hpp"

#include <algorithm>
#include <utility>

#include "core/retarget/contact/adaptation.hpp"
#include "core/retarget/rig_driver.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotation_map.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// No further step follows one that turned every joint by less than this, in radians.
constexpr double kSmallStanceStep = 0.008;
constexpr int kMostStanceSteps = 6;
// A first frame has no change to start from, so its terms are found anew this many times.
constexpr int kRoundsAtCut = 12;
// Fingers that lie on a body open this far.
constexpr double kOpenedOnBody = 0.7;

// 1 for a source that stands, and 0 for one whose knee or seat is on the floor.
double share_on_feet(const Pairing& pair) {
  double share = 1;
  for (const Anatomy::Side& side : pair.source.sides) {
    for (const JointIndex joint : {side.leg.upper, side.leg.lower}) {
      const double height = pair.performed[joint].translation.y() - pair.floor;
      share *= 1 - closeness(height / pair.source.leg_length, 0.1, 0.4);
    }
  }
  return share;
}

void pass_on(const PoseFrame& frame, PoseFrame& out) {
  out.stamp = frame.stamp;
  out.feet = frame.feet;
  out.tracked = frame.tracked;
  out.contacts = frame.contacts;
  out.morphs = frame.morphs;
}

}  // namespace

struct Retargeter::State {
  State(const Character& source, const Character& target, double rate,
        const RetargetOptions& options)
      : is_same_rig(same_rig(source.skeleton, target.skeleton) && !target.profile),
        body(source, target, rate),
        rotations(body.pair, target.bones),
        finder(contact_body(body.pair.source), rate),
        drives(drives_of(target.skeleton, body.pair.target)),
        out{.pose = rest_pose(target.skeleton)} {
    body.adapts_arms = options.adapt_arms;
    for (std::size_t side = 0; side < body.feet.size(); ++side)
      trackers.emplace_back(body.pair.source, side, rate);
    out.pose.shifts.reserve(target.skeleton.size());
  }

  bool is_unchanged() const { return is_same_rig && std::abs(body.pair.world_scale - 1) < 1e-4; }

  void begin(const PoseFrame& given, const FramePlan& plan) {
    frame = &given;
    coming = plan.coming;
    body.kept.removed = plan.removed;
    pass_on(given, out);
    body.cut = !std::exchange(started, true) || given.stamp.cut;
    Pairing& pair = body.pair;
    pair.source.read(given.pose, pair.performed);
    double lowest = HUGE_VAL;
    for (std::size_t i = 0; i < body.feet.size(); ++i) {
      body.feet[i].footing =
          plan.feet.empty() ? trackers[i].next(pair.source, pair.performed, given.feet[i], body.cut)
                            : plan.feet[i];
      lowest = std::min(lowest, body.feet[i].footing.sole_height);
    }
    pair.floor = std::min(0.0, lowest);
    const double standing = share_on_feet(pair);
    pair.lift = standing * (pair.taller_ankles + (pair.world_scale - pair.scale) * lowest);
    for (std::size_t i = 0; i < body.pieces.size(); ++i) {
      const BodyPiece& piece = pair.source.pieces[i];
      body.pieces[i].performed = pair.performed[piece.joint] * piece.capsule;
    }
    if (!given.contacts.known) finder.place(given, body.cut);
  }

  // The stance that the solver is to stay near.
  void want(AdaptedCast cast) {
    Pairing& pair = body.pair;
    const Physique& target = pair.target;
    body.kept.update(out.contacts, coming, body.cut);
    rotations.rotate_body(pair);
    Rigid3& hips = pair.shown[target.hips()];
    hips.translation = pair.carried(pair.source.between_hips(pair.performed)) +
                       hips.rotation * (target.straight[target.hips()].translation -
                                        target.between_hips(target.straight));
    shape_hands(body, cast);
    target.assemble(pair.shown);
    rotate_feet(body, frame->feet);
    body.wanted = pair.shown;
    body.solver.begin(body.wanted, body.cut);
  }

  // Brings the whole stance to where the solver is.
  void pose_stance() {
    Pairing& pair = body.pair;
    body.solver.write(pair.shown);
    for (std::size_t i = 0; i < body.hands.size(); ++i) {
      const Adaptation::Hand& hand = body.hands[i];
      const Anatomy::Side& side = pair.target.sides[i];
      rotations.rotate_fingers(
          pair, i, std::max(hand.flattened, kOpenedOnBody * hand.opened * (1 - hand.gripping)),
          hand.gripping);
      if (side.toes != kNoJoint)
        pair.shown[side.toes].rotation = pair.shown[side.leg.end].rotation * body.feet[i].toes;
    }
    rotations.rotate_details(pair, body.cut);
    pair.target.assemble(pair.shown);
  }

  // Only skin near the ground needs the whole stance.
  bool is_near_ground() const {
    for (std::size_t i = 0; i < body.pieces.size(); ++i) {
      const BodyPiece& piece = body.pair.target.pieces[i];
      if (piece.place.role != SegmentRole::kFoot && may_meet_ground(body, i)) return true;
    }
    return false;
  }

  void add_terms(AdaptedCast cast, std::span<const Vec3> prop_shifts) {
    body.solver.drop_terms();
    if (is_near_ground()) {
      pose_stance();
      add_ground_terms(body);
    }
    add_foot_terms(body);
    add_grip_terms(body, prop_shifts);
    add_touch_terms(body, cast);
    add_collision_terms(body, cast);
  }

  void finish() {
    if (is_unchanged()) {
      out.pose = frame->pose;
      return;
    }
    const Physique& target = body.pair.target;
    Stance& shown = body.pair.shown;
    pose_stance();
    for (const JointIndex j : target.order) shown[j].rotation *= target.straight[j].rotation;
    drive_joints(target.skeleton, drives, shown, out.pose);
  }

  bool is_same_rig;
  bool started = false;
  Adaptation body;
  RotationMap rotations;
  ContactFinder finder;
  std::vector<FootingTracker> trackers;
  std::vector<Drive> drives;
  const PoseFrame* frame = nullptr;
  const ContactList* coming = nullptr;
  PoseFrame out;
  SceneRetargeter alone;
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

void Retargeter::begin(const PoseFrame& frame, const FramePlan& plan) {
  if (state_) {
    state_->begin(frame, plan);
    return;
  }
  driven_->driver.drive(frame.pose, driven_->out.pose);
  pass_on(frame, driven_->out);
}

const PoseFrame& Retargeter::result() const { return state_ ? state_->out : driven_->out; }

const PoseFrame& Retargeter::retarget(const PoseFrame& frame, std::span<const PlacedProp> props) {
  begin(frame);
  if (state_) state_->alone.retarget(std::array{this}, props);
  return result();
}

double Retargeter::scale() const {
  return driven_ ? driven_->driver.scale() : state_->body.pair.world_scale;
}

void Retargeter::share_world(double scale) {
  if (state_) state_->body.pair.world_scale = scale;
}

void SceneRetargeter::solve(std::span<Vec3> prop_shifts, int least_steps) {
  for (Adaptation* body : bodies_) {
    if (body != nullptr) body->place_pieces();
  }
  for (Retargeter::State* state : states_) state->add_terms(bodies_, prop_shifts);
  for (int step = 1; step <= kMostStanceSteps; ++step) {
    double turned = 0;
    for (Retargeter::State* state : states_) turned = std::max(turned, state->body.solver.step());
    follow_hands(bodies_, prop_shifts);
    if (turned < kSmallStanceStep && step >= least_steps) break;
  }
}

void SceneRetargeter::retarget(std::span<Retargeter* const> cast, std::span<const PlacedProp> props,
                               std::span<Vec3> prop_shifts) {
  states_.clear();
  bodies_.assign(cast.size(), nullptr);
  finders_.assign(cast.size(), nullptr);
  for (std::size_t a = 0; a < cast.size(); ++a) {
    if (cast[a] == nullptr || !cast[a]->state_) continue;
    Retargeter::State* state = states_.emplace_back(cast[a]->state_.get());
    bodies_[a] = &state->body;
    if (!state->frame->contacts.known) finders_[a] = &state->finder;
  }
  for (Retargeter::State* state : states_) {
    if (!state->frame->contacts.known)
      state->out.contacts = state->finder.find({state->body.pair.floor}, props, finders_);
  }
  if (!std::ranges::all_of(states_, &Retargeter::State::is_unchanged)) {
    for (Retargeter::State* state : states_) state->want(bodies_);
    const bool cut =
        std::ranges::any_of(states_, [](const auto* state) { return state->body.cut; });
    for (int round = 0; round < (cut ? kRoundsAtCut : 1); ++round)
      solve(prop_shifts, states_.size() > 1 || !prop_shifts.empty() ? 3 : 1);
  }
  for (Retargeter::State* state : states_) state->finish();
}

bool same_rig(const Skeleton& a, const Skeleton& b) {
  return std::ranges::equal(a.joints, b.joints, [](const Joint& one, const Joint& other) {
    return one.name == other.name && one.parent == other.parent &&
           (one.offset - other.offset).norm() < 1e-5;
  });
}

}  // namespace sinew::inline core
