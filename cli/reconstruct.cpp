#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/report.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"
#include "formats/rig_file.hpp"
#include "pipeline/video_points.hpp"

namespace sinew::cli {
namespace {

constexpr const char* kDisagreementAdvice =
    "check the order of the videos, that they start together, and the calibration";

struct ReconstructCall {
  std::filesystem::path rig;
  std::vector<std::string> videos;
  std::filesystem::path output;
  std::filesystem::path report;
};

Rig rig_with_videos(const ReconstructCall& call) {
  Rig rig = read_rig(call.rig);
  if (!call.videos.empty() && call.videos.size() != rig.cameras.size()) {
    throw FileError(call.rig,
                    fmt::format("it has {} cameras, so it needs {} videos, not {}",
                                rig.cameras.size(), rig.cameras.size(), call.videos.size()));
  }
  for (std::size_t i = 0; i < call.videos.size(); ++i) rig.cameras[i].source = call.videos[i];
  return rig;
}

double used_share(const VideoPoints::CameraCounts& counts) {
  return counts.blobs == 0 ? 0 : static_cast<double>(counts.blobs_used) / counts.blobs;
}

void warn_of_unused_cameras(const Rig& rig, const VideoPoints& found) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    if (used_share(found.cameras[i]) < 0.4) names.push_back(rig.cameras[i].name);
  }
  if (names.empty()) return;
  spdlog::warn("{}: few blobs agree with the other cameras; {}", fmt::join(names, ", "),
               kDisagreementAdvice);
}

Json camera_figures(const Rig& rig, const VideoPoints& found, double frames) {
  Json cameras = Json::array();
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    cameras.push_back({{"name", rig.cameras[i].name},
                       {"blobs_per_frame", found.cameras[i].blobs / frames},
                       {"used_share", used_share(found.cameras[i])},
                       {"bad_images", found.cameras[i].bad_images}});
  }
  return cameras;
}

void reconstruct(const ReconstructCall& call) {
  Progress progress("reconstructing");
  const Rig rig = rig_with_videos(call);
  // A place that cannot be written is better found before the work.
  {
    const OutputFile trial(call.output);
  }
  VideoPoints found = reconstruct_videos(rig, [&](double share) { progress.show(share); });
  const MarkerFile file{.take = std::move(found.take)};
  const auto frames = static_cast<double>(file.take.frame_count);
  const double points = count_seen(file.take.samples) / frames;

  if (points == 0) {
    throw FileError(call.rig,
                    std::string("no two cameras agree on a marker; ") + kDisagreementAdvice);
  }
  warn_of_unused_cameras(rig, found);
  write_marker_file(call.output, file);
  std::cout << fmt::format("{}: {} frames, {:.1f} points a frame\n", call.output.string(),
                           file.take.frame_count, points);
  write_report(call.report, "Points from " + call.rig.filename().string(),
               {{"rig", call.rig.string()},
                {"rate", file.take.rate},
                {"frames", file.take.frame_count},
                {"points_per_frame", points},
                {"us_per_frame", 1e6 * found.reconstruct_seconds / frames},
                {"cameras", camera_figures(rig, found, frames)}});
}

}  // namespace

void add_reconstruct(CLI::App& app) {
  const auto call = std::make_shared<ReconstructCall>();
  CLI::App* command = app.add_subcommand("reconstruct", "Find the markers in space from videos");
  command->add_option("--rig", call->rig, "The cameras' calibration")
      ->type_name("RIG.toml")
      ->required();
  command->add_option(
      "videos", call->videos,
      "One per camera, in the rig's order; the rig's own sources if none are given");
  command->add_option("-o,--output", call->output, "The unlabelled points, as .c3d or .trc")
      ->required()
      ->check([](const std::string& name) {
        const std::string extension = extension_of(name);
        return extension == ".c3d" || extension == ".trc" ? ""
                                                          : "the output is a .c3d or .trc file";
      });
  add_report_option(*command, call->report);
  command->callback([call] { reconstruct(*call); });
}

}  // namespace sinew::cli
