#include "report/cameras/reconstruct_report.hpp"

#include "core/math/rotation.hpp"
#include "pipeline/cameras/point_verdict.hpp"
#include "report/plot.hpp"
#include "report/report.hpp"
#include "report/verdict_report.hpp"

namespace sinew::report {
namespace {

Json camera_figures(const pipeline::VideoPoints& found) {
  const TakePoints& points = found.points;
  Json cameras = Json::array();
  for (std::size_t i = 0; i < points.cameras.size(); ++i) {
    const TakePoints::CameraFigures& camera = points.cameras[i];
    cameras.push_back(
        {{"name", points.rig.cameras[i].name},
         {"blobs_per_frame", static_cast<double>(camera.blobs) / points.take.frame_count},
         {"used_share", pipeline::used_share(camera)},
         {"error_px", camera.error_px},
         {"offset_ms", 1e3 * camera.start_s},
         {"drift_ppm", 1e6 * camera.drift},
         {"readout_ms", 1e3 * points.rig.cameras[i].readout_s.sum()},
         {"frames_left_out", camera.frames_left_out},
         {"bad_images", found.bad_images[i]}});
  }
  return cameras;
}

Json bump_figures(const TakePoints& points) {
  Json bumps = Json::array();
  for (const CameraMove& move : points.moves) {
    bumps.push_back({{"camera", points.rig.cameras[move.camera].name},
                     {"time_s", move.time.value_or(0) / points.take.rate},
                     {"turn_deg", degrees(move.rotation())},
                     {"shift_mm", 1e3 * move.shift_m()}});
  }
  return bumps;
}

ReportSection points_section(const MarkerTake& take) {
  Series counts{"points"};
  for (std::size_t frame = 0; frame < take.frame_count; ++frame) {
    counts.values.push_back(static_cast<float>(count_seen(take.frame(frame))));
  }
  return {"Points", line_plot("Points in each frame", {counts}, take.rate)};
}

}  // namespace

void write_reconstruct_report(const std::filesystem::path& path, const std::filesystem::path& rig,
                              const pipeline::VideoPoints& found,
                              std::span<const pipeline::Finding> findings) {
  if (path.empty()) return;
  const TakePoints& points = found.points;
  const auto frames = static_cast<double>(points.take.frame_count);
  std::vector<std::string> warnings;
  for (const pipeline::Finding& finding : findings) warnings.push_back(finding.text);
  const Json figures{{"rig", rig.string()},
                     {"rate", points.take.rate.hz()},
                     {"frames", points.take.frame_count},
                     {"points_per_frame", count_seen(points.take.samples) / frames},
                     {"trajectories", points.take.names.size()},
                     {"error_px", points.error_px},
                     {"free_running", points.free_running},
                     {"lenses_refined", points.refined_lenses},
                     {"passes", points.passes},
                     {"us_per_frame", 1e6 * found.reconstruct_seconds / frames / points.passes},
                     {"warnings", warnings},
                     {"cameras", camera_figures(found)},
                     {"bumps", bump_figures(points)}};
  write_report(path, "Points from " + rig.filename().string(), with_verdict(figures, findings),
               {points_section(points.take)});
}

}  // namespace sinew::report
