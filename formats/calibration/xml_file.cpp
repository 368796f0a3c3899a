#include "formats/calibration/xml_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/calibration/foreign_rigs.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {

XmlFile::XmlFile(std::filesystem::path path, const char* root_name, const char* kind)
    : path_(std::move(path)), text_(read_rig_text(path_)) {
  const pugi::xml_parse_result parsed =
      document_.load_buffer(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) fail_at(parsed.offset, fmt::format("it is not whole XML: {}", parsed.description()));
  if (lower_case(root().name()) != lower_case(root_name)) {
    fail(root(), fmt::format("is not <{}>, so this is not {}", root_name, kind));
  }
}

void XmlFile::fail_at(std::ptrdiff_t offset, const std::string& cause) const {
  const auto end = text_.begin() + std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(text_));
  throw FileError(path_,
                  fmt::format("line {}: {}", 1 + std::count(text_.begin(), end, '\n'), cause));
}

void XmlFile::fail(pugi::xml_node node, const std::string& cause) const {
  fail_at(node.offset_debug(), fmt::format("<{:.40}> {}", node.name(), cause));
}

pugi::xml_node XmlFile::child(pugi::xml_node node, const char* name) const {
  if (node.child(name).empty()) fail(node, fmt::format("has no <{}>", name));
  return node.child(name);
}

std::vector<double> XmlFile::numbers(pugi::xml_node node, const std::string& attribute,
                                     std::size_t least, std::size_t most, int skipped) const {
  if (node.attribute(attribute.c_str()).empty()) fail(node, "has no " + attribute);
  std::string_view text = node.attribute(attribute.c_str()).value();
  for (int i = 0; i < skipped; ++i) take_word(text);
  std::vector<double> values;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    const std::optional<double> value = parse_number(word);
    if (!value || !(std::abs(*value) < 1e12)) {
      fail(node, fmt::format("{} has {}, which is no number", attribute, excerpt(word)));
    }
    values.push_back(*value);
  }
  if (values.size() < least || values.size() > most) {
    fail(node, fmt::format("{} has {} numbers, not {}", attribute, values.size(), most));
  }
  return values;
}

}  // namespace sinew::formats
