#pragma once

#include "core/label/identity_check.hpp"
#include "core/label/search/actor_finder.hpp"

namespace sinew::inline core {

// Finite, and near enough for single precision.
inline bool is_in_volume(const Vec3& point) { return point.squaredNorm() < 1e10; }

// All known actors, and which of a frame's points are their markers.
class Cast {
 public:
  explicit Cast(double rate) : rate_(rate) {}

  void add(const Actor& actor, double roughness_m);
  void replace(std::size_t index, const Actor& actor, double roughness_m);

  // Follows those who are found into a new frame. Every point must be is_in_volume().
  void follow(const FrameStamp& stamp, std::span<const Vec3> points);
  // Spends the frame's budget on finding the others.
  void search();
  // Follows an actor from these points of the frame, if other actors leave enough of them.
  void place(std::size_t index, Labels labels, double least_share);

  const CastList& members() const { return members_; }
  const SharedFrame& frame() const { return frame_; }
  // What search() spent in this frame.
  Work search_work() const { return search_work_; }

 private:
  void track();

  double rate_;
  CastList members_;
  SharedFrame frame_;
  PointAssignment assignment_;
  ActorFinder finder_;
  IdentityCheck identity_check_;
  std::optional<std::int64_t> last_index_;
  Work search_work_ = 0;
};

}  // namespace sinew::inline core
