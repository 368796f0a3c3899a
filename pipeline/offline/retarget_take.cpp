#include "pipeline/offline/retarget_take.hpp"

#include <algorithm>
#include <cmath>

#include "core/animate/cycle.hpp"
#include "core/contact/take_contacts.hpp"
#include "core/props/prop_take.hpp"
#include "core/retarget/contact/kept_contacts.hpp"
#include "core/retarget/footing.hpp"
#include "core/retarget/reshape.hpp"
#include "core/retarget/travel.hpp"
#include "core/smooth/motion_filter.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

// The stage has forgotten where it started after this time.
constexpr double kCycleRunUpS = 1.5;

// Fingers that never leave their rest were not captured.
void forget_idle_fingers(const Motion& motion, BoneMap& bones) {
  const Anatomy body(Character{.skeleton = motion.skeleton, .bones = bones});
  for (const Anatomy::Side& side : body.sides) {
    const auto is_finger = [&](const auto& bone) {
      return std::ranges::any_of(side.fingers, [&](const Anatomy::Finger& finger) {
        return std::ranges::count(finger, bone.second) > 0;
      });
    };
    const auto is_knuckle = [&](const auto& bone) {
      return std::ranges::any_of(
          side.fingers, [&](const Anatomy::Finger& finger) { return finger[0] == bone.second; });
    };
    const auto moves = [&](const auto& bone) {
      return is_finger(bone) && std::ranges::any_of(motion.frames, [&](const PoseFrame& frame) {
               return frame.pose.rotations[bone.second].vec().norm() > 1e-4;
             });
    };
    // The knuckles stay, since they show how the hand lies.
    if (std::ranges::none_of(bones, moves))
      std::erase_if(bones, [&](const auto& bone) { return is_finger(bone) && !is_knuckle(bone); });
  }
}

void move_motion(Motion& motion, const Rigid3& move, const Vec3& velocity = Vec3::Zero()) {
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    Pose& pose = motion.frames[f].pose;
    pose.root_position =
        move * pose.root_position + velocity * (static_cast<double>(f) / motion.rate);
    pose.rotations[0] = move.rotation * pose.rotations[0];
  }
}

// There the feet touch, but do not rest.
void put_back_on_belt(Motion& motion, const Vec3& belt) {
  move_motion(motion, {}, belt);
  for (PoseFrame& frame : motion.frames) {
    for (FootContact& foot : frame.feet) foot.hold = FootHold::kNone;
  }
}

bool ever_rests(const Motion& motion) {
  return std::ranges::any_of(motion.frames, [](const PoseFrame& frame) {
    return std::ranges::count(frame.feet, FootHold::kNone, &FootContact::hold) <
           std::ssize(frame.feet);
  });
}

// Humanoid motions of one world and one rate, and the passes over them that look ahead.
class SourceScene {
 public:
  explicit SourceScene(std::span<SourceMotion> sources) : sources_(sources) {
    for (SourceMotion& source : sources) {
      forget_idle_fingers(source.motion, source.performer.bones);
      bodies_.push_back({contact_body(physiques.emplace_back(source.performer)), &source.motion});
    }
    find_feet(Vec3::Zero());
  }

  // Makes the floor level, and puts it at 0.
  void settle(std::optional<double> floor_m) {
    if (const auto floor =
            floor_m ? std::nullopt : tilted_floor(bodies_[0].body, sources_[0].motion)) {
      tilt = floor->tilt();
      move(floor->level_from_tilted());
      find_feet(Vec3::Zero());
    }
    ground = find_ground(bodies_[0].body, sources_[0].motion);
    for (const auto& [body, motion] : std::span(bodies_).subspan(1)) {
      ground.height = std::min(ground.height, find_ground(body, *motion).height);
      ground.belt.setZero();
    }
    ground.height = floor_m.value_or(ground.height);
    if (sources_[0].has_footing && ever_rests(sources_[0].motion)) ground.belt.setZero();
    move({.translation = -ground.height * Vec3::UnitY()});
  }

