#include "pipeline/edit/film.hpp"

#include <fmt/format.h>

#include "core/animate/poses.hpp"
#include "core/contact/contact_finder.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/retarget/footing.hpp"
#include "core/retarget/retargeter.hpp"
#include "core/retarget/rotations.hpp"
#include "dynamics/limp.hpp"
#include "formats/file.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr double kMissedGoalM = 0.03;
constexpr double kSlidingMS = 0.05;
// Points of cloth and particles in all frames, of 13 bytes each.
constexpr std::size_t kMostBakedPoints = 300'000'000;

Motion on_character(const Role& role) {
  const Motion& motion = role.motion;
  if (role.character.empty()) return motion;
  const Character skeleton = named_character(motion.skeleton);
  const Physique body(skeleton);
  Retargeter retargeter(skeleton, role.file->character, motion.rate);
  std::vector<std::vector<Footing>> plans;
  for (std::size_t leg = 0; leg < body.sides.size(); ++leg)
    plans.push_back(plan_footing(body, motion, leg));
  Motion retargeted{role.file->character.skeleton, motion.rate, {}};
  retargeted.frames.reserve(motion.frames.size());
  SceneRetargeter scene;
  std::vector<Footing> feet(plans.size());
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    // An edit changes what the body touches.
    PoseFrame frame = motion.frames[f];
    frame.contacts = {};
    std::ranges::transform(plans, feet.begin(), [&](const auto& plan) { return plan[f]; });
    retargeter.begin(frame, {feet});
    scene.retarget(std::array{&retargeter});
    retargeted.frames.push_back(retargeter.result());
  }
  return retargeted;
}

void note_shortfalls(const std::vector<double>& residuals, double most,
                     const std::function<std::string(double)>& words, Film& film) {
  for (const FrameRange& frames :
       ranges_where(residuals.size(), [&](std::size_t f) { return residuals[f] > most; }))
    film.shortfalls.push_back({frames, words(*std::max_element(&residuals[frames.begin],
                                                               residuals.data() + frames.end))});
}

// A character's arms are not its actor's, so a hand is brought the last of the way on the
// character.
void finish_reach(const Role& role, const animate::Reach& reach, Motion& retargeted, Film& film) {
  const Skeleton& skeleton = role.motion.skeleton;
  const BodyPart& part = template_of(skeleton).parts[reach.limb];
  const auto on_character = [&](JointIndex j) {
    return role.file->character.bones.at(skeleton[j].name);
  };
  const std::array limb{on_character(part.root), on_character(part.middle), on_character(part.end)};
  const Vec3 pinned =
      animate::joint_at(retargeted, limb[2], reach.pin_s.value_or(0) * retargeted.rate).translation;
  std::vector<double> residuals(retargeted.frames.size());
  for (std::size_t f = 0; f < residuals.size(); ++f) {
    const double time_s = f / retargeted.rate;
    const double weight = reach.weight.at(time_s);
    if (weight == 0 || time_s > role.limp_s.value_or(HUGE_VAL)) continue;
    Pose& pose = retargeted.frames[f].pose;
    const Vec3 goal = reach.position ? reach.position->vector(time_s) : pinned;
    if (!part.is_leg && !role.character.empty()) {
      const Vec3 hinge = animate::hinge_axis(skeleton, role.motion.frames[f].pose, part);
      animate::bend_limb(retargeted.skeleton, limb, hinge, goal, square(weight), pose);
    }
    if (weight == 1)
      residuals[f] =
          (world_from_joint(retargeted.skeleton, pose, limb[2]).translation - goal).norm();
  }
  note_shortfalls(
      residuals, kMissedGoalM,
      [&](double most) {
        return fmt::format("{}'s {} cannot reach its goal, by up to {:.0f} cm", role.name,
                           skeleton[part.end].name, 100 * most);
      },
      film);
}

void check_feet(const Role& role, Film& film) {
  const Motion& motion = role.motion;
  const std::vector<Leg> legs = legs_of(motion.skeleton);
  for (std::size_t foot = 0; foot < legs.size(); ++foot) {
    const JointIndex ankle = legs[foot].ankle;
    std::vector<double> speeds(motion.frames.size());
    const auto is_held = [&](std::size_t f) {
      return motion.frames[f].feet[foot].hold == FootHold::kWhole;
    };
    const auto place = [&](std::size_t f) {
      return world_from_joint(motion.skeleton, motion.frames[f].pose, ankle).translation;
    };
    for (std::size_t f = 1; f < speeds.size(); ++f) {
      if (is_held(f - 1) && is_held(f))
        speeds[f] = level_part(place(f) - place(f - 1)).norm() * motion.rate;
    }
    note_shortfalls(
        speeds, kSlidingMS,
        [&](double most) {
          return fmt::format("{}'s {} is dragged at up to {:.0f} cm/s, as its leg cannot reach",
                             role.name, motion.skeleton[ankle].name, 100 * most);
        },
        film);
  }
}

void perform_role(Role& role, Film& film) {
  const double started = platform::cpu_seconds();
  apply_layers(role.motion, role.layering, role.scale);
  const std::size_t limp = std::lround(role.limp_s.value_or(0) * role.motion.rate);
  if (role.limp_s && limp < role.motion.frames.size())
    dynamics::go_limp(role.motion, limp, {.tone = role.tone});
  check_feet(role, film);
  const double layered = platform::cpu_seconds();
  Motion& retargeted = film.retargeted.emplace_back(on_character(role));
  for (const animate::Reach& reach : role.layering.reaches) {
    if (!reach.offset) finish_reach(role, reach, retargeted, film);
  }
  film.layering_s += layered - started;
  film.retarget_s += platform::cpu_seconds() - layered;
}

