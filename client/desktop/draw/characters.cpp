#include "client/desktop/draw/characters.hpp"

#include "client/desktop/draw/gl_tools.hpp"

namespace sinew::client {
namespace {

GLuint new_texture(const Look::Image& image) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               image.rgba.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  return texture;
}

// Says whether any morph moves it.
bool upload_morphed(const Look::Surface& surface, const std::map<std::string, float>& weights,
                    bool was_morphed) {
  const auto moves = [&](const auto& weight) {
    return weight.second != 0 && surface.morphs.contains(weight.first);
  };
  const bool is_morphed = std::ranges::any_of(weights, moves);
  if (!is_morphed && !was_morphed) return false;
  std::vector<Look::Vertex> vertices = surface.vertices;
  for (const auto& weight : weights) {
    if (!moves(weight)) continue;
    for (const auto& [vertex, move] : surface.morphs.at(weight.first))
      Eigen::Vector3f::Map(vertices[vertex].position.data()) += weight.second * move;
  }
  glBufferData(GL_ARRAY_BUFFER, vertices.size() * sizeof(Look::Vertex), vertices.data(),
               GL_STREAM_DRAW);
  return is_morphed;
}

}  // namespace

CharacterDrawer::CharacterDrawer() : white_(new_texture({})) {
  glGenTextures(1, &joints_);
  glBindTexture(GL_TEXTURE_2D, joints_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
}

CharacterDrawer::Upload& CharacterDrawer::upload_of(const std::shared_ptr<const Look>& look) {
  const auto [entry, is_new] = uploads_.try_emplace(look);
  Upload& upload = entry->second;
  if (!is_new) return upload;
  std::ranges::transform(look->images, std::back_inserter(upload.textures), new_texture);
  for (const Look::Surface& surface : look->surfaces) {
    Surface& made = upload.surfaces.emplace_back();
    glGenVertexArrays(1, &made.layout);
    glBindVertexArray(made.layout);
    made.indices = fill_new_buffer(GL_ELEMENT_ARRAY_BUFFER, surface.triangles);
    made.vertices = fill_new_buffer(GL_ARRAY_BUFFER, surface.vertices);
    describe_attributes<Look::Vertex>(0, {3, 3, 2, 4, 4, 4}, 0);
  }
  return upload;
}

void CharacterDrawer::forget_unused() {
  std::erase_if(uploads_, [](const auto& entry) {
    if (entry.first.use_count() > 1) return false;
    glDeleteTextures(entry.second.textures.size(), entry.second.textures.data());
    for (const Surface& surface : entry.second.surfaces) {
      glDeleteVertexArrays(1, &surface.layout);
      glDeleteBuffers(2, std::array{surface.vertices, surface.indices}.data());
    }
    return true;
  });
}

void CharacterDrawer::draw(GLuint program, const std::vector<PosedCharacter>& figures) {
  forget_unused();
  glUniform1i(glGetUniformLocation(program, "joints"), 1);
  // Cloth and hair are seen from both sides.
  glDisable(GL_CULL_FACE);
  for (const PosedCharacter& figure : figures) {
    Upload& upload = upload_of(figure.look);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, joints_);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, 3, figure.joints.size(), 0, GL_RGBA, GL_FLOAT,
                 figure.joints.data());
    glActiveTexture(GL_TEXTURE0);
    glUniform4f(glGetUniformLocation(program, "tint"), figure.tint.x(), figure.tint.y(),
                figure.tint.z(), figure.greyness);
    for (std::size_t s = 0; s < upload.surfaces.size(); ++s) {
      const Look::Surface& surface = figure.look->surfaces[s];
      Surface& made = upload.surfaces[s];
      glBindVertexArray(made.layout);
      glBindBuffer(GL_ARRAY_BUFFER, made.vertices);
      made.is_morphed = upload_morphed(surface, figure.morphs, made.is_morphed);
      glBindTexture(GL_TEXTURE_2D, surface.image ? upload.textures[*surface.image] : white_);
      glDrawElements(GL_TRIANGLES, 3 * surface.triangles.size(), GL_UNSIGNED_INT, nullptr);
    }
  }
  glEnable(GL_CULL_FACE);
}

}  // namespace sinew::client
