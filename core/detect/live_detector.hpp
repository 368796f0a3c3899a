#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/detect/apply_marker_set.hpp"
#include "core/label/labeller.hpp"

namespace sinew::inline core {

// Watches what a labeller leaves unnamed, and says which slow work would find or refit an actor. It
// does none of that work itself. What it asks for depends only on the frames and on when the
// results are given back.
class LiveDetector {
 public:
  // Each lane has one job at a time, so that a newcomer never waits behind a long fit.
  enum Lane : std::uint8_t { kQuickLane, kSlowLane };

  struct SearchJob {
    // Shares nothing with the detector, so any thread may run it.
    std::function<std::vector<DetectedSubject>()> run;
    // The frames to allow for it.
    std::int64_t frames = 0;
  };

  LiveDetector(std::span<const SetLayout> layouts, double rate) : layouts_(layouts), rate_(rate) {}

  // The frame's actors are those of people().
  void observe(const LabelledFrame& frame);

  // For a lane that is free.
  std::optional<SearchJob> next_job(Lane lane);
  // Takes what that lane's job gave, and returns who is new or fitted anew.
  std::vector<std::size_t> finish(Lane lane, std::vector<DetectedSubject> result);

  const DetectedSubject& person(std::size_t index) const { return people_[index].detected; }
  std::vector<Notice> take_notices() { return std::exchange(notices_, {}); }

 private:
  struct Person {
    DetectedSubject detected;
    bool present = false;
    std::int64_t frames_followed = 0;
    std::size_t refits = 0;
    // Some of those frames: the markers, and then the unnamed points near them.
    std::vector<std::vector<Sample>> history;
  };
  struct LaneState {
    std::optional<std::size_t> refitting;
    // When the job began.
    std::size_t arrivals = 0;
    std::size_t strays = 0;
    // After a search that found nobody.
    std::int64_t pause = 0;
    std::int64_t resume_at = 0;
  };

  std::int64_t frames_in(double seconds) const;
  void remember(Person& person, const MarkerFrame& markers, std::span<const Vec3> strays);
  std::optional<SearchJob> refit_job();
  std::size_t adopt(DetectedSubject found);
  void set_puzzled(bool puzzled);

  std::span<const SetLayout> layouts_;
  double rate_;
  std::int64_t now_ = 0;
  std::vector<Person> people_;
  // The last few seconds of unnamed points, for as long as they have been enough for a person.
  std::deque<PointFrame> crowd_;
  std::int64_t thin_frames_ = 0;
  // How often someone has been adopted or has come back.
  std::size_t arrivals_ = 0;
  std::array<LaneState, 2> lanes_;
  bool puzzled_ = false;
  std::vector<Notice> notices_;
};

}  // namespace sinew::inline core
