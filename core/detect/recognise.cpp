#include "core/detect/recognise.hpp"

#include <algorithm>

#include "core/detect/set_search.hpp"
#include "core/fit/actor_fit.hpp"
#include "core/fit/units.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kJudgedFrames = 10;
constexpr std::size_t kMostSearchedFrames = 5;
// Sets whose score is within this of the best are polished before one is chosen.
constexpr double kStillInTheRunning = 12;
constexpr double kClearLeadOfSet = 5;
// Scores for each of a set's usual markers. Its wearers have 2.5 to 4. With the last, no further
// frame is searched.
constexpr double kFaintScore = 1;
constexpr double kGoodScore = 1.9;
constexpr double kUnrivalledScore = 2.5;
constexpr double kSureScore = 3;
// A set's wearer has this share of its usual markers, and they are this share of those on the body.
constexpr double kLeastWornShare = 0.7;
constexpr double kLeastExplainedShare = 0.75;

double usual_marker_count(const SetLayout& layout) {
  double count = 0;
  for (const Site& site : layout.sites) count += site.worn;
  return count;
}

double score_per_marker(const SetSearch& search) {
  return search.score() / usual_marker_count(search.layout());
}

// Markers are closer together on a smaller body, and in a larger set.
double likely_size_of(const MarkerTake& frames) {
  constexpr double kPointsAtTrueSpacing = 73;
  const auto points = static_cast<double>(count_seen(frames.samples)) /
                      static_cast<double>(std::max<std::size_t>(1, frames.frame_count));
  return size_by_spacing(frames) * std::sqrt(std::min(1.0, points / kPointsAtTrueSpacing));
}

std::optional<Recognition> verdict_on(const SetSearch& search) {
  if (score_per_marker(search) < kFaintScore) return std::nullopt;
  const SetLayout& layout = search.layout();
  Recognition found{&layout, search.best().columns, search.best().size, search.extras()};
  if (score_per_marker(search) < kGoodScore) return found;
  double worn = 0;
  double matched = 0;
  for (std::size_t s = 0; s < layout.sites.size(); ++s) {
    worn += found.columns[s] ? layout.sites[s].worn : 0;
    matched += found.columns[s] ? 1 : 0;
  }
  // Any set may be worn with markers on the fingers.
  const auto others =
      static_cast<double>(found.extras.size() - search.count_on_hands(found.extras));
  const bool same = worn >= kLeastWornShare * usual_marker_count(layout) &&
                    matched >= kLeastExplainedShare * (matched + others);
  found.likeness = same ? Likeness::kSame : Likeness::kClose;
  return found;
}

}  // namespace

std::optional<Recognition> recognise_set(const MarkerTake& take, std::span<const SetLayout> layouts,
                                         const Recognition& earlier, ForEach for_each) {
  const MarkerTake frames = select_frames(take, sample_frames(take, kJudgedFrames));
  const double likely_size = likely_size_of(frames);
  if (likely_size == 0) return std::nullopt;
  std::vector<SetSearch> searches;
  for (const SetLayout& layout : layouts) {
    if (static_cast<double>(take.names.size()) < kLeastWornShare * usual_marker_count(layout))
      continue;
    searches.emplace_back(layout, frames, likely_size);
    if (earlier.layout == &layout) searches.back().consider({earlier.size, earlier.columns});
  }
  if (searches.empty()) return std::nullopt;

  const PairDistances distances(select_frames(take, spaced_indices(take.frame_count, 60)));
  std::vector<std::size_t> fullest(frames.frame_count);
  std::iota(fullest.begin(), fullest.end(), 0);
  std::ranges::stable_sort(fullest, std::greater(),
                           [&](std::size_t f) { return count_seen(frames.frame(f)); });
  fullest.resize(std::min(fullest.size(), kMostSearchedFrames));
  const auto leader = [&] { return std::ranges::max_element(searches, {}, &SetSearch::score); };
  double before = 0;
  for (const std::size_t frame : fullest) {
    for_each(searches.size(), [&](std::size_t i) { searches[i].search(frame, distances); });
    leader()->polish();
    for (SetSearch& search : searches) search.borrow_poses(*leader());
    const double least = std::max(0.0, leader()->score() - kStillInTheRunning);
    for_each(searches.size(), [&](std::size_t i) {
      if (searches[i].score() > least) searches[i].polish();
    });
    const double score = score_per_marker(*leader());
    if (score > kSureScore || (score > kGoodScore && score == before)) break;
    before = score;
  }
  std::optional<Recognition> found = verdict_on(*leader());
  const auto is_near = [&](const SetSearch& search) {
    return search.score() > leader()->score() - kClearLeadOfSet;
  };
  if (found) {
    found->unrivalled = score_per_marker(*leader()) > kUnrivalledScore &&
                        std::ranges::count_if(searches, is_near) == 1;
  }
  return found;
}

}  // namespace sinew::inline core
