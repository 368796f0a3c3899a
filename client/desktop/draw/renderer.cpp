#include "client/desktop/draw/renderer.hpp"

#include <cstddef>
#include <stdexcept>

#include <fmt/core.h>

#include "client/desktop/draw/gl_tools.hpp"
#include "client/desktop/draw/shaders.hpp"
#include "core/math/rotation.hpp"

namespace sinew::client {
namespace {

constexpr std::size_t kMostLights = 8;
const Vec3 kBackdropColour(0.075, 0.083, 0.105);

GLuint link_program(const char* vertex, const std::string& fragment) {
  const GLuint program = glCreateProgram();
  for (const auto& [kind, body] :
       {std::pair(GL_VERTEX_SHADER, vertex), std::pair(GL_FRAGMENT_SHADER, fragment.c_str())}) {
    const GLuint shader = glCreateShader(kind);
    const std::array sources{shaders::kShared, body};
    glShaderSource(shader, sources.size(), sources.data(), nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  GLint linked = 0;
  glGetProgramiv(program, GL_LINK_STATUS, &linked);
  if (linked != 0) return program;
  std::array<char, 200> log{};
  glGetProgramInfoLog(program, log.size(), nullptr, log.data());
  throw std::runtime_error(std::string("the OpenGL driver refused a shader: ") + log.data());
}

void set_uniform(GLuint program, const char* name, const Vec3& value) {
  glUniform3f(glGetUniformLocation(program, name), value.x(), value.y(), value.z());
}

void use_program(GLuint program, const Eigen::Matrix4d& clip_from_world) {
  const Eigen::Matrix4f floats = clip_from_world.cast<float>();
  glUseProgram(program);
  glUniformMatrix4fv(glGetUniformLocation(program, "clip_from_world"), 1, GL_FALSE, floats.data());
}

// The brightest.
void set_lights(GLuint program, std::vector<Lamp> lamps) {
  std::ranges::sort(lamps, std::greater(), [](const Lamp& lamp) { return lamp.light.sum(); });
  lamps.resize(std::min(lamps.size(), kMostLights));
  glUniform1i(glGetUniformLocation(program, "lamp_count"), lamps.size());
  for (std::size_t i = 0; i < lamps.size(); ++i) {
    set_uniform(program, ("lamp_places[" + std::to_string(i) + "]").c_str(), lamps[i].position);
    set_uniform(program, ("lamp_lights[" + std::to_string(i) + "]").c_str(), lamps[i].light);
  }
}

// The square of floor that the figures' shadows fall on: x, z and half width.
Vec3 shadow_square(const Picture& picture, const Vec3& to_light) {
  const Vec3 hips = picture.subjects.center();
  const Vec3 centre = hips - to_light * hips.y() / to_light.y();
  return {centre.x(), centre.z(), 1.6 + picture.subjects.sizes().maxCoeff() / 2};
}

}  // namespace

Renderer::Renderer(bool frugal)
    : lit_(link_program(shaders::kShapeVertex,
                        fmt::format("{}{}", shaders::kShading, shaders::kLitFragment))),
      caster_(link_program(shaders::kShapeVertex, shaders::kCasterFragment)),
      lit_skin_(link_program(shaders::kSkinVertex,
                             fmt::format("{}{}", shaders::kShading, shaders::kSkinFragment))),
      skin_caster_(link_program(shaders::kSkinVertex, shaders::kCasterFragment)),
      floor_(link_program(shaders::kSquareVertex, shaders::kFloorFragment)),
      shadow_(link_program(shaders::kSquareVertex, shaders::kShadowFragment)),
      spark_(link_program(shaders::kSparkVertex, shaders::kSparkFragment)),
      plate_(link_program(shaders::kPlateVertex, shaders::kPlateFragment)),
      shadow_texels_(frugal ? 384 : 1024) {
  glGenBuffers(1, &instances_);
  glGenVertexArrays(1, &no_vertices_);
  fine_ = frugal ? make_mesh(14, 4) : make_mesh(40, 10);
  coarse_ = frugal ? make_mesh(7, 2) : make_mesh(20, 5);

  glGenVertexArrays(1, &spark_layout_);
  glBindVertexArray(spark_layout_);
  glBindBuffer(GL_ARRAY_BUFFER, instances_);
  describe_attributes<Spark>(0, {4, 4}, 1);

  glGenVertexArrays(1, &plate_layout_);
  glBindVertexArray(plate_layout_);
  describe_attributes<std::array<float, 4>>(0, {4}, 0);
  glGenTextures(1, &plate_texture_);

  glGenTextures(1, &shadow_texture_);
  glBindTexture(GL_TEXTURE_2D, shadow_texture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, shadow_texels_, shadow_texels_, 0, GL_RGBA,
               GL_UNSIGNED_BYTE, nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glGenFramebuffers(1, &shadow_frame_);
  glBindFramebuffer(GL_FRAMEBUFFER, shadow_frame_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, shadow_texture_, 0);
}

// Rings run from the first cap's pole to its seam, then from the second cap's seam to its pole.
Renderer::Mesh Renderer::make_mesh(int segments, int rings_per_cap) const {
  std::vector<float> vertices;
  std::vector<GLushort> indices;
  const int last_ring = 2 * rings_per_cap + 1;
  for (int ring = 0; ring <= last_ring; ++ring) {
    const float from_pole = static_cast<float>(std::min(ring, last_ring - ring)) / rings_per_cap;
    for (int segment = 0; segment < segments; ++segment) {
      const float angle = 2 * kPi * segment / segments;
      vertices.insert(vertices.end(), {std::cos(angle), std::sin(angle), from_pole,
                                       ring > rings_per_cap ? 1.0F : 0.0F});
      const int here = ring * segments + segment;
      const int next = ring * segments + (segment + 1) % segments;
      if (ring == last_ring) continue;
      for (const int index :
           {here, next, next + segments, here, next + segments, here + segments}) {
        indices.push_back(index);
      }
    }
  }
  Mesh mesh{.index_count = static_cast<GLsizei>(indices.size())};
  glGenVertexArrays(1, &mesh.layout);
  glBindVertexArray(mesh.layout);
  fill_new_buffer(GL_ELEMENT_ARRAY_BUFFER, indices);
  fill_new_buffer(GL_ARRAY_BUFFER, vertices);
  glEnableVertexAttribArray(0);
  glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, nullptr);

  glBindBuffer(GL_ARRAY_BUFFER, instances_);
  describe_attributes<Shape>(1, {4, 4, 3, 3, 3, 3, 4}, 1);
  return mesh;
}

void Renderer::draw_shapes(const Mesh& mesh, std::span<const Shape> shapes) const {
  if (shapes.empty()) return;
  glBindVertexArray(mesh.layout);
  glBindBuffer(GL_ARRAY_BUFFER, instances_);
  glBufferData(GL_ARRAY_BUFFER, shapes.size_bytes(), shapes.data(), GL_STREAM_DRAW);
  glDrawElementsInstanced(GL_TRIANGLES, mesh.index_count, GL_UNSIGNED_SHORT, nullptr,
                          shapes.size());
}

void Renderer::draw_sparks(std::span<const Spark> sparks) const {
  if (sparks.empty()) return;
  glBindVertexArray(spark_layout_);
  glBindBuffer(GL_ARRAY_BUFFER, instances_);
  glBufferData(GL_ARRAY_BUFFER, sparks.size_bytes(), sparks.data(), GL_STREAM_DRAW);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
  glDepthMask(GL_FALSE);
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, sparks.size());
  glDepthMask(GL_TRUE);
  glDisable(GL_BLEND);
}

void Renderer::cast_shadows(const Picture& picture, const Vec3& to_light, const Vec3& square) {
  // Each point slides along the light to the floor.
  Eigen::Matrix4d square_from_world;
  square_from_world << 1, -to_light.x() / to_light.y(), 0, -square.x(),  //
      0, -to_light.z() / to_light.y(), 1, -square.y(),                   //
      0, 0, 0, 0,                                                        //
      0, 0, 0, square.z();
  glBindFramebuffer(GL_FRAMEBUFFER, shadow_frame_);
  glViewport(0, 0, shadow_texels_, shadow_texels_);
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glBlendEquation(GL_MAX);
  use_program(caster_, square_from_world);
  draw_shapes(coarse_, picture.bodies);
  draw_shapes(coarse_, picture.bones);
  use_program(skin_caster_, square_from_world);
  figures_.draw(skin_caster_, picture.figures);
  glBlendEquation(GL_FUNC_ADD);
  glDisable(GL_BLEND);
}

void Renderer::draw_plate(const Plate& plate) {
  glBindTexture(GL_TEXTURE_2D, plate_texture_);
  if (std::exchange(plate_image_, plate.image) != plate.image) {
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
      glTexParameteri(GL_TEXTURE_2D, axis, GL_CLAMP_TO_EDGE);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, plate.image->width, plate.image->height, 0, GL_RGB,
                 GL_UNSIGNED_BYTE, plate.image->pixels.data());
  }
  glUseProgram(plate_);
  glBindVertexArray(plate_layout_);
  glBindBuffer(GL_ARRAY_BUFFER, instances_);
  glBufferData(GL_ARRAY_BUFFER, std::span(plate.corners).size_bytes(), plate.corners.data(),
               GL_STREAM_DRAW);
  glDrawArrays(GL_TRIANGLES, 0, std::ssize(plate.corners));
}

void Renderer::draw(const Picture& picture, Canvas& canvas, const Eigen::Vector2i& size,
                    double density) {
  const Rigid3& eye = picture.eye.world_from_eye;
  // The light goes round with the eye, so the side that is looked at is always modelled.
  const Vec3 right = eye.rotation * Vec3::UnitX();
  const Vec3 to_light =
      about(Vec3::UnitY(), std::atan2(-right.z(), right.x())) * Vec3(-0.5, 0.8, 0.45).normalized();
  const bool has_backplate = picture.plate && picture.plate->is_behind;
  const bool has_shadows = !picture.subjects.isEmpty() && !has_backplate;
  glEnable(GL_CULL_FACE);
  if (has_shadows) cast_shadows(picture, to_light, shadow_square(picture, to_light));

  canvas.begin(size);
  const Eigen::Matrix4d clip_from_world = picture.eye.clip_from_world();
  const auto& [corner, extent] = picture.eye.viewport;
  glViewport(density * corner.x(), size.y() - density * (corner.y() + extent.y()),
             density * extent.x(), density * extent.y());
  glClearColor(kBackdropColour.x(), kBackdropColour.y(), kBackdropColour.z(), 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  // The floor has no depth, so it hides nothing that a take has below it.
  glBindVertexArray(no_vertices_);
  use_program(floor_, clip_from_world);
  set_uniform(floor_, "backdrop", kBackdropColour);
  set_uniform(
      floor_, "square",
      {picture.centre.x(), picture.centre.z(), 7 + (eye.translation - picture.centre).norm()});
  set_lights(floor_, picture.lights);
  has_backplate ? draw_plate(*picture.plate) : glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  if (has_shadows) {
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glBindTexture(GL_TEXTURE_2D, shadow_texture_);
    use_program(shadow_, clip_from_world);
    set_uniform(shadow_, "square", shadow_square(picture, to_light));
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisable(GL_BLEND);
  }

  const auto light_with = [&](GLuint program) {
    use_program(program, clip_from_world);
    set_uniform(program, "eye", eye.translation);
    set_lights(program, picture.lights);
    set_uniform(program, "to_light", to_light);
  };
  light_with(lit_);
  draw_shapes(fine_, picture.patches);
  glEnable(GL_DEPTH_TEST);
  draw_shapes(fine_, picture.bodies);
  draw_shapes(coarse_, picture.bones);
  draw_shapes(coarse_, picture.details);
  light_with(lit_skin_);
  figures_.draw(lit_skin_, picture.figures);
  use_program(spark_, clip_from_world);
  set_uniform(spark_, "right", right);
  set_uniform(spark_, "up", eye.rotation * Vec3::UnitY());
  draw_sparks(picture.sparks);
  glDisable(GL_DEPTH_TEST);
  if (picture.plate && !has_backplate) draw_plate(*picture.plate);
  canvas.resolve();
}

}  // namespace sinew::client
