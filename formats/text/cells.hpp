#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sinew::formats {

// The first of tab, semicolon, comma and bar that a line of titles has; else a space, which stands
// for any run of blanks.
char separator_of(std::string_view titles);

// Trimmed, and without the quotes that a spreadsheet puts around a cell.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

// A cell as UTF-8 text, with each doubled quote single again.
std::string cell_text(std::string_view cell);

// The cell that reads back as this text, between tabs.
std::string text_cell(std::string_view text);

// The same between commas. Text that a spreadsheet would run as a formula gets an apostrophe first.
std::string csv_cell(std::string_view text);

}  // namespace sinew::formats
