#include "pipeline/edit/film.hpp"

#include <fmt/format.h>

#include "core/animate/carry.hpp"
#include "core/animate/cycle.hpp"
#include "core/animate/details.hpp"
#include "core/animate/poses.hpp"
#include "core/contact/contact_finder.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/physique.hpp"
#include "core/retarget/travel.hpp"
#include "dynamics/limp.hpp"
#include "formats/file.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr double kMissedGoalM = 0.03;
constexpr double kSlidingMS = 0.05;
// A loop whose layers leave its ends further apart is blended shut in this time, with a warning.
constexpr double kOpenSeamM = 0.01;
constexpr double kSeamBlendS = 0.3;
// Points of cloth and particles in all frames, of 13 bytes each.
constexpr std::size_t kMostBakedPoints = 300'000'000;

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

void close_seam(const Role& role, Motion& motion, JointIndex hips, const Rigid3& lap, Film& film) {
  if (!motion.is_cycle) return;
  const double gap = animate::seam_gap(motion, hips, lap);
  animate::close_cycle(motion, hips, lap, gap > kOpenSeamM ? kSeamBlendS : HUGE_VAL);
  if (gap <= kOpenSeamM) return;
  const std::size_t count = motion.frames.size();
  film.shortfalls.push_back(
      {{count - std::min<std::size_t>(count, kSeamBlendS * motion.rate + 1), count},
       fmt::format("{}'s keys differ by {:.0f} cm at the loop's two ends, so its end is blended "
                   "into its start",
                   role.name, 100 * gap)});
}

void layer_role(Role& role, Film& film) {
  Motion& motion = role.motion;
  const Rigid3 lap = lap_of(motion, 0);
  apply_layers(motion, role.layering, role.scale, role.props);
  close_seam(role, motion, 0, lap, film);
  const std::size_t limp = std::lround(role.limp_s.value_or(0) * motion.rate);
  if (role.limp_s && limp < motion.frames.size())
    dynamics::go_limp(motion, limp, {.tone = role.tone});
  check_feet(role, film);
}

// The group's first role gets them all. A prop that several have goes with the one who holds it
// most.
std::vector<Motion> gather_props(std::span<Role* const> group) {
  std::vector<Prop> props;
  std::vector<Motion> motions;
  std::vector<double> held;
  for (Role* role : group) {
    std::vector<Motion> own = animate::prop_motions(role->motion, role->props);
    for (std::size_t p = 0; p < own.size(); ++p) {
      const double share = animate::share_held(role->motion, role->props, p);
      const std::size_t known =
          std::ranges::find(props, role->props[p].name, &Prop::name) - props.begin();
      if (known == props.size()) {
        props.push_back(role->props[p]);
        motions.push_back(std::move(own[p]));
        held.push_back(share);
      } else if (share > held[known]) {
        std::tie(motions[known], held[known]) = std::pair(std::move(own[p]), share);
      }
    }
    role->props.clear();
  }
  group[0]->props = std::move(props);
  return motions;
}

void retarget_group(std::size_t first, const FilmOptions& options, Film& film) {
  std::vector<Role*> group;
  for (Role& role : film.script.roles) {
    if (role.group == first) group.push_back(&role);
  }
  if (group.empty()) return;
  if (group[0]->character.empty()) {
    film.retargeted[first] = group[0]->motion;
    return;
  }
  std::vector<SourceMotion> sources;
  std::vector<const Character*> characters;
  for (const Role* role : group) {
    sources.push_back({.performer = named_character(role->motion.skeleton),
                       .motion = role->motion,
                       .has_footing = true});
    // An edit changes what the body touches.
    for (PoseFrame& frame : sources.back().motion.frames) frame.contacts = {};
    characters.push_back(&role->file->character);
  }
  sources[0].props = gather_props(group);
  for (const Prop& prop : group[0]->props) sources[0].prop_markers.push_back(prop.offsets);
  std::vector<RetargetedTake> results = retarget_scene(
      std::move(sources), characters,
      {.retarget = {!options.free_arms}, .floor_m = 0, .sampled_rate = options.sampled_rate});
  animate::attach_props(results[0].props, results[0].motion);
  for (std::size_t a = 0; a < group.size(); ++a)
    film.retargeted[group[a] - film.script.roles.data()] = std::move(results[a].motion);
}

