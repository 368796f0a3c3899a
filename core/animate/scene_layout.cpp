#include "core/animate/scene_layout.hpp"

#include "core/animate/poses.hpp"

namespace sinew::inline core::animate {
namespace {

constexpr double kCalmHz = 0.6;

// How much of a ramp of this length has been spent slow, `into_s` after its start.
double slow_seconds(double into_s, double ramp_s) {
  if (into_s >= ramp_s) return into_s - ramp_s / 2;
  const double t = into_s / ramp_s;
  return into_s <= 0 ? 0 : ramp_s * t * t * t * (1 - t / 2);
}

double time_lost(const BulletTime& slow) { return (1 - slow.speed) * (slow.seconds + slow.ramp_s); }

// Calls `visit` with each bullet time, and the film's time since its first ramp began.
template <class Visit>
void for_bullet_times(std::span<const BulletTime> bullet_times, double film_s, const Visit& visit) {
  for (const BulletTime& slow : bullet_times) {
    visit(slow, film_s - slow.at_s + slow.action_before_s());
    film_s -= time_lost(slow);
  }
}

// Its -Z points along the direction, and its X is level.
Quat looking_along(const Vec3& direction) {
  return heading_rotation(std::atan2(-direction.x(), -direction.z())) *
         about(Vec3::UnitX(), std::atan2(direction.y(), std::hypot(direction.x(), direction.z())));
}

}  // namespace

double action_time(std::span<const BulletTime> bullet_times, double film_s) {
  double lost = 0;
  for_bullet_times(bullet_times, film_s, [&](const BulletTime& slow, double into_s) {
    lost += (1 - slow.speed) * (slow_seconds(into_s, slow.ramp_s) -
                                slow_seconds(into_s - slow.ramp_s - slow.seconds, slow.ramp_s));
  });
  return film_s - lost;
}

double film_time(std::span<const BulletTime> bullet_times, double action_s) {
  double film_s = action_s;
  for (const BulletTime& slow : bullet_times) film_s += action_s > slow.at_s ? time_lost(slow) : 0;
  return film_s;
}

SceneSampler::SceneSampler(const SceneLayout& layout, std::vector<const Motion*> actors)
    : layout_(layout), actors_(std::move(actors)), grips_(layout.objects.size(), {Rigid3{}}) {
  for (std::size_t object = 0; object < grips_.size(); ++object) {
    const std::vector<Attachment>& attachments = layout.objects[object].attachments;
    for (std::size_t a = 1; a < attachments.size(); ++a) {
      const double time_s = attachments[a].from_s;
      grips_[object].push_back(place_of(attachments[a].parent, time_s).inverse() *
                               object_place(object, a - 1, time_s) *
                               on_parent(object, time_s).place.inverse());
    }
  }
}

Rigid3 SceneSampler::along(const Journey& journey, double time_s) {
  const double distance =
      journey.speed ? odometers_.try_emplace(&journey, *journey.speed).first->second.at(time_s)
                    : journey.progress->number(time_s) * journey.path.length();
  return {looking_along(journey.path.direction(distance)) * heading_rotation(kPi),
          journey.path.at(distance)};
}

ScaledPlace SceneSampler::on_parent(std::size_t object, double time_s) {
  const SceneObject& staged = layout_.objects[object];
  ScaledPlace own{{staged.rotation.rotation(time_s), staged.position.vector(time_s)},
                  staged.scale.vector(time_s)};
  if (staged.transform) {
    const std::span places(staged.transform->places);
    const double index = staged.transform->index.at(time_s).x();
    const std::size_t before = std::clamp<double>(index, 0, places.size() - 2);
    const ScaledPlace keyed =
        combine(places.subspan(before, 2), std::array{1 + before - index, index - before});
    own = {keyed.place * own.place, keyed.scale.cwiseProduct(own.scale)};
  }
  if (staged.journey) own.place = along(*staged.journey, time_s) * own.place;
  return own;
}

Rigid3 SceneSampler::object_place(std::size_t object, std::size_t attachment, double time_s) {
  const auto& [from_s, parent, settle_s] = layout_.objects[object].attachments[attachment];
  const Rigid3 own = on_parent(object, time_s).place;
  const Rigid3 gripped = grips_[object][attachment] * own;
  const double settled = settle_s > 0 ? ease((time_s - from_s) / settle_s) : 0;
  return place_of(parent, time_s) *
         Rigid3{gripped.rotation.slerp(settled, own.rotation),
                gripped.translation + settled * (own.translation - gripped.translation)};
}

Rigid3 SceneSampler::place_of(const Anchor& anchor, double time_s) {
  if (anchor.actor)
    return joint_at(*actors_[*anchor.actor], anchor.joint, time_s * actors_[*anchor.actor]->rate);
  if (!anchor.object) return {};
  const std::vector<Attachment>& attachments = layout_.objects[*anchor.object].attachments;
  const auto later = std::ranges::upper_bound(attachments.begin() + 1, attachments.end(), time_s,
                                              {}, &Attachment::from_s);
  return object_place(*anchor.object, later - attachments.begin() - 1, time_s);
}

Vec3 SceneSampler::calm_place_of(const Anchor& anchor, double time_s) {
  if (!anchor.actor) return place_of(anchor, time_s).translation;
  const Motion& motion = *actors_[*anchor.actor];
  const auto [entry, is_new] = calm_paths_.try_emplace({*anchor.actor, anchor.joint});
  SmoothingSpline& path = entry->second;
  if (is_new) {
    std::vector<SmoothingSpline::Value> places(motion.frames.size());
    for (std::size_t f = 0; f < places.size(); ++f)
      places[f]
          << world_from_joint(motion.skeleton, motion.frames[f].pose, anchor.joint).translation,
          0;
    path.prepare(std::vector(places.size(), 1.0),
                 SmoothingSpline::stiffness_for_cutoff(std::min(0.2, kCalmHz / motion.rate)));
    path.fit(places);
  }
  return path.at(std::clamp<double>(time_s * motion.rate, 0, motion.frames.size() - 1)).head<3>();
}

Shot SceneSampler::shot(double film_s, double time_s) {
  const auto later = std::ranges::upper_bound(layout_.cuts, time_s + 1e-9, {}, &CameraCut::at_s);
  const CameraCut cut = later == layout_.cuts.begin() ? CameraCut{} : *std::prev(later);
  const SceneCamera& camera = layout_.cameras[cut.camera];
  Vec3 eye = camera.position.vector(time_s);
  if (camera.journey) eye += along(*camera.journey, time_s).translation;
  if (camera.follows) eye += calm_place_of(*camera.follows, time_s);
  Vec3 aim = camera.aim.vector(time_s);
  if (camera.watches) aim += calm_place_of(*camera.watches, time_s);
  const Rigid3 place{camera.rotation ? camera.rotation->rotation(time_s) : looking_along(aim - eye),
                     eye};
  double swept = 0;
  for_bullet_times(layout_.bullet_times, film_s, [&](const BulletTime& slow, double into_s) {
    if (slow.end_s() > cut.at_s)
      swept += slow.sweep * eased(Easing::kSmoother, into_s / (slow.seconds + 2 * slow.ramp_s));
  });
  const Quat sweep = heading_rotation(swept);
  return {camera.name, Rigid3{sweep, aim - sweep * aim} * place,
          std::clamp(camera.field_of_view.number(time_s), radians(1), radians(170))};
}

SceneryFrame SceneSampler::at(double film_s) {
  const double time_s = action_time(layout_.bullet_times, film_s);
  SceneryFrame frame;
  for (const SceneObject& object : layout_.objects) {
    const std::size_t index = frame.objects.size();
    frame.objects.push_back(
        {object.visible.number(time_s) >= 0.5, place_of({.object = index}, time_s),
         on_parent(index, time_s).scale, object.colour.vector(time_s).cwiseMax(0).cwiseMin(1),
         object.look.kind == ObjectKind::kLight ? std::max(object.intensity.number(time_s), 0.0)
                                                : 0});
  }
  if (!layout_.cameras.empty()) frame.shot = shot(film_s, time_s);
  return frame;
}

}  // namespace sinew::inline core::animate
