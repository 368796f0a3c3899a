#include "core/fit/point_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <regex>

namespace sinew::inline core {
namespace {

bool has_computed_name(std::string_view name) {
  static const std::regex computed(
      // Plug-in Gait's segment frames and joint centres
      "(PEL|HED|TRX|[LR](FE|TI|FO|TO|CL|HU|RA|HN))[OALP]|[LR][A-Z]JC"
      // Motion Analysis' virtual points
      "|V(MID|PEL|[LR](HI|KN|AN|HA|TO|HE))|V_.*"
      // Results of a model
      "|.*(Angles?|Force|Moment|Power|GRF)|Cent(re|er)OfMass.*",
      std::regex::optimize);
  // A longer name is none of these, and std::regex recurses on each letter.
  return name.size() < 64 && std::regex_match(name.begin(), name.end(), computed);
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
  for (std::size_t m = 0; m < take.names.size(); ++m) {
    const std::string& name = take.names[m];
    const auto same_name = [&](std::size_t other) { return take.names[other] == name; };
    const bool piece = is_second_piece(name, take.names);
    if (shares[m] == 0) {
      left_out.push_back({name, LeftOut::Reason::kNeverSeen});
    } else if (is_unlabelled(name)) {
      left_out.push_back({name, LeftOut::Reason::kUnlabelled});
    } else if (std::ranges::count(model_outputs, name) > 0) {
      left_out.push_back({name, LeftOut::Reason::kModelOutput});
    } else if (has_computed_name(without_subject(name))) {
      left_out.push_back({name, LeftOut::Reason::kVirtual});
    } else if (piece || std::ranges::any_of(columns, same_name)) {
      left_out.push_back({name, LeftOut::Reason::kRepeatedName});
    } else {
      columns.push_back(m);
    }
  }
  return columns;
}

}  // namespace sinew::inline core
