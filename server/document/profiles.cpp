#include "server/document/profiles.hpp"

#include "formats/character/bones/profile.hpp"
#include "formats/text/toml_edit.hpp"

namespace sinew::server {
namespace {

struct ProfileSlider {
  const char* path;
  const char* label;
  double usual, least, most;
};

// The ranges are those that are of use, and are narrower than a file may have.
constexpr auto kProfileSliders = std::to_array<ProfileSlider>({
    {"stance_width", "Stance width", 0, -0.2, 0.4},
    {"arm_spacing", "Arm spacing", 0, -20, 45},
    {"reach", "Reach", 0, 0, 1},
    {"sole_height", "Sole height", 0, -0.1, 0.1},
    {"contacts.ground", "Ground", 1, 0, 1},
    {"contacts.self", "Own body", 1, 0, 1},
    {"contacts.props", "Props", 1, 0, 1},
    {"contacts.actors", "Other actors", 1, 0, 1},
});
constexpr std::array kOffsetBones{"Spine",        "Neck",          "Head",
                                  "LeftShoulder", "RightShoulder", "LeftHand",
                                  "RightHand",    "LeftFoot",      "RightFoot"};
constexpr double kWidestOffset = 45;

v1::Parameter& add_slider(v1::Document& document, const std::string& path, const char* label,
                          double least, double most) {
  v1::Parameter& slider = *document.add_profile();
  slider.set_path(path);
  slider.set_group(path.find('.') == std::string::npos ? "" : path.substr(0, path.find('.')));
  slider.set_label(label);
  slider.set_least(least);
  slider.set_most(most);
  return slider;
}

}  // namespace

pipeline::edits::DraftProfiles profiles_in(const BoneTexts& texts) {
  pipeline::edits::DraftProfiles profiles;
  for (const auto& [path, text] : texts) profiles[path] = formats::read_profile({path, text});
  return profiles;
}

void describe_profile(const std::string& text, v1::Document& document) {
  const formats::TomlText file(text);
  const auto profile = file.at("profile");
  for (const auto& [path, label, usual, least, most] : kProfileSliders)
    add_slider(document, path, label, least, most).add_value(profile.at_path(path).value_or(usual));
  for (const char* bone : kOffsetBones) {
    v1::Parameter& slider =
        add_slider(document, std::string("offsets.") + bone, bone, -kWidestOffset, kWidestOffset);
    for (int axis = 0; axis < 3; ++axis)
      slider.add_value(profile["offsets"][bone][axis].value_or(0.0));
  }
  v1::Setting& hand = *document.add_settings();
  hand.set_path("hand");
  hand.set_group("profile");
  hand.set_label("Hands");
  hand.set_chosen(profile["hand"].value_or(profile["hand"] ? "its own" : "relaxed"));
  for (const auto& [name, pose] : formats::named_hand_poses()) {
    hand.add_choices(name);
    hand.add_values(formats::toml_string(name));
  }
}

std::string with_profile_value(const std::string& text, const v1::SetValue& asked) {
  formats::TomlText file(text);
  if (!file.at("profile")) file.append("[profile]\n");
  const std::string path = "profile." + asked.path();
  const std::string table = path.substr(0, path.rfind('.'));
  if (!file.at(table)) file.set(table, "{}");
  file.set(path, asked.value());
  return file.text();
}

}  // namespace sinew::server
