#include "pipeline/cameras/point_verdict.hpp"

#include <fmt/format.h>
#include <set>

#include "core/reconstruct/bumps/rig_notices.hpp"
#include "core/reconstruct/bumps/stage_watch.hpp"

namespace sinew::pipeline {
namespace {

// Less than this is lost at an end of the take without a word.
constexpr double kUnremarkableS = 0.5;

TakePoints::CameraFigures all_cameras(const TakePoints& points) {
  TakePoints::CameraFigures all;
  for (const TakePoints::CameraFigures& camera : points.cameras) {
    all.moving_blobs += camera.moving_blobs;
    all.blobs_used += camera.blobs_used;
  }
  return all;
}

void warn_of_rig(const TakePoints& points, std::vector<Finding>& findings) {
  std::set<std::pair<std::string, std::string>> said;
  const auto say = [&](const std::string& when, const Notice& notice) {
    if (said.emplace(notice.kind, notice.subject).second) {
      const bool of_rig = notice.subject.empty();
      findings.push_back(doubt(of_rig ? FindingKind::kPoorCalibration : FindingKind::kCameraUnused,
                               notice.subject, when + notice.text));
      findings.back().doubts = of_rig;
    }
  };
  if (used_share(all_cameras(points)) < kPoorUsedShare) say("", disagreement_notice());
  if (points.error_px > kPoorErrorPx) say("", poor_calibration_notice(points.error_px));
  for (const CameraMove& move : points.moves) {
    said.emplace("camera_bumped", points.rig.cameras[move.camera].name);
  }
  for (const auto& [time_s, notice] : points.notices) {
    if (!notice.over && !is_of_stage(notice)) say(fmt::format("at {:.1f} s, ", time_s), notice);
  }
}

void warn_of_camera(const TakePoints& points, std::size_t index, std::vector<Finding>& findings) {
  const TakePoints::CameraFigures& camera = points.cameras[index];
  const std::string& name = points.rig.cameras[index].name;
  const double seconds = static_cast<double>(points.take.frame_count) / points.take.rate;
  if (camera.blobs == 0) {
    findings.push_back(
        doubt(FindingKind::kCameraUnused, name,
              fmt::format("camera {} sees no marker; check its aim and exposure", name)));
    return;
  }
  if (!camera.slips_s.empty()) {
    findings.push_back(remark(
        FindingKind::kCameraTiming, name,
        fmt::format(
            "camera {} lost or repeated images at {:.1f} s, which its stamps do not show; it was "
            "brought into step again",
            name, fmt::join(camera.slips_s, ", "))));
  }
  if (camera.start_s < -kUnremarkableS) {
    findings.push_back(
        remark(FindingKind::kCameraTiming, name,
               fmt::format("camera {} starts {:.1f} s before the first, where the take starts",
                           name, -camera.start_s)));
  }
  if (camera.end_s < seconds - kUnremarkableS) {
    findings.push_back(
        remark(FindingKind::kCameraTiming, name,
               fmt::format("camera {} ends at {:.1f} s of {:.1f}", name, camera.end_s, seconds)));
  }
}

void warn_of_unused_cameras(const TakePoints& points, std::vector<Finding>& findings) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < points.cameras.size(); ++i) {
    if (points.cameras[i].blobs > 0 && used_share(points.cameras[i]) < kPoorUsedShare / 2) {
      names.push_back(points.rig.cameras[i].name);
    }
  }
  if (names.empty()) return;
  findings.push_back(doubt(FindingKind::kCameraUnused, fmt::format("{}", fmt::join(names, ", ")),
                           fmt::format("{}: few blobs agree with the other cameras; check the "
                                       "order of the videos, that they are "
                                       "of one take, and the calibration",
                                       fmt::join(names, ", "))));
}

// Of the samples, those in a stretch too short to be a marker's.
double fleeting_share(const MarkerTake& take) {
  const auto shortest = static_cast<std::size_t>(std::max(3.0, 0.05 * take.rate));
  double fleeting = 0;
  std::vector<std::size_t> lengths(take.names.size());
  for (std::size_t frame = 0; frame < take.frame_count; ++frame) {
    for (std::size_t column = 0; column < lengths.size(); ++column) {
      const std::size_t length =
          std::exchange(lengths[column], take.at(frame, column) ? lengths[column] + 1 : 0);
      if (lengths[column] == 0 && length < shortest) fleeting += static_cast<double>(length);
    }
  }
  return fleeting / std::max<double>(count_seen(take.samples), 1);
}

