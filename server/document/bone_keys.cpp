// What dragging a bone in the picture does to an edit file.

#include "core/body/skeleton_template.hpp"
#include "core/humanoid/body_joints.hpp"
#include "core/math/rotation.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/physique.hpp"
#include "formats/text/toml_file.hpp"
#include "proto/body_messages.hpp"
#include "server/document/edit_views.hpp"

namespace sinew::server {
namespace {

// A new key has keys of no change this far to either side.
constexpr double kKeyReachS = 0.5;

// Another drag at the same moment adds to the same entry.
void reach_by(formats::TomlText& text, const pipeline::edits::Film& film,
              const v1::MoveLimb& asked) {
  const pipeline::edits::Script& script = film.script;
  const double time_s = film.action_s(asked.frame());
  Vec3 offset = proto::unpack(asked.by());
  for (std::size_t i = 0; text.at("ik")[i]; ++i) {
    const auto entry = text.at("ik")[i];
    const auto is_now = [&](std::size_t end) {
      return std::abs(entry["during"][end].value_or(HUGE_VAL) - time_s) < 0.5 / script.rate;
    };
    if (entry["joint"] != asked.joint() ||
        entry["actor"].value_or(script.roles[0].name) != asked.actor() ||
        !entry["offset"].is_array() || !is_now(0) || !is_now(1))
      continue;
    for (int axis = 0; axis < 3; ++axis) offset[axis] += entry["offset"][axis].value_or(0.0);
    text.set(fmt::format("ik[{}].offset", i), formats::toml_numbers({offset.data(), 3}));
    return;
  }
  text.append(fmt::format(
      "[[ik]]\nactor = {0}\njoint = {1}\noffset = {2}\nduring = [{3}, {3}]\nfade = 0.5\n",
      formats::toml_string(asked.actor()), formats::toml_string(asked.joint()),
      formats::toml_numbers({offset.data(), 3}), formats::toml_number(time_s)));
}

// A character's joint in one frame of the film.
class PickedBone {
 public:
  PickedBone(const pipeline::edits::Film& film, const std::string& actor, const std::string& name,
             std::uint32_t frame)
      : film_(film),
        index_(role_named(film, actor)),
        role_(film.script.roles[index_]),
        character_(role_.file->character),
        frame_(std::min<std::size_t>(frame, film.frames.size() - 1)),
        pose_(film.played(film.players[index_], frame_).pose),
        joint_(character_.bones.contains(name) ? character_.bones.at(name)
                                               : character_.skeleton.index_of(name)) {}

  // Its HumanIK name, if it has one.
  std::string name() const {
    const auto mapped = std::ranges::find(character_.bones, joint_, &BoneMap::value_type::second);
    return mapped == character_.bones.end() ? character_.skeleton[joint_].name : mapped->first;
  }

  void pick_parent() {
    if (parent() == kNoJoint) throw std::invalid_argument("that bone can be turned, but not moved");
    joint_ = parent();
  }

  Vec3 place() const { return world_from_joint(character_.skeleton, pose_, joint_).translation; }

  // By a rotation in the world.
  void turn(formats::TomlText& text, const Vec3& by) const {
    const Quat change = exp_rotation(layer_axes().conjugate() * by);
    key(text, "rotation", [&](const Vec3& was) -> Vec3 {
      return log_rotation(change * exp_rotation(radians(1) * was)) / radians(1);
    });
  }

  void shift(formats::TomlText& text, const Vec3& by) const {
    key(text, "position", [&](const Vec3& was) -> Vec3 { return was + by; });
  }

 private:
  JointIndex parent() const { return character_.skeleton[joint_].parent; }

  // Those in which its layer's rotations are given: its parent's, on the actor if that has it.
  Quat layer_axes() const {
    const Skeleton& actor = role_.motion.skeleton;
    if (const std::optional<JointIndex> own = without_fingers(actor).find(name())) {
      const std::size_t f = std::lround(film_.action_s(frame_) * film_.script.rate);
      const Pose& pose = role_.motion.frames[std::min(f, role_.motion.frames.size() - 1)].pose;
      return world_from_joint(actor, pose, *own).rotation * pose.rotations[*own].conjugate();
    }
    if (parent() == kNoJoint) return Quat::Identity();
    return world_from_joint(character_.skeleton, pose_, parent()).rotation *
           Physique(character_).straight[parent()].rotation.conjugate();
  }