  // From here on the scene travels with a belt, so that feet on it are planted as on any floor.
  void find_all_contacts() {
    if (ground.moves()) find_feet(ground.belt);
    const auto is_known = [](const SourceMotion& source) {
      return source.motion.frames[0].contacts.known;
    };
    if (tilt > 0 || !std::ranges::all_of(sources_, is_known))
      find_contacts(bodies_, {0, ground.belt}, {sources_[0].props, sources_[0].prop_markers});
    for (std::size_t a = 0; a < sources_.size(); ++a)
      edit_contacts(sources_[a].contact_edits, bodies_[a].body, sources_[a].motion);
    if (ground.moves()) move({}, -ground.belt);
  }

  std::vector<Physique> physiques;
  Ground ground;
  double tilt = 0;

 private:
  // What the solver found stands. It went by the markers, and a motion shows a little more.
  void find_feet(const Vec3& belt) {
    const bool has_footing = sources_[0].has_footing;
    if (has_footing && belt.isZero(0)) return;
    for (const auto& [body, motion] : bodies_) {
      const std::vector<FootContacts> found = find_foot_contacts(body, *motion, belt);
      for (std::size_t f = 0; f < found.size(); ++f) {
        PoseFrame& frame = motion->frames[f];
        for (std::size_t i = 0; i < body.feet.size(); ++i) {
          const FootContact given =
              frame.contacts.known || has_footing ? frame.feet[i] : FootContact();
          frame.feet[i] = {given.heel || found[f][i].heel, given.toe || found[f][i].toe,
                           std::max(given.hold, found[f][i].hold)};
        }
      }
    }
  }

  void move(const Rigid3& by, const Vec3& velocity = Vec3::Zero()) {
    for (SourceMotion& source : sources_) move_motion(source.motion, by, velocity);
    for (Motion& prop : sources_[0].props) move_motion(prop, by, velocity);
  }

  std::span<SourceMotion> sources_;
  std::vector<TouchingBody> bodies_;
};

// What the retarget stage is told of one motion's future, frame by frame.
class LookAhead {
 public:
  LookAhead(const Physique& performer, const SourceMotion& source)
      : edits_(source.contact_edits),
        spans_(contact_spans(source.motion)),
        lead_(std::lround(KeptContacts::kLeadSeconds * source.motion.rate)) {
    for (std::size_t leg = 0; leg < performer.sides.size(); ++leg)
      footings_.push_back(plan_footing(performer, source.motion, leg));
    // A sole far below the floor is a mistake, unless some foot really stands there.
    const auto is_downstairs = [](const ContactSpan& span) { return span.contact.height < -0.1F; };
    if (std::ranges::any_of(spans_, is_downstairs)) return;
    for (std::vector<Footing>& foot : footings_) {
      for (Footing& footing : foot) footing.sole_height = std::max(0.0, footing.sole_height);
    }
  }

  // For rising frames. The result is valid until the next call.
  FramePlan plan(std::size_t frame) {
    feet_.clear();
    for (const std::vector<Footing>& foot : footings_) feet_.push_back(foot[frame]);
    while (next_ < spans_.size() && spans_[next_].frames.begin <= frame) ++next_;
    coming_ = {};
    for (std::size_t i = next_; i < spans_.size() && spans_[i].frames.begin <= frame + lead_; ++i)
      coming_.add(spans_[i].contact);
    removed_.clear();
    for (const auto& [adds, span] : edits_) {
      if (!adds && span.frames.overlaps({frame, frame + 1})) removed_.push_back(span.contact);
    }
    return {feet_, &coming_, removed_};
  }

 private:
  std::span<const ContactEdit> edits_;
  std::vector<std::vector<Footing>> footings_;
  std::vector<ContactSpan> spans_;
  std::size_t lead_;
  std::size_t next_ = 0;
  std::vector<Footing> feet_;
  ContactList coming_;
  std::vector<Contact> removed_;
};

// Feet are planted at the higher of the two rates, where what lies between frames is least.
void bring_to_rate(SourceMotion& source, FrameRate rate, FrameRate written) {
  const double stretch = rate / source.motion.rate;
  if (stretch != 1) {
    source.motion = resampled(source.motion, rate);
    for (Motion& prop : source.props) prop = resampled(prop, rate);
    for (ContactEdit& edit : source.contact_edits) {
      for (std::size_t* end : {&edit.span.frames.begin, &edit.span.frames.end})
        *end = std::lround(stretch * static_cast<double>(*end));
    }
  }
  // Filtering the result instead would move its planted feet.
  if (written > 0) filter_for_rate(source.motion, written);
}