void warn_of_points(const TakePoints& points, std::vector<Finding>& findings) {
  constexpr double kLeastUsedShare = 0.8;
  constexpr double kMostFleetingShare = 0.04;
  if (const double used = used_share(all_cameras(points));
      used < kLeastUsedShare && used >= kPoorUsedShare) {
    findings.push_back(
        doubt(FindingKind::kMarkersLost, "",
              fmt::format("{:.0f}% of the moving spots are in no point, so markers are lost",
                          100 * (1 - used))));
  }
  // Ghosts are made of stray blobs, most of which join nothing.
  constexpr double kUsedShareWithoutStrays = 0.97;
  if (used_share(all_cameras(points)) > kUsedShareWithoutStrays) return;
  if (const double fleeting = fleeting_share(points.take); fleeting > kMostFleetingShare) {
    findings.push_back(
        doubt(FindingKind::kGhostPoints, "",
              fmt::format("{:.0f}% of the points come and go at once, and may be ghosts",
                          100 * fleeting)));
  }
}

void tell_of_mends(const TakePoints& points, std::vector<Finding>& findings) {
  if (points.found_readout && has_rolling_shutter(points.rig)) {
    double longest_s = 0;
    for (const Camera& camera : points.rig.cameras)
      longest_s = std::max(longest_s, camera.readout_s.norm());
    findings.push_back(remark(FindingKind::kRollingShutter, "",
                              fmt::format("the cameras have rolling shutters of up to {:.0f} ms, "
                                          "which were found and allowed for",
                                          1e3 * longest_s)));
  }
  if (points.refined_lenses) {
    findings.push_back(
        remark(FindingKind::kLensesRefined, "",
               "the rig's lenses or aims were a little off, and were refined from the take"));
  }
}

void warn_of_image(const TakePoints& points, std::size_t index, std::vector<Finding>& findings) {
  constexpr double kMostGlints = 40;
  const TakePoints::CameraFigures& camera = points.cameras[index];
  const std::string& name = points.rig.cameras[index].name;
  const double fixed =
      static_cast<double>(camera.observations) - static_cast<double>(camera.moving_blobs);
  const double glints = fixed / static_cast<double>(points.take.frame_count);
  if (glints > kMostGlints && fixed > 2.0 * camera.moving_blobs) {
    findings.push_back(remark(
        FindingKind::kCameraGlare, name,
        fmt::format("camera {} sees {:.0f} fixed spots, far more than markers", name, glints)));
  }
  if (10 * camera.streaks > camera.blobs) {
    findings.push_back(remark(
        FindingKind::kMotionBlur, name,
        fmt::format("camera {} sees {}% of the markers as streaks, which are placed less exactly",
                    name, 100 * camera.streaks / camera.blobs)));
  }
}

void warn_of_start(const TakePoints& points, std::size_t index, std::vector<Finding>& findings) {
  constexpr double kCloseRivalry = 0.9;
  // More than sound takes across a room, and a frame.
  constexpr double kWrongOffsetS = 0.1;
  const TakePoints::CameraFigures& figures = points.cameras[index];
  const Camera& camera = points.rig.cameras[index];
  if (figures.rivalry > kCloseRivalry) {
    findings.push_back(doubt(FindingKind::kCameraOffset, camera.name,
                             fmt::format("camera {} was taken to start at {:.2f} s, but the motion "
                                         "repeats, and another start fits nearly as well",
                                         camera.name, figures.start_s)));
  }
  if (!camera.offset_s) return;
  const double stated_s = *camera.offset_s - points.rig.cameras[0].offset_s.value_or(0);
  if (std::abs(figures.start_s - stated_s) > kWrongOffsetS) {
    findings.push_back(remark(FindingKind::kCameraOffset, camera.name,
                              fmt::format("camera {} starts at {:.2f} s by the motion, not at "
                                          "{:.2f} s as the rig or its sound has it",
                                          camera.name, figures.start_s, stated_s)));
  }
}

}  // namespace

double used_share(const TakePoints::CameraFigures& camera) {
  return static_cast<double>(camera.blobs_used) / std::max<double>(camera.moving_blobs, 1);
}

std::vector<Finding> judge_points(const TakePoints& points) {
  std::vector<Finding> findings;
  for (const CameraMove& move : points.moves) {
    const std::string when =
        move.time ? fmt::format("at {:.2f} s", *move.time / points.take.rate) : "before the take";
    findings.push_back(
        remark(FindingKind::kCameraBumped, points.rig.cameras[move.camera].name,
               fmt::format("camera {} was bumped {}: it {}, and was posed again",
                           points.rig.cameras[move.camera].name, when, describe(move))));
  }
  warn_of_rig(points, findings);
  warn_of_unused_cameras(points, findings);
  warn_of_points(points, findings);
  tell_of_mends(points, findings);
  for (std::size_t camera = 0; camera < points.cameras.size(); ++camera) {
    warn_of_camera(points, camera, findings);
    warn_of_image(points, camera, findings);
    warn_of_start(points, camera, findings);
  }
  return findings;
}

}  // namespace sinew::pipeline
