#pragma once

#include <vector>

#include "formats/fbx/record.hpp"

namespace sinew::formats {

// One number over time, as an AnimationCurve has it: with steps, lines and cubics whose tangents
// are stated, automatic or TCB, and with what it does before its first key and after its last.
class FbxKeyCurve {
 public:
  // Angles that wrap round between close keys go the short way. Throws std::invalid_argument.
  FbxKeyCurve(const FbxRecord& curve, double ticks_per_s, bool is_angle);

  // Seconds, rising. There may be none.
  const std::vector<double>& times() const { return times_; }
  bool moves() const;
  // Whether it goes on changing past its keys.
  bool extends() const { return before_.kind != 'C' || after_.kind != 'C'; }
  // It must have a key.
  double at(double time_s) const;

 private:
  struct Tangent {
    // Per second, and the share of the piece that its handle spans.
    float slope = 0;
    float weight = 1.0F / 3;
  };
  struct Key {
    double value = 0;
    std::uint32_t flags = 0;
    Tangent in, out;
  };
  struct Extrapolation {
    // Constant, Repeat, Absolute (repeat with an offset), Mirror, or Keep the slope.
    char kind = 'C';
    double repeats = 0;
  };

  static Extrapolation read_extrapolation(const FbxRecord* record);
  void unwrap_angles();
  void read_tangents(const FbxRecord& curve);
  double chord_slope(std::size_t first) const;
  double automatic_slope(std::size_t k, double bias) const;
  void set_tcb_slopes(std::size_t k, const Vec3& tension_continuity_bias);
  double within(double time_s) const;

  std::vector<double> times_;
  std::vector<Key> keys_;
  Extrapolation before_, after_;
};

}  // namespace sinew::formats
