#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/body/skeleton_template.hpp"
#include "core/cleanup/range_repair.hpp"
#include "core/text/letters.hpp"
#include "formats/character/bones/profile.hpp"
#include "formats/text/words.hpp"
#include "pipeline/edit/script.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr std::array kLayerModes{"add", "replace"};
constexpr std::array kHandSides{"left", "right", "both"};

using HandPoses = std::map<std::string, HandPose>;

std::optional<JointIndex> joint_named(const Skeleton& skeleton, const std::string& name) {
  const auto found = std::ranges::find(skeleton.joints, lower_case(name),
                                       [](const Joint& joint) { return lower_case(joint.name); });
  if (found == skeleton.joints.end()) return std::nullopt;
  return found - skeleton.joints.begin();
}

std::string joint_names(const Skeleton& skeleton) {
  return fmt::to_string(fmt::join(std::views::transform(skeleton.joints, &Joint::name), ", "));
}

// By its HumanIK name, or else by its own.
std::optional<JointIndex> bone_named(const Character& character, const std::string& name) {
  for (const auto& [bone, joint] : character.bones) {
    if (lower_case(bone) == lower_case(name)) return joint;
  }
  return joint_named(character.skeleton, name);
}

void read_layer(const formats::Entry& entry, Role& role) {
  const Skeleton body = without_fingers(role.motion.skeleton);
  const Character& character = role.file->character;
  const std::optional<JointIndex> bone = bone_named(character, entry.text("joint"));
  std::optional<JointIndex> joint = joint_named(body, entry.text("joint"));
  for (const auto& [name, mapped] : character.bones) {
    if (!joint && mapped == bone) joint = body.find(name);
  }
  if (!joint && !bone) {
    entry.fail("joint", fmt::format("`joint` is one of {}, a finger as in LeftHandIndex1, or any "
                                    "bone of the character",
                                    joint_names(body)));
  }
  if (entry.has("position") && joint != 0)
    entry.fail("position", "only Hips has a position; use an [[ik]] to move a hand or a foot");
  if (!entry.has("position") && !entry.has("rotation"))
    entry.fail("", "a layer needs a `rotation` or a `position`");
  (joint ? role.layering.layers : role.layering.details)
      .push_back({joint ? *joint : *bone, entry.choice("mode", kLayerModes, false),
                  entry.track("rotation", formats::kRotation),
                  entry.track("position", formats::kPlace), entry.weight(),
                  entry.flag("plant", true)});
}

void read_reach(const formats::Entry& entry, Role& role) {
  entry.check_choice({"position", "offset", "pin"}, true);
  const Skeleton& skeleton = role.motion.skeleton;
  // Each limb's end, and then its middle.
  std::vector<std::size_t> limbs;
  std::vector<std::string> joints;
  for (const BodyPart& part : template_of(skeleton).parts) {
    if (!part.is_limb()) continue;
    limbs.push_back(part_of(skeleton, part.end));
    for (const JointIndex j : {part.end, part.middle})
      joints.push_back(lower_case(skeleton[j].name));
  }
  std::vector<const char*> names(joints.size());
  std::ranges::transform(joints, names.begin(), &std::string::c_str);
  entry.text("joint");
  const std::size_t chosen = entry.choice("joint", names, 0UL);
  role.layering.reaches.push_back(
      {limbs[chosen / 2], entry.track("position", formats::kPlace),
       entry.track("offset", formats::kPlace),
       entry.has("pin") ? std::optional(entry.time("pin")) : std::nullopt, entry.weight(),
       chosen % 2 == 1});
}

HandPose hand_pose_in(const formats::TomlFile& file, const toml::node& node,
                      const HandPoses& named) {
  if (const auto found = named.find(lower_case(node.value_or(""))); found != named.end())
    return found->second;
  HandPose pose{};
  const toml::node_view list(node);
  for (std::size_t finger = 0; finger < pose.size(); ++finger) {
    pose[finger] = list[finger].value_or(-1.0);
    if (pose[finger] >= 0 && pose[finger] <= 1 && !list[pose.size()]) continue;
    file.fail(node,
              fmt::format("a hand's pose is one of {}, or how far each of the five fingers is "
                          "closed, from 0 to 1 and with the thumb first",
                          fmt::join(std::views::keys(named), ", ")));
  }
  return pose;
}

