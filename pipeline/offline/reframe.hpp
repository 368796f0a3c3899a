#pragma once

#include "core/body/motion.hpp"
#include "core/time/frame_range.hpp"
#include "pipeline/offline/take.hpp"

// The same take over other frames, or in other axes or units. All that a C3D holds goes along.
namespace sinew::pipeline {

// Frames as a file numbers them, both ends included.
struct NumberedRange {
  std::optional<std::int64_t> first;
  std::optional<std::int64_t> last;
  // In their place: from the start of one frame of timecode to the end of another.
  std::optional<Timecode::Digits> first_timecode, last_timecode;
};

// "100:250", "100-250" or "100..250", with either end left out; or "10:00:01:00-10:00:05:12".
std::optional<NumberedRange> parse_range(std::string_view text);

// Throws FileError unless the file has all of them.
FrameRange frames_of(const NumberedRange& range, const TakeStart& start, double rate,
                     std::size_t frame_count, const std::filesystem::path& path);

void cut(formats::MarkerFile& file, const FrameRange& frames);
void cut(Motion& motion, const FrameRange& frames);
void cut(Take& take, const FrameRange& frames);

// The same frames, captured at another rate than the file says. Each event stays on its frame.
void correct_rate(formats::MarkerFile& file, FrameRate rate);

// From the same first instant: by cubics, or filtered if the rate is lower. A gap stays one.
void change_rate(formats::MarkerFile& file, FrameRate rate, const std::filesystem::path& path);

// Neither touches angles, forces and the other model outputs that are no places.
void rotate_file(formats::MarkerFile& file, const Quat& new_from_old);
void change_unit(formats::MarkerFile& file, const std::string& unit,
                 const std::filesystem::path& path);

}  // namespace sinew::pipeline
