#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/label/body_search.hpp"
#include "core/label/body_tracker.hpp"

namespace sinew {

// Names the points of a known actor, frame by frame. It finds the body in any pose and with any
// axis up, follows it, and would rather leave a point unnamed than name it wrongly.
class Labeller {
 public:
  Labeller(const Actor& actor, double rate);

  // No marker is present while the actor is not found. The result is valid until the next call.
  const MarkerFrame& process(const PointFrame& frame);

  // These three are about the last frame.
  bool found() const { return found_; }
  const std::vector<Vec3>& strays() const { return strays_; }
  // How badly the names explain it. It ranks labellings of one frame, and has no unit.
  double misfit() const;
  double mean_miss_m() const;

  void place(std::span<const Sample> markers);

  // How often it has searched for the whole body, which is by far its slowest step.
  std::size_t searches() const { return search_.body_searches(); }

 private:
  void follow(std::span<const Vec3> points, double frames);
  bool wants_search(std::size_t point_count) const;
  void search(std::span<const Vec3> points);
  bool in_doubt(std::size_t point_count) const;
  void publish(std::span<const Vec3> points);

  double rate_;
  BodyMatcher matcher_;
  BodySearch search_;
  BodyTracker tracker_;
  bool found_ = false;
  std::optional<std::int64_t> last_index_;
  double frames_until_search_ = 0;
  double saved_searches_;
  std::vector<Vec3> finite_points_;
  MarkerFrame out_;
  std::vector<Vec3> strays_;
};

}  // namespace sinew
