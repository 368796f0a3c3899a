#pragma once

#include <epoxy/gl.h>

#include <span>

#include "client/desktop/draw/canvas.hpp"
#include "client/desktop/draw/characters.hpp"

namespace sinew::client {

// Draws pictures with OpenGL 3.3. It needs a current context.
class Renderer {
 public:
  // `frugal` uses coarser meshes, for a renderer that runs on the CPU.
  explicit Renderer(bool frugal);

  // The canvas has `density` pixels for each of the viewport's.
  void draw(const Picture& picture, Canvas& canvas, const Eigen::Vector2i& size,
            double density = 1);

 private:
  struct Mesh {
    GLuint layout = 0;
    GLsizei index_count = 0;
  };

  Mesh make_mesh(int segments, int rings_per_cap) const;
  void draw_shapes(const Mesh& mesh, std::span<const Shape> shapes) const;
  void draw_sparks(std::span<const Spark> sparks) const;
  void draw_plate(const Plate& plate);
  void cast_shadows(const Picture& picture, const Vec3& to_light, const Vec3& square);

  GLuint lit_, caster_, lit_skin_, skin_caster_, floor_, shadow_, spark_, plate_;
  int shadow_texels_;
  CharacterDrawer figures_;
  GLuint instances_ = 0;
  GLuint shadow_texture_ = 0, shadow_frame_ = 0;
  GLuint spark_layout_ = 0;
  GLuint no_vertices_ = 0;
  GLuint plate_layout_ = 0, plate_texture_ = 0;
  // That which the texture holds.
  std::shared_ptr<const media::RgbImage> plate_image_;
  Mesh fine_, coarse_;
};

}  // namespace sinew::client
