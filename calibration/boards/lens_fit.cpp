#include "calibration/boards/lens_fit.hpp"

#include <fmt/core.h>

#include <opencv2/calib3d.hpp>

#include "calibration/poses/bundle.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "formats/calibration/radial_model.hpp"

namespace sinew::calibration {
namespace {

constexpr std::size_t kLeastLensViews = 4;
constexpr std::size_t kMostLensViews = 60;

// Views that are as unlike each other as can be: a board held still adds nothing but weight.
std::vector<Moment> varied_views(const TargetTrack& track) {
  const auto unlikeness = [](const TargetView& a, const TargetView& b) {
    Spread moves;
    for (std::size_t i = 0; i < a.pixels.size(); ++i) {
      if (a.pixels[i] && b.pixels[i]) moves.add((*a.pixels[i] - *b.pixels[i]).norm());
    }
    return moves.count() > 0 ? moves.mean() : 1e3;
  };
  std::vector<double> gaps(track.views.size(), INFINITY);
  std::vector<Moment> moments;
  while (!gaps.empty() && moments.size() < kMostLensViews && std::ranges::max(gaps) > 5) {
    const TargetView& view = track.views[std::ranges::max_element(gaps) - gaps.begin()];
    Moment& moment = moments.emplace_back();
    for (std::size_t i = 0; i < view.pixels.size(); ++i) {
      if (view.pixels[i]) moment.observations.push_back({0, i, {*view.pixels[i]}});
    }
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      gaps[i] = std::min(gaps[i], unlikeness(view, track.views[i]));
    }
  }
  return moments;
}

// Lays the board where a camera at the origin sees it, and drops the views where that fails.
void lay_boards(const Lens& lens, const Target& target, std::vector<Moment>& moments) {
  for (Moment& moment : moments) {
    std::vector<cv::Point3d> own;
    std::vector<cv::Point2d> ideal;
    for (const Observation& seen : moment.observations) {
      const Vec2 ray = lens.to_ideal(seen.glimpse.pixel);
      if (!(ray.norm() < 20)) continue;
      own.emplace_back(target.points[seen.point].x(), target.points[seen.point].y(), 0);
      ideal.emplace_back(ray.x(), ray.y());
    }
    cv::Vec3d rotation;
    cv::Vec3d shift;
    const bool found =
        own.size() >= 5 && cv::solvePnP(own, ideal, cv::Matx33d::eye(), cv::noArray(), rotation,
                                        shift, false, cv::SOLVEPNP_IPPE);
    moment.world_from_target = {exp_rotation(Vec3(rotation.val)), Vec3(shift.val)};
    std::erase_if(moment.observations, [&](const Observation& seen) {
      return !found || !((moment.world_from_target * target.points[seen.point]).z() > 1e-3);
    });
  }
  std::erase_if(moments, [](const Moment& moment) { return moment.observations.size() < 5; });
}

PixelErrors lens_errors(const CameraEstimate& station, std::span<const Moment> moments,
                        const Target& target) {
  std::vector<double> errors;
  for (const Moment& moment : moments) {
    for (const Observation& seen : moment.observations) {
      errors.push_back(station.error_px(seen.glimpse.pixel,
                                        moment.world_from_target * target.points[seen.point]));
    }
  }
  return summarise_errors(std::move(errors));
}

// The lens without distortion that fits best, from very wide to very long.
Lens plain_lens(Lens lens, const Target& target, const std::vector<Moment>& moments) {
  lens.centre = Vec2(lens.width - 1, lens.height - 1) / 2;
  Lens best = lens;
  double least = INFINITY;
  for (int step = 0; step < 14; ++step) {
    lens.focal.setConstant(0.25 * std::pow(1.25, step) * std::max(lens.width, lens.height));
    std::vector<Moment> laid = moments;
    lay_boards(lens, target, laid);
    const double error = lens_errors({lens}, laid, target).rms_px;
    if (2 * laid.size() < moments.size() || error >= least) continue;
    least = error;
    best = lens;
  }
  return best;
}

Freedom lens_freedom(int distortion_terms) {
  Freedom freedom;
  freedom.spread[kFocal] = 3;
  freedom.spread[kAspect] = 0.3;
  freedom.spread.segment<2>(kCentreX).setConstant(200);
  freedom.spread.segment(kDistortion, distortion_terms).setConstant(1);
  return freedom;
}

// Fits what is free of the lens, and each board's place.
PixelErrors fit_views(Setup& setup, std::vector<Moment>& moments, const Target& target,
                      const Freedom& freedom) {
  for (int round = 0; round < 3; ++round) {
    // A board laid by a poor lens may lean the wrong way.
    if (round < 2) lay_boards(setup[0].lens, target, moments);
    setup[0].noise_px = std::max(lens_errors(setup[0], moments, target).median_px, 0.02) * 1.5;
    adjust(setup, moments, target, freedom);
  }
  return lens_errors(setup[0], moments, target);
}

PixelErrors held_out_errors(const Lens& start, const std::vector<Moment>& moments,
                            const Target& target, const Freedom& freedom) {
  std::array<std::vector<Moment>, 2> parts;
  for (std::size_t i = 0; i < moments.size(); ++i) parts[i % 4 == 3 ? 1 : 0].push_back(moments[i]);
  Setup setup{{start}};
  fit_views(setup, parts[0], target, freedom);
  // A fit needs some free term, and the clock of a still picture changes nothing.
  return fit_views(setup, parts[1], target, {CameraStep::Unit(kClockOffset)});
}

void judge_lens(const LensResult& result, const std::string& name, Verdict& verdict) {
  const auto add = [&](bool refuses, const char* kind, std::string text) {
    (refuses ? verdict.refusals : verdict.warnings).push_back({kind, name, std::move(text)});
  };
  // A corner is found less sharply in a larger image.
  const double pixel = std::max(1.0, std::max(result.lens.width, result.lens.height) / 1920.0);
  const double error_px = std::max(result.errors.rms_px, result.held_out.rms_px);
  if (!(error_px < 0.8 * pixel)) {
    add(!(error_px < 2 * pixel), "large_error",
        fmt::format(
            "the lens misses the corners by {:.2f} px; keep the board flat, sharp and still, "
            "fix the focus, and use --fisheye if and only if the lens is one",
            error_px));
  }
  if (result.tilt_rad < radians(12) || !(result.focal_uncertainty < 0.01)) {
    add(result.tilt_rad < radians(12) || !(result.focal_uncertainty < 0.03), "under_determined",
        "the focal length is under-determined; show the board nearer, and tilted by 30 degrees or "
        "more to each side");
  }
  if (result.coverage.share() < 0.5) {
    add(false, "poor_coverage",
        fmt::format("the board covered {:.0f}% of the image, and the distortion elsewhere is a "
                    "guess; show it in the corners and along the edges too",
                    100 * result.coverage.share()));
  } else if (formats::share_beyond_fold(result.lens) > 0) {
    add(false, "poor_coverage",
        std::string("the lens model fails in the corners of the image; show the board there") +
            (result.lens.fisheye ? "" : ", or use --fisheye"));
  }
}

}  // namespace

