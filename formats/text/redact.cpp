#include "formats/text/redact.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <vector>

namespace sinew::formats {
namespace {

constexpr std::string_view kRedacted = "***";
constexpr std::string_view kDecimalDigits = "0123456789";
constexpr std::size_t kNotFound = std::string_view::npos;

// The start of the text, while it has only letters, digits and `others`.
std::string_view leading_name(std::string_view text, std::string_view others) {
  const auto* const end = std::ranges::find_if(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) == 0 &&
           others.find(letter) == kNotFound;
  });
  return {text.begin(), end};
}

std::string_view first_element(std::string_view pipeline) {
  pipeline.remove_prefix(std::min(pipeline.find_first_not_of(" \t\n("), pipeline.size()));
  return leading_name(pipeline, "-_");
}

// GStreamer numbers the elements of a kind.
std::string_view without_number(std::string_view name) {
  return name.substr(0, name.find_last_not_of(kDecimalDigits) + 1);
}

// A word counts as an element only after a "!" that stands alone, as one may be in a password.
std::set<std::string, std::less<>> names_in_pipeline(std::string_view pipeline) {
  std::set<std::string, std::less<>> names;
  std::istringstream words{std::string(pipeline)};
  bool starts_element = true;
  for (std::string word; words >> word; starts_element = word == "!") {
    const std::string_view name = leading_name(word, "-_");
    if (starts_element || word[name.size()] == '=') names.emplace(without_number(name));
  }
  return names;
}

// Where the word with a path or a URL begins, if the clause has one.
std::size_t place_in(std::string_view clause) {
  for (std::size_t slash = clause.find('/'); slash != kNotFound;
       slash = clause.find('/', slash + 1)) {
    const std::size_t word = clause.find_last_of(" (\"'[", slash) + 1;
    const std::string_view before = clause.substr(word, slash - word);
    if (before.ends_with(':') || before.find_first_not_of('.') == kNotFound) return word;
  }
  // A relative path is the whole clause, unlike the slash of "I/O error" or "3 m/s".
  const std::size_t slash = clause.rfind('/');
  if (slash == kNotFound) return kNotFound;
  const std::size_t dot = clause.rfind('.');
  const bool has_extension = dot != kNotFound && dot > slash && dot + 1 < clause.size() &&
                             clause.find(' ', dot) == kNotFound;
  return has_extension || clause.find(' ') == kNotFound ? 0 : kNotFound;
}

std::vector<std::string_view> clauses_of(std::string_view message) {
  std::vector<std::string_view> clauses;
  for (std::size_t end = message.find(": "); end != kNotFound; end = message.find(": ")) {
    clauses.push_back(message.substr(0, end));
    message.remove_prefix(end + 2);
  }
  clauses.push_back(message);
  return clauses;
}

}  // namespace

std::string redacted_url(std::string_view url) {
  const std::string_view scheme = leading_name(url, "+-");
  if (!url.substr(scheme.size()).starts_with("://")) return std::string(kRedacted);
  const std::string start = std::string(scheme) + "://";
  std::string_view rest = url.substr(start.size());
  if (const std::size_t at = rest.rfind('@'); at != kNotFound) {
    // Either the password has a slash, or the query an @: no part is surely the host.
    if (rest.find_first_of("/?#") < at) return start + std::string(kRedacted);
    rest.remove_prefix(at + 1);
  }
  const std::string_view host = leading_name(rest, rest.starts_with('[') ? "[]:." : "-_.");
  rest.remove_prefix(host.size());
  const std::string_view port = rest.starts_with(':') ? leading_name(rest.substr(1), "") : "";
  const bool has_port = !port.empty() && port.find_first_not_of(kDecimalDigits) == kNotFound;
  return start + std::string(host) + (has_port ? ":" + std::string(port) : "");
}

std::string redacted_pipeline(std::string_view pipeline) {
  return "the " + std::string(first_element(pipeline)) + " pipeline";
}

std::string redacted_pipeline_error(std::string_view message, std::string_view pipeline) {
  const auto names = names_in_pipeline(pipeline);
  std::string kept;
  std::istringstream words{std::string(message)};
  for (std::string word; words >> word; kept += word) {
    if (!kept.empty()) kept += ' ';
    const std::size_t open = word.find('"');
    const std::size_t close = word.rfind('"');
    const bool is_name =
        open < close &&
        names.contains(without_number(std::string_view(word).substr(open + 1, close - open - 1)));
    const bool is_plain = word.find_first_of("\"/=@") == kNotFound && !word.starts_with('\'') &&
                          static_cast<unsigned char>(word.front()) < 0x80;
    if (!is_name && !is_plain) return kept + std::string(kRedacted);
  }
  return kept;
}

std::string without_places(std::string_view message) {
  // A pipeline may have ": " in a value, and what GStreamer said of it may quote any part of it.
  if (const std::size_t link = message.find(" ! "); link != kNotFound) {
    const std::size_t before = message.rfind(": ", std::min(link, message.find('=')));
    return std::string(message.substr(0, before == kNotFound ? 0 : before + 2)) +
           std::string(kRedacted);
  }
  const std::vector<std::string_view> clauses = clauses_of(message);
  const auto has_place = [](std::string_view clause) { return place_in(clause) != kNotFound; };
  const auto first = std::ranges::find_if(clauses, has_place);
  if (first == clauses.end()) return std::string(message);
  const std::string kept(message.begin(), first->begin() + place_in(*first));
  const auto last =
      std::prev(std::ranges::find_if(clauses.rbegin(), clauses.rend(), has_place).base());
  if (const auto cause = std::next(last); cause != clauses.end()) {
    return kept + std::string(cause->begin(), message.end());
  }
  const std::size_t remedy = last->find("; ", last->rfind('/'));
  return kept + std::string(kRedacted) + std::string(last->substr(std::min(remedy, last->size())));
}

}  // namespace sinew::formats
