#include <fmt/format.h>

#include "core/math/rotation.hpp"
#include "formats/file.hpp"
#include "formats/rig_file.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew {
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
  const Vec3 turn = log_rotation(camera.camera_from_world.rotation);
  const Vec3& shift = camera.camera_from_world.translation;
  return fmt::format(
      "matrix = [{}, {}, [0.0, 0.0, 1.0]]\ndistortions = {}\n"
      "rotation = {}\ntranslation = {}\nfisheye = {}\n",
      toml_floats({lens.focal.x(), 0, lens.centre.x()}),
      toml_floats({0, lens.focal.y(), lens.centre.y()}), toml_floats(terms),
      toml_floats({turn.x(), turn.y(), turn.z()}), toml_floats({shift.x(), shift.y(), shift.z()}),
      lens.fisheye);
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
  if (camera.masks.empty()) return text;
  text += "masks = [\n";
  for (const PixelBox& box : camera.masks) {
    text += fmt::format("  [{}, {}, {}, {}],\n", box.x, box.y, box.width, box.height);
  }
  return text + "]\n";
}

}  // namespace

std::string rig_text(const Rig& rig, const std::filesystem::path& path) {
  std::string text;
  // Anipose sorts the tables by name, so their numbers are of one length.
  const std::size_t digits = std::max<std::size_t>(2, std::to_string(rig.cameras.size()).size());
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    text += fmt::format("[cam_{:0{}}]\n{}\n", i + 1, digits, camera_text(rig.cameras[i], path));
  }
  text += fmt::format("[metadata]\nversion = {}\n", kRigVersion);
  if (rig.up) text += fmt::format("up = \"{}\"\n", to_string(*rig.up));
  return text;
}

void write_rig(const std::filesystem::path& path, const Rig& rig) {
  write_file(path, rig_text(rig, path));
}

}  // namespace sinew
