#include "server/document/work.hpp"

namespace sinew::server {

pipeline::RecipeHooks hooks_showing(const Character& character) {
  auto file = std::make_shared<const formats::CharacterFile>(
      formats::CharacterFile{.character = character});
  return {.character = [file](const std::string& /*name*/) { return file; }};
}

}  // namespace sinew::server
