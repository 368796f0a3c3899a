#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/c3d/c3d.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew {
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
}

// Other programs need each of these lists to be whole.
void describe_analog(const Extras& extras, double rate, Parameters& parameters) {
  const std::size_t channels = extras.analog_channels;
  parameters.set_word("analog:used", channels);
  parameters.set_float("analog:rate", rate * extras.analog_samples);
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
        first_(static_cast<std::size_t>(std::max<std::int64_t>(take_.first_frame, 1))),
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
    if (parameters_.number("rotation:used") > 0) {
      spdlog::warn("{}: the input's segment rotations are not carried over", path.string());
      parameters_.remove_group("rotation");
    }
    describe_points(file, extras, labels, parameters_);
    describe_analog(extras, take_.rate, parameters_);
    describe_frames();
    if (!file.extras) parameters_.set_text("manufacturer:software", "Sinew");
    data_block_ = 2 + parameters_.section().size() / kBlock;
    parameters_.set_word("point:data_start", data_block_);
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

// A residual of 0 says that a sample was made, so beside such samples no measured one may have it.
double residual_word(const MarkerFile& file, std::size_t sample) {
  const unsigned word = sample < file.residuals.size() ? file.residuals[sample] : 0;
  if (file.filled.empty()) return word;
  if (file.filled[sample]) return 0;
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
  output.commit();
}

}  // namespace sinew
