#include "server/desk/surveys.hpp"

#include "calibration/floor/floor.hpp"
#include "calibration/poses/poses.hpp"
#include "calibration/scale.hpp"
#include "calibration/wand_finder.hpp"
#include "core/camera/posed.hpp"
#include "pipeline/cameras/learned_masks.hpp"
#include "server/desk/camera_bank.hpp"
#include "server/desk/desk_messages.hpp"

namespace sinew::server {
namespace {

using calibration::Coverage;

constexpr double kMasksDurationS = 3;
constexpr double kLFrameDurationS = 2;
constexpr double kFootMarkerHeightM = 0.03;
// In fewer images, the search for the wand cannot tell which blobs stay still.
constexpr std::size_t kImagesForCoverage = 24;

SurveyResult solve_masks(const Rig& rig, const Footage& footage, v1::Procedure& figures) {
  SurveyResult result{rig};
  for (int i = 0; i < figures.cameras_size(); ++i) {
    Camera& camera = result.rig.cameras[i];
    MaskLearner learner;
    for (const Exposure& exposure : footage[i]) learner.add(exposure.centroids);
    try {
      pipeline::add_learned_masks(learner, camera);
      fill_masks(camera.masks, *figures.mutable_cameras(i)->mutable_masks());
      figures.mutable_cameras(i)->set_masked_share(pipeline::masked_share(camera));
    } catch (const std::runtime_error& error) {
      result.verdict.refusals.push_back({"no_masks", camera.name, error.what()});
    }
  }
  return result;
}

void add_length(const std::string& name, double stated_m, double measured_m,
                v1::Procedure& figures) {
  v1::MeasuredLength& length = *figures.add_lengths();
  length.set_name(name);
  length.set_stated_m(stated_m);
  length.set_measured_m(measured_m);
}

// Looks for the wand in each stretch of footage as it comes.
class SweepFollower {
 public:
  SweepFollower(Rig rig, calibration::Target wand)
      : rig_(std::move(rig)), wand_(std::move(wand)), sweeps_(rig_.cameras.size()) {}

  void operator()(const Footage& footage, v1::Procedure& figures) {
    for (int i = 0; i < figures.cameras_size(); ++i) {
      Sweep& sweep = sweeps_[i];
      const auto fresh = std::span(footage[i]).subspan(sweep.searched);
      if (fresh.size() >= kImagesForCoverage) search(fresh, rig_.cameras[i].lens, sweep);
      fill_coverage(sweep.views, sweep.coverage, *figures.mutable_cameras(i));
    }
  }

 private:
  struct Sweep {
    std::size_t searched = 0;
    std::size_t views = 0;
    calibration::Coverage coverage;
  };

  void search(std::span<const Exposure> fresh, const Lens& lens, Sweep& sweep) const {
    sweep.searched += fresh.size();
    for (const calibration::TargetView& view : calibration::find_wand(fresh, lens, wand_).views) {
      sweep.views += 1;
      for (const std::optional<Vec2>& pixel : view.pixels) sweep.coverage.add(lens, *pixel);
    }
  }

