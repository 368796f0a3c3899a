#include "calibration/judge.hpp"

#include <fmt/format.h>

#include "calibration/floor/floor.hpp"
#include "core/math/statistics.hpp"
#include "formats/calibration/radial_model.hpp"

namespace sinew::calibration {
namespace {

constexpr double kDoubtfulErrorPx = 0.7;
constexpr double kRefusedErrorPx = 2;

// A camera's number, or none for all.
using Whom = std::optional<std::size_t>;

void note(PoseResult& result, bool refuses, const char* kind, Whom camera, std::string text) {
  (refuses ? result.verdict.refusals : result.verdict.warnings)
      .push_back({kind, camera ? result.rig.cameras[*camera].name : "", std::move(text)});
}

// The angle by which the target's middle typically lies from its mean place.
double sweep_angle(const TargetTrack& track, const Lens& lens) {
  std::array<Spread, 2> axes;
  for (const TargetView& view : track.views) {
    const Vec2 centre = centre_of(view).cwiseQuotient(lens.focal);
    axes[0].add(centre.x());
    axes[1].add(centre.y());
  }
  return std::hypot(axes[0].deviation(), axes[1].deviation());
}

void judge_track(const TargetTrack& track, const Target& target, std::size_t camera,
                 PoseResult& result) {
  constexpr double kLeastSweepRad = 0.015;
  const bool is_board = target.kind == TargetKind::kBoard;
  const std::size_t least_views = is_board ? 10 : 20;
  const std::string barely_moved = fmt::format(
      "the {} barely moved in its view, which leaves its pose under-determined; sweep it through "
      "the whole volume",
      target.noun());
  if (track.views.size() >= least_views) {
    if (sweep_angle(track, result.rig.cameras[camera].lens) > kLeastSweepRad) return;
    note(result, true, "barely_moved", camera, barely_moved);
  } else if (!is_board && track.images_with_blobs == 0) {
    note(result, true, "saw_nothing", camera,
         "it saw nothing; check its aim, exposure and light, or go on without it (--leave-out)");
  } else if (!is_board && track.images_with_motion < std::min(least_views, track.images / 2)) {
    note(result, true, "barely_moved", camera,
         barely_moved + ", and check that the camera sees more than reflections");
  } else {
    note(result, true, "too_few_views", camera,
         fmt::format("it shows the whole {} in {} of {} images, and {} are needed; check that the "
                     "{} is the one described and stays longer in its view, or use --leave-out",
                     target.noun(), track.views.size(), track.images, least_views, target.noun()));
  }
}

// The median of a figure over all cameras but one.
double among_others(const PoseResult& result, std::size_t camera, double PixelErrors::* figure) {
  std::vector<double> values;
  for (const PixelErrors& errors : result.measures->cameras) values.push_back(errors.*figure);
  values.erase(values.begin() + camera);
  return median(std::move(values));
}

// Whether it had anything to say.
bool judge_typical_error(std::size_t camera, PoseResult& result) {
  const double error_px = result.measures->cameras[camera].median_px;
  const double usual_px = among_others(result, camera, &PixelErrors::median_px);
  if (error_px <= std::clamp(5 * usual_px, 0.4, kDoubtfulErrorPx)) return false;
  note(result, error_px > std::clamp(12 * usual_px, 1.0, kRefusedErrorPx), "large_error", camera,
       fmt::format("it misses the other cameras' points by {:.2f} px; check that it has not moved, "
                   "zoomed or been mirrored, and that the lens and the recording are its own",
                   error_px));
  return true;
}

void judge_camera_errors(const Target& target, std::size_t camera, PoseResult& result) {
  const PixelErrors& errors = result.measures->cameras[camera];
  if (errors.count < 3 * std::min<std::size_t>(target.points.size(), 4)) {
    note(result, true, "under_determined", camera,
         fmt::format("it shares too few views of the {} with other cameras to test its pose, which "
                     "is under-determined; sweep for longer where their views overlap",
                     target.noun()));
    return;
  }
  if (judge_typical_error(camera, result)) return;
  const double usual_late_px = among_others(result, camera, &PixelErrors::late_px);
  if (errors.late_px > std::max({1.0, 6 * errors.median_px, 3 * usual_late_px})) {
    note(result, true, "camera_moved", camera,
         fmt::format(
             "its error rises from {:.2f} to {:.1f} px late in the recording, so it moved or "
             "lost frames; fasten it and record again",
             errors.median_px, errors.late_px));
  } else if (errors.outlier_share > 0.12) {
    note(result, errors.outlier_share > 0.3, "many_outliers", camera,
         fmt::format("{:.0f}% of what it saw fits no other camera; check that it did not move or "
                     "lose frames, and remove other moving lights",
                     100 * errors.outlier_share));
  }
}

void judge_lengths(const Target& target, PoseResult& result) {
  const std::vector<LengthFigures>& lengths = result.measures->lengths;
  if (lengths.empty()) return;
  const LengthFigures& longest = lengths.back();
  const auto bias = [](const LengthFigures& length) {
    return std::abs(length.median_m - length.stated_m);
  };
  const LengthFigures& worst = *std::ranges::max_element(lengths, {}, bias);
  // A median is no surer than this, where the samples scatter widely.
  const double scatter = 3 * longest.error_m / std::sqrt(result.measures->moments);
  if (bias(worst) > std::max(0.0005, 0.0015 * longest.stated_m) + scatter) {
    note(result, bias(worst) > std::max(0.002, 0.004 * longest.stated_m) + scatter, "wrong_length",
         {},
         fmt::format("the {0}'s length does not match: {1} should be {2:.1f} mm and measure "
                     "{3:.1f} mm; measure the {0} again, from centre to centre",
                     target.noun(), worst.name, 1000 * worst.stated_m, 1000 * worst.median_m));
  } else if (longest.error_m > 0.001) {
    note(result, longest.error_m > std::max(0.005, 0.02 * longest.stated_m), "length_varies", {},
         fmt::format("the {0}'s measured length varies by {1:.1f} mm; calibrate the lenses again, "
                     "move the {0} more slowly, and check that it does not bend",
                     target.noun(), 1000 * longest.error_m));
  }
}

}  // namespace

void judge_tracks(std::span<const TargetTrack> tracks, const Target& target, PoseResult& result) {
  for (std::size_t camera = 0; camera < tracks.size(); ++camera) {
    judge_track(tracks[camera], target, camera, result);
  }
}

void judge_footings(std::span<const Footing> footings, const Target& target, PoseResult& result) {
  const char* const noun = target.noun();
  const char* const sharers =
      target.kind == TargetKind::kPoint ? "two of them see" : "one of them sees";
  for (std::size_t camera = 0; camera < footings.size(); ++camera) {
    switch (footings[camera]) {
      case Footing::kSound:
        break;
      case Footing::kApart:
        note(result, true, "disconnected", camera,
             fmt::format("it is disconnected from the other cameras; sweep the {} where it and {} "
                         "it at once, or add a camera between them",
                         noun, sharers));
        break;
      case Footing::kAtOdds:
        note(result, true, "no_pose_fits", camera,
             fmt::format("no pose fits its views of the {} to the other cameras'; check that its "
                         "lens and recording are its own, that the recordings start within "
                         "--max-offset, and that {} the {} when it does",
                         noun, sharers, noun));
        break;
      case Footing::kFlat:
        note(result, true, "flat_sweep", camera,
             fmt::format("the {} stayed in one plane where other cameras saw it too, which leaves "
                         "the pose under-determined; sweep high and low, near and far",
                         noun));
        break;
      case Footing::kMirrored:
        note(result, true, "mirrored", camera,
             "its image is mirrored against the other cameras'; turn off the flip in the camera or "
             "its driver");
        break;
    }
  }
}

void judge_measures(const Target& target, PoseResult& result) {
  for (std::size_t camera = 0; camera < result.cameras.size(); ++camera) {
    judge_camera_errors(target, camera, result);
  }
  if (!result.verdict.refused()) judge_lengths(target, result);
}

void judge_markers(PoseResult& result) {
  constexpr std::size_t kLeastPlaces = 3;
  if (result.sweep.size() < kLeastPlaces) {
    note(result, true, "no_markers", {},
         "the cameras agree on fewer than three resting markers; lay some on the floor or check "
         "with "
         "--wand, and calibrate again if they were there");
    return;
  }
  for (std::size_t camera = 0; camera < result.cameras.size(); ++camera) {
    if (result.measures->cameras[camera].count >= kLeastPlaces) {
      judge_typical_error(camera, result);
    } else {
      note(result, true, "no_markers", camera,
           "it sees none of the markers where the others put them; if they were in its view it has "
           "moved, so calibrate again");
    }
  }
}

void judge_support(const Target& target, PoseResult& result) {
  const Vec3 middle = mean_point(result.sweep);
  for (std::size_t camera = 0; camera < result.cameras.size(); ++camera) {
    const CameraFigures& figures = result.cameras[camera];
    const double range = (result.rig.cameras[camera].position() - middle).norm();
    const double uncertainty = figures.uncertainty_m.value_or(0);
    if (!(uncertainty < 0.001 * range)) {
      note(
          result, !(uncertainty < 0.01 * range), "under_determined", camera,
          fmt::format("its place is under-determined, to about {:.0f} mm; sweep the {} for longer, "
                      "through more of what it and other cameras see",
                      1000 * uncertainty, target.noun()));
    } else if (figures.coverage.share() < 0.12) {
      note(
          result, false, "poor_coverage", camera,
          fmt::format("the {} covered {:.0f}% of its image, and the rest is untested; sweep all of "
                      "the volume that will be used",
                      target.noun(), 100 * figures.coverage.share()));
    }
    if (result.lenses_refined && formats::share_beyond_fold(result.rig.cameras[camera].lens) > 0) {
      note(result, false, "poor_coverage", camera,
           fmt::format("its refined lens fails in the corners of the image; sweep the {} there too",
                       target.noun()));
    }
    if (std::abs(figures.focal_change) > 0.02) {
      note(result, false, "lens_changed", camera,
           fmt::format("its focal length had to change by {:+.1f}%; check the order of the "
                       "recordings, or calibrate its lens again",
                       100 * figures.focal_change));
    }
  }
  if (target.kind == TargetKind::kPoint && result.cameras.size() == 2) {
    note(result, false, "unchecked", {},
         "two cameras and one point cannot show a wrong lens or a mirrored image; use a wand");
  }
}

}  // namespace sinew::calibration
