#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/figure.hpp"

namespace sinew {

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

using FeetReading = std::array<FootReading, 2>;

// Measures both feet from each solved frame.
class FootSensor {
 public:
  FootSensor(const Actor& actor, double rate);

  void reset();
  // `elapsed` is the number of frames since the last call.
  FeetReading read(std::span<const Sample> markers, const std::vector<Placement>& world,
                   std::int64_t elapsed);

  // Speeds are taken over twice this many frames, so they belong this far in the past.
  static std::size_t delay_frames(double rate);

 private:
  struct Moment {
    double time = 0;
    std::vector<Sample> markers;
    std::array<Vec3, 2> heel, ball;
  };

  std::array<Leg, 2> legs_;
  std::array<Vec3, 2> tips_;
  // The markers on either foot: each one's index in the actor, and its side.
  std::vector<std::pair<std::size_t, std::size_t>> worn_;
  double rate_;
  double time_ = 0;
  std::vector<Moment> history_;
  std::size_t count_ = 0;
};

}  // namespace sinew
