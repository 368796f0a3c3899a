#include "sim/cameras/renderer.hpp"
#include "sim/cameras/spot_cover.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::sim {
namespace {

// In grey levels.
constexpr double kDarkLevel = 6;
constexpr double kReadNoise = 1;
constexpr double kMarkerLevel = 235;
// Photon noise: its variance per grey level of light.
constexpr double kShotVariance = 0.03;
constexpr std::size_t kNoiseStarts = 1U << 13U;

class VirtualCamera final : public vision::FrameSource {
 public:
  VirtualCamera(const Camera& camera, std::span<const VolumeScene> scenes, double rate,
                std::uint64_t seed)
      : camera_(camera),
        scenes_(scenes),
        rate_(rate),
        renderer_(camera.lens.width, camera.lens.height, seed) {}

  vision::VideoFormat format() const override {
    return {camera_.lens.width, camera_.lens.height, rate_};
  }
  bool grab() override {
    grabbed_ += 1;
    return !scenes_.empty();
  }
  std::optional<vision::ImageView> retrieve() override {
    return renderer_.render(visible_spots(camera_, scenes_[(grabbed_ - 1) % scenes_.size()]));
  }
  void restart() override { grabbed_ = 0; }

 private:
  Camera camera_;
  std::span<const VolumeScene> scenes_;
  double rate_;
  Renderer renderer_;
  std::size_t grabbed_ = 0;
};

}  // namespace

Renderer::Renderer(int width, int height, std::uint64_t seed)
    : width_(width), height_(height), random_(seed), pixels_(width * height) {
  for (std::size_t i = 0; i < kNoiseStarts + width; ++i) {
    dark_.push_back(to_grey(kDarkLevel + random_.normal(kReadNoise)));
    normals_.push_back(random_.normal());
  }
}

void Renderer::draw(const Spot& spot) {
  const SpotCover cover(spot, width_, height_);
  for (int y = cover.top; y <= cover.bottom; ++y) {
    const float* noise = &normals_[random_.below(kNoiseStarts)];
    for (int x = cover.left; x <= cover.right; ++x) {
      const double light = kMarkerLevel * cover.at(x, y);
      if (light <= 0) continue;
      std::uint8_t& pixel = pixels_[y * width_ + x];
      pixel = to_grey(pixel + light + std::sqrt(kShotVariance * light) * noise[x]);
    }
  }
}

vision::ImageView Renderer::render(std::span<const Spot> spots) {
  for (int y = 0; y < height_; ++y) {
    std::copy_n(&dark_[random_.below(kNoiseStarts)], width_, &pixels_[y * width_]);
  }
  for (const Spot& spot : spots) draw(spot);
  return {pixels_.data(), width_, height_, width_};
}

std::unique_ptr<vision::FrameSource> virtual_camera(const Camera& camera,
                                                    std::span<const VolumeScene> scenes,
                                                    double rate, std::uint64_t seed) {
  return std::make_unique<VirtualCamera>(camera, scenes, rate, seed);
}

}  // namespace sinew::sim
