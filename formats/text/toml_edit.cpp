#include "formats/text/toml_edit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/toml_depth.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {

TomlText::TomlText(std::string text) : text_(std::move(text)) { replace(0, 0, ""); }

void TomlText::replace(std::size_t from, std::size_t to, const std::string& with) {
  try {
    table_ = parse_toml(text_.replace(from, to - from, with));
  } catch (const toml::parse_error& error) {
    throw std::invalid_argument("that would not be TOML: " + on_one_line(error.description()));
  }
  line_starts_ = {0};
  for (std::size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n') line_starts_.push_back(at + 1);
  }
}

const toml::node& TomlText::node(const std::string& path) const {
  if (!at(path)) throw std::invalid_argument("the file has no " + excerpt(path));
  return *at(path).node();
}

// Columns count letters, and not bytes.
std::size_t TomlText::offset(const toml::source_position& position) const {
  std::size_t byte =
      line_starts_[std::clamp<std::size_t>(position.line, 1, line_starts_.size()) - 1];
  for (std::size_t column = 1; column < position.column && byte < text_.size(); ++column) {
    ++byte;
    while ((static_cast<unsigned char>(text_[byte]) & 0xC0U) == 0x80) ++byte;
  }
  return byte;
}

std::string TomlText::source(const std::string& path) const {
  const toml::source_region& region = node(path).source();
  return text_.substr(offset(region.begin), offset(region.end) - offset(region.begin));
}

void TomlText::set(const std::string& path, const std::string& value) {
  if (at(path)) {
    replace(offset(node(path).source().begin), offset(node(path).source().end), value);
    return;
  }
  if (path.find_first_of(".[") == std::string::npos) {
    const std::size_t end = line_end(offset(node("version").source().end));
    replace(end, end, "\n" + path + " = " + value);
    return;
  }
  // A table that only dotted keys have made has no place of its own.
  for (std::size_t dot = path.rfind('.'); dot != std::string::npos && dot > 0;
       dot = path.rfind('.', dot - 1)) {
    const toml::table* owner = node(path.substr(0, dot)).as_table();
    if (owner == nullptr) break;
    const std::size_t start = offset(owner->source().begin);
    const std::string pair = path.substr(dot + 1) + " = " + value;
    if (text_[start] == '{') {
      const std::size_t end = text_.find_last_not_of(" \t", offset(owner->source().end) - 2) + 1;
      replace(end, end, (owner->empty() ? " " : ", ") + pair);
      return;
    }
    if (text_[start] != '[') continue;
    replace(line_end(start), line_end(start), "\n" + pair);
    return;
  }
  node(path);
}

void TomlText::insert(const std::string& list, std::size_t index, const std::string& value) {
  if (const toml::node* next = at(list)[index].node()) {
    const std::size_t start = offset(next->source().begin);
    const std::size_t margin = text_.find_last_not_of(" \t", start - 1);
    replace(start, start,
            value + "," + (text_[margin] == '\n' ? text_.substr(margin, start - margin) : " "));
    return;
  }
  const std::size_t end = offset(node(fmt::format("{}[{}]", list, index - 1)).source().end);
  replace(end, end, ", " + value);
}

void TomlText::add_to_list(const std::string& path, const std::string& value) {
  const toml::array* list = at(path).as_array();
  if (list != nullptr && !list->empty()) {
    insert(path, list->size(), value);
  } else {
    set(path, at(path) && list == nullptr ? fmt::format("[{}, {}]", source(path), value) : value);
  }
}

void TomlText::erase(const std::string& list, std::size_t index) {
  const auto region = [&](std::size_t i) { return node(fmt::format("{}[{}]", list, i)).source(); };
  if (at(list)[index + 1]) {
    replace(offset(region(index).begin), offset(region(index + 1).begin), "");
  } else {
    replace(offset(index > 0 ? region(index - 1).end : region(index).begin),
            offset(region(index).end), "");
  }
}

std::size_t TomlText::line_end(std::size_t byte) const {
  return std::min(text_.find('\n', byte), text_.size());
}

std::size_t TomlText::end_of(const toml::node& value) const {
  std::size_t end = offset(value.source().end);
  if (const toml::table* table = value.as_table()) {
    for (const auto& [key, inner] : *table) end = std::max(end, end_of(inner));
  } else if (const toml::array* list = value.as_array()) {
    for (const toml::node& inner : *list) end = std::max(end, end_of(inner));
  }
  return end;
}

void TomlText::remove(const std::string& path) {
  if (!at(path)) return;
  const toml::node& value = node(path);
  const std::size_t start = offset(value.source().begin);
  const std::size_t line = text_.rfind('\n', start - 1) + 1;
  const bool is_entry = path.ends_with(']') && value.is_table() && text_[start] == '[';
  if (!is_entry && (path.ends_with(']') || text_.find('{', line) < start))
    throw std::invalid_argument(excerpt(path) + " shares its line; remove it in a text editor");
  // A table goes with the empty line above it.
  const bool has_gap = is_entry && line >= 2 && text_[line - 2] == '\n';
  replace(line - (has_gap ? 1 : 0), std::min(line_end(end_of(value)) + 1, text_.size()), "");
}

void TomlText::append(const std::string& tables) {
  replace(text_.size(), text_.size(), (text_.ends_with('\n') ? "\n" : "\n\n") + tables);
}

std::string toml_numbers(std::span<const double> numbers) {
  std::string text;
  for (const double number : numbers) {
    if (!(std::abs(number) < 1e12)) throw std::invalid_argument("a number is out of all range");
    append_number(text += text.empty() ? "" : ", ", number, 4);
  }
  return numbers.size() == 1 ? text : "[" + text + "]";
}

}  // namespace sinew::formats