  // The last layer of this joint that does nothing but add its keys of that kind.
  const formats::FileCurve* curve_in(const formats::TomlText& text, const std::string& kind) const {
    const formats::FileCurve* found = nullptr;
    for (const formats::FileCurve& curve : film_.script.curves) {
      if (!curve.path.starts_with("layer[") || !curve.path.ends_with("]." + kind)) continue;
      const auto layer = text.at(curve.path.substr(0, curve.path.find('.')));
      if (layer["joint"] == name() &&
          layer["actor"].value_or(film_.script.roles[0].name) == role_.name &&
          layer["mode"].value_or(std::string("add")) == "add" && !layer["weight"] &&
          !layer["during"])
        found = &curve;
    }
    return found;
  }

  void key(formats::TomlText& text, const std::string& kind,
           const std::function<Vec3(const Vec3&)>& changed) const {
    const double time_s = film_.action_s(frame_);
    const auto pair = [](double at_s, const Vec3& value) {
      return fmt::format("[{}, {}]", formats::toml_number(at_s),
                         formats::toml_numbers({value.data(), 3}));
    };
    const formats::FileCurve* curve = curve_in(text, kind);
    if (curve == nullptr) {
      text.append(fmt::format("[[layer]]\nactor = {}\njoint = {}\n{}.keys = [{}, {}, {}]\n",
                              formats::toml_string(role_.name), formats::toml_string(name()), kind,
                              pair(time_s - kKeyReachS, Vec3::Zero()),
                              pair(time_s, changed(Vec3::Zero())),
                              pair(time_s + kKeyReachS, Vec3::Zero())));
      return;
    }
    const std::string list = curve->path + ".keys";
    const std::vector<CurveKey>& keys = curve->curve.keys();
    const Vec3 was(shown_value(*curve, time_s).data());
    const Vec3 value = changed(was);
    const double near_s = 0.5 / film_.script.rate;
    const std::size_t next =
        std::ranges::lower_bound(keys, time_s - near_s, {}, &CurveKey::time_s) - keys.begin();
    const bool is_there = next < keys.size() && keys[next].time_s <= time_s + near_s;
    // From the last to the first, so that the places stay right. What lies beyond stays as it was.
    const std::size_t after = next + (is_there ? 1 : 0);
    if (after == keys.size() || keys[after].time_s > time_s + 2 * kKeyReachS)
      text.insert(list, after,
                  pair(time_s + kKeyReachS, Vec3(shown_value(*curve, time_s + kKeyReachS).data())));
    const std::string own = fmt::format("{}[{}]", list, next);
    if (is_there) {
      text.set(own + (text.at(own).is_array() ? "[1]" : ".value"),
               formats::toml_numbers({value.data(), 3}));
    } else {
      text.insert(list, next, pair(time_s, value));
    }
    if (next == 0 || keys[next - 1].time_s < time_s - 2 * kKeyReachS)
      text.insert(list, next,
                  pair(time_s - kKeyReachS, Vec3(shown_value(*curve, time_s - kKeyReachS).data())));
  }

  const pipeline::edits::Film& film_;
  std::size_t index_;
  const pipeline::edits::Role& role_;
  const Character& character_;
  std::size_t frame_;
  Pose pose_;
  JointIndex joint_;
};

}  // namespace

void turn_bone(formats::TomlText& text, const pipeline::edits::Film& film,
               const v1::TurnBone& asked) {
  PickedBone(film, asked.actor(), asked.joint(), asked.frame())
      .turn(text, proto::unpack(asked.by()));
}

void move_limb(formats::TomlText& text, const pipeline::edits::Film& film,
               const v1::MoveLimb& asked) {
  PickedBone bone(film, asked.actor(), asked.joint(), asked.frame());
  const Vec3 by = proto::unpack(asked.by());
  if (bone.name() == "Hips") {
    bone.shift(text, by);
  } else if (limb_ends(film.script.roles[role_named(film, asked.actor())].file->character)
                 .contains(asked.joint())) {
    reach_by(text, film, asked);
  } else {
    const Vec3 place = bone.place();
    bone.pick_parent();
    const Vec3 lever = place - bone.place();
    bone.turn(text, log_rotation(shortest_arc(lever, lever + by)));
  }
}

}  // namespace sinew::server
