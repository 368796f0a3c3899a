#include <algorithm>
#include <set>

#include "core/text/letters.hpp"
#include "formats/c3d/c3d.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/c3d/layout.hpp"
#include "formats/c3d/timecode.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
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

// The names that are in any of these lists.
std::vector<std::string> listed_points(const Parameters& parameters,
                                       const std::vector<std::string>& names,
                                       std::initializer_list<const char*> kinds) {
  std::set<std::string> listed;
  for (const char* kind : kinds) {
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

void find_model_outputs(const Parameters& parameters, MarkerFile& file) {
  MarkerTake& take = file.take;
  const std::vector<std::string> quantities = listed_points(
      parameters, take.names, {"angles", "forces", "moments", "powers", "scalars", "reactions"});
  const std::vector<std::string> places =
      listed_points(parameters, take.names, {"modeled_markers"});
  const std::set<std::string> is_quantity(quantities.begin(), quantities.end());
  const std::set<std::string> is_place(places.begin(), places.end());
  // The places may have a unit of their own.
  const double metres = metres_per_unit({}, file.unit);
  const double factor =
      find_length_unit(parameters.text("point:modeled_marker_units")).value_or(metres) / metres;
  for (std::size_t m = 0; m < take.names.size(); ++m) {
    const std::string& name = take.names[m];
    if (is_quantity.contains(name) || is_place.contains(name)) file.model_outputs.push_back(name);
    if (is_quantity.contains(name) || !is_place.contains(name)) continue;
    file.model_positions.push_back(name);
    for (std::size_t f = 0; f < take.frame_count && file.unit_stated; ++f) {
      if (Sample& sample = take.at(f, m)) *sample *= factor;
    }
  }
}

double stored_value(const char* frame, std::size_t index, const Layout& layout) {
  if (layout.scale < 0) return read_float(frame + 4 * index, layout.processor);
  return static_cast<std::int16_t>(read_word(frame + 2 * index, layout.processor));
}

void read_frames(InputFile& input, const Layout& layout, MarkerFile& file,
                 std::vector<float>& analog) {
  const std::size_t size = layout.frame_bytes();
  if (size == 0) return;
  const double metres = metres_per_unit(input.path(), file.unit);
  const double step = layout.scale < 0 ? 1 : layout.scale;
  const bool is_unsigned =
      layout.scale > 0 && lower_case(layout.parameters.text("analog:format")) == "unsigned";
  file.take.samples.reserve(layout.frames * layout.points);
  file.residuals.reserve(layout.frames * layout.points);
  analog.reserve(layout.frames * layout.analog_values);
  const std::size_t frames_per_piece = 1 + (1U << 18U) / size;
  for (std::size_t f = 0; f < layout.frames; f += frames_per_piece) {
    const std::string piece = input.read(layout.data_offset + f * size,
                                         std::min(frames_per_piece, layout.frames - f) * size);
    for (std::size_t at = 0; at + size <= piece.size(); at += size) {
      const auto value = [&](std::size_t index) { return stored_value(&piece[at], index, layout); };
      for (std::size_t i = 0; i < 4 * layout.points; i += 4) {
        const double word = value(i + 3);
        file.take.samples.push_back(
            word < 0 ? Sample()
                     : stored_sample(step * Vec3(value(i), value(i + 1), value(i + 2)), metres));
        file.residuals.push_back(
            word > 0 && word < 32768 ? static_cast<std::uint16_t>(std::ceil(word)) : 0);
      }
      for (std::size_t i = 4 * layout.points; i < 4 * layout.points + layout.analog_values; ++i) {
        const double stored = value(i);
        analog.push_back(is_unsigned && stored < 0 ? stored + 65536 : stored);
      }
    }
  }
}

// The parameters count them, unless they do not fit the frames.
std::size_t analog_channels(const Layout& layout) {
  if (layout.analog_values == 0) return 0;
  const std::size_t used = count_of(layout.parameters, "analog:used");
  if (used > 0 && layout.analog_values % used == 0) return used;
  const bool fits = layout.analog_samples > 0 && layout.analog_values % layout.analog_samples == 0;
  return layout.analog_values / (fits ? layout.analog_samples : 1);
}

}  // namespace
}  // namespace c3d

MarkerFile read_c3d(const std::filesystem::path& path, double given_rate) {
  InputFile input(path);
  const c3d::Layout layout = c3d::read_layout(input, given_rate);
  const c3d::Parameters& parameters = layout.parameters;
  MarkerFile file{.format = "c3d"};
  set_unit(path, parameters.text("point:units"), file);
  file.take = {layout.rate,
               {static_cast<std::int64_t>(layout.first_frame)},
               c3d::point_names(layout),
               layout.frames};
  file.analog_channels = c3d::analog_channels(layout);
  const auto extras = std::make_shared<c3d::Extras>(c3d::Extras{
      parameters, file.take.names, layout.event_bytes, std::abs(layout.scale), file.analog_channels,
      layout.analog_values / std::max<std::size_t>(file.analog_channels, 1)});
  c3d::read_frames(input, layout, file, extras->analog);
  extras->rotations = c3d::read_rotations(input, layout);
  file.extras = extras;
  c3d::find_model_outputs(parameters, file);
  if (const auto offset_s = parse_number(parameters.text(c3d::kTimeOffsetKey)))
    set_start_time(file, file.start_time_s() + *offset_s);
  file.take.start.timecode = c3d::read_timecode(parameters, file.take.start.frame, layout.rate);
  file.events = std::max(layout.header_events, count_of(parameters, "event:used"));
  return file;
}

}  // namespace sinew::formats
