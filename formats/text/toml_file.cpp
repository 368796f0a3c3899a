#include "formats/text/toml_file.hpp"

#include <fmt/core.h>

#include <cmath>

#include "formats/file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/toml_depth.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {

std::string read_toml_text(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = 1U << 20U;
  LineReader lines(path);
  std::string text;
  while (const auto line = lines.next()) {
    text.append(platform::as_utf8(*line)).push_back('\n');
    if (text.size() > kMostBytes) lines.fail("a file of this kind has at most 1 MB");
  }
  return text;
}

TomlFile::TomlFile(const std::filesystem::path& path) : TomlFile(path, read_toml_text(path)) {}

TomlFile::TomlFile(std::filesystem::path path, const std::string& text) : path_(std::move(path)) {
  try {
    table_ = parse_toml(text);
  } catch (const toml::parse_error& error) {
    throw FileError(path_, fmt::format("line {}: {}", error.source().begin.line,
                                       on_one_line(error.description())));
  }
}

void TomlFile::fail(const toml::node& at, const std::string& cause) const {
  throw FileError(path_, fmt::format("line {}: {}", at.source().begin.line, cause));
}

void TomlFile::check_version(std::int64_t known, std::string_view kind) const {
  const toml::node* version = table_.get("version");
  if (version == nullptr) {
    throw FileError(path_, fmt::format("line 1: {} starts with \"version = {}\"", kind, known));
  }
  const auto stated = version->value<std::int64_t>();
  if (stated == known) return;
  fail(*version, stated ? unknown_version(kind, *stated, known) : "the version is a whole number");
}

Vec3 TomlFile::offset(const toml::node& entry, const char* key, double longest_m) const {
  const toml::node_view<const toml::node> values = toml::node_view(entry)[key];
  Vec3 vector = Vec3::Constant(NAN);
  for (int axis = 0; axis < 3 && values.is_array() && values.as_array()->size() == 3; ++axis) {
    vector[axis] = values[axis].value_or<double>(NAN);
  }
  if (!(vector.norm() < longest_m)) {
    fail(entry,
         fmt::format("{} must be three numbers, in metres, and shorter than {}", key, longest_m));
  }
  return vector;
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : platform::as_utf8(text)) {
    const bool special = letter == '"' || letter == '\\' || letter == 0x7f ||
                         static_cast<unsigned char>(letter) < 0x20;
    quoted += special ? fmt::format("\\u{:04X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string toml_offset(const Vec3& offset) {
  return fmt::format("[{:.5f}, {:.5f}, {:.5f}]", offset.x(), offset.y(), offset.z());
}

}  // namespace sinew::formats
