#include "formats/c3d/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats::c3d {
namespace {

constexpr int kTextType = -1;
constexpr int kWordType = 2;
constexpr int kFloatType = 4;
constexpr std::size_t kSectionHead = 4;
constexpr std::size_t kLongestList = 255;
constexpr std::array<std::string_view, 4> kOwnGroups{"point", "analog", "force_platform", "trial"};

int signed_byte(char byte) {
  const auto value = static_cast<int>(read_byte(&byte));
  return value < 128 ? value : value - 256;
}

std::string list_part(std::string_view name, std::size_t part) {
  return std::string(name) + (part == 0 ? "" : std::to_string(part + 1));
}

std::string description_in(std::string_view rest) {
  return rest.empty() ? "" : std::string(rest.substr(1, read_byte(&rest.front())));
}

std::string upper_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

Parameters::Parameters(std::string_view section, Processor processor) {
  std::map<int, std::string> groups;
  // A parameter may come before its group.
  std::vector<std::pair<int, Value>> found;
  for (std::size_t at = kSectionHead; at + 2 <= section.size();) {
    const auto name_length = static_cast<std::size_t>(std::abs(signed_byte(section[at])));
    const int id = signed_byte(section[at + 1]);
    const std::size_t link = at + 2 + name_length;
    if (name_length == 0 || link + 2 > section.size()) break;
    Label label{std::string(trimmed(section.substr(at + 2, name_length))), "",
                signed_byte(section[at]) < 0};
    const std::size_t step = read_word(&section[link], processor);
    if (id < 0) {
      label.description = description_in(section.substr(link + 2, step < 2 ? 256 : step - 2));
      groups.emplace(-id, lower_case(label.name));
      if (!label.name.empty()) groups_.emplace(lower_case(label.name), label);
    } else if (auto value = parse_value(section.substr(link + 2), processor)) {
      const std::size_t used = 4 + value->dimensions.size() + value->data.size();
      label.description = description_in(
          section.substr(link + used, step == 0 ? 256 : step - std::min(step, used)));
      value->label = label;
      found.emplace_back(id, std::move(*value));
    } else {
      break;
    }
    if (step == 0 || (id > 0 && step < found.back().second.data.size())) break;
    at = link + step;
  }
  for (auto& [id, value] : found) {
    std::string& group = groups[id];
    if (group.empty()) {
      group = "group" + std::to_string(id);
      groups_.emplace(group, Label{upper_case(group)});
    }
    std::string key = group + ':' + lower_case(value.label.name);
    // Programs differ on which of two counts, so both are passed on where Sinew changes neither.
    if (has(key) && std::ranges::count(kOwnGroups, group) == 0)
      key += fmt::format(" {:05}", values_.size());
    values_.emplace(key, std::move(value));
  }
}

std::optional<Parameters::Value> Parameters::parse_value(std::string_view record,
                                                         Processor processor) {
  if (record.size() < 2) return std::nullopt;
  Value value{.type = signed_byte(record[0])};
  const std::size_t start = 2 + read_byte(&record[1]);
  if (start > record.size()) return std::nullopt;
  auto size = static_cast<std::size_t>(std::abs(value.type));
  for (const char& dimension : record.substr(2, start - 2)) {
    value.dimensions.push_back(read_byte(&dimension));
    size = std::min(size * value.dimensions.back(), record.size());
  }
  if (start + size > record.size()) return std::nullopt;
  if (value.type != kWordType && value.type != kFloatType) value.data = record.substr(start, size);
  while (value.data.size() < size) {
    const char* const bytes = &record[start + value.data.size()];
    value.type == kWordType ? append_word(value.data, read_word(bytes, processor))
                            : append_float(value.data, read_float(bytes, processor));
  }
  return value;
}

std::optional<double> Parameters::number(const std::string& key, std::size_t index) const {
  const auto entry = values_.find(key);
  if (entry == values_.end() || entry->second.type <= 0) return std::nullopt;
  const Value& value = entry->second;
  const auto width = static_cast<std::size_t>(value.type);
  if ((index + 1) * width > value.data.size()) return std::nullopt;
  const char* bytes = &value.data[index * width];
  if (value.type == kFloatType) return read_float(bytes, Processor::kIntel);
  return value.type == kWordType ? read_word(bytes, Processor::kIntel) : read_byte(bytes);
}

std::vector<double> Parameters::numbers(const std::string& key) const {
  std::vector<double> list;
  for (std::size_t part = 0; has(list_part(key, part)); ++part) {
    for (std::size_t index = 0; const auto value = number(list_part(key, part), index); ++index)
      list.push_back(*value);
  }
  return list;
}

std::vector<std::string> Parameters::texts(const std::string& key) const {
  std::vector<std::string> list;
  for (std::size_t part = 0;; ++part) {
    const auto entry = values_.find(list_part(key, part));
    if (entry == values_.end() || entry->second.type != kTextType) return list;
    const Value& value = entry->second;
    const std::size_t width = value.dimensions.empty() ? 1 : value.dimensions[0];
    for (std::size_t at = 0; at < value.data.size(); at += width) {
      const std::string_view padded = std::string_view(value.data).substr(at, width);
      list.push_back(platform::as_utf8(trimmed(padded.substr(0, padded.find('\0')))));
    }
  }
}

std::string Parameters::text(const std::string& key) const {
  const std::vector<std::string> list = texts(key);
  return list.empty() ? "" : list.front();
}

void Parameters::set(const std::string& key, Value value) {
  const std::size_t colon = key.find(':');
  groups_.emplace(key.substr(0, colon), Label{upper_case(key.substr(0, colon))});
  value.label = has(key) ? values_[key].label : Label{};
  value.label.name = upper_case(key.substr(colon + 1));
  values_[key] = std::move(value);
}

void Parameters::set_word(const std::string& key, std::size_t word) {
  Value value{kWordType};
  append_word(value.data, word);
  set(key, value);
}

void Parameters::set_long(const std::string& key, std::size_t value) {
  set_words(key, {static_cast<double>(value & 0xFFFFU), static_cast<double>(value >> 16U)});
}

void Parameters::set_float(const std::string& key, double value) {
  Value stored{kFloatType};
  append_float(stored.data, value);
  set(key, stored);
}

void Parameters::set_text(const std::string& key, std::string_view text) {
  set(key, {kTextType, {text.size()}, std::string(text)});
}

void Parameters::set_texts(const std::string& key, const std::vector<std::string>& texts) {
  for (std::size_t part = 1; has(list_part(key, part)); ++part) remove(list_part(key, part));
  for (std::size_t first = 0; first == 0 || first < texts.size(); first += kLongestList) {
    const auto part = std::span(texts).subspan(first, std::min(kLongestList, texts.size() - first));
    std::size_t width = 1;
    for (const std::string& text : part) width = std::clamp(text.size(), width, kLongestList);
    std::string data;
    for (const std::string& text : part) data += (text + std::string(width, ' ')).substr(0, width);
    set(list_part(key, first / kLongestList), {kTextType, {width, part.size()}, data});
  }
}

void Parameters::set_words(const std::string& key, const std::vector<double>& words) {
  for (std::size_t first = 0; first == 0 || first < words.size(); first += kLongestList) {
    Value value{kWordType, {std::min(kLongestList, words.size() - first)}};
    for (const double word : std::span(words).subspan(first, value.dimensions[0]))
      append_word(value.data, std::llround(word));
    set(list_part(key, first / kLongestList), value);
  }
}

void Parameters::set_pairs(const std::string& key, const std::vector<double>& values) {
  Value value{kFloatType, {2, values.size() / 2}};
  for (const double each : values) append_float(value.data, each);
  set(key, value);
}

void Parameters::set_column(const std::string& key, const std::vector<long>& words) {
  Value value{kWordType, {words.size(), 1}};
  for (const long word : words) append_word(value.data, word);
  set(key, value);
}

void Parameters::set_floats(const std::string& key, const std::vector<double>& values) {
  const bool same_shape =
      has(key) && values_[key].type == kFloatType && values_[key].data.size() == 4 * values.size();
  const std::size_t most = same_shape ? values.size() + 1 : kLongestList;
  for (std::size_t first = 0; first == 0 || first < values.size(); first += most) {
    const std::size_t count = std::min(most, values.size() - first);
    Value value{kFloatType, same_shape ? values_[key].dimensions : std::vector{count}};
    for (const double each : std::span(values).subspan(first, count))
      append_float(value.data, each);
    set(list_part(key, first / most), value);
  }
}

void Parameters::remove_group(const std::string& group) { groups_.erase(group); }

std::string Parameters::section() const {
  constexpr int kMostGroups = 127;
  std::string bytes{1, kKey, 0, static_cast<char>(Processor::kIntel)};
  const auto add_record = [&](int id, const Label& label, const std::string& content) {
    // Some older programs fail on an empty description.
    const std::string description = label.description.empty() ? " " : label.description;
    const int length = std::ssize(label.name);
    bytes += {static_cast<char>(label.locked ? -length : length), static_cast<char>(id)};
    bytes += label.name;
    append_word(bytes, 3 + content.size() + description.size());
    bytes.append(content).append(1, static_cast<char>(description.size())).append(description);
  };
  // A reader that gives up at a strange group has then had those that it needs.
  std::vector<std::string> order(kOwnGroups.begin(), kOwnGroups.end());
  std::erase_if(order, [&](const std::string& group) { return !groups_.contains(group); });
  for (const auto& [group, label] : groups_) {
    if (std::ranges::count(order, group) == 0) order.push_back(group);
  }
  for (int id = 1; id <= std::min<int>(order.size(), kMostGroups); ++id) {
    add_record(-id, groups_.at(order[id - 1]), "");
    const std::string prefix = order[id - 1] + ':';
    for (auto entry = values_.lower_bound(prefix);
         entry != values_.end() && entry->first.starts_with(prefix); ++entry) {
      const Value& value = entry->second;
      std::string content{static_cast<char>(value.type),
                          static_cast<char>(value.dimensions.size())};
      for (const std::size_t dimension : value.dimensions) content += static_cast<char>(dimension);
      if (!value.label.name.empty()) add_record(id, value.label, content + value.data);
    }
  }
  // At least one zero follows the records, to end them.
  bytes.resize((bytes.size() + 2 + kBlock - 1) / kBlock * kBlock);
  bytes[2] = static_cast<char>(bytes.size() / kBlock);
  return bytes;
}

}  // namespace sinew::formats::c3d
