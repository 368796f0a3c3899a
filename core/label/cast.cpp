#include "core/label/cast.hpp"

namespace sinew::inline core {
namespace {

// After a longer hole in the frames, nothing says where a point has gone.
constexpr double kLongestHoleSeconds = 0.25;
// The work of searching: a second and at most a frame while anyone is followed, and a frame while
// there is no one to hold up.
constexpr double kSearchWorkPerSecond = 50000;
constexpr double kMostSearchWork = 1000;
constexpr double kIdleSearchWork = 4500;

}  // namespace

void Cast::add(const Actor& actor, double roughness_m) {
  finder_.drop();
  members_.push_back(
      std::make_unique<CastMember>(static_cast<int>(members_.size()), actor, roughness_m));
}

void Cast::replace(std::size_t index, const Actor& actor, double roughness_m) {
  finder_.drop();
  const std::unique_ptr<CastMember> old = std::exchange(
      members_[index], std::make_unique<CastMember>(static_cast<int>(index), actor, roughness_m));
  members_[index]->last_place = old->last_place;
  members_[index]->unseen_s = old->unseen_s;
  if (!old->tracker) return;
  Labels labels = old->tracker->match().labels;
  old->stop(frame_);
  if (labels.size() == members_[index]->plan.size()) place(index, std::move(labels), 0);
}

void Cast::place(std::size_t index, Labels labels, double least_share) {
  members_[index]->start(std::move(labels), least_share, Verdict::kSure, frame_);
}

void Cast::follow(const FrameStamp& stamp, std::span<const Vec3> points) {
  const auto frames = static_cast<double>(stamp.index - last_index_.value_or(stamp.index));
  last_index_ = stamp.index;
  const bool cut = stamp.cut || frames <= 0;
  frame_.seconds = cut ? 1 / rate_ : frames / rate_;
  if (cut || (frames > 1 && frame_.seconds > kLongestHoleSeconds)) {
    frame_.tracks.cut();
    finder_.drop();
    for (const auto& member : members_) {
      member->tracker.reset();
      for (FingerLabeller& hand : member->hands) hand.forget();
    }
  }
  if (cut) {
    finder_ = {};
    for (const auto& member : members_) member->last_place.reset();
  }
  frame_.tracks.advance(points, frame_.seconds);
  frame_.claims.assign(points.size(), {});
  search_work_ = 0;
  track();
}

void Cast::track() {
  const auto each_tracker = [&](const auto& step) {
    for (const auto& member : members_) {
      if (member->tracker) step(*member->tracker);
    }
  };
  each_tracker([&](BodyTracker& tracker) { tracker.carry(frame_); });
  for (const auto& member : members_) {
    for (FingerLabeller& hand : member->hands) hand.carry(frame_);
  }
  assignment_.begin(frame_.claims.size());
  each_tracker([&](BodyTracker& tracker) { tracker.ask(frame_, assignment_); });
  const Labels& assigned = assignment_.solve();
  each_tracker([&](BodyTracker& tracker) { tracker.take(assigned, frame_); });
  each_tracker([&](BodyTracker& tracker) { tracker.mend(frame_); });
  for (const auto& member : members_) member->label_fingers(frame_);
  for (const auto& member : members_) member->finish(frame_);
}

void Cast::search() {
  const bool idle = std::ranges::none_of(members_, &CastMember::found);
  identity_check_.run(members_, frame_);
  search_work_ =
      finder_.run(members_, frame_,
                  idle ? kIdleSearchWork : std::min(kMostSearchWork, kSearchWorkPerSecond / rate_));
}

}  // namespace sinew::inline core
