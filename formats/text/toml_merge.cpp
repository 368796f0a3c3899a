#include "formats/text/toml_merge.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formats/text/toml_depth.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {
namespace {

// 2 is the same as 2.0.
bool is_same_toml(const toml::node& a, const toml::node& b) {
  if (a.is_number() && b.is_number()) return a.value<double>() == b.value<double>();
  if (a.is_array() && b.is_array())
    return std::ranges::equal(*a.as_array(), *b.as_array(), is_same_toml);
  if (a.is_table() && b.is_table()) return *a.as_table() == *b.as_table();
  if (a.is_string()) return a.value<std::string>() == b.value<std::string>();
  return a.is_boolean() && b.is_boolean() && a.value<bool>() == b.value<bool>();
}

// The item that stands for `item`: a table of its name, or else an equal value.
const toml::node* counterpart_in(const toml::array* list, const toml::node& item) {
  if (list == nullptr) return nullptr;
  const auto name = toml::node_view(item)["name"].value<std::string>();
  for (const toml::node& other : *list) {
    if (name ? toml::node_view(other)["name"] == *name : is_same_toml(other, item)) return &other;
  }
  return nullptr;
}

std::string key_text(std::string_view key) {
  const auto is_bare = [](unsigned char letter) {
    return letter < 128 && (std::isalnum(letter) != 0 || letter == '_' || letter == '-');
  };
  return !key.empty() && std::ranges::all_of(key, is_bare) ? std::string(key) : toml_string(key);
}

bool holds_node(const toml::node& outer, const toml::node& inner) {
  if (&outer == &inner) return true;
  if (const toml::array* list = outer.as_array()) {
    return std::ranges::any_of(*list, [&](const auto& item) { return holds_node(item, inner); });
  }
  bool holds = false;
  if (const toml::table* table = outer.as_table()) {
    for (const auto& [key, value] : *table) holds = holds || holds_node(value, inner);
  }
  return holds;
}

}  // namespace

TomlMerge::TomlMerge(const TomlText& typed, const TomlText& written)
    : typed_(typed), written_(written) {}

TomlMerge::Span TomlMerge::span_of(const toml::source_region& region) const {
  return {typed_.offset(region.begin), typed_.offset(region.end)};
}

std::size_t TomlMerge::line_start(std::size_t at) const {
  return at == 0 ? 0 : typed_.text().rfind('\n', at - 1) + 1;
}

std::size_t TomlMerge::line_end(std::size_t at) const {
  return std::min(typed_.text().find('\n', at), typed_.text().size());
}

std::string TomlMerge::written_text(const toml::node& node) const {
  const std::size_t from = written_.offset(node.source().begin);
  return written_.text().substr(from, written_.offset(node.source().end) - from);
}

// A line for each.
std::string TomlMerge::comments_in(Span span) const {
  const std::string& text = typed_.text();
  std::string comments;
  for (std::size_t at = span.from; at < span.to; ++at) {
    if (text[at] != '#' && text[at] != '"' && text[at] != '\'') continue;
    const std::size_t last = end_of_quoted(text, at);
    if (text[at] == '#') comments += text.substr(at, last + 1 - at) + '\n';
    at = last;
  }
  return comments;
}

// It is made by headers or dotted keys, and so is not one stretch of the text.
bool TomlMerge::is_section(const toml::node& node) const {
  if (const toml::array* list = node.as_array()) return !list->empty() && is_section(list->front());
  return node.is_table() && typed_.text()[span_of(node.source()).from] != '{';
}

// A table that is only implied, as `a` is by [a.b], has the place of the header that implies it.
bool TomlMerge::has_header(const toml::table& table) const {
  bool is_implied = false;
  for (const auto& [key, value] : table)
    is_implied = is_implied || value.source().begin == table.source().begin;
  return !is_implied && typed_.text()[span_of(table.source()).from] == '[';
}

bool TomlMerge::is_within_braces(const toml::node& node) const {
  for (const toml::node* outer = &typed_.table(); outer != &node;) {
    if (outer != &typed_.table() && !is_section(*outer)) return true;
    const toml::node* inner = &node;
    const auto visit = [&](const toml::node& child) {
      if (holds_node(child, node)) inner = &child;
    };
    if (const toml::array* list = outer->as_array()) std::ranges::for_each(*list, visit);
    if (const toml::table* table = outer->as_table()) {
      for (const auto& [key, value] : *table) visit(value);
    }
    outer = inner;
  }
  return false;
}

