#include "report/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "report/report.hpp"

namespace sinew::report {
namespace {

constexpr double kPlotLeft = 110;
constexpr std::size_t kPlotColumns = 840;
constexpr double kPlotTop = 24;
constexpr double kRowHeight = 15;
constexpr std::array kRoundSteps{1.0, 2.0, 5.0, 10.0};
constexpr std::array kInks{"#1570ef", "#e04f16", "#099250", "#7839ee"};

std::string chart(double height, const std::string& body) {
  return fmt::format("<svg viewBox=\"0 0 980 {:g}\" width=\"980\">{}</svg>\n", height, body);
}

std::string label(double x, double y, const std::string& words, const char* anchor = "start",
                  const char* ink = "#475467") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" style="fill:{}">{}</text>)", x,
                     y, anchor, ink, escape_html(words));
}

std::string box(double x, double y, double width, double height, const char* ink) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", x,
                     y, width, height, ink);
}

// Round values from `low` to `high`, about `count` of them.
std::vector<double> ticks(double low, double high, double count) {
  const double rough = std::max(high - low, 1e-3) / count;
  double step = std::pow(10, std::floor(std::log10(rough)));
  step *= *std::ranges::lower_bound(kRoundSteps, std::min(rough / step, 10.0));
  std::vector<double> values;
  for (auto i = std::lround(std::ceil(low / step)); static_cast<double>(i) * step <= high; ++i)
    values.push_back(static_cast<double>(i) * step);
  return values;
}

std::string vertical_grid(double last, const char* unit, double bottom) {
  std::string svg;
  for (const double value : ticks(0, last, 10)) {
    const double x = kPlotLeft + kPlotColumns * value / std::max(last, 1e-3);
    svg += box(x, kPlotTop, 1, bottom - kPlotTop, "#e4e7ec") +
           label(x, bottom + 14, fmt::format("{:g}{}", value, unit), "middle");
  }
  return svg;
}

// The values that fall in each column of pixels; a short series has a column for each value.
std::vector<std::span<const float>> columns_of(const std::vector<float>& values) {
  std::vector<std::span<const float>> columns(std::min(kPlotColumns, values.size()));
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const std::size_t begin = c * values.size() / columns.size();
    columns[c] = std::span(values).subspan(begin, (c + 1) * values.size() / columns.size() - begin);
  }
  return columns;
}

}  // namespace

std::string line_plot(const std::string& title, const std::vector<Series>& series, double rate) {
  if (series.empty()) return "";
  constexpr double kBottom = 150;
  float low = 0;
  float high = 1;
  for (const Series& line : series) {
    for (const float value : line.values) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  const auto y = [&](double value) {
    return kBottom - (kBottom - kPlotTop) * (value - low) / (high - low);
  };
  std::string svg =
      label(kPlotLeft, 14, title) +
      vertical_grid(static_cast<double>(series.at(0).values.size()) / rate, " s", kBottom);
  for (const double value : ticks(low, high, 5)) {
    svg += box(kPlotLeft, y(value), kPlotColumns, 1, "#e4e7ec") +
           label(kPlotLeft - 6, y(value) + 4, fmt::format("{:g}", value), "end");
  }
  for (std::size_t s = 0; s < series.size(); ++s) {
    const char* ink = kInks[s % kInks.size()];
    const auto columns = columns_of(series[s].values);
    svg += label(950 - 70 * static_cast<double>(series.size() - 1 - s), 14, series[s].name, "end",
                 ink);
    svg += fmt::format(R"(<path fill="none" stroke="{}" d=")", ink);
    bool drawing = false;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      // Both extremes of each column, so that no spike is thinned away.
      float least = NAN;
      float most = NAN;
      for (const float value : columns[c]) {
        least = std::fmin(least, value);
        most = std::fmax(most, value);
      }
      const bool continues = std::exchange(drawing, !std::isnan(least));
      if (!drawing) continue;
      const bool rising = columns[c].front() < columns[c].back();
      const double x =
          kPlotLeft + static_cast<double>(kPlotColumns * c) / static_cast<double>(columns.size());
      svg += fmt::format("{0}{1:.1f},{2:.1f} {1:.1f},{3:.1f}", continues ? 'L' : 'M', x,
                         y(rising ? least : most), y(rising ? most : least));
    }
    svg += "\"/>";
  }
  return chart(kBottom + 26, svg);
}

std::string timeline_plot(const std::vector<Series>& series, double rate) {
  if (series.empty()) return "";
  const double bottom = kPlotTop + kRowHeight * static_cast<double>(series.size());
  std::string svg =
      vertical_grid(static_cast<double>(series.at(0).values.size()) / rate, " s", bottom);
  for (std::size_t s = 0; s < series.size(); ++s) {
    const double y = kPlotTop + kRowHeight * static_cast<double>(s);
    const auto columns = columns_of(series[s].values);
    const double width = kPlotColumns / static_cast<double>(columns.size());
    svg += label(kPlotLeft - 6, y + 11, series[s].name, "end");
    double run = 0;
    for (std::size_t c = 0; c <= columns.size(); ++c) {
      if (c < columns.size() && std::ranges::max(columns[c]) > 0) {
        run += width;
      } else if (run > 0) {
        svg += box(kPlotLeft + width * static_cast<double>(c) - run, y + 2, run, kRowHeight - 4,
                   kInks[2 * s / series.size()]);
        run = 0;
      }
    }
  }
  return chart(bottom + 26, svg);
}

std::string bar_plot(const std::string& title, const std::vector<Series>& rows) {
  const double bottom = kPlotTop + kRowHeight * static_cast<double>(rows.size());
  float longest = 1;
  for (const Series& row : rows) longest = std::max(longest, std::ranges::max(row.values));
  std::string svg = label(kPlotLeft, 14, title) + vertical_grid(longest, "", bottom);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const double y = kPlotTop + kRowHeight * static_cast<double>(r);
    svg += label(kPlotLeft - 6, y + 11, rows[r].name, "end");
    svg += box(kPlotLeft, y + 2, kPlotColumns * rows[r].values.at(1) / longest, kRowHeight - 4,
               "#b2ddff");
    svg += box(kPlotLeft, y + 2, kPlotColumns * rows[r].values.at(0) / longest, kRowHeight - 4,
               kInks[0]);
  }
  return chart(bottom + 26, svg);
}

}  // namespace sinew::report
