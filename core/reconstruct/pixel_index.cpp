#include "core/reconstruct/pixel_index.hpp"

#include <numeric>

namespace sinew::inline core {

void PixelIndex::sort_into_strips() {
  Pixel low = unsorted_.empty() ? Pixel::Zero() : unsorted_.front().pixel;
  Pixel high = low;
  for (const Entry& entry : unsorted_) {
    low = low.cwiseMin(entry.pixel);
    high = high.cwiseMax(entry.pixel);
  }
  axis_ = high.y() - low.y() > high.x() - low.x() ? 1 : 0;
  low_ = low[axis_];
  const std::size_t strips = 2 * unsorted_.size() + 1;
  last_strip_ = static_cast<float>(strips - 1);
  strips_per_px_ = last_strip_ / (high[axis_] - low_ + 1);

  starts_.assign(strips + 1, 0);
  for (const Entry& entry : unsorted_) starts_[strip_of(entry.pixel[axis_])] += 1;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(unsorted_.size());
  for (const Entry& entry : unsorted_) entries_[--starts_[strip_of(entry.pixel[axis_])]] = entry;
}

}  // namespace sinew::inline core
