#include "core/fit/point_names.hpp"
#include "core/fit/virtual_points.hpp"
#include "core/math/statistics.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

namespace sinew::inline core {
namespace {

constexpr std::size_t kVirtualSampleFrames = 150;
// The search for virtual points grows with the square of the columns.
constexpr std::size_t kMostSearchedColumns = 1000;

bool names_model_output(std::string_view name) {
  static const std::regex output(".*(Angles?|Force|Moment|Power|GRF)|Cent(re|er)OfMass.*");
  // A longer name is none of these, and std::regex recurses on each letter.
  return name.size() < 64 && std::regex_match(name.begin(), name.end(), output);
}

// Exact names first, as two that differ only in a prefix or in punctuation may be different
// markers.
std::string name_key(std::string_view name, int pass) {
  if (pass == 0) return std::string(name);
  return pass == 1 ? std::string(without_subject(name)) : plain_name(name);
}

// Vicon names a second trajectory of the marker "RBAC" "RBAC-1". Some sets number their markers so,
// but then there is no plain "RBAC".
bool is_second_piece(const std::string& name, const std::vector<std::string>& names) {
  const auto dash = name.find_last_not_of("0123456789");
  return dash != std::string::npos && name[dash] == '-' && dash + 1 < name.size() &&
         std::ranges::count(names, name.substr(0, dash)) > 0;
}

}  // namespace

const char* LeftOut::reason_text() const {
  constexpr std::array kTexts{"never seen",    "unlabelled",
                              "model output",  "virtual",
                              "repeated name", "copy of another marker",
                              "not on a body", "not in the saved actor"};
  return kTexts.at(static_cast<std::size_t>(reason));
}

std::string_view subject_of(std::string_view name) {
  const auto colon = name.rfind(':');
  return colon == std::string_view::npos ? "" : name.substr(0, colon);
}

std::string_view without_subject(std::string_view name) { return name.substr(name.rfind(':') + 1); }

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const unsigned char letter : without_subject(name)) {
    if (letter > 127 || std::isalnum(letter) != 0) plain += static_cast<char>(std::toupper(letter));
  }
  return plain;
}

bool is_unlabelled(std::string_view name) {
  return without_subject(name).starts_with('*') || plain_name(name).empty() ||
         plain_name(name).starts_with("UNLABEL");
}

std::vector<std::size_t> measured_columns(const MarkerTake& take,
                                          const std::vector<std::string>& model_outputs,
                                          std::vector<LeftOut>& left_out) {
  const std::vector<double> shares = seen_shares(take);
  std::vector<std::size_t> columns;
  std::vector<std::optional<LeftOut::Reason>> reasons(take.names.size());
  for (std::size_t m = 0; m < take.names.size(); ++m) {
    const std::string& name = take.names[m];
    const auto same_name = [&](std::size_t other) { return take.names[other] == name; };
    const bool piece = is_second_piece(name, take.names);
    if (shares[m] == 0) {
      reasons[m] = LeftOut::Reason::kNeverSeen;
    } else if (is_unlabelled(name)) {
      reasons[m] = LeftOut::Reason::kUnlabelled;
    } else if (std::ranges::count(model_outputs, name) > 0 ||
               names_model_output(without_subject(name))) {
      reasons[m] = LeftOut::Reason::kModelOutput;
    } else if (piece || std::ranges::any_of(columns, same_name)) {
      reasons[m] = LeftOut::Reason::kRepeatedName;
    } else {
      columns.push_back(m);
    }
  }
  if (columns.size() <= kMostSearchedColumns) {
    const std::vector<bool> computed = find_virtual_points(select_markers(
        select_frames(take, spaced_indices(take.frame_count, kVirtualSampleFrames)), columns));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (computed[i]) reasons[columns[i]] = LeftOut::Reason::kVirtual;
    }
  }
  for (std::size_t m = 0; m < reasons.size(); ++m) {
    if (reasons[m]) left_out.push_back({take.names[m], *reasons[m]});
  }
  std::erase_if(columns, [&](std::size_t m) { return reasons[m].has_value(); });
  return columns;
}

std::vector<std::optional<std::size_t>> match_markers(const std::vector<WornMarker>& markers,
                                                      const std::vector<std::string>& names) {
  std::vector<std::optional<std::size_t>> columns(markers.size());
  std::vector<bool> taken(names.size());
  for (int pass = 0; pass < 3; ++pass) {
    std::vector<std::string> keys;
    keys.reserve(names.size());
    for (const std::string& name : names) keys.push_back(name_key(name, pass));
    for (std::size_t m = 0; m < markers.size(); ++m) {
      const std::string wanted = name_key(markers[m].name, pass);
      for (std::size_t c = 0; c < names.size() && !columns[m]; ++c) {
        if (taken[c] || keys[c] != wanted) continue;
        columns[m] = c;
        taken[c] = true;
      }
    }
  }
  return columns;
}

}  // namespace sinew::inline core
