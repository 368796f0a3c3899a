#pragma once

#include <cstdint>

// One program for every processor: hot code is compiled for the baseline and for newer vector
// instructions, and the processor chooses. Results then differ in their last bits between the two.
namespace sinew::inline core {

enum class Simd : std::uint8_t { kBaseline, kAvx2, kAvx512 };

// The best that this processor has.
inline Simd best_simd() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Simd::kBaseline;
  return __builtin_cpu_supports("avx512f") ? Simd::kAvx512 : Simd::kAvx2;
#else
  return Simd::kBaseline;
#endif
}

#ifdef __x86_64__
#define SINEW_TARGET(instructions) gnu::target(instructions), gnu::flatten, gnu::noinline
#else
#define SINEW_TARGET(instructions) gnu::flatten
#endif

// Each calls `work`, with all that it calls and that the compiler can see inlined.
template <class Work>
[[gnu::flatten, gnu::noinline]] auto with_baseline(const Work& work) {
  return work();
}
template <class Work>
[[SINEW_TARGET("avx2,fma")]] auto with_avx2(const Work& work) {
  return work();
}
template <class Work>
[[SINEW_TARGET("avx512f,fma")]] auto with_avx512(const Work& work) {
  return work();
}

#undef SINEW_TARGET

// For vectors of up to four doubles.
template <class Work>
auto vectorised(const Work& work) {
  return best_simd() == Simd::kBaseline ? with_baseline(work) : with_avx2(work);
}

}  // namespace sinew::inline core
