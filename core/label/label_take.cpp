#include "core/label/label_take.hpp"

#include "core/label/cast.hpp"
#include "core/label/labeller.hpp"
#include "core/label/track_votes.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// The weight of a pass's vote for leaving a point without a name. A vote for a name weighs
// its confidence, which is at most 1.
constexpr double kNoNameWeight = 0.44;
// The same while an actor is not found, when a point may just be waiting for its name.
constexpr double kWaitingWeight = 0.1;
// The backward pass takes up an actor where the forward pass named this share of the markers, if
// its own names weigh less than this share of those.
constexpr double kTakeUpShare = 0.45;
constexpr double kFallenBehind = 0.7;

// Runs the labeller over a take, and collects its votes.
class TakePasses {
 public:
  TakePasses(const MarkerTake& points, std::span<const Actor> actors, double roughness_m)
      : points_(points), cast_(points.rate), residuals_(actors.size()) {
    voted_.rate = points.rate;
    for (const Actor& actor : actors) {
      cast_.add(actor, roughness_m);
      first_names_.push_back(static_cast<NameIndex>(voted_.name_count));
      voted_.name_count += actor.markers.size();
    }
  }

  void go_forward(std::size_t f) {
    follow(f, {.index = static_cast<std::int64_t>(f)});
    cast_.search();
    const PointTracks& tracks = cast_.frame().tracks;
    for (PointIndex p = 0; p < static_cast<PointIndex>(tracks.points().size()); ++p) {
      voted_.points.push_back({.previous = tracks[p].sure ? tracks[p].previous : kNoPoint});
    }
    voted_.starts.push_back(voted_.points.size());
    vote(f, 0);
    for (const auto& member : cast_.members()) {
      if (!member->found()) continue;
      residuals_[member->number].add(member->tracker->misfit_m());
      for (const PointIndex point : member->tracker->shed()) frame(f)[point].previous = kNoPoint;
    }
  }

  // It does not search, but starts from the forward pass's bodies, so both agree on who is who.
  void go_backward(std::size_t f) {
    const std::size_t step = points_.frame_count - 1 - f;
    follow(f, {.index = static_cast<std::int64_t>(step), .cut = step == 0});
    for (const auto& member : cast_.members()) take_up(f, *member);
    vote(f, 1);
  }

  const VotedTake& voted() const { return voted_; }
  double mean_residual_m(std::size_t actor) const { return residuals_[actor].mean(); }

 private:
  std::span<VotedPoint> frame(std::size_t f) {
    return std::span(voted_.points)
        .subspan(voted_.starts[f], voted_.starts[f + 1] - voted_.starts[f]);
  }

  void follow(std::size_t f, const FrameStamp& stamp) {
    seen_.clear();
    for (const Sample& sample : points_.frame(f)) {
      if (sample && is_in_volume(*sample)) seen_.push_back(*sample);
    }
    if (seen_.size() > kMostLabelledPoints) seen_.clear();
    cast_.follow(stamp, seen_);
  }

  void vote(std::size_t f, std::size_t pass) {
    const std::span<VotedPoint> points = frame(f);
    const bool complete = std::ranges::all_of(cast_.members(), &CastMember::found);
    for (VotedPoint& point : points) {
      point.votes[pass].weight = static_cast<float>(complete ? kNoNameWeight : kWaitingWeight);
    }
    for (const auto& member : cast_.members()) {
      member->each_name([&](std::size_t marker, PointIndex point, double confidence) {
        points[point].votes[pass] = {first_names_[member->number] + static_cast<NameIndex>(marker),
                                     static_cast<float>(confidence)};
      });
    }
  }

