#include "formats/c3d/layout.hpp"

#include <spdlog/spdlog.h>

#include <cmath>

#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats::c3d {
namespace {

// Where the header keeps each field, in bytes.
constexpr std::size_t kPointsAt = 2;
constexpr std::size_t kAnalogValuesAt = 4;
constexpr std::size_t kFirstFrameAt = 6;
constexpr std::size_t kLastFrameAt = 8;
constexpr std::size_t kScaleAt = 12;
constexpr std::size_t kDataBlockAt = 16;
constexpr std::size_t kAnalogSamplesAt = 18;
constexpr std::size_t kRateAt = 20;
constexpr std::size_t kEventsAt = 300;

constexpr std::size_t kMostParameterBytes = 2048 * kBlock;

Processor processor_of(const std::filesystem::path& path, unsigned code) {
  // Some writers count from 1, not from 84, and some leave the byte empty.
  if (code <= 3) code = 83 + std::max(code, 1U);
  if (code < 84 || code > 86) {
    throw FileError(path, fmt::format("not a C3D file: its processor type is {}", code));
  }
  return static_cast<Processor>(code);
}

std::string events_in(const std::string& header, Processor processor) {
  constexpr std::size_t kTimesAt = 304;
  constexpr std::size_t kFlagsAt = 376;
  constexpr std::size_t kEnd = 468;
  std::string bytes;
  for (std::size_t at = kHeaderEventsAt; at < kTimesAt; at += 2)
    append_word(bytes, read_word(&header[at], processor));
  for (std::size_t at = kTimesAt; at < kFlagsAt; at += 4)
    append_float(bytes, read_float(&header[at], processor));
  return bytes + header.substr(kFlagsAt, kEnd - kFlagsAt);
}

// The decimal number that was meant: 59.94, not 59.939998626708984.
double as_typed(double stored) {
  return parse_number(fmt::format("{}", static_cast<float>(stored))).value_or(stored);
}

std::size_t trial_field(const Parameters& parameters, const std::string& key) {
  return count_of(parameters, key) + (kLargestWord + 1) * count_of(parameters, key, 1);
}

std::size_t data_bytes(const Layout& layout, const InputFile& file) {
  return file.size() - std::min(file.size(), layout.data_offset);
}

// All that the file holds, less the zeros that pad its last block.
std::size_t frames_before_padding(const Layout& layout, InputFile& file) {
  const std::size_t size = layout.frame_bytes();
  const std::string tail = file.read(file.size() - kBlock, kBlock);
  const std::size_t zeros = kBlock - (tail.find_last_not_of('\0') + 1);
  const std::size_t bytes = data_bytes(layout, file);
  return std::min(bytes / size, (bytes - std::min(bytes, zeros) + size - 1) / size);
}

// The header's 16 bits are right wherever they are enough.
void count_frames(Layout& layout, std::size_t last_frame, InputFile& file) {
  const Parameters& parameters = layout.parameters;
  const std::size_t start = trial_field(parameters, "trial:actual_start_field");
  const std::size_t end = trial_field(parameters, "trial:actual_end_field");
  const std::size_t listed =
      std::max(count_of(parameters, "point:frames"), count_of(parameters, "point:long_frames"));
  const bool has_range = last_frame > 0 && last_frame >= layout.first_frame;
  layout.frames = has_range ? last_frame - layout.first_frame + 1 : listed;
  const bool full = last_frame == kLargestWord;
  // Past 16 bits a header stops at the largest word, wraps around, or only counts from 1.
  const bool agrees =
      full || end % (kLargestWord + 1) == last_frame || end - start + 1 == layout.frames;
  if (end > kLargestWord && end >= start && agrees) {
    layout.first_frame = start;
    layout.frames = end - start + 1;
  } else if (listed > kLargestWord || (full && listed > layout.frames && listed < kLargestWord)) {
    layout.frames = listed;
  } else if (full && end != kLargestWord && layout.frame_bytes() > 0 &&
             count_of(parameters, "rotation:used") == 0) {
    layout.frames = std::max(layout.frames, frames_before_padding(layout, file));
  }
}

// Whether the frames end in the file's last block.
bool fills_file(const Layout& layout, const InputFile& file) {
  const std::size_t held = data_bytes(layout, file);
  const std::size_t size = layout.frame_bytes();
  return size > 0 && held / size >= layout.frames && held - layout.frames * size <= kBlock;
}

// Where the header's sizes do not fit the file's length and a parameter's does, that one is right.
void prefer_fitting_parameter(Layout& layout, const InputFile& file) {
  const Parameters& parameters = layout.parameters;
  if (fills_file(layout, file) || count_of(parameters, "rotation:used") > 0) return;
  const auto fits_with = [&](auto& field, auto value, const char* key) {
    const auto in_header = std::exchange(field, value);
    if (value != 0 && fills_file(layout, file)) {
      spdlog::info("{}: the header says {} and {} says {}, which fits the file's length",
                   file.path().string(), in_header, key, value);
      return true;
    }
    field = in_header;
    return false;
  };
  const double scale = parameters.number("point:scale").value_or(0);
  if (fits_with(layout.points, count_of(parameters, "point:used"), "POINT:USED")) return;
  if (fits_with(layout.frames, count_of(parameters, "point:frames"), "POINT:FRAMES")) return;
  if (std::isfinite(scale)) fits_with(layout.scale, scale, "POINT:SCALE");
}

// Where the header and POINT:RATE differ, the analog rate may tell which is right.
double c3d_rate(const std::filesystem::path& path, const Layout& layout, double in_header,
                double given_rate) {
  const double listed = layout.parameters.number("point:rate").value_or(0);
  const auto agree = [](double a, double b) { return std::abs(a / b - 1) < 1e-4; };
  if (in_header == 0) return listed == 0 ? given_rate : as_typed(listed);
  if (!(listed > 0) || agree(in_header, listed)) return as_typed(in_header);
  const double by_analog = layout.parameters.number("analog:rate").value_or(0) /
                           static_cast<double>(std::max<std::size_t>(layout.analog_samples, 1));
  // One of them may have been stored as a whole number.
  const auto is_rounded = [](double whole, double exact) {
    return whole == std::round(exact) || whole == std::floor(exact);
  };
  const bool listed_holds = agree(by_analog, listed) || is_rounded(in_header, listed);
  const bool header_holds = agree(by_analog, in_header) || is_rounded(listed, in_header);
  const std::string both =
      fmt::format("the header says {:g} Hz, but POINT:RATE says {:g} Hz", in_header, listed);
  if (!listed_holds && !header_holds && given_rate == 0)
    throw FileError(path, both + kWhichRateAdvice);
  const double rate = as_typed(listed_holds ? listed : in_header);
  if (given_rate == 0) spdlog::warn("{}: {}; it is read at {:g} Hz", path.string(), both, rate);
  return rate;
}

// Some headers count the analog channels and not their samples. The file's length tells.
void mend_analog_values(Layout& layout, const InputFile& file) {
  const double samples =
      std::floor(layout.parameters.number("analog:rate").value_or(0) / layout.rate + 0.01);
  if (std::isnan(samples) || samples < 1 || samples > kLargestWord) return;
  if (fills_file(layout, file)) return;
  const std::size_t stated = layout.analog_values;
  layout.analog_values =
      count_of(layout.parameters, "analog:used") * static_cast<std::size_t>(samples);
  if (layout.analog_values < stated || !fills_file(layout, file)) layout.analog_values = stated;
}

}  // namespace

