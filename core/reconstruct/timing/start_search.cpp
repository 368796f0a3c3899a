#include "core/reconstruct/timing/start_search.hpp"

#include <numeric>

#include "core/reconstruct/timing/offset_vote.hpp"

namespace sinew::inline core {
namespace {

constexpr double kVotedS = 60;
constexpr std::size_t kMostVotedImages = 6000;
constexpr double kStartVoters = 150;
constexpr std::size_t kStartPartners = 5;
// Half of a peak's width. An unknown rolling shutter blurs it by about this much.
constexpr double kPeakReachS = 0.006;
// Nearer shifts are of the same peak.
constexpr double kRivalApartS = 0.1;

// The votes of pairs of cameras, on a grid of shifts.
class Ballots {
 public:
  Ballots(const Rig& rig, const StoredFootage& footage, const Timetable& times, double rate)
      : rate_(rate), leads_(times.size() * times.size()), cameras_(times.size()) {
    std::vector<ImageTracks> tracks;
    const std::vector<View> views(rig.cameras.begin(), rig.cameras.end());
    for (std::size_t c = 0; c < cameras_; ++c) {
      tracks.emplace_back(rig.cameras[c], rate, kMostVotedImages);
      for (std::size_t i = 0; i < std::min(times[c].size(), kMostVotedImages) &&
                              times[c][i] < times[c][0] + kVotedS * rate;
           ++i) {
        tracks[c].add(times[c][i], footage.centroids(c, i), true);
        reach_ = std::max<std::ptrdiff_t>(
            reach_, std::lround(std::min(std::abs(times[c][i]), kVotedS * rate) / step()));
      }
    }
    for (std::size_t a = 0; a < cameras_; ++a) {
      std::vector<std::size_t> partners(cameras_);
      std::iota(partners.begin(), partners.end(), 0);
      std::ranges::sort(partners, {}, [&](std::size_t b) {
        return (views[a].position() - views[b].position()).norm();
      });
      partners.resize(std::min(cameras_, kStartPartners + 1));
      for (const std::size_t b : partners) {
        if (a != b && std::min(tracks[a].images().size(), tracks[b].images().size()) > 8 &&
            of(b, a).empty())
          count({tracks[a], views[a]}, {tracks[b], views[b]}, leads_[a * cameras_ + b]);
      }
    }
  }

  // In frames.
  double step() const { return kPeakReachS * rate_ / 2; }
  // Places run from minus this to this.
  std::ptrdiff_t reach() const { return reach_; }

  // For the second camera at this many steps from the first.
  double lead(std::size_t a, std::size_t b, std::ptrdiff_t apart) const {
    if (std::abs(apart) > reach_) return 0;
    if (!of(a, b).empty()) return of(a, b)[reach_ + apart];
    return of(b, a).empty() ? 0 : of(b, a)[reach_ - apart];
  }

 private:
  const std::vector<float>& of(std::size_t a, std::size_t b) const {
    return leads_[a * cameras_ + b];
  }

  void count(const OffsetVote::Side& first, const OffsetVote::Side& second,
             std::vector<float>& leads) const {
    OffsetVote vote(first, second, rate_, kStartVoters);
    vote.count(first, second, PTRDIFF_MAX);
    for (std::ptrdiff_t place = -reach_; place <= reach_; ++place)
      leads.push_back(static_cast<float>(
          vote.lead_at(static_cast<double>(place) * step(), std::max(2 * step(), 0.125))));
  }

  double rate_;
  std::vector<std::vector<float>> leads_;
  std::size_t cameras_;
  std::ptrdiff_t reach_ = 0;
};

struct BestPlace {
  std::ptrdiff_t place = 0;
  double lead = 0;
  double rival = 0;
};

// By all other cameras that have a place.
BestPlace best_place(const Ballots& ballots, std::span<const std::optional<std::ptrdiff_t>> places,
                     std::size_t camera, double rate) {
  const std::ptrdiff_t reach = 2 * ballots.reach();
  std::vector<double> leads(2 * reach + 1);
  for (std::size_t other = 0; other < places.size(); ++other) {
    for (std::ptrdiff_t place = -reach; place <= reach && other != camera && places[other]; ++place)
      leads[reach + place] += ballots.lead(other, camera, place - *places[other]);
  }
  const std::ptrdiff_t peak = std::ranges::max_element(leads) - leads.begin();
  BestPlace best{leads[peak] > 0 ? peak - reach : 0, leads[peak]};
  for (std::ptrdiff_t at = 0; at < std::ssize(leads); ++at) {
    if (static_cast<double>(std::abs(at - peak)) * ballots.step() > kRivalApartS * rate)
      best.rival = std::max(best.rival, leads[at]);
  }
  return best;
}

}  // namespace

FoundStarts find_starts(const Rig& rig, const StoredFootage& footage, const Timetable& times,
                        double rate) {
  const Ballots ballots(rig, footage, times, rate);
  std::vector<std::optional<std::ptrdiff_t>> places(times.size());
  places[0] = 0;
  // The clearest first.
  for (std::size_t placed = 1; placed < places.size(); ++placed) {
    std::optional<std::pair<std::size_t, BestPlace>> next;
    for (std::size_t camera = 1; camera < places.size(); ++camera) {
      if (places[camera]) continue;
      const BestPlace best = best_place(ballots, places, camera, rate);
      if (!next || best.lead - best.rival > next->second.lead - next->second.rival)
        next = {camera, best};
    }
    places[next->first] = next->second.place;
  }
  FoundStarts found{std::vector<double>(places.size()), std::vector<double>(places.size())};
  for (std::size_t turn = 0; turn < 2 * places.size(); ++turn) {
    const std::size_t camera = turn % places.size();
    const BestPlace best = best_place(ballots, places, camera, rate);
    places[camera] = best.place;
    found.rivalry[camera] = best.lead > 0 ? best.rival / best.lead : 1;
  }
  for (std::size_t camera = 0; camera < places.size(); ++camera)
    found.shifts[camera] = static_cast<double>(*places[camera] - *places[0]) * ballots.step();
  return found;
}

}  // namespace sinew::inline core
