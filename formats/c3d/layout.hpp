#pragma once

#include "formats/c3d/parameters.hpp"
#include "formats/input_file.hpp"

namespace sinew::formats::c3d {

// Where a file's frames are and what each holds. The header and the parameters both say so, and
// real files have either wrong.
struct Layout {
  Processor processor = Processor::kIntel;
  Parameters parameters;
  std::size_t points = 0;
  // In a frame: channels times samples of each.
  std::size_t analog_values = 0;
  // The step of whole-number coordinates; negative where they are floats.
  double scale = -1;
  double rate = 0;
  std::size_t data_offset = 0;
  std::size_t first_frame = 1;
  std::size_t frames = 0;
  std::size_t header_events = 0;
  // As Extras::header_events.
  std::string event_bytes;
  // Of each channel in a frame, as the header says.
  std::size_t analog_samples = 0;

  std::size_t value_bytes() const { return scale < 0 ? 4 : 2; }
  std::size_t frame_bytes() const { return (4 * points + analog_values) * value_bytes(); }
};

// Throws FileError unless the file is a C3D. Of one that is cut short, it warns and
// counts the frames that are there.
// With a `given_rate` other than 0, it is not refused for stating no rate, or two.
Layout read_layout(InputFile& file, double given_rate);

// A parameter that counts something; 0 if it is missing or makes no sense.
std::size_t count_of(const Parameters& parameters, const std::string& key, std::size_t index = 0);

}  // namespace sinew::formats::c3d
