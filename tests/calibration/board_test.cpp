#include <gmock/gmock.h>

#include "calibration/boards/board_finder.hpp"
#include "calibration/boards/lens_fit.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "tests/calibration/volumes.hpp"

namespace sinew::test {
namespace {

using calibration::Board;
using testing::Contains;
using testing::IsEmpty;

const Lens kBoardLens{640, 480, {520, 521}, {325, 236}, {-0.25, 0.08, 0.001, -0.0005}};
const Lens kBoardFisheye{1280, 960, {420, 420.5}, {633, 486}, {0.03, -0.01, 0.002, 0}, true};
const Board kCharuco{7, 6, 0.04, "5x5_100"};
const Board kChessboard{8, 5, 0.04};

Vec3 corner_on(const Board& board, std::size_t index) {
  return {board.corner(index).x(), board.corner(index).y(), 0};
}

// Its middle at `place`.
Rigid3 board_pose(const Board& board, const Vec3& rotation, const Vec3& place) {
  return Rigid3{exp_rotation(rotation), place} *
         Rigid3{Quat::Identity(), -board.square_m / 2 * Vec3(board.columns, board.rows, 0)};
}

// The mean distance of the corners found from the truth, in either order for a chessboard.
double corner_error(const Board& board, const Rigid3& pose, bool inverted,
                    const std::vector<Eigen::AlignedBox2d>& print) {
  std::vector<std::uint8_t> pixels = photograph_print(kBoardLens, pose, print);
  for (std::uint8_t& pixel : pixels) pixel = inverted ? 255 - pixel : pixel;
  const auto corners = calibration::BoardFinder(board).find({pixels.data(), 640, 480, 640});
  if (corners.size() != board.corner_count()) return INFINITY;
  std::array<double, 2> errors{};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec2 truth = kBoardLens.to_pixel((pose * corner_on(board, i)).hnormalized());
    errors[0] += (corners[i].value_or(Vec2::Zero()) - truth).norm() / corners.size();
    errors[1] +=
        (corners[corners.size() - 1 - i].value_or(Vec2::Zero()) - truth).norm() / corners.size();
  }
  return board.is_charuco() ? errors[0] : std::ranges::min(errors);
}

TEST(BoardFinder, FindsCornersInOrdinaryAndInvertedPrints) {
  for (const Board& board : {kCharuco, kChessboard}) {
    const Rigid3 pose = board_pose(board, {0.3, -0.4, 2}, {0.02, 0, 0.48});
    EXPECT_LT(corner_error(board, pose, false, black_patches(board)), 0.15);
    EXPECT_LT(corner_error(board, pose, true, black_patches(board)), 0.15);
  }
}

TEST(BoardFinder, FindsACharucoBoardFromBehind) {
  const Rigid3 pose = board_pose(kCharuco, {0, 2.8, 0.2}, {0, 0, 0.45});
  EXPECT_LT(corner_error(kCharuco, pose, false, black_patches(kCharuco)), 0.15);
}

TEST(BoardFinder, FindsACharucoBoardThatBeginsWithAMarker) {
  // With an even number of columns, that is each square's content moved one place along its row.
  const Board board{6, 4, 0.04, "4x4_50"};
  std::vector<Eigen::AlignedBox2d> print = black_patches(board);
  for (Eigen::AlignedBox2d& patch : print) {
    const bool odd = static_cast<int>(patch.center().x() / board.square_m) % 2 == 1;
    patch.translate(Vec2(odd ? -board.square_m : board.square_m, 0));
  }
  EXPECT_LT(corner_error(board, board_pose(board, {0.3, 0.2, 0}, {0, 0, 0.4}), false, print), 0.15);
}

calibration::BoardFootage shown_board(const Lens& lens, double most_tilt, double distance_m) {
  Random random(2);
  calibration::BoardFootage footage{{.images = 40}, lens.width, lens.height};
  while (footage.track.views.size() < 40) {
    const Vec2 aim(random.uniform(0.1, 0.9) * lens.width, random.uniform(0.1, 0.9) * lens.height);
    const Vec3 ray = lens.to_ideal(aim).homogeneous().normalized();
    const Vec3 facing = lens.fisheye ? Vec3(Vec3::UnitZ().cross(ray)) : Vec3::Zero();
    const Camera camera{
        "", lens, board_pose(kCharuco, facing + most_tilt * random.direction(), distance_m * ray)};
    calibration::TargetView& view = footage.track.views.emplace_back();
    for (std::size_t i = 0; i < kCharuco.corner_count(); ++i) {
      view.pixels.push_back(camera.project(corner_on(kCharuco, i)));
      if (view.pixels.back()) *view.pixels.back() += random.normal3(0.1).head<2>();
    }
  }
  return footage;
}

TEST(LensCalibration, FindsOrdinaryAndFisheyeLenses) {
  for (const Lens& lens : {kBoardLens, kBoardFisheye}) {
    calibration::Verdict verdict;
    const auto result = calibrate_lens(shown_board(lens, 0.6, lens.fisheye ? 0.35 : 0.55), kCharuco,
                                       lens.fisheye, "a", verdict);
    EXPECT_THAT(findings(verdict.refusals), IsEmpty());
    EXPECT_THAT(findings(verdict.warnings), IsEmpty());
    EXPECT_NEAR(result.lens.focal.x() / lens.focal.x(), 1, 0.002);
    EXPECT_NEAR(result.held_out.rms_px, 0.135, 0.02);
    const Vec2 corner(0.1 * lens.width, 0.1 * lens.height);
    EXPECT_LT((result.lens.to_pixel(lens.to_ideal(corner)) - corner).norm(), 2);
  }
}

TEST(LensCalibration, RefusesABoardThatWasNeverTilted) {
  calibration::Verdict verdict;
  calibrate_lens(shown_board(kBoardLens, 0, 0.55), kCharuco, false, "a", verdict);
  EXPECT_THAT(findings(verdict.refusals), Contains("under_determined a"));
}

TEST(BoardCalibration, PosesCamerasFromAChessboardSeenEitherWayRound) {
  WavedVolume volume({.reach = {0.8, 0.6, 0.8}, .seconds = 12, .rate = 12}, 3);
  const calibration::Target target = calibration::board_target({6, 5, 0.12});
  Random random(6);
  std::vector<calibration::TargetTrack> tracks(3, {.period_s = 1.0 / 12});
  for (std::size_t camera = 0; camera < 3; ++camera) {
    for (std::size_t frame = 0; frame < volume.take.frame_count; ++frame) {
      const Rigid3 pose{exp_rotation(*volume.take.at(frame, 2) - *volume.take.at(frame, 0)),
                        *volume.take.at(frame, 1)};
      calibration::TargetView view{frame / 12.0};
      for (const Vec3& point : target.points) {
        if (const auto pixel = volume.rig.cameras[camera].project(pose * point)) {
          view.pixels.emplace_back(*pixel + random.normal3(0.1).head<2>());
        }
      }
      if (camera == 1) std::ranges::reverse(view.pixels);
      if (view.pixels.size() == target.points.size()) tracks[camera].views.push_back(view);
    }
  }
  const calibration::PoseResult result = calibrate_poses(volume.lenses(), tracks, target);
  ASSERT_THAT(findings(result.verdict.refusals), IsEmpty());
  EXPECT_LT(worst_distance_error(result.rig, volume.rig), 0.001);
}

}  // namespace
}  // namespace sinew::test
