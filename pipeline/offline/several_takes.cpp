#include "pipeline/offline/several_takes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fit/fit_actor.hpp"
#include "core/fit/point_names.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

// Each take has an equal say, however long it is.
constexpr std::size_t kFramesOfEachTake = 90;
constexpr std::size_t kFramesOfAllTakes = 360;

// The markers of one actor in all takes, end to end, and the frames to fit on.
struct JoinedTakes {
  void add(const MarkerTake& take, std::size_t wanted) {
    for (const std::size_t f : sample_frames(take, wanted))
      frames.push_back(markers.frame_count + f);
    markers.samples.insert(markers.samples.end(), take.samples.begin(), take.samples.end());
    markers.frame_count += take.frame_count;
  }

  MarkerTake markers;
  std::vector<std::size_t> frames;
};

}  // namespace

void fit_to_all_takes(Take& take, std::span<const Take> others, const TakeOptions& options) {
  const std::size_t wanted =
      std::clamp<std::size_t>(kFramesOfAllTakes / (others.size() + 1), 4, kFramesOfEachTake);
  for (Performance& performance : take.performances) {
    const double started = platform::cpu_seconds();
    const Actor& actor = performance.actor;
    JoinedTakes joined{{performance.markers.rate}};
    for (const WornMarker& marker : actor.markers) joined.markers.names.push_back(marker.name);
    joined.add(performance.markers, wanted);
    for (const Take& other : others) {
      const bool is_alone = take.performances.size() == 1 && other.performances.size() == 1;
      const auto theirs = std::ranges::find_if(other.performances, [&](const Performance& one) {
        return is_alone || one.actor.name == actor.name;
      });
      if (theirs != other.performances.end()) joined.add(theirs->markers, wanted);
    }
    FittedActor fitted;
    try {
      fitted = options.subjects.empty()
                   ? fit_actor(options.body->skeleton, joined.markers, options.body->sets.by_name,
                               UpAxis::kPlusY, {joined.frames})
                   : refit_actor(joined.markers, actor, UpAxis::kPlusY, {joined.frames});
    } catch (const std::runtime_error& error) {
      throw Refusal(take.path, FindingKind::kOtherSubject,
                    fmt::format("{}, over all the takes: {}", actor.name, error.what()));
    }
    const auto columns = match_markers(fitted.actor.markers, joined.markers.names);
    performance.markers = select_markers(performance.markers, columns);
    std::vector<std::optional<std::size_t>> in_file;
    for (const auto& column : columns)
      in_file.push_back(column ? performance.columns[*column] : std::nullopt);
    performance.columns = in_file;
    fitted.actor.name = actor.name;
    performance.actor = std::move(fitted.actor);
    performance.fit_residual_m = fitted.mean_residual_m;
    performance.open_joints = fitted.open_joints;
    performance.fit_seconds += platform::cpu_seconds() - started;
  }
  for (const Take& other : others) {
    for (Finding finding : other.findings) {
      if (finding.kind != FindingKind::kOtherSubject) continue;
      finding.text = other.path.filename().string() + ": " + finding.text;
      take.findings.push_back(std::move(finding));
    }
  }
}

}  // namespace sinew::pipeline
