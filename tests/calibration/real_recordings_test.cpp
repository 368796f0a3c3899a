#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "calibration/boards/board_footage.hpp"
#include "core/math/statistics.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "tests/calibration/volumes.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

// The numbers on each line, whatever stands between them.
std::vector<std::vector<double>> number_table(const std::filesystem::path& path) {
  std::vector<std::vector<double>> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream words(line);
    std::vector<double> row;
    for (std::string word; words >> word;) {
      char* end = nullptr;
      const double value = std::strtod(word.c_str(), &end);
      if (end != word.c_str()) row.push_back(value);
    }
    if (!row.empty()) rows.push_back(row);
  }
  return rows;
}

class RealRecording : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_DATA(); }

  static std::filesystem::path data(const std::string& name) {
    return data_file("cameras/" + name);
  }

  // Gives the report.
  nlohmann::json calibrate(std::vector<std::string> words) const {
    words.insert(words.begin(), "calibrate");
    words.insert(words.end(), {"-o", output, "--report", scratch / "report.json"});
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    RecordProperty(words[1], outcome.out + outcome.err);
    return nlohmann::json::parse(contents(scratch / "report.json"));
  }

  Scratch scratch;
  const std::filesystem::path lenses = scratch / "lenses.toml";
  const std::filesystem::path output = scratch / "rig.toml";
};

TEST_F(RealRecording, ChessboardGivesTheReferenceFocalLength) {
  calibrate({"lens", "--chessboard", "4x7", data("chessboard")});
  const Lens lens = read_rig(output).cameras.at(0).lens;
  const Lens reference =
      read_rig(data("calibration-files/pose2sim-from-images.toml")).cameras[0].lens;
  EXPECT_EQ(lens.width, 1088);
  EXPECT_NEAR(lens.focal.x() / reference.focal.x(), 1, 0.005);
  EXPECT_NEAR(lens.focal.y() / reference.focal.y(), 1, 0.005);
  EXPECT_LT((lens.centre - reference.centre).norm(), 10);
}

TEST_F(RealRecording, TwoCamerasMeasureTheWandAndFindTheFloor) {
  const Lens first{960, 720, {720.313, 719.521}, {481.014, 360.991}};
  const Lens second{960, 720, {768.113, 767.935}, {472.596, 350.978}};
  write_rig(lenses, {{{"0", first}, {"1", second}}});
  calibrate({"wand", "--rig", lenses, "--wand", "0,55,157", data("wand-2cam/wand.csv")});
  // The real wand's middle marker is 0.9 mm from its stated place, so all samples are needed.
  run_sinew({"calibrate", "check", "--rig", output, "--wand", "0,55,157",
             data("wand-2cam/wand.csv"), "--report", scratch / "check.json"});
  const auto report = nlohmann::json::parse(contents(scratch / "check.json"));
  const std::array stated{55, 102, 157};
  for (std::size_t i = 0; i < stated.size(); ++i) {
    EXPECT_NEAR(report["lengths"].at(i)["median_mm"].get<double>(), stated[i], 1);
  }
  EXPECT_NEAR(camera_distance(read_rig(output), 0, 1), 4, 0.2);

  calibrate({"floor", "--rig", output, data("wand-2cam/ground.csv")});
  for (const Camera& camera : read_rig(output).cameras) EXPECT_GT(camera.position().y(), 0.5);
}

// Of the corners that the recording's own program found, each from all its rays.
double charuco_rms_px(const Rig& rig, const std::vector<std::vector<double>>& corners) {
  std::map<std::pair<double, double>, std::vector<std::pair<calibration::CameraEstimate, Vec2>>>
      by_corner;
  for (const std::vector<double>& row : corners) {
    const Camera& camera = rig.cameras.at(static_cast<std::size_t>(row[1]));
    by_corner[{row[0], row[3]}].push_back(
        {{camera.lens, camera.camera_from_world}, {row[4], row[5]}});
  }
  Spread squares;
  for (const auto& [corner, seen] : by_corner) {
    std::vector<calibration::SightLine> lines;
    for (const auto& [station, pixel] : seen)
      lines.push_back({station.position(), station.ray(pixel)});
    const std::optional<Vec3> point = meeting_point(lines);
    if (!point) continue;
    for (const auto& [station, pixel] : seen) squares.add(square(station.error_px(pixel, *point)));
  }
  return std::sqrt(squares.mean());
}

