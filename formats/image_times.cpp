#include "formats/image_times.hpp"

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "core/math/statistics.hpp"
#include "formats/file.hpp"
#include "formats/text/number_rows.hpp"

namespace sinew::formats {
namespace {

constexpr int kTimesVersion = 1;
constexpr std::string_view kTimesMark = "# sinew times version ";

}  // namespace

std::filesystem::path times_file_of(const std::filesystem::path& recording) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::absolute(recording).lexically_normal();
  if (std::filesystem::is_regular_file(path, error)) return path.replace_extension(".times.csv");
  if (!path.has_filename() || !std::filesystem::is_directory(path, error)) {
    path = path.parent_path();
  }
  return path += ".times.csv";
}

std::string image_times_text(std::span<const ImageTime> times) {
  std::string text = fmt::format("{}{}\nframe,time_s\n", kTimesMark, kTimesVersion);
  for (const ImageTime& image : times)
    text += fmt::format("{},{:.6f}\n", image.number, image.time_s);
  return text;
}

std::vector<ImageTime> read_image_times(const std::filesystem::path& path) {
  NumberRows rows(path, "time_s");
  rows.check_version(kTimesMark, "a file of times", kTimesVersion);
  const auto frame = rows.column({"frame"});
  const auto time = rows.column({"time_s"});
  if (!frame || !time) rows.fail("the titles frame and time_s must come first");
  std::vector<ImageTime> times;
  while (rows.next()) {
    const ImageTime image{rows.count(*frame), rows.number(*time)};
    if (!times.empty() &&
        (image.number <= times.back().number || image.time_s < times.back().time_s)) {
      rows.fail("frame and time_s must rise from row to row");
    }
    times.push_back(image);
  }
  if (times.empty()) throw FileError(path, "it has no times");
  return times;
}

bool is_same_rate(double rate, double other) { return std::abs(rate / other - 1) <= 0.02; }

std::optional<double> rate_of_times(const std::vector<ImageTime>& times,
                                    std::optional<double> nominal) {
  std::vector<double> periods_s;
  for (std::size_t i = 1; i < times.size(); ++i) {
    periods_s.push_back((times[i].time_s - times[i - 1].time_s) /
                        (times[i].number - times[i - 1].number));
  }
  const double usual_s = median(periods_s);
  if (usual_s <= 0) return nominal;
  // Not every camera counts the images that it loses.
  std::erase_if(periods_s, [&](double period_s) { return std::abs(period_s / usual_s - 1) > 0.7; });
  const double rate = 1 / mean(periods_s);
  if (nominal && is_same_rate(rate, *nominal)) return nominal;
  // A camera's crystal is off by less than this, and 59.94 Hz by more.
  return std::abs(std::round(rate) / rate - 1) < 0.0005 ? std::round(rate) : rate;
}

}  // namespace sinew::formats
