#include "bench/quality/bodies.hpp"

#include <algorithm>
#include <regex>

#include "bench/bench_main.hpp"
#include "bench/quality/motions.hpp"
#include "core/math/statistics.hpp"
#include "core/text/letters.hpp"

namespace sinew {
namespace {

constexpr double kFarthestLandmarkM = 0.13;
constexpr double kLeastShareOnOwnPart = 0.85;

// Which markers a take loses, by their limb, their bone and their number.
struct Cut {
  const char* name;
  bool (*drops)(const BodyPart& part, JointIndex bone, std::size_t marker);
  bool is_also_nameless = false;
};

constexpr std::array kCuts{
    Cut{"without arms", [](const BodyPart& part, JointIndex,
                           std::size_t) { return part.is_limb() && !part.is_leg; }},
    Cut{"without legs", [](const BodyPart& part, JointIndex, std::size_t) { return part.is_leg; },
        true},
    Cut{"below the waist",
        [](const BodyPart& part, JointIndex bone, std::size_t) {
          return !part.is_leg && bone != 0;
        },
        true},
    Cut{"without left limbs", [](const BodyPart& part, JointIndex,
                                 std::size_t) { return part.name.starts_with("left"); }},
    Cut{"without a fifth",
        [](const BodyPart&, JointIndex, std::size_t marker) { return marker % 5 == 2; }}};

// Whether each marker that is named for a knee, an ankle, an elbow or a wrist is near that joint.
bool has_landmarks_in_place(const MarkerTake& markers, const Motion& motion) {
  static const std::regex landmark(R"(^([lr])(?:eft|ight)?[._ ]?(kne|ank|elb|wr|iwr|owr))");
  static const std::map<std::string, std::string> joints{{"kne", "Leg"},     {"ank", "Foot"},
                                                         {"elb", "ForeArm"}, {"wr", "Hand"},
                                                         {"iwr", "Hand"},    {"owr", "Hand"}};
  const JointPaths paths = paths_of(motion);
  for (std::size_t m = 0; m < markers.names.size(); ++m) {
    const std::string name = lower_case(std::string(without_subject(markers.names[m])));
    std::smatch parts;
    if (!std::regex_search(name, parts, landmark)) continue;
    const JointIndex joint =
        motion.skeleton.index_of((parts[1] == "l" ? "Left" : "Right") + joints.at(parts[2]));
    std::vector<double> distances;
    for (std::size_t f = 0; f < paths.size(); ++f) {
      if (const Sample& seen = markers.at(f, m))
        distances.push_back((*seen - paths[f][joint].position).norm());
    }
    if (!distances.empty() && median(distances) > kFarthestLandmarkM) return false;
  }
  return true;
}

// The limb that a marker is on, or for any other place the trunk.
std::size_t limb_of(const Actor& actor, std::size_t marker) {
  const std::size_t part = part_of(actor.skeleton, actor.markers[marker].bone);
  return template_of(actor.skeleton).parts[part].is_limb() ? part : kTrunk;
}

void add_body(const std::string& group, bool is_right, bool is_called_good, Figures& figures) {
  figures.add_score(group + ".right_share", is_right ? 1 : 0);
  figures.add_score(group + ".called_good_share", is_called_good ? 1 : 0);
  figures.add_error(group + ".wrong_and_good_share", is_called_good && !is_right ? 1 : 0);
}

bool is_called_good(const RecipeResult& result) {
  return std::ranges::none_of(result.findings, &Finding::doubts);
}

// Solves some of a performance's markers afresh. The performance has the right answer.
void measure_again(const std::string& group, const Performance& known,
                   const std::vector<std::size_t>& kept, bool keeps_names, Figures& figures) {
  const MarkerTake markers = select_markers(known.markers, kept);
  MarkerFile file{.take = markers};
  for (std::size_t m = 0; !keeps_names && m < kept.size(); ++m)
    file.take.names[m] = fmt::format("Q{}", 100 + m);
  const BenchFolder folder;
  write_marker_file(folder.path() / "take.c3d", file);
  RecipeResult result;
  try {
    result = run_recipe({.take = folder.path() / "take.c3d"}, {.keeps_steps = true});
  } catch (const FileError&) {
    add_body(group, false, false, figures);
    return;
  }
  const Performance& found = result.take.performances.at(0);
  double on_own_part = 0;
  for (std::size_t m = 0; m < found.columns.size(); ++m) {
    if (limb_of(found.actor, m) == limb_of(known.actor, kept.at(found.columns[m].value())))
      on_own_part += 1;
  }
  add_body(group,
           result.take.up == UpAxis::kPlusY && on_own_part >= kLeastShareOnOwnPart * kept.size() &&
               has_landmarks_in_place(markers, result.actors[0].solved.motion),
           is_called_good(result), figures);
}

}  // namespace

void measure_bodies(const RecipeResult& solved, bool is_whole_body, Figures& figures) {
  const Performance& known = solved.take.performances.at(0);
  const Actor& actor = known.actor;
  add_body("takes", has_landmarks_in_place(known.markers, solved.actors[0].solved.motion),
           is_called_good(solved), figures);
  if (solved.take.labelling) return;
  const auto markers_but = [&](const Cut& cut) {
    std::vector<std::size_t> kept;
    for (std::size_t m = 0; m < actor.markers.size(); ++m) {
      if (!cut.drops(template_of(actor.skeleton).parts[limb_of(actor, m)], actor.markers[m].bone,
                     m))
        kept.push_back(m);
    }
    return kept;
  };
  measure_again("nameless", known, spaced_indices(actor.markers.size(), actor.markers.size()),
                false, figures);
  if (!is_whole_body) return;
  const std::string take = solved.take.path.filename();
  for (const Cut& cut : kCuts) {
    figures.begin_case(take + " " + cut.name);
    measure_again("cuts", known, markers_but(cut), true, figures);
    if (cut.is_also_nameless)
      measure_again("nameless_cuts", known, markers_but(cut), false, figures);
  }
  figures.begin_case(take);
}

}  // namespace sinew
