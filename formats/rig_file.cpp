#include "formats/rig_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/math/rotation.hpp"
#include "formats/file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace {

constexpr std::int64_t kRigVersion = 1;
constexpr std::size_t kMostRigBytes = 1U << 20U;
constexpr std::size_t kMostCameras = 128;
constexpr double kLargestImageSide = 16384;
// No stage is this large, but one in millimetres seems so.
constexpr double kFarthestCameraM = 200;

toml::table parse_rig_text(const std::filesystem::path& path) {
  LineReader lines(path);
  if (lines.file().size() > kMostRigBytes) {
    throw FileError(path, "the file is larger than a rig's limit of 1 MiB");
  }
  std::string text;
  while (const auto line = lines.next()) text += as_utf8(*line) + '\n';
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw FileError(path, fmt::format("line {}: {}", error.source().begin.line,
                                      on_one_line(error.description())));
  }
}

// One table of a rig file, which every complaint names.
class RigTable {
 public:
  RigTable(const std::filesystem::path& path, std::string_view key, const toml::table& table)
      : path_(&path), key_(key), table_(&table) {}

  auto line() const { return table_->source().begin.line; }

  [[noreturn]] void fail(std::string_view key, const std::string& cause) const {
    const toml::node* node = table_->get(key);
    throw FileError(*path_, fmt::format("line {}: [{}] {} {}",
                                        node != nullptr ? node->source().begin.line : line(),
                                        on_one_line(key_), key, cause));
  }

  Camera camera() const {
    const std::vector<double> rotation = numbers("rotation", 3, "3 numbers, a Rodrigues vector");
    const std::vector<double> translation = numbers("translation", 3, "3 numbers, in metres");
    if (Vec3(translation.data()).norm() > kFarthestCameraM) {
      fail("translation", fmt::format("is over {} m long; it must be in metres, not millimetres",
                                      kFarthestCameraM));
    }
    return {text("name").value_or(key_),
            lens(),
            {exp_rotation(Vec3(rotation.data())), Vec3(translation.data())},
            source()};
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
      fail("version", fmt::format("is {}, and this Sinew reads rigs up to version {}; update Sinew",
                                  *version, kRigVersion));
    }
  }

 private:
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

  Lens lens() const {
    const std::vector<double> size = numbers("size", 2, "[width, height]");
    const auto is_side = [](double x) {
      return x >= 1 && x <= kLargestImageSide && x == std::floor(x);
    };
    if (!std::ranges::all_of(size, is_side)) {
      fail("size", fmt::format("must be whole pixels, from 1 to {}", kLargestImageSide));
    }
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
    Lens lens{static_cast<int>(size[0]), static_cast<int>(size[1]), {k[0], k[4]}, {k[2], k[5]}};
    lens.fisheye = fisheye.value_or(false);

    std::vector<double> terms = numbers("distortions", 0, "a list of numbers");
    const std::size_t most_terms = lens.fisheye ? 4 : lens.distortion.size();
    while (terms.size() > most_terms && terms.back() == 0) terms.pop_back();
    if (terms.size() < 4 || terms.size() > most_terms) {
      fail("distortions", "must be 4 to 8 of OpenCV's terms, or 4 for a fisheye");
    }
    std::ranges::copy(terms, lens.distortion.begin());
    return lens;
  }

  const std::filesystem::path* path_;
  std::string key_;
  const toml::table* table_;
};

// Any of these makes a camera, so that a misspelt key is an error and not a camera less.
bool is_camera_table(const toml::table& table) {
  return std::ranges::any_of(std::array{"matrix", "distortions", "rotation", "translation"},
                             [&](const char* key) { return table.contains(key); });
}

std::string toml_string(const std::string& text) {
  std::ostringstream stream;
  stream << toml::toml_formatter(toml::value(as_utf8(text)),
                                 toml::format_flags::allow_unicode_strings);
  return stream.str();
}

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

std::string camera_text(const Camera& camera, const std::filesystem::path& rig_path) {
  const Lens& lens = camera.lens;
  std::vector<double> terms(lens.distortion.begin(), lens.distortion.end());
  // OpenCV takes 4, 5 or 8.
  if (terms[5] == 0 && terms[6] == 0 && terms[7] == 0) terms.resize(terms[4] == 0 ? 4 : 5);
  const Vec3 turn = log_rotation(camera.camera_from_world.rotation);
  const Vec3& shift = camera.camera_from_world.translation;
  std::string text = fmt::format(
      "name = {}\nsize = [{}, {}]\nmatrix = [{}, {}, [0.0, 0.0, 1.0]]\ndistortions = {}\n"
      "rotation = {}\ntranslation = {}\nfisheye = {}\n",
      toml_string(camera.name), lens.width, lens.height,
      toml_floats({lens.focal.x(), 0, lens.centre.x()}),
      toml_floats({0, lens.focal.y(), lens.centre.y()}), toml_floats(terms),
      toml_floats({turn.x(), turn.y(), turn.z()}), toml_floats({shift.x(), shift.y(), shift.z()}),
      lens.fisheye);
  if (camera.source.empty()) return text;
  return text + "source = " + toml_string(source_to_write(camera.source, rig_path)) + '\n';
}

}  // namespace

SourceKind kind_of_source(std::string_view source) {
  if (source.find(" ! ") != std::string_view::npos) return SourceKind::kPipeline;
  if (source.find("://") != std::string_view::npos) return SourceKind::kUrl;
  const bool is_number = !source.empty() && source.size() <= 4 &&
                         source.find_first_not_of("0123456789") == std::string_view::npos;
  const bool is_device = source.starts_with("/dev/video") || source.starts_with("/dev/v4l/");
  return is_number || is_device ? SourceKind::kDevice : SourceKind::kFile;
}

Rig read_rig(const std::filesystem::path& path) {
  const toml::table file = parse_rig_text(path);
  Rig rig;
  if (const toml::table* table = file["metadata"].as_table()) {
    const RigTable metadata(path, "metadata", *table);
    metadata.check_version();
    rig.up = metadata.up_axis();
  }
  std::vector<RigTable> tables;
  for (const auto& [key, node] : file) {
    if (node.is_table() && is_camera_table(*node.as_table())) {
      tables.emplace_back(path, key.str(), *node.as_table());
    }
  }
  if (tables.empty()) {
    throw FileError(path, "this is no rig file: it needs a table with a matrix for each camera");
  }
  if (tables.size() > kMostCameras) {
    throw FileError(
        path, fmt::format("it has {} cameras, and the limit is {}", tables.size(), kMostCameras));
  }
  std::ranges::stable_sort(tables, {}, &RigTable::line);
  for (const RigTable& table : tables) rig.cameras.push_back(table.camera());
  return rig;
}

void write_rig(const std::filesystem::path& path, const Rig& rig) {
  std::string text;
  // Anipose sorts the tables by name, so their numbers are of one length.
  const std::size_t digits = std::max<std::size_t>(2, std::to_string(rig.cameras.size()).size());
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    text += fmt::format("[cam_{:0{}}]\n{}\n", i + 1, digits, camera_text(rig.cameras[i], path));
  }
  text += fmt::format("[metadata]\nversion = {}\n", kRigVersion);
  if (rig.up) text += fmt::format("up = \"{}\"\n", to_string(*rig.up));
  write_file(path, text);
}

}  // namespace sinew
