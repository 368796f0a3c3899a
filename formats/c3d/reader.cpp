#include <algorithm>
#include <set>

#include "formats/c3d/c3d.hpp"
#include "formats/c3d/layout.hpp"
#include "formats/marker_rules.hpp"

namespace sinew {
namespace c3d {
namespace {

std::vector<std::string> point_names(const Layout& layout) {
  std::vector<std::string> names = layout.parameters.texts("point:labels");
  names.resize(layout.points);
  // Motion Analysis cuts a label short, and keeps the whole name as its description.
  if (layout.parameters.text("manufacturer:company").starts_with("Motion Analysis")) {
    const std::vector<std::string> whole = layout.parameters.texts("point:descriptions");
    for (std::size_t m = 0; m < std::min(names.size(), whole.size()); ++m) {
      if (!names[m].empty() && whole[m].starts_with(names[m])) names[m] = whole[m];
    }
  }
  return names;
}

std::vector<std::string> listed_model_outputs(const Parameters& parameters,
                                              const std::vector<std::string>& names) {
  std::set<std::string> listed;
  for (const char* kind :
       {"angles", "forces", "moments", "powers", "scalars", "reactions", "modeled_markers"}) {
    for (std::string& name : parameters.texts(std::string("point:") + kind)) {
      if (!name.empty()) listed.insert(std::move(name));
    }
  }
  std::vector<std::string> outputs;
  for (const std::string& name : names) {
    // A list may leave off the subject's prefix.
    if (listed.contains(name) || listed.contains(name.substr(name.rfind(':') + 1))) {
      outputs.push_back(name);
    }
  }
  return outputs;
}

Sample decode_point(const char* bytes, const Layout& layout, double metres) {
  const auto value = [&](std::size_t index) -> double {
    if (layout.scale < 0) return read_float(bytes + 4 * index, layout.processor);
    return static_cast<std::int16_t>(read_word(bytes + 2 * index, layout.processor)) * layout.scale;
  };
  if (value(3) < 0) return std::nullopt;
  return stored_sample({value(0), value(1), value(2)}, metres);
}

std::vector<Sample> read_samples(InputFile& input, const Layout& layout, double metres) {
  std::vector<Sample> samples;
  if (layout.points == 0) return samples;
  samples.reserve(layout.frames * layout.points);
  const std::size_t size = layout.frame_bytes();
  const std::size_t frames_per_piece = 1 + (1U << 18U) / size;
  for (std::size_t f = 0; f < layout.frames; f += frames_per_piece) {
    const std::string piece = input.read(layout.data_offset + f * size,
                                         std::min(frames_per_piece, layout.frames - f) * size);
    for (std::size_t at = 0; at < piece.size(); at += size) {
      for (std::size_t m = 0; m < layout.points; ++m) {
        samples.push_back(decode_point(&piece[at + 4 * m * layout.value_bytes()], layout, metres));
      }
    }
  }
  return samples;
}

}  // namespace
}  // namespace c3d

MarkerFile read_c3d(const std::filesystem::path& path) {
  InputFile input(path);
  const c3d::Layout layout = c3d::read_layout(input);
  const c3d::Parameters& parameters = layout.parameters;
  MarkerFile file{.format = "c3d"};
  set_unit(path, parameters.text("point:units"), file);
  file.take = {layout.rate, static_cast<std::int64_t>(layout.first_frame), c3d::point_names(layout),
               layout.frames, c3d::read_samples(input, layout, metres_per_unit(path, file.unit))};
  file.model_outputs = c3d::listed_model_outputs(parameters, file.take.names);
  if (layout.analog_values > 0) {
    file.analog_channels = std::max<std::size_t>(count_of(parameters, "analog:used"), 1);
  }
  file.events = std::max(layout.header_events, count_of(parameters, "event:used"));
  return file;
}

}  // namespace sinew
