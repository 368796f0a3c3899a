#include <fmt/core.h>

#include "tests/sources/helpers.hpp"
#include "tests/sources/webcam_model.hpp"
#include "tests/support/raw_socket.hpp"
#include "vision/blob_stream.hpp"
#include "vision/v4l2/device_source.hpp"

namespace sinew::test {
namespace {

class Devices : public testing::Test {
 protected:
  BlobStream open() {
    return {camera,
            open_device(camera, [&](auto&) { return std::make_unique<WebcamFile>(webcam); })};
  }

  Webcam webcam;
  Camera camera = counting_camera("2");
};

TEST_F(Devices, SettingsAreMadeAndReadBack) {
  camera.capture = {60, "", 0.001, 10, false, {{"focus_absolute", 0}}};
  const BlobStream device = open();
  EXPECT_THAT(device.mismatches(), IsEmpty());
  EXPECT_EQ(device.format().width, 160);
  EXPECT_EQ(device.format().rate, 60);
  EXPECT_EQ(code_text(webcam.format.pixelformat), "GREY");
  EXPECT_EQ(webcam.controls[V4L2_CID_EXPOSURE_ABSOLUTE].value, 10);
  EXPECT_EQ(webcam.controls[V4L2_CID_GAIN].value, 10);
  EXPECT_EQ(webcam.controls[V4L2_CID_FOCUS_ABSOLUTE].value, 0);
}

TEST_F(Devices, EachSettingThatDoesNotTakeIsNamed) {
  camera.capture = {120, "MJPG", 0.0001, 500, {}, {{"zoom", 1}}};
  EXPECT_THAT(
      open().mismatches(),
      ElementsAre("rate is 60, not 120", "pixel_format is GREY, not MJPG",
                  "exposure_s is 0.0003, not 0.0001 (it takes 0.0003 to 0.2047)",
                  HasSubstr("gain is 100, not 500"), HasSubstr("no control for controls.zoom")));
}

TEST_F(Devices, ATriggerIsSetWhereThereIsOne) {
  camera.capture = {.rate = 50, .external_trigger = true};
  EXPECT_THAT(open().mismatches(), ElementsAre(HasSubstr("no control for trigger")));
  webcam = {};
  webcam.controls[V4L2_CID_CAMERA_CLASS_BASE + 0x1000] = {"Trigger Mode", 0, 1, 0};
  BlobStream device = open();
  EXPECT_THAT(device.mismatches(), IsEmpty());
  EXPECT_EQ(device.format().rate, 50);
  EXPECT_EQ(webcam.controls.rbegin()->second.value, 1);
  EXPECT_THAT(thrown_by([&] { device.grab(); }), HasSubstr("check the trigger's pulses"));
}

TEST_F(Devices, TheNewestImageIsGivenWithTheDriversStamp) {
  camera.capture.pixel_format = "YUYV";
  BlobStream device = open();
  for (int round = 1; round <= 5; ++round) {
    for (int i = 0; i < 3; ++i) webcam.expose();
    ASSERT_TRUE(device.grab());
    EXPECT_TRUE(device.stamp().steady);
    const Exposure image = device.look().exposure;
    EXPECT_EQ(image.number, 3 * round - 1);
    EXPECT_EQ(number_shown(image.centroids.at(0)), image.number);
    EXPECT_NEAR(image.time_s, 100 + image.number / 30.0, 1e-5);
  }
  webcam.expose(V4L2_BUF_FLAG_ERROR);
  ASSERT_TRUE(device.grab());
  EXPECT_EQ(device.look().fault, ImageFault::kDamaged);
  webcam.plugged_in = false;
  EXPECT_EQ(thrown_by([&] { device.grab(); }), "/dev/video2: it is not plugged in");
}

TEST_F(Devices, AFullBusIsExplained) {
  webcam.bus_is_full = true;
  EXPECT_THAT(thrown_by([&] { open(); }), HasSubstr("its USB bus has no room left"));
}

TEST_F(Devices, IdenticalCamerasAreListedAndKnownByTheirPorts) {
  const Scratch dev;
  std::filesystem::create_directories(dev / "v4l/by-path");
  for (const char* name : {"video0", "video1", "video2", "video3", "videos"}) dev.write(name, "");
  std::filesystem::create_symlink("../../video0", dev / "v4l/by-path/usb-0:2-video-index0");
  std::filesystem::create_symlink("../../video2", dev / "v4l/by-path/usb-0:1-video-index0");
  const std::vector<Device> devices =
      list_devices(dev.path(), [&](const auto& path) -> std::unique_ptr<DeviceFile> {
        if (path.filename() == "video3") return open_device_file(path);
        webcam.metadata_only = path.filename() == "video1";
        return std::make_unique<WebcamFile>(webcam);
      });
  ASSERT_EQ(devices.size(), 3);
  EXPECT_THAT(devices[0].trouble, HasSubstr("video3: it is no V4L2 camera"));
  EXPECT_THAT(describe(devices[1]), HasSubstr("video2: Webcam"));
  EXPECT_THAT(describe(devices[1]), HasSubstr("GREY 320x96 at 60, 30 Hz\n"));
  EXPECT_THAT(describe(devices[1]), HasSubstr("exposure_time_absolute = 250 (3 to 2047)"));
  const Rig rig = first_rig(devices);
  ASSERT_EQ(rig.cameras.size(), 2);
  EXPECT_EQ(rig.cameras[1].source, dev / "v4l/by-path/usb-0:2-video-index0");
  EXPECT_EQ(rig.cameras[1].lens.width, 320);
  EXPECT_EQ(rig.cameras[1].capture.pixel_format, "GREY");
  EXPECT_EQ(rig.cameras[1].capture.rate, 60);
}

constexpr const char* kBall = "videotestsrc is-live=true pattern=ball";

TEST(Pipelines, AreAskedForTheRigsFormatAndShowTheSameBallInAny) {
  std::optional<Vec2> expected;
  for (const char* code : {"GREY", "YUYV", "UYVY", "NV12", "Y16", "BGR3", "XB24"}) {
    Camera camera{
        "a", {162, 120}, {}, "videotestsrc pattern=ball num-buffers=2 ! appsink", {5, code}};
    BlobStream source(camera, open_checked_video(camera));
    EXPECT_THAT(source.mismatches(), IsEmpty());
    ASSERT_TRUE(source.grab());
    const Exposure image = source.look().exposure;
    EXPECT_TRUE(source.stamp().steady);
    ASSERT_EQ(image.centroids.size(), 1) << code;
    if (!expected) expected = image.centroids[0].pixel;
    EXPECT_LT((image.centroids[0].pixel - *expected).norm(), 0.1) << code;
  }
}

TEST(Pipelines, SayWhatDiffersAndWhyTheyFail) {
  Camera camera{
      "a", {160, 120}, {}, kBall + std::string(" ! video/x-raw,framerate=50/1 ! jpegenc")};
  camera.capture = {60, "GREY", 0.001};
  EXPECT_THAT(open_checked_video(camera)->mismatches(),
              ElementsAre("rate is 50, not 60", HasSubstr("exposure_s cannot be set")));
  const auto failure = [&](const char* text) {
    camera.source = text;
    return thrown_by([&] {
      for (const auto source = open_checked_video(camera); source->grab();) continue;
    });
  };
  EXPECT_THAT(failure("nosuchsrc ! appsink"), HasSubstr("nosuchsrc\""));
  EXPECT_THAT(failure("videotestsrc num-buffers=2 ! appsink"), HasSubstr("has ended"));
  EXPECT_THAT(failure("videotestsrc ! video/x-raw,width=64 ! appsink"), HasSubstr("are 64x"));
  EXPECT_THAT(failure("videotestsrc is-live=true ! video/x-raw,framerate=1/60 ! appsink"),
              HasSubstr("it gives no images"));
}

TEST(Pipelines, OneThatWouldWriteIsRefusedBeforeItStartsUnlessThatIsAllowed) {
  const Scratch scratch;
  const std::string file = scratch.write("precious", "mine");
  const std::string both = fmt::format(
      "videotestsrc ! tee name=t ! queue ! appsink t. ! queue ! filesink location={}", file);
  const std::string beside = "videotestsrc ! appsink ";
  for (const std::string& pipeline :
       {both, fmt::format("{} videotestsrc ! file://{}", beside, file),
        fmt::format("{} ( ( videotestsrc ! filesink location={} ) )", beside, file),
        fmt::format("{} decodebin.( videotestsrc ! filesink location={} )", beside, file),
        fmt::format("{} playbin video-sink=\"filesink location={}\"", beside, file),
        fmt::format("videotestsrc ! queue2 temp-template={}XXXXXX ! appsink", file),
        fmt::format("videotestsrc ! vp8enc multipass-cache-file={} ! appsink", file)}) {
    EXPECT_THAT(thrown_by([&] { open_video({.source = pipeline}); }),
                HasSubstr("set SINEW_GSTREAMER_ALLOW="))
        << pipeline;
    EXPECT_EQ(contents(file), "mine");
  }
  for (const char* decoder : {"decodebin", "decodebin3", "jpegdec ! videoflip ! videorate"}) {
    const std::string pipeline = fmt::format("videotestsrc ! jpegenc ! {} ! videoconvert", decoder);
    EXPECT_TRUE(open_video({.source = pipeline})->grab()) << pipeline;
  }
  setenv("SINEW_GSTREAMER_ALLOW", "tee,filesink", 1);
  EXPECT_TRUE(open_video({.source = both})->grab());
  unsetenv("SINEW_GSTREAMER_ALLOW");
  EXPECT_NE(contents(file), "mine");
}

TEST(Streams, AreReadWithOrWithoutTimesAndTheirEndIsTold) {
  for (const std::string mux : {"matroskamux streamable=true", "identity"}) {
    const std::string address = RawSocket().address();
    auto server = std::make_unique<Launch>(fmt::format(
        "{} ! video/x-raw,width=160,height=120,framerate=50/1 ! jpegenc ! {} ! tcpserversink "
        "host=127.0.0.1 port={}",
        kBall, mux, address.substr(address.find(':') + 1)));
    const Camera camera{"a", {160, 120}, {}, "tcp://" + address, {50}};
    BlobStream source(camera, open_checked_video(camera));
    EXPECT_TRUE(source.format().live);
    EXPECT_THAT(source.mismatches(), IsEmpty());
    ASSERT_TRUE(source.grab());
    EXPECT_EQ(source.stamp().time_s.has_value(), mux != "identity");
    EXPECT_EQ(source.look().exposure.centroids.size(), 1);
    server.reset();
    EXPECT_THAT(thrown_by([&] {
                  while (source.grab()) continue;
                }),
                HasSubstr(address));
  }
}

TEST(Streams, APasswordIsKeptOutOfMessages) {
  const RawSocket unused;
  const std::string address = unused.address();
  const auto failure = [](const std::string& source) {
    return thrown_by([&] { open_video({.source = source}); });
  };
  for (const std::string& rest : {"me:secret@" + address + "/1", "me:p@secret@" + address,
                                  address + "/user=admin&password=secret&channel=1",
                                  address + "/live?key=secret", address + "/secret"}) {
    EXPECT_EQ(failure("rtsp://" + rest),
              "rtsp://" + address + ": cannot be opened: Connection refused");
  }
  EXPECT_THAT(failure("rtsp://" + address + "/?pw=a@secret"), testing::StartsWith("rtsp://***: "));
  for (const std::string& pipeline : std::vector<std::string>{
           "rtspsrc location=rtsp://" + address + "/1 user-id=me user-pw=secret ! appsink",
           "videotestsrc pattern=secret ! appsink", "videotestsrc pattern=\"my secret\" ! appsink",
           "videotestsrc name=my secret ! appsink", "videotestsrc pattern=my!secret ! appsink",
           "filesrc location=/nowhere/secret ! appsink"}) {
    EXPECT_THAT(failure(pipeline),
                testing::AllOf(HasSubstr("src pipeline: "), testing::Not(HasSubstr("secret"))));
  }
}

}  // namespace
}  // namespace sinew::test
