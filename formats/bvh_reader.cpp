#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"
#include "formats/bvh.hpp"
#include "formats/bvh_hierarchy.hpp"
#include "formats/marker_rules.hpp"
#include "formats/text/words.hpp"

namespace sinew {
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

class BvhReader {
 public:
  BvhReader(const std::filesystem::path& path, BvhSlides slides)
      : path_(path), slides_(slides), lines_(path), hierarchy_(read_bvh_hierarchy(lines_)) {}

  Motion read() {
    motion_.rate = rate_from(hierarchy_.frame_time);
    check_frame_rate(path_, motion_.rate);
    keep_first_root();
    while (const auto line = lines_.next()) {
      if (read_values(*line)) add_frame();
    }
    if (motion_.frames.size() < hierarchy_.stated_frames) cut_short();
    if (motion_.frames.size() > hierarchy_.stated_frames) {
      spdlog::warn("{}: the header says {} frames, but there are {}", path_.string(),
                   hierarchy_.stated_frames, motion_.frames.size());
    }
    if (slides_ == BvhSlides::kDropped && largest_slide_ > 1e-4) {
      spdlog::warn("{}: bones keep their first length here, but {} slides by up to {:.2f} cm",
                   path_.string(), motion_.skeleton[sliding_joint_].name,
                   largest_slide_ / kMetresPerBvhUnit);
    }
    if (scaled_) spdlog::warn("{}: its scale channels are left out", path_.string());
    stand_on_floor(motion_.skeleton);
    return std::move(motion_);
  }

 private:
  void keep_first_root() {
    const std::vector<Joint>& joints = hierarchy_.skeleton.joints;
    const auto second =
        std::ranges::find(joints.begin() + 1, joints.end(), kNoJoint, &Joint::parent);
    motion_.skeleton.joints.assign(joints.begin(), second);
    if (second != joints.end()) {
      spdlog::warn("{}: only the first ROOT is read, and not {}", path_.string(), second->name);
    }
  }

  [[noreturn]] void cut_short() const {
    lines_.fail(fmt::format("the file is cut short: it has {} of {} frames", motion_.frames.size(),
                            hierarchy_.stated_frames));
  }

  // False for a line that holds no frame.
  bool read_values(std::string_view line) {
    values_.clear();
    line = trimmed(line);
    if (line.empty() || line.starts_with('#')) return false;
    if (!lines_.line_ended() && motion_.frames.size() + 1 < hierarchy_.stated_frames) cut_short();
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
    check_take_size(path_, motion_.frames.size() + 1, motion_.skeleton.size());
    Pose pose = rest_pose(motion_.skeleton);
    positions_.assign(motion_.skeleton.size(), Vec3::Zero());
    for (std::size_t c = 0; c < values_.size(); ++c) {
      const auto [joint, kind, axis] = hierarchy_.channels[c];
      if (joint >= motion_.skeleton.size()) continue;
      if (kind == BvhChannel::Kind::kRotation) {
        pose.rotations[joint] *= about(Vec3::Unit(axis), radians(values_[c]));
      } else if (kind == BvhChannel::Kind::kPosition) {
        (joint == 0 ? pose.root_position : positions_[joint])[axis] =
            values_[c] * kMetresPerBvhUnit;
      } else {
        scaled_ = scaled_ || values_[c] != 1;
      }
    }
    note_positions(pose);
    const FrameStamp stamp{.index = static_cast<std::int64_t>(motion_.frames.size())};
    motion_.frames.push_back({.stamp = stamp, .pose = std::move(pose)});
  }

  // Of the joints below the root.
  void note_positions(Pose& pose) {
    if (motion_.frames.empty()) first_positions_ = positions_;
    for (JointIndex j = 1; j < positions_.size(); ++j) {
      // Zeros come from a program that adds the channels to the OFFSET.
      if (motion_.frames.empty() && !positions_[j].isZero()) {
        motion_.skeleton.joints[j].offset = positions_[j];
      }
      const double slide = (positions_[j] - first_positions_[j]).norm();
      if (slides_ == BvhSlides::kKept && slide > 0)
        pose.shifts.push_back({j, positions_[j] - first_positions_[j]});
      if (slide > largest_slide_) {
        largest_slide_ = slide;
        sliding_joint_ = j;
      }
    }
  }

  std::filesystem::path path_;
  BvhSlides slides_;
  LineReader lines_;
  BvhHierarchy hierarchy_;
  Motion motion_;
  std::vector<double> values_;
  std::vector<Vec3> positions_;
  std::vector<Vec3> first_positions_;
  double largest_slide_ = 0;
  JointIndex sliding_joint_ = 0;
  bool scaled_ = false;
};

}  // namespace

Motion read_bvh(const std::filesystem::path& path, BvhSlides slides) {
  return BvhReader(path, slides).read();
}

}  // namespace sinew