void TomlMerge::update(const toml::table& table, const toml::table& before,
                       const toml::table& after) {
  const toml::node* last_kept = nullptr;
  // In the text's order, which decides whose commas go.
  std::map<toml::source_position, std::string_view> removed;
  for (const auto& [key, value] : table) {
    if (before.contains(key) && !after.contains(key)) {
      removed.emplace(key.source().begin, key);
    } else if (!is_section(value) &&
               (last_kept == nullptr || last_kept->source().begin < value.source().begin)) {
      last_kept = &value;
    }
  }
  for (const auto& [place, key] : removed) remove_key(table, key);
  std::map<toml::source_position, std::string_view> added;
  for (const auto& [key, value] : after) {
    const toml::node* const earlier = before.get(key);
    if (earlier != nullptr && is_same_toml(*earlier, value)) continue;
    if (const toml::node* typed = table.get(key)) {
      update_value(*typed, earlier, value);
    } else {
      added.emplace(key.source().begin, key);
    }
  }
  for (const auto& [place, key] : added) add_key(table, key, *after.get(key), last_kept);
}

void TomlMerge::update_value(const toml::node& typed, const toml::node* before,
                             const toml::node& after) {
  if (is_same_toml(typed, after)) return;
  if (typed.is_table() && after.is_table()) {
    const toml::table none;
    update(*typed.as_table(), before != nullptr && before->is_table() ? *before->as_table() : none,
           *after.as_table());
    return;
  }
  const toml::array* const list = typed.as_array();
  const toml::array* const wanted = after.as_array();
  if (list != nullptr && wanted != nullptr && !list->empty() && !wanted->empty()) {
    if (list->size() == wanted->size() && !wanted->front().is_table()) {
      for (std::size_t i = 0; i < list->size(); ++i)
        update_value((*list)[i], nullptr, (*wanted)[i]);
      return;
    }
    if (!wanted->front().is_value() && list->is_homogeneous(wanted->front().type())) {
      update_list(*list, before != nullptr ? before->as_array() : nullptr, *wanted);
      return;
    }
  }
  const Span span = span_of(typed.source());
  std::string text = written_text(after);
  if (const std::string comments = comments_in(span); !comments.empty() && wanted != nullptr) {
    text.insert(1, " " + comments);
  }
  edits_.push_back({span, text});
}

void TomlMerge::update_list(const toml::array& typed, const toml::array* before,
                            const toml::array& after) {
  std::set<const toml::node*> kept;
  std::vector<const toml::node*> added;
  for (const toml::node& item : after) {
    const toml::node* const own = counterpart_in(&typed, item);
    if (own != nullptr && kept.insert(own).second) {
      update_value(*own, counterpart_in(before, item), item);
    } else {
      added.push_back(&item);
    }
  }
  for (const toml::node& item : typed) {
    if (kept.contains(&item)) continue;
    is_section(item) ? comment_out(item) : remove_item(span_of(item.source()));
  }
  if (added.empty()) return;
  if (!is_section(typed) && kept.contains(&typed.back())) {
    const std::size_t end = span_of(typed.back().source()).to;
    if (comma_after(end) == std::string::npos) edits_.push_back({{end, end}, ","});
  }
  for (const toml::node* item : added) add_item(typed, *item);
}

void TomlMerge::add_item(const toml::array& typed, const toml::node& item) {
  const std::string& text = typed_.text();
  if (is_section(typed)) {
    const std::size_t header = span_of(typed.front().source()).from;
    std::string lines = text.substr(header, text.find("]]", header) + 2 - header) + '\n';
    for (const auto& [key, value] : *item.as_table())
      lines += std::string(key) + " = " + written_text(value) + '\n';
    append(lines);
    return;
  }
  const std::size_t bracket = span_of(typed.source()).to - 1;
  const bool has_own_line = text.find_first_not_of(" \t", line_start(bracket)) == bracket;
  const std::size_t at = has_own_line ? line_start(bracket) : bracket;
  edits_.push_back(
      {{at, at},
       has_own_line ? "  " + written_text(item) + ",\n" : " " + written_text(item) + ","});
}

