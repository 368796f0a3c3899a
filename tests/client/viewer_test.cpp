#include <gmock/gmock.h>
#include <stb_image.h>

#include <csignal>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "client/desktop/director.hpp"
#include "core/math/rotation.hpp"
#include "formats/calibration/rig_file.hpp"
#include "media/recording.hpp"
#include "server/inputs/playback.hpp"
#include "server/service.hpp"
#include "tests/support/process.hpp"
#include "tests/support/ramp_video.hpp"
#include "tests/support/raw_socket.hpp"
#include "tests/support/signals.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

// Each test has an X server of its own.
class Viewer : public testing::Test {
 protected:
  ~Viewer() override {
    screen.signal(SIGTERM);
    screen.wait();
  }

  std::vector<std::string> command(std::vector<std::string> words) const {
    words.insert(words.begin(), {"env", "DISPLAY=:" + screen.first_line(),
                                 // Mesa's drivers keep memory until the program ends.
                                 "ASAN_OPTIONS=detect_leaks=0", program("sinew-view")});
    return words;
  }

  Outcome shoot(const std::string& source) const {
    return Process(command({source, "--screenshot", png, "--at", "0.2"})).wait();
  }

  // The places in the screenshot, between the panels, whose colour passes the test.
  std::vector<Vec2> pixels_where(bool (*passes)(int red, int green, int blue)) const {
    int width = 0;
    int height = 0;
    stbi_uc* image = stbi_load(png.c_str(), &width, &height, nullptr, 3);
    std::vector<Vec2> found;
    for (int i = 0; i < width * height; ++i) {
      const stbi_uc* rgb = image + 3 * i;
      if (i % width > 190 && i % width < 940 && i / width > 45 && i / width < 500 &&
          passes(rgb[0], rgb[1], rgb[2]))
        found.emplace_back(i % width, i / width);
    }
    stbi_image_free(image);
    return found;
  }

  static bool is_orange(int red, int /*green*/, int blue) { return red > 110 && red > 2 * blue; }
  static bool is_blue(int red, int /*green*/, int blue) { return blue > 110 && 2 * blue > 3 * red; }

  Process screen{{"Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"}};
  Scratch scratch;
  std::string png = scratch / "shot.png";
};

TEST_F(Viewer, DrawsAPartWhereTheServerPutIt) {
  const Skeleton skeleton{{{.name = "Root"}, {.name = "Ball", .parent = 0, .offset = {0.7, 0, 0}}}};
  const Character ball{
      "", skeleton, {{.bone = 1, .from_radius = 0.1, .to_radius = 0.1, .colour = {1, 0.3, 0}}}};
  const Pose raised{{3, 1, 2}, {Quat(Eigen::AngleAxisd(0.6, Vec3::UnitZ())), Quat::Identity()}};
  Service service(Address{.port = 0});
  const LiveSetup setup{.actors = {{}}, .casting = {std::make_shared<Character>(ball)}};
  service.start({"", setup, play_motion({skeleton, 30, {{.pose = raised}}})});
  const Outcome outcome = shoot(service.url());
  ASSERT_EQ(outcome.status, 0) << outcome.err;

  const client::Orbit orbit{.target = raised.root_position};
  const Vec3 centre = raised.root_position + 0.7 * Vec3(std::cos(0.6), std::sin(0.6), 0);
  Eigen::AlignedBox2d drawn;
  for (const Vec2& pixel : pixels_where([](int red, int, int blue) { return red > blue + 15; })) {
    drawn.extend(pixel);
  }
  EXPECT_LT((drawn.center() - *orbit.eye_in({{184, 41}, {762, 679}}).pixel_of(centre)).norm(), 3);
  EXPECT_NEAR(drawn.sizes().x(), 49, 6);
}

TEST_F(Viewer, PlaysAFileAndDrawsTheCharacterBesideTheSkeleton) {
  const Outcome outcome = shoot(SyntheticTake(2).write(scratch / "walk.c3d"));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<Vec2> character = pixels_where(is_orange);
  const std::vector<Vec2> skeleton = pixels_where(is_blue);
  ASSERT_GT(character.size(), 500);
  ASSERT_GT(skeleton.size(), 500);
  EXPECT_GT(character[character.size() / 2].x(), 565);
  EXPECT_LT(skeleton[skeleton.size() / 2].x(), 565);
}

