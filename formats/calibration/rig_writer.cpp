#include <fmt/format.h>

#include "core/math/rotation.hpp"
#include "formats/calibration/foreign_rigs.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/calibration/rig_tables.hpp"
#include "formats/file.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_merge.hpp"

namespace sinew::formats {
namespace {

// All with a point or an exponent: older TOML readers refuse a list of mixed types.
std::string toml_floats(const std::vector<double>& values) {
  std::vector<std::string> numbers;
  for (const double value : values) {
    std::string& number = numbers.emplace_back(fmt::to_string(value));
    if (number.find_first_of(".e") == std::string::npos) number += ".0";
  }
  return fmt::format("[{}]", fmt::join(numbers, ", "));
}

std::string source_to_write(const std::string& source, const std::filesystem::path& rig_path) {
  const auto relative = std::filesystem::path(source).lexically_relative(
      std::filesystem::absolute(rig_path).parent_path());
  const bool below = !relative.empty() && *relative.begin() != ".." &&
                     kind_of_source(relative.string()) == SourceKind::kFile;
  return below && kind_of_source(source) == SourceKind::kFile ? relative.string() : source;
}

std::string calibration_text(const Camera& camera) {
  const Lens& lens = camera.lens;
  std::vector<double> terms(lens.distortion.begin(), lens.distortion.end());
  // OpenCV takes 4, 5 or 8.
  if (terms[5] == 0 && terms[6] == 0 && terms[7] == 0) terms.resize(terms[4] == 0 ? 4 : 5);
  const Vec3 rotation = log_rotation(camera.camera_from_world.rotation);
  const Vec3& shift = camera.camera_from_world.translation;
  return fmt::format(
      "matrix = [{}, {}, [0.0, 0.0, 1.0]]\ndistortions = {}\n"
      "rotation = {}\ntranslation = {}\nfisheye = {}\n",
      toml_floats({lens.focal.x(), 0, lens.centre.x()}),
      toml_floats({0, lens.focal.y(), lens.centre.y()}), toml_floats(terms),
      toml_floats({rotation.x(), rotation.y(), rotation.z()}),
      toml_floats({shift.x(), shift.y(), shift.z()}), lens.fisheye);
}

std::string capture_text(const CaptureSettings& capture) {
  std::string text;
  if (capture.rate) text += fmt::format("rate = {}\n", *capture.rate);
  if (!capture.pixel_format.empty()) {
    text += fmt::format("pixel_format = {}\n", toml_string(capture.pixel_format));
  }
  if (capture.exposure_s) text += fmt::format("exposure_s = {}\n", *capture.exposure_s);
  if (capture.gain) text += fmt::format("gain = {}\n", *capture.gain);
  if (capture.external_trigger) {
    text += fmt::format("trigger = \"{}\"\n", *capture.external_trigger ? "external" : "free");
  }
  if (capture.uses_opencv)
    text += fmt::format("backend = \"{}\"\n", *capture.uses_opencv ? "opencv" : "direct");
  if (capture.follows_rotation_tag)
    text +=
        fmt::format("rotation_tag = \"{}\"\n", *capture.follows_rotation_tag ? "follow" : "ignore");
  for (const auto& [name, value] : capture.controls) {
    text += fmt::format("controls.{} = {}\n", toml_string(name), value);
  }
  return text;
}

std::string camera_text(const Camera& camera, const std::filesystem::path& rig_path) {
  std::string text = fmt::format("name = {}\nsize = [{}, {}]\n", toml_string(camera.name),
                                 camera.lens.width, camera.lens.height);
  if (camera.lens.is_calibrated()) text += calibration_text(camera);
  if (!camera.source.empty()) {
    text += "source = " + toml_string(source_to_write(camera.source, rig_path)) + '\n';
  }
  text += capture_text(camera.capture);
  if (camera.threshold) text += fmt::format("threshold = {}\n", *camera.threshold);
  if (camera.lighting != Lighting::kAutomatic)
    text += fmt::format("lighting = \"{}\"\n", camera.lighting == Lighting::kLit ? "lit" : "dark");
  if (const std::optional<Vec3>& colour = camera.marker_colour)
    text += "marker_colour = " + toml_floats({colour->x(), colour->y(), colour->z()}) + '\n';
  if (camera.readout_s.x() != 0) {
    text += "readout_s = " + toml_floats({camera.readout_s.x(), camera.readout_s.y()}) + '\n';
  } else if (camera.readout_s.y() != 0) {
    text += fmt::format("readout_s = {}\n", camera.readout_s.y());
  }
  if (camera.offset_s) text += fmt::format("offset_s = {}\n", *camera.offset_s);
  if (camera.masks.empty()) return text;
  text += "masks = [\n";
  for (const PixelBox& box : camera.masks) {
    text += fmt::format("  [{}, {}, {}, {}],\n", box.x, box.y, box.width, box.height);
  }
  return text + "]\n";
}

std::string metadata_text(const Rig& rig) {
  return fmt::format("version = {}\n{}", kRigVersion,
                     rig.up ? fmt::format("up = \"{}\"\n", to_string(*rig.up)) : "");
}

// Poses that cannot be read are allowed in a rig that is about to be given new ones.
Rig rig_as_read(const std::string& text, const std::filesystem::path& path) {
  try {
    return parse_rig(text, path, RigNeeds::kSizes);
  } catch (const FileError&) {
    Rig rig = parse_rig(text, path, RigNeeds::kLenses);
    for (Camera& camera : rig.cameras) camera.camera_from_world.translation.setConstant(-1);
    return rig;
  }
}

// The keys that the camera had, without those that must be written even if they are the same.
toml::table keys_before(const Camera& camera, const std::filesystem::path& origin,
                        const toml::table& after, bool changes_folder) {
  toml::table before = TomlText(camera_text(camera, origin)).table();
  // A pose that was not in the file reads as zeros, which half of a new one may be too.
  if (after.contains("rotation") &&
      (before["rotation"].as_array() == nullptr ||
       *before["rotation"].as_array() != *after["rotation"].as_array() ||
       *before["translation"].as_array() != *after["translation"].as_array())) {
    before.erase("rotation");
    before.erase("translation");
  }
  if (changes_folder && after.contains("source") &&
      kind_of_source(camera.source) == SourceKind::kFile)
    before.erase("source");
  return before;
}

std::string free_camera_key(const toml::table& file, std::size_t& number) {
  for (;;) {
    std::string key = fmt::format("cam_{:02}", ++number);
    if (!file.contains(key)) return key;
  }
}

}  // namespace

std::string rig_text(const Rig& rig, const std::filesystem::path& path) {
  std::string text;
  // Anipose sorts the tables by name, so their numbers are of one length.
  const std::size_t digits = std::max<std::size_t>(2, std::to_string(rig.cameras.size()).size());
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    text += fmt::format("[cam_{:0{}}]\n{}\n", i + 1, digits, camera_text(rig.cameras[i], path));
  }
  return text + "[metadata]\n" + metadata_text(rig);
}

