#include "client/desktop/draw/canvas.hpp"

#include <stb_image_write.h>

#include <string>
#include <vector>

#include "formats/file.hpp"

namespace sinew::client {

constexpr int kChannels = 3;

Canvas::Canvas(int samples) : samples_(samples) {
  glGenFramebuffers(1, &sampled_);
  glGenRenderbuffers(1, &sampled_colour_);
  glGenRenderbuffers(1, &sampled_depth_);
  flat_ = sampled_;
  if (samples == 0) return;
  glGenFramebuffers(1, &flat_);
  glGenRenderbuffers(1, &flat_colour_);
}

void Canvas::begin(const Eigen::Vector2i& size) {
  const auto attach = [&](GLuint frame, GLuint buffer, int samples, GLenum format, GLenum role) {
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, size.x(), size.y());
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, role, GL_RENDERBUFFER, buffer);
  };
  if (size != size_) {
    size_ = size;
    attach(sampled_, sampled_colour_, samples_, GL_RGBA8, GL_COLOR_ATTACHMENT0);
    attach(sampled_, sampled_depth_, samples_, GL_DEPTH_COMPONENT24, GL_DEPTH_ATTACHMENT);
    if (flat_ != sampled_) attach(flat_, flat_colour_, 0, GL_RGBA8, GL_COLOR_ATTACHMENT0);
  }
  glBindFramebuffer(GL_FRAMEBUFFER, sampled_);
  glViewport(0, 0, size.x(), size.y());
}

void Canvas::resolve() const {
  if (flat_ != sampled_) copy(sampled_, flat_);
}

void Canvas::copy_to_window() const { copy(flat_, 0); }

void Canvas::copy(GLuint from, GLuint to) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
  glBlitFramebuffer(0, 0, size_.x(), size_.y(), 0, 0, size_.x(), size_.y(), GL_COLOR_BUFFER_BIT,
                    GL_NEAREST);
}

std::vector<unsigned char> Canvas::pixels() const {
  std::vector<unsigned char> pixels(kChannels * size_.prod());
  glBindFramebuffer(GL_READ_FRAMEBUFFER, flat_);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_.x(), size_.y(), GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  return pixels;
}

void Canvas::save_png(const std::filesystem::path& path) const {
  std::string png;
  const auto append = [](void* out, void* bytes, int count) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(bytes), count);
  };
  stbi_flip_vertically_on_write(1);
  if (stbi_write_png_to_func(append, &png, size_.x(), size_.y(), kChannels, pixels().data(), 0) ==
      0) {
    throw formats::FileError(path, "the picture cannot be encoded");
  }
  formats::write_file(path, png);
}

}  // namespace sinew::client
