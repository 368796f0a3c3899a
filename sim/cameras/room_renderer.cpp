#include "sim/cameras/room_renderer.hpp"

#include <numeric>

#include "sim/cameras/spot_cover.hpp"

namespace sinew::sim {
namespace {

constexpr double kWebcamNoise = 2;
constexpr std::size_t kRoomNoiseStarts = 1U << 13U;
constexpr double kMarkerWhite = 0.95;
constexpr int kFurniture = 60;
constexpr int kRoomGlints = 40;

}  // namespace

RoomRenderer::RoomRenderer(int width, int height, RoomOptions options, std::uint64_t seed)
    : width_(width),
      height_(height),
      options_(std::move(options)),
      random_(seed),
      pixels_(std::size_t{3} * width * height) {
  for (std::size_t i = 0; i < kRoomNoiseStarts + width; ++i)
    noise_.insert(noise_.end(), 3,
                  static_cast<std::int8_t>(std::lround(random_.normal(kWebcamNoise))));
  draw_room();
  room_ = pixels_;
}

void RoomRenderer::blend(int x, int y, const Vec3& colour, double share) {
  std::uint8_t* pixel = &pixels_[3 * (static_cast<std::size_t>(y) * width_ + x)];
  for (int i = 0; i < 3; ++i)
    pixel[i] = to_grey(pixel[i] + share * (255 * colour[2 - i] - pixel[i]));
}

void RoomRenderer::draw_room() {
  for (int thing = 0; thing <= kFurniture; ++thing) {
    const Vec3 colour = Vec3::Constant(random_.uniform(0.15, 0.8)) + random_.normal3(0.06);
    const Vec2 grain(random_.uniform(0.02, 0.9), random_.uniform(0.02, 0.9));
    const double depth = random_.uniform(0, 0.12);
    // The first is the wall.
    const auto span = [&](int size) {
      const auto from = static_cast<int>(random_.uniform(0, 0.95) * size);
      return thing == 0
                 ? std::pair(0, size)
                 : std::pair(from, std::min(size, from + static_cast<int>(
                                                             random_.uniform(0.005, 0.25) * size)));
    };
    const auto [left, right] = span(width_);
    const auto [top, bottom] = span(height_);
    for (int y = top; y < bottom; ++y) {
      const double row = depth * std::sin(grain.y() * y);
      for (int x = left; x < right; ++x)
        blend(x, y, (1 + row * std::sin(grain.x() * x) - 0.2 * y / height_) * colour, 1);
    }
  }
  for (int glint = 0; glint < kRoomGlints; ++glint)
    draw_spot({{random_.uniform(0, width_), random_.uniform(0, height_)}, random_.uniform(1, 3)},
              Vec3::Constant(random_.uniform(0.7, 1)));
}

void RoomRenderer::set_background(const vision::ColourView& image) {
  for (int y = 0; y < height_; ++y)
    std::copy_n(image.bytes.row(y), 3 * width_, &room_[std::size_t{3} * y * width_]);
}

// By how the body first stands: trousers below, skin on the head and on what is thin, and a shirt.
void RoomRenderer::dress(std::span<const Capsule> body) {
  const auto height = [](const Capsule& limb) { return (limb.from.y() + limb.to.y()) / 2; };
  const double low = height(std::ranges::min(body, {}, height));
  const double high = height(std::ranges::max(body, {}, height));
  clothes_.clear();
  for (const Capsule& limb : body) {
    const double share = (height(limb) - low) / (high - low);
    const bool is_bare = share > 0.93 || (share > 0.3 && limb.radius < 0.04);
    const Vec3 cloth = share < 0.55 ? Vec3(0.18, 0.22, 0.33) : options_.shirt;
    clothes_.push_back(is_bare ? Vec3(0.8, 0.6, 0.5) : cloth);
  }
}

void RoomRenderer::draw_limb(const Camera& camera, const Capsule& limb, const Vec3& colour) {
  const Vec3 from = camera.camera_from_world * limb.from;
  const Vec3 to = camera.camera_from_world * limb.to;
  if (std::min(from.z(), to.z()) < 0.3) return;
  const Vec2 a = camera.lens.to_pixel(from.hnormalized());
  const Vec2 along = camera.lens.to_pixel(to.hnormalized()) - a;
  const double radius = camera.lens.focal.x() * limb.radius * 2 / (from.z() + to.z());
  const Eigen::Array2d size(width_, height_);
  const Eigen::Array2i first =
      (a.cwiseMin(a + along).array() - radius - 2).max(0).min(size).cast<int>();
  const Eigen::Array2i end =
      (a.cwiseMax(a + along).array() + radius + 3).max(0).min(size).cast<int>();
  const Vec3 light = Vec3(-0.3, -0.6, 0.74).normalized();
  for (int y = first.y(); y < end.y(); ++y) {
    for (int x = first.x(); x < end.x(); ++x) {
      const double share =
          std::clamp((Vec2(x, y) - a).dot(along) / (along.squaredNorm() + 1e-9), 0.0, 1.0);
      const Vec2 out = (Vec2(x, y) - a - share * along) / radius;
      const double cover = std::min(0.5 + radius * (1 - out.norm()) / 2, 1.0);
      if (cover <= 0) continue;
      const Vec3 normal(out.x(), out.y(), std::sqrt(std::max(1 - out.squaredNorm(), 0.0)));
      blend(x, y, (0.6 + 0.4 * std::max(normal.dot(light), 0.0)) * colour, cover);
    }
  }
}

void RoomRenderer::draw_spot(const Spot& spot, const Vec3& colour) {
  const SpotCover cover(spot, width_, height_);
  for (int y = cover.top; y <= cover.bottom; ++y) {
    for (int x = cover.left; x <= cover.right; ++x) blend(x, y, colour, cover.at(x, y));
  }
}

vision::ColourView RoomRenderer::render(const Camera& camera, std::span<const Capsule> body,
                                        std::span<const Spot> spots) {
  pixels_ = room_;
  if (body.size() > clothes_.size()) dress(body);
  std::vector<std::size_t> order(body.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](std::size_t i) {
    return (camera.camera_from_world * Vec3((body[i].from + body[i].to) / 2)).z();
  });
  for (const std::size_t i : order) draw_limb(camera, body[i], clothes_[i]);
  for (const Spot& spot : spots) draw_spot(spot, kMarkerWhite * options_.markers);
  const int bytes = 3 * width_;
  for (int y = 0; y < height_; ++y) {
    const std::int8_t* noise = &noise_[3 * random_.below(kRoomNoiseStarts)];
    std::uint8_t* row = &pixels_[static_cast<std::size_t>(y) * bytes];
    for (int i = 0; i < bytes; ++i)
      row[i] = static_cast<std::uint8_t>(std::clamp(row[i] + noise[i], 0, 255));
  }
  return {{pixels_.data(), width_, height_, bytes}};
}

}  // namespace sinew::sim
