#include "pipeline/reframe.hpp"

#include <fmt/core.h>

#include <regex>

#include "core/curves/cubic.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"

namespace sinew {
namespace {

void change_extras(MarkerFile& file, const std::function<void(c3d::Extras&)>& change) {
  if (!file.extras) return;
  const auto changed = std::make_shared<c3d::Extras>(*file.extras);
  change(*changed);
  file.extras = changed;
}

void transform_columns(MarkerFile& file, bool model_outputs, const Mat3& new_from_old) {
  MarkerTake& take = file.take;
  for (std::size_t m = 0; m < take.names.size(); ++m) {
    if ((std::ranges::count(file.model_outputs, take.names[m]) > 0) != model_outputs) continue;
    for (std::size_t f = 0; f < take.frame_count; ++f) {
      if (Sample& sample = take.at(f, m)) sample = new_from_old * *sample;
    }
  }
}

void cut_markers(MarkerTake& take, const FrameRange& frames) {
  keep_frames(take.samples, frames, take.names.size());
  take.first_frame += static_cast<std::int64_t>(frames.begin);
  take.frame_count = frames.size();
}

Sample sample_between(const MarkerTake& take, std::size_t before, double t, std::size_t marker) {
  const auto at = [&](std::size_t f) {
    return f < take.frame_count ? take.at(f, marker) : Sample();
  };
  if (t < 1e-6) return at(before);
  if (!at(before) || !at(before + 1)) return {};
  const Vec3 from = *at(before);
  const Vec3 to = *at(before + 1);
  return catmull_rom(at(before - 1).value_or(2 * from - to), from, to,
                     at(before + 2).value_or(2 * to - from), t);
}

}  // namespace

std::optional<NumberedRange> parse_range(std::string_view text) {
  static const std::regex form(R"( *(\d{1,12})? *(?::|-|\.\.|,) *(\d{1,12})? *)");
  std::match_results<std::string_view::const_iterator> ends;
  if (text.size() > 64 || !std::regex_match(text.begin(), text.end(), ends, form)) return {};
  NumberedRange range;
  if (ends[1].matched) range.first = std::stoll(ends[1]);
  if (ends[2].matched) range.last = std::stoll(ends[2]);
  if (range.first && range.last && *range.first > *range.last) return {};
  return range;
}

FrameRange frames_of(const NumberedRange& range, std::int64_t first_frame, std::size_t frame_count,
                     const std::filesystem::path& path) {
  const std::int64_t last_frame = first_frame + static_cast<std::int64_t>(frame_count) - 1;
  const std::int64_t first = range.first.value_or(first_frame);
  const std::int64_t last = range.last.value_or(last_frame);
  if (first < first_frame || last > last_frame || first > last) {
    throw FileError(path, fmt::format("it has frames {} to {}, and so not all of {} to {}",
                                      first_frame, last_frame, first, last));
  }
  return {static_cast<std::size_t>(first - first_frame),
          static_cast<std::size_t>(last - first_frame + 1)};
}

void cut(MarkerFile& file, const FrameRange& frames) {
  keep_frames(file.filled, frames, file.take.names.size());
  keep_frames(file.residuals, frames, file.take.names.size());
  cut_markers(file.take, frames);
  change_extras(file, [&](c3d::Extras& extras) {
    keep_frames(extras.analog, frames, extras.analog_channels * extras.analog_samples);
  });
}

void cut(Take& take, const FrameRange& frames) {
  for (Performance& performance : take.performances) cut_markers(performance.markers, frames);
  for (PropPerformance& prop : take.props) keep_frames(prop.frames, frames);
}

void change_rate(MarkerFile& file, double rate, const std::filesystem::path& path) {
  const MarkerTake& old = file.take;
  const std::size_t columns = old.names.size();
  const double stretch = old.rate / rate;
  const double start_s = static_cast<double>(old.first_frame - 1) / old.rate;
  MarkerTake take{rate, std::llround(start_s * rate) + 1, old.names};
  if (old.frame_count > 0) take.frame_count = (old.frame_count - 1) / stretch + 1 + 1e-6;
  check_take_size(path, take.frame_count, columns);
  std::vector<bool> filled;
  std::vector<std::uint16_t> residuals;
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    const std::size_t before = std::min<std::size_t>(f * stretch + 1e-6, old.frame_count - 1);
    const std::size_t nearest =
        std::min<std::size_t>(std::lround(f * stretch), old.frame_count - 1);
    for (std::size_t m = 0; m < columns; ++m) {
      take.samples.push_back(sample_between(old, before, f * stretch - before, m));
      if (!file.filled.empty()) filled.push_back(file.filled[nearest * columns + m]);
      if (!file.residuals.empty()) residuals.push_back(file.residuals[nearest * columns + m]);
    }
  }
  change_extras(file, [&](c3d::Extras& extras) {
    regroup_analog(extras, stretch, take.frame_count);
    delay_events(extras, static_cast<double>(take.first_frame - 1) / rate - start_s);
  });
  file.take = std::move(take);
  file.filled = std::move(filled);
  file.residuals = std::move(residuals);
}

void turn_file(MarkerFile& file, const Quat& new_from_old) {
  // Quarter turns only move numbers between axes.
  const Mat3 exact = new_from_old.toRotationMatrix().array().round();
  transform_columns(file, false, exact);
  change_extras(file, [&](c3d::Extras& extras) { turn_plates(extras, exact); });
}

void change_unit(MarkerFile& file, const std::string& unit, const std::filesystem::path& path) {
  const double factor = metres_per_unit(path, file.unit) / metres_per_unit(path, unit);
  transform_columns(file, true, Mat3::Identity() / factor);
  change_extras(file, [&](c3d::Extras& extras) { change_plate_unit(extras, factor, unit); });
  file.unit = unit;
}

}  // namespace sinew
