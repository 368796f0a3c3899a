#include "formats/calibration/opencv_storage.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "formats/calibration/foreign_rigs.hpp"
#include "formats/calibration/xml_file.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// No entry that is read is longer, and aliases could make a small file's entries enormous.
constexpr std::size_t kMostStorageWords = 256;

std::string storage_key(std::string_view key) {
  std::string plain = lower_case(key);
  std::erase(plain, '_');
  return plain;
}

void add_yaml_words(const YAML::Node& node, int depth, std::size_t& visits,
                    std::vector<std::string>& words) {
  if (++visits > kMostStorageWords || depth > 3) return;
  if (node.IsScalar()) {
    words.push_back(node.Scalar().substr(0, 200));
  } else if (node.IsMap() && node["data"].IsDefined()) {
    add_yaml_words(node["data"], depth + 1, visits, words);
  } else if (node.IsSequence()) {
    for (auto it = node.begin(); it != node.end() && visits <= kMostStorageWords; ++it) {
      add_yaml_words(*it, depth + 1, visits, words);
    }
  }
}

}  // namespace

void OpenCvStorage::add(const std::filesystem::path& path) {
  if (first_path_.empty()) first_path_ = path;
  if (extension_of(path) == ".xml") {
    add_xml(path);
  } else {
    add_yaml(path);
  }
}

void OpenCvStorage::add_yaml(const std::filesystem::path& path) {
  std::string text = read_rig_text(path);
  // OpenCV's "%YAML:1.0" is no directive that YAML knows.
  if (text.starts_with("%YAML")) text[0] = '#';
  try {
    const YAML::Node root = YAML::Load(text);
    if (!root.IsMap()) return;
    for (const auto& pair : root) {
      Entry entry{{}, path, pair.first.Mark().line + 1};
      std::size_t visits = 0;
      add_yaml_words(pair.second, 0, visits, entry.words);
      entries_[storage_key(pair.first.Scalar())] = std::move(entry);
    }
  } catch (const YAML::Exception& error) {
    throw FileError(path, fmt::format("line {}: {}", error.mark.line + 1, on_one_line(error.msg)));
  }
}

void OpenCvStorage::add_xml(const std::filesystem::path& path) {
  const XmlFile file(path, "opencv_storage", "a calibration from OpenCV");
  for (const pugi::xml_node node : file.root().children()) {
    Entry& entry = entries_[storage_key(node.name())] = {{}, path};
    const std::string line =
        on_one_line((node.child("data").empty() ? node : node.child("data")).child_value());
    std::string_view text = line;
    for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
      if (entry.words.size() < kMostStorageWords) entry.words.emplace_back(word);
    }
  }
}

std::string OpenCvStorage::first_of(std::initializer_list<std::string> keys) const {
  for (const std::string& key : keys) {
    if (entries_.contains(storage_key(key))) return key;
  }
  return "";
}

std::vector<std::string> OpenCvStorage::words(const std::string& key) const {
  const auto entry = entries_.find(storage_key(key));
  return entry == entries_.end() ? std::vector<std::string>() : entry->second.words;
}

std::vector<double> OpenCvStorage::numbers(const std::string& key, std::size_t least,
                                           std::size_t most, const char* form) const {
  if (first_of({key}).empty()) fail(key, "is missing");
  std::vector<double> values;
  for (const std::string& word : words(key)) values.push_back(parse_number(word).value_or(NAN));
  const bool finite = std::ranges::all_of(values, [](double x) { return std::abs(x) < 1e12; });
  if (!finite || values.size() < least || values.size() > most) {
    fail(key, std::string("must be ") + form);
  }
  return values;
}

void OpenCvStorage::fail(const std::string& key, const std::string& cause) const {
  const auto found = entries_.find(storage_key(key));
  const Entry entry = found == entries_.end() ? Entry{{}, first_path_} : found->second;
  const std::string place = entry.line > 0 ? fmt::format("line {}: ", entry.line) : "";
  throw FileError(entry.path, fmt::format("{}{} {}", place, on_one_line(key), cause));
}

}  // namespace sinew::formats
