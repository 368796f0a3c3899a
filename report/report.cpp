#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/file.hpp"

namespace sinew::report {
namespace {

constexpr std::string_view kPageStyle =
    "body{font:15px/1.45 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;"
    "color:#1d2430}table{border-collapse:collapse}td,th{padding:.15rem 1rem .15rem 0;"
    "text-align:left;vertical-align:top;border-bottom:1px solid #e4e7ec}svg{max-width:100%}"
    "svg text{font:11px system-ui,sans-serif;fill:#475467}";

std::string html_of(const Json& value);

// Objects with the same keys make the rows of one table.
std::string html_rows(const Json& rows) {
  std::string html = "<table><tr>";
  for (const auto& cell : rows.front().items()) html += "<th>" + escape_html(cell.key()) + "</th>";
  for (const Json& row : rows) {
    html += "</tr><tr>";
    for (const Json& cell : row) html += "<td>" + html_of(cell) + "</td>";
  }
  return html + "</tr></table>";
}

bool is_row(const Json& value) {
  return value.is_object() && std::ranges::all_of(value, [](const Json& cell) {
           return cell.is_primitive() ||
                  (cell.is_array() && std::ranges::all_of(cell, &Json::is_string));
         });
}

std::string html_of(const Json& value) {
  if (value.is_string()) return escape_html(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{:.5g}", value.get<double>());
  if (value.is_null()) return "–";
  if (value.is_primitive()) return value.dump();
  if (value.empty()) return "none";
  std::string html;
  if (value.is_object()) {
    for (const auto& entry : value.items()) {
      html += "<tr><th>" + escape_html(entry.key()) + "</th><td>" + html_of(entry.value()) +
              "</td></tr>";
    }
    return "<table>" + html + "</table>";
  }
  if (std::ranges::all_of(value, is_row)) return html_rows(value);
  for (const Json& element : value) {
    html += (html.empty() || element.is_structured() ? "" : ", ") + html_of(element);
  }
  return html;
}

}  // namespace

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return escaped;
}

void write_report(const std::filesystem::path& path, const std::string& title, const Json& figures,
                  const std::vector<ReportSection>& sections) {
  if (path.empty()) return;
  if (formats::extension_of(path) == ".json") {
    formats::write_file(path, json_text(figures));
    return;
  }
  std::string page = fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{0}</title>"
      "<style>{1}</style>\n<h1>{0}</h1>\n{2}\n",
      escape_html(title), kPageStyle, html_of(figures));
  for (const ReportSection& section : sections) {
    page += fmt::format("<h2>{}</h2>\n{}\n", escape_html(section.heading), section.html);
  }
  formats::write_file(path, page + "</html>\n");
}

}  // namespace sinew::report
