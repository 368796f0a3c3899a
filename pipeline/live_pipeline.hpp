#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/character.hpp"
#include "core/body/motion.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"

namespace sinew {

// An input may join the pipeline at any stage. All are in the world's axes, with +Y up.
using InputFrame = std::variant<CentroidFrame, PointFrame, MarkerFrame, PoseFrame>;

struct LiveSetup {
  double rate = 0;
  // Needed for centroids.
  Rig rig;
  // Needed for centroids, points and markers.
  std::optional<Actor> actor;
  // What the actor drives. A PoseFrame as input is a pose of this character.
  Character character;
};

// One instant, as far as every stage got with it.
struct LiveFrame {
  FrameStamp stamp;
  // Points that were given no name.
  std::vector<Vec3> strays;
  // In the actor's order.
  std::vector<Sample> markers;
  // Both are absent until the actor has been found.
  std::optional<PoseFrame> actor;
  std::optional<PoseFrame> character;
};

// The live stages in a row: reconstruct, label, solve, smooth, plant the feet, retarget.
class LivePipeline {
 public:
  explicit LivePipeline(const LiveSetup& setup);
  ~LivePipeline();

  // The result is valid until the next call.
  const LiveFrame& process(const InputFrame& input);

  // How far a pose is behind its markers, because of smoothing.
  double delay_s() const;

 private:
  struct Stages;
  std::unique_ptr<Stages> stages_;
};

}  // namespace sinew
