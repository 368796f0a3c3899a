#include "formats/rig_template.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/math/capsule.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/shape/skin_points.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {
namespace {

// Shares of the rig's size: a shorter bone is no joint of its own, and one without skin is this
// thick.
constexpr double kShortestRigBone = 0.02;
constexpr double kBareBoneRadius = 0.03;
// A side branch that reaches further than this share of the size is a limb.
constexpr double kShortestRigLimb = 0.15;

class RigTemplate {
 public:
  explicit RigTemplate(const Character& rig)
      : rig_(rig),
        rest_(rest_positions(rig.skeleton)),
        root_(pelvis_of(rig)),
        parents_(rest_.size(), kNoJoint),
        reaches_(rest_.size()),
        ends_(rest_) {
    Eigen::AlignedBox3d box;
    for (JointIndex j = root_; j < rest_.size(); ++j) {
      if (rig.skeleton.is_below(j, root_)) box.extend(rest_[j]);
    }
    size_ = box.diagonal().norm();
    choose_joints();
    if (joints_.size() < 3)
      throw std::invalid_argument("its rig has too few joints to be a skeleton");
  }

  std::string text() const {
    std::string text =
        fmt::format("version = 1\nname = {}\nmirror = false\n", toml_string(rig_.name));
    for (const JointIndex j : joints_) text += entry(j);
    return text;
  }

 private:
  JointIndex carrier_of(JointIndex j) const {
    while (j != kNoJoint && j != root_ && parents_[j] == kNoJoint) j = rig_.skeleton[j].parent;
    return j;
  }

  // A joint at the end of a chain only marks the tip of the bone before it.
  void choose_joints() {
    for (JointIndex j = root_ + 1; j < rest_.size(); ++j) {
      const JointIndex parent = carrier_of(rig_.skeleton[j].parent);
      if (parent == kNoJoint ||
          (rest_[j] - rest_[parent]).norm() < std::max(0.002, kShortestRigBone * size_))
        continue;
      const bool has_skin = std::ranges::count(rig_.skin.vertices, j, heaviest_joint) > 0;
      if (has_skin || rig_.skeleton.next_joint(j) || rig_.skeleton[j].tip) {
        parents_[j] = parent;
      } else {
        ends_[parent] = rest_[j];
      }
    }
    for (JointIndex j = rest_.size(); j-- > root_;) {
      if (const auto& tip = rig_.skeleton[j].tip) ends_[j] = rest_[j] + *tip;
      reaches_[j] = std::max(reaches_[j], (ends_[j] - rest_[j]).norm());
      if (parents_[j] != kNoJoint)
        reaches_[parents_[j]] =
            std::max(reaches_[parents_[j]], reaches_[j] + (rest_[j] - rest_[parents_[j]]).norm());
    }
    list_below(root_);
  }

  // The longest first, as it continues the bone.
  std::vector<JointIndex> children_of(JointIndex joint) const {
    std::vector<JointIndex> children;
    for (JointIndex j = joint + 1; j < parents_.size(); ++j) {
      if (parents_[j] == joint) children.push_back(j);
    }
    std::ranges::stable_sort(children, std::greater(), [&](JointIndex j) { return reaches_[j]; });
    return children;
  }

  void list_below(JointIndex joint) {
    joints_.push_back(joint);
    for (const JointIndex child : children_of(joint)) list_below(child);
  }

  // The trunk is the root, and all that lies on the way to a fork of limbs.
  bool is_trunk(JointIndex joint) const {
    const std::vector<JointIndex> children = children_of(joint);
    const auto is_long = [&](JointIndex j) { return reaches_[j] > kShortestRigLimb * size_; };
    return joint == root_ || std::ranges::count_if(children, is_long) > 1 ||
           std::ranges::any_of(children, [&](JointIndex j) { return is_trunk(j); });
  }

  Vec3 bone_of(JointIndex joint) const {
    const std::vector<JointIndex> children = children_of(joint);
    if (!children.empty()) return rest_[children[0]] - rest_[joint];
    if (ends_[joint] != rest_[joint]) return ends_[joint] - rest_[joint];
    return (rest_[joint] - rest_[parents_[joint]]) / 2;
  }

  double radius_of(JointIndex joint) const {
    const Capsule axis{rest_[joint], rest_[joint] + bone_of(joint)};
    std::vector<double> distances;
    for (const Skin::Vertex& vertex : rig_.skin.vertices) {
      if (carrier_of(heaviest_joint(vertex)) == joint)
        distances.push_back(axis.distance(vertex.position));
    }
    return distances.empty() ? kBareBoneRadius * size_ * (is_trunk(joint) ? 2 : 1)
                             : median(distances);
  }

  std::string entry(JointIndex j) const {
    const bool is_root = j == root_;
    const Vec3 bone = bone_of(j);
    std::string text = fmt::format(
        "\n[[joint]]\nname = {}\noffset = {}\ncapsules = [{{ along = [0, 1], radius = {:.4f} }}]\n",
        toml_string(rig_.skeleton[j].name),
        toml_offset(is_root ? Vec3(0, std::max(0.01, rest_[j].y()), 0)
                            : Vec3(rest_[j] - rest_[parents_[j]])),
        radius_of(j));
    if (is_root) return text;
    const int range = is_trunk(j) ? 50 : 120;
    const double sigma = is_trunk(j) ? 0.2 : 0.5;
    // Only the coarse axes, which stay square to each other in few digits.
    Eigen::Index along = 0;
    bone.cwiseAbs().maxCoeff(&along);
    text += fmt::format(
        "parent = {0}\ngives_size = true\ntwist = {{ axis = {1}, range = [-60, 60] }}\n"
        "swing = {{ axis = {2}, range = [-{3}, {3}], across = [-{3}, {3}] }}\n"
        "stiffness = {4:.3g}\nprior = {{ sigma = [{5}, {5}, {5}] }}\n",
        toml_string(rig_.skeleton[parents_[j]].name), toml_offset(Vec3::Unit(along)),
        toml_offset(Vec3::Unit((along + 1) % 3)), range,
        square(size_) * (is_trunk(j) ? 5e-5 : 4e-6), sigma);
    if (children_of(j).empty()) text += fmt::format("tip = {}\n", toml_offset(bone));
    if (!is_trunk(j) && is_trunk(parents_[j]))
      text += fmt::format("part = {}\n", toml_string(rig_.skeleton[j].name));
    return text;
  }

  const Character& rig_;
  std::vector<Vec3> rest_;
  JointIndex root_;
  double size_ = 0;
  // By the rig's joint: the template's joint above it, if it is one itself; the length of the
  // longest chain below it; and where its bone ends, if nothing follows.
  std::vector<JointIndex> parents_;
  std::vector<double> reaches_;
  std::vector<Vec3> ends_;
  // Depth first.
  std::vector<JointIndex> joints_;
};

}  // namespace

std::string template_text_of(const Character& rig) { return RigTemplate(rig).text(); }

}  // namespace sinew::formats
