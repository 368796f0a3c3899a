#include "pipeline/offline/clean_take.hpp"

#include <spdlog/spdlog.h>

#include "core/fit/name_clues.hpp"
#include "core/math/statistics.hpp"
#include "formats/corrections/corrections.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "pipeline/offline/label_points.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/verdict/verdict.hpp"

namespace sinew::pipeline {
namespace {

// A take of these points with its subjects found, or with none if they are on no body.
Take subjects_in(const MarkerTake& points, const formats::MarkerFile& file,
                 const std::filesystem::path& path, TakeOptions options) {
  options.label = false;
  options.props.clear();
  options.marker_bones.clear();
  try {
    return load_take({.take = points,
                      .unit = file.unit,
                      .model_outputs = file.model_outputs,
                      .up = file.up,
                      .actors = file.actors},
                     path, options);
  } catch (const formats::FileError& error) {
    spdlog::info("no skeleton helps to clean it: {}", error.what());
    return {};
  }
}

// Where each actor's solved skeleton puts its markers, in the columns and axes of `points`.
MarkerTake modelled_markers(const MarkerTake& points, const formats::MarkerFile& file,
                            const std::filesystem::path& path, const TakeOptions& options) {
  const Take take = subjects_in(points, file, path, options);
  if (take.performances.empty()) return {};
  MarkerTake modelled = points;
  std::ranges::fill(modelled.samples, std::nullopt);
  const Quat file_from_world = world_from_file(take.up).conjugate();
  for (const Performance& performance : take.performances) {
    const Motion motion = solve_take(performance.actor, performance.markers).motion;
    for (std::size_t f = 0; f < motion.frames.size(); ++f) {
      if (!motion.frames[f].tracked) continue;
      const std::vector<Vec3> places = marker_positions(performance.actor, motion.frames[f].pose);
      for (std::size_t m = 0; m < places.size(); ++m) {
        if (const auto column = performance.columns[m])
          modelled.at(f, *column) = file_from_world * places[m];
      }
    }
  }
  return modelled;
}

// A quick sign that a fit is worth its time: some pairs of left and right lie the other way round
// than the others do.
bool has_crossed_sides(const MarkerTake& take, const std::vector<std::size_t>& columns,
                       const Skeleton& usual) {
  const MarkerTake samples =
      select_markers(select_frames(take, spaced_indices(take.frame_count, 30)), columns);
  const std::vector<MarkerClue> clues = read_names(usual, samples.names);
  std::vector<double> against(clues.size());
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    std::vector<std::pair<std::size_t, Vec3>> pairs;
    for (std::size_t a = 0; a < clues.size(); ++a) {
      for (std::size_t b = 0; b < clues.size() && clues[a].side > 0 && clues[a].exact; ++b) {
        if (clues[b].side < 0 && clues[a].bone == clues[b].bone &&
            clues[a].offset == clues[b].offset && samples.at(f, a) && samples.at(f, b))
          pairs.emplace_back(a, (*samples.at(f, a) - *samples.at(f, b)).normalized());
      }
    }
    Vec3 left = Vec3::Zero();
    for (const auto& [marker, way] : pairs) left += way;
    for (const auto& [marker, way] : pairs) against[marker] += way.dot(left) < 0 ? 1 : -1;
  }
  return std::ranges::any_of(against, [](double votes) { return votes > 0; });
}

std::vector<cleanup::Repair> side_swaps(const formats::MarkerFile& file,
                                        const std::filesystem::path& path,
                                        const TakeOptions& options) {
  std::vector<cleanup::Repair> swaps;
  for (const Performance& performance : subjects_in(file.take, file, path, options).performances) {
    for (const auto& [a, b] : crossed_markers(performance.actor)) {
      if (performance.columns[a] && performance.columns[b])
        swaps.push_back({cleanup::RepairKind::kSwap,
                         *performance.columns[a],
                         {0, file.take.frame_count},
                         *performance.columns[b]});
    }
  }
  return swaps;
}

void choose_columns(const formats::MarkerFile& file, cleanup::CleanOptions& options) {
  std::vector<LeftOut> left_out;
  options.markers = measured_columns(file.take, file.model_outputs, left_out);
  // There is one for each of the other columns, in their order.
  auto reason = left_out.begin();
  for (std::size_t column = 0; column < file.take.names.size(); ++column) {
    if (std::ranges::binary_search(options.markers, column)) continue;
    if (reason->reason == LeftOut::Reason::kUnlabelled ||
        reason->reason == LeftOut::Reason::kRepeatedName)
      options.pieces.push_back(column);
    ++reason;
  }
}

// A residual of 0 marks a fill, unless the file gives no residuals at all.
void mark_earlier_fills(formats::MarkerFile& file) {
  std::vector<bool> filled(file.residuals.size());
  bool any_measured = false;
  for (std::size_t i = 0; i < filled.size(); ++i) {
    filled[i] = file.take.samples[i] && (file.residuals[i] & 0xFFU) == 0;
    any_measured = any_measured || (file.take.samples[i] && !filled[i]);
  }
  if (any_measured) file.filled = std::move(filled);
}

// What the file says of a sample goes where the sample went.
void move_marks(formats::MarkerFile& file, const cleanup::Repair& repair) {
  if (repair.kind != cleanup::RepairKind::kSwap && repair.kind != cleanup::RepairKind::kJoin)
    return;
  for (std::size_t f = repair.frames.begin; f < repair.frames.end; ++f) {
    const std::size_t one = f * file.take.names.size() + repair.marker;
    const std::size_t other = f * file.take.names.size() + repair.other;
    if (!file.residuals.empty()) std::swap(file.residuals[one], file.residuals[other]);
    if (!file.filled.empty()) std::vector<bool>::swap(file.filled[one], file.filled[other]);
  }
}

}  // namespace

