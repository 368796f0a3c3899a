#include "pipeline/cameras/video_points.hpp"

#include <fmt/format.h>

#include <set>

#include "core/reconstruct/bumps/rig_notices.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "pipeline/cameras/footage.hpp"
#include "pipeline/cameras/footage_spool.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

// Of the time, as a rule.
constexpr double kDecodingShare = 0.9;
// Less than this is lost at an end of the take without a word.
constexpr double kUnremarkableS = 0.5;

void warn_of_rig(const TakePoints& points, std::vector<Finding>& findings) {
  TakePoints::CameraFigures all;
  for (const TakePoints::CameraFigures& camera : points.cameras) {
    all.moving_blobs += camera.moving_blobs;
    all.blobs_used += camera.blobs_used;
  }
  std::set<std::pair<std::string, std::string>> said;
  const auto say = [&](const std::string& when, const Notice& notice) {
    if (said.emplace(notice.kind, notice.subject).second) {
      const bool of_rig = notice.subject.empty();
      findings.push_back(doubt(of_rig ? FindingKind::kPoorCalibration : FindingKind::kCameraUnused,
                               notice.subject, when + notice.text));
      findings.back().doubts = of_rig;
    }
  };
  if (used_share(all) < kPoorUsedShare) say("", disagreement_notice());
  if (points.error_px > kPoorErrorPx) say("", poor_calibration_notice(points.error_px));
  for (const CameraMove& move : points.moves) {
    said.emplace("camera_bumped", points.rig.cameras[move.camera].name);
  }
  for (const auto& [time_s, notice] : points.notices) {
    if (!notice.over) say(fmt::format("at {:.1f} s, ", time_s), notice);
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

}  // namespace

double used_share(const TakePoints::CameraFigures& camera) {
  return static_cast<double>(camera.blobs_used) / std::max<double>(camera.moving_blobs, 1);
}

VideoPoints reconstruct_videos(const Rig& rig, const std::function<void(double)>& progress) {
  for (const Camera& camera : rig.cameras) {
    if (formats::kind_of_source(camera.source) == formats::SourceKind::kFile) continue;
    throw formats::FileError(camera.source, "is a live source; give a recording for each camera");
  }
  FootageStream stream(rig, {.progress = [&](double share) { progress(kDecodingShare * share); }});
  FootageSpool spool(rig.cameras.size());
  while (const std::optional<CameraExposure> image = stream.next()) {
    spool.add(image->camera, image->exposure);
  }
  VideoPoints result;
  const double started = platform::cpu_seconds();
  try {
    result.points =
        reconstruct_take(rig, spool.finish(), {.rate = stream.rate()},
                         [&](double share) { progress(std::lerp(kDecodingShare, 1, share)); });
  } catch (const std::invalid_argument& error) {
    throw formats::FileError(rig.cameras.front().source, error.what());
  }
  result.reconstruct_seconds = platform::cpu_seconds() - started;
  std::vector<std::string>& names = result.points.take.names;
  for (std::size_t column = 0; column < names.size(); ++column)
    names[column] = formats::unnamed_point(column);
  for (std::size_t camera = 0; camera < rig.cameras.size(); ++camera) {
    result.bad_images.push_back(stream.bad_images(camera));
  }
  return result;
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
  for (std::size_t camera = 0; camera < points.cameras.size(); ++camera) {
    warn_of_camera(points, camera, findings);
  }
  return findings;
}

}  // namespace sinew::pipeline
