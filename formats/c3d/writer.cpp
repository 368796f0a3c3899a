#include <fmt/core.h>

#include <algorithm>

#include "formats/c3d/c3d.hpp"
#include "formats/c3d/parameters.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace c3d {
namespace {

// Negative for floats. Its size is the step of a program that stores the file as whole numbers.
double float_scale(const MarkerTake& take, double metres) {
  double largest = 1;
  for (const Sample& sample : take.samples) {
    if (sample) largest = std::max(largest, sample->cwiseAbs().maxCoeff());
  }
  return -largest / metres / 32000;
}

class FileHead {
 public:
  FileHead(const std::filesystem::path& path, const MarkerFile& file)
      : file_(file),
        scale_(float_scale(file.take, metres_per_unit(path, file.unit))),
        first_(static_cast<std::size_t>(std::max<std::int64_t>(file.take.first_frame, 1))),
        last_(first_ + file.take.frame_count - 1) {
    for (std::size_t m = 0; m < file.take.names.size(); ++m) {
      labels_.push_back(name_to_write(file.take, m));
      if (labels_.back().size() > 255) {
        throw FileError(path, fmt::format("the name {} is longer than C3D's limit of 255 bytes",
                                          excerpt(labels_.back())));
      }
    }
    parameter_blocks_ = parameters().size() / kBlock;
    if (parameter_blocks_ > 255) {
      throw FileError(path, fmt::format("the names of {} points do not fit in a C3D; write a TRC",
                                        labels_.size()));
    }
  }

  std::string bytes() const { return header() + parameters(); }

 private:
  std::size_t data_block() const { return 2 + parameter_blocks_; }
  std::size_t short_count() const { return std::min(file_.take.frame_count, kLargestWord); }

  std::string header() const {
    // Numbers past 16 bits are in the TRIAL group, and the header then only counts.
    const bool fits = last_ <= kLargestWord;
    std::string block{2, kKey};
    append_word(block, labels_.size());
    append_word(block, 0);  // analog values in a frame
    append_word(block, fits ? first_ : 1);
    append_word(block, fits ? last_ : short_count());
    append_word(block, 0);  // longest filled gap
    append_float(block, scale_);
    append_word(block, data_block());
    append_word(block, 0);  // analog samples in a frame
    append_float(block, file_.take.rate);
    block.resize(kBlock);
    return block;
  }

  std::string parameters() const {
    ParameterWriter writer;
    writer.open_group("POINT");
    writer.add_word("USED", labels_.size());
    writer.add_word("FRAMES", short_count());
    if (file_.take.frame_count >= kLargestWord) {
      writer.add_float("LONG_FRAMES", static_cast<double>(file_.take.frame_count));
    }
    writer.add_word("DATA_START", data_block());
    writer.add_float("SCALE", scale_);
    writer.add_float("RATE", file_.take.rate);
    writer.add_text("UNITS", file_.unit);
    writer.add_texts("LABELS", labels_);
    writer.add_texts("DESCRIPTIONS", std::vector<std::string>(labels_.size()));
    writer.add_texts("MODELED_MARKERS", file_.model_outputs);
    writer.open_group("ANALOG");
    writer.add_word("USED", 0);
    writer.add_float("RATE", 0);
    writer.add_float("GEN_SCALE", 1);
    writer.open_group("FORCE_PLATFORM");
    writer.add_word("USED", 0);
    writer.open_group("TRIAL");
    writer.add_long("ACTUAL_START_FIELD", first_);
    writer.add_long("ACTUAL_END_FIELD", last_);
    writer.open_group("MANUFACTURER");
    writer.add_text("SOFTWARE", "Sinew");
    return writer.section();
  }

  const MarkerFile& file_;
  double scale_;
  std::size_t first_;
  std::size_t last_;
  std::vector<std::string> labels_;
  std::size_t parameter_blocks_ = 0;
};

}  // namespace
}  // namespace c3d

void write_c3d(const std::filesystem::path& path, const MarkerFile& file) {
  const MarkerTake& take = file.take;
  check_take_size(path, take.frame_count, take.names.size());
  const double metres = metres_per_unit(path, file.unit);
  OutputFile output(path);
  output.write(c3d::FileHead(path, file).bytes());
  std::string frame;
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    frame.clear();
    for (const Sample& sample : take.frame(f)) {
      for (int axis = 0; axis < 3; ++axis) {
        c3d::append_float(frame, sample ? (*sample)[axis] / metres : 0);
      }
      c3d::append_float(frame, sample ? 0 : -1);
    }
    output.write(frame);
  }
  const std::size_t in_last_block = take.frame_count * frame.size() % c3d::kBlock;
  output.write(std::string((c3d::kBlock - in_last_block) % c3d::kBlock, '\0'));
  output.commit();
}

}  // namespace sinew
