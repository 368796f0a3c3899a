#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace sinew::formats {

// A place in a JSON file, which may hold nothing. Asking it for what it does not hold throws a
// FileError that names the place, as in "nodes[3].scale".
class JsonField {
 public:
  // Both must outlive this and every field that comes from it.
  JsonField(const nlohmann::json& root, const std::filesystem::path& file)
      : value_(&root), file_(&file) {}

  explicit operator bool() const { return value_ != nullptr; }
  JsonField operator[](const char* key) const;

  // Of an object. One that is absent has none.
  std::vector<std::string> keys() const;

  // Of a list. One that is absent is empty.
  std::size_t size() const;
  JsonField at(std::size_t index) const;
  std::vector<JsonField> items() const;
  // The item of this list whose index `reference` holds.
  JsonField pick(const JsonField& reference) const;

  std::size_t whole(std::optional<std::size_t> if_absent = std::nullopt) const;
  std::size_t index_below(std::size_t count) const;
  // Nothing if absent or negative, which is how VRM 0.x says "none".
  std::optional<std::size_t> optional_index(std::size_t count) const;
  double number(double if_absent) const;
  // Overwrites `count` numbers, unless absent.
  void read_numbers(double* numbers, std::size_t count) const;
  std::string text() const;
  bool is_true() const;
  bool is_object() const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  JsonField below(const nlohmann::json* value, const std::string& step) const;

  const nlohmann::json* value_;
  const std::filesystem::path* file_;
  std::string place_;
};

}  // namespace sinew::formats
