#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/stream.hpp"

namespace sinew::server {

// A scene as QTM's clients know it: in millimetres with +Z up, and with skeletons whose T-pose has
// no rotation and faces +Y, as the plug-in for Unreal assumes.
struct QtmScene {
  struct Segment {
    std::string name;
    JointIndex joint = 0;
    // Among the segments.
    std::optional<std::size_t> parent;
    // In the T-pose: the joint's rotation in our world, and its place from its parent.
    Quat world_from_rest = Quat::Identity();
    Vec3 offset_mm = Vec3::Zero();
  };

  struct Body {
    std::string name;
    // Its place among the actors, and which of their poses it has.
    std::size_t actor = 0;
    bool is_character = false;
    Skeleton skeleton;
    std::size_t marker_count = 0;
    // Depth first, in which order clients number them.
    std::vector<Segment> segments;

    // Each in its parent's frame or in the world. None until the actor is found.
    std::vector<Rigid3> posed(const proto::StreamFrame& frame, bool in_world) const;
  };

  QtmScene() = default;
  // With `characters`, props go where the characters' world has them.
  QtmScene(const proto::StreamScene& scene, bool characters);

  // All that a client reads once, and must read again when it changes.
  std::string outline() const;

  double rate = 100;
  double smoothing_delay_s = 0;
  double prop_scale = 1;
  // The actors' markers, and then the props'.
  std::vector<std::string> labels;
  std::vector<Prop> props;
  std::vector<Body> skeletons;
  // Frames a second, as they are counted.
  int timecode_rate = 30;
};

Vec3 in_qtm_space(const Vec3& point);
// Of a prop, whose own axes turn with the world's, so that one which lies as it was defined has
// none.
Quat in_qtm_space(const Quat& rotation);

}  // namespace sinew::server
