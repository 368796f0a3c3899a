#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "core/body/slides.hpp"
#include "core/math/rotation.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/bvh/hierarchy.hpp"
#include "formats/bvh/lead_in.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// A frame time of 0.0083333 means 120 Hz.
double rate_from(double frame_time) {
  const double whole = std::round(1 / frame_time);
  return std::abs(1 / whole - frame_time) < 7e-7 && whole <= 360 ? whole : 1 / frame_time;
}

// A root with no OFFSET of its own stands at the height that puts the lowest bone on the floor.
void stand_on_floor(Skeleton& skeleton) {
  if (!skeleton[0].offset.isZero()) return;
  const std::vector<Placement> rest = forward_kinematics(skeleton, rest_pose(skeleton));
  double lowest = 0;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const Vec3 end = rest[j] * skeleton[j].tip.value_or(Vec3::Zero());
    lowest = std::min({lowest, rest[j].position.y(), end.y()});
  }
  skeleton.joints[0].offset.y() = -lowest;
}

// What a frame's channels say of one joint.
struct BvhJointValues {
  Quat rotation = Quat::Identity();
  Vec3 position = Vec3::Zero();
  // 1 for each axis that has a position channel.
  Vec3 has_position = Vec3::Zero();
  Vec3 scale = Vec3::Ones();
};

// One ROOT's motion, frame by frame.
class BvhRoot {
 public:
  BvhRoot(const Skeleton& all, JointIndex first, double rate) : first_(first) {
    motion_.rate = rate;
    for (JointIndex j = first; j == first || (j < all.size() && all[j].parent != kNoJoint); ++j) {
      Joint& joint = motion_.skeleton.joints.emplace_back(all[j]);
      if (j > first) joint.parent -= first;
    }
  }

  std::size_t joint_count() const { return motion_.skeleton.size(); }

  void add_frame(std::span<const BvhJointValues> all) {
    const auto values = all.subspan(first_, motion_.skeleton.size());
    if (motion_.frames.empty()) find_fixed_offsets(values);
    Pose pose;
    pose.rotations.reserve(values.size());
    places_.clear();
    for (JointIndex j = 0; j < values.size(); ++j) {
      pose.rotations.push_back(values[j].rotation);
      places_.emplace_back(fixed_offsets_[j] + values[j].position);
    }
    const auto is_scaled = [](const BvhJointValues& joint) { return joint.scale != Vec3::Ones(); };
    if (std::ranges::any_of(values, is_scaled)) scale_places(values);
    pose.root_position = places_[0];
    for (JointIndex j = 1; j < values.size(); ++j) {
      Vec3& offset = motion_.skeleton.joints[j].offset;
      if (motion_.frames.empty()) offset = places_[j];
      if (places_[j] != offset) pose.shifts.push_back({j, places_[j] - offset});
    }
    const FrameStamp stamp{.index = static_cast<std::int64_t>(motion_.frames.size())};
    motion_.frames.push_back({.stamp = stamp, .pose = std::move(pose)});
  }

  Motion finish(const std::filesystem::path& path) {
    // Blends between frames pair their shifts, so each frame has the same ones.
    const std::vector<JointIndex> sliding = sliding_joints(motion_);
    for (PoseFrame& frame : motion_.frames) {
      if (frame.pose.shifts.size() == sliding.size()) continue;
      std::vector<Shift> shifts;
      shifts.reserve(sliding.size());
      for (const JointIndex j : sliding) {
        shifts.push_back(
            {j, place_on_parent(motion_.skeleton, frame.pose, j) - motion_.skeleton[j].offset});
      }
      frame.pose.shifts = std::move(shifts);
    }
    // They are not dropped, so that the other frames keep their numbers and times.
    if (const std::size_t added = added_first_frames(motion_); added > 0) {
      spdlog::info("{}: its motion starts at frame {}, whose pose replaces the one put before it",
                   path.string(), added + 1);
      for (std::size_t f = 0; f < added; ++f) motion_.frames[f].pose = motion_.frames[added].pose;
    }
    stand_on_floor(motion_.skeleton);
    return std::move(motion_);
  }

 private:
  // The part of each OFFSET that no position channel replaces.
  void find_fixed_offsets(std::span<const BvhJointValues> values) {
    for (JointIndex j = 0; j < values.size(); ++j) {
      const Vec3& offset = motion_.skeleton[j].offset;
      // Zeros below the root come from a program that adds the channels to the OFFSET.
      const bool adds = j > 0 && values[j].position.isZero();
      fixed_offsets_.emplace_back(
          adds ? offset : Vec3(offset - offset.cwiseProduct(values[j].has_position)));
    }
  }

