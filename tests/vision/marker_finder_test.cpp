#include <gmock/gmock.h>

#include <opencv2/imgcodecs.hpp>

#include "sim/cameras/renderer.hpp"
#include "sim/cameras/room_renderer.hpp"
#include "tests/reconstruct/filmed.hpp"
#include "tests/support/files.hpp"
#include "vision/centroid_source.hpp"
#include "vision/h264_writer.hpp"
#include "vision/marker_finder.hpp"

namespace sinew::test {
namespace {

struct SpotScore {
  Spread found, error_px, strays;
};

// One camera's walk through H.264, from a rig that says nothing of light or colour.
SpotScore score_room(const RoomOptions& options,
                     const std::optional<ColourView>& background = std::nullopt) {
  const Scratch scratch;
  const std::span<const VolumeScene> scenes = walk(1.5);
  VolumeOptions volume{.cameras = 2, .width = 1280, .height = 720};
  if (background)
    std::tie(volume.width, volume.height) =
        std::pair(background->bytes.width, background->bytes.height);
  const Film film(build_volume({scenes.begin(), scenes.end()}, volume), scenes, kSceneRate,
                  {.rate = 30});
  Camera camera = film.rig().cameras[0];
  camera.source = scratch / "room.mp4";
  RoomRenderer room(volume.width, volume.height, options, 1);
  if (background) room.set_background(*background);
  H264Writer video(camera.source, {volume.width, volume.height, 30});
  for (std::size_t image = 0; image < film.image_count(); ++image)
    video.write(
        room.render(camera, film.scene_at(film.exposed_s(0, image)).body, film.spots(0, image))
            .bytes,
        3);
  video.finish();

  SpotScore score;
  const auto source = open_centroids(camera, 0);
  for (std::size_t image = 0; source->grab(); ++image) {
    const std::vector<Centroid> blobs = source->look().exposure.centroids;
    double found = 0;
    for (const Spot& spot : film.spots(0, image)) {
      double least_px = INFINITY;
      for (const Centroid& blob : blobs)
        least_px = std::min(least_px, (blob.pixel - spot.pixel).norm());
      score.found.add(least_px < 1.5 ? 1 : 0);
      if (least_px >= 1.5) continue;
      found += 1;
      score.error_px.add(least_px);
    }
    score.strays.add(static_cast<double>(blobs.size()) - found);
  }
  return score;
}

void expect_markers(const SpotScore& score) {
  EXPECT_GT(score.found.mean(), 0.85);
  EXPECT_LT(score.error_px.mean(), 0.35);
  EXPECT_LT(score.strays.mean(), 15);
}

TEST(LitRoom, MarkersAreFoundOnALightShirt) {
  expect_markers(score_room({.shirt = {0.72, 0.72, 0.7}}));
}

TEST(LitRoom, TheirColourIsFound) {
  expect_markers(
      score_room({.markers = colour_named("green").value(), .shirt = {0.72, 0.72, 0.7}}));
}

TEST(LitRoom, MarkersAreFoundBeforeARealBackground) {
  const std::filesystem::path path = data_file("cameras/charuco-4cam/cam_0.mp4");
  if (!exists(path)) GTEST_SKIP() << "SINEW_TEST_DATA does not point at the real recordings";
  const auto video = open_video({.source = path});
  ASSERT_TRUE(video->grab());
  const std::optional<ColourView> background = video->retrieve_colour();
  ASSERT_TRUE(background);
  expect_markers(score_room({}, background));
}

std::vector<std::uint8_t> dark_jpeg(int width, int height, int restart_interval) {
  Random random(2);
  std::vector<Spot> spots(30);
  for (Spot& spot : spots)
    spot = {{random.uniform(0, width), random.uniform(0, height)}, random.uniform(1, 6)};
  Renderer renderer(width, height, 1);
  cv::Mat image(height, width, CV_8UC1);
  std::copy_n(renderer.render(spots).pixels, image.total(), image.data);
  std::vector<std::uint8_t> bytes;
  cv::imencode(".jpg", image, bytes,
               {cv::IMWRITE_JPEG_QUALITY, 85, cv::IMWRITE_JPEG_RST_INTERVAL, restart_interval});
  return bytes;
}

TEST(DarkJpeg, ItsBrightBlocksGiveTheCentroidsOfAFullDecode) {
  for (const auto& [width, height, restarts] : {std::tuple(1280, 720, 0), {1003, 611, 7}}) {
    const std::vector<std::uint8_t> bytes = dark_jpeg(width, height, restarts);
    const cv::Mat whole = cv::imdecode(bytes, cv::IMREAD_GRAYSCALE);
    const std::vector<Centroid> expected =
        BlobDetector().detect({whole.data, width, height, width}, 30);
    SparseJpeg sparse;
    ASSERT_TRUE(sparse.scan(bytes, width, height) && sparse.draw_above(30));
    const std::vector<Centroid> found = BlobDetector().detect(sparse.image(), 30);
    ASSERT_GT(expected.size(), 25);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i)
      EXPECT_LT((found[i].pixel - expected[i].pixel).norm(), 0.01);
  }
}

TEST(DarkJpeg, ADamagedOneIsLeftToAFullDecoderOrKeepsItsSize) {
  const std::vector<std::uint8_t> sound = dark_jpeg(320, 200, 5);
  Random random(1);
  SparseJpeg sparse;
  EXPECT_FALSE(sparse.scan(std::span(sound).first(sound.size() / 2), 320, 200));
  EXPECT_FALSE(sparse.scan(sound, 328, 200));
  for (int trial = 0; trial < 4000; ++trial) {
    std::vector<std::uint8_t> bytes = sound;
    for (int hit = 0; hit <= trial % 3; ++hit)
      bytes[random.below(trial % 2 == 0 ? 400 : bytes.size())] = random.below(256);
    if (!sparse.scan(bytes, 320, 200) || !sparse.draw_above(30)) continue;
    ASSERT_EQ(sparse.image().width, 320);
    ASSERT_EQ(sparse.image().height, 200);
  }
}

}  // namespace
}  // namespace sinew::test
