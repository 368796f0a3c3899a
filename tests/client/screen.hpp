#pragma once

#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "client/desktop/widgets.hpp"
#include "client/desktop/window.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {

// A window on an X server of its own, which is worked with that server's mouse and keyboard.
class Screen {
 public:
  Screen() {
    setenv("DISPLAY", (":" + server_.first_line()).c_str(), 1);
    window_.emplace("test", true);
    client::set_style();
  }
  ~Screen() {
    window_.reset();
    server_.signal(SIGTERM);
    server_.wait();
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  client::Window& window() { return *window_; }

  // Draws one whole frame.
  std::function<void()> draw;

  // Draws until it holds, for up to a minute.
  bool shows(const std::function<bool()>& holds) const {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    for (draw(); !holds(); draw()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
  }
  // Where a landmark is, once it is there and has stopped moving.
  Vec2 find(const std::string& name) const {
    std::optional<Vec2> was;
    if (!shows([&] { return std::exchange(was, client::landmark(name)) == was && was; }))
      throw std::runtime_error("the viewer shows no " + name);
    return *was;
  }

  void point_at(const Vec2& pixel) const {
    act({"mousemove", std::to_string(std::lround(pixel.x())),
         std::to_string(std::lround(pixel.y()))});
  }
  void drag(const Vec2& from, const Vec2& to) const {
    point_at(from);
    act({"mousedown", "1"});
    if (from != to) point_at((from + to) / 2);
    if (from != to) point_at(to);
    act({"mouseup", "1"});
  }
  void click(const Vec2& pixel) const { drag(pixel, pixel); }
  void click(const std::string& name) const { click(find(name)); }
  void type(const std::string& text) const { act({"type", "--", text}); }
  void press(const std::string& key) const {
    act({"keydown", key});
    act({"keyup", key});
  }

 private:
  void act(std::vector<std::string> words) const {
    words.insert(words.begin(), "xdotool");
    const Outcome outcome = Process(words).wait();
    if (outcome.status != 0) throw std::runtime_error("xdotool failed: " + outcome.err);
    draw();
    draw();
  }

  Process server_{
      {"Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"}};
  std::optional<client::Window> window_;
};

}  // namespace sinew::test
