#include "calibration/poses/first_poses.hpp"

#include <algorithm>
#include <map>

#include "calibration/poses/moments.hpp"

namespace sinew::calibration {
namespace {

constexpr std::size_t kLeastSharedViews = 6;
// Before a camera makes do with a poor link, this many partners are tried.
constexpr int kPartnersTried = 3;

template <class Change>
void change_pixels(TargetTrack& track, const Change& change) {
  for (TargetView& view : track.views) {
    for (std::optional<Vec2>& pixel : view.pixels) {
      if (pixel) pixel = change(*pixel);
    }
  }
}

// Grows groups of linked cameras, in the manner of Prim's spanning tree.
class Linker {
 public:
  Linker(Setup& setup, std::span<const TargetTrack> tracks, const Target& target,
         const LinkOptions& options)
      : setup_(&setup),
        target_(&target),
        options_(options),
        ideal_(tracks.begin(), tracks.end()),
        footings_(setup.size(), Footing::kSound),
        mirrored_(setup.size()),
        taken_(setup.size()) {
    for (std::size_t camera = 0; camera < setup.size(); ++camera) {
      change_pixels(ideal_[camera],
                    [&](const Vec2& at) { return setup[camera].lens.to_ideal(at); });
    }
    for (std::size_t a = 0; a < setup.size(); ++a) {
      for (std::size_t b = a + 1; b < setup.size(); ++b) {
        const std::size_t count = pair_of(a, b).shared(0, ideal_[a].views.size()).size();
        overlaps_.push_back({a, b, count});
      }
    }
    std::ranges::stable_sort(overlaps_, std::greater(), &Overlap::views);
  }

  std::vector<Footing> run() {
    std::vector<std::size_t> largest;
    while (grow_group()) {
      if (group_.size() > largest.size()) largest = group_;
    }
    const auto is_in = [&](std::size_t camera) { return std::ranges::count(largest, camera) > 0; };
    const std::size_t mirrors =
        std::ranges::count_if(largest, [&](auto c) { return mirrored_[c]; });
    for (std::size_t camera = 0; camera < footings_.size(); ++camera) {
      if (!is_in(camera)) {
        footings_[camera] = Footing::kApart;
      } else if (mirrored_[camera] != (2 * mirrors > largest.size())) {
        footings_[camera] = Footing::kMirrored;
      }
    }
    for (const auto& [a, b, views] : overlaps_) {
      if (views < 5 * kLeastSharedViews) break;
      if (!is_in(a) && (is_in(b) || largest.empty())) footings_[a] = Footing::kAtOdds;
      if (!is_in(b) && (is_in(a) || largest.empty())) footings_[b] = Footing::kAtOdds;
    }
    return footings_;
  }

 private:
  struct Overlap {
    std::size_t a, b, views;
  };
  struct Step {
    std::size_t from, to;
    Link link;
  };

  TrackPair pair_of(std::size_t a, std::size_t b) const {
    return {&ideal_[a], &ideal_[b], target_};
  }
  bool in_group(std::size_t camera) const { return std::ranges::count(group_, camera) > 0; }

  // By the target's own size; or for a single point, by where the group already sees it.
  std::optional<double> scale_of(std::size_t from, const PairedView& view,
                                 std::span<const Vec3> points) const {
    if (target_->kind != TargetKind::kPoint) {
      return (target_->points[view.points.back()] - target_->points[view.points.front()]).norm() /
             (points.back() - points.front()).norm();
    }
    if (group_.empty()) return 1;
    const double time = view.time_s - (*setup_)[from].clock.offset_s;
    std::vector<SightLine> lines;
    for (const std::size_t camera : group_) {
      const CameraEstimate& station = (*setup_)[camera];
      const auto glimpses = glimpses_at(ideal_[camera], station.clock.reading(time));
      if (glimpses.empty() || !glimpses.front()) continue;
      const Vec3 ray = glimpses.front()->pixel.homogeneous().normalized();
      lines.push_back({station.position(), station.camera_from_world.rotation.conjugate() * ray});
    }
    const std::optional<Vec3> known = meeting_point(lines);
    if (!known) return std::nullopt;
    return (*known - (*setup_)[from].position()).norm() / points.front().norm();
  }

  const std::optional<Link>& link(std::size_t from, std::size_t to) {
    const auto [known, is_new] = links_.try_emplace({from, to});
    if (is_new) {
      const auto ruler = [&](const PairedView& view, std::span<const Vec3> points) {
        return scale_of(from, view, points);
      };
      known->second = link_cameras(pair_of(from, to), ruler, options_);
    }
    return known->second;
  }

  // The first good link out of the group, or else the best. An empty group starts anywhere.
  std::optional<Step> next_step() {
    std::optional<Step> best;
    std::vector<int> tries(taken_.size());
    for (auto [from, to, views] : overlaps_) {
      if (in_group(to)) std::swap(from, to);
      if (taken_[to] || (group_.empty() ? taken_[from] : !in_group(from))) continue;
      // Clocks that are far apart can hide an overlap, so each camera gets one try regardless.
      if (views < kLeastSharedViews && (best || tries[to] > 0)) continue;
      if (++tries[to] > (best ? 1 : 2) * kPartnersTried) continue;
      const std::optional<Link>& found = link(from, to);
      if (!found) continue;
      if (found->good()) return Step{from, to, *found};
      if (!best || found->merit() > best->link.merit()) best = Step{from, to, *found};
    }
    return best;
  }

  void join(std::size_t camera, const Rigid3& camera_from_world, double offset_s) {
    (*setup_)[camera].camera_from_world = camera_from_world;
    (*setup_)[camera].clock = {offset_s};
    taken_[camera] = true;
    group_.push_back(camera);
  }

  bool grow_group() {
    group_.clear();
    while (const std::optional<Step> step = next_step()) {
      const auto& [from, to, found] = *step;
      const bool starts = group_.empty();
      if (starts) join(from, {}, 0);
      const CameraEstimate& known = (*setup_)[from];
      join(to, found.second_from_first * known.camera_from_world,
           known.clock.offset_s + found.offset_s);
      if (found.flat) footings_[to] = Footing::kFlat;
      if (found.flat && starts) footings_[from] = Footing::kFlat;
      mirrored_[to] = found.mirrored;
      if (found.mirrored) {
        change_pixels(ideal_[to], [](const Vec2& at) { return Vec2(-at.x(), at.y()); });
      }
      // A single point's scale comes from the group, which has now changed.
      const bool rescaled = target_->kind == TargetKind::kPoint;
      std::erase_if(links_, [&](const auto& entry) {
        return (rescaled && (starts || !entry.second)) || entry.first.first == step->to;
      });
    }
    return !group_.empty();
  }

  Setup* setup_;
  const Target* target_;
  LinkOptions options_;
  std::vector<TargetTrack> ideal_;
  // The largest first.
  std::vector<Overlap> overlaps_;
  std::map<std::pair<std::size_t, std::size_t>, std::optional<Link>> links_;
  std::vector<Footing> footings_;
  std::vector<bool> mirrored_;
  // By this group or an earlier one.
  std::vector<bool> taken_;
  std::vector<std::size_t> group_;
};

}  // namespace

std::vector<Footing> find_first_poses(Setup& setup, std::span<const TargetTrack> tracks,
                                      const Target& target, const LinkOptions& options) {
  return Linker(setup, tracks, target, options).run();
}

}  // namespace sinew::calibration