// No character can have its own scale in a world that it shares, so all have the mean.
void share_one_world(std::span<Retargeter> cast) {
  double logs = 0;
  for (const Retargeter& one : cast)
    logs += std::log(one.scale()) / static_cast<double>(cast.size());
  for (Retargeter& one : cast) one.share_world(std::exp(logs));
}

// Fills in the results' frames, and brings the props into their world.
void run_stage(std::span<SourceMotion> sources, std::span<Retargeter> retargeters,
               std::span<LookAhead> ahead, const RetargetTakeOptions& options,
               std::span<RetargetedTake> results) {
  std::vector<Motion>& props = sources[0].props;
  SceneRetargeter scene;
  std::vector<Retargeter*> cast(sources.size());
  std::vector<PlacedProp> placed;
  std::vector<Vec3> shifts(props.size(), Vec3::Zero());
  std::size_t count = 0;
  for (const SourceMotion& source : sources) count = std::max(count, source.motion.frames.size());
  for (std::size_t f = 0; f < count; ++f) {
    for (std::size_t a = 0; a < cast.size(); ++a) {
      const std::vector<PoseFrame>& frames = sources[a].motion.frames;
      cast[a] = f < frames.size() ? &retargeters[a] : nullptr;
      if (cast[a] != nullptr)
        cast[a]->begin(frames[f], ahead.empty() ? FramePlan() : ahead[a].plan(f));
    }
    TakeProps{props, sources[0].prop_markers}.place(f, placed);
    scene.retarget(cast, placed, shifts);
    for (std::size_t a = 0; a < cast.size(); ++a) {
      if (cast[a] != nullptr) results[a].motion.frames.push_back(cast[a]->result());
    }
    for (std::size_t p = 0; p < props.size(); ++p) {
      if (f >= props[p].frames.size()) continue;
      Vec3& place = props[p].frames[f].pose.root_position;
      place = retargeters[0].scale() * place + shifts[p];
    }
    if (options.progress && f % 1024 == 0)
      options.progress(static_cast<double>(f) / static_cast<double>(count));
  }
}

std::vector<RetargetedTake> retarget_frames(std::vector<SourceMotion> sources,
                                            std::span<const Character* const> targets,
                                            const RetargetTakeOptions& options) {
  const FrameRate rate =
      options.rate > sources[0].motion.rate ? options.rate : sources[0].motion.rate;
  for (SourceMotion& source : sources)
    bring_to_rate(source, rate, options.sampled_rate > 0 ? options.sampled_rate : options.rate);
  std::optional<SourceScene> scene;
  if (std::ranges::none_of(targets, [](const Character* target) { return target->bones.empty(); }))
    scene.emplace(sources);
  std::vector<Retargeter> retargeters;
  std::vector<RetargetedTake> results;
  for (std::size_t a = 0; a < sources.size(); ++a) {
    const Motion& motion = sources[a].motion;
    retargeters.emplace_back(sources[a].performer, *targets[a], rate, options.retarget);
    results.push_back({.motion = {targets[a]->skeleton, rate, {}, motion.start, motion.morphs}});
    results.back().motion.frames.reserve(motion.frames.size());
  }
  if (scene && sources.size() > 1) share_one_world(retargeters);

  const double started = platform::cpu_seconds();
  std::vector<LookAhead> ahead;
  if (scene) {
    const bool is_copied = sources.size() == 1 && !targets[0]->profile &&
                           same_rig(sources[0].motion.skeleton, targets[0]->skeleton);
    if (!is_copied || options.floor_m) scene->settle(options.floor_m);
    scene->find_all_contacts();
    for (std::size_t a = 0; a < sources.size(); ++a)
      ahead.emplace_back(scene->physiques[a], sources[a]);
  }
  run_stage(sources, retargeters, ahead, options, results);
  const double seconds = (platform::cpu_seconds() - started) / static_cast<double>(results.size());

  Vec3 belt = Vec3::Zero();
  if (scene && !options.leaves_belt) belt = retargeters[0].scale() * scene->ground.belt;
  const auto finish = [&](Motion& motion) {
    if (!belt.isZero(0)) put_back_on_belt(motion, belt);
  };
  const bool lowers_rate = options.rate > 0 && options.rate < rate;
  for (Motion& prop : sources[0].props) {
    finish(prop);
    if (lowers_rate) prop = resampled(prop, options.rate);
  }
  for (std::size_t a = 0; a < results.size(); ++a) {
    RetargetedTake& result = results[a];
    result.scale = retargeters[a].scale();
    result.seconds_per_frame = seconds / static_cast<double>(result.motion.frames.size());
    result.props = sources[0].props;
    result.belt = belt;
    finish(result.motion);
    if (lowers_rate) result.motion = interpolated(result.motion, options.rate);
    if (!scene) continue;
    result.floor_m = scene->ground.height;
    result.floor_tilt = scene->tilt;
  }
  return results;
}

