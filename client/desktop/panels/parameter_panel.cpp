#include "client/desktop/panels/parameter_panel.hpp"

#include <fmt/ranges.h>

#include <set>

#include "client/desktop/widgets.hpp"

namespace sinew::client {
namespace {

constexpr float kParameterLabelWidth = 116;
// A file with more starts with its groups closed.
constexpr std::size_t kMostOpenGroups = 6;

v1::Change change_of_value(const std::string& path, const std::string& value, bool of_profile) {
  v1::Change change;
  v1::SetValue& asked = of_profile ? *change.mutable_set_profile() : *change.mutable_set_value();
  asked.set_path(path);
  asked.set_value(value);
  return change;
}

void show_parameter_label(const std::string& label) {
  ImGui::AlignTextToFramePadding();
  show_text(label.size() > 13 ? "…" + label.substr(label.size() - 12) : label, kDimColour);
  show_tip(label);
  ImGui::SameLine(kParameterLabelWidth);
}

void show_setting(Session& session, const v1::Setting& setting) {
  show_parameter_label(setting.label());
  const auto picked =
      pick_from(setting.path().c_str(), setting.chosen(), setting.choices(), kWholeWidth);
  for (int i = 0; i < std::min(setting.choices_size(), setting.values_size()); ++i) {
    if (picked == setting.choices(i))
      session.change(
          change_of_value(setting.path(), setting.values(i), setting.group() == "profile"));
  }
}

}  // namespace

void ParameterPanel::show_parameter(Session& session, const v1::Parameter& parameter,
                                    bool of_profile) {
  const int count = std::min(parameter.value_size(), 3);
  if (count == 0) return;
  const bool is_dragged =
      parameter.path() == dragged_ && (gesture_.is_on() || session.is_changing());
  std::array<double, 3> numbers = numbers_;
  if (!is_dragged) std::copy_n(parameter.value().begin(), count, numbers.begin());
  show_parameter_label(parameter.label());
  ImGui::SetNextItemWidth(kWholeWidth);
  const std::string id = "##" + parameter.path();
  const std::array range{parameter.least(), parameter.most()};
  const double largest =
      std::max({std::abs(parameter.value(0)), std::abs(parameter.value(count - 1)),
                std::abs(parameter.value(count / 2)), 1.0});
  bool edited = false;
  if (range[0] < range[1]) {
    edited = ImGui::SliderScalarN(id.c_str(), ImGuiDataType_Double, numbers.data(), count,
                                  range.data(), &range[1], range[1] > 5 ? "%.0f°" : "%.3f");
  } else {
    edited = ImGui::DragScalarN(id.c_str(), ImGuiDataType_Double, numbers.data(), count,
                                parameter.whole() ? 0.1 : largest / 200, nullptr, nullptr,
                                parameter.whole() ? "%.0f" : "%.4g");
  }
  set_landmark(parameter.path());
  if (edited && !gesture_.is_on()) gesture_.begin();
  if (edited) std::tie(dragged_, numbers_) = std::pair(parameter.path(), numbers);
  if (parameter.path() != dragged_ || !gesture_.is_on()) return;
  const std::string list = fmt::format("{:.6g}", fmt::join(std::span(numbers).first(count), ", "));
  gesture_.follow(
      session, change_of_value(dragged_, count == 1 ? list : "[" + list + "]", of_profile), true);
}

void ParameterPanel::show_group(Session& session, const std::string& group, const std::string& path,
                                bool is_open) {
  const v1::Document& document = *session.document();
  ImGui::PushStyleColor(ImGuiCol_Header, im_colour(kTextColour, 0.05));
  is_open =
      ImGui::TreeNodeEx(group.c_str(),
                        ImGuiTreeNodeFlags_CollapsingHeader | ImGuiTreeNodeFlags_AllowItemOverlap |
                            (is_open ? ImGuiTreeNodeFlags_DefaultOpen : 0),
                        "%s", group.c_str());
  ImGui::PopStyleColor();
  set_landmark(group);
  if (path.ends_with(']')) {
    ImGui::SameLine(ImGui::GetWindowContentRegionMax().x - 24);
    ImGui::PushStyleColor(ImGuiCol_Button, ImVec4());
    if (button("×##" + path)) session.change(change_of_value(path, "", false));
    ImGui::PopStyleColor();
    show_tip("Remove it");
  }
  if (!is_open) return;
  for (const v1::Setting& setting : document.settings()) {
    if (setting.group() == group) show_setting(session, setting);
  }
  for (const v1::Parameter& parameter : document.parameters()) {
    if (parameter.group() == group) show_parameter(session, parameter, false);
  }
}

void ParameterPanel::show_edits(Session& session) {
  // Each with its table's place in the file. Those with choices are the commonest work.
  std::vector<std::pair<std::string, std::string>> groups;
  std::set<std::string> known{"profile"};
  const auto note_group = [&](const auto& item) {
    if (known.insert(item.group()).second)
      groups.emplace_back(item.group(), item.path().substr(0, item.path().find('.')));
  };
  std::ranges::for_each(session.document()->settings(), note_group);
  std::ranges::for_each(session.document()->parameters(), note_group);
  for (const auto& [group, path] : groups)
    show_group(session, group, path, groups.size() <= kMostOpenGroups);
}

void ParameterPanel::show_profile(Session& session) {
  const v1::Document& document = *session.document();
  show_wrapped("For every motion on this character. It is saved in " +
               std::filesystem::path(document.profile_saves_to()).filename().string() + ".");
  for (const v1::Setting& setting : document.settings()) {
    if (setting.group() == "profile") show_setting(session, setting);
  }
  std::string group;
  for (const v1::Parameter& parameter : document.profile()) {
    if (std::exchange(group, parameter.group()) != parameter.group())
      show_heading(group == "offsets" ? "Offsets, about X, Y and Z"
                                      : "How firmly contacts are kept");
    show_parameter(session, parameter, true);
  }
}

}  // namespace sinew::client
