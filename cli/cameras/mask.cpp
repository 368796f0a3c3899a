#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/cameras/footage_options.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/cameras/learned_masks.hpp"
#include "report/report.hpp"

namespace sinew::cli {
namespace {

struct MaskCall {
  FootageCall footage{.seconds = 3};
  bool add = false;
  std::filesystem::path output;
  std::filesystem::path report;
};

std::vector<MaskLearner> watch_empty_volume(const MaskCall& call, const Rig& rig) {
  const Rig watched = pipeline::with_sources(rig, call.footage.videos);
  Progress progress("watching the empty volume");
  pipeline::FootageStream stream(watched, call.footage.options(watched, progress));
  std::vector<MaskLearner> learners(rig.cameras.size());
  while (const auto image = stream.next()) learners[image->camera].add(image->exposure.centroids);
  return learners;
}

void learn_masks(const MaskCall& call) {
  formats::plan_output(call.output, {.updates = call.footage.rig});
  formats::plan_output(call.report);
  Rig rig = formats::read_rig(call.footage.rig, formats::RigNeeds::kSizes);
  for (Camera& camera : rig.cameras) {
    if (!call.add) camera.masks.clear();
  }
  const std::vector<MaskLearner> learners = watch_empty_volume(call, rig);
  report::Json cameras = report::Json::array();
  std::string lines;
  for (std::size_t i = 0; i < learners.size(); ++i) {
    Camera& camera = rig.cameras[i];
    pipeline::add_learned_masks(learners[i], camera);
    cameras.push_back({{"name", camera.name},
                       {"images", learners[i].images()},
                       {"masks", camera.masks.size()},
                       {"masked_share", pipeline::masked_share(camera)}});
    lines += fmt::format("{}: {} masks, over {:.2f}% of the image\n", camera.name,
                         camera.masks.size(), 100 * pipeline::masked_share(camera));
  }
  formats::rewrite_rig(call.output, rig, call.footage.rig);
  std::cout << lines;
  report::write_report(call.report, "Masks of " + call.output.filename().string(),
                       {{"rig", call.output.string()}, {"cameras", cameras}});
}

}  // namespace

void add_mask(CLI::App& command) {
  const auto call = std::make_shared<MaskCall>();
  add_rig_and_videos(command, call->footage);
  command
      .add_option("-o,--output", call->output, "The rig with its masks; it may be the same file")
      ->type_name("RIG.toml")
      ->required();
  command.add_flag("--add", call->add, "Keep the masks that the rig has");
  add_live_options(command, call->footage, "How long to watch live cameras; 3 if not given");
  add_report_option(command, call->report);
  command.callback([call] { learn_masks(*call); });
}

}  // namespace sinew::cli