TEST_F(Viewer, RendersARangeToImagesOrAVideo) {
  const std::string file = SyntheticTake(2).write(scratch / "walk.c3d");
  for (const char* name : {"shot.png", "walk.mp4"}) {
    const Outcome outcome = Process(command({file, "--render", scratch / name, "--first", "61",
                                             "--last", "70", "--size", "320x200"}))
                                .wait();
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  EXPECT_NE(contents(scratch / "shot-00061.png"), contents(scratch / "shot-00070.png"));
  EXPECT_FALSE(exists(scratch / "shot-00071.png"));
  cv::VideoCapture video((scratch / "walk.mp4").string(), cv::CAP_FFMPEG);
  cv::Mat last;
  int frames = 0;
  for (cv::Mat image; video.read(image); ++frames) last = image.clone();
  ASSERT_EQ(frames, 10);
  EXPECT_GT(cv::PSNR(last, cv::imread((scratch / "shot-00070.png").string())), 28);
}

TEST_F(Viewer, RendersOverACalibratedCamerasVideoWithTheSoundInStep) {
  const std::string file = SyntheticTake(2, 50).write(scratch / "walk.c3d");
  Camera camera{"door", {64, 48, {50, 50}, {31.5, 23.5}}};
  camera.camera_from_world = Rigid3{about(Vec3::UnitX(), kPi), {0, 1, 6}};
  write_rig(scratch / "rig.toml", {{camera}, UpAxis::kPlusY});
  ASSERT_EQ(run_sinew({"attach", file, write_ramp_video(scratch / "door.mp4"), "--at", "-0.2",
                       "--camera", "door", "--rig", scratch / "rig.toml"})
                .err,
            "");
  run_sinew({"attach", file, write_sound(scratch / "mic.wav", {claps({1.1}, 2)}), "--at", "0"});
  const std::filesystem::path video = scratch / "over.mov";
  const Outcome outcome = Process(command({file, "--render", video, "--first", "51", "--last", "60",
                                           "--size", "320x240", "--through", "door"}))
                              .wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NEAR(ramp_picture_at(video, 0), 30, 0.5);
  EXPECT_NEAR(ramp_picture_at(video, 0.16), 34 - 32, 0.5);
  const std::vector<std::uint8_t> pixels = media::VideoReader(video).at(0)->pixels;
  EXPECT_GT(std::ranges::count_if(pixels, [](int level) { return std::abs(level - 240) > 30; }),
            600)
      << "the actor is drawn over it";
  Samples heard;
  media::decode_sound(video, {}, [&](std::span<const float> samples) {
    heard.insert(heard.end(), samples.begin(), samples.end());
    return true;
  });
  EXPECT_NEAR(media::probe_recording(video).sound_start_s + first_loud_s(heard), 0.1, 0.005);
}

TEST_F(Viewer, ItsPrivateServerDiesWithIt) {
  const std::string file = SyntheticTake(2).write(scratch / "walk.c3d");
  const auto server_comes_to = [&](bool running) {
    for (int attempt = 0; attempt < 1000; ++attempt) {
      if ((Process({"pgrep", "-f", "serve .*--open=" + file}).wait().status == 0) == running)
        return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
    return false;
  };
  const Process viewer(command({file}));
  ASSERT_TRUE(server_comes_to(true));
  viewer.signal(SIGKILL);
  EXPECT_TRUE(server_comes_to(false));
}

TEST_F(Viewer, SaysInOneLineWhatIsMissing) {
  const RawSocket nobody;
  const std::vector<std::pair<Outcome, std::string>> failures{
      {shoot(nobody.address()), "no server at"},
      {Process(command({nobody.address()})).wait(), "no server at"},
      {shoot(scratch / "missing.c3d"), "missing.c3d"},
      {Process({"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", program("sinew-view"),
                nobody.address()})
           .wait(),
       "no display"},
      {Process({"env", "MESA_GL_VERSION_OVERRIDE=2.1", "DISPLAY=:" + screen.first_line(),
                program("sinew-view"), nobody.address()})
           .wait(),
       "no OpenGL 3.3"}};
  for (const auto& [outcome, words] : failures) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(words));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }
  EXPECT_FALSE(std::filesystem::exists(png));
}

}  // namespace
}  // namespace sinew::test
