#include "client/desktop/window.hpp"

// Epoxy must come before any other OpenGL header.
#include <epoxy/gl.h>

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <stdexcept>
#include <utility>

namespace sinew::client {
namespace {

[[noreturn]] void give_up(const std::string& problem, const std::string& advice) {
  const char* detail = nullptr;
  glfwGetError(&detail);
  const std::string cause = detail != nullptr ? std::string(" (") + detail + ")" : "";
  glfwTerminate();
  throw std::runtime_error(problem + cause + "; " + advice);
}

}  // namespace

Window::Window(const std::string& title, bool visible) {
  if (glfwInit() == GLFW_FALSE) {
    give_up("there is no display", "run it on a desktop or under xvfb-run, or use sinew watch");
  }
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
  window_ = glfwCreateWindow(1280, 720, title.c_str(), nullptr, nullptr);
  if (window_ == nullptr) {
    give_up("there is no OpenGL 3.3",
            "install a graphics driver, or Mesa (libgl1-mesa-dri) with LIBGL_ALWAYS_SOFTWARE=1");
  }
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  glfwSetWindowUserPointer(window_, this);
  glfwSetDropCallback(window_, [](GLFWwindow* window, int /*count*/, const char** paths) {
    static_cast<Window*>(glfwGetWindowUserPointer(window))->dropped_ = paths[0];
  });
  const std::string_view renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
  is_software_ = renderer.starts_with("llvmpipe") || renderer.starts_with("softpipe");

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window_, true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

bool Window::take_close_request() {
  const bool asked = glfwWindowShouldClose(window_) == GLFW_TRUE;
  glfwSetWindowShouldClose(window_, GLFW_FALSE);
  return asked;
}

std::optional<std::string> Window::take_dropped_file() {
  return std::exchange(dropped_, std::nullopt);
}

Eigen::Vector2i Window::size() const {
  Eigen::Vector2i size;
  glfwGetFramebufferSize(window_, &size.x(), &size.y());
  return size;
}

void Window::begin_frame() {
  glfwPollEvents();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
}

void Window::draw_widgets() {
  ImGui::Render();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Window::present() { glfwSwapBuffers(window_); }

}  // namespace sinew::client
