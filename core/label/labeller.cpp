#include "core/label/labeller.hpp"

#include "core/label/cast.hpp"

namespace sinew::inline core {
namespace {

// How near a marker given to place_actor() must be to a point, to be that point.
constexpr double kSamePoint = 0.001;

}  // namespace

struct Labeller::State {
  enum class Presence : std::uint8_t { kAwaited, kFound, kLost };

  void publish(const CastMember& member);
  void announce(const CastMember& member);

  Cast cast;
  std::vector<Vec3> points;
  std::vector<char> named;
  std::vector<Presence> presences;
  bool flooded = false;
  std::vector<Notice> notices;
  LabelledFrame out;
};

void Labeller::State::publish(const CastMember& member) {
  MarkerFrame& frame = out.actors[member.number];
  frame.stamp = out.stamp;
  frame.markers.assign(member.marker_count, std::nullopt);
  out.mean_residuals_m[member.number] = 0;
  if (!member.found()) return;
  member.each_name([&](std::size_t marker, PointIndex point, double /*confidence*/) {
    frame.markers[marker] = points[point];
    named[point] = 1;
  });
  out.mean_residuals_m[member.number] = member.tracker->misfit_m();
}

void Labeller::State::announce(const CastMember& member) {
  Presence& presence = presences[member.number];
  if (member.found() == (presence == Presence::kFound)) return;
  const std::string& name = member.plan.actor.name;
  if (member.found()) {
    if (presence == Presence::kLost)
      notices.push_back({"actor_lost", name, name + " is back", true});
    notices.push_back({"actor_found", name, name + " is being tracked", false, Severity::kInfo});
  } else {
    notices.push_back({"actor_found", name, name + " is no longer tracked", true});
    notices.push_back(
        {"actor_lost", name, name + " has left, or too few of their markers can be seen"});
  }
  presence = member.found() ? Presence::kFound : Presence::kLost;
}

Labeller::Labeller(std::span<const Actor> actors, double rate)
    : state_(std::make_unique<State>(Cast(rate))) {
  for (const Actor& actor : actors) add_actor(actor);
}

Labeller::~Labeller() = default;

const LabelledFrame& Labeller::process(const PointFrame& frame) {
  State& state = *state_;
  state.notices.clear();
  state.points.clear();
  std::ranges::copy_if(frame.points, std::back_inserter(state.points), is_in_volume);
  const bool flooded = state.points.size() > kMostLabelledPoints;
  if (std::exchange(state.flooded, flooded) != flooded) {
    state.notices.push_back({"too_many_points", "",
                             flooded ? "frames of over " + std::to_string(kMostLabelledPoints) +
                                           " points are not labelled: mask the reflections"
                                     : "there are few enough points to label again",
                             !flooded});
  }
  state.cast.follow(frame.stamp, flooded ? std::span<const Vec3>() : state.points);
  state.cast.search();

  LabelledFrame& out = state.out;
  const CastList& members = state.cast.members();
  out.stamp = frame.stamp;
  out.actors.resize(members.size());
  out.mean_residuals_m.resize(members.size());
  state.presences.resize(members.size(), State::Presence::kAwaited);
  state.named.assign(state.points.size(), 0);
  for (const auto& member : members) {
    state.publish(*member);
    state.announce(*member);
  }
  out.strays.clear();
  for (std::size_t p = 0; p < state.points.size(); ++p) {
    if (state.named[p] == 0) out.strays.push_back(state.points[p]);
  }
  return out;
}

void Labeller::add_actor(const Actor& actor, double roughness_m) {
  state_->cast.add(actor, roughness_m);
}

void Labeller::replace_actor(std::size_t index, const Actor& actor, double roughness_m) {
  state_->cast.replace(index, actor, roughness_m);
}

void Labeller::place_actor(std::size_t index, std::span<const Sample> markers) {
  Labels labels(state_->cast.members()[index]->plan.size(), kNoPoint);
  for (std::size_t m = 0; m < std::min(labels.size(), markers.size()); ++m) {
    if (!markers[m]) continue;
    double nearest = square(kSamePoint);
    state_->cast.frame().tracks.slabs().near(
        *markers[m], kSamePoint, [&](PointIndex point, double squared) {
          if (squared >= nearest || std::ranges::count(labels, point) > 0) return;
          nearest = squared;
          labels[m] = point;
        });
  }
  if (count_named(labels) > 0) state_->cast.place(index, std::move(labels), 0);
}

std::span<const Notice> Labeller::notices() const { return state_->notices; }

}  // namespace sinew::inline core