  void take_up(std::size_t f, const CastMember& member) {
    const std::span<const VotedPoint> points = frame(f);
    Labels labels(member.plan.size(), kNoPoint);
    double forward = 0;
    for (std::size_t p = 0; p < points.size(); ++p) {
      const auto& [name, weight] = points[p].votes[0];
      const NameIndex marker = name - first_names_[member.number];
      if (marker < 0 || marker >= static_cast<NameIndex>(labels.size())) continue;
      // A doubtful name must not count twice.
      if (weight > kNoNameWeight) labels[marker] = static_cast<PointIndex>(p);
      forward += weight;
    }
    double backward = 0;
    for (std::size_t m = 0; member.tracker && m < labels.size(); ++m) {
      backward += member.tracker->confidence(m);
    }
    if (backward < kFallenBehind * forward) {
      cast_.place(member.number, std::move(labels), kTakeUpShare);
    }
  }

  const MarkerTake& points_;
  Cast cast_;
  std::vector<NameIndex> first_names_;
  std::vector<Vec3> seen_;
  VotedTake voted_;
  std::vector<Spread> residuals_;
};

// Puts each point in the column of its name, and the others in columns after those.
void fill_columns(const MarkerTake& points, const VotedTake& voted,
                  std::span<const NameIndex> names, LabelledTake& result) {
  std::size_t most_unnamed = 0;
  const auto names_of = [&](std::size_t f) {
    return names.subspan(voted.starts[f], voted.starts[f + 1] - voted.starts[f]);
  };
  for (std::size_t f = 0; f < points.frame_count; ++f) {
    const std::size_t named = names_of(f).size() - std::ranges::count(names_of(f), kNoName);
    const std::size_t unnamed = count_seen(points.frame(f)) - named;
    result.named_points += named;
    result.unnamed_points += unnamed;
    most_unnamed = std::max(most_unnamed, unnamed);
  }
  MarkerTake& take = result.take;
  take.names.resize(voted.name_count + most_unnamed);
  take.samples.resize(take.frame_count * take.names.size());
  for (std::size_t f = 0; f < points.frame_count; ++f) {
    auto name = names_of(f).begin();
    std::size_t spare = voted.name_count;
    for (const Sample& sample : points.frame(f)) {
      if (!sample) continue;
      const NameIndex column =
          is_in_volume(*sample) && name != names_of(f).end() ? *name++ : kNoName;
      take.at(f, column == kNoName ? spare++ : column) = sample;
    }
  }
}

}  // namespace

LabelledTake label_take(const MarkerTake& points, std::span<const Actor> actors,
                        const LabelOptions& options) {
  TakePasses passes(points, actors, options.roughness_m);
  const std::size_t frames = points.frame_count;
  const std::size_t steps = options.live ? frames : 2 * frames;
  for (std::size_t step = 0; step < steps; ++step) {
    options.progress(static_cast<double>(step) / static_cast<double>(steps));
    if (step < frames) {
      passes.go_forward(step);
    } else {
      passes.go_backward(steps - 1 - step);
    }
  }
  std::vector<NameIndex> names;
  if (options.live) {
    for (const VotedPoint& point : passes.voted().points) names.push_back(point.votes[0].name);
  } else {
    names = count_votes(passes.voted());
  }

  LabelledTake result{{points.rate, points.start, {}, frames, {}}};
  for (std::size_t a = 0; a < actors.size(); ++a) {
    result.actors.push_back(
        {.first_column = result.take.names.size(), .mean_residual_m = passes.mean_residual_m(a)});
    const std::string prefix = actors.size() > 1 ? actors[a].name + ":" : "";
    for (const WornMarker& worn : actors[a].markers)
      result.take.names.push_back(prefix + worn.name);
  }
  fill_columns(points, passes.voted(), names, result);
  for (std::size_t a = 0; a < actors.size(); ++a) {
    LabelledActor& actor = result.actors[a];
    for (std::size_t f = 0; f < frames; ++f) {
      const std::size_t named =
          count_seen(result.take.frame(f).subspan(actor.first_column, actors[a].markers.size()));
      actor.frames_found += named > 0 ? 1 : 0;
      actor.named_points += named;
    }
  }
  return result;
}

}  // namespace sinew::inline core
