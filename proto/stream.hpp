#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/character.hpp"
#include "core/body/motion.hpp"
#include "core/body/scenery.hpp"
#include "core/camera/camera.hpp"
#include "core/props/prop.hpp"
#include "core/text/notice.hpp"
#include "core/time/timecode.hpp"

// The messages of sinew/v1/watch.proto as core types; that file says what each field means.
namespace sinew::v1 {
class Scene;
class Frame;
}  // namespace sinew::v1

namespace sinew::proto {

inline constexpr std::uint32_t kStreamVersion = 1;

struct StreamScene {
  struct Actor {
    std::uint32_t id = 0;
    std::string name;
    std::vector<std::string> marker_names;
    // Without joints when there is only a character.
    Skeleton skeleton;
    // Never null.
    std::shared_ptr<const Character> character;
    std::string character_file;
    // In the order of a frame's feet. If it is empty, encode() finds them in the skeleton.
    std::vector<JointIndex> ankles;
  };

  std::string name;
  FrameRate rate;
  double smoothing_delay_s = 0;
  // Their sources and distortion are not sent.
  std::vector<Camera> cameras;
  std::vector<Actor> actors;
  // A prop's id is its index plus 1.
  std::vector<Prop> props;
  Scenery scenery;
  double character_scale = 0;

  // Null if there is none.
  const Actor* find(std::uint32_t id) const;
};

struct StreamFrame {
  struct Actor {
    std::uint32_t id = 0;
    bool tracked = false;
    std::vector<Sample> markers;
    std::optional<Pose> pose;
    std::optional<Pose> character_pose;
    FootContacts feet{};
    std::map<std::string, float> expressions;
  };

  FrameStamp stamp;
  double time_s = 0;
  double latency_s = 0;
  std::vector<Actor> actors;
  std::vector<Vec3> points;
  // In the scene's order.
  std::vector<PropFrame> props;
  SceneryFrame scenery;
  double time_of_day_s = 0;
  std::optional<Timecode> timecode;
};

struct StreamStatus {
  std::vector<Notice> notices;
  std::string recording;
};

// A message that is damaged, contradicts its scene, or is of a later version.
class StreamError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each gives the bytes of one Update.
std::string encode(const StreamScene& scene, bool with_skins = false);
std::string encode(const StreamFrame& frame);
std::string encode(const StreamStatus& status);

// An encoded Update without its markers and points, or its skins.
std::string lean_update(std::string_view update);

// An encoded frame that says that its source jumped.
std::string update_with_cut(std::string_view update);
// An encoded Update as one line of JSON.
std::string update_as_json(std::string_view update);

// Reads the updates of one connection in order, and checks each frame against the scene.
class StreamDecoder {
 public:
  // A kind of update that this version does not know is a monostate.
  using Update = std::variant<std::monostate, StreamScene, StreamFrame, StreamStatus>;

  Update decode(std::string_view update);
  StreamScene decode(const v1::Scene& scene);
  StreamFrame decode(const v1::Frame& frame) const;

 private:
  std::optional<StreamScene> scene_;
  std::vector<std::uint32_t> prop_ids_;
};

}  // namespace sinew::proto
