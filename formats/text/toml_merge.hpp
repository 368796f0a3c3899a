#pragma once

#include <string>
#include <vector>

#include "formats/text/toml_edit.hpp"

namespace sinew::formats {

// Carries a program's changes into a TOML text that a person may have edited, so that their
// comments, layout and own keys stay. The changes are given as two tables in the program's own
// form: what it read, and what it would write. A value that is the same in both is left as typed.
class TomlMerge {
 public:
  // `written` holds every node that is passed as `after`. Both must outlive this.
  TomlMerge(const TomlText& typed, const TomlText& written);

  // `table` is one of `typed`. Tables in a list are matched by their `name`.
  void update(const toml::table& table, const toml::table& before, const toml::table& after);
  // Turns the key's lines into comments.
  void comment_out(const toml::table& table, std::string_view key);
  void append(const std::string& tables);

  // Throws std::invalid_argument if the result would not be TOML.
  std::string text() const;

 private:
  struct Span {
    std::size_t from = 0;
    std::size_t to = 0;
  };
  struct Edit {
    Span span;
    std::string with;
  };

  Span span_of(const toml::source_region& region) const;
  std::size_t line_start(std::size_t at) const;
  std::size_t line_end(std::size_t at) const;
  // npos if something else comes first.
  std::size_t comma_after(std::size_t at) const;
  std::string written_text(const toml::node& node) const;
  std::string comments_in(Span span) const;
  bool is_section(const toml::node& node) const;
  bool has_header(const toml::table& table) const;
  bool is_within_braces(const toml::node& node) const;

  void update_value(const toml::node& typed, const toml::node* before, const toml::node& after);
  void update_list(const toml::array& typed, const toml::array* before, const toml::array& after);
  void add_item(const toml::array& typed, const toml::node& item);
  void add_key(const toml::table& table, std::string_view key, const toml::node& value,
               const toml::node* last_kept);
  void remove_key(const toml::table& table, std::string_view key);
  void remove_item(Span span);
  void comment_out(const toml::node& node);

  const TomlText& typed_;
  const TomlText& written_;
  std::vector<Edit> edits_;
  std::string appended_;
};

// The same for whole files.
std::string merge_toml(const std::string& typed, const std::string& before,
                       const std::string& after);

}  // namespace sinew::formats
