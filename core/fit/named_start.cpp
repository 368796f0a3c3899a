#include "core/fit/named_start.hpp"

#include <algorithm>
#include <numeric>

#include "core/fit/pair_distances.hpp"
#include "core/fit/point_names.hpp"
#include "core/ik/terms.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kFewestNamedPlaces = 3;
// A set is worn if it has this share of the take's names, and the take this share of its own.
constexpr double kShareInSet = 0.45;
// In metres: how far a marker may be from the place that its name gives, exactly or roughly.
constexpr double kExactNameSlack = 0.05;
constexpr double kRoughNameSlack = 0.14;
// Markers that stay this close ride on one part of the body.
constexpr double kAlwaysTogether = 0.13;
// A name goes if it is at odds with this share of those that it can be checked against.
constexpr double kMostContradicted = 0.4;
constexpr std::size_t kSideTrialFrames = 6;
// Other sides than the names give must fit in this share of the residual.
constexpr double kCrossedSidesShare = 0.8;
constexpr double kMetresPerSurprise = 2e-4;

// From one marker to another through the joints between them, at rest.
struct BonePath {
  BonePath(const Skeleton& skeleton, WornMarker a, WornMarker b) {
    Vec3 from = skeleton.rest_position(a.bone) + a.offset;
    Vec3 to = skeleton.rest_position(b.bone) + b.offset;
    for (; a.bone != b.bone; ++joints) {
      const bool first = a.bone > b.bone;
      JointIndex& bone = first ? a.bone : b.bone;
      Vec3& end = first ? from : to;
      add((std::exchange(end, skeleton.rest_position(bone)) - skeleton.rest_position(bone)).norm());
      bone = skeleton[bone].parent;
    }
    add((from - to).norm());
  }
  void add(double piece) {
    length += piece;
    longest_piece = std::max(longest_piece, piece);
  }

  double length = 0;
  double longest_piece = 0;
  int joints = 0;
};

class ClueCheck {
 public:
  ClueCheck(const Skeleton& usual, const MarkerTake& samples, std::vector<MarkerClue>& clues)
      : usual_(usual), distances_(samples), clues_(clues) {}

  // A limb that has one name alone, or names with no side, goes with the markers beside it.
  void borrow_sides() {
    std::vector<bool> trusted(clues_.size());
    for (const std::size_t c : placed()) {
      const auto same_limb = [&](std::size_t other) { return limb_of(other) == limb_of(c); };
      trusted[c] = limb_of(c) != kTrunk && std::ranges::count_if(placed(), same_limb) > 1;
    }
    for (std::size_t c = 0; c < clues_.size(); ++c) {
      if (trusted[c] || !clues_[c].names_segment() || segment(clues_[c].bone).side == 0) continue;
      double nearest = clues_[c].side == 0 ? HUGE_VAL : kAlwaysTogether;
      for (std::size_t other = 0; other < clues_.size(); ++other) {
        const Spread& distance = distances_(c, other);
        const double reach = distance.mean() + 3 * distance.deviation();
        if (!trusted[other] || distance.count() == 0 || reach >= nearest) continue;
        if (clues_[c].side != 0 && nearest == kAlwaysTogether &&
            clues_[other].bone != clues_[c].bone)
          continue;
        if (!is_same_kind_of_limb(clues_[c].bone, clues_[other].bone)) continue;
        nearest = reach;
        clues_[c].side = clues_[other].side;
      }
    }
  }

  // Forgets those names that no body could satisfy along with the others, the worst first.
  void drop_contradicted(double size) {
    for (;;) {
      const std::vector<std::size_t> columns = placed();
      double worst = kMostContradicted;
      std::optional<std::size_t> dropped;
      for (const std::size_t c : columns) {
        const double share = contradicted_share(c, columns, size);
        if (share > worst) std::tie(worst, dropped) = std::pair(share, c);
      }
      if (!dropped) return;
      clues_[*dropped] = {};
    }
  }

  std::vector<std::size_t> placed() const {
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < clues_.size(); ++c) {
      if (clues_[c].names_segment() && !lacks_side(usual_, clues_[c])) columns.push_back(c);
    }
    return columns;
  }

 private:
  const Segment& segment(JointIndex bone) const { return template_of(usual_).segments[bone]; }
  std::size_t limb_of(std::size_t c) const {
    return segment(place_of(usual_, clues_[c]).bone).part;
  }

  bool is_same_kind_of_limb(JointIndex a, JointIndex b) const {
    const JointIndex girdle = template_of(usual_).parts[segment(b).part].girdle;
    return usual_.is_below(a, girdle);
  }

  // Among the markers that are near it, on the body or in the take. Sides are judged later.
  double contradicted_share(std::size_t c, std::span<const std::size_t> columns,
                            double size) const {
    double checked = 0.5;
    double contradicted = 0;
    for (const std::size_t other : columns) {
      const Spread& distance = distances_(c, other);
      if (other == c || distance.count() == 0) continue;
      const BonePath path(usual_, place_of(usual_, clues_[c]), place_of(usual_, clues_[other]));
      const auto slack_of = [](const MarkerClue& clue) {
        return clue.exact ? kExactNameSlack : kRoughNameSlack;
      };
      const double slack = slack_of(clues_[c]) + slack_of(clues_[other]);
      const double apart = distance.mean() / size;
      const bool together = apart + 3 * distance.deviation() / size < kAlwaysTogether;
      if (!together && path.joints > 2) continue;
      checked += 1;
      const bool too_far = apart > 1.15 * path.length + slack;
      const bool too_loose =
          distance.deviation() / size > 0.025 + slack / 10 + path.length - path.longest_piece;
      const bool too_near = together && path.length > 0.55 &&
                            clues_[c].bone != clues_[other].bone &&
                            !(clues_[c].side * clues_[other].side < 0);
      contradicted += too_far || too_loose || too_near ? 1 : 0;
    }
    return contradicted / checked;
  }

  const Skeleton& usual_;
  PairDistances distances_;
  std::vector<MarkerClue>& clues_;
};

