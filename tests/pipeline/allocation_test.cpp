#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "core/retarget/retargeter.hpp"
#include "pipeline/live/actor_stages.hpp"
#include "sim/characters.hpp"
#include "tests/pipeline/staged.hpp"

namespace {
std::atomic<std::size_t> allocation_count = 0;
}

// Not inlined, or the compiler sees new paired with free.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocation_count;
  if (void* memory = std::malloc(std::max<std::size_t>(size, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace sinew::test {
namespace {

TEST(ActorStages, AllocateNothingOnceTheActorIsFound) {
  const Staged staged;
  ActorStages stages(staged.actor, staged.markers.rate);
  Retargeter retargeter(staged.actor.skeleton, built_in_character(), staged.markers.rate);
  MarkerFrame frame;
  const std::size_t at_start = allocation_count;
  std::size_t when_found = 0;
  for (std::size_t f = 0; f < staged.markers.frame_count; ++f, ++frame.stamp.index) {
    frame.markers.assign(staged.markers.frame(f).begin(), staged.markers.frame(f).end());
    frame.markers[f / 10 % frame.markers.size()].reset();
    retargeter.retarget(stages.process(frame));
    if (f == 0) when_found = allocation_count;
  }
  EXPECT_GT(when_found, at_start);
  EXPECT_EQ(allocation_count, when_found);
}

}  // namespace
}  // namespace sinew::test
