#include <epoxy/gl.h>
#include <stb_image_write.h>

#include "client/desktop/desk/desk_panel.hpp"
#include "tests/client/screen.hpp"
#include "tests/desk/studio.hpp"

namespace sinew::test {
namespace {

// The panel in a window, laid out as the viewer has it.
class DeskClicks : public DeskTest {
 protected:
  static constexpr int kWidth = 1280;
  static constexpr int kHeight = 720;

  void open_panel() {
    panel.emplace(link);
    feed_.emplace(link);
    screen.draw = [this] { draw(); };
  }

  bool shows(const std::string& name) const {
    return screen.shows([&] { return client::landmark(name).has_value(); });
  }
  // A button is disabled until the panel has seen what the command before it did.
  void click_until(const std::string& name, const std::function<bool()>& holds) const {
    screen.find(name);
    for (int attempt = 0; attempt < 10; ++attempt) {
      if (const std::optional<Vec2> place = client::landmark(name)) screen.click(*place);
      const double end_s = steady_seconds() + 3;
      screen.shows([&] { return holds() || steady_seconds() > end_s; });
      if (holds()) return;
    }
    throw std::runtime_error("nothing came of a click on " + name);
  }
  void click_for(const std::string& name, const std::string& next) const {
    click_until(name, [&] { return client::landmark(next).has_value(); });
  }
  void fill(const std::string& field, const std::string& text) const {
    // Until then, the field may be disabled.
    click_until(field, [] { return ImGui::GetIO().WantTextInput; });
    screen.type(text);
  }

  // How many pixels near a landmark have a colour that `holds`.
  int count_pixels(const std::string& name, const Eigen::Vector2i& reach,
                   const std::function<bool(const Eigen::Vector3i&)>& holds) {
    const Eigen::Vector2i centre = screen.find(name).cast<int>();
    const std::vector<std::uint8_t> pixels = read_pixels();
    int count = 0;
    for (int y = centre.y() - reach.y(); y < centre.y() + reach.y(); ++y) {
      for (int x = centre.x() - reach.x(); x < centre.x() + reach.x(); ++x) {
        const std::uint8_t* rgb = &pixels.at(3 * ((kHeight - 1 - y) * kWidth + x));
        count += holds({rgb[0], rgb[1], rgb[2]}) ? 1 : 0;
      }
    }
    return count;
  }

  // Into the folder SINEW_SCREENSHOTS, if that is set, for people to judge.
  void photograph(const std::string& name) {
    const char* folder = std::getenv("SINEW_SCREENSHOTS");
    if (folder == nullptr) return;
    stbi_flip_vertically_on_write(1);
    stbi_write_png((std::filesystem::path(folder) / (name + ".png")).c_str(), kWidth, kHeight, 3,
                   read_pixels().data(), 0);
  }

  Screen screen;
  std::optional<client::DeskPanel> panel;
  bool has_wall = false;

 private:
  static void begin(const char* name, const ImVec2& corner, const ImVec2& size) {
    ImGui::SetNextWindowPos(corner);
    ImGui::SetNextWindowSize(size);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
    ImGui::PopStyleVar();
  }

  void paint() {
    const client::FeedState state = feed_->state();
    client::Window::begin_frame();
    begin("top", {0, 0}, {1080, 42});
    panel->show_record(state);
    ImGui::End();
    begin("side", {770, 42}, {310, 520});
    ImGui::BeginTabBar("tabs");
    for (const auto& [label, show] : {std::pair("Cameras", &client::DeskPanel::show_cameras),
                                      std::pair("Calibrate", &client::DeskPanel::show_calibration),
                                      std::pair("Cast", &client::DeskPanel::show_cast)}) {
      if (!client::tab(label)) continue;
      std::invoke(show, *panel, state);
      ImGui::EndTabItem();
    }
    ImGui::EndTabBar();
    ImGui::End();
    has_wall = panel->show_wall({0, 42}, {770, 520});
    glClear(GL_COLOR_BUFFER_BIT);
    client::Window::draw_widgets();
  }

  void draw() {
    paint();
    screen.window().present();
    std::this_thread::sleep_for(30ms);
  }

