#include "bench/quality/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/math/statistics.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew {

void Figures::add(const std::string& name, double value, double sign) {
  auto figure = std::ranges::find(figures_, name, &Figure::name);
  if (figure == figures_.end()) figure = figures_.insert(figure, {name, sign, {}, -HUGE_VAL});
  value = std::isnan(value) ? HUGE_VAL : sign * value;
  figure->values.push_back(value);
  if (value > figure->worst) std::tie(figure->worst, figure->worst_case) = std::tie(value, case_);
}

bool Figures::report(const std::filesystem::path& limits) const {
  const TomlFile file(limits);
  bool holds = !figures_.empty();
  fmt::print("{:34}{:>9}{:>10} {:>10} {:>10}\n", "figure", "values", "mean", "99%", "worst");
  for (const Figure& figure : figures_) {
    const std::array found{mean(figure.values), quantile(figure.values, 0.99), figure.worst};
    std::string marks;
    fmt::print("{:34}{:9}", figure.name, figure.values.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      const std::optional<double> limit = file.table().at_path(figure.name)[i].value<double>();
      const bool is_within = limit && found[i] <= figure.sign * *limit;
      fmt::print("{:10.4g}{}", figure.sign * found[i], is_within ? ' ' : '!');
      if (!is_within) marks += limit ? fmt::format(", limit {}", *limit) : ", no limit";
    }
    fmt::print(" {}{}\n", figure.worst_case, marks);
    holds = holds && marks.empty();
  }
  return holds;
}

}  // namespace sinew
