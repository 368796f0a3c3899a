#include <fmt/core.h>

#include "core/math/random.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "pipeline/cameras/footage.hpp"
#include "tests/sources/helpers.hpp"
#include "vision/centroid_source.hpp"
#include "vision/sound/sound_offsets.hpp"

namespace sinew::test {
namespace {

std::vector<int> shown_numbers(const std::vector<Exposure>& images) {
  std::vector<int> numbers;
  numbers.reserve(images.size());
  for (const Exposure& image : images) numbers.push_back(number_shown(image.centroids.at(0)));
  return numbers;
}

class Recordings : public testing::Test {
 protected:
  static std::vector<Exposure> read(const Camera& camera) { return record_footage({{camera}})[0]; }

  std::string refusal(const Camera& second) const {
    return thrown_by(
        [&] { record_footage({{write_counting_video(scratch / "good.avi", 2), second}}); });
  }

  Camera csv(const std::string& text) const {
    return counting_camera(scratch.write("blobs.csv", text));
  }

  // Counting images at 120 Hz, through more elements.
  Camera convert(int images, const std::string& elements, const std::string& name) const {
    const Camera plain = write_counting_video(scratch / "plain.avi", images, 120);
    Launch(fmt::format("filesrc location={} ! avidemux ! {} ! filesink location={}", plain.source,
                       elements, (scratch / name).string()))
        .finish();
    return counting_camera(scratch / name);
  }

