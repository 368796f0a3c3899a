#include "core/label/part_relabeller.hpp"

#include <bit>

namespace sinew::inline core {
namespace {

// Work is earned by the frame, and only so much is saved up.
constexpr double kMendWork = 30;
constexpr double kMostSavedWork = 100;
// Between the checks of a part that gives no cause for doubt, and of one that does.
constexpr double kCalmSeconds = 0.35;
constexpr double kUneasySeconds = 0.04;
constexpr double kPairSlowness = 2.5;
constexpr double kUneasyCost = 4.5;
constexpr double kDisorderCost = 2.5;
// A point without a name is a cause for doubt this near to a marker, besides how far that may roam.
constexpr double kNearMarker = 0.1;
constexpr double kBodyReach = 1.5;
constexpr std::size_t kMostLoosePoints = 48;
// A point that is worth less than this to its marker can be taken by another, at that price.
constexpr double kLooseWorth = 3;
constexpr double kTakingCost = 1.5;
// Labels that have been followed yield only to others that are this much better.
constexpr double kClearlyBetter = 3;
constexpr double kFurtherSurprise = 0.15;
// A point that lasts and still fits is ever less of a surprise.
constexpr double kNoveltySeconds = 1.5;
constexpr double kLeastNovelty = 0.4;
constexpr double kRelabelSurprise = 0.3;
constexpr double kDebtsToSurprise = 2;
constexpr double kSuspectDebt = 1;

}  // namespace

PartRelabeller::PartRelabeller(const BodyPlan& plan)
    : parts_(plan.parts.size()), credit_(kMostSavedWork) {}

void PartRelabeller::gather_loose_points(const Body& body, const SharedFrame& frame) {
  const Vec3& root = body.match.pose.root_position;
  loose_.clear();
  frame.tracks.slabs().near(root, kBodyReach, [&](PointIndex point, double /*squared*/) {
    const PointClaim& claim = frame.claims[point];
    if (!claim.held() || claim.worth < kLooseWorth) loose_.push_back(point);
  });
  if (loose_.size() <= kMostLoosePoints) return;
  // In a crowd, those that matter are near some marker that has no point.
  std::vector<std::pair<double, PointIndex>> ranked;
  for (const PointIndex point : loose_) {
    double nearest = square(2 * kBodyReach);
    for (std::size_t m = 0; m < body.match.labels.size(); ++m) {
      if (body.match.costs[m] < kUneasyCost) continue;
      nearest = std::min(nearest, (frame.points()[point] - body.match.modelled[m]).squaredNorm());
    }
    ranked.emplace_back(nearest, point);
  }
  std::ranges::nth_element(ranked, ranked.begin() + kMostLoosePoints);
  loose_.resize(kMostLoosePoints);
  for (std::size_t i = 0; i < loose_.size(); ++i) loose_[i] = ranked[i].second;
}

double PartRelabeller::urgency(const RelabelGroup& part, const Body& body, const Labels& carried,
                               const SharedFrame& frame) const {
  const BodyMatch& match = body.match;
  bool uneasy = false;
  bool news = false;
  for (const std::size_t m : part.order) {
    const bool named = match.labels[m] != kNoPoint;
    const bool strained = named && match.costs[m] > kUneasyCost;
    uneasy |= strained || (named && body.histories[m].debt() > kSuspectDebt);
    news |= match.labels[m] != carried[m] && (carried[m] != kNoPoint || strained);
    const double reach = kNearMarker + (named ? 0 : 2 * body.histories[m].roam_m());
    for (const PointIndex point : loose_) {
      if ((frame.points()[point] - match.modelled[m]).squaredNorm() > square(reach)) continue;
      if (frame.claims[point].held()) continue;
      if (!named &&
          !body.matcher.plan().graph.allows(m, frame.points()[point], frame.points(), match.labels))
        continue;
      uneasy |= !named;
      news |= frame.tracks[point].age_s == 0 &&
              (!named || body.histories[m].trust() < 1 || match.costs[m] > 1);
    }
  }
  const double share = frame.seconds / (uneasy ? kUneasySeconds : kCalmSeconds);
  return part.limbs.size() == 1 ? share + (news ? 1 : 0) : share / kPairSlowness;
}

double PartRelabeller::surcharge(const RelabelGroup& part, const Body& body, const Labels& carried,
                                 const SharedFrame& frame, const Labels& labels) {
  const BodyMatch& match = body.match;
  double cost = 0;
  double forgiven = 0;
  double surprises = 0;
  double own_surprises = 0;
  double shared_surprise = 0;
  for (const std::size_t m : part.order) {
    const PointIndex point = labels[m];
    if (point == match.labels[m]) continue;
    const MarkerHistory& history = body.histories[m];
    const bool named = match.labels[m] != kNoPoint;
    if (named && carried[m] == match.labels[m]) {
      cost += history.hold();
      forgiven += history.debt();
    }
    if (point == kNoPoint) continue;
    const PointClaim& claim = frame.claims[point];
    const PointTracks::Track& track = frame.tracks[point];
    const bool own = claim.actor == body.actor && std::ranges::count(part.order, claim.marker) > 0;
    if (claim.held() && !own) cost += std::max(0.0, claim.worth) + kTakingCost;
    if (!named && !own) cost += history.objection(track, frame.seconds);
    const Vec3& place = frame.points()[point];
    const double surprise = history.surprise(
        match.world[body.matcher.plan().bases[m]].to_local(place),
        named ? std::nullopt : std::optional((place - match.modelled[m]).squaredNorm()),
        body.matcher.residual_cost());
    surprises += surprise;
    const double novelty = std::max(kLeastNovelty, 1 - track.age_s / kNoveltySeconds);
    if (named) continue;
    // Markers that turn up together share their surprise, as far as they are tied to each other.
    const double own_surprise =
        novelty * std::max(kFurtherSurprise * surprise,
                           surprise - body.matcher.plan().graph.evidence(m, labels));
    own_surprises += own_surprise;
    shared_surprise = std::max(shared_surprise, novelty * surprise - own_surprise);
  }
  const double news = (own_surprises + shared_surprise) *
                      (count_named(labels) > count_named(match.labels) ? 1 : kRelabelSurprise);
  // Where debts are let off, the new points must be judged as the old ones were.
  return cost - forgiven + std::max(news, std::min(surprises, kDebtsToSurprise * forgiven));
}

// Whether two or more of its markers are strained, or have no point while as many points lie about.
bool PartRelabeller::is_disordered(const RelabelGroup& part, const Body& body,
                                   const SharedFrame& frame) const {
  std::ptrdiff_t strained = 0;
  std::ptrdiff_t missing = 0;
  for (const std::size_t m : part.order) {
    if (body.match.costs[m] > kDisorderCost)
      ++(body.match.labels[m] == kNoPoint ? missing : strained);
  }
  const auto is_about = [&](PointIndex point) {
    return !frame.claims[point].held() && std::ranges::any_of(part.order, [&](std::size_t m) {
      return (frame.points()[point] - body.match.modelled[m]).squaredNorm() <
             square(kNearMarker + body.histories[m].roam_m());
    });
  };
  return strained + std::min(missing, std::ranges::count_if(loose_, is_about)) >= 2;
}

bool PartRelabeller::take_turn(std::size_t index, const Body& body, const Labels& carried,
                               const SharedFrame& frame) {
  const RelabelGroup& part = body.matcher.plan().parts[index];
  free_ = loose_;
  suspects_.clear();
  for (const std::size_t m : part.order) {
    const PointIndex point = body.match.labels[m];
    if (point == kNoPoint) continue;
    if (std::ranges::count(loose_, point) == 0) free_.push_back(point);
    if (body.histories[m].debt() > kSuspectDebt && part.limbs.size() == 1) suspects_.push_back(m);
  }
  const auto charge = [&](const Labels& labels) {
    return surcharge(part, body, carried, frame, labels);
  };
  PartState& state = parts_[index];
  state.disordered = is_disordered(part, body, frame) ? state.disordered + 1 : 0;
  // Ever more seldom, since the disorder may be real.
  const bool thorough =
      state.disordered > 1 && (std::has_single_bit(state.disordered) || state.disordered % 16 == 0);
  using enum BodyMatcher::Effort;
  const double gain =
      body.matcher.improve(part, frame.points(), free_, body.match, thorough ? kThorough : kQuick,
                           std::cref(charge), suspects_);
  state.suspicion = gain > 0 ? state.suspicion + gain : 0;
  // A doubt is looked into again in the next frame, and so is a change.
  state.due = std::min(gain, 0.999);
  if (state.suspicion < kClearlyBetter) return false;
  state.suspicion = 0;

  Labels& labels = body.match.labels;
  body.match = body.matcher.improved();
  for (std::size_t m = 0; m < labels.size(); ++m) {
    const auto takes = [&](std::size_t other) { return labels[other] == labels[m]; };
    if (std::ranges::count(part.order, m) == 0 && std::ranges::any_of(part.order, takes)) {
      labels[m] = kNoPoint;
    }
  }
  body.matcher.follow(frame.points(), body.match);
  return true;
}

void PartRelabeller::mend(const Body& body, const Labels& carried, const SharedFrame& frame) {
  const std::vector<RelabelGroup>& parts = body.matcher.plan().parts;
  gather_loose_points(body, frame);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts_[i].due += urgency(parts[i], body, carried, frame);
  }
  body.matcher.take_work();
  credit_ = std::min(kMostSavedWork, credit_ + kMendWork);
  // After one change the claims are out of date, so the other parts wait for the next frame.
  for (bool changed = false; !changed && credit_ > 0 && !parts_.empty();) {
    const auto next = std::ranges::max_element(parts_, {}, &PartState::due);
    if (next->due < 1) break;
    changed = take_turn(next - parts_.begin(), body, carried, frame);
    credit_ -= body.matcher.take_work();
  }
}

}  // namespace sinew::inline core
