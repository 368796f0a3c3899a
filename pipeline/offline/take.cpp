#include "pipeline/offline/take.hpp"

#include <algorithm>

#include "core/fit/triage.hpp"
#include "core/math/statistics.hpp"
#include "formats/file.hpp"
#include "pipeline/offline/take_props.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

// Some programs number the points of each frame anew. Then the distance between two columns is
// another in every frame.
bool is_shuffled(const MarkerTake& take) {
  std::vector<double> steps;
  std::vector<double> reaches;
  for (const std::size_t f : spaced_indices(std::max<std::size_t>(take.frame_count, 1) - 1, 20)) {
    std::vector<std::pair<Vec3, Vec3>> pairs;
    for (std::size_t c = 0; c < take.names.size(); ++c) {
      if (take.at(f, c) && take.at(f + 1, c))
        pairs.emplace_back(*take.at(f, c), *take.at(f + 1, c));
    }
    for (std::size_t i = 1; i < pairs.size(); ++i) {
      const double before = (pairs[i].first - pairs[i - 1].first).norm();
      reaches.push_back(before);
      steps.push_back(std::abs((pairs[i].second - pairs[i - 1].second).norm() - before));
    }
  }
  return median(steps) > 0.2 * median(reaches);
}

std::ptrdiff_t count_named(const MarkerTake& take) {
  return std::ranges::count_if(take.names, std::not_fn(is_unlabelled));
}

Take checked_take(const std::filesystem::path& path, formats::MarkerFile file) {
  if (file.take.frame_count == 0) throw formats::FileError(path, "it has no frames");
  return {.path = path, .file = std::move(file), .media = formats::read_media_list(path)};
}

}  // namespace

bool is_labelled(const MarkerTake& take) {
  const std::vector<double> shares = seen_shares(take);
  double named_lead = 0;
  for (std::size_t c = 0; c < shares.size(); ++c)
    named_lead += is_unlabelled(take.names[c]) ? -shares[c] : shares[c];
  // A few names may be those of a prop, beside a body that has none.
  return count_named(take) >=
             (named_lead > 0 ? std::ptrdiff_t{kFewestNamedMarkers} : kFewestBodyMarkers) &&
         !is_shuffled(take);
}

bool needs_labels(const MarkerTake& take) {
  return !is_labelled(take) && (count_named(take) == 0 || count_named(take) >= kFewestBodyMarkers);
}

Take read_take(const std::filesystem::path& path) {
  return checked_take(path, formats::read_marker_file(path));
}

void label_points(Take& take, const TakeOptions& options) {
  const double started = platform::cpu_seconds();
  formats::MarkerFile& file = take.file;
  const std::vector<Actor> subjects = options.subjects.empty() ? file.actors : options.subjects;
  formats::MarkerFile labelled{.format = file.format,
                               .unit = file.unit,
                               .up = file.up,
                               .props = file.props,
                               .extras = file.extras,
                               .marks = file.marks};
  std::vector<PropPerformance> props = find_sure_props(options.props, file, options.live);
  NamedPoints named = name_points(std::move(file), take.path,
                                  {subjects, options.live, options.progress, options.body});
  labelled.take = std::move(named.labelled.take);
  name_props(props, labelled.take, take.path, options.live);
  if (named.unit_factor != 1) transform(labelled.take, Mat3::Identity() / named.unit_factor);
  for (const NamedActor& found : named.actors) labelled.actors.push_back(found.actor);
  named.seconds = platform::cpu_seconds() - started;
  std::vector<Finding> findings = std::move(named.findings);
  std::vector<formats::Medium> media = std::move(take.media);
  take = {take.path, std::move(labelled), std::move(named), {}, std::move(props)};
  take.findings = std::move(findings);
  take.media = std::move(media);
}

Take load_take(const std::filesystem::path& path, const TakeOptions& options) {
  return load_take(formats::read_marker_file(path), path, options);
}

Take load_take(formats::MarkerFile file, const std::filesystem::path& path,
               const TakeOptions& options) {
  Take take = checked_take(path, std::move(file));
  if (!is_labelled(take.file.take)) {
    if (!options.label)
      throw formats::FileError(path, "it has too few labelled markers for a body");
    label_points(take, options);
  }
  find_subjects(take, options);
  return take;
}

}  // namespace sinew::pipeline