  Scratch scratch;
};

TEST_F(Recordings, MotionJpegReadsBackSkipsAndRestarts) {
  const Camera camera = write_counting_video(scratch / "take:1.avi", 5, 59.94);
  EXPECT_THAT(shown_numbers(read(camera)), ElementsAre(0, 1, 2, 3, 4));
  const auto source = open_centroids(camera, 0);
  EXPECT_DOUBLE_EQ(source->format().rate, 59.94);
  EXPECT_EQ(source->format().stated_frames, 5);
  ASSERT_TRUE(source->grab());
  source->restart();
  ASSERT_TRUE(source->grab() && source->grab() && source->grab());
  const Exposure third = source->look().exposure;
  EXPECT_EQ(number_shown(third.centroids.at(0)), 2);
  EXPECT_EQ(third.number, 2);
  EXPECT_NEAR(third.time_s, 2 / 59.94, 1e-9);
}

TEST_F(Recordings, OtherCodecsAndContainersGiveEvenTimes) {
  for (const auto& [elements, name] :
       {std::pair("jpegdec ! videoconvert ! vp8enc max-quantizer=10 ! matroskamux", "a.mkv"),
        std::pair("jpegdec ! videoconvert ! video/x-raw,format=RGB ! pngenc ! qtmux", "b.mov")}) {
    const std::vector<Exposure> images = read(convert(6, elements, name));
    EXPECT_THAT(shown_numbers(images), ElementsAre(0, 1, 2, 3, 4, 5)) << name;
    EXPECT_NEAR(images.at(5).time_s, 5 / 120.0, 1e-6) << name;
  }
}

TEST_F(Recordings, AContainersOwnTimesShowTheImagesThatWereLost) {
  const auto images = read(convert(100, "identity drop-probability=0.2 ! matroskamux", "a.mkv"));
  EXPECT_LT(images.size(), 100);
  const std::vector<int> shown = shown_numbers(images);
  for (std::size_t i = 0; i < images.size(); ++i) {
    EXPECT_EQ(images[i].number, shown[i] - shown[0]);
    EXPECT_NEAR(images[i].time_s, (shown[i] - shown[0]) / 120.0, 0.001);
  }
}

TEST_F(Recordings, OpenCvReadsTheSameImagesAndTheRigsRateOverrulesTheFiles) {
  Camera camera = write_counting_video(scratch / "count.avi", 4, 30);
  camera.capture.rate = 240;
  for (const bool uses_opencv : {false, true}) {
    camera.capture.uses_opencv = uses_opencv;
    const std::vector<Exposure> images = read(camera);
    EXPECT_THAT(shown_numbers(images), ElementsAre(0, 1, 2, 3));
    EXPECT_NEAR(images.back().time_s, 3.0 / 240, 1e-6);
  }
}

TEST_F(Recordings, TheirSoundTellsWhenEachBegan) {
  constexpr std::size_t kSoundRate = 16000;
  Random random(1);
  std::string sound;
  for (double loudness = 0; sound.size() < 8 * kSoundRate; loudness *= 0.997) {
    if (random.below(kSoundRate / 4) == 0) loudness = random.uniform(30, 100);
    sound += static_cast<char>(128 + std::lround((2 + loudness) * random.uniform(-1, 1)));
  }
  const std::string video = write_counting_video(scratch / "count.avi", 100, 20).source;
  std::vector<std::string> recordings;
  for (const std::size_t skipped : {kSoundRate / 2, 7 * kSoundRate / 4}) {
    recordings.push_back(scratch / fmt::format("{}.mkv", skipped));
    Launch(
        fmt::format(
            "filesrc location={} ! avidemux ! queue ! matroskamux name=both ! filesink location={} "
            "filesrc location={} ! rawaudioparse pcm-format=u8 sample-rate={} num-channels=1 ! "
            "queue ! both.",
            video, recordings.back(),
            scratch.write("sound.raw", sound.substr(skipped, 5 * kSoundRate)).string(), kSoundRate))
        .finish();
  }
  recordings.push_back(video);
  const std::vector<std::optional<double>> offsets_s = offsets_by_sound(recordings);
  EXPECT_NEAR(offsets_s.at(1).value_or(0), 1.25, 0.005);
  EXPECT_EQ(offsets_s.at(2), std::nullopt);
}

TEST_F(Recordings, AVideoIsTurnedAsAPlayerWould) {
  Camera camera = convert(3, "qtmux", "phone.mov");
  // The track's matrix, in fixed point, for a quarter turn clockwise.
  std::string bytes = contents(camera.source);
  bytes.replace(bytes.rfind("tkhd") + 44, 20, "\0\0\0\0\0\1\0\0\0\0\0\0\xFF\xFF\0\0\0\0\0\0", 20);
  scratch.write("phone.mov", bytes);
  std::swap(camera.lens.width, camera.lens.height);
  EXPECT_LT((read(camera).at(0).centroids.at(0).pixel - Vec2(47 - 20, 10)).norm(), 0.1);
}

TEST_F(Recordings, AFileOfTimesStampsTheImagesAndMustFitThem) {
  const Camera camera = write_counting_video(scratch / "a.avi", 3);
  scratch.write("a.times.csv",
                "\xEF\xBB\xBF"
                "Frame;Time_s\r\n0;7,001\r\n1;7,0105\r\n\r\n3;7,031\r\n");
  const std::vector<Exposure> images = read(camera);
  EXPECT_EQ(images.at(1).time_s, 7.0105);
  EXPECT_EQ(images.at(2).number, 3);
  scratch.write("a.times.csv", "frame,time_s\n0,0\n1,0.01\n");
  EXPECT_THAT(refusal(camera), HasSubstr("a.times.csv: it has 2 rows, but a.avi has more images"));
  scratch.write("a.times.csv", "frame,time_s\n0,0\n1,0.01\n2,0.02\n3,0.03\n");
  EXPECT_THAT(refusal(camera), HasSubstr("a.avi has only 3 images"));
  scratch.write("a.times.csv", "frame,time_s\n0,0.02\n1,0.01\n");
  EXPECT_THAT(refusal(camera), HasSubstr("line 3: frame and time_s must rise"));
}

TEST_F(Recordings, ASequenceIsInTheOrderOfItsNumbersAndAMissingFileIsALostImage) {
  std::filesystem::create_directory(scratch / "left");
  Renderer renderer(kCountingFormat.width, kCountingFormat.height, 1);
  for (const int number : {8, 9, 10, 12, 13}) {
    const auto* pixels = renderer.render(std::array{counting_spot(number)}).pixels;
    scratch.write(fmt::format("left/i{}.pgm", number),
                  "P5 160 48 255\n" + std::string(pixels, pixels + 160 * 48));
  }
  for (const char* source : {"left", "left/", "left/i%d.pgm", "left/*.pgm"}) {
    Camera camera = counting_camera(scratch / source);
    EXPECT_THAT(open_centroids(camera, 0)->mismatches(), ElementsAre(HasSubstr("is assumed")));
    camera.capture.rate = 50;
    const std::vector<Exposure> images = read(camera);
    EXPECT_THAT(shown_numbers(images), ElementsAre(8, 9, 10, 12, 13)) << source;
    EXPECT_DOUBLE_EQ(images.at(3).time_s, 0.08);
  }
  scratch.write("left.times.csv", "frame,time_s\n0,1\n1,1.1\n2,1.2\n4,1.4\n5,1.5\n");
  EXPECT_EQ(FootageStream({{counting_camera(scratch / "left/i%d.pgm")}}).rate(), 10);
  EXPECT_THAT(refusal(counting_camera(scratch / "left/j%d.pgm")), HasSubstr("no images by this"));
}

TEST_F(Recordings, ImagesThatAreDamagedOrRepeatedAreLeftOut) {
  const Camera camera = counting_camera(scratch / "frozen.avi");
  MjpegWriter video(camera.source, kCountingFormat);
  Renderer renderer(kCountingFormat.width, kCountingFormat.height, 1);
  for (int number = 0; number < 5; ++number) {
    const ImageView image = renderer.render(std::array{counting_spot(number)});
    for (int copy = 0; copy < (number == 2 ? 3 : 1); ++copy) video.write(image);
  }
  video.finish();
  std::string bytes = contents(camera.source);
  bytes.replace(bytes.rfind("\xFF\xD9") - 40, 2, "\xFF\xD9");
  scratch.write("frozen.avi", bytes);
  EXPECT_THAT(shown_numbers(read(camera)), ElementsAre(0, 1, 2, 3));
}

TEST_F(Recordings, TheRigsThresholdAndMasksHoldForVideosAndCentroids) {
  Camera video = write_counting_video(scratch / "a.avi", 2);
  Camera file = csv("frame,time_s,x,y\n0,0,10,20\n1,0.01,11,20\n");
  video.masks = file.masks = {{0, 15, 11, 10}};
  for (const std::vector<Exposure>& images : record_footage({{video, file}})) {
    EXPECT_THAT(images.at(0).centroids, IsEmpty());
    EXPECT_EQ(images.at(1).centroids.size(), 1);
  }
  video.threshold = 254;
  EXPECT_THAT(read(video).at(1).centroids, IsEmpty());
}

TEST_F(Recordings, AStreamGivesAllImagesOfUnequalVideosInOrderOfTime) {
  FootageStream stream({{write_counting_video(scratch / "a.avi", 140),
                         write_counting_video(scratch / "b.avi", 70)}});
  std::array<int, 2> counts{};
  double last_s = 0;
  while (const auto image = stream.next()) {
    EXPECT_GE(image->exposure.time_s, std::exchange(last_s, image->exposure.time_s));
    EXPECT_EQ(number_shown(image->exposure.centroids.at(0)), counts.at(image->camera)++);
  }
  EXPECT_THAT(counts, ElementsAre(140, 70));
}

TEST_F(Recordings, ASourceThatIsNoVideoIsRefusedByName) {
  EXPECT_EQ(refusal(counting_camera("")), "camera left: the rig gives it no source");
  EXPECT_THAT(refusal(counting_camera(scratch / "no.avi")), HasSubstr("no.avi: cannot be read"));
  EXPECT_THAT(refusal(counting_camera(scratch.write("0.avi", ""))), HasSubstr("is empty"));
  EXPECT_THAT(refusal(counting_camera(scratch.write("x.avi", "words"))), HasSubstr("not a video"));
  EXPECT_THAT(refusal(write_counting_video(scratch / "none.avi", 0)), HasSubstr("none.avi: "));
  EXPECT_THAT(refusal(counting_camera("node")), HasSubstr("cannot be mixed"));
  const Camera cut = convert(50, "matroskamux", "cut.mkv");
  std::filesystem::resize_file(cut.source, contents(cut.source).size() / 2);
  EXPECT_THAT(thrown_by([&] { read(cut); }), HasSubstr("cut.mkv: it is cut short"));
}

TEST_F(Recordings, RatesMayDifferButNotASize) {
  EXPECT_EQ(refusal(write_counting_video(scratch / "slow.avi", 2, 50)), "nothing was thrown");
  Camera larger = write_counting_video(scratch / "small.avi", 2);
  larger.lens.width = 640;
  EXPECT_THAT(refusal(larger), HasSubstr("160x48, but the rig is calibrated for 640x48"));
}

TEST_F(Recordings, CentroidsReadBackAsTheyWereWritten) {
  CentroidWriter writer(scratch / "a.csv");
  writer.write({0.5, 3, {{{1.25, 2.5}, 12, 1.5}, {{100, 40}, 9, 1}}});
  writer.write({0.51, 4});
  writer.write({0.53, 6, {{{7, 8}}}});
  writer.commit();
  const std::vector<Exposure> images = read(counting_camera(scratch / "a.csv"));
  ASSERT_EQ(images.size(), 3);
  ASSERT_EQ(images[0].centroids.size(), 2);
  EXPECT_EQ(images[0].centroids[0].pixel, Vec2(1.25, 2.5));
  EXPECT_EQ(images[0].centroids[0].area_px, 12);
  EXPECT_EQ(images[0].centroids[0].elongation, 1.5);
  EXPECT_THAT(images[1].centroids, IsEmpty());
  EXPECT_EQ(images[2].number, 6);
  EXPECT_EQ(images[2].time_s, 0.53);
}

TEST_F(Recordings, ACameraIsPickedFromASharedFileByNameOrPlace) {
  const auto titled =
      read(csv("My take\n\nCamera\tY\tX\tFrame\tTime s\nright\t1\t1\t0\t0\n"
               "left\t20\t12,5\t0\t0\n\t\t\t\t\nleft\t20\t13\t1\t0,01\n"));
  EXPECT_EQ(titled.at(0).centroids.at(0).pixel, Vec2(12.5, 20));
  const Camera bare = csv("1,2,0,0,0\n5,6,7,8,500,0,1\n1,2,10000,1,0\nnan,nan,10500,1,1\n");
  const Footage footage = record_footage({{bare, bare}});
  EXPECT_EQ(footage[1].at(0).centroids.at(1).pixel, Vec2(7, 8));
  EXPECT_DOUBLE_EQ(footage[1].at(1).time_s, 0.0105);
  EXPECT_THAT(thrown_by([&] { record_footage({{bare, bare, bare}}); }),
              HasSubstr("the cameras 0, 1, but neither left nor 2"));
}

TEST_F(Recordings, BadCentroidsAreRefusedByLine) {
  const std::string start = "frame,time_s,x_px,y_px\n0,0,1,2\n";
  EXPECT_THAT(refusal(csv(start + "1,0.01,one,2\n")), HasSubstr("line 3: x_px must be a number"));
  EXPECT_THAT(refusal(csv(start + "1,0.01,1")), HasSubstr("line 3: y_px must be a number"));
  EXPECT_THAT(refusal(csv(start + "1,0,01,1,2\n")), HasSubstr("line 3: it has 5 cells under 4"));
  EXPECT_THAT(refusal(csv(start + "1,-1,1,2\n")), HasSubstr("line 3: a camera's frames and times"));
  EXPECT_THAT(refusal(csv(start)), HasSubstr("give `rate` in the rig"));
  EXPECT_THAT(refusal(csv("# sinew centroids version 2\n" + start)), HasSubstr("update Sinew"));
  EXPECT_THAT(refusal(csv("1,2,3,4\n")), HasSubstr("line 1: a row without titles is"));
  EXPECT_THAT(refusal(csv("a,b\n")), HasSubstr("no row of titles"));
}

TEST_F(Recordings, TheRealWandAndBoardAreReadWhole) {
  SKIP_WITHOUT_DATA();
  const Rig rig = with_sources({{{"a"}, {"b"}}}, {data_file("cameras/wand-2cam/wand.csv")});
  const Footage footage = record_footage(rig);
  EXPECT_EQ(footage[0].size(), 2883);
  EXPECT_EQ(footage[1].size(), 2947);
  EXPECT_NEAR(FootageStream(rig).rate(), 40, 0.05);
  const auto video = open_video({.source = data_file("cameras/charuco-4cam/cam_0.mp4")});
  int images = 0;
  while (video->grab() && video->retrieve()) ++images;
  EXPECT_EQ(images, 57);
}

TEST_F(Recordings, ARigKeepsItsSettingsWithOrWithoutACalibration) {
  const std::string table = "[a]\nsize = [160, 48]\nsource = 'node'\n";
  const auto rig_of = [&](const std::string& keys, RigNeeds needs = RigNeeds::kSizes) {
    return read_rig(scratch.write("rig.toml", table + keys), needs);
  };
  write_rig(scratch / "copy.toml",
            rig_of("rate = 59.94\npixel_format = 'mjpeg'\nexposure_s = 0.0005\ngain = 3\n"
                   "trigger = 'External'\ncontrols = { gamma = 100 }\nthreshold = 60\n"
                   "masks = [[1, 2, 3, 4]]\n"));
  const Camera camera = read_rig(scratch / "copy.toml", RigNeeds::kSizes).cameras.at(0);
  EXPECT_FALSE(camera.lens.is_calibrated());
  EXPECT_EQ(camera.source, "node");
  EXPECT_EQ(camera.capture.rate, 59.94);
  EXPECT_EQ(camera.capture.pixel_format, "MJPG");
  EXPECT_EQ(camera.capture.exposure_s, 0.0005);
  EXPECT_EQ(camera.capture.gain, 3);
  EXPECT_EQ(camera.capture.external_trigger, true);
  EXPECT_EQ(camera.capture.controls.at("gamma"), 100);
  EXPECT_EQ(camera.threshold, 60);
  EXPECT_THAT(camera.masks, ElementsAre(PixelBox{1, 2, 3, 4}));
  EXPECT_THAT(thrown_by([&] { rig_of("", RigNeeds::kPoses); }), HasSubstr("calibrate lens"));
  for (const std::string keys : {"exposure_s = 2", "rate = '60'", "trigger = 'yes'", "gain = 1.5",
                                 "masks = [[1, 2, 3]]", "threshold = 255", "controls = 1"}) {
    EXPECT_THAT(thrown_by([&] { rig_of(keys); }),
                HasSubstr("line 4: [a] " + keys.substr(0, keys.find(' ')) + " must be"));
  }
}

}  // namespace
}  // namespace sinew::test