// An effect that names no actor is the first one's.
void simulate(std::size_t index, Film& film) {
  const Script& script = film.script;
  const Role& role = script.roles[index];
  Effects effects = script.effects;
  std::vector<const animate::Weight*> weights;
  const auto is_others = [&](const EffectLabel& effect) {
    return effect.actor.empty() ? index > 0 : effect.actor != role.name;
  };
  for (std::size_t e = 0; e < effects.emitters.size(); ++e) {
    if (!is_others(effects.emitters[e])) weights.push_back(&script.emitter_weights[e]);
  }
  std::erase_if(effects.springs, is_others);
  std::erase_if(effects.cloths, is_others);
  std::erase_if(effects.emitters, is_others);
  if (!role.has_physics || !SecondaryMotion::is_needed(role.file->character, effects)) return;

  std::vector<std::string> names;
  for (const Scenery::Object& object : film.scenery.objects) names.push_back(object.name);
  SecondaryMotion physics(role.file->character, effects, names);
  std::ranges::copy(physics.cloths(), std::back_inserter(film.scenery.cloths));
  Motion motion = film.motion({.role = index});
  std::vector<Rigid3> places(names.size());
  std::vector<double> strengths(weights.size());
  std::size_t points = 0;
  for (std::size_t f = 0; f < film.frames.size(); ++f) {
    SceneryFrame& frame = film.frames[f];
    std::ranges::transform(frame.objects, places.begin(), &ObjectState::world_from_object);
    std::ranges::transform(weights, strengths.begin(),
                           [&](const auto* weight) { return weight->at(film.action_s(f)); });
    physics.step(std::max(0.0, film.action_s(f) - film.action_s(f - std::min<std::size_t>(f, 1))),
                 motion.frames[f], places, frame, strengths);
    for (const auto& cloth : frame.cloths) points += cloth.size();
    for (const ParticleCloud& cloud : frame.particles) points += cloud.points.size();
    if (points > kMostBakedPoints)
      throw std::invalid_argument("its cloth and particles would take over 4 GB; make it shorter");
  }
  film.simulated[index] = std::move(motion);
}

}  // namespace

double Film::action_s(std::size_t frame) const {
  return action_time(script.layout.bullet_times, frame / script.rate);
}

PoseFrame Film::pose(const Player& player, std::size_t frame) const {
  if (!player.extra && !simulated[player.role].frames.empty())
    return simulated[player.role].frames[frame];
  const Extra extra = player.extra.value_or(Extra{});
  PoseFrame posed =
      animate::frame_at(retargeted[player.role], (action_s(frame) - extra.delay_s) * script.rate);
  posed.stamp.index = static_cast<std::int64_t>(frame);
  animate::move(posed.pose, extra.place);
  return posed;
}

std::map<std::string, float> Film::morphs(const Player& player, std::size_t frame) const {
  std::map<std::string, float> weights;
  for (const auto& [name, track] : script.roles[player.role].morphs)
    weights[name] = track.number(action_s(frame) - player.extra.value_or(Extra{}).delay_s);
  return weights;
}

Motion Film::motion(const Player& player) const {
  Motion whole{retargeted[player.role].skeleton, script.rate, {}};
  for (const auto& [name, track] : script.roles[player.role].morphs) whole.morphs.push_back(name);
  for (std::size_t f = 0; f < frames.size(); ++f) {
    PoseFrame& frame = whole.frames.emplace_back(pose(player, f));
    frame.morphs.clear();
    for (const auto& [name, weight] : morphs(player, f)) frame.morphs.push_back(weight);
  }
  return whole;
}

Film make_film(Script script) {
  Film film{std::move(script)};
  std::vector<Role>& roles = film.script.roles;
  for (std::size_t r = 0; r < roles.size(); ++r) {
    perform_role(roles[r], film);
    film.players.push_back({roles[r].name, r});
  }
  const double started = platform::cpu_seconds();
  std::vector<const Motion*> actors;
  for (std::size_t r = 0; r < roles.size(); ++r) {
    actors.push_back(&film.retargeted[r]);
    for (std::size_t e = 0; e < roles[r].extras.size(); ++e)
      film.players.push_back({fmt::format("{}-{}", roles[r].name, e + 1), r, roles[r].extras[e]});
  }
  const animate::SceneLayout& layout = film.script.layout;
  const double rate = film.script.rate;
  animate::SceneSampler sampler(layout, actors);
  for (const animate::SceneObject& object : layout.objects)
    film.scenery.objects.push_back(object.look);
  film.frames.resize(
      std::lround(film_time(layout.bullet_times, (film.script.frames - 1) / rate) * rate) + 1);
  for (std::size_t f = 0; f < film.frames.size(); ++f) film.frames[f] = sampler.at(f / rate);
  film.simulated.resize(roles.size());
  try {
    for (std::size_t r = 0; r < roles.size(); ++r) simulate(r, film);
  } catch (const EffectError& error) {
    throw formats::FileError(film.script.path, error.without_file());
  } catch (const std::invalid_argument& error) {
    throw formats::FileError(film.script.path, error.what());
  }
  film.scenery_s = platform::cpu_seconds() - started;
  return film;
}

}  // namespace sinew::pipeline::edits
