#pragma once

#include <toml++/toml.h>

#include <span>
#include <string>
#include <vector>

namespace sinew::formats {

// Changes a TOML text in place, so that a person's comments and layout stay. A path is as in
// "layer[2].rotation.keys[0]". Each throws std::invalid_argument for a path that leads nowhere.
class TomlText {
 public:
  explicit TomlText(std::string text);

  const std::string& text() const { return text_; }
  const toml::table& table() const { return table_; }
  toml::node_view<const toml::node> at(const std::string& path) const {
    return std::as_const(table_).at_path(path);
  }
  // As it is written.
  std::string source(const std::string& path) const;
  // The byte of the text that a node's place is at.
  std::size_t offset(const toml::source_position& position) const;

  // Replaces a value, or adds its key to the table that it belongs in. One at the top goes after
  // `version`.
  void set(const std::string& path, const std::string& value);
  void insert(const std::string& list, std::size_t index, const std::string& value);
  // At the end of a key that may be absent, one value or a list.
  void add_to_list(const std::string& path, const std::string& value);
  void erase(const std::string& list, std::size_t index);
  // Takes out a key and its value, or a whole table of a list such as "layer[2]". Does nothing if
  // it is not there.
  void remove(const std::string& path);
  // After an empty line.
  void append(const std::string& tables);

 private:
  const toml::node& node(const std::string& path) const;
  std::size_t line_end(std::size_t byte) const;
  // Past the last thing in it.
  std::size_t end_of(const toml::node& value) const;
  void replace(std::size_t from, std::size_t to, const std::string& with);

  std::string text_;
  toml::table table_;
  std::vector<std::size_t> line_starts_;
};

// To four decimals. Several are a list.
std::string toml_numbers(std::span<const double> numbers);
inline std::string toml_number(double number) { return toml_numbers({&number, 1}); }

}  // namespace sinew::formats
