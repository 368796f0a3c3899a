#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <stdexcept>

#include "core/math/statistics.hpp"
#include "formats/character/model_file.hpp"
#include "formats/character/morphs.hpp"
#include "formats/character/node_keys.hpp"
#include "formats/file.hpp"

namespace sinew::formats {
namespace {

constexpr double kMostPlayedJoints = 1e8;

// Where the joints' nodes are at a time.
void place_nodes(const CharacterFile& file, const NodeClip& clip, double time_s,
                 std::vector<Affine>& world) {
  world.resize(file.joint_nodes.size());
  for (JointIndex j = 0; j < world.size(); ++j) {
    world[j] = j == 0 ? Affine::Identity() : world[file.character.skeleton[j].parent];
    const auto animated = clip.nodes.find(file.joint_nodes[j]);
    world[j] = world[j] * (animated == clip.nodes.end()
                               ? file.model.nodes[file.joint_nodes[j]].local.matrix()
                               : animated->second(time_s));
  }
}

// A clip's up and floor are those that the file states, or those of the rest pose: a rig may lie on
// its back at rest and stand up to move. The ones that suit the clip better are taken.
Rigid3 find_upright_from_file(const CharacterFile& file, const NodeClip& clip) {
  const BoneMap& bones = file.character.bones;
  std::vector<Vec3> ankles;
  Vec3 upright = Vec3::Zero();
  std::vector<Affine> world;
  for (const std::size_t f : spaced_indices(static_cast<std::size_t>(clip.frames), 50)) {
    place_nodes(file, clip, clip.start_s + static_cast<double>(f) / clip.rate, world);
    for (const char* foot : {"LeftFoot", "RightFoot"}) {
      ankles.emplace_back(world[bones.at(foot)].translation());
      upright += world[bones.at("Head")].translation() - ankles.back();
    }
  }
  Rigid3 upright_from_file{file.model.y_up_from_file};
  const Vec3 stated_up = upright_from_file.rotation.conjugate() * Vec3::UnitY();
  const Vec3 rest_up = file.rest_from_file.rotation.conjugate() * Vec3::UnitY();
  if (stated_up.dot(rest_up) < 0.7 && upright.dot(rest_up) > upright.dot(stated_up)) {
    const Vec3 axis = rest_up.cross(stated_up);
    upright_from_file.rotation *= Quat(
        Eigen::AngleAxisd(std::atan2(axis.norm(), rest_up.dot(stated_up)),
                          axis.norm() > 1e-6 ? axis.normalized() : stated_up.unitOrthogonal()));
  }
  double lowest = std::numeric_limits<double>::infinity();
  for (const Vec3& ankle : ankles) {
    lowest = std::min(lowest, file.metres_per_unit * (upright_from_file * ankle).y());
  }
  const double sole = lowest - file.character.skeleton.rest_position(bones.at("LeftFoot")).y();
  const double lift = file.rest_from_file.translation.y();
  if (std::abs(sole + lift) + 0.05 < std::abs(sole)) upright_from_file.translation.y() = lift;
  return upright_from_file;
}

Pose pose_of_places(const Skeleton& skeleton, const std::vector<Rigid3>& places) {
  Pose pose{places[0].translation, {places[0].rotation}};
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const Rigid3 local = places[skeleton[j].parent].inverse() * places[j];
    pose.rotations.push_back(local.rotation);
    const Vec3 shift = local.translation - skeleton[j].offset;
    if (shift.norm() > 1e-5) pose.shifts.push_back({j, shift});
  }
  return pose;
}

void play_morphs(const NodeClip& clip, Motion& motion) {
  for (const auto& [name, weight_at] : clip.morphs) {
    motion.morphs.push_back(name);
    for (std::size_t f = 0; f < motion.frames.size(); ++f) {
      const double time_s = static_cast<double>(f) / clip.rate;
      const double weight = weight_at(clip.start_s + time_s);
      if (!(std::abs(weight) < 1e30))
        throw std::invalid_argument(fmt::format("at {:.3f} s, {} has no weight", time_s, name));
      motion.frames[f].morphs.push_back(static_cast<float>(weight));
    }
  }
}

}  // namespace

bool moves_bones(const CharacterFile& file, const NodeClip& clip) {
  return std::ranges::any_of(file.joint_nodes,
                             [&](NodeIndex node) { return clip.nodes.contains(node); });
}

Motion play_clip(const CharacterFile& file, const NodeClip& clip) {
  const Skeleton& skeleton = file.character.skeleton;
  if (!moves_bones(file, clip) && clip.morphs.empty()) {
    throw std::invalid_argument("the clip moves none of the character's bones");
  }
  if (!(clip.frames * static_cast<double>(skeleton.size()) <= kMostPlayedJoints)) {
    throw std::invalid_argument(
        fmt::format("the clip's {:g} frames of {} joints are over the limit of {:g} in all",
                    clip.frames, skeleton.size(), kMostPlayedJoints));
  }
  if (!(clip.frames * static_cast<double>(clip.morphs.size()) <= kMostMorphWeights)) {
    throw std::invalid_argument(
        fmt::format("the clip's {:g} frames of {} morphs are over the limit of {:g} in all",
                    clip.frames, clip.morphs.size(), kMostMorphWeights));
  }
  const Rigid3 upright_from_file = find_upright_from_file(file, clip);
  const std::vector<Affine> at_rest = file_from_nodes(file.model, file.rest);
  std::vector<Mat3> node_from_file;
  for (const NodeIndex n : file.joint_nodes)
    node_from_file.emplace_back(at_rest[n].linear().inverse());

  Motion motion{skeleton, clip.rate};
  std::vector<Affine> world;
  std::vector<Rigid3> places(skeleton.size());
  for (std::size_t f = 0; f < static_cast<std::size_t>(clip.frames); ++f) {
    const double time_s = static_cast<double>(f) / clip.rate;
    place_nodes(file, clip, clip.start_s + time_s, world);
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      const Quat rotation = nearest_rotation(world[j].linear() * node_from_file[j]);
      places[j] = upright_from_file * Rigid3{rotation * file.rest_from_file.rotation.conjugate(),
                                             file.metres_per_unit * world[j].translation()};
      if (!places[j].translation.allFinite()) {
        throw std::invalid_argument(
            fmt::format("at {:.3f} s, {} has no place", time_s, skeleton[j].name));
      }
    }
    PoseFrame& frame = motion.frames.emplace_back();
    frame.stamp.index = static_cast<std::int64_t>(f);
    frame.pose = pose_of_places(skeleton, places);
  }
  play_morphs(clip, motion);
  return motion;
}

std::vector<Clip> own_clips(const CharacterFile& file) {
  std::vector<Clip> clips;
  for (std::size_t c = 0; c < file.clips.size(); ++c) {
    const auto leave_out = [&](const std::exception& reason) {
      spdlog::warn("{}: its clip {} is left out: {}", file.character.name, file.clips[c].name,
                   reason.what());
    };
    try {
      Clip clip = to_clip(play_clip(file, file.read_clip(c)));
      clip.name = file.clips[c].name;
      clip.morphs = match_morphs(file, clip.morphs, MorphNames::kTargets).curves;
      clips.push_back(std::move(clip));
    } catch (const std::invalid_argument& reason) {
      leave_out(reason);
    } catch (const FileError& reason) {
      leave_out(reason);
    }
  }
  return clips;
}

}  // namespace sinew::formats
