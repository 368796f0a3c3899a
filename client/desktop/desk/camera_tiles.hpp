#pragma once

#include <map>
#include <optional>

#include "client/desktop/desk/desk_link.hpp"
#include "core/math/types.hpp"

namespace sinew::client {

Vec3 health_colour(const v1::DeskCamera& camera);
// "60 Hz · 41 blobs", without those that are masked.
std::string camera_figures(const v1::DeskCamera& camera);
// Of the image that the wand has been in.
double covered_share(const v1::ProcedureCamera& camera);
// To ask for, for a tile that wide.
int preview_width_for(double tile_width);

// Draws cameras' images with their blobs, masks and coverage. Its textures are freed with the
// context.
class CameraTiles {
 public:
  // As a button at the cursor of the current window.
  bool show(const DeskLink::View& view, int camera, const Vec2& size, bool outlined);
  // Straight after show(). A drag on that tile draws a mask, and a right click removes one.
  static std::optional<v1::DeskCommand> edit_masks(const v1::DeskCamera& camera);

 private:
  struct Texture {
    unsigned id = 0;
    std::shared_ptr<const PreviewPixels> pixels;
  };

  unsigned texture_of(int camera, const std::shared_ptr<const PreviewPixels>& pixels);

  std::map<int, Texture> textures_;
};

}  // namespace sinew::client
