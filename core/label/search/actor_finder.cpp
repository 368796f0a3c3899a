#include "core/label/search/actor_finder.hpp"

namespace sinew::inline core {
namespace {

// A search takes in this many points for each marker, and no more than this in all.
constexpr std::size_t kPointsPerMarker = 4;
constexpr std::size_t kMostSearchedPoints = 600;
// The beam is wider for an actor who is rough or has few markers, as more matches come by chance.
constexpr double kRoughnessToDoubleWidth = 0.02;
constexpr double kAmpleMarkers = 40;
// A body may be the actor's if its misfit is below this. Other people's come to over 2 cm.
constexpr double kFoundMisfit = 0.018;
constexpr double kMisfitPerRoughness = 0.7;
// In a thick cloud of ghosts any body can be found, but most of the points around it are left over.
// So are some of another person's. These are per named point.
constexpr double kMostUnexplained = 0.6;
constexpr double kMisfitPerUnexplained = 0.7;
// A followed body is in doubt when this share of its markers have no point although as many points
// have no name, or when it misses by this much.
constexpr double kSuspectShare = 0.2;
constexpr double kSuspectResidual = 0.009;
// Just after it is found, fewer are enough for a second opinion.
constexpr double kFreshSuspectShare = 0.1;
constexpr double kFreshSeconds = 0.05;
constexpr double kFreshSearches = 3;
// Two matches with their roots this near are of one body.
constexpr double kSameBody = 0.5;
// A followed actor moves to another body only if that fits in this share of the misfit.
constexpr double kMuchBetter = 0.6;
// Between actors who fit alike, the one who could best have got there is taken: they may have moved
// this far at once, and then at this speed. Their misfit grows by up to this much and this share.
constexpr double kLeastWalk = 0.5;
constexpr double kWalkSpeed = 1.5;
constexpr double kStrangerMisfit = 0.001;
constexpr double kStrangerShare = 0.25;
// This share of the named points must have lasted until the search ends.
constexpr double kSurvivingShare = 0.65;
constexpr double kStartWork = 150;

bool wants_search(const CastMember& member, double strays, double searches) {
  if (!member.tracker) return strays >= kFoundShare;
  const double named = named_share(member.tracker->match().labels);
  if (named + strays < kFoundShare) return false;
  const bool fresh = member.tracker->followed_s() < kFreshSeconds && searches < kFreshSearches;
  return std::min(1 - named, strays) >= (fresh ? kFreshSuspectShare : kSuspectShare) ||
         member.tracker->misfit_m() > kSuspectResidual + member.plan.roughness_m;
}

bool is_same_body(const BodyMatch& one, const BodyMatch& other) {
  return (one.pose.root_position - other.pose.root_position).norm() < kSameBody;
}

// From 0 for an actor who was just there, to 1 for one who cannot have got there.
double strangeness(const CastMember& member, const Vec3& place) {
  if (!member.last_place) return 0.6;
  const double reach = kLeastWalk + kWalkSpeed * member.unseen_s;
  const double squared = (place - *member.last_place).squaredNorm() / square(reach);
  return squared / (1 + squared);
}

}  // namespace

Work ActorFinder::run(CastList& cast, SharedFrame& frame, Work budget) {
  schedules_.resize(cast.size());
  review(cast, frame, frame.seconds);
  if (sought_ != nullptr) search_.follow(frame.tracks);
  credit_ = std::min(credit_, 0.0) + budget;
  const Work had = credit_;
  while (credit_ > 0 && (sought_ != nullptr || begin(cast, frame))) credit_ -= step(cast, frame);
  return had - credit_;
}

void ActorFinder::review(const CastList& cast, const SharedFrame& frame, double seconds) {
  const auto strays = static_cast<double>(frame.claims.size()) -
                      static_cast<double>(std::ranges::count_if(frame.claims, &PointClaim::held));
  for (const auto& member : cast) {
    SearchSchedule& schedule = schedules_[member->number];
    const double share = strays / static_cast<double>(member->plan.size());
    schedule.pass(seconds, wants_search(*member, share, schedule.failures()), share);
  }
}

bool ActorFinder::begin(CastList& cast, const SharedFrame& frame) {
  // Those who have failed least come first, and of them those who are not followed.
  const auto rank = [&](const CastMember& member) {
    return schedules_[member.number].failures() + (member.tracker ? 2.5 : 0);
  };
  for (const auto& member : cast) {
    if (!schedules_[member->number].due()) continue;
    if (sought_ == nullptr || rank(*member) < rank(*sought_)) sought_ = member.get();
  }
  if (sought_ == nullptr) return false;
  SearchSchedule& schedule = schedules_[sought_->number];
  followed_.reset();
  if (sought_->tracker) {
    followed_ = sought_->tracker->match();
    sought_->matcher.reach(frame.points(), *followed_);
  }
  const double widening =
      (1 + std::min(2.0, sought_->plan.roughness_m / kRoughnessToDoubleWidth)) *
      std::clamp(square(kAmpleMarkers / static_cast<double>(sought_->plan.size())), 1.0, 3.0);
  search_.begin(sought_->matcher, frame.tracks,
                choose_points(*sought_, frame, followed_ && schedule.attempts() % 2 == 0),
                schedule.attempts(),
                static_cast<std::size_t>(widening * static_cast<double>(schedule.beam_width())));
  schedule.note_search(followed_.has_value());
  weighed_ = 0;
  likeliest_ = nullptr;
  return true;
}

// The points that no other actor has. Of too many, those of a thick spot picked by chance.
std::vector<PointIndex> ActorFinder::choose_points(const CastMember& member,
                                                   const SharedFrame& frame, bool around_body) {
  std::vector<PointIndex> free;
  for (PointIndex point = 0; point < static_cast<PointIndex>(frame.claims.size()); ++point) {
    const PointClaim& claim = frame.claims[point];
    if (!claim.held() || claim.actor == member.number) free.push_back(point);
  }
  const std::size_t most = std::min(kMostSearchedPoints, kPointsPerMarker * member.plan.size());
  if (free.size() <= most) return free;
  const std::span<const Vec3> points = frame.points();
  Vec3 centre =
      around_body ? followed_->pose.root_position : points[free[random_.below(free.size())]];
  const auto bring_nearest_first = [&](std::size_t count) {
    std::ranges::nth_element(
        free, free.begin() + static_cast<std::ptrdiff_t>(count), {},
        [&](PointIndex point) { return (points[point] - centre).squaredNorm(); });
    credit_ -= 0.02 * static_cast<double>(free.size());
  };
  const std::size_t core = most / kPointsPerMarker;
  bring_nearest_first(core);
  centre.setZero();
  for (std::size_t i = 0; i < core; ++i) centre += points[free[i]] / static_cast<double>(core);
  bring_nearest_first(most);
  free.resize(most);
  return free;
}

Work ActorFinder::step(CastList& cast, SharedFrame& frame) {
  if (!search_.done()) return search_.step();
  if (weighed_ < cast.size() && !search_.match().labels.empty()) {
    CastMember& member = *cast[weighed_++];
    if (could_be(member)) weigh(member);
    if (weighed_ == cast.size() && likeliest_ != nullptr && likeliest_ != sought_) {
      search_.resume(likeliest_->matcher, likeliest_match_);
    }
    return 1 + member.matcher.take_work();
  }
  const bool found = likeliest_ != nullptr && !search_.match().labels.empty();
  if (found) conclude(frame);
  drop();
  review(cast, frame, 0);
  return found ? kStartWork : 1;
}

bool ActorFinder::could_be(const CastMember& member) const {
  const BodyMatch& match = search_.match();
  if (followed_ && is_same_body(match, *followed_)) {
    const bool fresh = !member.tracker || member.tracker->followed_s() < kFreshSeconds;
    const double clearly = fresh ? 1 : 2 * member.matcher.residual_cost().hidden();
    return &member == sought_ &&
           member.matcher.cost(match) < member.matcher.cost(*followed_) - clearly;
  }
  if (followed_ && &member == sought_) {
    return match.misfit_m(search_.points()) < kMuchBetter * followed_->misfit_m(search_.points());
  }
  // One who is followed by a few markers leaves enough of them for another to be found in.
  return !member.tracker || (named_share(member.tracker->match().labels) < 1 - kFoundShare &&
                             is_same_body(match, member.tracker->match()));
}

void ActorFinder::weigh(CastMember& member) {
  std::optional<BodyMatch> match = member.try_on(*sought_, search_.match(), search_.points());
  if (!match) return;
  const double misfit = match->misfit_m(search_.points());
  const double weighed = misfit + (kStrangerMisfit + kStrangerShare * misfit) *
                                      strangeness(member, match->pose.root_position);
  if (likeliest_ != nullptr && weighed >= least_misfit_m_) return;
  likeliest_ = &member;
  likeliest_match_ = std::move(*match);
  least_misfit_m_ = weighed;
}

void ActorFinder::conclude(SharedFrame& frame) {
  const BodyMatch& match = search_.match();

  const double share = named_share(match.labels);
  const double unexplained =
      static_cast<double>(search_.unexplained()) / static_cast<double>(count_named(match.labels));
  const double misfit =
      match.misfit_m(search_.points()) * (1 + kMisfitPerUnexplained * unexplained) -
      kMisfitPerRoughness * likeliest_->plan.roughness_m;
  if (share < kFoundShare || misfit > kFoundMisfit || unexplained > kMostUnexplained) return;
  likeliest_->start(search_.present_labels(), kSurvivingShare * share, Verdict::kOnTrial, frame);
}

}  // namespace sinew::inline core
