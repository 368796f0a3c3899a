#include "core/label/track_votes.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

namespace sinew::inline core {
namespace {

// Changing a track's name costs as much as votes of this weight for one second.
constexpr double kRenamingCost = 0.5;
// A track loses its name if a stronger one has it for over this share of its frames.
constexpr double kMostOverlap = 0.2;
constexpr std::size_t kMostNamesTried = 8;

// A point in each of some consecutive frames, by its place in the take's list.
struct TrackStretch {
  std::size_t first_frame = 0;
  std::vector<std::size_t> points;
};

std::vector<TrackStretch> join_tracks(const VotedTake& take) {
  std::vector<TrackStretch> tracks;
  std::vector<std::size_t> before;
  std::vector<std::size_t> now;
  for (std::size_t f = 0; f + 1 < take.starts.size(); ++f) {
    now.clear();
    for (std::size_t point = take.starts[f]; point < take.starts[f + 1]; ++point) {
      const std::int32_t previous = take.points[point].previous;
      now.push_back(previous < 0 ? tracks.size() : before[previous]);
      if (previous < 0) tracks.push_back({f, {}});
      tracks[now.back()].points.push_back(point);
    }
    before.swap(now);
  }
  return tracks;
}

double votes_for(const VotedPoint& point, NameIndex name) {
  double sum = 0;
  for (const VotedPoint::Vote& vote : point.votes) sum += vote.name == name ? vote.weight : 0;
  return sum;
}

// The sum of the votes for each name that has any, the greatest first.
std::vector<std::pair<double, NameIndex>> tally(const VotedTake& take,
                                                const TrackStretch& stretch) {
  std::vector<std::pair<double, NameIndex>> sums;
  for (const std::size_t point : stretch.points) {
    for (const auto& [name, weight] : take.points[point].votes) {
      if (weight == 0) continue;
      auto sum = std::ranges::find(sums, name, &std::pair<double, NameIndex>::second);
      if (sum == sums.end()) sum = sums.insert(sum, {0, name});
      sum->first += weight;
    }
  }
  std::ranges::sort(sums, std::greater());
  sums.resize(std::min(sums.size(), kMostNamesTried));
  return sums;
}

// Cuts a track where its likeliest sequence of names changes, by the Viterbi algorithm.
void split_track(const VotedTake& take, TrackStretch track, std::vector<TrackStretch>& stretches) {
  const auto names = tally(take, track);
  std::vector<double> scores(names.size());
  // For each name, where its last run begins; and for each point, that of the best name up to it.
  std::vector<std::size_t> run_starts(names.size());
  std::vector<std::size_t> best_starts(track.points.size());
  double best = 0;
  for (std::size_t i = 0; i < track.points.size() && names.size() > 1; ++i) {
    const double renamed = best - kRenamingCost * take.rate;
    for (std::size_t n = 0; n < names.size(); ++n) {
      if (renamed > scores[n]) run_starts[n] = i;
      scores[n] =
          std::max(scores[n], renamed) + votes_for(take.points[track.points[i]], names[n].second);
    }
    const auto leader = std::ranges::max_element(scores);
    best = *leader;
    best_starts[i] = run_starts[leader - scores.begin()];
  }
  while (!track.points.empty()) {
    const std::size_t start = best_starts[track.points.size() - 1];
    const std::span run = std::span(track.points).subspan(start);
    stretches.push_back({track.first_frame + start, {run.begin(), run.end()}});
    track.points.resize(start);
  }
}

}  // namespace

std::vector<NameIndex> count_votes(const VotedTake& take) {
  std::vector<TrackStretch> stretches;
  for (TrackStretch& track : join_tracks(take)) split_track(take, std::move(track), stretches);

  std::vector<std::tuple<double, NameIndex, std::size_t>> bids;
  for (std::size_t s = 0; s < stretches.size(); ++s) {
    for (const auto& [sum, name] : tally(take, stretches[s])) bids.emplace_back(sum, name, s);
  }
  std::ranges::sort(bids, std::greater());

  const std::size_t frames = take.starts.size() - 1;
  std::vector<NameIndex> names(take.points.size(), kNoName);
  std::vector<char> given(take.name_count * frames);
  for (const auto& [sum, name, s] : bids) {
    TrackStretch& stretch = stretches[s];
    if (name != kNoName) {
      const std::span taken =
          std::span(given).subspan(name * frames + stretch.first_frame, stretch.points.size());
      const auto overlap = static_cast<double>(std::ranges::count(taken, 1));
      if (overlap > kMostOverlap * static_cast<double>(taken.size())) continue;
      for (std::size_t i = 0; i < taken.size(); ++i) {
        if (std::exchange(taken[i], 1) == 0) names[stretch.points[i]] = name;
      }
    }
    stretch.points.clear();
  }
  return names;
}

}  // namespace sinew::inline core
