#include <algorithm>
#include <regex>
#include <set>

#include "bench/quality/figures.hpp"
#include "bench/quality/repairs.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/text/letters.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "sim/characters.hpp"

namespace sinew {
namespace {

// For each frame, each joint.
using JointPaths = std::vector<std::vector<Placement>>;

JointPaths paths_of(const Motion& motion) {
  JointPaths paths;
  for (const PoseFrame& frame : motion.frames)
    paths.push_back(forward_kinematics(motion.skeleton, frame.pose));
  return paths;
}

// Each marker is fixed to the bone that carries it best, whatever the solve took it to be on.
void add_fit(const MarkerTake& markers, const JointPaths& paths, Figures& figures) {
  for (std::size_t m = 0; m < markers.names.size(); ++m) {
    std::vector<double> best;
    for (std::size_t j = 0; j < paths[0].size(); ++j) {
      std::vector<Vec3> places;
      for (const std::size_t f : spaced_indices(markers.frame_count, 200)) {
        if (const Sample& seen = markers.at(f, m))
          places.emplace_back(paths[f][j].rotation.transpose() * (*seen - paths[f][j].position));
      }
      const Vec3 middle = std::accumulate(places.begin(), places.end(), Vec3(Vec3::Zero())) /
                          std::max<double>(places.size(), 1);
      std::vector<double> errors;
      for (const Vec3& place : places) errors.push_back(1000 * (place - middle).norm());
      if (j == 0 || mean(errors) < mean(best)) best = errors;
    }
    for (const double error : best) figures.add_error("takes.fit_mm", error);
  }
}

// The speed of an ankle while each marker of its foot moves by under 2 mm in 0.1 s.
void add_slide(const Performance& performance, const JointPaths& paths, Figures& figures) {
  const MarkerTake& markers = performance.markers;
  const std::size_t reach = std::lround(0.05 * markers.rate);
  for (const char* name : {"LeftFoot", "RightFoot"}) {
    const std::optional<JointIndex> foot = performance.actor.skeleton.find(name);
    for (std::size_t f = reach; foot && f + reach + 1 < markers.frame_count; ++f) {
      std::vector<double> moves;
      for (std::size_t m = 0; m < markers.names.size(); ++m) {
        const auto& [before, after] = std::tie(markers.at(f - reach, m), markers.at(f + reach, m));
        if (performance.actor.markers[m].bone == *foot && before && after)
          moves.push_back((*after - *before).norm());
      }
      if (moves.size() < 2 || std::ranges::max(moves) > 0.002) continue;
      figures.add_error(
          "takes.slide_mm_s",
          1000 * markers.rate * (paths[f + 1][*foot].position - paths[f][*foot].position).norm());
    }
  }
}

// Whether each marker that is named for a knee, an ankle, an elbow or a wrist is within 13 cm of
// it. Nothing if there is none.
std::optional<bool> has_landmarks_in_place(const Performance& performance,
                                           const JointPaths& paths) {
  static const std::regex landmark(R"(^([lr])(?:eft|ight)?[._ ]?(kne|ank|elb|wr|iwr|owr))");
  static const std::map<std::string, std::string> joints{{"kne", "Leg"},     {"ank", "Foot"},
                                                         {"elb", "ForeArm"}, {"wr", "Hand"},
                                                         {"iwr", "Hand"},    {"owr", "Hand"}};
  std::optional<bool> holds;
  for (std::size_t m = 0; m < performance.actor.markers.size(); ++m) {
    const std::string name = lower_case(performance.actor.markers[m].name);
    std::smatch parts;
    if (!std::regex_search(name, parts, landmark)) continue;
    const JointIndex joint = performance.actor.skeleton.index_of(
        (parts[1] == "l" ? "Left" : "Right") + joints.at(parts[2]));
    std::vector<double> distances;
    for (std::size_t f = 0; f < paths.size(); ++f) {
      if (const Sample& seen = performance.markers.at(f, m))
        distances.push_back((*seen - paths[f][joint].position).norm());
    }
    holds = holds.value_or(true) && median(distances) < 0.13;
  }
  return holds;
}

void add_retargeting(const Motion& motion, const JointPaths& paths, Figures& figures) {
  const Character character = *built_in_character("sprinter");
  const JointPaths worn =
      paths_of(retarget_take({named_character(motion.skeleton), motion}, character).motion);
  const std::array<std::array<const char*, 3>, 4> bones{
      {{"takes.character_arm_deg", "Arm", "ForeArm"},
       {"takes.character_arm_deg", "ForeArm", "Hand"},
       {"takes.character_leg_deg", "UpLeg", "Leg"},
       {"takes.character_leg_deg", "Leg", "Foot"}}};
  for (const std::string side : {"Left", "Right"}) {
    for (const auto& [figure, from, to] : bones) {
      for (const std::size_t f : spaced_indices(paths.size(), 200)) {
        const Vec3 own = paths[f][motion.skeleton.index_of(side + to)].position -
                         paths[f][motion.skeleton.index_of(side + from)].position;
        const Vec3 given = worn[f][character.bones.at(side + to)].position -
                           worn[f][character.bones.at(side + from)].position;
        figures.add_error(figure, degrees(std::atan2(own.cross(given).norm(), own.dot(given))));
      }
    }
  }
}

void measure_take(const std::filesystem::path& path, bool is_whole_body, Figures& figures) {
  figures.begin_case(path.filename());
  RecipeResult result;
  try {
    result = run_recipe({.take = path}, {.keeps_steps = true});
  } catch (const FileError& error) {
    fmt::print("{}\n", error.what());
  }
  figures.add_score("takes.solved_share", result.actors.empty() ? 0 : 1);
  if (result.actors.empty()) return;
  const bool is_good = std::ranges::none_of(result.findings, &Finding::doubts);
  figures.add_score("takes.called_good_share", is_good ? 1 : 0);
  const Performance& performance = result.take.performances.at(0);
  const Motion& motion = result.actors[0].solved.motion;
  const JointPaths paths = paths_of(motion);
  if (const std::optional<bool> holds = has_landmarks_in_place(performance, paths))
    figures.add_score("takes.landmarks_right_share", *holds ? 1 : 0);
  add_fit(performance.markers, paths, figures);
  add_slide(performance, paths, figures);
  if (!is_whole_body || result.take.labelling) return;
  measure_labelling("takes", performance.actor, performance.markers, figures);
  measure_cleaning("takes", performance.markers, figures);
  add_retargeting(motion, paths, figures);
}

}  // namespace

void measure_real_takes(const std::filesystem::path& data, Figures& figures) {
  for (const std::string folder : {"takes", "field"}) {
    std::error_code absent;
    const std::filesystem::directory_iterator files(data / folder, absent);
    for (const auto& path : std::set<std::filesystem::path>(begin(files), end(files))) {
      if (is_marker_file(path)) measure_take(path, folder == "takes", figures);
    }
  }
}

}  // namespace sinew
