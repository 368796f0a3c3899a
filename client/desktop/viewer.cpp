#include "client/desktop/viewer.hpp"

#include <fmt/core.h>
#include <imgui.h>

#include "client/desktop/director.hpp"
#include "client/desktop/overlay.hpp"
#include "client/desktop/renderer.hpp"
#include "client/desktop/widgets.hpp"

namespace sinew::view {
namespace {

using namespace std::chrono_literals;

constexpr int kSmoothSamples = 4;
constexpr auto kShortestFrame = 7ms;
constexpr auto kShortestSoftwareFrame = 33ms;
constexpr auto kPatienceForAPose = 30s;

void steer(Director& director) {
  const ImGuiIO& input = ImGui::GetIO();
  // GLFW numbers the letter keys as ASCII does the capitals.
  if (ImGui::IsKeyPressed('F', false)) director.toggles.follow = !director.toggles.follow;
  if (ImGui::IsKeyPressed('R', false)) director.reset_view();
  if (input.WantCaptureMouse) return;
  director.orbit.zoom(input.MouseWheel);
  const Vec2 drag = Vec2(input.MouseDelta.x, input.MouseDelta.y) / input.DisplaySize.y;
  if (drag.isZero() || !drag.allFinite()) return;
  const auto held = [](int button) {
    return ImGui::IsMouseDragging(button, 0) && !ImGui::IsMouseClicked(button);
  };
  const bool left = held(ImGuiMouseButton_Left);
  if (held(ImGuiMouseButton_Right) || held(ImGuiMouseButton_Middle) || (left && input.KeyShift)) {
    director.orbit.pan(drag);
    director.toggles.follow = false;
  } else if (left) {
    director.orbit.turn(drag);
  }
}

// What it takes to draw a frame.
class Studio {
 public:
  Studio(Window& window, bool frugal)
      : window_(window), renderer_(frugal), canvas_(frugal ? 0 : kSmoothSamples) {
    set_style();
  }

  const Canvas& draw(const FeedState& feed) {
    Window::begin_frame();
    steer(director_);
    const Picture picture = director_.direct(feed, ImGui::GetIO().DeltaTime);
    show_labels(picture.labels, director_.orbit);
    show_overlay(feed, director_.toggles);
    renderer_.draw(picture, director_.orbit, canvas_, window_.size().cwiseMax(1));
    Window::draw_widgets();
    return canvas_;
  }

 private:
  Window& window_;
  Director director_;
  Renderer renderer_;
  Canvas canvas_;
};

FeedState wait_for_pose(const StreamFeed& feed, double at_s) {
  Clock::time_point waiting_since = Clock::now();
  while (true) {
    FeedState state = feed.state();
    if (state.frame && is_posed_by(*state.frame, at_s)) return state;
    if (!state.trouble.empty()) throw std::runtime_error(state.trouble);
    if (state.frame && state.frame->time_s < at_s) waiting_since = state.heard;
    if (Clock::now() - waiting_since > kPatienceForAPose) {
      throw std::runtime_error(
          fmt::format("no actor was found in {} s, so there is no screenshot; see what the server "
                      "sends with sinew watch",
                      kPatienceForAPose.count()));
    }
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace

void view_stream(Window& window, const ServerLink& address) {
  Studio studio(window, window.is_software());
  const StreamFeed feed(address);
  while (!window.is_closed()) {
    const Clock::time_point start = Clock::now();
    const FeedState state = feed.state();
    if (!state.scene && !state.trouble.empty()) throw std::runtime_error(state.trouble);
    studio.draw(state).copy_to_window();
    window.present();
    std::this_thread::sleep_until(start +
                                  (window.is_software() ? kShortestSoftwareFrame : kShortestFrame));
  }
}

void take_screenshot(Window& window, const ServerLink& address, double at_s,
                     const std::filesystem::path& png) {
  const StreamFeed feed(address, at_s);
  Studio studio(window, false);
  FeedState state = wait_for_pose(feed, at_s);
  // ImGui measures a panel in one frame and shows it in the next.
  studio.draw(state);
  // The feed was stopped on purpose, so the picture must not call it late.
  state.heard = Clock::now();
  studio.draw(state).save_png(png);
}

}  // namespace sinew::view
