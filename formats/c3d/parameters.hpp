#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/c3d/numbers.hpp"

namespace sinew::formats::c3d {

// A file's parameter section. Keys are in lower case: "point:labels".
class Parameters {
 public:
  Parameters() = default;
  // Keeps the records before the first one that is broken, since real files end in many ways.
  // Groups of one name become one, in which the first of each parameter counts.
  Parameters(std::string_view section, Processor processor);

  // A 16-bit value is taken as unsigned.
  std::optional<double> number(const std::string& key, std::size_t index = 0) const;
  std::vector<double> numbers(const std::string& key) const;
  // Trimmed and in UTF-8. A list goes on in KEY2, KEY3 and so on.
  std::vector<std::string> texts(const std::string& key) const;
  // The first of texts(), or an empty one.
  std::string text(const std::string& key) const;
  bool has(const std::string& key) const { return values_.contains(key); }

  // Each makes the parameter and its group if need be. No text may be longer than 255 bytes.
  void set_word(const std::string& key, std::size_t word);
  // As two words, the low one first.
  void set_long(const std::string& key, std::size_t value);
  void set_float(const std::string& key, double value);
  void set_text(const std::string& key, std::string_view text);
  void set_texts(const std::string& key, const std::vector<std::string>& texts);
  // A list of words or floats. Floats keep their shape if they are as many as before.
  void set_words(const std::string& key, const std::vector<double>& words);
  void set_floats(const std::string& key, const std::vector<double>& values);
  // A few words, as the one column of a table.
  void set_column(const std::string& key, const std::vector<long>& words);
  // Up to 255 pairs of floats, as the columns of a table.
  void set_pairs(const std::string& key, const std::vector<double>& values);
  void remove(const std::string& key) { values_.erase(key); }
  void remove_group(const std::string& group);

  // In whole blocks, with Intel's numbers.
  std::string section() const;

 private:
  struct Label {
    std::string name;
    std::string description;
    bool locked = false;
  };
  struct Value {
    // Bytes in an element; -1 for text.
    int type = 0;
    std::vector<std::size_t> dimensions;
    // With Intel's numbers.
    std::string data;
    Label label;
  };

  static std::optional<Value> parse_value(std::string_view record, Processor processor);
  void set(const std::string& key, Value value);

  std::map<std::string, Label> groups_;
  std::map<std::string, Value> values_;
};

}  // namespace sinew::formats::c3d
