#include "formats/text/toml_keys.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <vector>

#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// The letters that are added, dropped, changed or swapped with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      cost[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::optional<std::string_view> likely_key(std::string_view key,
                                           std::span<const std::string_view> known) {
  std::optional<std::string_view> best;
  std::size_t least = 3;
  for (const std::string_view candidate : known) {
    // Two slips would turn most short words into each other.
    const std::size_t allowed = std::min<std::size_t>(candidate.size() / 3, 2);
    if (key.size() > candidate.size() + allowed) continue;
    const std::size_t distance = edit_distance(lower_case(key), lower_case(candidate));
    if (distance > allowed || distance >= least) continue;
    least = distance;
    best = candidate;
  }
  return best;
}

std::string key_hint(std::string_view key, std::span<const std::string_view> known) {
  const auto likely = likely_key(key, known);
  return likely && likely != key ? "; did you mean " + std::string(*likely) + "?" : "";
}

void warn_once(const std::string& line) {
  constexpr std::size_t kMostRemembered = 1000;
  static std::mutex mutex;
  static std::set<std::string> said;
  const std::scoped_lock lock(mutex);
  if (said.size() > kMostRemembered) said.clear();
  if (said.insert(line).second) spdlog::warn("{}", line);
}

void warn_at_line(const std::filesystem::path& path, const toml::source_region& place,
                  const std::string& text) {
  warn_once(fmt::format("{}: line {}: {}", path.string(), place.begin.line, text));
}

void warn_of_misspelt_keys(const std::filesystem::path& path, const toml::table& table,
                           std::span<const std::string_view> known) {
  for (const auto& [key, value] : table) {
    const auto likely = likely_key(key, known);
    if (!likely || table.contains(*likely)) continue;
    warn_at_line(path, key.source(), excerpt(key) + " is ignored" + key_hint(key, known));
  }
}

}  // namespace sinew::formats
