#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"
#include "core/label/labeller.hpp"
#include "core/physics/effects.hpp"
#include "core/props/prop.hpp"
#include "pipeline/body_model.hpp"

namespace sinew::pipeline {

// An input may join the pipeline at any stage. All are in the world's axes, with +Y up.
using InputFrame = std::variant<CentroidFrame, PointFrame, LabelledFrame, PoseFrame>;

// Which character each actor drives.
struct Casting {
  // For those who have none of their own.
  std::shared_ptr<const Character> common;
  // By the actor's name.
  std::map<std::string, std::shared_ptr<const Character>> own;

  const std::shared_ptr<const Character>& character_of(const std::string& actor) const;
};

struct LiveSetup {
  double rate = 0;
  // Needed for centroids.
  Rig rig;
  // With none, whoever walks in is tracked. For poses as input there is one, with only a name.
  std::vector<Actor> actors;
  std::vector<Prop> props;
  Casting casting;
  // No frame may wait for slow work on another thread. Without this, a replay is exact.
  bool real_time = false;
  // What poses as input are poses of. Without it, they are already those of the character.
  std::shared_ptr<const Character> performer;
  // Chains to swing beside the characters' own, and wind. With none at all, nothing swings.
  std::optional<Effects> effects = Effects();
  // Whoever walks in is tracked beside `actors` too.
  bool strangers = false;
  // The marker sets that they may wear.
  std::shared_ptr<const BodyModel> body = load_body_model();
};

struct DrivingActor {
  Actor actor;
  std::shared_ptr<const Character> character;
};

// Solving includes smoothing and planting the feet.
enum LiveStage : std::uint8_t { kReconstructing, kLabelling, kSolving, kRetargeting };
inline constexpr std::array kLiveStageNames{"reconstruct", "label", "solve", "retarget"};

// One instant, as far as every stage got with it.
struct LiveFrame {
  struct Performer {
    // In the actor's order.
    std::vector<Sample> markers;
    // Both are absent until the actor has been found.
    std::optional<PoseFrame> actor;
    std::optional<PoseFrame> character;
  };

  FrameStamp stamp;
  // In the order of the cast.
  std::vector<Performer> performers;
  std::vector<PropFrame> props;
  // Points that were given no name.
  std::vector<Vec3> strays;
  std::vector<Notice> notices;
  // An actor has joined, been fitted anew or changed character since the frame before.
  bool recast = false;
  // By LiveStage, for all actors. No result depends on it.
  std::array<double, kLiveStageNames.size()> seconds{};
};

// The live stages in a row: reconstruct, label, solve, smooth, plant the feet, retarget, swing.
class LivePipeline {
 public:
  explicit LivePipeline(const LiveSetup& setup);
  ~LivePipeline();

  // The result is valid until the next call.
  const LiveFrame& process(const InputFrame& input);

  // It only grows.
  const std::vector<DrivingActor>& cast() const;
  // Holds from the next frame on.
  void set_character(Casting casting);

  // How far a pose is behind its markers, because of smoothing.
  double delay_s() const;
  // How many times as far from the origin characters go as their actors.
  double character_scale() const;

 private:
  class Stages;
  std::unique_ptr<Stages> stages_;
};

}  // namespace sinew::pipeline
