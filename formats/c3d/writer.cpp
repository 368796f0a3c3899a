#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/c3d/c3d.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/c3d/timecode.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace c3d {
namespace {

// Negative for floats. Its size is the step of a program that stores the file as whole numbers.
double float_scale(const std::filesystem::path& path, const MarkerFile& file) {
  const double metres = metres_per_unit(path, file.unit);
  double largest = 1;
  for (const Sample& sample : file.take.samples) {
    if (sample) largest = std::max(largest, sample->cwiseAbs().maxCoeff());
  }
  if (largest / metres > std::numeric_limits<float>::max())
    throw FileError(path, fmt::format("a coordinate of {:g} m is too large for a C3D", largest));
  return -largest / metres / 32000;
}

void describe_points(const MarkerFile& file, const Extras& extras,
                     const std::vector<std::string>& labels, Parameters& parameters) {
  std::vector<std::string> descriptions = parameters.texts("point:descriptions");
  if (extras.point_names != file.take.names) {
    std::map<std::string, std::string> by_name;
    for (std::size_t m = 0; m < std::min(descriptions.size(), extras.point_names.size()); ++m)
      by_name[extras.point_names[m]] = descriptions[m];
    descriptions.clear();
    for (const std::string& label : labels) descriptions.push_back(by_name[label]);
  }
  descriptions.resize(labels.size());
  parameters.set_word("point:used", labels.size());
  parameters.set_text("point:units", file.unit);
  parameters.set_texts("point:labels", labels);
  parameters.set_texts("point:descriptions", descriptions);
  if (!file.extras && !file.model_outputs.empty())
    parameters.set_texts("point:modeled_markers", file.model_outputs);
  if (parameters.has("point:modeled_marker_units"))
    parameters.set_text("point:modeled_marker_units", file.unit);
}

// Readers divide this by the frame rate and cut off the fraction, so as floats the quotient must
// not fall short of `samples`.
float sample_rate(double frame_rate, std::size_t samples) {
  const double exact = static_cast<double>(static_cast<float>(frame_rate)) * samples;
  const auto rate = static_cast<float>(exact);
  return rate < exact ? std::nextafter(rate, HUGE_VALF) : rate;
}

// A C3D's only clock is its frame numbers, so those follow a take's own clock. Programs differ on
// whether time 0 is frame 0 or frame 1, and a difference of one frame is left alone.
std::size_t first_frame_to_write(const MarkerFile& file) {
  constexpr double kLargestFirstFrame = 2e9;
  const double own = std::max<std::int64_t>(file.take.start.frame, 1);
  const double timed = std::round(file.start_time_s() * file.take.rate) + 1;
  const bool follows_clock =
      !file.extras && std::abs(timed - own) > 1 && timed >= 1 && timed < kLargestFirstFrame;
  return static_cast<std::size_t>(follows_clock ? timed : own);
}

// Other programs need each of these lists to be whole.
void describe_analog(const Extras& extras, double rate, Parameters& parameters) {
  const std::size_t channels = extras.analog_channels;
  parameters.set_word("analog:used", channels);
  parameters.set_float("analog:rate", sample_rate(rate, extras.analog_samples));
  if (!parameters.has("analog:gen_scale")) parameters.set_float("analog:gen_scale", 1);
  if (!parameters.has("force_platform:used")) parameters.set_word("force_platform:used", 0);
  if (channels == 0) return;
  std::vector<double> scales = parameters.numbers("analog:scale");
  std::vector<double> offsets = parameters.numbers("analog:offset");
  scales.resize(channels, 1);
  offsets.resize(channels, 0);
  parameters.set_floats("analog:scale", scales);
  parameters.set_words("analog:offset", offsets);
  for (const char* key : {"analog:labels", "analog:descriptions", "analog:units"}) {
    std::vector<std::string> texts = parameters.texts(key);
    texts.resize(channels);
    parameters.set_texts(key, texts);
  }
}

class FileHead {
 public:
  FileHead(const std::filesystem::path& path, const MarkerFile& file, const Extras& extras)
      : take_(file.take),
        extras_(extras),
        parameters_(extras.parameters),
        scale_(float_scale(path, file)),
        first_(first_frame_to_write(file)),
        last_(first_ + take_.frame_count - 1) {
    if (extras.residual_step > 0) scale_ = -extras.residual_step;
    std::vector<std::string> labels;
    for (std::size_t m = 0; m < take_.names.size(); ++m) {
      labels.push_back(name_to_write(take_, m));
      if (labels.back().size() > 255) {
        throw FileError(path, fmt::format("the name {} is longer than C3D's limit of 255 bytes",
                                          excerpt(labels.back())));
      }
    }
    describe_points(file, extras, labels, parameters_);
    describe_analog(extras, take_.rate, parameters_);
    describe_frames();
    describe_clock(path, file);
    describe_marks(path, file.marks);
    describe_rotations();
    if (!file.extras) parameters_.set_text("manufacturer:software", "Sinew");
    data_block_ = 2 + parameters_.section().size() / kBlock;
    parameters_.set_word("point:data_start", data_block_);
    place_rotations(path);
    if (data_block_ > 257 || extras.analog_channels * extras.analog_samples > kLargestWord) {
      throw FileError(path, fmt::format("the names of {} points, the parameters or the analog "
                                        "samples do not fit in a C3D; write a TRC",
                                        labels.size()));
    }
  }

