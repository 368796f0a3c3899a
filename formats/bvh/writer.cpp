#include <fmt/core.h>

#include "core/body/slides.hpp"
#include "core/math/rotation.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr double kCentimetresPerMetre = 100;
// Of centimetres and of degrees. Rounding then moves a foot by less than a micrometre.
constexpr int kBvhDecimals = 5;

void append_triple(std::string& text, const Vec3& values) {
  for (const double value : values) {
    text += ' ';
    append_number(text, value, kBvhDecimals);
  }
}

void append_offset(std::string& text, const std::string& indent, const Vec3& offset) {
  text += indent + "\tOFFSET";
  append_triple(text, offset * kCentimetresPerMetre);
  text += '\n';
}

// Describes a joint and all below it, and adds them to `order` as their channels will come.
void append_joint(std::string& text, const Skeleton& skeleton,
                  const std::vector<bool>& has_position, JointIndex index,
                  const std::string& indent, std::vector<JointIndex>& order) {
  const Joint& joint = skeleton[index];
  const bool root = index == 0;
  order.push_back(index);
  text +=
      fmt::format("{0}{1} {2}\n{0}{{\n", indent, root ? "ROOT" : "JOINT", on_one_line(joint.name));
  // Programs disagree on whether positions add to the root's offset; with zero they all agree.
  append_offset(text, indent, root ? Vec3::Zero() : joint.offset);
  text += fmt::format("{}\tCHANNELS {} Zrotation Xrotation Yrotation\n", indent,
                      has_position[index] ? "6 Xposition Yposition Zposition" : "3");
  for (JointIndex j = index + 1; j < skeleton.size(); ++j) {
    if (skeleton[j].parent == index)
      append_joint(text, skeleton, has_position, j, indent + '\t', order);
  }
  if (order.back() == index) {
    text += fmt::format("{0}\tEnd Site\n{0}\t{{\n", indent);
    append_offset(text, indent + '\t', joint.tip.value_or(Vec3::Zero()));
    text += indent + "\t}\n";
  }
  text += indent + "}\n";
}

}  // namespace

void write_bvh(const std::filesystem::path& path, const Motion& motion) {
  std::string text = "HIERARCHY\n";
  std::vector<JointIndex> order;
  std::vector<bool> has_position(motion.skeleton.size());
  has_position[0] = true;
  Skeleton skeleton = motion.skeleton;
  for (const JointIndex joint : sliding_joints(motion)) {
    has_position[joint] = true;
    // Readers take positions that start at zero for ones to add to the OFFSET.
    skeleton.joints[joint].offset = place_on_parent(motion.skeleton, motion.frames[0].pose, joint);
  }
  append_joint(text, skeleton, has_position, 0, "", order);
  text += fmt::format("MOTION\nFrames: {}\nFrame Time: ", motion.frames.size());
  append_number(text, 1 / motion.rate, 12);
  OutputFile output(path);
  output.write(text + '\n');
  std::vector<Vec3> angles(motion.skeleton.size(), Vec3::Zero());
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    const Pose& pose = motion.frames[f].pose;
    text.clear();
    bool finite = true;
    for (const JointIndex j : order) {
      if (has_position[j]) {
        const Vec3 place = j == 0 ? pose.root_position : place_on_parent(motion.skeleton, pose, j);
        append_triple(text, place * kCentimetresPerMetre);
        finite = finite && place.allFinite();
      }
      angles[j] = zxy_angles(pose.rotations[j], angles[j]);
      append_triple(text, angles[j] * degrees(1));
      finite = finite && angles[j].allFinite();
    }
    if (!finite) throw FileError(path, fmt::format("the pose of frame {} is not finite", f + 1));
    text += '\n';
    output.write(std::string_view(text).substr(1));
  }
  output.commit();
}

}  // namespace sinew::formats
