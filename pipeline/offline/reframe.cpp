#include "pipeline/offline/reframe.hpp"

#include <fmt/core.h>

#include <regex>

#include "core/curves/resample.hpp"
#include "core/fit/point_names.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew::pipeline {
namespace {

void change_extras(formats::MarkerFile& file,
                   const std::function<void(formats::c3d::Extras&)>& change) {
  if (!file.extras) return;
  const auto changed = std::make_shared<formats::c3d::Extras>(*file.extras);
  change(*changed);
  file.extras = changed;
}

// Either the places in the room, or the angles, forces and the like.
void transform_columns(formats::MarkerFile& file, bool places, const Mat3& new_from_old) {
  MarkerTake& take = file.take;
  for (std::size_t m = 0; m < take.names.size(); ++m) {
    const bool is_place = std::ranges::count(file.model_outputs, take.names[m]) == 0 ||
                          std::ranges::count(file.model_positions, take.names[m]) > 0;
    if (is_place != places) continue;
    for (std::size_t f = 0; f < take.frame_count; ++f) {
      if (Sample& sample = take.at(f, m)) sample = new_from_old * *sample;
    }
  }
}

void cut_markers(MarkerTake& take, const FrameRange& frames) {
  keep_frames(take.samples, frames, take.names.size());
  take.start = take.start.after(frames.begin, take.rate);
  take.frame_count = frames.size();
}

void resample_marker(const MarkerTake& old, std::size_t marker, MarkerTake& take) {
  // A column without a name may hold another point in each frame.
  const double longest_step_m = is_unlabelled(old.names[marker]) ? 0.1 : HUGE_VAL;
  std::vector<Sample> samples(old.frame_count);
  std::vector<double> steps;
  for (std::size_t f = 0; f < old.frame_count; ++f) {
    samples[f] = old.at(f, marker);
    if (f == 0) continue;
    const double step = samples[f - 1] && samples[f] ? (*samples[f] - *samples[f - 1]).norm() : NAN;
    steps.push_back(step < longest_step_m ? step : NAN);
  }
  const std::vector<FrameRange> runs = continuous_runs(steps);
  const double stride = old.rate / take.rate;
  for (std::size_t f = 0; f < take.frame_count; ++f)
    take.at(f, marker) = resample_at(samples, runs, f * stride, stride);
}

// Vicon's programs take the rate from here.
void set_camera_rate(formats::c3d::Extras& extras, double rate) {
  if (extras.parameters.has("trial:camera_rate"))
    extras.parameters.set_float("trial:camera_rate", rate);
}

// It may run through midnight, so its ends are in no order.
std::optional<NumberedRange> parse_timecode_range(std::string_view text) {
  for (const std::string_view between : {"..", "-", ","}) {
    const std::size_t at = text.find(between);
    if (at == std::string_view::npos) continue;
    const std::string_view first = formats::trimmed(text.substr(0, at));
    const std::string_view last = formats::trimmed(text.substr(at + between.size()));
    const NumberedRange range{{}, {}, parse_timecode(first), parse_timecode(last)};
    if (first.empty() != range.first_timecode.has_value() &&
        last.empty() != range.last_timecode.has_value())
      return range;
  }
  return std::nullopt;
}

FrameRange frames_at_timecodes(const NumberedRange& range, const TakeStart& start, double rate,
                               std::size_t frame_count, const std::filesystem::path& path) {
  if (!start.timecode)
    throw formats::FileError(path, "it has no timecode, so give the range in frames");
  const Timecode& own = *start.timecode;
  const auto count = static_cast<double>(frame_count);
  // The first of the take's frames within a frame of timecode that is so many later.
  const auto index_at = [&](const Timecode::Digits& digits, int later) {
    const Timecode asked = Timecode::from_digits(digits, own.rate, own.drop_frame);
    if (asked.digits() != digits) {
      throw formats::FileError(
          path, fmt::format("its timecode, at {:.5g} frames a second, has no {:02}", own.rate.hz(),
                            fmt::join(digits, ":")));
    }
    return std::ceil(own.seconds_until((asked.frames + later) / own.rate) * rate - 1e-6);
  };
  const double begin = range.first_timecode ? index_at(*range.first_timecode, 0) : 0;
  const double end = range.last_timecode ? index_at(*range.last_timecode, 1) : count;
  // The take's own first and last frames of timecode are only partly in it.
  const double slack = rate / own.rate;
  if (begin < -slack || end > count + slack || std::max(begin, 0.0) >= std::min(end, count)) {
    throw formats::FileError(
        path, fmt::format("it runs from {} to {}, which does not hold that range", own.text(),
                          own.after((count - 1) / rate).text()));
  }
  return {static_cast<std::size_t>(std::max(begin, 0.0)),
          static_cast<std::size_t>(std::min(end, count))};
}

}  // namespace

std::optional<NumberedRange> parse_range(std::string_view text) {
  static const std::regex form(R"( *(\d{1,12})? *(?::|-|\.\.|,) *(\d{1,12})? *)");
  std::match_results<std::string_view::const_iterator> ends;
  if (text.size() > 64 || !std::regex_match(text.begin(), text.end(), ends, form))
    return parse_timecode_range(text);
  NumberedRange range;
  if (ends[1].matched) range.first = std::stoll(ends[1]);
  if (ends[2].matched) range.last = std::stoll(ends[2]);
  if (range.first && range.last && *range.first > *range.last) return {};
  return range;
}

