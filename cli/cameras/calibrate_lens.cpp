#include <spdlog/spdlog.h>

#include "calibration/boards/lens_fit.hpp"
#include "cli/cameras/calibrate_inputs.hpp"
#include "cli/progress.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "report/cameras/calibration_report.hpp"

namespace sinew::cli {
namespace {

bool are_photographs(const std::vector<std::string>& inputs) {
  const std::size_t count = std::ranges::count_if(inputs, calibration::is_photograph);
  if (count > 0 && count < inputs.size()) {
    throw CLI::ValidationError("give one camera's images, or a folder or video for each camera");
  }
  return count > 0;
}

// Without a rig, a camera for each input, named after it.
Rig rig_of_inputs(const CalibrateCall& call) {
  if (call.videos.empty() || !call.only.empty()) {
    throw CLI::ValidationError("give images, folders or videos, or the cameras with --rig");
  }
  if (are_photographs(call.videos)) return {{{"cam_01"}}};
  Rig rig;
  for (const std::string& input : call.videos) {
    if (formats::kind_of_source(input) != formats::SourceKind::kFile) {
      throw CLI::ValidationError("live cameras come from --rig; `sinew cameras` writes one");
    }
    const std::filesystem::path path = std::filesystem::absolute(input).lexically_normal();
    std::string name = (path.has_filename() ? path : path.parent_path()).stem();
    if (std::ranges::count(rig.cameras, name, &Camera::name) > 0) {
      name += fmt::format("_{}", rig.cameras.size() + 1);
    }
    rig.cameras.push_back({name});
  }
  return rig;
}

std::vector<calibration::BoardFootage> film_lenses(const CalibrateCall& call, Rig chosen) {
  const bool photographs = are_photographs(call.videos);
  const std::size_t given = photographs ? 1 : call.videos.size();
  if (given != 0 && given != chosen.cameras.size()) {
    throw formats::FileError(call.rig,
                             fmt::format("the inputs are of {} cameras, not of {}; choose with "
                                         "--camera",
                                         given, chosen.cameras.size()));
  }
  for (std::size_t i = 0; i < given; ++i) chosen.cameras[i].source = call.videos[i];
  if (!photographs) return film_board(call, chosen, 4);
  Progress progress("finding the board");
  const auto go_on = [&](double share) {
    progress.show(share);
    return true;
  };
  const std::vector<std::filesystem::path> paths(call.videos.begin(), call.videos.end());
  const calibration::BoardFootage footage =
      calibration::find_board_in(paths, *call.board, {.go_on = go_on});
  check_photograph_size(footage, chosen.cameras.front());
  return {footage};
}

}  // namespace

void calibrate_lenses(const CalibrateCall& call) {
  report::CalibrateOutcome outcome{"Lenses"};
  outcome.rig = call.rig.empty() ? rig_of_inputs(call)
                                 : formats::read_rig(call.rig, formats::RigNeeds::kSizes);
  std::vector<std::size_t> places;
  for (const std::string& name : call.only) places.push_back(camera_named(call, outcome.rig, name));
  for (std::size_t i = 0; call.only.empty() && i < outcome.rig.cameras.size(); ++i)
    places.push_back(i);
  Rig chosen;
  for (const std::size_t place : places) chosen.cameras.push_back(outcome.rig.cameras[place]);

  const std::vector<calibration::BoardFootage> footage = film_lenses(call, chosen);
  std::vector<calibration::Coverage> coverages;
  for (std::size_t i = 0; i < places.size(); ++i) {
    Camera& camera = outcome.rig.cameras[places[i]];
    const calibration::LensResult result = calibration::calibrate_lens(
        footage[i], *call.board, call.fisheye || camera.lens.fisheye, camera.name, outcome.verdict);
    camera.lens = result.lens;
    coverages.push_back(result.coverage);
    outcome.figures["cameras"].push_back(report::lens_figures(camera.name, result));
    if (!result.lens.is_calibrated()) continue;
    fmt::print(
        "{}: focal length {:.1f} px (±{:.2f}%), error {:.2f} px, {:.2f} px held out, {} of {} "
        "images\n",
        formats::on_one_line(camera.name), result.lens.focal.x(), 100 * result.focal_uncertainty,
        result.errors.rms_px, result.held_out.rms_px, result.fitted_views, result.images);
    if (!camera.position().isZero()) {
      outcome.verdict.warnings.push_back(
          {"stale_pose", camera.name, "its pose is from the old lens; run `sinew calibrate wand`"});
    }
  }
  outcome.sections.push_back(report::coverage_section(chosen, coverages));
  conclude_calibration(call, outcome);
}

void print_board(const CalibrateCall& call) {
  const calibration::Board& board = *call.board;
  // A chessboard is found only with white around it.
  const double margin = 1e3 * board.square_m / 2;
  const Vec2 size = 1e3 * board.square_m * Vec2(board.columns + 1, board.rows + 1);
  std::string outline;
  for (const Eigen::AlignedBox2d& patch : calibration::black_patches(board)) {
    const Vec2 from = 1e3 * patch.min() + Vec2::Constant(margin);
    const Vec2 to = 1e3 * patch.max() + Vec2::Constant(margin);
    outline += fmt::format("M{0:.3f} {1:.3f}H{2:.3f}V{3:.3f}H{0:.3f}Z", from.x(), from.y(), to.x(),
                           to.y());
  }
  formats::write_file(
      call.output,
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:g}mm" height="{1:g}mm" )"
                  R"(viewBox="0 0 {0:g} {1:g}"><path d="M0 0H{0:g}V{1:g}H0Z" fill="white"/>)"
                  R"(<path d="{2}"/></svg>)"
                  "\n",
                  size.x(), size.y(), outline));
  fmt::print("{}: {:g} by {:g} mm; print it at 100%, and measure a square\n", call.output.string(),
             size.x(), size.y());
}

}  // namespace sinew::cli
