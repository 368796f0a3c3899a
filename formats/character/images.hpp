#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/types.hpp"

namespace sinew::formats {

Vec3 linear_from_srgb(const Vec3& colour);
Vec3 srgb_from_linear(const Vec3& colour);

// By its first bytes, as in "image/png". Empty for a kind that glTF does not hold.
std::string image_mime_type(std::string_view bytes);

// A decoded PNG, JPEG, TGA, BMP, GIF or PSD file.
class TextureImage {
 public:
  // Nothing for a file that is none of these, is broken or is over 8192 pixels a side.
  static std::optional<TextureImage> decode(std::string_view bytes);

  // sRGB. The image repeats.
  Vec3 colour_at(const Eigen::Vector2f& uv) const;
  std::string png() const;

 private:
  int width_ = 0;
  int height_ = 0;
  std::vector<unsigned char> rgba_;
};

}  // namespace sinew::formats
