#include "formats/calibration/rig_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

#include "core/camera/marker_colours.hpp"
#include "core/camera/posed.hpp"
#include "formats/calibration/foreign_rigs.hpp"
#include "formats/calibration/rig_tables.hpp"
#include "formats/file.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr double kLongestReadoutS = 0.2;

// One table of a rig file, which every complaint names.
class RigTable {
 public:
  RigTable(const std::filesystem::path& path, std::string_view key, const toml::table& table)
      : path_(&path), key_(key), table_(&table) {}

  [[noreturn]] void fail(std::string_view key, const std::string& cause) const {
    const toml::node* node = table_->get(key);
    throw FileError(*path_, fmt::format("line {}: [{}] {} {}",
                                        node != nullptr ? node->source().begin.line
                                                        : table_->source().begin.line,
                                        on_one_line(key_), key, cause));
  }

  Camera camera(RigNeeds needs, double metres_per_unit) const {
    Camera camera{text("name").value_or(key_), image_size()};
    const bool has_pose = has("rotation") || has("translation");
    if (has_pose || has("matrix") || has("distortions")) {
      read_lens(camera.lens);
    } else if (needs != RigNeeds::kSizes) {
      fail("matrix", "is missing; find it with `sinew calibrate lens`");
    }
    // Who needs only the lenses is about to replace the poses, whatever they are.
    if (has_pose && needs != RigNeeds::kLenses) {
      camera.camera_from_world = pose(metres_per_unit);
    } else if (needs == RigNeeds::kPoses) {
      fail("rotation", "is missing; find it with `sinew calibrate wand`");
    }
    camera.source = source();
    camera.capture = capture();
    camera.threshold = whole_number("threshold", 0, 254);
    camera.masks = masks();
    if (const auto is_lit = is_second_word("lighting", "dark", "lit"))
      camera.lighting = *is_lit ? Lighting::kLit : Lighting::kDark;
    camera.marker_colour = marker_colour();
    camera.readout_s = readout();
    camera.offset_s = number("offset_s", -1e6, 1e6, "seconds");
    return camera;
  }

  std::optional<UpAxis> up_axis() const {
    const auto words = text("up");
    if (words && !parse_up_axis(*words)) fail("up", R"(must be an axis, such as "+Z")");
    return words ? parse_up_axis(*words) : std::nullopt;
  }

  void check_version() const {
    if (!table_->contains("version")) return;
    const auto version = (*table_)["version"].value<std::int64_t>();
    if (!version || *version < 1) fail("version", "must be a whole number from 1");
    if (*version > kRigVersion) {
      fail("version", "is not known: " + unknown_version("a rig", *version, kRigVersion));
    }
  }

 private:
  // Caliscope writes "null" for what it has not found yet.
  bool has(std::string_view key) const { return table_->contains(key) && (*table_)[key] != "null"; }

  // Rows are read one after the other. A `count` of 0 allows any.
  std::vector<double> numbers(std::string_view key, std::size_t count, const char* form) const {
    if (!table_->contains(key)) fail(key, "is missing");
    std::vector<double> values;
    const auto add = [&](const toml::node& node) { values.push_back(node.value_or<double>(NAN)); };
    if (const toml::array* rows = (*table_)[key].as_array()) {
      for (const toml::node& row : *rows) {
        if (const toml::array* cells = row.as_array()) {
          for (const toml::node& cell : *cells) add(cell);
        } else {
          add(row);
        }
      }
    }
    const bool finite = std::ranges::all_of(values, [](double x) { return std::abs(x) < 1e12; });
    if (!finite || (count != 0 && values.size() != count))
      fail(key, std::string("must be ") + form);
    return values;
  }

  // A whole number stands for its digits.
  std::optional<std::string> text(std::string_view key) const {
    const auto node = (*table_)[key];
    if (node.is_integer()) return std::to_string(node.as_integer()->get());
    if (node && !node.is_string()) fail(key, "must be text in quotes");
    return node.value<std::string>();
  }

  std::string source() const {
    std::string words = text("source").value_or("");
    if (words.empty() || kind_of_source(words) != SourceKind::kFile) return words;
    return std::filesystem::absolute(path_->parent_path() / words).string();
  }

  std::optional<double> number(std::string_view key, double least, double most,
                               const char* unit) const {
    if (!table_->contains(key)) return std::nullopt;
    const double value = (*table_)[key].value_or<double>(NAN);
    if (value >= least && value <= most) return value;
    fail(key, fmt::format("must be from {:g} to {:g} {}", least, most, unit));
  }