HandPoses read_hand_poses(const formats::Entry& top) {
  HandPoses named = formats::named_hand_poses();
  if (!top.has("hand_poses")) return named;
  if (!top.needed("hand_poses").is_table())
    top.fail("hand_poses", "this is a table, as in pinch = [0.6, 0.5, 0, 0, 0]");
  for (const auto& [name, pose] : *top.needed("hand_poses").as_table())
    named[lower_case(name.str())] =
        hand_pose_in(top.context().file, pose, formats::named_hand_poses());
  return named;
}

void read_hand(const formats::Entry& entry, const HandPoses& named, Role& role) {
  entry.check_choice({"pose", "keys"}, true);
  const formats::TomlFile& file = entry.context().file;
  animate::HandLayer hand{.weight = entry.weight()};
  if (entry.has("pose")) {
    hand.keys.push_back({0, hand_pose_in(file, entry.needed("pose"), named)});
  } else if (const toml::array* keys = entry.needed("keys").as_array()) {
    for (const toml::node& key : *keys) {
      const toml::array* pair = key.as_array();
      if (pair == nullptr || pair->size() != 2) file.fail(key, "a key is [time, pose]");
      const double time_s = entry.time_of((*pair)[0]);
      if (!hand.keys.empty() && time_s <= hand.keys.back().time_s)
        file.fail(key, "it is not later than the key before it");
      hand.keys.push_back({time_s, hand_pose_in(file, (*pair)[1], named)});
    }
  }
  if (hand.keys.empty()) entry.fail("keys", "`keys` is a list of [time, pose]");
  const std::size_t side = entry.choice("side", kHandSides, kSides.size());
  for (hand.side = 0; hand.side < kSides.size(); ++hand.side) {
    if (side == hand.side || side == kSides.size()) role.layering.hands.push_back(hand);
  }
}

void repair_joint(const formats::Entry& entry, Role& role) {
  Motion& motion = role.motion;
  const std::optional<JointIndex> joint = joint_named(motion.skeleton, entry.text("name"));
  if (!joint) entry.fail("name", "`name` is one of " + joint_names(motion.skeleton));
  entry.text("do");
  FrameRange frames{0, motion.frames.size()};
  if (entry.has("during")) {
    const auto [start_s, end_s] = entry.during();
    frames = {static_cast<std::size_t>(std::max(0.0, std::round(start_s * motion.rate))),
              static_cast<std::size_t>(std::max(0.0, std::round(end_s * motion.rate) + 1))};
  }
  cleanup::repair_joints(
      motion, std::array{cleanup::JointRepair{
                  entry.choice("do", cleanup::kRangeRepairNames, cleanup::RangeRepair::kSmooth),
                  *joint, frames, entry.number("cutoff", 0.1, 1000, cleanup::kUsualSmoothingHz)}});
}

}  // namespace

void read_layers(const formats::Entry& top, Script& script) {
  const auto role_of = [&](const formats::Entry& entry) -> Role& {
    return script.roles[role_index(entry, script)];
  };
  for (const formats::Entry& entry :
       top.tables("joint", {"actor", "name", "do", "during", "cutoff"}))
    repair_joint(entry, role_of(entry));
  for (const formats::Entry& entry : top.tables(
           "layer",
           {"actor", "joint", "mode", "rotation", "position", "weight", "during", "fade", "plant"}))
    read_layer(entry, role_of(entry));
  for (const formats::Entry& entry : top.tables(
           "ik", {"actor", "joint", "position", "offset", "pin", "weight", "during", "fade"}))
    read_reach(entry, role_of(entry));
  const HandPoses named = read_hand_poses(top);
  for (const formats::Entry& entry :
       top.tables("hand", {"actor", "side", "pose", "keys", "weight", "during", "fade"}))
    read_hand(entry, named, role_of(entry));
}

}  // namespace sinew::pipeline::edits
