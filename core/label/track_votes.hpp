#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace sinew::inline core {

// A marker's number among those of all actors.
using NameIndex = std::int32_t;
inline constexpr NameIndex kNoName = -1;

// One point of one frame, and what the passes over a take made of it.
struct VotedPoint {
  struct Vote {
    NameIndex name = kNoName;
    float weight = 0;
  };

  // The point that it surely continues, by its place in the frame before; -1 for none.
  std::int32_t previous = -1;
  // Forward and backward.
  std::array<Vote, 2> votes;
};

struct VotedTake {
  double rate = 0;
  std::size_t name_count = 0;
  // Frame after frame. Those of frame f begin at starts[f], and a last start ends the list.
  std::vector<VotedPoint> points;
  std::vector<std::size_t> starts{0};
};

// A name for each point, or kNoName. An unbroken track is one marker unless its votes insist
// otherwise, and no two tracks that exist together are the same one. So a name that is plain in
// some frames of a track settles those in which it is not.
std::vector<NameIndex> count_votes(const VotedTake& take);

}  // namespace sinew::inline core