  std::optional<int> whole_number(std::string_view key, int least, int most) const {
    if (!table_->contains(key)) return std::nullopt;
    const auto value = (*table_)[key].value<int>();
    if (value >= least && value <= most) return value;
    fail(key, fmt::format("must be a whole number from {} to {}", least, most));
  }

  std::optional<bool> is_second_word(std::string_view key, const char* first,
                                     const char* second) const {
    const std::optional<std::string> word = text(key);
    if (!word) return std::nullopt;
    if (lower_case(*word) != first && lower_case(*word) != second)
      fail(key, fmt::format(R"(must be "{}" or "{}")", first, second));
    return lower_case(*word) == second;
  }

  std::optional<Vec3> marker_colour() const {
    if (!table_->contains("marker_colour")) return std::nullopt;
    const char* const form =
        R"(a colour's name, such as "green" or "white", or [r, g, b] from 0 to 1)";
    const std::optional<Vec3> colour = (*table_)["marker_colour"].is_string()
                                           ? colour_named(*text("marker_colour"))
                                           : Vec3(numbers("marker_colour", 3, form).data());
    if (!colour || colour->minCoeff() < 0 || colour->maxCoeff() > 1)
      fail("marker_colour", std::string("must be ") + form);
    return colour;
  }

  Vec2 readout() const {
    if (!(*table_)["readout_s"].is_array())
      return {0, number("readout_s", -kLongestReadoutS, kLongestReadoutS, "seconds").value_or(0)};
    const char* const form = "a time of up to 0.2 seconds, or two: [across, down]";
    const Vec2 both(numbers("readout_s", 2, form).data());
    if (both.cwiseAbs().maxCoeff() > kLongestReadoutS)
      fail("readout_s", std::string("must be ") + form);
    return both;
  }

  CaptureSettings capture() const {
    CaptureSettings capture;
    capture.rate = number("rate", 1, kHighestCameraRate, "images a second");
    capture.pixel_format = text("pixel_format").value_or("");
    for (char& letter : capture.pixel_format) letter = letter >= 'a' ? letter - 'a' + 'A' : letter;
    if (capture.pixel_format == "MJPEG") capture.pixel_format = "MJPG";
    if (capture.pixel_format.size() > 4) {
      fail("pixel_format", R"(must be a V4L2 code, such as "MJPG", "GREY" or "YUYV")");
    }
    capture.exposure_s = number("exposure_s", 1e-6, 0.5, "seconds");
    capture.gain = whole_number("gain", 0, 1000000);
    capture.external_trigger = is_second_word("trigger", "free", "external");
    capture.uses_opencv = is_second_word("backend", "direct", "opencv");
    capture.follows_rotation_tag = is_second_word("rotation_tag", "ignore", "follow");
    // Caliscope calibrates the images as they are stored.
    if (table_->contains("rotation_count") && !capture.follows_rotation_tag)
      capture.follows_rotation_tag = false;
    if (table_->contains("controls")) capture.controls = controls();
    return capture;
  }

  std::map<std::string, int> controls() const {
    const char* const form = "must be whole numbers by name, as in { focus_absolute = 0 }";
    const toml::table* table = (*table_)["controls"].as_table();
    if (table == nullptr) fail("controls", form);
    std::map<std::string, int> values;
    for (const auto& [name, node] : *table) {
      if (!node.value<int>()) fail("controls", form);
      values.emplace(name.str(), *node.value<int>());
    }
    return values;
  }

  std::vector<PixelBox> masks() const {
    if (!table_->contains("masks")) return {};
    const char* const form = "a list of [x, y, width, height], in whole pixels";
    const std::vector<double> values = numbers("masks", 0, form);
    const auto is_pixels = [](double x) {
      return x >= 0 && x <= kLargestImageSide && x == std::floor(x);
    };
    if (!(*table_)["masks"].is_array() || values.size() % 4 != 0 ||
        !std::ranges::all_of(values, is_pixels)) {
      fail("masks", std::string("must be ") + form);
    }
    if (values.size() / 4 > kMostMasks) fail("masks", fmt::format("has over {} boxes", kMostMasks));
    std::vector<PixelBox> boxes;
    for (std::size_t i = 0; i < values.size(); i += 4) {
      const auto at = [&](std::size_t part) { return static_cast<int>(values[i + part]); };
      boxes.push_back({at(0), at(1), at(2), at(3)});
    }
    return boxes;
  }

  Rigid3 pose(double metres_per_unit) const {
    const char* const form = "3 numbers, a Rodrigues vector, or a matrix that does not mirror";
    const std::vector<double> stated = numbers("rotation", 0, form);
    const std::optional<Quat> rotation = rotation_from_numbers(stated);
    if (!rotation) fail("rotation", std::string("must be ") + form);
    const Vec3 translation =
        metres_per_unit * Vec3(numbers("translation", 3, "3 numbers, in metres").data());
    if (translation.norm() > kFarthestCameraM) {
      fail("translation", fmt::format("is over {} m long; it must be in metres, not millimetres "
                                      "(`sinew convert --from-unit mm` changes that)",
                                      kFarthestCameraM));
    }
    return {*rotation, translation};
  }

