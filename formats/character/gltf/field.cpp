#include "formats/character/gltf/field.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "formats/file.hpp"

namespace sinew::formats {

JsonField JsonField::below(const nlohmann::json* value, const std::string& step) const {
  JsonField field = *this;
  field.value_ = value == nullptr || value->is_null() ? nullptr : value;
  field.place_ += step;
  return field;
}

JsonField JsonField::operator[](const char* key) const {
  const std::string step = (place_.empty() ? "" : ".") + std::string(key);
  if (value_ == nullptr) return below(nullptr, step);
  if (!is_object()) fail("must be an object");
  const auto member = value_->find(key);
  return below(member == value_->end() ? nullptr : &*member, step);
}

std::vector<std::string> JsonField::keys() const {
  std::vector<std::string> names;
  if (value_ == nullptr) return names;
  if (!is_object()) fail("must be an object");
  for (const auto& member : value_->items()) names.push_back(member.key());
  return names;
}

std::size_t JsonField::size() const {
  if (value_ == nullptr) return 0;
  if (!value_->is_array()) fail("must be a list");
  return value_->size();
}

JsonField JsonField::at(std::size_t index) const {
  JsonField item = below(index < size() ? &(*value_)[index] : nullptr, fmt::format("[{}]", index));
  if (!item) item.fail("is missing");
  return item;
}

std::vector<JsonField> JsonField::items() const {
  std::vector<JsonField> items;
  items.reserve(size());
  for (std::size_t i = 0; i < size(); ++i) items.push_back(at(i));
  return items;
}

JsonField JsonField::pick(const JsonField& reference) const {
  return at(reference.index_below(size()));
}

std::size_t JsonField::whole(std::optional<std::size_t> if_absent) const {
  if (value_ == nullptr && !if_absent) fail("is missing");
  if (value_ == nullptr) return *if_absent;
  const double value = number(0);
  if (value < 0 || value >= 0x1p32 || value != std::floor(value)) {
    fail(fmt::format("is {:g}, but must be a whole number from 0 to 4294967295", value));
  }
  return static_cast<std::size_t>(value);
}

std::size_t JsonField::index_below(std::size_t count) const {
  const std::size_t index = whole();
  if (index >= count) fail(fmt::format("is {}, but there are only {}", index, count));
  return index;
}

std::optional<std::size_t> JsonField::optional_index(std::size_t count) const {
  return number(-1) < 0 ? std::nullopt : std::optional(index_below(count));
}

double JsonField::number(double if_absent) const {
  if (value_ == nullptr) return if_absent;
  if (!value_->is_number()) fail("must be a number");
  return value_->get<double>();
}

void JsonField::read_numbers(double* numbers, std::size_t count) const {
  if (value_ == nullptr) return;
  if (size() != count) fail(fmt::format("must have {} numbers", count));
  for (std::size_t i = 0; i < count; ++i) numbers[i] = at(i).number(0);
}

std::string JsonField::text() const {
  if (value_ == nullptr) return "";
  if (!value_->is_string()) fail("must be text");
  return value_->get_ref<const std::string&>();
}

bool JsonField::is_true() const {
  return value_ != nullptr && value_->is_boolean() && value_->get<bool>();
}

bool JsonField::is_object() const { return value_ != nullptr && value_->is_object(); }

void JsonField::fail(const std::string& cause) const {
  throw FileError(*file_, (place_.empty() ? "the document" : place_) + " " + cause);
}

}  // namespace sinew::formats