// Each is retargeted between other laps, so that nothing starts or stops at its seam.
std::vector<RetargetedTake> retarget_cycles(std::vector<SourceMotion> sources,
                                            std::span<const Character* const> targets,
                                            const RetargetTakeOptions& options) {
  const FrameRate own_rate = sources[0].motion.rate;
  const FrameRate rate = options.rate > 0 ? options.rate : own_rate;
  const auto own_steps = static_cast<double>(sources[0].motion.frames.size() - 1);
  const std::size_t steps = std::max(1.0, std::round(own_steps * rate / own_rate));
  // It is worked on at a whole multiple of the rate, which has a frame on each of the result's.
  const std::size_t finer = std::ceil(own_rate / rate - 1e-6);
  const std::size_t margin = std::ceil(kCycleRunUpS * rate);
  const double stride = own_steps / static_cast<double>(finer * steps);
  const auto lengthen = [&](Motion& motion, JointIndex hips) {
    motion = animate::with_laps(sampled(motion, finer * steps + 1, stride, finer * rate),
                                lap_of(motion, hips), finer * margin);
  };
  std::vector<TakeStart> starts;
  for (SourceMotion& source : sources) {
    starts.push_back(source.motion.start.resampled(own_rate, rate));
    lengthen(source.motion, pelvis_of(source.performer));
    for (Motion& prop : source.props) lengthen(prop, 0);
    for (ContactEdit& edit : source.contact_edits) {
      for (std::size_t* end : {&edit.span.frames.begin, &edit.span.frames.end})
        *end = finer * margin + std::lround(static_cast<double>(*end) / stride);
    }
  }
  std::vector<RetargetedTake> results = retarget_frames(std::move(sources), targets, options);
  for (std::size_t a = 0; a < results.size(); ++a) {
    const auto close = [&](Motion& motion, JointIndex hips) {
      animate::drop_laps(motion, margin);
      animate::close_cycle(motion, hips, lap_of(motion, hips));
      motion.start = starts[a];
    };
    close(results[a].motion, pelvis_of(*targets[a]));
    for (Motion& prop : results[a].props) close(prop, 0);
  }
  return results;
}

}  // namespace

void add_props(std::span<const PropPerformance> props, SourceMotion& source) {
  for (const PropPerformance& one : props) {
    source.props.push_back(prop_motion(one, source.motion, false));
    source.prop_markers.push_back(one.prop.offsets);
  }
}

void ready_for_live(SourceMotion& source) { SourceScene({&source, 1}).settle(std::nullopt); }

RetargetedTake retarget_take(SourceMotion source, const Character& target,
                             const RetargetTakeOptions& options) {
  std::vector<SourceMotion> sources;
  sources.push_back(std::move(source));
  return std::move(retarget_scene(std::move(sources), std::array{&target}, options)[0]);
}

std::vector<RetargetedTake> retarget_scene(std::vector<SourceMotion> sources,
                                           std::span<const Character* const> targets,
                                           const RetargetTakeOptions& options) {
  const auto is_like_cycle = [&](const SourceMotion& source) {
    return source.motion.is_cycle && source.motion.rate.hz() == sources[0].motion.rate.hz() &&
           source.motion.frames.size() == sources[0].motion.frames.size();
  };
  if (std::ranges::all_of(sources, is_like_cycle))
    return retarget_cycles(std::move(sources), targets, options);
  for (SourceMotion& source : sources) source.motion.is_cycle = false;
  return retarget_frames(std::move(sources), targets, options);
}

}  // namespace sinew::pipeline