  Lens image_size() const {
    const std::vector<double> size = numbers("size", 2, "[width, height]");
    const auto is_side = [](double x) {
      return x >= 1 && x <= kLargestImageSide && x == std::floor(x);
    };
    if (!std::ranges::all_of(size, is_side)) {
      fail("size", fmt::format("must be whole pixels, from 1 to {}", kLargestImageSide));
    }
    return {static_cast<int>(size[0]), static_cast<int>(size[1])};
  }

  void read_lens(Lens& lens) const {
    const char* const matrix_form =
        "[[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy positive";
    const std::vector<double> k = numbers("matrix", 9, matrix_form);
    const double off_form =
        std::abs(k[1]) + std::abs(k[3]) + std::abs(k[6]) + std::abs(k[7]) + std::abs(k[8] - 1);
    if (k[0] <= 0 || k[4] <= 0 || off_form > 1e-3) {
      fail("matrix", std::string("must be ") + matrix_form);
    }
    const auto fisheye = (*table_)["fisheye"];
    if (fisheye && !fisheye.is_boolean()) fail("fisheye", "must be true or false");
    lens.focal = {k[0], k[4]};
    lens.centre = {k[2], k[5]};
    lens.fisheye = fisheye.value_or(false);

    std::vector<double> terms = numbers("distortions", 0, "a list of numbers");
    const std::size_t most_terms = lens.fisheye ? 4 : lens.distortion.size();
    while (terms.size() > most_terms && terms.back() == 0) terms.pop_back();
    if (terms.size() < 4 || terms.size() > most_terms) {
      fail("distortions", "must be 4 to 8 of OpenCV's terms, or 4 for a fisheye");
    }
    std::ranges::copy(terms, lens.distortion.begin());
  }

  const std::filesystem::path* path_;
  std::string key_;
  const toml::table* table_;
};

}  // namespace

SourceKind kind_of_source(std::string_view source) {
  if (source == kNodeSource) return SourceKind::kNode;
  if (source.find(" ! ") != std::string_view::npos) return SourceKind::kPipeline;
  if (source.find("://") != std::string_view::npos) return SourceKind::kUrl;
  const bool is_number = !source.empty() && source.size() <= 4 &&
                         source.find_first_not_of("0123456789") == std::string_view::npos;
  const bool is_device = source.starts_with("/dev/video") || source.starts_with("/dev/v4l/");
  return is_number || is_device ? SourceKind::kDevice : SourceKind::kFile;
}

Rig read_rig(const std::filesystem::path& path, RigNeeds needs) {
  Rig rig = read_rig_in_unit(path, needs, 1);
  if (needs == RigNeeds::kPoses && rig.cameras.size() > 1 && !has_poses(rig))
    throw FileError(path, "its cameras have no poses; `sinew calibrate wand` finds them");
  return rig;
}

Rig read_rig_in_unit(const std::filesystem::path& path, RigNeeds needs, double metres_per_unit) {
  if (is_take_file(path)) return read_take_rig(path);
  if (rig_format_of(path) == "toml")
    return parse_rig(read_rig_text(path), path, needs, metres_per_unit);
  Rig rig = read_foreign_rig(path, needs, metres_per_unit);
  for (Camera& camera : rig.cameras) check_lens_model(path, camera);
  return rig;
}

Rig parse_rig(const std::string& text, const std::filesystem::path& path, RigNeeds needs,
              double metres_per_unit) {
  const TomlFile parsed(path, text);
  const toml::table& file = parsed.table();
  warn_of_stray_rig_keys(path, file);
  Rig rig;
  if (const toml::table* table = file["metadata"].as_table()) {
    const RigTable metadata(path, "metadata", *table);
    metadata.check_version();
    rig.up = metadata.up_axis();
  }
  const std::vector<CameraTable> tables = camera_tables(file);
  if (tables.empty()) {
    throw FileError(path, "this is no rig file: it needs a table with a matrix for each camera");
  }
  if (tables.size() > kMostCameras) {
    throw FileError(
        path, fmt::format("it has {} cameras, and the limit is {}", tables.size(), kMostCameras));
  }
  for (const CameraTable& table : tables) {
    rig.cameras.push_back(RigTable(path, table.name, *table.table).camera(needs, metres_per_unit));
    check_lens_model(path, rig.cameras.back());
  }
  return rig;
}

}  // namespace sinew::formats
