#include "sim/cameras/renderer.hpp"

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
// The width over which the lens spreads a sharp edge.
constexpr double kBlurPx = 3;
constexpr std::size_t kNoiseStarts = 1U << 13U;
// A moving marker is the mean of discs this far apart.
constexpr double kSweepStepPx = 0.75;
constexpr double kMostSteps = 64;

// The near edge less the far one, which dims a spot that is smaller than the blur.
double disc_light(double radius_px, double distance_px) {
  return kMarkerLevel * (ease(0.5 + (radius_px - distance_px) / kBlurPx) -
                         ease(0.5 - (radius_px + distance_px) / kBlurPx));
}

std::uint8_t to_grey(double level) { return std::lround(std::clamp(level, 0.0, 255.0)); }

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
  const int steps = 1 + static_cast<int>(std::min(spot.sweep_px.norm() / kSweepStepPx, kMostSteps));
  const auto range = [&](int axis, int size) {
    const double reach = spot.radius_px + (kBlurPx + std::abs(spot.sweep_px[axis])) / 2;
    return std::pair(std::max(0, static_cast<int>(std::ceil(spot.pixel[axis] - reach))),
                     std::min(size - 1, static_cast<int>(std::floor(spot.pixel[axis] + reach))));
  };
  const auto [left, right] = range(0, width_);
  const auto [top, bottom] = range(1, height_);
  for (int y = top; y <= bottom; ++y) {
    const float* noise = &normals_[random_.below(kNoiseStarts)];
    for (int x = left; x <= right; ++x) {
      double light = 0;
      for (int step = 0; step < steps; ++step) {
        const Vec2 centre = spot.pixel + ((step + 0.5) / steps - 0.5) * spot.sweep_px;
        light += disc_light(spot.radius_px, (Vec2(x, y) - centre).norm()) / steps;
      }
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