  // A scale stretches all that is below its joint. A tip cannot slide, and keeps its first length.
  void scale_places(std::span<const BvhJointValues> values) {
    std::vector<Mat3> stretches;
    for (JointIndex j = 0; j < values.size(); ++j) {
      Joint& joint = motion_.skeleton.joints[j];
      const Mat3 above = j == 0 ? Mat3::Identity() : stretches[joint.parent];
      const Mat3 rotation = values[j].rotation.toRotationMatrix();
      places_[j] = above * places_[j];
      stretches.emplace_back(rotation.transpose() * above * rotation *
                             values[j].scale.asDiagonal());
      if (joint.tip && motion_.frames.empty()) joint.tip = Vec3(stretches[j] * *joint.tip);
    }
  }

  JointIndex first_;
  Motion motion_;
  std::vector<Vec3> fixed_offsets_;
  // Of each joint on its parent, in the frame at hand.
  std::vector<Vec3> places_;
};

class BvhReader {
 public:
  explicit BvhReader(const std::filesystem::path& path)
      : path_(path), lines_(path), hierarchy_(read_bvh_hierarchy(lines_)) {}

  std::vector<Motion> read() {
    find_figures();
    while (const auto line = lines_.next()) {
      if (read_values(*line)) add_frame();
    }
    if (frames_ < hierarchy_.stated_frames) cut_short();
    if (frames_ > hierarchy_.stated_frames) {
      spdlog::warn("{}: the header says {} frames, but there are {}", path_.string(),
                   hierarchy_.stated_frames, frames_);
    }
    std::vector<Motion> motions;
    motions.reserve(figures_.size());
    for (BvhRoot& figure : figures_) motions.push_back(figure.finish(path_));
    return motions;
  }

 private:
  void find_figures() {
    const double rate = rate_from(hierarchy_.frame_time);
    check_frame_rate(path_, rate);
    std::vector<bool> moves(hierarchy_.skeleton.size());
    for (const BvhChannel& channel : hierarchy_.channels) moves[channel.joint] = true;
    for (JointIndex root = 0; root < moves.size();) {
      BvhRoot figure(hierarchy_.skeleton, root, rate);
      const JointIndex end = root + figure.joint_count();
      const bool has_channels = std::count(moves.begin() + root, moves.begin() + end, true) > 0;
      if (has_channels || (root == 0 && hierarchy_.channels.empty()))
        figures_.push_back(std::move(figure));
      root = end;
    }
  }

  [[noreturn]] void cut_short() const {
    lines_.fail(fmt::format("the file is cut short: it has {} of {} frames", frames_,
                            hierarchy_.stated_frames));
  }

  // False for a line that holds no frame.
  bool read_values(std::string_view line) {
    values_.clear();
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) return false;
    if (!lines_.line_ended() && frames_ + 1 < hierarchy_.stated_frames) cut_short();
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      const auto value = parse_number(word);
      if (!value || !std::isfinite(*value)) {
        lines_.fail(fmt::format("value {} is {}, not a number", values_.size() + 1, excerpt(word)));
      }
      values_.push_back(*value);
    }
    if (values_.size() < hierarchy_.channels.size() && !lines_.line_ended()) cut_short();
    if (values_.size() != hierarchy_.channels.size()) {
      lines_.fail(fmt::format("the frame has {} values for {} channels", values_.size(),
                              hierarchy_.channels.size()));
    }
    return true;
  }

  void add_frame() {
    check_take_size(path_, ++frames_, hierarchy_.skeleton.size());
    joints_.assign(hierarchy_.skeleton.size(), {});
    for (std::size_t c = 0; c < values_.size(); ++c) {
      const auto [joint, kind, axis] = hierarchy_.channels[c];
      if (kind == BvhChannel::Kind::kRotation) {
        joints_[joint].rotation *= about(Vec3::Unit(axis), radians(values_[c]));
      } else if (kind == BvhChannel::Kind::kPosition) {
        joints_[joint].position[axis] = values_[c] * kMetresPerBvhUnit;
        joints_[joint].has_position[axis] = 1;
      } else {
        joints_[joint].scale[axis] = values_[c];
      }
    }
    for (BvhRoot& figure : figures_) figure.add_frame(joints_);
  }

  std::filesystem::path path_;
  LineReader lines_;
  BvhHierarchy hierarchy_;
  std::vector<BvhRoot> figures_;
  std::size_t frames_ = 0;
  std::vector<double> values_;
  std::vector<BvhJointValues> joints_;
};

}  // namespace

std::vector<Motion> read_bvh_roots(const std::filesystem::path& path) {
  return BvhReader(path).read();
}

Motion read_bvh(const std::filesystem::path& path) { return under_one_root(read_bvh_roots(path)); }

}  // namespace sinew::formats
