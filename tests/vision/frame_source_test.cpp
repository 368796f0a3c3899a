#include <gmock/gmock.h>

#include <opencv2/videoio.hpp>

#include "tests/support/cameras.hpp"
#include "tests/support/files.hpp"
#include "vision/spotter.hpp"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Of the images that are left; -1 for one without a spot.
std::vector<int> numbers_left(Spotter& spotter) {
  std::vector<int> numbers;
  while (spotter.source().grab()) {
    const std::vector<Centroid> spots = spotter.centroids();
    numbers.push_back(spots.empty() ? -1 : number_shown(spots.at(0)));
  }
  return numbers;
}

class Videos : public testing::Test {
 protected:
  std::string refusal(const Camera& second) const {
    try {
      open_sources({{write_counting_video(scratch / "good.avi", 2), second}});
    } catch (const std::runtime_error& error) {
      return error.what();
    }
    return "accepted";
  }

  Scratch scratch;
};

TEST_F(Videos, MotionJpegReadsBackSkipsAndRestarts) {
  Spotter spotter({"left"}, open_video(write_counting_video(scratch / "take:1.avi", 5, 59.94)));
  EXPECT_DOUBLE_EQ(spotter.source().format().rate, 59.94);
  EXPECT_EQ(spotter.source().format().stated_frames, 5);
  EXPECT_THAT(numbers_left(spotter), ElementsAre(0, 1, 2, 3, 4));
  spotter.source().restart();
  ASSERT_TRUE(spotter.source().grab() && spotter.source().grab());
  EXPECT_THAT(numbers_left(spotter), ElementsAre(2, 3, 4));
}

TEST_F(Videos, AnotherCodecIsDecodedToGrey) {
  const std::string path = scratch / "lossless.avi";
  const cv::Size size(kCountingFormat.width, kCountingFormat.height);
  cv::VideoWriter video(path, cv::CAP_FFMPEG, cv::VideoWriter::fourcc('F', 'F', 'V', '1'), 30,
                        size);
  for (int number = 0; number < 3; ++number) {
    cv::Mat image(size, CV_8UC3, cv::Scalar::all(0));
    image(cv::Rect(9 + number, 19, 3, 3)) = cv::Scalar::all(255);
    video.write(image);
  }
  video.release();
  Spotter spotter({"left"}, open_video(counting_camera(path)));
  EXPECT_THAT(numbers_left(spotter), ElementsAre(0, 1, 2));
}

TEST_F(Videos, AnImageThatIsCutOffIsLeftOut) {
  const Camera camera = write_counting_video(scratch / "cut.avi", 40);
  std::filesystem::resize_file(camera.source, contents(camera.source).find("idx1") - 20);
  Spotter spotter({"left"}, open_video(camera));
  const std::vector<int> numbers = numbers_left(spotter);
  ASSERT_EQ(numbers.size(), 40);
  EXPECT_EQ(numbers[38], 38);
  EXPECT_EQ(numbers[39], -1);
  EXPECT_EQ(spotter.bad_images(), 1);
}

TEST_F(Videos, ASourceThatIsNoVideoIsRefusedByName) {
  EXPECT_EQ(refusal(counting_camera("")), "camera left: the rig gives it no source");
  EXPECT_THAT(refusal(counting_camera(scratch / "no.avi")), HasSubstr("no.avi: cannot be read"));
  EXPECT_THAT(refusal(counting_camera(scratch.write("0.avi", ""))), HasSubstr("is empty"));
  EXPECT_THAT(refusal(counting_camera(scratch.write("x.avi", "words"))), HasSubstr("not a video"));
  EXPECT_THAT(refusal(write_counting_video(scratch / "none.avi", 0)), HasSubstr("none.avi: "));
}

TEST_F(Videos, ASizeOrRateThatDiffersIsRefused) {
  EXPECT_THAT(refusal(write_counting_video(scratch / "slow.avi", 2, 50)),
              HasSubstr("runs at 50 Hz, but the first camera at 100 Hz"));
  Camera larger = write_counting_video(scratch / "small.avi", 2);
  larger.lens.width = 640;
  EXPECT_THAT(refusal(larger), HasSubstr("160x48, but the rig is calibrated for 640x48"));
}

}  // namespace
}  // namespace sinew::test