// After `last_kept`, with the dotted keys that lead to it.
void TomlMerge::add_key(const toml::table& table, std::string_view key, const toml::node& value,
                        const toml::node* last_kept) {
  const std::string& text = typed_.text();
  if (const toml::table* section = value.as_table(); section != nullptr && !section->is_inline()) {
    std::string lines = '[' + key_text(key) + "]\n";
    for (const auto& [name, item] : *section)
      lines += key_text(name) + " = " + written_text(item) + '\n';
    append(lines);
    return;
  }
  const std::string pair = key_text(key) + " = " + written_text(value);
  for (const auto& [neighbour, node] : table) {
    if (&node != last_kept) continue;
    const std::size_t name = span_of(neighbour.source()).from;
    const bool in_braces = is_within_braces(node);
    const std::size_t start = in_braces ? text.find_last_of("{,", name) + 1 : line_start(name);
    const std::size_t end = span_of(node.source()).to;
    const std::size_t at = in_braces ? end : line_end(end);
    edits_.push_back(
        {{at, at}, (in_braces ? "," : "\n") + text.substr(start, name - start) + pair});
    return;
  }
  const std::size_t start = span_of(table.source()).from;
  if (&table == &typed_.table()) {
    edits_.push_back({{0, 0}, pair + '\n'});
  } else if (text[start] == '{') {
    edits_.push_back({{start + 1, start + 1}, pair});
  } else if (has_header(table)) {
    edits_.push_back({{line_end(start), line_end(start)}, '\n' + pair});
  } else {
    throw std::invalid_argument("there is no place for " + std::string(key));
  }
}

std::size_t TomlMerge::comma_after(std::size_t at) const {
  const std::string& text = typed_.text();
  for (at = text.find_first_not_of(" \t\n", at); text[at] == '#';) {
    at = text.find_first_not_of(" \t\n", line_end(at));
  }
  return text[at] == ',' ? at : std::string::npos;
}

// With its comma, and its line if nothing else is on that. Comments stay.
void TomlMerge::remove_item(Span span) {
  const std::string& text = typed_.text();
  const std::size_t comma = comma_after(span.to);
  if (comma != std::string::npos) span.to = comma + 1;
  const std::string comments = comments_in(span);
  const bool starts_line = text.find_first_not_of(" \t", line_start(span.from)) == span.from;
  if (starts_line && text.find_first_not_of(" \t", span.to) == line_end(span.to)) {
    span = {line_start(span.from), line_end(span.to) + 1};
  }
  edits_.push_back({span, comments});
}

void TomlMerge::remove_key(const toml::table& table, std::string_view key) {
  const std::string& text = typed_.text();
  const auto found = table.find(key);
  if (is_section(found->second)) {
    comment_out(found->second);
    return;
  }
  const std::size_t name = span_of(found->first.source()).from;
  const std::size_t end = span_of(found->second.source()).to;
  if (is_within_braces(found->second)) {
    // Braces allow no comma at their end, so the one before it goes, if there is one.
    const std::size_t before = text.find_last_of("{,", name);
    const bool is_first = text[before] == '{' || std::ranges::any_of(edits_, [&](const Edit& edit) {
                            return edit.span.from <= before && before < edit.span.to;
                          });
    const std::size_t comma = is_first ? comma_after(end) : std::string::npos;
    edits_.push_back(
        {{is_first ? before + 1 : before, comma == std::string::npos ? end : comma + 1}, ""});
    return;
  }
  const Span lines{line_start(name), std::min(line_end(end) + 1, text.size())};
  edits_.push_back({lines, comments_in(lines)});
}

void TomlMerge::comment_out(const toml::table& table, std::string_view key) {
  const toml::node& node = *table.get(key);
  is_within_braces(node) ? remove_key(table, key) : comment_out(node);
}

void TomlMerge::comment_out(const toml::node& node) {
  const auto mark_lines = [&](Span span) {
    for (std::size_t at = line_start(span.from); at < span.to; at = line_end(at) + 1)
      edits_.push_back({{at, at}, "# "});
  };
  const Span span = span_of(node.source());
  if (!is_section(node)) {
    mark_lines(span);
  } else if (const toml::table* table = node.as_table()) {
    if (has_header(*table)) mark_lines({span.from, span.from + 1});
    for (const auto& [key, value] : *table) comment_out(value);
  } else {
    for (const toml::node& item : *node.as_array()) comment_out(item);
  }
}

void TomlMerge::append(const std::string& tables) { appended_ += '\n' + tables; }

std::string TomlMerge::text() const {
  std::vector<Edit> edits = edits_;
  std::ranges::stable_sort(
      edits, {}, [](const Edit& edit) { return std::pair(edit.span.from, edit.span.to); });
  std::string text;
  std::size_t at = 0;
  for (const auto& [span, with] : edits) {
    if (span.from > at) text.append(typed_.text(), at, span.from - at);
    text += with;
    at = std::max(at, span.to);
  }
  return TomlText(text.append(typed_.text(), at).append(appended_)).text();
}

std::string merge_toml(const std::string& typed, const std::string& before,
                       const std::string& after) {
  const TomlText own(typed);
  const TomlText written(after);
  TomlMerge merge(own, written);
  merge.update(own.table(), TomlText(before).table(), written.table());
  return merge.text();
}

}  // namespace sinew::formats
