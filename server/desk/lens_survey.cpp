#include "server/desk/lens_survey.hpp"

#include <map>

#include "calibration/boards/board_search.hpp"
#include "calibration/boards/lens_fit.hpp"
#include "pipeline/cameras/live_cameras.hpp"
#include "platform/steady_time.hpp"
#include "server/desk/camera_commands.hpp"

namespace sinew::server {
namespace {

// Looks for the board in one camera's images, a few times a second.
class BoardTap {
 public:
  BoardTap(const calibration::Board& board, vision::Viewfinder& viewfinder)
      : watch_(std::make_shared<Watch>(board)),
        tap_(std::make_shared<vision::Viewfinder::ImageTap>(
            [watch = watch_](const vision::ImageView& image) { watch->offer(image); })) {
    viewfinder.set_tap(tap_);
  }

  void show(const Lens& lens, v1::ProcedureCamera& message) const {
    const std::scoped_lock lock(watch_->mutex);
    calibration::Coverage coverage;
    for (const Vec2& corner : watch_->corners) coverage.add(lens, corner);
    fill_coverage(watch_->views, coverage, message);
  }

  calibration::TargetTrack finish() {
    tap_.reset();
    const std::scoped_lock lock(watch_->mutex);
    watch_->next_s = INFINITY;
    return watch_->search.finish();
  }

 private:
  struct Watch {
    explicit Watch(const calibration::Board& board) : search(board) {}

    void offer(const vision::ImageView& image) {
      constexpr double kSearchEveryS = 0.25;
      const double now_s = platform::steady_seconds();
      const std::unique_lock lock(mutex, std::try_to_lock);
      if (!lock || now_s < next_s || search.is_busy()) return;
      for (; views < search.views().size(); ++views) {
        for (const std::optional<Vec2>& corner : search.views()[views].pixels) {
          if (corner) corners.push_back(*corner);
        }
      }
      next_s = now_s + kSearchEveryS;
      search.start(now_s, image);
    }

    std::mutex mutex;
    calibration::BoardSearch search;
    double next_s = 0;
    std::size_t views = 0;
    std::vector<Vec2> corners;
  };

  std::shared_ptr<Watch> watch_;
  std::shared_ptr<vision::Viewfinder::ImageTap> tap_;
};

calibration::Board board_of(const v1::StartLens& command) {
  if (std::min(command.columns(), command.rows()) < 3 ||
      std::max(command.columns(), command.rows()) > 100)
    throw std::invalid_argument("a board has 3 to 100 columns and rows");
  const int more = command.dictionary().empty() ? 1 : 0;
  // A lens does not depend on the board's size.
  calibration::Board board{static_cast<int>(command.columns()) + more,
                           static_cast<int>(command.rows()) + more, 0.03, command.dictionary()};
  calibration::check_board(board);
  return board;
}

}  // namespace

Survey survey_lenses(const Rig& rig, const CameraBank& cameras, const v1::StartLens& command) {
  const calibration::Board board = board_of(command);
  const auto taps = std::make_shared<std::map<int, BoardTap>>();
  for (const std::size_t i : cameras_named(rig, command.camera())) {
    if (!pipeline::is_node(rig.cameras[i]) && cameras.viewfinders()[i]->latest())
      taps->try_emplace(static_cast<int>(i), board, *cameras.viewfinders()[i]);
  }
  if (taps->empty())
    throw std::invalid_argument(
        "no such camera gives its images here; at a node, run `sinew calibrate lens`");
  const auto follow = [rig, taps](const Footage&, v1::Procedure& figures) {
    for (const auto& [i, tap] : *taps) tap.show(rig.cameras[i].lens, *figures.mutable_cameras(i));
  };
  const auto solve = [rig, taps, board, fisheye = command.fisheye()](
                         const Footage&, v1::Procedure& figures, const std::stop_token&) {
    SurveyResult result{rig};
    for (auto& [i, tap] : *taps) {
      Camera& camera = result.rig.cameras[i];
      const calibration::LensResult found =
          calibration::calibrate_lens({tap.finish(), camera.lens.width, camera.lens.height}, board,
                                      fisheye || camera.lens.fisheye, camera.name, result.verdict);
      if (!found.lens.is_calibrated()) continue;
      camera.lens = found.lens;
      v1::ProcedureCamera& message = *figures.mutable_cameras(i);
      fill_coverage(found.views, found.coverage, message);
      message.set_median_error_px(found.errors.median_px);
      message.set_focal_px(found.lens.focal.x());
      if (!camera.position().isZero())
        result.verdict.warnings.push_back(
            {"stale_pose", camera.name, "its pose is from the old lens; sweep the wand again"});
    }
    return result;
  };
  return {v1::Procedure::KIND_LENS, rig, 0, follow, solve};
}

}  // namespace sinew::server
