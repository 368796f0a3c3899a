#pragma once

#include <Eigen/Core>
#include <optional>
#include <string>

struct GLFWwindow;

namespace sinew::client {

// A window with a current OpenGL 3.3 context, and Dear ImGui on it.
class Window {
 public:
  // Throws std::runtime_error, with what to do, if there is no display or no such OpenGL.
  Window(const std::string& title, bool visible);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  // Whether OpenGL runs on the CPU.
  bool is_software() const { return is_software_; }
  // Each is told once.
  bool take_close_request();
  std::optional<std::string> take_dropped_file();
  // In pixels; zero while it is minimised.
  Eigen::Vector2i size() const;

  // Takes in the user's input, and starts ImGui's frame.
  static void begin_frame();
  // Draws ImGui's frame into the bound framebuffer.
  static void draw_widgets();
  void present();

 private:
  GLFWwindow* window_ = nullptr;
  bool is_software_ = false;
  std::optional<std::string> dropped_;
};

}  // namespace sinew::client
