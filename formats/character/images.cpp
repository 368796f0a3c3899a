#include "formats/character/images.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cmath>

namespace sinew::formats {

Vec3 linear_from_srgb(const Vec3& colour) {
  return colour.unaryExpr(
      [](double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); });
}

Vec3 srgb_from_linear(const Vec3& colour) {
  return colour.cwiseMax(0).cwiseMin(1).unaryExpr(
      [](double c) { return c <= 0.0031308 ? c * 12.92 : 1.055 * std::pow(c, 1 / 2.4) - 0.055; });
}

std::string image_mime_type(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("\xABKTX 20")) return "image/ktx2";
  if (bytes.size() > 12 && bytes.substr(8, 4) == "WEBP") return "image/webp";
  return "";
}

std::optional<TextureImage> TextureImage::decode(std::string_view bytes) {
  constexpr int kMostPixelsASide = 8192;
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  TextureImage image;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &image.width_, &image.height_, &channels) == 0 ||
      std::max(image.width_, image.height_) > kMostPixelsASide ||
      std::min(image.width_, image.height_) < 1) {
    return std::nullopt;
  }
  stbi_uc* pixels = stbi_load_from_memory(data, size, &image.width_, &image.height_, &channels, 4);
  if (pixels == nullptr) return std::nullopt;
  image.rgba_.assign(pixels, pixels + std::size_t{4} * image.width_ * image.height_);
  stbi_image_free(pixels);
  return image;
}

Vec3 TextureImage::colour_at(const Eigen::Vector2f& uv) const {
  const auto pixel = [](float place, int size) {
    const float share = place == 1 ? place : place - std::floor(place);
    return std::min(static_cast<int>(share * static_cast<float>(size)), size - 1);
  };
  const unsigned char* at = &rgba_[4 * (pixel(uv.y(), height_) * width_ + pixel(uv.x(), width_))];
  return Vec3(at[0], at[1], at[2]) / 255;
}

std::string TextureImage::png() const {
  std::string bytes;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
  };
  stbi_write_png_to_func(append, &bytes, width_, height_, 4, rgba_.data(), 0);
  return bytes;
}

}  // namespace sinew::formats
