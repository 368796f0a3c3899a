#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "pipeline/cameras/footage.hpp"
#include "pipeline/cameras/point_verdict.hpp"
#include "pipeline/cameras/video_points.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "report/cameras/reconstruct_report.hpp"
#include "report/verdict_report.hpp"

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
  if (rig.cameras.size() < 2)
    throw formats::FileError(call.rig, "it has one camera, and a point needs two");
  try {
    return pipeline::with_sources(rig, call.videos);
  } catch (const std::invalid_argument& error) {
    throw formats::FileError(call.rig, error.what());
  }
}

// With the sources of the file that it came from.
void write_mended_rig(const ReconstructCall& call, Rig rig, const TakePoints& points) {
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    const Camera& found = points.rig.cameras[i];
    Camera& camera = rig.cameras[i];
    camera.readout_s = found.readout_s;
    if (!points.refined_lenses) continue;
    camera.lens = found.lens;
    camera.camera_from_world = found.camera_from_world;
  }
  for (const CameraMove& move : points.moves) {
    rig.cameras[move.camera].camera_from_world = move.camera_from_world;
  }
  formats::rewrite_rig(call.mended_rig, rig, call.rig);
}

void reconstruct(const ReconstructCall& call) {
  formats::plan_output(call.output);
  formats::plan_output(call.mended_rig, {.updates = call.rig});
  formats::plan_output(call.report);
  Progress progress("reconstructing");
  const Rig rig = formats::read_rig(call.rig);
  const Rig filming = rig_with_videos(rig, call);
  // Its own recordings are not to be lost when others are given.
  for (const Camera& camera : rig.cameras) formats::plan_input(camera.source);
  pipeline::VideoPoints found =
      pipeline::reconstruct_videos(filming, [&](double share) { progress.show(share); });
  TakePoints& points = found.points;
  if (points.take.names.empty()) {
    throw pipeline::Refusal(
        call.rig, pipeline::FindingKind::kNoPoints,
        "no two cameras agree on a marker; check the order of the videos, that they "
        "show markers, and the calibration");
  }
  const std::vector<pipeline::Finding> findings = pipeline::judge_points(points);
  for (const pipeline::Finding& finding : findings) {
    const bool lacks_remedy = finding.kind > pipeline::FindingKind::kNoPoints;
    spdlog::warn("{}{}{}", finding.text, lacks_remedy ? "; " : "",
                 lacks_remedy ? remedy_for(finding.kind) : "");
  }
  if (!points.moves.empty() && call.mended_rig.empty()) {
    spdlog::info("--mended-rig FILE writes the rig with the new poses");
  }

  const auto frames = static_cast<double>(points.take.frame_count);
  const double per_frame = count_seen(points.take.samples) / frames;
  formats::MarkerFile file{.take = std::move(points.take)};
  const std::filesystem::path source = filming.cameras[0].source;
  if (formats::is_take_file(source)) file.marks = recorded_marks(formats::TakeFile(source));
  formats::write_marker_file(call.output, file);
  if (formats::is_take_file(source))
    pipeline::refer_to_media(formats::read_media_list(source), call.output);
  if (!call.mended_rig.empty()) write_mended_rig(call, rig, points);
  std::cout << fmt::format("{}: {} frames, {:.1f} points a frame, {:.2f} px from their rays{}\n",
                           call.output.string(), file.take.frame_count, per_frame, points.error_px,
                           points.free_running ? ", from free-running cameras" : "");
  points.take = std::move(file.take);
  report::write_reconstruct_report(call.report, call.rig, found, findings);
}

}  // namespace

void add_reconstruct(CLI::App& command) {
  const auto call = std::make_shared<ReconstructCall>();
  command
      .add_option("--rig", call->rig,
                  "The cameras' calibration; a recorded take's own if not given")
      ->type_name("RIG.toml");
  command.add_option(
      "videos", call->videos,
      "A recording for each camera, in the rig's order, or one file of centroids or recorded take; "
      "the rig's own sources if none are given");
  command.add_option("-o,--output", call->output, "The unlabelled points, as .c3d, .trc or .csv")
      ->required()
      ->check([](const std::string& name) {
        return formats::is_marker_output(name)
                   ? ""
                   : std::string("the output is ") + formats::kMarkerOutputs;
      });
  command
      .add_option("--mended-rig", call->mended_rig,
                  "Write the rig with the poses, lenses and shutters that the take showed")
      ->type_name("RIG.toml");
  add_report_option(command, call->report);
  command.callback([call] {
    if (call->rig.empty() && call->videos.size() == 1 && formats::is_take_file(call->videos[0])) {
      call->rig = call->videos[0];
    }
    if (call->rig.empty()) throw CLI::RequiredError("--rig");
    report::reporting_refusal(call->report, [&] { reconstruct(*call); });
  });
}

}  // namespace sinew::cli
