#include "report/ranking.hpp"

#include <fmt/core.h>

#include "formats/text/words.hpp"
#include "report/report.hpp"

namespace sinew::report {

void rank_takes(std::vector<pipeline::JobResult>& results) {
  std::ranges::stable_sort(results, std::greater(), [](const pipeline::JobResult& one) {
    return std::tuple(one.failed(), one.doubtful, one.doubtful_s, one.warnings.size(), one.repairs,
                      one.residual_mm.value_or(0));
  });
}

std::string ranking_text(std::span<const pipeline::JobResult> results) {
  constexpr const char* kLine = "{:<9} {:>10} {:>6} {:>8} {:>7} {:>6}  {}\n";
  std::string text =
      fmt::format(kLine, "status", "doubtful_s", "places", "warnings", "repairs", "fit_mm", "take");
  for (const pipeline::JobResult& one : results) {
    const auto cell = [&](std::optional<double> value, int decimals) -> std::string {
      return value && !one.failed() ? fmt::format("{:.{}f}", *value, decimals) : "-";
    };
    text += fmt::format(kLine, one.status_text(), cell(one.doubtful_s, 2), cell(one.places, 0),
                        one.warnings.size(), cell(one.repairs, 0), cell(one.residual_mm, 1),
                        formats::on_one_line(one.take));
  }
  return text;
}

void write_ranking(const std::filesystem::path& path, const std::string& title,
                   std::span<const pipeline::JobResult> results,
                   const nlohmann::ordered_json& more) {
  Json figures{{"failed", std::ranges::count_if(results, &pipeline::JobResult::failed)},
               {"takes", Json::array()}};
  for (const pipeline::JobResult& one : results) figures["takes"].push_back(pipeline::row_of(one));
  figures.update(more);
  write_report(path, title, figures);
}

}  // namespace sinew::report
