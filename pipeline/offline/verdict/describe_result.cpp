#include "pipeline/offline/verdict/describe_result.hpp"

#include <spdlog/spdlog.h>

namespace sinew::pipeline {
namespace {

constexpr std::size_t kLongestLogLine = 160;

void log_cleaning(const CleanedTake& cleaned) {
  using enum cleanup::RepairKind;
  const auto count = [&](cleanup::RepairKind kind) {
    return std::ranges::count(cleaned.repairs, kind, &cleanup::Repair::kind);
  };
  if (!cleaned.corrections.empty()) spdlog::info("following {}", cleaned.corrections.string());
  spdlog::info("{} swaps undone, {} spikes removed, {} pieces joined, {} gaps filled", count(kSwap),
               count(kSpike), count(kJoin), count(kFill));
}

}  // namespace

void log_result(const RecipeResult& result) {
  const Take& take = result.take;
  if (result.cleaning) log_cleaning(*result.cleaning);
  for (const Performance& performance : take.performances) {
    if (performance.actor.markers.empty()) continue;
    spdlog::info("{}: {} markers{}, {} up", performance.actor.name,
                 performance.actor.markers.size(),
                 performance.marker_set.empty() ? "" : " (" + performance.marker_set + ")",
                 to_string(take.up));
  }
  for (const std::string& line : describe_left_out(take)) {
    const auto end =
        line.size() > kLongestLogLine ? line.rfind(", ", kLongestLogLine) : std::string::npos;
    spdlog::info("left out, {}{}", line.substr(0, end),
                 end == std::string::npos ? "" : " and more, which --report lists");
  }
  log_findings(result.findings);
}

std::vector<std::string> describe_left_out(const Take& take) {
  std::map<std::string, std::vector<std::string>> names;
  for (const LeftOut& point : take.left_out) names[point.reason_text()].push_back(point.name);
  std::vector<std::string> lines;
  lines.reserve(names.size());
  for (const auto& [reason, group] : names)
    lines.push_back(fmt::format("{}: {}", reason, fmt::join(group, ", ")));
  return lines;
}

std::string describe(const cleanup::Repair& repair, const MarkerTake& take) {
  const std::vector<std::string> markers = markers_of(repair, take);
  return fmt::format(
      "{}{}, {}", cleanup::kRepairNames.at(static_cast<std::size_t>(repair.kind)),
      markers.size() > 1 ? " with " + markers[1] : "",
      repair.by_hand ? "by hand" : fmt::format("{:.0f}% sure", 100 * repair.confidence));
}

std::vector<std::string> markers_of(const cleanup::Repair& repair, const MarkerTake& take) {
  std::vector<std::string> markers{take.names[repair.marker]};
  if (repair.kind == cleanup::RepairKind::kSwap || repair.kind == cleanup::RepairKind::kJoin)
    markers.push_back(take.names[repair.other]);
  return markers;
}

}  // namespace sinew::pipeline
