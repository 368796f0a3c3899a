#include "cli/cameras/calibrate_inputs.hpp"

#include <spdlog/spdlog.h>

#include <atomic>
#include <future>

#include "calibration/clocks.hpp"
#include "cli/progress.hpp"
#include "formats/centroid_file.hpp"
#include "formats/file.hpp"
#include "pipeline/in_parallel.hpp"
#include "vision/centroid_source.hpp"

namespace sinew::cli {
namespace {

bool is_left_out(const CalibrateCall& call, const Camera& camera) {
  return std::ranges::count(call.left_out, camera.name) > 0;
}

// One lens serves as a start for cameras of one make.
void share_only_lens(const CalibrateCall& call, Rig& rig) {
  if (rig.cameras.size() != 1 || call.videos.size() < 2) return;
  spdlog::warn("{} has one lens, which is taken for all {} cameras", call.rig.string(),
               call.videos.size());
  const Lens lens = rig.cameras.front().lens;
  rig.cameras.clear();
  for (std::size_t i = 0; i < call.videos.size(); ++i) {
    rig.cameras.push_back({fmt::format("cam_{:02}", i + 1), lens});
  }
}

// Decoding takes nearly all of a calibration's time, and neighbouring images add little. So of long
// and fast videos this looks at every few images alone; for any others it gives nothing.
std::optional<Footage> skim_videos(const Rig& rig, Progress& progress) {
  constexpr std::int64_t kEnoughImages = 600;
  constexpr double kLeastRate = 39;
  if (vision::is_live(rig) || formats::is_centroid_file(rig.cameras.front().source))
    return std::nullopt;
  const vision::CentroidSources sources = vision::open_recordings(rig);
  const vision::VideoFormat format = sources.front()->format();
  const std::int64_t stride = std::min(format.stated_frames / kEnoughImages,
                                       static_cast<std::int64_t>(format.rate / kLeastRate));
  if (stride < 2) return std::nullopt;
  Footage footage(sources.size());
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::size_t> done = 0;
  pipeline::in_parallel(sources.size(), [&](std::size_t camera) {
    std::size_t faulty = 0;
    while (sources[camera]->grab()) {
      if (sources[camera]->stamp().number.value_or(0) % stride != 0) continue;
      SpottedImage image = sources[camera]->look();
      if (image.fault == ImageFault::kNone) {
        footage[camera].push_back(std::move(image.exposure));
      } else {
        faulty += 1;
      }
    }
    if (faulty > 0) {
      spdlog::warn("camera {}: {} damaged, overexposed or repeated images are left out",
                   rig.cameras[camera].name, faulty);
    }
    done += 1;
    if (std::this_thread::get_id() == caller) progress.show(1.0 * done / sources.size());
  });
  return footage;
}

calibration::BoardFootage follow_board(const Camera& camera, const calibration::Board& board,
                                       const calibration::BoardWatch& watch) {
  if (!std::filesystem::is_directory(camera.source))
    return calibration::watch_board(camera, board, watch);
  calibration::BoardFootage footage =
      calibration::find_board_in(calibration::photographs_in(camera.source), board, watch);
  check_photograph_size(footage, camera);
  return footage;
}

}  // namespace

void check_photograph_size(const calibration::BoardFootage& footage, const Camera& camera) {
  const Lens& lens = camera.lens;
  if (lens.width == 0 || (footage.width == lens.width && footage.height == lens.height)) return;
  throw formats::FileError(camera.source,
                           fmt::format("its images are {}x{}, but the rig has {}x{}", footage.width,
                                       footage.height, lens.width, lens.height));
}

std::size_t camera_named(const CalibrateCall& call, const Rig& rig, const std::string& name) {
  std::vector<std::string> names;
  for (const Camera& camera : rig.cameras) names.push_back(camera.name);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  throw formats::FileError(
      call.rig, fmt::format("it has no camera named {}, only {}", name, fmt::join(names, ", ")));
}

CalibrateRigs open_calibrate_rigs(const CalibrateCall& call, formats::RigNeeds needs) {
  CalibrateRigs rigs{formats::read_rig(call.rig, needs)};
  if (needs == formats::RigNeeds::kLenses) share_only_lens(call, rigs.stored);
  for (const std::string& name : call.left_out) camera_named(call, rigs.stored, name);
  try {
    rigs.filmed = pipeline::with_sources(rigs.stored, call.videos);
  } catch (const std::invalid_argument& error) {
    throw formats::FileError(call.rig, error.what());
  }
  std::erase_if(rigs.stored.cameras,
                [&](const Camera& camera) { return is_left_out(call, camera); });
  // A file with the centroids of all cameras knows them by their places, which must not shift.
  if (call.videos.size() != 1) {
    std::erase_if(rigs.filmed.cameras,
                  [&](const Camera& camera) { return is_left_out(call, camera); });
  }
  if (rigs.stored.cameras.size() < 2)
    throw formats::FileError(call.rig, "a rig needs two cameras or more");
  return rigs;
}

Footage film_markers(const CalibrateCall& call, const Rig& rig) {
  if (vision::is_live(rig)) spdlog::info("recording for {:g} s", call.seconds);
  Progress progress("finding markers");
  std::optional<Footage> skimmed = skim_videos(rig, progress);
  Footage footage =
      skimmed ? std::move(*skimmed) : pipeline::record_footage(rig, call.options(rig, progress));
  for (std::size_t camera = footage.size(); camera-- > 0;) {
    if (is_left_out(call, rig.cameras[camera])) footage.erase(footage.begin() + camera);
  }
  calibration::align_own_clocks(footage, call.poses.most_offset_s);
  return footage;
}

std::vector<calibration::BoardFootage> film_board(const CalibrateCall& call, const Rig& rig,
                                                  double rate) {
  if (vision::is_live(rig)) spdlog::info("recording for {:g} s", call.seconds);
  Progress progress("finding the board");
  std::vector<std::atomic<double>> shares(rig.cameras.size());
  std::atomic<bool> failed = false;
  const auto follow = [&](std::size_t i) {
    const auto go_on = [&](double share) {
      shares[i] = share;
      return !failed;
    };
    try {
      return follow_board(rig.cameras[i], call.board.value(), {rate, call.seconds, go_on});
    } catch (const std::exception& error) {
      failed = true;
      throw std::runtime_error(fmt::format("camera {}: {}", rig.cameras[i].name, error.what()));
    }
  };
  std::vector<std::future<calibration::BoardFootage>> jobs(rig.cameras.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i] = std::async(std::launch::async, follow, i);
  std::vector<calibration::BoardFootage> footage;
  for (auto& job : jobs) {
    while (job.wait_for(std::chrono::milliseconds(200)) != std::future_status::ready) {
      progress.show(std::accumulate(shares.begin(), shares.end(), 0.0) / shares.size());
    }
    footage.push_back(job.get());
  }
  return footage;
}

void conclude_calibration(const CalibrateCall& call, const report::CalibrateOutcome& outcome) {
  const calibration::Verdict& verdict = outcome.verdict;
  const std::vector<std::string> refusals = report::sentences_of(verdict.refusals);
  const std::vector<std::string> warnings = report::sentences_of(verdict.warnings);
  if (!verdict.refused() && !call.output.empty())
    formats::rewrite_rig(call.output, outcome.rig, call.rig);
  report::write_calibration_report(call.report, outcome);

  if (verdict.refused()) {
    fmt::print("verdict: refused\n");
    std::ignore = std::fflush(stdout);
    const std::size_t told = std::min<std::size_t>(refusals.size(), 3);
    throw std::runtime_error(fmt::format(
        "{}{}", fmt::join(std::span(refusals).first(told), ". And "),
        told < refusals.size() ? fmt::format(". --report has {} more", refusals.size() - told)
                               : ""));
  }
  for (const std::string& sentence : warnings) spdlog::warn("{}", sentence);
  fmt::print("verdict: {}{}\n", verdict.word(),
             call.output.empty() ? "" : "; wrote " + call.output.string());
}

}  // namespace sinew::cli
