#include "vision/lit/contrast.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/lit/contrast.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sinew::vision::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// No wider than the narrowest image. The last vector of a row overlaps the one before it.
using Levels = hn::CappedTag<std::uint8_t, 32>;
using Sums = hn::CappedTag<std::int16_t, 16>;

HWY_INLINE hn::Vec<Levels> contrast_at(const std::uint8_t* pixel,
                                       const std::array<std::ptrdiff_t, 4>& steps) {
  const Levels levels;
  const auto side = [&](int line) HWY_ATTR {
    return hn::Max(hn::LoadU(levels, pixel - steps[line]), hn::LoadU(levels, pixel + steps[line]));
  };
  const auto a = side(0);
  const auto b = side(1);
  const auto c = side(2);
  const auto d = side(3);
  const auto second_darkest =
      hn::Min(hn::Max(hn::Min(a, b), hn::Min(c, d)), hn::Min(hn::Max(a, b), hn::Max(c, d)));
  return hn::SaturatedSub(hn::LoadU(levels, pixel), second_darkest);
}

void contrast_rows(const ImageView& image, const std::uint8_t* background, const ContrastScan& scan,
                   std::uint8_t* contrast) {
  const Levels levels;
  const auto lanes = static_cast<int>(hn::Lanes(levels));
  const int radius = scan.radius;
  const int last = image.width - radius - lanes;
  const int slant = (5 * radius + 3) / 7;
  const std::array<std::ptrdiff_t, 4> steps{radius, radius * image.stride,
                                            slant * (image.stride + 1), slant * (image.stride - 1)};
  const auto faint = hn::Set(levels, scan.least - 1);
  const PixelBox open = scan.open;
  for (int y = radius; y < image.height - radius && last >= radius; ++y) {
    const std::uint8_t* row = image.row(y);
    const std::ptrdiff_t start = std::ptrdiff_t{y} * image.width;
    const int open_end = y >= open.y && y < open.y + open.height ? open.x + open.width : 0;
    for (int next = radius; next < last + lanes; next += lanes) {
      const int x = std::min(next, last);
      auto found =
          hn::SaturatedSub(hn::LoadU(levels, row + x), hn::LoadU(levels, background + start + x));
      if (x + lanes > open.x && x < open_end) found = hn::Set(levels, 255);
      const auto is_new = hn::Gt(found, faint);
      found = hn::AllFalse(levels, is_new)
                  ? hn::Zero(levels)
                  : hn::IfThenElseZero(is_new, contrast_at(row + x, steps));
      hn::StoreU(hn::IfThenElseZero(hn::Gt(found, faint), found), levels, contrast + start + x);
    }
  }
}

void follow_rows(const ImageView& image, int first, int stride, std::uint8_t step,
                 std::uint8_t* background) {
  const Levels levels;
  const auto lanes = static_cast<int>(hn::Lanes(levels));
  const auto most = hn::Set(levels, step);
  for (int y = first; y < image.height && image.width >= lanes; y += stride) {
    std::uint8_t* known = background + std::ptrdiff_t{y} * image.width;
    for (int next = 0; next < image.width; next += lanes) {
      const int x = std::min(next, image.width - lanes);
      const auto old = hn::LoadU(levels, known + x);
      hn::StoreU(hn::Min(hn::Max(hn::LoadU(levels, image.row(y) + x), hn::SaturatedSub(old, most)),
                         hn::SaturatedAdd(old, most)),
                 levels, known + x);
    }
  }
}

// The lesser of two weighted sums of blue, green and red, in 64ths.
void hue_rows(const ImageView& image, const std::array<std::int16_t, 6>& weights,
              std::uint8_t* strength) {
  const Sums sums;
  const hn::Rebind<std::uint8_t, Sums> bytes;
  const auto lanes = static_cast<int>(hn::Lanes(sums));
  const std::array<std::int16_t, 6> own = weights;
  for (int y = 0; y < image.height && image.width >= lanes; ++y) {
    for (int next = 0; next < image.width; next += lanes) {
      const std::ptrdiff_t x = std::min(next, image.width - lanes);
      auto blue = hn::Zero(bytes);
      auto green = blue;
      auto red = blue;
      hn::LoadInterleaved3(bytes, image.row(y) + 3 * x, blue, green, red);
      const auto sum = [&](int first) HWY_ATTR {
        return hn::Add(hn::Add(hn::Mul(hn::PromoteTo(sums, blue), hn::Set(sums, own[first])),
                               hn::Mul(hn::PromoteTo(sums, green), hn::Set(sums, own[first + 1]))),
                       hn::Mul(hn::PromoteTo(sums, red), hn::Set(sums, own[first + 2])));
      };
      hn::StoreU(hn::DemoteTo(bytes, hn::ShiftRight<6>(hn::Min(sum(0), sum(3)))), bytes,
                 strength + std::ptrdiff_t{y} * image.width + x);
    }
  }
}

}  // namespace
}  // namespace sinew::vision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::vision {

HWY_EXPORT(contrast_rows);
HWY_EXPORT(follow_rows);
HWY_EXPORT(hue_rows);

void write_contrast(const ImageView& image, const std::uint8_t* background,
                    const ContrastScan& scan, std::uint8_t* contrast) {
  HWY_DYNAMIC_DISPATCH(contrast_rows)(image, background, scan, contrast);
}

void follow_image(const ImageView& image, int first, int stride, std::uint8_t step,
                  std::uint8_t* background) {
  HWY_DYNAMIC_DISPATCH(follow_rows)(image, first, stride, step, background);
}

void write_hue_strength(const ColourView& image, const Vec3& rgb, std::uint8_t* strength) {
  const Vec3 hue = (rgb - Vec3::Constant(rgb.mean())).normalized();
  const Vec3 aside = hue.cross(Vec3::Ones().normalized());
  std::array<std::int16_t, 6> weights{};
  for (std::size_t side = 0; side < 2; ++side) {
    const Vec3 normal = 64 * (side == 0 ? Vec3(hue + aside) : Vec3(hue - aside));
    weights[3 * side] = static_cast<std::int16_t>(std::lround(normal.z()));
    weights[3 * side + 1] = static_cast<std::int16_t>(std::lround(normal.y()));
    weights[3 * side + 2] = static_cast<std::int16_t>(-weights[3 * side] - weights[3 * side + 1]);
  }
  HWY_DYNAMIC_DISPATCH(hue_rows)(image.bytes, weights, strength);
}

}  // namespace sinew::vision
#endif
