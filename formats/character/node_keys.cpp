#include "formats/character/node_keys.hpp"

#include <algorithm>

namespace sinew::formats {
namespace {

Keys<Vec3> moved(const Affine& transform, Keys<Vec3> keys, const Vec3& still) {
  if (keys.times.empty()) keys = {{0}, {still}};
  for (Vec3& value : keys.values) value = transform * value;
  for (Vec3& slope : keys.slopes_in) slope = transform.linear() * slope;
  for (Vec3& slope : keys.slopes_out) slope = transform.linear() * slope;
  return keys;
}

bool scales_evenly(const Mat3& linear) {
  const Mat3 squares = linear.transpose() * linear;
  return is_flat(linear) || (3 * squares / squares.trace() - Mat3::Identity()).norm() < 5e-4;
}

// Takes a character's clip to its file's nodes.
class NodeKeyMaker {
 public:
  NodeKeyMaker(const CharacterFile& file, const Clip& clip)
      : file_(file),
        clip_(clip),
        skeleton_(file.character.skeleton),
        world_(file_from_nodes(file.model, file.rest)),
        file_from_upright_(Trs{Vec3::Zero(), file.model.y_up_from_file.conjugate(),
                               Vec3::Constant(1 / file.metres_per_unit)}
                               .matrix()),
        idle_(skeleton_.size()) {
    std::vector<bool> bone = bound_nodes(file.model);
    for (const auto& [name, joint] : file.character.bones) bone[file.joint_nodes[joint]] = true;
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      idle_[j] = is_top(j) && !bone[file.joint_nodes[j]] && !has_keys(clip.tracks[j]);
    }
  }

  NodeKeys keys() const {
    NodeKeys keys{std::vector<Clip::Track>(file_.model.nodes.size()), clip_.props};
    bool even = true;
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      if (idle_[j] || is_flat(above(j).linear())) continue;
      const Clip::Track& track = keys.nodes[file_.joint_nodes[j]] = converted(j);
      even = even && (track.rotation.times.empty() || scales_evenly(above(j).linear()));
    }
    if (!even) place_every_frame(keys.nodes);
    for (auto& [name, track] : keys.props) {
      const Quat& up = file_.model.y_up_from_file;
      track = {rotated(up.conjugate(), track.rotation, up),
               moved(file_from_upright_, track.position, Vec3::Zero())};
    }
    return keys;
  }

 private:
  bool is_top(JointIndex j) const { return j == 0 || idle_[skeleton_[j].parent]; }

  Affine above(JointIndex j) const {
    const NodeIndex parent = file_.model.nodes[file_.joint_nodes[j]].parent;
    return parent == kNoNode ? Affine::Identity() : world_[parent];
  }

  // Every step is linear in the keys, so their curves are kept exactly.
  Clip::Track converted(JointIndex j) const {
    const NodeIndex node = file_.joint_nodes[j];
    const Quat& rest_from_file = file_.rest_from_file.rotation;
    const Quat file_from_parent = nearest_rotation(above(j).linear());
    // From the frame that the joint's keys are in, to its parent node's.
    Quat rotation = file_from_parent.conjugate();
    Affine move = above(j).inverse();
    if (is_top(j)) {
      rotation *= file_.model.y_up_from_file.conjugate();
      move = move * file_from_upright_ * Trs{skeleton_.rest_position(skeleton_[j].parent)}.matrix();
    } else {
      rotation *= rest_from_file.conjugate();
      move.translation().setZero();
      move.linear() *= rest_from_file.conjugate().toRotationMatrix() / file_.metres_per_unit;
    }
    Clip::Track track{rotated(rotation, clip_.tracks[j].rotation,
                              rest_from_file * file_from_parent * file_.rest[node].rotation),
                      moved(move, clip_.tracks[j].position, skeleton_[j].offset)};

    const Trs& local = file_.model.nodes[node].local;
    if (track.rotation.times.size() == 1 &&
        track.rotation.values[0].angularDistance(local.rotation) < 1e-7) {
      track.rotation = {};
    }
    if (track.position.times.size() == 1 &&
        (above(j).linear() * (track.position.values[0] - local.translation)).norm() *
                file_.metres_per_unit <
            1e-7) {
      track.position = {};
    }
    return track;
  }

  // An uneven scale stretches the bones below it as they turn, which translations must undo.
  void place_every_frame(std::vector<Clip::Track>& tracks) const {
    std::vector<Clip::Track> placed(tracks.size());
    std::vector<Affine> world = world_;
    for (std::size_t f = 0; f < clip_.frame_count; ++f) {
      const double time_s = static_cast<double>(f) / clip_.rate;
      const auto places = forward_kinematics(skeleton_, sample(clip_, skeleton_, time_s));
      for (JointIndex j = 0; j < skeleton_.size(); ++j) {
        const NodeIndex n = file_.joint_nodes[j];
        const Affine parent = is_top(j) ? above(j) : world[file_.model.nodes[n].parent];
        if (idle_[j]) continue;
        Trs local = sample(tracks[n], file_.model.nodes[n].local, time_s);
        if (!is_flat(parent.linear())) {
          local.translation = parent.inverse() * (file_from_upright_ * places[j].position);
          placed[n].position.times.push_back(time_s);
          placed[n].position.values.push_back(local.translation);
          add_key(placed[n].rotation, time_s, local.rotation);
        }
        world[n] = parent * local.matrix();
      }
    }
    tracks = std::move(placed);
  }

  const CharacterFile& file_;
  const Clip& clip_;
  const Skeleton& skeleton_;
  std::vector<Affine> world_;
  Affine file_from_upright_;
  // The nodes at the top that are no bones and have no keys stay as they are. The joints just below
  // them take the rotation and the lift that stood the character on the floor.
  std::vector<bool> idle_;
};

}  // namespace

bool has_keys(const Clip::Track& track) {
  return !track.rotation.times.empty() || !track.position.times.empty();
}

NodeKeys to_node_keys(const CharacterFile& file, const Clip& clip) {
  return NodeKeyMaker(file, clip).keys();
}

Keys<Quat> rotated(const Quat& after, Keys<Quat> keys, const Quat& before) {
  if (keys.times.empty()) keys = {{0}, {Quat::Identity()}};
  for (std::vector<Quat>* list : {&keys.values, &keys.slopes_in, &keys.slopes_out}) {
    for (Quat& value : *list) value = after * value * before;
  }
  return keys;
}

void add_key(Keys<Quat>& keys, double time_s, const Quat& rotation) {
  const bool opposite = !keys.values.empty() && keys.values.back().dot(rotation) < 0;
  keys.times.push_back(time_s);
  keys.values.push_back(opposite ? Quat(-rotation.coeffs()) : rotation);
}

Trs sample(const Clip::Track& track, const Trs& local, double time_s) {
  return {track.position.times.empty() ? local.translation : sample(track.position, time_s),
          track.rotation.times.empty() ? local.rotation : sample(track.rotation, time_s),
          local.scale};
}

}  // namespace sinew::formats
