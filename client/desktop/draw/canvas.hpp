#pragma once

#include <epoxy/gl.h>

#include <Eigen/Core>
#include <filesystem>
#include <vector>

namespace sinew::client {

// An image to draw in, off the screen, so that it can be saved whatever covers the window. Like all
// OpenGL objects here, its own are freed with the context.
class Canvas {
 public:
  // With 0 samples, edges are not smoothed.
  explicit Canvas(int samples);

  // Directs drawing here.
  void begin(const Eigen::Vector2i& size);
  // Merges the samples. What is drawn after this goes on top, with no depth.
  void resolve() const;

  void copy_to_window() const;
  // Rows of red, green and blue, from the bottom.
  std::vector<unsigned char> pixels() const;
  // The file is written whole or not at all.
  void save_png(const std::filesystem::path& path) const;

 private:
  void copy(GLuint from, GLuint to) const;

  int samples_;
  Eigen::Vector2i size_ = Eigen::Vector2i::Zero();
  GLuint sampled_ = 0, sampled_colour_ = 0, sampled_depth_ = 0;
  // The same as the sampled ones if there are no samples.
  GLuint flat_ = 0, flat_colour_ = 0;
};

}  // namespace sinew::client
