#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/plot.hpp"
#include "cli/progress.hpp"
#include "cli/report.hpp"
#include "core/camera/posed.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/rig_file.hpp"
#include "formats/take/take_contents.hpp"
#include "pipeline/footage.hpp"
#include "pipeline/video_points.hpp"

namespace sinew::cli {
namespace {

struct ReconstructCall {
  std::filesystem::path rig;
  std::vector<std::string> videos;
  std::filesystem::path output;
  std::filesystem::path mended_rig;
  std::filesystem::path report;
};

Rig rig_with_videos(const Rig& rig, const ReconstructCall& call) {
  if (rig.cameras.size() < 2) throw FileError(call.rig, "it has one camera, and a point needs two");
  try {
    return with_sources(rig, call.videos);
  } catch (const std::invalid_argument& error) {
    throw FileError(call.rig, error.what());
  }
}

Json camera_figures(const VideoPoints& found) {
  const TakePoints& points = found.points;
  Json cameras = Json::array();
  for (std::size_t i = 0; i < points.cameras.size(); ++i) {
    const TakePoints::CameraFigures& camera = points.cameras[i];
    cameras.push_back(
        {{"name", points.rig.cameras[i].name},
         {"blobs_per_frame", static_cast<double>(camera.blobs) / points.take.frame_count},
         {"used_share", used_share(camera)},
         {"error_px", camera.error_px},
         {"offset_ms", 1e3 * camera.start_s},
         {"drift_ppm", 1e6 * camera.drift},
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
                     {"turn_deg", degrees(move.turn())},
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

// With the sources of the file that it came from.
void write_mended_rig(const ReconstructCall& call, Rig rig, const TakePoints& points) {
  for (const CameraMove& move : points.moves) {
    rig.cameras[move.camera].camera_from_world = move.camera_from_world;
  }
  rewrite_rig(call.mended_rig, rig, call.rig);
}

void reconstruct(const ReconstructCall& call) {
  plan_output(call.output);
  plan_output(call.mended_rig, {.updates = call.rig});
  plan_output(call.report);
  Progress progress("reconstructing");
  const Rig rig = read_rig(call.rig);
  if (!has_poses(rig))
    throw FileError(call.rig, "its cameras have no poses; `sinew calibrate wand` finds them");
  const Rig filming = rig_with_videos(rig, call);
  // Its own recordings are not to be lost when others are given.
  for (const Camera& camera : rig.cameras) plan_input(camera.source);
  VideoPoints found = reconstruct_videos(filming, [&](double share) { progress.show(share); });
  TakePoints& points = found.points;
  if (points.take.names.empty()) {
    throw FileError(call.rig,
                    "no two cameras agree on a marker; check the order of the videos, that they "
                    "show markers, and the calibration");
  }
  const std::vector<std::string> warnings = warnings_about(points);
  for (const std::string& warning : warnings) spdlog::warn("{}", warning);
  if (!points.moves.empty() && call.mended_rig.empty()) {
    spdlog::info("--mended-rig FILE writes the rig with the new poses");
  }

  const auto frames = static_cast<double>(points.take.frame_count);
  const double per_frame = count_seen(points.take.samples) / frames;
  const Json figures{{"rig", call.rig.string()},
                     {"rate", points.take.rate},
                     {"frames", points.take.frame_count},
                     {"points_per_frame", per_frame},
                     {"trajectories", points.take.names.size()},
                     {"error_px", points.error_px},
                     {"free_running", points.free_running},
                     {"passes", points.passes},
                     {"us_per_frame", 1e6 * found.reconstruct_seconds / frames / points.passes},
                     {"warnings", warnings},
                     {"cameras", camera_figures(found)},
                     {"bumps", bump_figures(points)}};
  const MarkerFile file{.take = std::move(points.take)};
  write_marker_file(call.output, file);
  if (!call.mended_rig.empty()) write_mended_rig(call, rig, points);
  std::cout << fmt::format("{}: {} frames, {:.1f} points a frame, {:.2f} px from their rays{}\n",
                           call.output.string(), file.take.frame_count, per_frame, points.error_px,
                           points.free_running ? ", from free-running cameras" : "");
  write_report(call.report, "Points from " + call.rig.filename().string(), figures,
               {points_section(file.take)});
}

}  // namespace

void add_reconstruct(CLI::App& app) {
  const auto call = std::make_shared<ReconstructCall>();
  CLI::App* command = app.add_subcommand("reconstruct", "Find the markers in space from videos");
  command
      ->add_option("--rig", call->rig,
                   "The cameras' calibration; a recorded take's own if not given")
      ->type_name("RIG.toml");
  command->add_option(
      "videos", call->videos,
      "A recording for each camera, in the rig's order, or one file of centroids or recorded take; "
      "the rig's own sources if none are given");
  command->add_option("-o,--output", call->output, "The unlabelled points, as .c3d, .trc or .csv")
      ->required()
      ->check([](const std::string& name) {
        return is_marker_output(name) ? "" : std::string("the output is ") + kMarkerOutputs;
      });
  command
      ->add_option("--mended-rig", call->mended_rig,
                   "Write the rig with bumped cameras posed again")
      ->type_name("RIG.toml");
  add_report_option(*command, call->report);
  command->callback([call] {
    if (call->rig.empty() && call->videos.size() == 1 && is_take_file(call->videos[0])) {
      call->rig = call->videos[0];
    }
    if (call->rig.empty()) throw CLI::RequiredError("--rig");
    reconstruct(*call);
  });
}

}  // namespace sinew::cli
