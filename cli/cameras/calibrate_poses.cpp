#include <spdlog/spdlog.h>

#include "calibration/actor/actor_poses.hpp"
#include "calibration/scale.hpp"
#include "calibration/wand_finder.hpp"
#include "cli/cameras/calibrate_inputs.hpp"
#include "cli/progress.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "report/cameras/calibration_report.hpp"

namespace sinew::cli {
namespace {

using calibration::PoseResult;

std::vector<calibration::TargetTrack> film_target(const CalibrateCall& call,
                                                  const CalibrateRigs& rigs) {
  std::vector<calibration::TargetTrack> tracks;
  if (call.board) {
    for (auto& footage : film_board(call, rigs.filmed, 12))
      tracks.push_back(std::move(footage.track));
    return tracks;
  }
  for (const std::vector<Exposure>& exposures : film_markers(call, rigs.filmed)) {
    tracks.push_back(
        calibration::find_wand(exposures, rigs.stored.cameras[tracks.size()].lens, *call.target));
  }
  return tracks;
}

void print_poses(const calibration::PoseResult& result) {
  if (!result.measures) return;
  fmt::print("{:<16}{:>7}{:>10}{:>10}{:>11}{:>16}\n", "camera", "views", "coverage", "error px",
             "offset ms", "uncertainty mm");
  for (std::size_t i = 0; i < result.cameras.size(); ++i) {
    const calibration::CameraFigures& camera = result.cameras[i];
    fmt::print("{:<16}{:>7}{:>9.0f}%{:>10.3f}{:>11.2f}{:>16}\n",
               formats::on_one_line(result.rig.cameras[i].name), camera.views,
               100 * camera.coverage.share(), result.measures->cameras[i].median_px,
               1e3 * camera.clock.offset_s,
               camera.uncertainty_m ? fmt::format("{:.2f}", 1e3 * *camera.uncertainty_m) : "-");
  }
  for (const calibration::LengthFigures& length : result.measures->lengths) {
    fmt::print("{}: {:.2f} mm for {:.2f}, off by {:.2f} mm at the median, in {} held-out samples\n",
               length.name, 1e3 * length.median_m, 1e3 * length.stated_m, 1e3 * length.error_m,
               result.measures->moments);
  }
  if (result.lenses_refined) fmt::print("the lenses were refined too\n");
  for (const Camera& camera : result.rig.cameras) {
    if (!camera.readout_s.isZero())
      fmt::print("{}: a rolling shutter of {:.1f} ms\n", formats::on_one_line(camera.name),
                 1e3 * camera.readout_s.norm());
  }
}

// Says what the scale was measured against, beside the length that set it. That may be nothing.
void add_scale_check(const std::string& against, report::CalibrateOutcome& outcome) {
  if (outcome.verdict.refused()) return;
  outcome.figures["scale_checked_by"] = against.empty() ? report::Json() : report::Json(against);
  const std::string sentence =
      against.empty()
          ? "the scale rests on one length alone; check it with `calibrate floor --arms`, or with "
            "`calibrate check` and another wand or board"
          : fmt::format(
                "the scale was checked against this {}; a target cannot check a rig that was "
                "made with it",
                against);
  fmt::print("{}\n", sentence);
  outcome.sections.push_back({"Scale", fmt::format("<p>{}</p>", report::escape_html(sentence))});
}

// Without cameras if the file has no poses that can be used.
Rig earlier_poses(const std::filesystem::path& rig) {
  try {
    return formats::read_rig(rig);
  } catch (const formats::FileError&) {
    return {};
  }
}

void conclude_poses(const CalibrateCall& call, const std::string& title,
                    const calibration::PoseResult& result, const std::string& scale_check) {
  print_poses(result);
  std::vector<calibration::Coverage> coverages;
  for (const calibration::CameraFigures& camera : result.cameras)
    coverages.push_back(camera.coverage);
  std::vector<report::ReportSection> sections{report::coverage_section(result.rig, coverages)};
  if (result.measures) sections.push_back(report::volume_section(result.rig, result.sweep));
  const report::Json figures =
      report::pose_figures(call.rig, call.target ? call.target->noun() : "markers", result);
  report::CalibrateOutcome outcome{title + call.rig.filename().string(), result.rig, result.verdict,
                                   figures, sections};
  add_scale_check(scale_check, outcome);
  conclude_calibration(call, outcome);
}

calibration::PoseOptions pose_options(const CalibrateCall& call, const Rig& rig) {
  calibration::PoseOptions options = call.poses;
  if (call.target && call.target->kind == calibration::TargetKind::kPoint) {
    options.distance.first = camera_named(call, rig, call.distance_cameras[0]);
    options.distance.second = camera_named(call, rig, call.distance_cameras[1]);
  }
  return options;
}

}  // namespace

void calibrate_cameras(const CalibrateCall& call) {
  const CalibrateRigs rigs = open_calibrate_rigs(call, formats::RigNeeds::kLenses);
  calibration::PoseOptions options = pose_options(call, rigs.stored);
  std::vector<calibration::TargetTrack> tracks = film_target(call, rigs);
  calibration::PoseResult result = [&] {
    Progress progress("posing the cameras");
    options.progress = [&](double share) { progress.show(share); };
    return calibration::calibrate_poses(rigs.stored, std::move(tracks), *call.target, options);
  }();
  calibration::judge_scale(earlier_poses(call.rig), result.rig, result.verdict);
  conclude_poses(call, "Calibration of ", result, "");
}

void calibrate_by_actor(const CalibrateCall& call) {
  const CalibrateRigs rigs = open_calibrate_rigs(call, formats::RigNeeds::kLenses);
  calibration::PoseOptions options = pose_options(call, rigs.stored);
  const Footage footage = film_markers(call, rigs.filmed);
  calibration::PoseResult result = [&] {
    Progress progress("posing the cameras");
    options.progress = [&](double share) { progress.show(share); };
    return calibration::calibrate_from_actor(rigs.stored, footage, call.actor_height_m, options);
  }();
  calibration::judge_scale(earlier_poses(call.rig), result.rig, result.verdict);
  conclude_poses(call, "Calibration of ", result, "");
}

void check_calibration(const CalibrateCall& call) {
  const CalibrateRigs rigs = open_calibrate_rigs(call, formats::RigNeeds::kPoses);
  conclude_poses(
      call, "Check of ",
      call.target
          ? calibration::check_poses(rigs.stored, film_target(call, rigs), *call.target, call.poses)
          : calibration::check_markers(rigs.stored, film_markers(call, rigs.filmed)),
      call.target ? call.target->noun() : "");
}

void calibrate_floor(const CalibrateCall& call) {
  const CalibrateRigs rigs = open_calibrate_rigs(call, formats::RigNeeds::kPoses);
  Rig rig = rigs.stored;
  const std::vector<calibration::RestingPlace> places =
      calibration::resting_places(calibration::find_rests(rig, film_markers(call, rigs.filmed)));
  calibration::FloorFit fit = call.walk_height_m
                                  ? calibration::floor_from_walk(rig, places, *call.walk_height_m)
                                  : calibration::floor_from_l_frame(rig, places, call.l_frame);
  report::Json figures{{"rig", call.rig.string()},
                       {"target", call.walk_height_m ? "walk" : "l_frame"}};
  std::vector<report::ReportSection> sections;
  if (!fit.verdict.refused()) {
    const UpAxis up = call.up.value_or(rig.up.value_or(UpAxis::kPlusY));
    const Rigid3 new_from_old = calibration::set_floor(rig, fit.floor_from_rig, up);
    for (Vec3& point : fit.points) point = new_from_old * point;
    figures["up_axis"] = to_string(up);
    if (call.walk_height_m) {
      figures["footprints"] = fit.points.size();
      figures["tilt_uncertainty_deg"] = degrees(fit.tilt_uncertainty_rad);
    } else {
      const double long_mm = 1e3 * (fit.points[1] - fit.points[0]).norm();
      const double short_mm = 1e3 * (fit.points[2] - fit.points[0]).norm();
      figures["arms_mm"] = {long_mm, short_mm};
      fmt::print("the arms measure {:.1f} and {:.1f} mm\n", long_mm, short_mm);
    }
    for (const Camera& camera : rig.cameras) {
      const double height = camera.position().dot(direction(up));
      figures["cameras"].push_back({{"name", camera.name}, {"height_m", height}});
      fmt::print("{:<16}{:.3f} m above the floor\n", formats::on_one_line(camera.name), height);
    }
    sections.push_back(report::volume_section(rig, fit.points));
  }
  report::CalibrateOutcome outcome{"Floor of " + call.rig.filename().string(), rig, fit.verdict,
                                   figures, sections};
  add_scale_check(call.l_frame.arms_m && !call.walk_height_m ? "L-frame" : "", outcome);
  conclude_calibration(call, outcome);
}

}  // namespace sinew::cli