  std::string bytes() const { return header() + parameters_.section(); }

 private:
  std::size_t short_count() const { return std::min(take_.frame_count, kLargestWord); }

  void describe_frames() {
    parameters_.set_word("point:frames", short_count());
    parameters_.remove("point:long_frames");
    if (take_.frame_count >= kLargestWord)
      parameters_.set_float("point:long_frames", take_.frame_count);
    parameters_.set_word("point:data_start", 0);
    parameters_.set_float("point:scale", scale_);
    parameters_.set_float("point:rate", take_.rate);
    parameters_.set_long("trial:actual_start_field", first_);
    parameters_.set_long("trial:actual_end_field", last_);
  }

  void describe_clock(const std::filesystem::path& path, const MarkerFile& file) {
    if (first_ > 1 && std::cmp_not_equal(first_, take_.start.frame)) {
      spdlog::info("{}: its frames are numbered from {}, since the take starts at {:g} s",
                   path.string(), first_, file.start_time_s());
    }
    const double offset_s = file.start_time_s() - static_cast<double>(first_ - 1) / take_.rate;
    parameters_.remove(kTimeOffsetKey);
    if (take_.start.timecode)
      write_timecode(*take_.start.timecode, first_, take_.rate, parameters_);
    if (std::abs(offset_s) > 1e-8)
      parameters_.set_text(kTimeOffsetKey, fmt::format("{}", offset_s));
  }

  void describe_marks(const std::filesystem::path& path, std::span<const Mark> marks) {
    constexpr std::size_t kMostEvents = 255;
    constexpr std::size_t kLongestLabel = 64;
    if (marks.empty()) return;
    if (marks.size() > kMostEvents) {
      spdlog::warn("{}: a C3D holds {} events, so the last {} marks are left out", path.string(),
                   kMostEvents, marks.size() - kMostEvents);
    }
    std::vector<double> times;
    std::vector<std::string> labels;
    for (const auto& [time_s, text] : marks.first(std::min(marks.size(), kMostEvents))) {
      const double seconds = static_cast<double>(first_ - 1) / take_.rate + time_s;
      times.insert(times.end(), {std::floor(seconds / 60), std::fmod(seconds, 60)});
      labels.emplace_back(text.empty() ? "Mark" : first_bytes(text, kLongestLabel));
    }
    parameters_.set_word("event:used", labels.size());
    parameters_.set_pairs("event:times", times);
    parameters_.set_texts("event:labels", labels);
    parameters_.set_texts("event:contexts", std::vector<std::string>(labels.size(), "General"));
    for (const char* key : {"event:descriptions", "event:subjects"})
      parameters_.set_texts(key, std::vector<std::string>(labels.size(), " "));
  }

