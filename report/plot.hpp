#pragma once

#include <string>
#include <utility>
#include <vector>

// Small SVG charts for reports. Each escapes the names that it is given.
namespace sinew::report {

struct Series {
  std::string name;
  std::vector<float> values;
};

// A value per frame, over time; NaN is a gap. Its size does not grow with the number of frames.
std::string line_plot(const std::string& title, const std::vector<Series>& series, double rate);

// A row for each series, with a bar wherever its value is above zero.
std::string timeline_plot(const std::vector<Series>& series, double rate);

// A row for each series, with a bar for its first value and a paler one for its second.
std::string bar_plot(const std::string& title, const std::vector<Series>& rows);

}  // namespace sinew::report
