#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/c3d/numbers.hpp"

namespace sinew::c3d {

// A file's parameter section. Keys are in lower case: "point:labels".
class Parameters {
 public:
  // Keeps the records before the first one that is broken, since real files end in many ways.
  Parameters(std::string_view section, Processor processor);

  // A 16-bit value is taken as unsigned.
  std::optional<double> number(const std::string& key, std::size_t index = 0) const;
  // Trimmed and in UTF-8. A list goes on in KEY2, KEY3 and so on.
  std::vector<std::string> texts(const std::string& key) const;
  // The first of texts(), or an empty one.
  std::string text(const std::string& key) const;

 private:
  struct Value {
    // Bytes in an element; -1 for text.
    int type = 0;
    std::vector<std::size_t> dimensions;
    std::string data;
  };

  static std::optional<Value> parse_value(std::string_view record);

  Processor processor_;
  std::map<std::string, Value> values_;
};

// Builds a parameter section. Each parameter joins the group that was opened last.
class ParameterWriter {
 public:
  void open_group(std::string_view name);
  void add_word(std::string_view name, std::size_t word);
  // As two words, the low one first.
  void add_long(std::string_view name, std::size_t value);
  void add_float(std::string_view name, double value);
  void add_text(std::string_view name, std::string_view text);
  // None may be longer than 255 bytes.
  void add_texts(std::string_view name, const std::vector<std::string>& texts);

  // In whole blocks.
  std::string section() const;

 private:
  void add_record(int id, std::string_view name, const std::string& content);
  void add_value(std::string_view name, int type, std::initializer_list<std::size_t> dimensions,
                 std::string_view data);

  std::string records_;
  int group_ = 0;
};

}  // namespace sinew::c3d