std::size_t count_of(const Parameters& parameters, const std::string& key, std::size_t index) {
  const double value = parameters.number(key, index).value_or(0);
  return value > 0 && value < 4e9 ? static_cast<std::size_t>(value) : 0;
}

Layout read_layout(InputFile& file, double given_rate) {
  const std::filesystem::path& path = file.path();
  // Some Vicon files start with zeros.
  const std::size_t origin = file.read(0, 16 * kBlock).find_first_not_of('\0');
  const std::string header = file.read(origin, kBlock);
  if (header.size() < 2 || header[1] != kKey) {
    throw FileError(path, "not a C3D file: it does not start with a C3D header");
  }
  const std::size_t parameter_block = read_byte(header.data());
  std::string section = file.read(origin + (parameter_block - 1) * kBlock, kMostParameterBytes);
  if (header.size() < kBlock || section.size() < 4) {
    throw FileError(path, "the file is cut short: it ends before its parameters");
  }
  const Processor processor = processor_of(path, read_byte(&section[3]));
  const auto word = [&](std::size_t at) -> std::size_t {
    return read_word(&header[at], processor);
  };
  if (word(kDataBlockAt) > parameter_block) {
    section.resize(std::min(section.size(), (word(kDataBlockAt) - parameter_block) * kBlock));
  }
  Layout layout{processor, Parameters(section, processor), word(kPointsAt), word(kAnalogValuesAt)};
  const auto stated = [&](double in_header, const std::string& key) {
    return in_header != 0 ? in_header : layout.parameters.number(key).value_or(0);
  };
  layout.scale = stated(read_float(&header[kScaleAt], processor), "point:scale");
  if (!std::isfinite(layout.scale) || (layout.scale == 0 && layout.points > 0)) {
    throw FileError(path, "the header gives the coordinates no scale");
  }
  layout.analog_samples = word(kAnalogSamplesAt);
  layout.rate = c3d_rate(path, layout, read_float(&header[kRateAt], processor), given_rate);
  check_frame_rate(path, layout.rate);
  const std::size_t data_block =
      word(kDataBlockAt) > 0 ? word(kDataBlockAt) : count_of(layout.parameters, "point:data_start");
  if (data_block < 2) throw FileError(path, "the header does not say where the frames start");
  layout.data_offset = origin + (data_block - 1) * kBlock;
  layout.first_frame = word(kFirstFrameAt);
  layout.header_events = word(kEventsAt) <= 18 ? word(kEventsAt) : 0;
  if (layout.header_events > 0) layout.event_bytes = events_in(header, processor);
  count_frames(layout, word(kLastFrameAt), file);
  mend_analog_values(layout, file);
  prefer_fitting_parameter(layout, file);
  if (layout.frame_bytes() > 0 && data_bytes(layout, file) / layout.frame_bytes() < layout.frames) {
    const std::size_t held = data_bytes(layout, file) / layout.frame_bytes();
    const std::string cause =
        fmt::format("the file is cut short: it has {} of {} frames", held, layout.frames);
    if (held == 0) throw FileError(path, cause);
    spdlog::warn("{}: {}", path.string(), cause);
    layout.frames = held;
  }
  check_take_size(path, layout.frames, layout.points);
  return layout;
}

}  // namespace sinew::formats::c3d
