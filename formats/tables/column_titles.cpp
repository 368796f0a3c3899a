#include "formats/tables/column_titles.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// std::regex recurses on each letter.
constexpr std::size_t kLongestTitle = 1000;

// The columns whose titles have one name.
struct TitledPoint {
  std::string name;
  std::array<std::optional<std::size_t>, 3> columns;
  std::array<std::string, 3> units;

  std::ptrdiff_t axes() const {
    return 3 - std::ranges::count(columns, std::optional<std::size_t>());
  }
};

std::vector<TitledPoint> titled_points(const std::vector<std::string>& titles) {
  static const std::regex form(R"((.+)([XYZxyz])(?: *[(\[]([^()\[\]]*)[)\]]|[ _]([A-Za-z]+))?)");
  std::vector<TitledPoint> points;
  // Names may repeat: the second X of a name goes with its second Y.
  struct Namesakes {
    std::vector<std::size_t> points;
    std::array<std::size_t, 3> seen{};
  };
  std::map<std::string, Namesakes> by_name;
  for (std::size_t column = 0; column < titles.size(); ++column) {
    std::smatch parts;
    if (titles[column].size() > kLongestTitle || !std::regex_match(titles[column], parts, form))
      continue;
    if (parts[4].matched && !find_length_unit(parts.str(4))) continue;
    std::string name = parts.str(1);
    if (name.size() > 1 && name.find_last_of(" _.:-") == name.size() - 1) name.pop_back();
    const std::size_t axis = lower_case(parts.str(2))[0] - 'x';
    Namesakes& namesakes = by_name[lower_case(name)];
    const std::size_t nth = namesakes.seen.at(axis)++;
    if (nth == namesakes.points.size()) {
      namesakes.points.push_back(points.size());
      points.push_back({std::string(trimmed(name))});
    }
    TitledPoint& point = points[namesakes.points[nth]];
    point.columns.at(axis) = column;
    point.units.at(axis) = trimmed(parts.str(3) + parts.str(4));
  }
  return points;
}

// Angles, forces and speeds come in threes too.
bool is_other_quantity(const TitledPoint& point) {
  static const std::set<std::string> units{"deg", "degrees", "°", "rad", "n", "nm", "nmm", "w"};
  return std::ranges::any_of(point.units, [](const std::string& unit) {
    return units.contains(lower_case(unit)) || unit.find('/') != std::string::npos;
  });
}

// The seconds in the unit that a title such as "time (ms)" or "time_s" names.
std::optional<double> seconds_per_unit(const std::string& title, const LineReader& lines) {
  static const std::regex form(R"(t(?:ime(?: ?stamp)?)?[ _]*(?:in )?[(\[]? *(.*?) *[)\]]?)");
  static const std::array<std::pair<std::regex, double>, 5> units{
      {{std::regex("s|secs?|seconds?"), 1},
       {std::regex("ms|msecs?|millis|milliseconds?"), 1e-3},
       {std::regex("us|µs|μs|usecs?|micros|microseconds?"), 1e-6},
       {std::regex("ns|nsecs?|nanos|nanoseconds?"), 1e-9},
       {std::regex("mins?|minutes?"), 60}}};
  std::smatch parts;
  if (!std::regex_match(title, parts, form)) return std::nullopt;
  for (const auto& [names, seconds] : units) {
    if (std::regex_match(parts.str(1), names)) return seconds;
  }
  if (title.find_first_of("([") != std::string::npos)
    lines.fail(fmt::format("the unit of {} is none of s, ms, us, ns and min", excerpt(title)));
  return std::nullopt;
}

void find_clock_columns(const std::vector<std::string>& titles, const LineReader& lines,
                        TableHeader& header) {
  std::vector<bool> taken(titles.size());
  for (const MarkerColumns& marker : header.markers) {
    for (const std::size_t column : marker.columns) taken[column] = true;
  }
  for (std::size_t column = 0; column < titles.size(); ++column) {
    const std::string title = lower_case(titles[column]);
    if (taken[column] || title.size() > kLongestTitle) continue;
    const bool is_time = (title.starts_with("time") && !title.ends_with("code")) || title == "t" ||
                         title.starts_with("t (") || title.starts_with("t [");
    if (title.starts_with("frame") && !title.ends_with("rate") && !header.frame_column) {
      header.frame_column = column;
    } else if (is_time && !header.time_column) {
      header.time_column = column;
      header.seconds_per_unit = seconds_per_unit(title, lines);
    }
  }
}

// A column that names no unit has its marker's, or else the one that all the others have.
void add_markers(const std::vector<TitledPoint>& points, const LineReader& lines,
                 TableHeader& header) {
  const std::filesystem::path& path = lines.file().path();
  std::string first_unit;
  std::set<double> all_units;
  for (const TitledPoint& point : points) {
    for (const std::string& unit : point.units) {
      if (first_unit.empty()) first_unit = unit;
      if (!unit.empty()) all_units.insert(metres_per_unit(path, unit));
    }
  }
  set_unit(path, first_unit, header.file);
  for (const TitledPoint& point : points) {
    std::string own = std::ranges::max(point.units);
    if (own.empty() && all_units.size() > 1)
      lines.fail(fmt::format("{} names no unit, and the others name several", excerpt(point.name)));
    if (own.empty()) own = header.file.unit;
    MarkerColumns& marker = header.markers.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      marker.columns.at(axis) = *point.columns.at(axis);
      marker.metres[axis] =
          metres_per_unit(path, point.units.at(axis).empty() ? own : point.units.at(axis));
    }
    // The apostrophe only keeps a spreadsheet from running it.
    const bool is_guarded = point.name.starts_with('\'') && point.name.find_first_of("=+-@") == 1;
    header.file.take.names.push_back(point.name.substr(is_guarded ? 1 : 0));
  }
}

}  // namespace

bool read_column_titles(const std::vector<std::string>& titles, const LineReader& lines,
                        TableHeader& header) {
  check_take_size(lines.file().path(), 0, titles.size() / 4);
  std::vector<TitledPoint> points = titled_points(titles);
  // Titles such as "index" and "quality" only happen to end in an axis.
  std::erase_if(points, [](const TitledPoint& point) { return point.axes() < 2; });
  const std::size_t others = std::erase_if(points, is_other_quantity);
  if (std::ranges::count(points, 3, &TitledPoint::axes) == 0) return false;
  for (const TitledPoint& point : points) {
    if (point.axes() == 3) continue;
    const auto* const axis = std::ranges::find(point.columns, std::optional<std::size_t>());
    lines.fail(fmt::format("{} has no column for {}", excerpt(point.name),
                           "XYZ"[axis - point.columns.begin()]));
  }
  if (others > 0) {
    spdlog::warn("{}: {} sets of columns hold no lengths, and are left out",
                 lines.file().path().string(), others);
  }
  check_take_size(lines.file().path(), 0, points.size());
  add_markers(points, lines, header);
  find_clock_columns(titles, lines, header);
  header.file.format = "csv";
  header.title_count = titles.size();
  return true;
}

}  // namespace sinew::formats
