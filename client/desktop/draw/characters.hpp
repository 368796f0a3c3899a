#pragma once

#include <epoxy/gl.h>

#include "client/desktop/picture.hpp"

namespace sinew::client {

// Keeps looks on the GPU while they exist, and draws them skinned.
class CharacterDrawer {
 public:
  CharacterDrawer();

  // With a program that has the skin's vertex shader.
  void draw(GLuint program, const std::vector<PosedCharacter>& figures);

 private:
  struct Surface {
    GLuint layout = 0, vertices = 0, indices = 0;
    bool is_morphed = false;
  };
  struct Upload {
    std::vector<Surface> surfaces;
    std::vector<GLuint> textures;
  };

  Upload& upload_of(const std::shared_ptr<const Look>& look);
  void forget_unused();

  GLuint white_, joints_ = 0;
  std::map<std::shared_ptr<const Look>, Upload> uploads_;
};

}  // namespace sinew::client