LensResult calibrate_lens(const BoardFootage& footage, const Board& board, bool fisheye,
                          const std::string& name, Verdict& verdict) {
  const Target target = board_target(board);
  LensResult result{
      {footage.width, footage.height}, footage.track.images, footage.track.views.size()};
  result.lens.fisheye = fisheye;
  std::vector<Moment> moments = varied_views(footage.track);
  Setup setup{{plain_lens(result.lens, target, moments)}};
  Freedom freedom = lens_freedom(4);
  if (moments.size() >= kLeastLensViews) result.errors = fit_views(setup, moments, target, freedom);
  if (moments.size() < kLeastLensViews) {
    verdict.refusals.push_back(
        {"too_few_views", name,
         fmt::format(
             "the board was found in {} of {} images, in {} different places, and {} are "
             "needed; check its size (a chessboard's counts inner corners) and move it about",
             result.views, result.images, moments.size(), kLeastLensViews)});
    return result;
  }
  result.held_out = held_out_errors(setup[0].lens, moments, target, freedom);
  if (!fisheye) {
    // A third radial term runs wild outside the views, so it must earn its place.
    const PixelErrors finer = held_out_errors(setup[0].lens, moments, target, lens_freedom(5));
    if (finer.rms_px < 0.93 * result.held_out.rms_px) {
      freedom = lens_freedom(5);
      result.held_out = finer;
      result.errors = fit_views(setup, moments, target, freedom);
    }
  }
  result.lens = setup[0].lens;
  result.fitted_views = moments.size();
  result.focal_uncertainty = Uncertainty(setup, moments, target, freedom)
                                 .deviation(std::array<CameraStep, 1>{CameraStep::Unit(kFocal)});
  for (const Moment& moment : moments) {
    for (const Observation& seen : moment.observations) {
      result.coverage.add(result.lens, seen.glimpse.pixel);
    }
    for (const Moment& other : moments) {
      const Vec3 normal = moment.world_from_target.rotation.conjugate() *
                          (other.world_from_target.rotation * Vec3::UnitZ());
      result.tilt_rad = std::max(result.tilt_rad, std::acos(std::min(std::abs(normal.z()), 1.0)));
    }
  }
  judge_lens(result, name, verdict);
  return result;
}

}  // namespace sinew::calibration
