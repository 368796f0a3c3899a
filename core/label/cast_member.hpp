#pragma once

#include <memory>
#include <optional>

#include "core/label/body_tracker.hpp"
#include "core/label/finger_labeller.hpp"

namespace sinew::inline core {

// A body on trial is followed, but its names are not given out until it has proved itself.
enum class Verdict : std::uint8_t { kOnTrial, kSure };

// A known actor, in the volume or not.
struct CastMember {
  CastMember(int index, const Actor& actor, double roughness_m);
  // The others point into the plan.
  CastMember(const CastMember&) = delete;
  CastMember& operator=(const CastMember&) = delete;

  // Follows the body from those of these points that no other actor has, if they are at least
  // `least_share` of the markers.
  bool start(Labels labels, double least_share, Verdict verdict, SharedFrame& frame);
  // Ends a frame, and with it the tracking if the body is lost.
  void finish(SharedFrame& frame);
  void stop(SharedFrame& frame);
  // Once every body has its points.
  void label_fingers(SharedFrame& frame);
  // Calls `visit(marker, point, confidence)` for each name that is to be given out.
  template <class Visit>
  void each_name(const Visit& visit) const {
    if (!found()) return;
    for (std::size_t m = 0; m < plan.size(); ++m) {
      if (const double confidence = tracker->confidence(m); confidence > 0)
        visit(m, tracker->match().labels[m], confidence);
    }
    for (const FingerLabeller& hand : hands) {
      for (std::size_t m = 0; m < hand.labels().size(); ++m) {
        if (hand.labels()[m] != kNoPoint)
          visit(hand.hand().markers[m].index, hand.labels()[m], hand.confidence());
      }
    }
  }

  bool found() const { return tracker && !on_trial; }

  // This actor on the body that `match` has for `other`. Empty unless both wear about the same
  // markers, by name.
  std::optional<BodyMatch> try_on(const CastMember& other, const BodyMatch& match,
                                  std::span<const Vec3> points);

  int number;
  // With those on the fingers, which the plan lacks.
  std::size_t marker_count;
  BodyPlan plan;
  // For the actor as saved, with nothing learnt.
  BodyMatcher matcher;
  std::optional<BodyTracker> tracker;
  std::vector<FingerLabeller> hands;
  bool on_trial = false;
  // Where they were last found, and how long ago.
  std::optional<Vec3> last_place;
  double unseen_s = 0;
};

using CastList = std::vector<std::unique_ptr<CastMember>>;

}  // namespace sinew::inline core