PartialFit start_with(const Skeleton& usual, const MarkerTake& samples,
                      std::span<const MarkerClue> clues) {
  PartialFit start;
  std::vector<WornMarker> expected;
  std::vector<bool> exact;
  for (std::size_t c = 0; c < clues.size(); ++c) {
    if (!clues[c].names_segment()) continue;
    start.columns.push_back(c);
    expected.push_back(place_of(usual, clues[c]));
    exact.push_back(clues[c].exact);
  }
  start.fit = guess_actor(usual, expected, select_markers(samples, start.columns), exact);
  return start;
}

enum class Crossing : std::uint8_t { kNone, kLegs, kArms, kTrunk, kAll };

std::vector<MarkerClue> crossed(const Skeleton& usual, std::vector<MarkerClue> clues,
                                Crossing crossing) {
  for (MarkerClue& clue : clues) {
    if (!clue.names_segment()) continue;
    Crossing own = Crossing::kTrunk;
    for (const BodyPart& part : template_of(usual).parts) {
      if (part.is_limb() && usual.is_below(clue.bone, part.girdle))
        own = part.is_leg ? Crossing::kLegs : Crossing::kArms;
    }
    if (crossing == own || crossing == Crossing::kAll) clue.side *= -1;
  }
  return clues;
}

double misfit_of(PartialFit start, const MarkerTake& samples) {
  const MarkerTake some = select_frames(select_markers(samples, start.columns),
                                        spaced_indices(samples.frame_count, kSideTrialFrames));
  find_poses(start.fit, some);
  double surprise = 0;
  for (const Pose& pose : start.fit.poses)
    surprise += pose_surprise(start.fit.actor.skeleton, pose);
  return start.fit.mean_residual_m +
         kMetresPerSurprise * surprise / static_cast<double>(some.frame_count);
}

}  // namespace

const MarkerSet* apply_known_set(std::span<const MarkerSet> sets,
                                 const std::vector<std::string>& names,
                                 std::vector<MarkerClue>& clues) {
  const auto matches = [&](const MarkerSet& set) {
    const auto columns = match_markers(set.markers, names);
    return static_cast<double>(columns.size()) -
           static_cast<double>(std::ranges::count(columns, std::optional<std::size_t>()));
  };
  // Of two that have as many, the smaller is worn.
  const auto best = std::ranges::max_element(sets, {}, [&](const MarkerSet& set) {
    return matches(set) - 1e-3 * static_cast<double>(set.markers.size());
  });
  if (best == sets.end() || matches(*best) < kShareInSet * static_cast<double>(std::min(
                                                               names.size(), best->markers.size())))
    return nullptr;
  const auto columns = match_markers(best->markers, names);
  for (std::size_t m = 0; m < columns.size(); ++m) {
    if (!columns[m]) continue;
    // A set that gives only a name says no more than that does.
    const MarkerClue own = clue_of(best->skeleton, best->markers[m]);
    MarkerClue& clue = clues[*columns[m]];
    if (clue.bone != own.bone || clue.offset != own.offset) clue = own;
  }
  return &*best;
}

std::optional<PartialFit> start_from_names(const Skeleton& usual, const MarkerTake& samples,
                                           std::vector<MarkerClue> clues) {
  ClueCheck check(usual, samples, clues);
  check.borrow_sides();
  bool side_is_guessed = false;
  for (MarkerClue& clue : clues) {
    if (!lacks_side(usual, clue)) continue;
    side_is_guessed = true;
    clue.side = 1;
  }
  if (check.placed().size() < kFewestNamedPlaces) return std::nullopt;
  check.drop_contradicted(body_scale(start_with(usual, samples, clues).fit.actor.skeleton));
  if (check.placed().size() < kFewestNamedPlaces) return std::nullopt;

  PartialFit best = start_with(usual, samples, clues);
  const double as_named = misfit_of(best, samples);
  double least = HUGE_VAL;
  using enum Crossing;
  for (const Crossing crossing : {kAll, kLegs, kArms, kTrunk}) {
    PartialFit other = start_with(usual, samples, crossed(usual, clues, crossing));
    const double misfit = misfit_of(other, samples);
    const bool is_open = side_is_guessed && (crossing == kArms || crossing == kLegs);
    if (misfit >= std::min(least, as_named * (is_open ? 1 : kCrossedSidesShare))) continue;
    least = misfit;
    best = std::move(other);
  }
  return best;
}

}  // namespace sinew::inline core
