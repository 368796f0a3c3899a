#include "core/reconstruct/bumps/stage_watch.hpp"

namespace sinew::inline core {
namespace {

constexpr double kStageMemoryS = 1.5;
constexpr double kStagePatienceS = 2;
// Fewer in a frame tell nothing.
constexpr double kFewestJudged = 8;
constexpr double kMostLostShare = 0.3;
constexpr double kMostGhostShare = 0.08;
constexpr double kMostGlareShare = 0.7;
constexpr double kFewestGlints = 40;
constexpr double kMostBlurredShare = 0.15;
constexpr float kBlurredSlackPx = 3;
constexpr double kMostShutterShare = 0.08;
constexpr double kShortestNoticedReadoutS = 0.002;

}  // namespace

bool is_of_stage(const Notice& notice) {
  constexpr std::array kKinds{"camera_glare", "motion_blur", "markers_lost", "ghost_points",
                              "rolling_shutter"};
  return std::ranges::count(kKinds, notice.kind) > 0;
}

StageWatch::StageWatch(const Rig& rig, double rate)
    : rate_(rate),
      kept_(1 - 1 / std::max(kStageMemoryS * rate, 2.0)),
      glare_(rig.cameras.size()),
      blur_(rig.cameras.size()),
      usual_rows_(rig.cameras.size()) {}

// A camera that sees a moving marker lower in its image than the others do, sees it further on.
void StageWatch::weigh_shutter(const CameraArray& cameras) {
  const auto row_of = [&](const Match::Ray& ray) {
    return static_cast<double>(ray.observation->pixel.y()) /
           cameras.rig().cameras[ray.camera].lens.height;
  };
  shutter_sums_ *= kept_;
  const std::span points = cameras.points();
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / 16) {
    const std::span rays = points[i]->match.rays();
    if (!points[i]->velocity || rays.size() < 3) continue;
    double mean_row = 0;
    for (const Match::Ray& ray : rays) mean_row += row_of(ray) / static_cast<double>(rays.size());
    for (const Match::Ray& ray : rays) {
      const double lower = row_of(ray) - mean_row - usual_rows_[ray.camera];
      usual_rows_[ray.camera] += (1 - kept_) / 4 * lower;
      const Vec3& velocity = *points[i]->velocity;
      const Vec3 moved_px = lower * ray.px_per_m *
                            (velocity - ray.observation->ray.dot(velocity) * ray.observation->ray);
      shutter_sums_ += Vec3(moved_px.squaredNorm(), ray.residual_px.squaredNorm(),
                            moved_px.dot(ray.residual_px)) /
                       (square(ray.noise_px(0.1)) + ray.residual_px.squaredNorm());
    }
  }
  const auto [moves, misses, product] =
      std::tuple(shutter_sums_[0], shutter_sums_[1], shutter_sums_[2]);
  const bool is_long = std::abs(product) > kShortestNoticedReadoutS * rate_ * moves;
  shutter_.whole = kFewestJudged / (1 - kept_);
  shutter_.part = is_long ? shutter_.whole * square(product) / (moves * (misses + 10)) : 0;
}

void StageWatch::judge(Share& share, double limit, const char* kind, const std::string& camera,
                       const char* text, std::vector<Notice>& notices) const {
  const bool tells = share.whole * (1 - kept_) > kFewestJudged / 2;
  const bool is_bad = tells && share.part > limit * share.whole;
  if (share.alarm.follow(is_bad, !tells || share.part < limit * share.whole / 2,
                         kStagePatienceS * rate_)) {
    const std::string whose = camera.empty() ? "" : "camera " + camera + " ";
    notices.push_back({kind, camera, (share.alarm.raised ? "" : "no longer so: ") + whose + text,
                       !share.alarm.raised});
  }
  share.part *= kept_;
  share.whole *= kept_;
}

void StageWatch::observe(const CameraArray& cameras, std::vector<Notice>& notices) {
  for (std::size_t camera = 0; camera < glare_.size(); ++camera) {
    const View& view = cameras.view(camera);
    double glints = 0;
    for (const Observation& seen : view.observations()) {
      const bool is_glint = seen.clutter && seen.is_free();
      glints += is_glint ? 1 : 0;
      if (is_glint || view.left_out) continue;
      lost_.whole += 1;
      lost_.part += seen.is_free() && !seen.covered ? 1 : 0;
      blur_[camera].whole += 1;
      blur_[camera].part += seen.slack_px > kBlurredSlackPx ? 1 : 0;
    }
    glare_[camera].whole += static_cast<double>(view.observations().size());
    glare_[camera].part += glints < kFewestGlints ? 0 : glints;
    const std::string& name = cameras.rig().cameras[camera].name;
    judge(glare_[camera], kMostGlareShare, "camera_glare", name,
          "sees far more fixed spots than markers; mask them, or lower its exposure", notices);
    judge(blur_[camera], kMostBlurredShare, "motion_blur", name,
          "blurs fast markers; shorten its exposure, or raise its rate", notices);
  }
  for (const FoundPoint* point : cameras.points()) {
    ghosts_.whole += 1;
    ghosts_.part += point->expected ? 0 : 1;
  }
  weigh_shutter(cameras);
  judge(lost_, kMostLostShare, "markers_lost", "",
        "many markers are seen by one camera alone, or by none in step; add cameras or light",
        notices);
  judge(ghosts_, kMostGhostShare, "ghost_points", "",
        "many points come and go at once, and may be ghosts; mask reflections, and check the "
        "calibration",
        notices);
  judge(shutter_, kMostShutterShare, "rolling_shutter", "",
        "the cameras have a rolling shutter that the rig does not allow for; sweep the wand again, "
        "briskly",
        notices);
}

}  // namespace sinew::inline core
