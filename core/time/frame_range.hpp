#pragma once

#include <cstddef>
#include <vector>

namespace sinew::inline core {

// Frames by their index: from `begin` until before `end`.
struct FrameRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool overlaps(const FrameRange& other) const { return begin < other.end && other.begin < end; }
  bool operator==(const FrameRange&) const = default;
};

// The longest ranges in which `holds(index)`.
template <class Predicate>
std::vector<FrameRange> ranges_where(const FrameRange& within, const Predicate& holds) {
  std::vector<FrameRange> ranges;
  for (std::size_t i = within.begin; i < within.end; ++i) {
    if (!holds(i)) continue;
    if (ranges.empty() || ranges.back().end != i) ranges.push_back({i, i});
    ++ranges.back().end;
  }
  return ranges;
}

template <class Predicate>
std::vector<FrameRange> ranges_where(std::size_t count, const Predicate& holds) {
  return ranges_where(FrameRange{0, count}, holds);
}

// Keeps those frames of a list that has `each` values for a frame. An empty list stays so.
template <class List>
void keep_frames(List& values, const FrameRange& frames, std::size_t each = 1) {
  if (values.empty()) return;
  values.resize(frames.end * each);
  values.erase(values.begin(), values.begin() + frames.begin * each);
}

}  // namespace sinew::inline core