FrameRange frames_of(const NumberedRange& range, const TakeStart& start, double rate,
                     std::size_t frame_count, const std::filesystem::path& path) {
  if (range.first_timecode || range.last_timecode)
    return frames_at_timecodes(range, start, rate, frame_count, path);
  const std::int64_t first_frame = start.frame;
  const std::int64_t last_frame = first_frame + static_cast<std::int64_t>(frame_count) - 1;
  const std::int64_t first = range.first.value_or(first_frame);
  const std::int64_t last = range.last.value_or(last_frame);
  if (first < first_frame || last > last_frame || first > last) {
    throw formats::FileError(path, fmt::format("it has frames {} to {}, and so not all of {} to {}",
                                               first_frame, last_frame, first, last));
  }
  return {static_cast<std::size_t>(first - first_frame),
          static_cast<std::size_t>(last - first_frame + 1)};
}

void cut(formats::MarkerFile& file, const FrameRange& frames) {
  keep_frames(file.filled, frames, file.take.names.size());
  keep_frames(file.residuals, frames, file.take.names.size());
  cut_markers(file.take, frames);
  for (Mark& mark : file.marks) mark.time_s -= static_cast<double>(frames.begin) / file.take.rate;
  std::erase_if(file.marks, [&](const Mark& mark) {
    const double frame = std::round(mark.time_s * file.take.rate);
    return frame < 0 || frame >= static_cast<double>(frames.size());
  });
  change_extras(file, [&](formats::c3d::Extras& extras) {
    keep_frames(extras.analog, frames, extras.analog_channels * extras.analog_samples);
    formats::c3d::Rotations& rotations = extras.rotations;
    keep_frames(rotations.entries, frames, rotations.segments * rotations.samples);
  });
}

void cut(Motion& motion, const FrameRange& frames) {
  motion.is_cycle = motion.is_cycle && frames.size() == motion.frames.size();
  keep_frames(motion.frames, frames);
  motion.start = motion.start.after(frames.begin, motion.rate);
}

void cut(Take& take, const FrameRange& frames) {
  for (Performance& performance : take.performances) cut_markers(performance.markers, frames);
  for (PropPerformance& prop : take.props) keep_frames(prop.frames, frames);
  keep_frames(take.strays, frames);
  take.media = media_after(take.media, static_cast<double>(frames.begin) / take.file.take.rate);
}

void correct_rate(formats::MarkerFile& file, FrameRate rate) {
  const double factor = file.take.rate / rate;
  file.take.start.time_s = factor * file.start_time_s();
  file.take.rate = rate;
  for (Mark& mark : file.marks) mark.time_s *= factor;
  change_extras(file, [&](formats::c3d::Extras& extras) {
    retime_events(extras, factor, 0);
    set_camera_rate(extras, rate);
  });
}

void change_rate(formats::MarkerFile& file, FrameRate rate, const std::filesystem::path& path) {
  const MarkerTake& old = file.take;
  const std::size_t columns = old.names.size();
  const double stretch = old.rate / rate;
  MarkerTake take{rate, old.start.resampled(old.rate, rate), old.names};
  if (old.frame_count > 0) take.frame_count = (old.frame_count - 1) / stretch + 1 + 1e-6;
  formats::check_take_size(path, take.frame_count, columns);
  if (file.extras) {
    const formats::c3d::Rotations& rotations = file.extras->rotations;
    formats::check_take_size(path, take.frame_count * rotations.samples, rotations.segments);
  }
  take.samples.resize(take.frame_count * columns);
  for (std::size_t m = 0; m < columns; ++m) resample_marker(old, m, take);
  std::vector<bool> filled;
  std::vector<std::uint16_t> residuals;
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    const std::size_t nearest =
        std::min<std::size_t>(std::lround(f * stretch), old.frame_count - 1);
    for (std::size_t m = 0; m < columns; ++m) {
      if (!file.filled.empty()) filled.push_back(file.filled[nearest * columns + m]);
      if (!file.residuals.empty()) residuals.push_back(file.residuals[nearest * columns + m]);
    }
  }
  change_extras(file, [&](formats::c3d::Extras& extras) {
    regroup_analog(extras, stretch, take.frame_count);
    resample_rotations(extras.rotations, stretch, take.frame_count);
    // Events are timed by the frame numbers, of which the first is rounded.
    retime_events(
        extras, 1,
        TakeStart{take.start.frame}.seconds(rate) - TakeStart{old.start.frame}.seconds(old.rate));
    set_camera_rate(extras, rate);
  });
  file.take = std::move(take);
  file.filled = std::move(filled);
  file.residuals = std::move(residuals);
}

void rotate_file(formats::MarkerFile& file, const Quat& new_from_old) {
  // Quarter turns only move numbers between axes.
  const Mat3 exact = new_from_old.toRotationMatrix().array().round();
  transform_columns(file, true, exact);
  change_extras(file, [&](formats::c3d::Extras& extras) {
    rotate_plates(extras, exact);
    rotate_segments(extras.rotations, exact);
  });
}

void change_unit(formats::MarkerFile& file, const std::string& unit,
                 const std::filesystem::path& path) {
  const double factor =
      formats::metres_per_unit(path, file.unit) / formats::metres_per_unit(path, unit);
  transform_columns(file, false, Mat3::Identity() / factor);
  change_extras(file, [&](formats::c3d::Extras& extras) {
    change_plate_unit(extras, factor, unit);
    scale_rotations(extras.rotations, factor);
  });
  file.unit = unit;
}

}  // namespace sinew::pipeline
