#include "formats/c3d/parameters.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <tuple>

#include "formats/text/words.hpp"

namespace sinew::c3d {
namespace {

constexpr int kTextType = -1;
constexpr int kWordType = 2;
constexpr int kFloatType = 4;
constexpr std::size_t kSectionHead = 4;
constexpr std::size_t kLongestList = 255;

int signed_byte(char byte) {
  const auto value = static_cast<int>(read_byte(&byte));
  return value < 128 ? value : value - 256;
}

std::string list_part(std::string_view name, std::size_t part) {
  return std::string(name) + (part == 0 ? "" : std::to_string(part + 1));
}

}  // namespace

Parameters::Parameters(std::string_view section, Processor processor) : processor_(processor) {
  std::map<int, std::string> groups;
  // A parameter may come before its group.
  std::vector<std::tuple<int, std::string, Value>> found;
  for (std::size_t at = kSectionHead; at + 2 <= section.size();) {
    const auto name_length = static_cast<std::size_t>(std::abs(signed_byte(section[at])));
    const int id = signed_byte(section[at + 1]);
    const std::size_t link = at + 2 + name_length;
    if (name_length == 0 || link + 2 > section.size()) break;
    const std::string name = lower_case(trimmed(section.substr(at + 2, name_length)));
    if (id < 0) {
      groups.emplace(-id, name);
    } else if (auto value = parse_value(section.substr(link + 2))) {
      found.emplace_back(id, name, std::move(*value));
    } else {
      break;
    }
    const std::size_t step = read_word(&section[link], processor);
    if (step == 0 || (id > 0 && step < std::get<Value>(found.back()).data.size())) break;
    at = link + step;
  }
  for (auto& [id, name, value] : found) values_.emplace(groups[id] + ':' + name, std::move(value));
}

std::optional<Parameters::Value> Parameters::parse_value(std::string_view record) {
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
  value.data = record.substr(start, size);
  return value;
}

std::optional<double> Parameters::number(const std::string& key, std::size_t index) const {
  const auto entry = values_.find(key);
  if (entry == values_.end() || entry->second.type <= 0) return std::nullopt;
  const Value& value = entry->second;
  const auto width = static_cast<std::size_t>(value.type);
  if ((index + 1) * width > value.data.size()) return std::nullopt;
  const char* bytes = &value.data[index * width];
  if (value.type == kFloatType) return read_float(bytes, processor_);
  return value.type == kWordType ? read_word(bytes, processor_) : read_byte(bytes);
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
      list.push_back(as_utf8(trimmed(padded.substr(0, padded.find('\0')))));
    }
  }
}

std::string Parameters::text(const std::string& key) const {
  const std::vector<std::string> list = texts(key);
  return list.empty() ? "" : list.front();
}

void ParameterWriter::open_group(std::string_view name) { add_record(-++group_, name, ""); }

void ParameterWriter::add_word(std::string_view name, std::size_t word) {
  std::string data;
  append_word(data, word);
  add_value(name, kWordType, {}, data);
}

void ParameterWriter::add_long(std::string_view name, std::size_t value) {
  std::string data;
  append_word(data, value & 0xFFFFU);
  append_word(data, value >> 16U);
  add_value(name, kWordType, {2}, data);
}

void ParameterWriter::add_float(std::string_view name, double value) {
  std::string data;
  append_float(data, value);
  add_value(name, kFloatType, {}, data);
}

void ParameterWriter::add_text(std::string_view name, std::string_view text) {
  add_value(name, kTextType, {text.size()}, text);
}

void ParameterWriter::add_texts(std::string_view name, const std::vector<std::string>& texts) {
  for (std::size_t first = 0; first < texts.size(); first += kLongestList) {
    const auto part = std::span(texts).subspan(first, std::min(kLongestList, texts.size() - first));
    std::size_t width = 1;
    for (const std::string& text : part) width = std::max(width, text.size());
    std::string data;
    for (const std::string& text : part) data.append(text).append(width - text.size(), ' ');
    add_value(list_part(name, first / kLongestList), kTextType, {width, part.size()}, data);
  }
}

std::string ParameterWriter::section() const {
  // At least one zero follows the records, to end them.
  const std::size_t blocks = (kSectionHead + records_.size() + 2 + kBlock - 1) / kBlock;
  std::string bytes{1, kKey, static_cast<char>(blocks), static_cast<char>(Processor::kIntel)};
  bytes += records_;
  bytes.resize(blocks * kBlock);
  return bytes;
}

void ParameterWriter::add_record(int id, std::string_view name, const std::string& content) {
  // Some older programs fail on an empty description, so each is one blank.
  constexpr std::string_view kDescription = "\1 ";
  records_ += {static_cast<char>(name.size()), static_cast<char>(id)};
  records_ += name;
  append_word(records_, 2 + content.size() + kDescription.size());
  records_.append(content).append(kDescription);
}

void ParameterWriter::add_value(std::string_view name, int type,
                                std::initializer_list<std::size_t> dimensions,
                                std::string_view data) {
  std::string content{static_cast<char>(type), static_cast<char>(dimensions.size())};
  for (const std::size_t dimension : dimensions) content += static_cast<char>(dimension);
  add_record(group_, name, content.append(data));
}

}  // namespace sinew::c3d