// Over all pairs of cameras, each as a share of its distance.
double mean_distance_error(const Rig& found, const Rig& truth) {
  Spread shares;
  for (std::size_t a = 0; a < truth.cameras.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      shares.add(std::abs(camera_distance(found, a, b) / camera_distance(truth, a, b) - 1));
    }
  }
  return shares.mean();
}

TEST_F(RealRecording, CharucoBoardBeatsAndAgreesWithTheReference) {
  const std::filesystem::path folder = data("charuco-4cam");
  const Rig reference = read_rig(folder / "camera_array.toml");
  const calibration::Board board{4, 5, 0.054, "4x4_1000"};
  std::vector<calibration::TargetTrack> tracks;
  for (Camera camera : reference.cameras) {
    camera.source = folder / (camera.name + ".mp4");
    tracks.push_back(watch_board(camera, board, {}).track);
  }

  // As the reference does, this takes the cameras to expose together.
  const auto together =
      calibrate_poses(reference, tracks, board_target(board), {.most_offset_s = 0});
  ASSERT_FALSE(together.verdict.refused());
  // The worst pair is only 0.42 m apart.
  EXPECT_LT(mean_distance_error(together.rig, reference), 0.02);
  EXPECT_LT(worst_distance_error(together.rig, reference, true), 0.035);
  EXPECT_LT(together.measures->errors.rms_px, 1.7);
  const auto corners = number_table(folder / "xy_CHARUCO.csv");
  EXPECT_LT(charuco_rms_px(together.rig, corners), 1.7);

  // They do not: one is half a frame late, which is most of the reference's error.
  const auto timed = calibrate_poses(reference, tracks, board_target(board));
  ASSERT_FALSE(timed.verdict.refused());
  for (const calibration::PoseResult* result : {&together, &timed}) {
    RecordProperty(result == &timed ? "timed" : "together",
                   fmt::format("{:.2f} px, {:.2f}% from the reference, uncertain by {:.1f} mm",
                               result->measures->errors.rms_px,
                               100 * worst_distance_error(result->rig, reference, true),
                               1e3 * *result->cameras[3].uncertainty_m));
  }
  EXPECT_NEAR(timed.cameras[1].clock.offset_s, 0.095, 0.02);
  EXPECT_LT(timed.measures->errors.rms_px, 0.7 * together.measures->errors.rms_px);
  EXPECT_LT(mean_distance_error(timed.rig, reference), 0.02);
  EXPECT_LT(worst_distance_error(timed.rig, reference, true), 0.045);
}

TEST_F(RealRecording, WavedPointPosesElevenCamerasWithGuessedFocalLengths) {
  const std::filesystem::path folder = data("point-wave-11cam");
  const auto sizes = number_table(folder / "Res.dat");
  const auto points = number_table(folder / "points.dat");
  Rig rig;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    // The matrix row by row, and then the distortion.
    const auto k = number_table(folder / fmt::format("basename{}.rad", i + 1));
    const Lens lens{static_cast<int>(sizes[i][0]),
                    static_cast<int>(sizes[i][1]),
                    {k[0][0], k[4][0]},
                    {k[2][0], k[5][0]},
                    {k[9][0], k[10][0], k[11][0], k[12][0]}};
    rig.cameras.push_back(
        {std::to_string(i + 1), lens, {}, scratch / fmt::format("{}.csv", i + 1)});
    CentroidWriter file(rig.cameras.back().source);
    for (std::int64_t frame = 0; frame < std::ssize(points[3 * i]); ++frame) {
      const Vec2 pixel(points[3 * i][frame], points[3 * i + 1][frame]);
      // The recording states no rate.
      Exposure image{frame / 30.0, frame};
      if (pixel.allFinite()) image.centroids.push_back({pixel});
      file.write(image);
    }
    file.commit();
  }
  write_rig(lenses, rig);
  const auto report =
      calibrate({"point", "--rig", lenses, "--distance", "1,4,1000", "--refine-lenses", "always"});
  for (const auto& camera : report["cameras"]) EXPECT_LT(camera["median_px"].get<double>(), 1);

  // Cameras of one make must have come to one focal length, which nothing in the fit asks for.
  const Rig found = read_rig(output);
  EXPECT_NEAR(camera_distance(found, 0, 3), 1, 1e-6);
  for (std::size_t i = 0; i < found.cameras.size(); ++i) {
    EXPECT_NEAR(found.cameras[i].lens.focal.x() / found.cameras[i < 5 ? 0 : 5].lens.focal.x(), 1,
                0.08);
  }
}

}  // namespace
}  // namespace sinew::test