CleanedTake clean_take(formats::MarkerFile& file, const std::filesystem::path& path,
                       const CleanTakeOptions& options) {
  if (file.take.frame_count == 0) throw formats::FileError(path, "it has no frames");
  if (2.5 * options.smooth_hz > file.take.rate)
    throw formats::FileError(
        path, fmt::format("at its rate, smoothing is at {:g} Hz at most", file.take.rate / 2.5));
  mark_earlier_fills(file);
  CleanedTake cleaned{.corrections = options.corrections};
  if (cleaned.corrections.empty() && formats::is_there(formats::corrections_beside(path)))
    cleaned.corrections = formats::corrections_beside(path);
  cleanup::CleanOptions work{.longest_gap_s = options.longest_gap_s,
                             .smooth_hz = options.smooth_hz,
                             .progress = options.take.progress};
  if (options.corrections_text) {
    work.corrections = formats::read_corrections(
        {formats::corrections_beside(path), *options.corrections_text}, file.take);
  } else if (!cleaned.corrections.empty()) {
    work.corrections = formats::read_corrections(formats::TomlFile(cleaned.corrections), file.take);
  }
  choose_columns(file, work);
  work.solve_skeleton = [&](const MarkerTake& points) {
    return modelled_markers(points, file, path, options.take);
  };
  const bool is_body = std::cmp_greater_equal(work.markers.size(), kFewestBodyMarkers);
  const double factor =
      is_body ? mend_unit(file, work.markers, path, options.take.body->skeleton, cleaned.findings)
              : 1;
  if (is_body && has_crossed_sides(file.take, work.markers, options.take.body->skeleton)) {
    work.crossed_sides = side_swaps(file, path, options.take);
  }
  cleanup::Cleaning done = clean_markers(file.take, work);
  if (factor != 1) transform(file.take, Mat3::Identity() / factor);

  for (const cleanup::Repair& repair : done.repairs) move_marks(file, repair);
  if (std::ranges::count(done.filled, true) > 0) {
    for (std::size_t i = 0; i < file.filled.size(); ++i)
      done.filled[i] = done.filled[i] || file.filled[i];
    file.filled = std::move(done.filled);
  }
  cleaned.repairs = std::move(done.repairs);
  cleaned.questions = std::move(done.questions);
  return cleaned;
}

}  // namespace sinew::pipeline