  void describe_rotations() {
    const Rotations& rotations = extras_.rotations;
    if (rotations.entries.empty()) {
      if (parameters_.number("rotation:used") > 0) parameters_.remove_group("rotation");
      return;
    }
    parameters_.set_word("rotation:used", rotations.segments);
    parameters_.set_word("rotation:ratio", rotations.samples);
    parameters_.set_float("rotation:rate", sample_rate(take_.rate, rotations.samples));
    parameters_.set_word("rotation:data_start", 0);
  }

  void place_rotations(const std::filesystem::path& path) {
    if (extras_.rotations.entries.empty()) return;
    const std::size_t values =
        4 * take_.names.size() + extras_.analog_channels * extras_.analog_samples;
    const std::size_t block = data_block_ + (4 * values * take_.frame_count + kBlock - 1) / kBlock;
    parameters_.set_word("rotation:data_start", std::min(block, kLargestWord));
    if (block > kLargestWord) {
      spdlog::warn(
          "{}: other programs cannot find segment rotations after 32 MB of frames; "
          "--range cuts the take into parts",
          path.string());
    }
  }

  std::string header() const {
    // Numbers past 16 bits are in the TRIAL group, and the header then only counts.
    const bool fits = last_ <= kLargestWord;
    std::string block{2, kKey};
    append_word(block, take_.names.size());
    append_word(block, extras_.analog_channels * extras_.analog_samples);
    append_word(block, fits ? first_ : 1);
    append_word(block, fits ? last_ : short_count());
    append_word(block, 0);  // longest filled gap
    append_float(block, scale_);
    append_word(block, data_block_);
    append_word(block, extras_.analog_samples);
    append_float(block, take_.rate);
    block.resize(kHeaderEventsAt);
    block += extras_.header_events;
    block.resize(kBlock);
    return block;
  }

  const MarkerTake& take_;
  const Extras& extras_;
  Parameters parameters_;
  double scale_;
  std::size_t first_;
  std::size_t last_;
  std::size_t data_block_ = 0;
};

// A residual of 0 says that a sample was made, so no measured one may have it. Only a C3D's own
// residuals stay as they are, while nothing says which samples were filled.
double residual_word(const MarkerFile& file, std::size_t sample) {
  const unsigned word = sample < file.residuals.size() ? file.residuals[sample] : 0;
  if (file.filled.empty() && !file.residuals.empty()) return word;
  if (!file.filled.empty() && file.filled[sample]) return 0;
  // ezc3d takes the cameras' byte for the residual, so the first camera is named too.
  if (word == 0) return 0x0101;
  return (word & 0xFFU) == 0 ? word + 1 : word;
}

}  // namespace
}  // namespace c3d

void write_c3d(const std::filesystem::path& path, const MarkerFile& file) {
  const MarkerTake& take = file.take;
  check_take_size(path, take.frame_count, take.names.size());
  const double metres = metres_per_unit(path, file.unit);
  const c3d::Extras none;
  const c3d::Extras& extras = file.extras ? *file.extras : none;
  const std::size_t analog_values = extras.analog_channels * extras.analog_samples;
  if (extras.analog.size() != analog_values * take.frame_count) {
    throw FileError(path, "the analog data does not fit the frames");
  }
  const c3d::Rotations& rotations = extras.rotations;
  if (rotations.entries.size() != rotations.segments * rotations.samples * take.frame_count) {
    throw FileError(path, "the segment rotations do not fit the frames");
  }
  OutputFile output(path);
  output.write(c3d::FileHead(path, file, extras).bytes());
  std::string frame;
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    frame.clear();
    for (const Sample& sample : take.frame(f)) {
      for (int axis = 0; axis < 3; ++axis)
        c3d::append_float(frame, sample ? (*sample)[axis] / metres : 0);
      c3d::append_float(frame,
                        sample ? c3d::residual_word(file, &sample - take.samples.data()) : -1);
    }
    for (const float value : std::span(extras.analog).subspan(f * analog_values, analog_values))
      c3d::append_float(frame, value);
    output.write(frame);
  }
  const std::size_t in_last_block = take.frame_count * frame.size() % c3d::kBlock;
  output.write(std::string((c3d::kBlock - in_last_block) % c3d::kBlock, '\0'));
  output.write(c3d::rotation_bytes(rotations));
  output.commit();
}

}  // namespace sinew::formats
