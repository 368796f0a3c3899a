#include "calibration/target.hpp"

#include <algorithm>
#include <numeric>

namespace sinew::calibration {
namespace {

// The mean velocity between a view and its neighbour, which holds midway between them.
struct Chord {
  Vec2 velocity;
  double step_s;
};

std::optional<Chord> chord_to(const TargetView& view, const TargetView* neighbour,
                              std::size_t point, double period_s) {
  if (neighbour == nullptr || !neighbour->pixels[point]) return std::nullopt;
  const double step = neighbour->time_s - view.time_s;
  if (std::abs(step) > 1.6 * period_s || std::abs(step) < 0.2 * period_s) return std::nullopt;
  return Chord{(*neighbour->pixels[point] - *view.pixels[point]) / step, step};
}

// Along the parabola through three exposures, or the line through two.
std::optional<ImagePoint> moved_on(const Vec2& pixel, const std::optional<Chord>& back,
                                   const std::optional<Chord>& forth, double lead_s,
                                   double period_s) {
  if (back && forth) {
    const Vec2 bend = (forth->velocity - back->velocity) / (forth->step_s - back->step_s);
    const Vec2 velocity = forth->velocity - bend * forth->step_s;
    return ImagePoint{pixel + lead_s * (velocity + lead_s * bend), velocity + 2 * lead_s * bend};
  }
  const bool at_exposure = std::abs(lead_s) < 0.05 * period_s;
  const std::optional<Chord>& chord = back ? back : forth;
  if (chord && (at_exposure || lead_s * chord->step_s > 0)) {
    return ImagePoint{pixel + lead_s * chord->velocity, chord->velocity};
  }
  return at_exposure ? std::optional(ImagePoint{pixel}) : std::nullopt;
}

}  // namespace

const char* Target::noun() const {
  if (kind == TargetKind::kPoint) return "point";
  return kind == TargetKind::kWand ? "wand" : "board";
}

bool could_be_wand(std::span<const double> places_m) {
  const auto is_amiss = [](double a, double b) { return !(b - a >= 0.005 && b - a <= 10); };
  return places_m.size() >= 2 && places_m.size() <= 8 &&
         std::ranges::adjacent_find(places_m, is_amiss) == places_m.end();
}

Target wand_target(std::span<const double> places_m) {
  // Perspective shifts a marker along the wand's image by up to about half of this share.
  constexpr double kLeastAsymmetry = 0.12;
  const double middle = std::reduce(places_m.begin(), places_m.end()) / places_m.size();
  const double ends = places_m.front() + places_m.back();
  Target wand{TargetKind::kWand, {}, true};
  for (std::size_t i = 0; i < places_m.size(); ++i) {
    wand.points.emplace_back(places_m[i] - middle, 0, 0);
    const double asymmetry = std::abs(places_m[i] + places_m[places_m.size() - 1 - i] - ends);
    if (asymmetry > kLeastAsymmetry * (places_m.back() - places_m.front())) wand.reversible = false;
  }
  return wand;
}

const TargetView* view_near(const TargetTrack& track, double time_s) {
  if (track.views.empty()) return nullptr;
  auto view = std::ranges::lower_bound(track.views, time_s, {}, &TargetView::time_s);
  if (view == track.views.end() ||
      (view != track.views.begin() && time_s - view[-1].time_s < view->time_s - time_s)) {
    --view;
  }
  return std::abs(view->time_s - time_s) <= 0.6 * track.period_s ? &*view : nullptr;
}

std::vector<std::optional<ImagePoint>> glimpses_at(const TargetTrack& track, double time_s) {
  const TargetView* view = view_near(track, time_s);
  if (view == nullptr) return {};
  const TargetView* before = view == &track.views.front() ? nullptr : view - 1;
  const TargetView* after = view == &track.views.back() ? nullptr : view + 1;
  std::vector<std::optional<ImagePoint>> glimpses(view->pixels.size());
  for (std::size_t point = 0; point < glimpses.size(); ++point) {
    if (!view->pixels[point]) continue;
    glimpses[point] = moved_on(*view->pixels[point], chord_to(*view, before, point, track.period_s),
                               chord_to(*view, after, point, track.period_s), time_s - view->time_s,
                               track.period_s);
  }
  return glimpses;
}

void keep_one_way(TargetTrack& track) {
  const auto way = [](const TargetView& view) -> Vec2 {
    return view.pixels.back().value() - view.pixels.front().value();
  };
  for (std::size_t i = 1; i < track.views.size(); ++i) {
    if (way(track.views[i]).dot(way(track.views[i - 1])) < 0) {
      std::ranges::reverse(track.views[i].pixels);
    }
  }
}

Vec2 centre_of(const TargetView& view) {
  Vec2 sum = Vec2::Zero();
  double count = 0;
  for (const std::optional<Vec2>& pixel : view.pixels) {
    if (!pixel) continue;
    sum += *pixel;
    count += 1;
  }
  return sum / std::max(count, 1.0);
}

}  // namespace sinew::calibration
