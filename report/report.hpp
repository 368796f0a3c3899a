#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace sinew::report {

using Json = nlohmann::ordered_json;

// Part of a report's HTML page. `html` is trusted: it has already escaped any user's text.
struct ReportSection {
  std::string heading;
  std::string html;
};

// Does nothing for an empty path. A page shows the figures as tables, then the sections.
void write_report(const std::filesystem::path& path, const std::string& title, const Json& figures,
                  const std::vector<ReportSection>& sections = {});

// Indented, and valid even where a name from a file is not UTF-8.
std::string json_text(const Json& json);

std::string escape_html(std::string_view text);

}  // namespace sinew::report
