#include <spdlog/spdlog.h>

#include <deque>
#include <iostream>

#include "cli/cameras/footage_options.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "formats/output/output_folder.hpp"
#include "formats/output/run_files.hpp"
#include "report/report.hpp"
#include "vision/centroid_source.hpp"

namespace sinew::cli {
namespace {

struct CentroidsCall {
  FootageCall footage;
  std::filesystem::path output;
  std::filesystem::path report;
};

struct BlobTally {
  std::size_t images = 0;
  std::size_t blobs = 0;
};

// A camera's name may not suit a file, nor be unique.
std::string centroid_file_name(std::size_t camera) {
  return fmt::format("cam_{:02}.csv", camera + 1);
}

// The rig that reads the files back.
Rig rig_of_centroid_files(Rig rig, double rate) {
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    rig.cameras[i].source = centroid_file_name(i);
    rig.cameras[i].capture = {.rate = rate};
  }
  return rig;
}

void record_centroids(const CentroidsCall& call) {
  formats::OutputFolder folder(call.output);
  folder.plan_other(call.report);
  const Rig rig = pipeline::with_sources(
      formats::read_rig(call.footage.rig, formats::RigNeeds::kSizes), call.footage.videos);
  for (const Camera& camera : rig.cameras) formats::plan_input(camera.source);
  std::vector<std::filesystem::path> names{"rig.toml"};
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) names.emplace_back(centroid_file_name(i));
  folder.plan(names);
  Progress progress("finding centroids");
  pipeline::FootageStream stream(rig, call.footage.options(rig, progress));
  Rig written = rig_of_centroid_files(rig, stream.rate());
  std::deque<formats::CentroidWriter> files;
  for (const Camera& camera : written.cameras) files.emplace_back(folder.partial() / camera.source);
  std::vector<BlobTally> tallies(files.size());
  while (const auto image = stream.next()) {
    files[image->camera].write(image->exposure);
    tallies[image->camera].images += 1;
    tallies[image->camera].blobs += image->exposure.centroids.size();
  }

  report::Json cameras = report::Json::array();
  std::string lines;
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].commit();
    const double blobs = tallies[i].blobs / std::max<double>(1, tallies[i].images);
    cameras.push_back({{"name", rig.cameras[i].name},
                       {"images", tallies[i].images},
                       {"blobs_per_frame", blobs},
                       {"bad_images", stream.bad_images(i)}});
    lines += fmt::format("{}: camera {}, {} images, {:.1f} blobs an image\n",
                         (call.output / written.cameras[i].source).string(), rig.cameras[i].name,
                         tallies[i].images, blobs);
  }
  // The others' files stay of use without it.
  for (std::size_t i = files.size(); i-- > 0;) {
    if (tallies[i].images > 0) continue;
    spdlog::warn("camera {} gave no image, and is left out of rig.toml", rig.cameras[i].name);
    written.cameras.erase(written.cameras.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (written.cameras.empty())
    throw formats::FileError(call.footage.rig, "no camera gave an image");
  formats::write_rig(folder.partial() / "rig.toml", written);
  folder.commit(vision::is_live(rig) ? formats::OutputFolder::Contents::kCaptured
                                     : formats::OutputFolder::Contents::kDerived);
  std::cout << lines;
  report::write_report(
      call.report, "Centroids from " + call.footage.rig.filename().string(),
      {{"rig", call.footage.rig.string()}, {"rate", stream.rate()}, {"cameras", cameras}});
}

}  // namespace

void add_centroids(CLI::App& command) {
  const auto call = std::make_shared<CentroidsCall>();
  add_rig_and_videos(command, call->footage);
  command.add_option("-o,--output", call->output, "For a file per camera, and a rig.toml for them")
      ->type_name("DIR")
      ->required();
  add_live_options(command, call->footage, "How long to record live cameras; else until Ctrl-C");
  add_report_option(command, call->report);
  command.callback([call] { record_centroids(*call); });
}

}  // namespace sinew::cli
