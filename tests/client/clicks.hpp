#pragma once

#include <gmock/gmock.h>

#include "client/desktop/viewer.hpp"
#include "tests/client/screen.hpp"

namespace sinew::test {

// The viewer in a real window, on a real server.
class Clicks : public testing::Test {
 protected:
  // The test program is not beside the server's.
  Clicks() { setenv("PATH", (std::string(SINEW_BIN_DIR ":") + std::getenv("PATH")).c_str(), 1); }

  void show(std::unique_ptr<client::Session> opened) {
    viewer_.emplace(screen_.window(), std::move(opened), true);
    screen_.draw = [this] { canvas_ = &viewer_->draw(); };
    ASSERT_TRUE(
        screen_.shows([&] { return session().feed().frame && !session().looks().is_loading(); }));
  }
  // Paused at that time.
  void open(const std::filesystem::path& file, double at_s, const std::string& character = {}) {
    show(client::open_file(file, character, at_s));
  }

  client::Session& session() { return viewer_->session(); }
  const v1::Document& document() { return *session().document(); }
  void settle() {
    ASSERT_TRUE(screen_.shows([&] {
      return !session().is_changing() && session().feed().playback->take() == document().take();
    }));
    EXPECT_THAT(session().complaint(), testing::AnyOf("", testing::StartsWith("Exported")));
  }
  std::string saved() {
    settle();
    screen_.click("Save");
    settle();
    return contents(document().saves_to());
  }
  void click_all(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      screen_.click(name);
      if (session().document() != nullptr) settle();
    }
  }

  // For a person to judge, where SINEW_SCREENSHOTS names a folder.
  void keep_picture(const std::string& name) {
    const char* folder = std::getenv("SINEW_SCREENSHOTS");
    if (folder == nullptr) return;
    for (int i = 0; i < 20; ++i) screen_.draw();
    canvas_->save_png(std::filesystem::path(folder) / (name + ".png"));
  }

  static Vec3 place_of(std::span<const client::Pick> picks, const std::string& name) {
    return std::ranges::find(picks, name, &client::Pick::name)->position;
  }

  Scratch scratch_;
  Screen screen_;
  std::optional<client::Viewer> viewer_;
  const client::Canvas* canvas_ = nullptr;
};

}  // namespace sinew::test
