#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/body/joint_limits.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {

// A value in a file about a body, which is checked as it is read.
class TomlValue {
 public:
  TomlValue(const TomlFile& file, const toml::node& node) : file_(&file), node_(&node) {}

  [[noreturn]] void fail(const std::string& cause) const { file_->fail(*node_, cause); }
  const toml::node* find(const char* key) const { return toml::node_view(*node_)[key].node(); }
  bool has(const char* key) const { return find(key) != nullptr; }
  TomlValue operator[](const char* key) const {
    if (!has(key)) fail(fmt::format("`{}` is missing", key));
    return {*file_, *find(key)};
  }

  void allow_only(const std::vector<std::string_view>& keys) const {
    if (!node_->is_table()) fail("this is a table");
    for (const auto& [key, value] : *node_->as_table()) {
      if (std::ranges::count(keys, key.str()) == 0)
        file_->fail(value, excerpt(key.str()) + " is no key here" + key_hint(key.str(), keys));
    }
  }
  bool flag(const char* key, bool otherwise) const {
    if (has(key) && !find(key)->is_boolean()) (*this)[key].fail("this is true or false");
    return toml::node_view(find(key)).value_or(otherwise);
  }
  std::string text() const {
    if (node_->value_or(std::string()).empty()) fail("this is a text, in quotes");
    return *node_->value<std::string>();
  }
  double number() const {
    const double value = node_->value_or(HUGE_VAL);
    if (!(std::abs(value) <= kLargest)) fail("this is a number of at most 1000");
    return value;
  }
  std::vector<TomlValue> items(std::optional<std::size_t> count = std::nullopt) const {
    const toml::array* list = node_->as_array();
    if (list == nullptr || count.value_or(list->size()) != list->size())
      fail(count ? fmt::format("this is a list of {}", *count) : "this is a list");
    std::vector<TomlValue> found;
    for (const toml::node& item : *list) found.emplace_back(*file_, item);
    return found;
  }
  Vec2 pair() const { return {items(2)[0].number(), items(2)[1].number()}; }
  Vec3 vector() const { return {items(3)[0].number(), items(3)[1].number(), items(3)[2].number()}; }
  Vec3 direction() const {
    if (vector().norm() < 1e-6) fail("an axis cannot be zero");
    return vector().normalized();
  }
  AngleRange range() const {
    const Vec2 ends = pair();
    if (ends[0] < -180 || ends[0] >= ends[1] || ends[1] > 180)
      fail("a range is two rising angles within 180 degrees of 0");
    return {radians(ends[0]), radians(ends[1])};
  }

  double amount(const char* key) const {
    const double value = has(key) ? (*this)[key].number() : 0;
    if (value < 0) (*this)[key].fail(fmt::format("`{}` cannot be negative", key));
    return value;
  }
  Vec3 vector_or_zero(const char* key) const {
    return has(key) ? (*this)[key].vector() : Vec3::Zero();
  }
  std::vector<TomlValue> list(const char* key) const {
    return has(key) ? (*this)[key].items() : std::vector<TomlValue>();
  }

 private:
  // No length, angle or weight is larger.
  static constexpr double kLargest = 1e3;

  const TomlFile* file_;
  const toml::node* node_;
};

}  // namespace sinew::formats