std::string rewritten_rig_text(const Rig& rig, const std::filesystem::path& path,
                               const std::string& origin_text,
                               const std::filesystem::path& origin) {
  const Rig earlier = rig_as_read(origin_text, origin);
  const TomlText typed(origin_text);
  const TomlText written(rig_text(rig, path));
  const std::vector<CameraTable> tables = camera_tables(typed.table());
  const bool changes_folder = absolute(path).parent_path() != absolute(origin).parent_path();
  std::vector<const toml::table*> wanted;
  for (const auto& [key, node] : written.table()) {
    if (key != "metadata") wanted.push_back(node.as_table());
  }

  TomlMerge merge(typed, written);
  std::size_t next = 0;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    // Cameras keep their order. Some may have been left out, or more added at the end.
    const bool could_be_gone = tables.size() - i > wanted.size() - next;
    if (could_be_gone &&
        (next == wanted.size() || rig.cameras[next].name != earlier.cameras[i].name)) {
      merge.comment_out(*tables[i].parent, tables[i].key);
      continue;
    }
    const toml::table& after = *wanted[next++];
    merge.update(*tables[i].table, keys_before(earlier.cameras[i], origin, after, changes_folder),
                 after);
  }
  for (std::size_t number = next; next < wanted.size(); ++next) {
    merge.append(fmt::format("[{}]\n{}", free_camera_key(typed.table(), number),
                             camera_text(rig.cameras[next], path)));
  }
  if (const toml::table* metadata = typed.table()["metadata"].as_table()) {
    merge.update(*metadata, TomlText(metadata_text(earlier)).table(),
                 *written.table()["metadata"].as_table());
  } else if (rig.up) {
    merge.append("[metadata]\n" + metadata_text(rig));
  }
  try {
    return merge.text();
  } catch (const std::invalid_argument& error) {
    throw FileError(origin, std::string("it cannot take the changes: ") + error.what());
  }
}

void rewrite_rig(const std::filesystem::path& path, const Rig& rig,
                 const std::filesystem::path& origin) {
  const bool is_toml = !origin.empty() && !is_take_file(origin) && rig_format_of(origin) == "toml";
  write_file(path, is_toml ? rewritten_rig_text(rig, path, read_rig_text(origin), origin)
                           : rig_text(rig, path));
}

void write_rig(const std::filesystem::path& path, const Rig& rig) {
  write_file(path, rig_text(rig, path));
}

}  // namespace sinew::formats
