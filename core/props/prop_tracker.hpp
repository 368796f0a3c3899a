#pragma once

#include <span>
#include <vector>

#include "core/props/prop_match.hpp"
#include "core/text/notice.hpp"

namespace sinew::inline core {

// Finds rigid props among points, and follows them. Three points in the right shape are weak
// evidence, since a body offers many triangles. So a frame has two calls, with the labelling of the
// actors between them, and each takes out of `points` those that it names.
class PropTracker {
 public:
  PropTracker(std::span<const Prop> props, double rate);

  // Props that are being followed and show four markers or more.
  void claim_sure(const FrameStamp& stamp, std::vector<Vec3>& points);
  // In place of claim_sure(), for a pass that knows where some props are from an earlier one.
  void claim_known(const FrameStamp& stamp, std::span<const PropFrame* const> known,
                   std::vector<Vec3>& points);
  // All others, with a fixed amount of work for those that must be searched for.
  void claim_rest(std::vector<Vec3>& points);

  // These are about the last frame.
  const std::vector<PropFrame>& frames() const { return frames_; }
  std::span<const Notice> notices() const { return notices_; }

 private:
  struct Followed {
    Prop prop;
    // Where it was last seen, and its step per frame then.
    std::optional<Rigid3> place;
    Vec3 velocity = Vec3::Zero();
    Vec3 spin = Vec3::Zero();
    std::int64_t seen_at = 0;
    // A find on three markers is not shown until it has lasted.
    std::int64_t shown_from = 0;
    std::size_t next_anchor = 0;
    bool done = false;
    bool said_lost = false;
  };

  bool is_fresh(const Followed& one) const;
  Rigid3 expected_place(const Followed& one) const;
  bool follow(std::size_t index, std::vector<Vec3>& points, std::size_t least);
  double distance_from_expected(const Followed& one, const PropMatch& match) const;
  std::optional<PropMatch> best_of_matches(const Followed& one);
  void search(std::size_t index, std::vector<Vec3>& points);
  void move_to(Followed& one, const Rigid3& place) const;
  void accept(std::size_t index, const PropMatch& match, std::vector<Vec3>& points);
  void tell_of_loss(std::size_t index);

  double rate_;
  std::int64_t now_ = 0;
  std::vector<Followed> followed_;
  std::vector<PropMatch> matches_;
  std::vector<PropFrame> frames_;
  std::vector<Notice> notices_;
};

}  // namespace sinew::inline core
