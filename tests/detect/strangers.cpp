#include "tests/detect/strangers.hpp"

#include <algorithm>

#include "core/fit/point_names.hpp"
#include "formats/marker_sets.hpp"
#include "formats/template_file.hpp"

namespace sinew::test {

MarkerSet usual_set(const std::string& name) {
  MarkerSet set{name, {}, human_skeleton()};
  for (const Site& site :
       std::ranges::find(built_in_set_layouts(), name, &SetLayout::name)->sites) {
    if (site.worn > 0.5) set.markers.push_back(site.marker);
  }
  return set;
}

MarkerSet plate_set() {
  const std::vector<std::pair<std::string, std::vector<Vec3>>> plates{
      {"Hips", {{0.12, 0, 0.08}, {-0.12, 0, 0.08}, {0.05, 0.05, -0.12}, {-0.05, 0, -0.12}}},
      {"Spine1", {{0.06, 0.2, -0.1}, {-0.06, 0.2, -0.1}, {0.05, 0.1, -0.12}, {-0.05, 0.08, -0.12}}},
      {"Head", {{0, 0.08, 0.11}, {0.085, 0.07, 0}, {-0.085, 0.07, 0}, {0, 0.07, -0.09}}},
      {"LeftShoulder", {{0.135, 0.04, -0.02}}},
      {"LeftArm", {{0.14, 0.05, 0.02}, {0.15, 0.04, -0.04}, {0.22, 0.05, 0}}},
      {"LeftForeArm", {{0.1, 0.04, 0.02}, {0.11, 0.03, -0.03}, {0.18, 0.04, 0}}},
      {"LeftHand", {{0, 0.01, 0.035}, {0, 0.01, -0.035}, {0.09, 0.025, 0}}},
      {"LeftUpLeg", {{0.08, -0.2, 0.04}, {0.08, -0.22, -0.04}, {0.07, -0.32, 0}}},
      {"LeftLeg", {{0.055, -0.15, 0.03}, {0.055, -0.17, -0.04}, {0.045, -0.28, 0}}},
      {"LeftFoot", {{0, -0.03, -0.07}, {0.045, -0.03, 0.06}, {0, -0.02, 0.15}}}};
  MarkerSet set{"plates", {}, human_skeleton()};
  const auto add = [&](const std::string& bone, const Vec3& offset) {
    set.markers.push_back(
        {bone + "_" + std::to_string(set.markers.size()), human_skeleton().index_of(bone), offset});
  };
  for (const auto& [bone, offsets] : plates) {
    for (const Vec3& offset : offsets) {
      add(bone, offset);
      if (twin_name(bone) != bone) add(twin_name(bone), offset.cwiseProduct(Vec3(-1, 1, 1)));
    }
  }
  return set;
}

MarkerTake stranger(const MarkerSet& set, double seconds, const ActorOptions& options) {
  const Actor actor = make_actor(set, options);
  Motion motion = perform(actor.skeleton, kDetectionRate, options.seed);
  motion.frames.resize(std::lround(seconds * kDetectionRate));
  return record_markers(actor, motion, 0.0007, options.seed);
}

void shift(MarkerTake& take, const Vec3& by) {
  for (Sample& sample : take.samples) {
    if (sample) *sample += by;
  }
}

MarkerTake without_names(const std::vector<PointFrame>& frames, double rate) {
  MarkerTake take{.rate = rate, .frame_count = frames.size()};
  for (const PointFrame& frame : frames)
    take.names.resize(std::max(take.names.size(), frame.points.size()));
  take.samples.resize(take.names.size() * frames.size());
  for (std::size_t f = 0; f < frames.size(); ++f) {
    for (std::size_t p = 0; p < frames[f].points.size(); ++p) take.at(f, p) = frames[f].points[p];
  }
  return take;
}

double f1_by_name(const MarkerTake& truth, const MarkerTake& named, const std::string& prefix) {
  double right = 0;
  auto claimed_and_shown = static_cast<double>(count_seen(truth.samples));
  for (std::size_t m = 0; m < truth.names.size(); ++m) {
    const auto name =
        std::ranges::find(named.names, prefix + std::string(without_subject(truth.names[m])));
    for (std::size_t f = 0; name != named.names.end() && f < truth.frame_count; ++f) {
      const Sample& point = named.at(f, static_cast<std::size_t>(name - named.names.begin()));
      claimed_and_shown += point ? 1 : 0;
      right += point && truth.at(f, m) && (*point - *truth.at(f, m)).norm() < 1e-4 ? 1 : 0;
    }
  }
  return 2 * right / claimed_and_shown;
}

}  // namespace sinew::test
