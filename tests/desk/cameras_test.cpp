#include <stb_image.h>

#include "tests/desk/studio.hpp"
#include "tests/sources/webcam_model.hpp"
#include "vision/blob_stream.hpp"
#include "vision/preview.hpp"
#include "vision/v4l2/device_source.hpp"
#include "vision/viewfinder.hpp"

namespace sinew::test {
namespace {

using DeskCameras = DeskTest;

struct Highlight {
  int image_width = 0;
  Vec2 pixel;
  int level = 0;
};

Highlight highlight_of(const std::string& jpeg) {
  int width = 0;
  int height = 0;
  stbi_uc* pixels = stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(jpeg.data()),
                                          jpeg.size(), &width, &height, nullptr, 1);
  if (pixels == nullptr) throw std::runtime_error("the preview is no image");
  const auto place = std::max_element(pixels, pixels + width * height) - pixels;
  Highlight found{width, {place % width, place / width}, pixels[place]};
  stbi_image_free(pixels);
  return found;
}

bool all_see(const v1::Desk& desk, int blobs) {
  return std::ranges::all_of(desk.cameras(), [&](const v1::DeskCamera& camera) {
    return camera.blobs_size() == blobs && camera.has_threshold();
  });
}

TEST(Preview, KeepsASmallSpotBrightAndFitsAMessageWhateverItShows) {
  std::vector<std::uint8_t> pixels(1280 * 800, 10);
  pixels[403 * 1280 + 1001] = 250;
  const ImageView image{pixels.data(), 1280, 800, 1280};
  const Highlight spot = highlight_of(preview_jpeg(image, 320));
  EXPECT_EQ(spot.image_width, 320);
  EXPECT_EQ(spot.pixel, Vec2(250, 100));
  EXPECT_GT(spot.level, 180);
  Random random(1);
  for (std::uint8_t& pixel : pixels) pixel = random.below(256);
  EXPECT_LE(preview_jpeg(image, 1280).size(), kMostPreviewBytes);
}

TEST(TunedDevice, IsSetWhileItRunsAndAgainWhenItComesBack) {
  Camera camera = counting_camera("2");
  camera.capture.gain = 500;
  const auto viewfinder = std::make_shared<Viewfinder>();
  viewfinder->order({0.00124, 30, 77});
  for (int plugged = 0; plugged < 2; ++plugged) {
    Webcam webcam;
    BlobStream device(
        camera, open_device(camera, [&](auto&) { return std::make_unique<WebcamFile>(webcam); }));
    EXPECT_EQ(device.mismatches().size(), 1);
    device.attach(viewfinder);
    webcam.expose();
    ASSERT_TRUE(device.grab());
    device.look();
    EXPECT_EQ(webcam.controls[V4L2_CID_EXPOSURE_ABSOLUTE].value, 12);
    EXPECT_EQ(webcam.controls[V4L2_CID_GAIN].value, 30);
    EXPECT_EQ(device.mismatches().size(), 0);
    const CameraReport report = *viewfinder->latest();
    EXPECT_DOUBLE_EQ(report.dials.exposure_s.value().value, 0.0012);
    EXPECT_DOUBLE_EQ(report.dials.exposure_s.value().most, 0.2047);
    EXPECT_EQ(report.threshold, 77);
    EXPECT_EQ(report.jpeg, "");
  }
}

TEST_F(DeskCameras, ShowTheirImagesOnlyWhenAsked) {
  serve_cameras(true);
  const v1::Desk plain =
      desk_when([](const v1::Desk& now) { return all_see(now, 1) && now.cameras(2).rate() > 0; });
  ASSERT_EQ(plain.cameras_size(), 6);
  EXPECT_NEAR(plain.cameras(2).blobs(0).x_px(), StudioCamera::kGlint.x(), 0.2);
  EXPECT_EQ(plain.cameras(2).preview(), "");

  v1::Desk shown;
  ASSERT_TRUE(eventually([&] {
    shown = desk("?preview=320&camera=" + plain.cameras(2).name());
    return !shown.cameras(2).preview().empty();
  }));
  EXPECT_LT((highlight_of(shown.cameras(2).preview()).pixel - StudioCamera::kGlint / 4).norm(), 2);
  EXPECT_EQ(shown.cameras(1).preview(), "");
  EXPECT_THAT([&] { desk("?preview=320&camera=attic"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no camera")));
  EXPECT_THAT([&] { desk("?preview=0"); }, ThrowsMessage<std::runtime_error>(HasSubstr("400")));
}

TEST_F(DeskCameras, AreTunedReadBackAndSaved) {
  serve_cameras(true);
  const std::string before = contents(rig_file);
  std::filesystem::permissions(rig_file, std::filesystem::perms(0600));
  const std::string name =
      desk_when([](const v1::Desk& now) { return all_see(now, 1); }).cameras(1).name();
  const auto tune = [&](const std::string& camera, const std::string& tuning) {
    return ask(R"({"tune_camera": {"camera": ")" + camera + R"(", "tuning": {)" + tuning + "}}}");
  };
  EXPECT_EQ(tune("", R"("exposure_s": 0.002)").error(), "");
  EXPECT_THAT(tune(name, R"("gain": 30, "threshold": 90)").warning(),
              HasSubstr("reads back a gain of 28"));
  const v1::Desk tuned = desk();
  EXPECT_EQ(tuned.cameras(5).exposure_s().value(), 0.002);
  EXPECT_EQ(tuned.cameras(1).threshold().value(), 90);
  EXPECT_FALSE(tuned.cameras(1).threshold_is_automatic());
  EXPECT_TRUE(tuned.cameras(0).threshold_is_automatic());
  const Rig saved = read_rig(rig_file);
  EXPECT_EQ(saved.cameras[5].capture.exposure_s, 0.002);
  EXPECT_EQ(saved.cameras[1].threshold, 90);
  EXPECT_EQ(saved.cameras[0].threshold, std::nullopt);
  EXPECT_EQ(status(rig_file).permissions(), std::filesystem::perms(0600));
  EXPECT_THAT(earlier_rigs(), testing::ElementsAre(before));

  const std::string after = contents(rig_file);
  EXPECT_THAT(after, HasSubstr("# Stage B\nowner = 'Ann'\n"));
  EXPECT_THAT(tune(name, R"("exposure_s": 0.02)").error(), HasSubstr("from 0.0001 to 0.008"));
  EXPECT_THAT(tune(name, R"("exposure_s": "NaN")").error(), HasSubstr("exposure_s is from"));
  EXPECT_THAT(tune(name, R"("threshold": 255)").error(), HasSubstr("from 0 to 254"));
  EXPECT_THAT(tune(name, R"("focus": 1)").error(), HasSubstr("no sinew.v1.DeskCommand"));
  EXPECT_THAT(tune(name, "").error(), HasSubstr("names no control"));
  EXPECT_THAT(tune("attic", R"("gain": 4)").error(), HasSubstr("no camera"));
  EXPECT_EQ(contents(rig_file), after);

  scratch.write("rig.toml", after + "# by hand\n");
  EXPECT_THAT(tune(name, R"("gain": 4)").error(), HasSubstr("changed by something else"));
  EXPECT_EQ(desk().cameras(1).gain().value(), 28);
  EXPECT_THAT(contents(rig_file), HasSubstr("# by hand"));
}

TEST_F(DeskCameras, HaveMasksDrawnAndAColourPicked) {
  serve_cameras(true);
  desk_when([](const v1::Desk& now) { return all_see(now, 1); });
  carry_out(
      R"({"add_mask": {"camera": "cam_02", "box": {"x_px": 190, "y_px": 140, "width_px": 9000, "height_px": 20}}})");
  EXPECT_THAT(read_rig(rig_file).cameras[1].masks,
              testing::ElementsAre(PixelBox{190, 140, 1090, 20}));
  EXPECT_TRUE(desk().cameras(1).blobs(0).masked());
  EXPECT_THAT(
      ask(R"({"add_mask": {"box": {"x_px": 1280, "width_px": 5, "height_px": 5}}})").error(),
      HasSubstr("covers none"));
  EXPECT_THAT(ask(R"({"remove_mask": {"x_px": 189, "y_px": 150}})").error(), HasSubstr("no mask"));
  carry_out(R"({"remove_mask": {"camera": "cam_02", "x_px": 200, "y_px": 150}})");
  EXPECT_EQ(desk().cameras(1).masks_size(), 0);

  carry_out(R"({"tune_camera": {"camera": "cam_02", "tuning": {"marker_colour": "green"}}})");
  EXPECT_EQ(desk().cameras(1).marker_colour(), "green");
  EXPECT_TRUE(read_rig(rig_file).cameras[1].marker_colour.has_value());
  EXPECT_THAT(ask(R"({"tune_camera": {"tuning": {"marker_colour": "mauve"}}})").error(),
              HasSubstr("marker_colour is auto"));
}

TEST_F(DeskCameras, ALensIsRefusedIfNoBoardWasShown) {
  serve_cameras(true);
  desk_when([](const v1::Desk& now) { return all_see(now, 1); });
  EXPECT_THAT(ask(R"({"start_lens": {"columns": 1, "rows": 6}})").error(), HasSubstr("3 to 100"));
  carry_out(
      R"({"start_lens": {"camera": "cam_01", "columns": 9, "rows": 6, "dictionary": "4x4_1000"}})");
  desk_when([](const v1::Desk& now) { return now.procedure().collected_s() > 0.3; });
  carry_out(R"({"finish_procedure": {}})");
  EXPECT_EQ(verdict().refusals().at(0).subject(), "cam_01");
}

TEST_F(DeskCameras, AreNotChangedDuringATakeAndTheNextStoresTheChange) {
  serve_cameras(true);
  desk_when([](const v1::Desk& now) { return all_see(now, 1); });
  const auto stored_threshold = [&](const std::string& take) {
    EXPECT_EQ(order(link, R"({"stop_take": {}})").error(), "");
    const std::filesystem::path path = options.takes.folder / (take + ".sinew");
    return read_rig(path).cameras[0].threshold;
  };
  const auto start = [&](const std::string& take) {
    order(link, R"({"start_take": {"name": ")" + take + "\"}}");
    EXPECT_TRUE(eventually([&] { return exists(options.takes.folder / (take + ".sinew")); }));
  };
  const std::string tune = R"({"tune_camera": {"tuning": {"threshold": 70}}})";
  start("first");
  EXPECT_EQ(client::http_request(link, kDeskRoute, tune).status, 409);
  EXPECT_THAT(ask(R"({"clear_masks": {}})").error(), HasSubstr("being recorded"));
  EXPECT_TRUE(desk().cameras(0).threshold_is_automatic());
  EXPECT_EQ(stored_threshold("first"), std::nullopt);
  carry_out(tune);
  start("second");
  EXPECT_EQ(stored_threshold("second"), 70);
}

TEST_F(DeskCameras, ANodeOfAnUnposedRigIsSeenAndTunedByOperatorsAlone) {
  const auto token = [&](const char* right) {
    v1::Access access = full_access();
    access.clear_rights();
    access.add_rights(right);
    return "?token=" + Tokens(scratch / "tokens.toml").add(access);
  };
  const std::string lens =
      "size = [160, 48], matrix = [[99,0,80],[0,99,24],[0,0,1]], distortions = [0,0,0,0], source = "
      "'node', rate = 50 }\n";
  scratch.write("rig.toml", "left = { " + lens + "right = { " + lens);
  const std::string camera = token("camera");
  Process server({program("sinew"), "serve", "--rig", rig_file, "--listen", "127.0.0.1:0",
                  "--tokens", scratch / "tokens.toml"});
  const std::string video = write_counting_video(scratch / "count.avi", 100, 50).source;
  const std::vector<std::string> call{
      program("sinew"), "camera", server.first_line() + camera, "--name", "right",
      "--source",       video};
  std::optional<Process> node(call);

  link = parse_watch_url(server.first_line() + token("watch"));
  EXPECT_EQ(client::http_request(link, kDeskRoute).status, 403);
  EXPECT_EQ(client::http_request(link, kDeskRoute, R"({"clear_masks": {}})").status, 403);
  Spectator(link).await_notice("rig_unposed");
  link = parse_watch_url(server.first_line() + token("operate"));
  v1::Desk shown;
  ASSERT_TRUE(
      eventually([&] { return !(shown = desk("?preview=160")).cameras(1).preview().empty(); }));
  EXPECT_FALSE(shown.posed());
  EXPECT_EQ(shown.cameras(0).notices().at(0).kind(), "camera_absent");
  // The spot moves, so this holds only for the blobs of that very image.
  EXPECT_NEAR(highlight_of(shown.cameras(1).preview()).pixel.x(),
              shown.cameras(1).blobs().at(0).x_px(), 2);

  EXPECT_THAT(ask(R"({"tune_camera": {"camera": "right", "tuning": {"gain": 1}}})").error(),
              HasSubstr("no control for gain"));
  carry_out(R"({"tune_camera": {"camera": "right", "tuning": {"threshold": 254}}})");
  const auto is_blind = [](const v1::Desk& now) {
    const v1::DeskCamera& right = now.cameras(1);
    return right.threshold().value() == 254 && right.blobs().empty() && right.rate() > 0;
  };
  desk_when(is_blind);
  EXPECT_EQ(read_rig(rig_file, RigNeeds::kLenses).cameras[1].threshold, 254);
  node.reset();
  desk_when([](const v1::Desk& now) { return now.cameras(1).rate() == 0; });
  node.emplace(call);
  desk_when(is_blind);
}

}  // namespace
}  // namespace sinew::test
