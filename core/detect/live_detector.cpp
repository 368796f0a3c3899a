#include "core/detect/live_detector.hpp"

#include <algorithm>
#include <cmath>

#include "core/detect/find_people.hpp"
#include "core/detect/refit.hpp"

namespace sinew::inline core {
namespace {

// In seconds: the fewest and most frames that a lane's search looks at, and the time allowed for
// it.
struct SearchTimes {
  double shortest, longest, allowed;
};
constexpr std::array<SearchTimes, 2> kSearchTimes{{{0.4, 1, 0.5}, {3, 5, 3}}};
// The pause after a search that found nobody doubles from the first to the second.
constexpr double kFirstPauseSeconds = 0.1;
constexpr double kLongestPauseSeconds = 15;
// So many more unnamed points end a pause, as someone may have walked in among the clutter.
constexpr std::size_t kMorePoints = 10;
constexpr double kLongestThinSeconds = 0.1;
// Someone is refitted once they have been followed for each of these times. After that a marker
// that moves has slipped, and must not be fitted to.
constexpr std::array kRefitSeconds{1.0, 4.0, 12.0, 30.0};
constexpr std::size_t kRefitsWhileRough = 2;
constexpr double kRefitAllowedSeconds = 1;
constexpr double kHistoryRate = 25;
constexpr double kFarthestRememberedStray = 0.35;
constexpr std::size_t kMostRememberedStrays = 30;
constexpr std::size_t kMostDetectedPeople = 24;

Notice rough_fit_notice(const DetectedSubject& person, bool over) {
  const std::string& name = person.actor.name;
  const std::string set =
      person.layout != nullptr ? "the " + person.layout->name + " set" : "a set that was learned";
  return {"actor_rough", name,
          over ? name + " is fitted"
               : name + " wears " + set + "; the fit improves as they move each joint",
          over};
}

}  // namespace

std::int64_t LiveDetector::frames_in(double seconds) const {
  return std::max<std::int64_t>(1, std::llround(seconds * rate_));
}

void LiveDetector::observe(const LabelledFrame& frame) {
  ++now_;
  for (std::size_t a = 0; a < people_.size(); ++a) {
    const bool present = count_seen(frame.actors[a].markers) > 0;
    if (present && !people_[a].present) ++arrivals_;
    people_[a].present = present;
    if (present) remember(people_[a], frame.actors[a], frame.strays);
  }
  const bool enough = could_show_person(frame.strays.size());
  thin_frames_ = enough ? 0 : thin_frames_ + 1;
  const bool gone = thin_frames_ > frames_in(kLongestThinSeconds);
  if (gone || frame.stamp.cut ||
      (!crowd_.empty() && frame.stamp.index <= crowd_.back().stamp.index))
    crowd_.clear();
  if (enough) crowd_.push_back({frame.stamp, frame.strays});
  if (std::ssize(crowd_) > frames_in(kSearchTimes[kSlowLane].longest)) crowd_.pop_front();
  if (gone) set_puzzled(false);
  for (LaneState& lane : lanes_) {
    if (gone || frame.strays.size() >= lane.strays + kMorePoints) lane.pause = lane.resume_at = 0;
  }
}

void LiveDetector::remember(Person& person, const MarkerFrame& markers,
                            std::span<const Vec3> strays) {
  const auto earlier = person.frames_followed++;
  if (earlier % frames_in(1 / kHistoryRate) != 0 ||
      person.frames_followed > frames_in(kRefitSeconds.back()) ||
      person.refits == kRefitSeconds.size())
    return;
  std::vector<Sample>& row = person.history.emplace_back(markers.markers);
  for (const Vec3& stray : strays) {
    const auto is_near = [&](const Sample& marker) {
      return marker && (*marker - stray).squaredNorm() < square(kFarthestRememberedStray);
    };
    if (std::ranges::any_of(markers.markers, is_near)) row.emplace_back(stray);
  }
  row.resize(markers.markers.size() + kMostRememberedStrays);
}

std::optional<LiveDetector::SearchJob> LiveDetector::refit_job() {
  std::optional<std::size_t> roughest;
  for (std::size_t a = 0; a < people_.size(); ++a) {
    const Person& person = people_[a];
    if (person.refits < kRefitSeconds.size() &&
        person.frames_followed >= frames_in(kRefitSeconds[person.refits]) &&
        (!roughest || person.refits < people_[*roughest].refits))
      roughest = a;
  }
  if (!roughest) return std::nullopt;
  lanes_[kSlowLane].refitting = roughest;
  const Person& person = people_[*roughest];
  MarkerTake followed{.rate = rate_ / static_cast<double>(frames_in(1 / kHistoryRate)),
                      .names = std::vector<std::string>(person.history[0].size()),
                      .frame_count = person.history.size()};
  for (const auto& row : person.history)
    followed.samples.insert(followed.samples.end(), row.begin(), row.end());
  return SearchJob{[detected = person.detected, take = std::move(followed)]() mutable {
                     detected.actor = refit_same_markers(detected, take);
                     return std::vector{detected};
                   },
                   frames_in(kRefitAllowedSeconds)};
}

std::optional<LiveDetector::SearchJob> LiveDetector::next_job(Lane lane) {
  if (lane == kSlowLane) {
    if (std::optional<SearchJob> refit = refit_job()) return refit;
  }
  const SearchTimes& times = kSearchTimes[lane];
  LaneState& state = lanes_[lane];
  if (std::ssize(crowd_) < frames_in(times.shortest) || now_ < state.resume_at ||
      people_.size() >= kMostDetectedPeople)
    return std::nullopt;
  state.arrivals = arrivals_;
  state.strays = crowd_.back().points.size();
  std::vector frames(
      crowd_.end() - std::min<std::int64_t>(std::ssize(crowd_), frames_in(times.longest)),
      crowd_.end());
  return SearchJob{[seen = std::move(frames), rate = rate_, layouts = layouts_, lane] {
                     return find_people(seen, rate, layouts, lane == kSlowLane);
                   },
                   frames_in(times.allowed)};
}

std::vector<std::size_t> LiveDetector::finish(Lane lane, std::vector<DetectedSubject> result) {
  LaneState& state = lanes_[lane];
  if (const auto index = std::exchange(state.refitting, std::nullopt)) {
    Person& person = people_[*index];
    person.detected = std::move(result.at(0));
    if (++person.refits == kRefitsWhileRough)
      notices_.push_back(rough_fit_notice(person.detected, true));
    if (person.refits == kRefitSeconds.size()) person.history.clear();
    return {*index};
  }
  // Whoever has been given names meanwhile may be the one who was found.
  if (state.arrivals != arrivals_) return {};
  if (result.empty()) {
    state.pause =
        std::clamp(2 * state.pause, frames_in(kFirstPauseSeconds), frames_in(kLongestPauseSeconds));
    state.resume_at = now_ + state.pause;
    if (lane == kSlowLane && !crowd_.empty() && state.strays >= kFewestPointsOfWholeBody)
      set_puzzled(true);
    return {};
  }
  ++arrivals_;
  crowd_.clear();
  set_puzzled(false);
  std::vector<std::size_t> adopted;
  for (DetectedSubject& found : result) {
    const std::size_t index = adopt(std::move(found));
    // So that the next one does not take this place too.
    people_[index].present = true;
    adopted.push_back(index);
  }
  return adopted;
}

std::size_t LiveDetector::adopt(DetectedSubject found) {
  complete_set(found);
  // Someone who was fitted too badly to be followed is found again, and is no second person.
  for (std::size_t a = 0; a < people_.size(); ++a) {
    Person& person = people_[a];
    if (person.present || person.frames_followed >= frames_in(kRefitSeconds[0]) ||
        found.layout == nullptr || found.layout != person.detected.layout)
      continue;
    found.actor = with_same_markers(person.detected, found.actor);
    person = {.detected = std::move(found)};
    return a;
  }
  found.actor.name = "actor" + std::to_string(people_.size() + 1);
  notices_.push_back(rough_fit_notice(found, false));
  people_.push_back({.detected = std::move(found)});
  return people_.size() - 1;
}

void LiveDetector::set_puzzled(bool puzzled) {
  if (puzzled == std::exchange(puzzled_, puzzled)) return;
  notices_.push_back({"unrecognised_points", "",
                      puzzled ? "there are enough unnamed points for a person, but no body fits "
                                "them; whoever wears them should walk and swing their arms"
                              : "the unnamed points are gone",
                      !puzzled});
}

}  // namespace sinew::inline core
