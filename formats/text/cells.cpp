#include "formats/text/cells.hpp"

#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

// Where the quote that opens `text` is closed.
std::size_t closing_quote(std::string_view text) {
  std::size_t end = text.find('"', 1);
  while (end != std::string_view::npos && text.substr(end).starts_with("\"\"")) {
    end = text.find('"', end + 2);
  }
  return end;
}

}  // namespace

char separator_of(std::string_view titles) {
  for (const char separator : {'\t', ';', ',', '|'}) {
    if (titles.find(separator) != std::string_view::npos) return separator;
  }
  return ' ';
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  constexpr std::size_t kNone = std::string_view::npos;
  cells.clear();
  if (separator == ' ') {
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) cells.push_back(word);
    return;
  }
  for (std::size_t end = 0; end != kNone; line.remove_prefix(end + 1)) {
    while (line.starts_with(' ')) line.remove_prefix(1);
    const std::size_t quote = line.starts_with('"') ? closing_quote(line) : kNone;
    end = line.find(separator, quote == kNone ? 0 : quote);
    std::string_view cell = trimmed(line.substr(0, end));
    if (quote != kNone && quote + 1 == cell.size()) cell = trimmed(cell.substr(1, quote - 1));
    cells.push_back(cell);
  }
}

std::string cell_text(std::string_view cell) {
  std::string text;
  for (std::size_t i = 0; i < cell.size(); i += cell.substr(i).starts_with("\"\"") ? 2 : 1) {
    text += cell[i];
  }
  return platform::as_utf8(text);
}

std::string text_cell(std::string_view text) {
  if (text.find('"') == std::string_view::npos) return on_one_line(text);
  std::string cell = "\"";
  for (const char letter : on_one_line(text)) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string csv_cell(std::string_view text) {
  const bool is_formula = trimmed(text).find_first_of("=+-@") == 0;
  const std::string cell = text_cell((is_formula ? "'" : "") + std::string(text));
  const bool needs_quotes = !cell.starts_with('"') && cell.find_first_of(",;") != std::string::npos;
  return needs_quotes ? '"' + cell + '"' : cell;
}

}  // namespace sinew::formats
