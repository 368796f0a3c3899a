#include "report/clean_report.hpp"

#include <fmt/core.h>

#include <ranges>

#include "dynamics/flight.hpp"
#include "formats/file.hpp"
#include "report/plot.hpp"
#include "report/take_figures.hpp"
#include "report/verdict_report.hpp"

namespace sinew::report {
namespace {

using cleanup::Repair;
using cleanup::RepairKind;

constexpr std::size_t kMostPlottedRepairs = 40;

const char* kind_name(const Repair& repair) {
  return cleanup::kRepairNames.at(static_cast<std::size_t>(repair.kind));
}

Json repair_figures(const Repair& repair, const MarkerTake& take) {
  const bool pairs = repair.kind == RepairKind::kSwap || repair.kind == RepairKind::kJoin;
  const bool fills = repair.method != cleanup::FillMethod::kBest;
  Json row{{"kind", kind_name(repair)},
           {"marker", take.names[repair.marker]},
           {"with", pairs ? Json(take.names[repair.other]) : Json()}};
  row.update(frame_figures(repair.frames, take));
  row["method"] =
      fills ? Json(cleanup::kFillNames.at(static_cast<std::size_t>(repair.method))) : Json();
  row["expected_error_mm"] = fills ? Json(1000 * repair.expected_error_m) : Json();
  row["confidence"] = repair.confidence;
  row["by_hand"] = repair.by_hand;
  return row;
}

// Along the axis on which the repair changed most.
std::string repair_plot(const Repair& repair, const MarkerTake& before, const MarkerTake& after) {
  const std::size_t margin = std::max<std::size_t>(repair.frames.size() / 2, after.rate / 4);
  const FrameRange shown{repair.frames.begin - std::min(repair.frames.begin, margin),
                         std::min(after.frame_count, repair.frames.end + margin)};
  Eigen::AlignedBox3d reach;
  for (std::size_t f = repair.frames.begin; f < repair.frames.end; ++f) {
    for (const MarkerTake* take : {&before, &after}) {
      if (const Sample& sample = take->at(f, repair.marker)) reach.extend(*sample);
    }
  }
  if (reach.isEmpty()) return "";
  Eigen::Index axis = 0;
  reach.sizes().maxCoeff(&axis);
  std::vector<Series> lines{{"after"}, {"before"}};
  for (std::size_t f = shown.begin; f < shown.end; ++f) {
    for (const std::size_t line : {0, 1}) {
      const Sample& sample = (line == 0 ? after : before).at(f, repair.marker);
      lines[line].values.push_back(sample ? 1000 * (*sample - reach.center())[axis] : NAN);
    }
  }
  const std::int64_t first = after.start.frame;
  return line_plot(
      fmt::format("{} of {}, frames {} to {}, confidence {:.2f}: {} in mm from frame {}",
                  kind_name(repair), after.names[repair.marker], first + repair.frames.begin,
                  first + repair.frames.end - 1, repair.confidence, "XYZ"[axis],
                  first + shown.begin),
      lines, after.rate);
}

std::string changes_plot(const pipeline::CleanedTake& cleaned, const MarkerTake& take) {
  std::map<std::size_t, Series> by_marker;
  for (const Repair& repair : cleaned.repairs) {
    Series& row = by_marker[repair.marker];
    row.name = take.names[repair.marker];
    row.values.resize(take.frame_count);
    std::fill_n(row.values.begin() + repair.frames.begin, repair.frames.size(), 1);
  }
  std::vector<Series> rows;
  for (auto& [marker, row] : by_marker) rows.push_back(std::move(row));
  return timeline_plot(rows, take.rate);
}

Json cleaning_figures(const pipeline::CleanedTake& cleaned, const MarkerTake& take) {
  Json figures{
      {"corrections", cleaned.corrections.empty() ? Json() : Json(cleaned.corrections.string())},
      {"undecided", Json::array()},
      {"repairs", Json::array()}};
  for (const auto& [marker, frames, reason] : cleaned.questions) {
    Json& row = figures["undecided"].emplace_back(Json{{"marker", take.names[marker]}});
    row.update(frame_figures(frames, take));
    row["reason"] = reason;
  }
  for (const Repair& repair : cleaned.repairs)
    figures["repairs"].push_back(repair_figures(repair, take));
  return figures;
}

std::vector<ReportSection> cleaning_plots(const pipeline::CleanedTake& cleaned,
                                          const MarkerTake& before, const MarkerTake& after) {
  if (cleaned.repairs.empty()) return {};
  std::vector<Repair> least_sure = cleaned.repairs;
  std::ranges::stable_sort(least_sure, {}, &Repair::confidence);
  std::string plots;
  for (const Repair& repair : least_sure | std::views::take(kMostPlottedRepairs))
    plots += repair_plot(repair, before, after);
  return {{"Repairs over time", changes_plot(cleaned, after)},
          {"Before and after, the least certain first", plots}};
}

// Null if the markers are no body that can be solved. What the solve doubts is added to `findings`.
Json flight_figures(pipeline::Recipe recipe, const pipeline::Take& cleaned,
                    std::vector<pipeline::Finding>& findings) {
  recipe.last_step = pipeline::Step::kSolve;
  recipe.clean = pipeline::WhenToClean::kNever;
  Json rows = Json::array();
  try {
    const pipeline::RecipeResult solved = pipeline::run_recipe(recipe, {.prepared = &cleaned});
    std::ranges::copy_if(
        solved.findings, std::back_inserter(findings), [&](const pipeline::Finding& finding) {
          return finding.doubts &&
                 std::ranges::count(cleaned.findings, finding.kind, &pipeline::Finding::kind) == 0;
        });
    for (const pipeline::ActorResult& actor : solved.actors) {
      for (const dynamics::Flight& flight : dynamics::unballistic_flights(actor.solved.motion)) {
        Json& row = rows.emplace_back(Json{{"actor", actor.name}});
        row.update(frame_figures(flight.frames, cleaned.file.take));
        row.update({{"fall_m_s2", flight.fall_m_s2}, {"stray_mm", 1000 * flight.stray_m}});
      }
    }
  } catch (const formats::FileError&) {
    return {};
  }
  return rows;
}

}  // namespace

void write_clean_report(const std::filesystem::path& path, const pipeline::Recipe& recipe,
                        const pipeline::RecipeResult& result, const std::filesystem::path& output) {
  if (path.empty()) return;
  const MarkerTake& take = result.take.file.take;
  Json figures{{"take", recipe.take.string()},
               {"output", output.string()},
               {"rate", take.rate.hz()},
               {"frames", take.frame_count}};
  figures.update(start_figures(take.start));
  figures["us_per_frame"] = 1e6 * result.cleaning_seconds / static_cast<double>(take.frame_count);
  figures["smooth_hz"] = recipe.marker_cutoff_hz > 0 ? Json(recipe.marker_cutoff_hz) : Json();
  std::vector<pipeline::Finding> findings = result.findings;
  figures["unballistic_flights"] = flight_figures(recipe, result.take, findings);
  figures.update(cleaning_figures(*result.cleaning, take));
  write_report(path, "Cleaning of " + recipe.take.filename().string(),
               with_verdict(figures, findings),
               formats::extension_of(path) == ".html"
                   ? cleaning_plots(*result.cleaning, result.measured, take)
                   : std::vector<ReportSection>());
}

void write_filled_list(const std::filesystem::path& path, const formats::MarkerFile& file) {
  const MarkerTake& take = file.take;
  Json filled = Json::array();
  for (std::size_t m = 0; m < take.names.size() && !file.filled.empty(); ++m) {
    const auto is_filled = [&](std::size_t f) { return file.filled[f * take.names.size() + m]; };
    for (const FrameRange& frames : ranges_where(take.frame_count, is_filled))
      filled.emplace_back(Json{{"marker", take.names[m]}}).update(frame_figures(frames, take));
  }
  formats::write_file(path, json_text({{"version", 1}, {"filled", filled}}));
}

}  // namespace sinew::report