  Rig rig_;
  calibration::Target wand_;
  std::vector<Sweep> sweeps_;
};

SurveyResult solve_wand(const Rig& rig, const calibration::Target& wand, const Footage& footage,
                        v1::Procedure& figures, const std::stop_token& stop) {
  calibration::PoseOptions options;
  options.progress = [&](double) {
    if (stop.stop_requested()) throw std::runtime_error("it was discarded");
  };
  std::vector<calibration::TargetTrack> tracks;
  for (std::size_t i = 0; i < footage.size(); ++i) {
    tracks.push_back(calibration::find_wand(footage[i], rig.cameras[i].lens, wand));
    options.progress(0);
  }
  calibration::PoseResult result =
      calibration::calibrate_poses(rig, std::move(tracks), wand, options);
  calibration::judge_scale(rig, result.rig, result.verdict);
  for (int i = 0; i < figures.cameras_size(); ++i) {
    const calibration::CameraFigures& found = result.cameras[i];
    v1::ProcedureCamera& message = *figures.mutable_cameras(i);
    fill_coverage(found.views, found.coverage, message);
    if (found.uncertainty_m) message.set_uncertainty_m(*found.uncertainty_m);
    if (result.measures) message.set_median_error_px(result.measures->cameras[i].median_px);
  }
  if (result.measures) {
    figures.set_median_error_px(result.measures->errors.median_px);
    for (const calibration::LengthFigures& length : result.measures->lengths) {
      add_length(length.name, length.stated_m, length.median_m, figures);
    }
  }
  return {std::move(result.rig), std::move(result.verdict)};
}

SurveyResult solve_floor(Rig rig, const calibration::LFrame& frame, bool walk,
                         const Footage& footage, v1::Procedure& figures) {
  const auto places = calibration::resting_places(calibration::find_rests(rig, footage));
  const calibration::FloorFit fit = walk ? calibration::floor_from_walk(rig, places, frame.height_m)
                                         : calibration::floor_from_l_frame(rig, places, frame);
  if (!walk && !fit.points.empty()) {
    const std::array<double, 2> stated = frame.arms_m.value_or(std::array{0.0, 0.0});
    add_length("long arm", stated[0], (fit.points[1] - fit.points[0]).norm(), figures);
    add_length("short arm", stated[1], (fit.points[2] - fit.points[0]).norm(), figures);
  }
  if (fit.verdict.refused()) return {rig, fit.verdict};
  const UpAxis up = rig.up.value_or(UpAxis::kPlusY);
  calibration::set_floor(rig, fit.floor_from_rig, up);
  for (int i = 0; i < figures.cameras_size(); ++i) {
    figures.mutable_cameras(i)->set_height_m(rig.cameras[i].position().dot(direction(up)));
  }
  return {rig, fit.verdict};
}

calibration::LFrame l_frame_of(const v1::StartFloor& command) {
  calibration::LFrame frame;
  if (command.walk()) frame.height_m = kFootMarkerHeightM;
  if (command.has_marker_height_m()) frame.height_m = command.marker_height_m();
  if (!(frame.height_m >= 0 && frame.height_m <= 0.5)) {
    throw std::invalid_argument("the markers' height is from 0 to 500 mm");
  }
  const auto& arms = command.arms_m();
  if (arms.empty()) return frame;
  if (command.walk()) throw std::invalid_argument("a walk has no arms");
  const auto is_arm = [](double length) { return length >= 0.03 && length <= 3; };
  if (arms.size() != 2 || !std::ranges::all_of(arms, is_arm) ||
      std::abs(arms[0] - arms[1]) < 0.01) {
    throw std::invalid_argument("an L-frame has two arms of different lengths, from 30 to 3000 mm");
  }
  frame.arms_m = {std::max(arms[0], arms[1]), std::min(arms[0], arms[1])};
  return frame;
}

}  // namespace

void fill_coverage(std::size_t views, const calibration::Coverage& coverage,
                   v1::ProcedureCamera& message) {
  message.set_views(views);
  message.set_coverage_columns(calibration::Coverage::kColumns);
  message.clear_coverage();
  for (std::size_t i = 0; i < coverage.cells.size(); ++i) message.add_coverage(coverage.cells[i]);
}

Survey survey_masks(Rig rig, const v1::StartMasks& command) {
  if (!command.add()) rig = without_masks(std::move(rig));
  const auto solve = [rig](const Footage& footage, v1::Procedure& figures, const std::stop_token&) {
    return solve_masks(rig, footage, figures);
  };
  return {v1::Procedure::KIND_MASKS, rig, kMasksDurationS, {}, solve};
}

Survey survey_wand(const Rig& rig, const v1::StartWand& command) {
  std::vector<double> places(command.markers_m().begin(), command.markers_m().end());
  const bool finite = std::ranges::all_of(places, [](double at) { return std::isfinite(at); });
  if (finite) std::ranges::sort(places);
  if (!calibration::could_be_wand(places)) {
    throw std::invalid_argument("a wand has 2 to 8 markers, from 5 mm to 10 m apart");
  }
  const calibration::Target wand = calibration::wand_target(places);
  return {v1::Procedure::KIND_WAND, rig, 0, SweepFollower(rig, wand),
          std::bind_front(solve_wand, rig, wand)};
}

Survey survey_floor(const Rig& rig, const v1::StartFloor& command) {
  if (!has_poses(rig)) throw std::invalid_argument("calibrate the cameras with a wand first");
  const auto solve = [rig, frame = l_frame_of(command), walk = command.walk()](
                         const Footage& footage, v1::Procedure& figures, const std::stop_token&) {
    return solve_floor(rig, frame, walk, footage, figures);
  };
  return {v1::Procedure::KIND_FLOOR, rig, command.walk() ? 0 : kLFrameDurationS, {}, solve};
}

}  // namespace sinew::server
