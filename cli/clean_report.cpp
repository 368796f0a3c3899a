#include "cli/clean_report.hpp"

#include <spdlog/spdlog.h>

#include <ranges>

#include "cli/plot.hpp"
#include "cli/take_options.hpp"

namespace sinew::cli {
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
  const std::int64_t first = after.first_frame;
  return line_plot(
      fmt::format("{} of {}, frames {} to {}, confidence {:.2f}: {} in mm from frame {}",
                  kind_name(repair), after.names[repair.marker], first + repair.frames.begin,
                  first + repair.frames.end - 1, repair.confidence, "XYZ"[axis],
                  first + shown.begin),
      lines, after.rate);
}

std::string changes_plot(const CleanedTake& cleaned, const MarkerTake& take) {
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

}  // namespace

void tell_cleaning(const CleanedTake& cleaned, const MarkerTake& take, Findings& findings) {
  const auto count = [&](RepairKind kind) {
    return std::ranges::count(cleaned.repairs, kind, &Repair::kind);
  };
  if (!cleaned.corrections.empty()) spdlog::info("following {}", cleaned.corrections.string());
  spdlog::info("{} swaps undone, {} spikes removed, {} pieces joined, {} gaps filled",
               count(RepairKind::kSwap), count(RepairKind::kSpike), count(RepairKind::kJoin),
               count(RepairKind::kFill));
  findings.repairs += cleaned.repairs.size();
  for (const Repair& repair : cleaned.repairs) {
    if (repair.is_unsure()) findings.add_doubt(repair.frames.size(), take.rate);
  }
  for (const auto& question : cleaned.questions)
    findings.add_doubt(question.frames.size(), take.rate);
  if (cleaned.questions.empty()) return;
  const auto& [marker, frames, reason] = *std::ranges::max_element(
      cleaned.questions, {}, [](const auto& question) { return question.frames.size(); });
  spdlog::warn(
      "{}, frames {} to {}: {}{}", take.names[marker], take.first_frame + frames.begin,
      take.first_frame + frames.end - 1, reason,
      cleaned.questions.size() > 1
          ? fmt::format("; the report of `sinew clean` lists {} more that are left as they were",
                        cleaned.questions.size() - 1)
          : "");
}

Json cleaning_figures(const CleanedTake& cleaned, const MarkerTake& take) {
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

std::vector<ReportSection> cleaning_plots(const CleanedTake& cleaned, const MarkerTake& before,
                                          const MarkerTake& after) {
  if (cleaned.repairs.empty()) return {};
  std::vector<Repair> least_sure = cleaned.repairs;
  std::ranges::stable_sort(least_sure, {}, &Repair::confidence);
  std::string plots;
  for (const Repair& repair : least_sure | std::views::take(kMostPlottedRepairs))
    plots += repair_plot(repair, before, after);
  return {{"Repairs over time", changes_plot(cleaned, after)},
          {"Before and after, the least certain first", plots}};
}

}  // namespace sinew::cli