  std::vector<std::uint8_t> read_pixels() {
    paint();
    std::vector<std::uint8_t> pixels(3 * kWidth * kHeight);
    glReadPixels(0, 0, kWidth, kHeight, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
    return pixels;
  }

  std::optional<client::StreamFeed> feed_;
};

TEST_F(DeskClicks, SetAVolumeUpAndRecord) {
  serve_cameras(false);
  open_panel();
  const std::string third = truth.rig.cameras[2].name;
  screen.click("camera " + third);
  ASSERT_TRUE(shows("image of " + third));
  const Vec2 slider = screen.find("Threshold");
  screen.drag(slider - Vec2(40, 0), slider - Vec2(20, 0));
  ASSERT_TRUE(screen.shows([&] { return desk().cameras(2).threshold().value() > 70; }));
  EXPECT_NEAR(read_rig(rig_file, RigNeeds::kLenses).cameras[2].threshold.value(), 85, 15);
  EXPECT_TRUE(desk().cameras(0).threshold_is_automatic());
  click_until("Auto", [&] { return desk().cameras(2).threshold_is_automatic(); });
  screen.click("Move all cameras alike");
  click_until("Exposure", [&] { return desk().cameras(5).exposure_s().value() != 0.001; });
  EXPECT_FALSE(has_wall);

  screen.click("Calibrate");
  screen.find("Learn masks");
  photograph("steps");
  click_for("Learn masks", "Discard");
  ASSERT_TRUE(shows("verdict good"));
  EXPECT_TRUE(has_wall);
  photograph("masks");
  click_for("Apply to rig", "Learn masks");
  EXPECT_FALSE(has_wall);
  EXPECT_EQ(read_rig(rig_file, RigNeeds::kLenses).cameras[4].masks.size(), 1);

  in_volume = &waving;
  click_for("Start the sweep", "desk error");
  photograph("error");
  fill("wand markers", "0, 160, 500");
  click_for("Start the sweep", "Finish and solve");
  const auto green = [&] {
    return count_pixels("tile of " + third, {100, 50}, [](const Eigen::Vector3i& rgb) {
      return rgb.y() > rgb.x() + 25 && rgb.y() > rgb.z();
    });
  };
  const int green_at_first = green();
  desk_when([&](const v1::Desk& now) { return is_swept(now); });
  EXPECT_TRUE(screen.shows([&] { return green() > green_at_first; }));
  photograph("sweep");
  screen.click("Finish and solve");
  ASSERT_TRUE(shows("verdict good"));
  photograph("verdict");
  click_for("Apply to rig", "Find the floor");

  in_volume = &l_frame;
  fill("L-frame arms", "600 400");
  click_for("Find the floor", "Discard");
  ASSERT_TRUE(shows("verdict good"));
  photograph("floor");
  click_for("Apply to rig", "Find the floor");
  EXPECT_LT(worst_camera_residual_m(), 0.01);

  fill("take name", "a/b");
  click_for("● Record", "desk error");
  fill("take name", "50%s##1");
  click_for("● Record", "recording 50%s##1");
  screen.click("Mark");
  screen.click("Cameras");
  photograph("recording");
  click_for("■ Stop", "take name");
  const std::vector<v1::Remark> remarks =
      TakeFile(options.takes.folder / "50%s##1.sinew").remarks();
  EXPECT_EQ(std::ranges::count(remarks, "mark", &v1::Remark::kind), 1);
}

TEST_F(DeskClicks, ShowTheImagesLarge) {
  in_volume = &walking;
  serve_cameras(false);
  open_panel();
  const std::string last = truth.rig.cameras[5].name;
  screen.click("All images");
  screen.click("tile of " + last);
  ASSERT_TRUE(shows("image of " + truth.rig.cameras[0].name));
  photograph("wall");
  screen.click("tile of " + last);
  ASSERT_TRUE(
      screen.shows([&] { return !client::landmark("tile of " + truth.rig.cameras[0].name); }));
  in_volume = &empty;
  const auto is_white = [](const Eigen::Vector3i& rgb) { return rgb.minCoeff() > 160; };
  // The glint is 440 of 1280 pixels left of the middle, in an image that is 746 wide.
  EXPECT_TRUE(
      screen.shows([&] { return count_pixels("tile of " + last, {245, 180}, is_white) == 0; }));
  EXPECT_GT(count_pixels("tile of " + last, {265, 180}, is_white), 0);
  photograph("one");
  screen.click("Back to 3D");
  EXPECT_FALSE(has_wall);
}

TEST_F(DeskClicks, AddAnActorAndAProp) {
  serve_points();
  open_panel();
  ASSERT_TRUE(shows("no cameras"));
  screen.click("Cast");
  ASSERT_TRUE(shows("actor1 is tracked"));
  photograph("stranger");
  fill("name of actor1", "Ada");
  click_for("save actor1", "remove Ada");
  EXPECT_TRUE(exists(options.takes.folder / "actors/Ada.toml"));
  screen.click("character of Ada");
  screen.click("sprinter");
  Spectator(link).until([](const v1::Update& update) {
    return update.has_scene() && update.scene().actors(0).character_file().ends_with("sprinter");
  });

  panel->selection = box;
  fill("name of the prop", "crate");
  click_for("Make", "crate is tracked");
  photograph("cast");
  click_until("remove crate", [&] { return desk().cast().props().empty(); });
  click_for("Add a saved prop", "crate");
  screen.click("crate");
  EXPECT_TRUE(shows("crate is tracked"));
}

TEST_F(DeskClicks, SayWhatIsMissing) {
  v1::Access access = full_access();
  options.takes.folder.clear();
  Tokens tokens(options.entrance.tokens = scratch / "tokens.toml");
  const std::string operator_token = tokens.add(access);
  access.clear_rights();
  access.add_rights("watch");
  const std::string watcher_token = tokens.add(access);
  serve_points();
  link.token = watcher_token;
  open_panel();
  EXPECT_TRUE(shows("desk trouble"));
  EXPECT_TRUE(shows("cannot record"));
  photograph("no_right");
  link.token = operator_token;
  open_panel();
  screen.click("Cast");
  EXPECT_TRUE(shows("props are fixed"));
  EXPECT_TRUE(shows("cannot record"));
  photograph("no_folder");
}

}  // namespace
}  // namespace sinew::test
