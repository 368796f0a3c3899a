#include "core/reconstruct/pixel_index.hpp"

#include <numeric>

namespace sinew::inline core {

void PixelIndex::sort_into_strips() {
  const std::size_t count = unsorted_.size();
  Pixel low = count == 0 ? Pixel::Zero() : unsorted_.front();
  Pixel high = low;
  for (const Pixel& pixel : unsorted_) {
    low = low.cwiseMin(pixel);
    high = high.cwiseMax(pixel);
  }
  axis_ = high.y() - low.y() > high.x() - low.x() ? 1 : 0;
  low_ = low[axis_];
  const std::size_t strips = 2 * count + 1;
  last_strip_ = static_cast<float>(strips - 1);
  strips_per_px_ = last_strip_ / (high[axis_] - low_ + 1);

  starts_.assign(strips + 1, 0);
  strips_.resize(count);
  for (std::size_t i = 0; i < count; ++i) starts_[strips_[i] = strip_of(unsorted_[i][axis_])] += 1;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  xs_.assign(count + kBatch, kNowhere);
  ys_.assign(count + kBatch, kNowhere);
  indices_.resize(count + kBatch);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t at = --starts_[strips_[i]];
    xs_[at] = unsorted_[i].x();
    ys_[at] = unsorted_[i].y();
    indices_[at] = static_cast<int>(i);
  }
}

}  // namespace sinew::inline core
