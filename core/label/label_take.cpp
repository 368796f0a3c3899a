#include "core/label/label_take.hpp"

#include <algorithm>

#include "core/label/labeller.hpp"

namespace sinew {
namespace {

// For each frame, the best names that any pass has given it.
struct BestNames {
  // Frame after frame, each marker's column among the points; -1 for none.
  std::vector<std::int32_t> columns;
  std::vector<double> misfits;
  std::vector<double> misses;
};

void run_pass(const MarkerTake& points, const Actor& actor, bool backward, BestNames& best,
              const std::function<void(double)>& progress) {
  Labeller labeller(actor, points.rate);
  for (std::size_t step = 0; step < points.frame_count; ++step) {
    progress(static_cast<double>(step) / static_cast<double>(points.frame_count));
    const std::size_t f = backward ? points.frame_count - 1 - step : step;
    const std::span<const Sample> frame = points.frame(f);
    const MarkerFrame& named =
        labeller.process({{.index = static_cast<std::int64_t>(step)}, seen_points(frame)});
    if (!labeller.found() || labeller.misfit() >= best.misfits[f]) continue;
    best.misfits[f] = labeller.misfit();
    best.misses[f] = labeller.mean_miss_m();
    for (std::size_t m = 0; m < named.markers.size(); ++m) {
      const Sample& marker = named.markers[m];
      best.columns[f * named.markers.size() + m] =
          marker ? static_cast<std::int32_t>(std::ranges::find(frame, marker) - frame.begin()) : -1;
    }
  }
}

LabelledTake label_one(const MarkerTake& points, const Actor& actor, const LabelOptions& options) {
  constexpr double kNotFound = std::numeric_limits<double>::infinity();
  const std::size_t markers = actor.markers.size();
  BestNames best{std::vector<std::int32_t>(points.frame_count * markers, -1),
                 std::vector<double>(points.frame_count, kNotFound),
                 std::vector<double>(points.frame_count)};
  const int passes = options.live ? 1 : 2;
  for (int pass = 0; pass < passes; ++pass) {
    run_pass(points, actor, pass == 1, best,
             [&](double done) { options.progress((pass + done) / passes); });
  }

  LabelledTake result{{points.rate, points.first_frame, {}, points.frame_count, {}}};
  LabelledActor& found = result.actors.emplace_back();
  const auto columns_of = [&](std::size_t f) {
    return std::span(best.columns).subspan(f * markers, markers);
  };
  std::size_t most_unnamed = 0;
  for (std::size_t f = 0; f < points.frame_count; ++f) {
    const std::size_t named = markers - std::ranges::count(columns_of(f), -1);
    const std::size_t unnamed = count_seen(points.frame(f)) - named;
    found.mean_miss_m += best.misses[f];
    found.frames_found += best.misfits[f] < kNotFound ? 1 : 0;
    result.named_points += named;
    result.unnamed_points += unnamed;
    most_unnamed = std::max(most_unnamed, unnamed);
  }
  MarkerTake& take = result.take;
  for (const WornMarker& marker : actor.markers) take.names.push_back(marker.name);
  take.names.resize(markers + most_unnamed);
  take.samples.resize(take.frame_count * take.names.size());
  for (std::size_t f = 0; f < points.frame_count; ++f) {
    std::vector<Sample> left(points.frame(f).begin(), points.frame(f).end());
    std::size_t next = 0;
    for (const std::int32_t column : columns_of(f)) {
      take.at(f, next++) = column < 0 ? std::nullopt : std::exchange(left[column], std::nullopt);
    }
    for (const Vec3& point : seen_points(left)) take.at(f, next++) = point;
  }
  found.mean_miss_m /= std::max(1.0, static_cast<double>(found.frames_found));
  found.named_points = result.named_points;
  return result;
}

}  // namespace

LabelledTake label_take(const MarkerTake& points, std::span<const Actor> actors,
                        const LabelOptions& options) {
  LabelledTake result{{points.rate, points.first_frame, {}, points.frame_count, {}}};
  std::vector<MarkerTake> parts;
  MarkerTake left = points;
  for (const Actor& actor : actors) {
    const LabelledTake one = label_one(left, actor, options);
    result.actors.push_back(one.actors[0]);
    result.actors.back().first_column = result.take.names.size();
    result.named_points += one.named_points;
    result.unnamed_points = one.unnamed_points;
    std::vector<std::size_t> own;
    std::vector<std::size_t> others;
    for (std::size_t c = 0; c < one.take.names.size(); ++c) {
      (c < actor.markers.size() ? own : others).push_back(c);
    }
    parts.push_back(select_markers(one.take, own));
    left = select_markers(one.take, others);
    for (const WornMarker& marker : actor.markers) {
      result.take.names.push_back(actors.size() > 1 ? actor.name + ":" + marker.name : marker.name);
    }
  }
  result.take.names.resize(result.take.names.size() + left.names.size());
  parts.push_back(std::move(left));
  for (std::size_t f = 0; f < points.frame_count; ++f) {
    for (const MarkerTake& part : parts) {
      result.take.samples.insert(result.take.samples.end(), part.frame(f).begin(),
                                 part.frame(f).end());
    }
  }
  return result;
}

}  // namespace sinew
