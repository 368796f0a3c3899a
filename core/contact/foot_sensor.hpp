#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

// How a foot moves, in metres and seconds. Speeds are those of a moment ago: see FootSensor.
struct FootReading {
  // Of the fastest marker on the foot, which no error in the leg's solve can disturb.
  float speed = 0;
  float heel_speed = 0;
  float ball_speed = 0;
  // Of the sole, at the heel and at the lower of ball and tip.
  float heel_height = 0;
  float toe_height = 0;
  // False where the foot's markers are lost and the speeds unknown.
  bool known = false;
};

// Measures every foot from each solved frame.
class FootSensor {
 public:
  FootSensor(const Actor& actor, double rate);

  // Forgets the past, and makes the readings unknown.
  void reset();
  std::span<const FootReading> readings() const { return readings_; }
  // One for each leg, valid until the next call. `elapsed` is the number of frames since the last.
  std::span<const FootReading> read(std::span<const Sample> markers,
                                    const std::vector<Placement>& world, std::int64_t elapsed);

  // Speeds are taken over twice this many frames, so they belong this far in the past.
  static std::size_t delay_frames(double rate);

 private:
  struct Moment {
    double time = 0;
    std::vector<Sample> markers;
    std::array<Vec3, kMostFeet> heel, ball;
  };

  std::vector<Leg> legs_;
  std::vector<Vec3> tips_;
  std::vector<FootReading> readings_;
  // The markers on the feet: each one's index in the actor, and its leg.
  std::vector<std::pair<std::size_t, std::size_t>> worn_;
  double rate_;
  double time_ = 0;
  std::vector<Moment> history_;
  std::size_t count_ = 0;
};

}  // namespace sinew::inline core
