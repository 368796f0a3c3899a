#include "client/desktop/renderer.hpp"

#include <cstddef>
#include <stdexcept>

#include "client/desktop/shaders.hpp"
#include "core/math/rotation.hpp"

namespace sinew::view {
namespace {

constexpr int kShadowTexels = 384;
const Vec3 kBackdropColour(0.075, 0.083, 0.105);

GLuint link_program(const char* vertex, const char* fragment) {
  const GLuint program = glCreateProgram();
  for (const auto& [kind, body] :
       {std::pair(GL_VERTEX_SHADER, vertex), std::pair(GL_FRAGMENT_SHADER, fragment)}) {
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

template <class T>
void fill_new_buffer(GLenum role, const std::vector<T>& values) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(role, buffer);
  glBufferData(role, values.size() * sizeof(T), values.data(), GL_STATIC_DRAW);
}

// The square of floor that the figures' shadows fall on: x, z and half width.
Vec3 shadow_square(const Picture& picture, const Vec3& to_light) {
  const Vec3 hips = picture.subjects.center();
  const Vec3 centre = hips - to_light * hips.y() / to_light.y();
  return {centre.x(), centre.z(), 1.6 + picture.subjects.sizes().maxCoeff() / 2};
}

}  // namespace

Renderer::Renderer(bool frugal)
    : lit_(link_program(shaders::kShapeVertex, shaders::kLitFragment)),
      caster_(link_program(shaders::kShapeVertex, shaders::kCasterFragment)),
      floor_(link_program(shaders::kSquareVertex, shaders::kFloorFragment)),
      shadow_(link_program(shaders::kSquareVertex, shaders::kShadowFragment)) {
  glGenBuffers(1, &instances_);
  glGenVertexArrays(1, &no_vertices_);
  fine_ = frugal ? make_mesh(14, 4) : make_mesh(40, 10);
  coarse_ = frugal ? make_mesh(7, 2) : make_mesh(20, 5);

  glGenTextures(1, &shadow_texture_);
  glBindTexture(GL_TEXTURE_2D, shadow_texture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, kShadowTexels, kShadowTexels, 0, GL_RGBA,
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
  GLuint location = 1;
  std::size_t offset = 0;
  for (const int floats : {4, 4, 3, 3, 3, 3, 4}) {
    glEnableVertexAttribArray(location);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
    const auto* start = reinterpret_cast<const void*>(offset);
    glVertexAttribPointer(location, floats, GL_FLOAT, GL_FALSE, sizeof(Shape), start);
    glVertexAttribDivisor(location++, 1);
    offset += floats * sizeof(float);
  }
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

void Renderer::cast_shadows(const Picture& picture, const Vec3& to_light,
                            const Vec3& square) const {
  // Each point slides along the light to the floor.
  Eigen::Matrix4d square_from_world;
  square_from_world << 1, -to_light.x() / to_light.y(), 0, -square.x(),  //
      0, -to_light.z() / to_light.y(), 1, -square.y(),                   //
      0, 0, 0, 0,                                                        //
      0, 0, 0, square.z();
  glBindFramebuffer(GL_FRAMEBUFFER, shadow_frame_);
  glViewport(0, 0, kShadowTexels, kShadowTexels);
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT);
  glEnable(GL_BLEND);
  glBlendEquation(GL_MAX);
  use_program(caster_, square_from_world);
  draw_shapes(coarse_, picture.bodies);
  draw_shapes(coarse_, picture.bones);
  glBlendEquation(GL_FUNC_ADD);
  glDisable(GL_BLEND);
}

void Renderer::draw(const Picture& picture, const Orbit& orbit, Canvas& canvas,
                    const Eigen::Vector2i& size) const {
  // The light goes round with the eye, so the side that is looked at is always modelled.
  const Vec3 to_light = about(Vec3::UnitY(), orbit.yaw) * Vec3(-0.5, 0.8, 0.45).normalized();
  const bool has_shadows = !picture.subjects.isEmpty();
  glEnable(GL_CULL_FACE);
  if (has_shadows) cast_shadows(picture, to_light, shadow_square(picture, to_light));

  canvas.begin(size);
  const Eigen::Matrix4d clip_from_world = orbit.clip_from_world(size.cast<double>());
  glClearColor(kBackdropColour.x(), kBackdropColour.y(), kBackdropColour.z(), 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  // The floor has no depth, so it hides nothing that a take has below it.
  glBindVertexArray(no_vertices_);
  use_program(floor_, clip_from_world);
  set_uniform(floor_, "backdrop", kBackdropColour);
  set_uniform(floor_, "square", {orbit.target.x(), orbit.target.z(), 7 + orbit.distance_m});
  glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  if (has_shadows) {
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glBindTexture(GL_TEXTURE_2D, shadow_texture_);
    use_program(shadow_, clip_from_world);
    set_uniform(shadow_, "square", shadow_square(picture, to_light));
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    glDisable(GL_BLEND);
  }

  use_program(lit_, clip_from_world);
  set_uniform(lit_, "eye", orbit.eye());
  set_uniform(lit_, "to_light", to_light);
  draw_shapes(fine_, picture.patches);
  glEnable(GL_DEPTH_TEST);
  draw_shapes(fine_, picture.bodies);
  draw_shapes(coarse_, picture.bones);
  draw_shapes(coarse_, picture.details);
  glDisable(GL_DEPTH_TEST);
  canvas.resolve();
}

}  // namespace sinew::view