void finish_role(const Role& role, Motion& retargeted, Film& film) {
  const JointIndex hips = pelvis_of(role.file->character);
  const Rigid3 lap = lap_of(retargeted, hips);
  animate::apply_details(retargeted, role.file->character, role.layering);
  for (const animate::Reach& reach : role.layering.reaches) {
    if (!reach.offset && !reach.swivels) finish_reach(role, reach, retargeted, film);
  }
  close_seam(role, retargeted, hips, lap, film);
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
  const JointIndex hips = pelvis_of(role.file->character);
  if (motion.is_cycle) animate::close_cycle(motion, hips, lap_of(motion, hips));
  film.simulated[index] = std::move(motion);
}

}  // namespace

double Film::action_s(std::size_t frame) const {
  return action_time(script.layout.bullet_times, frame / script.rate);
}

PoseFrame Film::pose(const Player& player, std::size_t frame) const {
  if (!player.extra && !simulated[player.role].frames.empty())
    return simulated[player.role].frames[frame];
  return played(player, frame);
}

PoseFrame Film::played(const Player& player, std::size_t frame) const {
  const Extra extra = player.extra.value_or(Extra{});
  PoseFrame posed =
      animate::frame_at(retargeted[player.role], (action_s(frame) - extra.delay_s) * script.rate);
  posed.stamp.index = static_cast<std::int64_t>(frame);
  animate::move(posed, extra.place);
  return posed;
}

std::map<std::string, float> Film::morphs(const Player& player, std::size_t frame) const {
  std::map<std::string, float> weights;
  const std::vector<std::string>& captured = retargeted[player.role].morphs;
  const std::vector<float> own =
      captured.empty() ? std::vector<float>() : played(player, frame).morphs;
  for (std::size_t m = 0; m < captured.size(); ++m)
    weights[captured[m]] = m < own.size() ? own[m] : 0;
  for (const auto& [name, track] : script.roles[player.role].morphs)
    weights[name] = track.number(action_s(frame) - player.extra.value_or(Extra{}).delay_s);
  return weights;
}

Motion Film::motion(const Player& player) const {
  Motion whole{
      retargeted[player.role].skeleton, script.rate, {}, script.start.value_or(TakeStart())};
  whole.is_cycle = retargeted[player.role].is_cycle && !player.extra;
  for (const auto& [name, weight] : morphs(player, 0)) whole.morphs.push_back(name);
  for (std::size_t f = 0; f < frames.size(); ++f) {
    PoseFrame& frame = whole.frames.emplace_back(pose(player, f));
    frame.morphs.clear();
    for (const auto& [name, weight] : morphs(player, f)) frame.morphs.push_back(weight);
  }
  return whole;
}

std::vector<Sample> Film::markers(const Player& player, std::size_t frame) const {
  const Role& role = script.roles[player.role];
  if (role.markers == nullptr || player.extra) return {};
  std::vector<Sample> shown(role.markers->names.size());
  const std::size_t own = std::lround(action_s(frame) * script.rate);
  for (std::size_t m = 0; m < shown.size() && own < role.marker_frames.size(); ++m) {
    if (const Sample& sample = role.markers->at(role.marker_frames[own], m))
      shown[m] = role.scale * (role.placed_from_captured * *sample);
  }
  return shown;
}

std::vector<Finding> Film::findings() const {
  std::vector<Finding> all = script.findings;
  for (const auto& [span, text] : shortfalls) {
    const std::int64_t first =
        std::llround(film_time(script.layout.bullet_times, span.begin / script.rate) * script.rate);
    all.push_back({FindingKind::kEditShortfall,
                   "",
                   {},
                   script.first_frame() + first,
                   span.size(),
                   text,
                   true});
  }
  return all;
}

Film make_film(Script script, const FilmOptions& options) {
  Film film{std::move(script)};
  std::vector<Role>& roles = film.script.roles;
  double started = platform::cpu_seconds();
  const auto step_seconds = [&] {
    const double before = std::exchange(started, platform::cpu_seconds());
    return started - before;
  };
  for (std::size_t r = 0; r < roles.size(); ++r) {
    layer_role(roles[r], film);
    film.players.push_back({roles[r].name, r});
  }
  film.layering_s = step_seconds();
  film.retargeted.resize(roles.size());
  for (std::size_t r = 0; r < roles.size(); ++r) retarget_group(r, options, film);
  for (std::size_t r = 0; r < roles.size(); ++r) finish_role(roles[r], film.retargeted[r], film);
  film.retarget_s = step_seconds();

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
  film.scenery_s = step_seconds();
  return film;
}

}  // namespace sinew::pipeline::edits
