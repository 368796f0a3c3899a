#include "core/physics/obstacles.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

constexpr float kFarAway = 1e6F;

}  // namespace

void Obstacles::head_for(std::span<const Capsule> capsules) {
  const bool first = courses_.size() != capsules.size();
  courses_.resize(capsules.size());
  travel_ = 0;
  for (std::size_t c = 0; c < capsules.size(); ++c) {
    Course& course = courses_[c];
    const lanes::Vector from = lanes::load(capsules[c].from);
    const lanes::Vector along = lanes::load(capsules[c].to) - from;
    course.from = first ? from : course.from + course.from_travel;
    course.along = first ? along : course.along + course.along_travel;
    course.from_travel = from - course.from;
    course.along_travel = along - course.along;
    course.radius = static_cast<float>(capsules[c].radius);
    for (const lanes::Vector end : {course.from_travel, course.from_travel + course.along_travel}) {
      travel_ = std::max(travel_, std::sqrt(lanes::dot(end, end)));
    }
  }
  now_.assign((capsules.size() + 3) / 4, {.radius = lanes::Vector{} - kFarAway});
}

void Obstacles::move_to(float share) {
  for (std::size_t c = 0; c < courses_.size(); ++c) {
    const Course& course = courses_[c];
    const lanes::Vector from = course.from + share * course.from_travel;
    const lanes::Vector along = course.along + share * course.along_travel;
    Four& four = now_[c / 4];
    for (int axis = 0; axis < 3; ++axis) {
      four.from[axis][c % 4] = from[axis];
      four.along[axis][c % 4] = along[axis];
    }
    four.per_square_length[c % 4] = 1 / (lanes::dot(along, along) + 1e-12F);
    four.radius[c % 4] = course.radius;
  }
}

Obstacles::Touch Obstacles::nearest(lanes::Vector point) const {
  using lanes::Vector;
  if (now_.empty()) return {.gap = kFarAway};
  Vector gaps = Vector{} + kFarAway;
  Vector index{0, 1, 2, 3};
  Vector indices{};
  for (const Four& four : now_) {
    Vector x = point[0] - four.from[0];
    Vector y = point[1] - four.from[1];
    Vector z = point[2] - four.from[2];
    Vector t = (x * four.along[0] + y * four.along[1] + z * four.along[2]) * four.per_square_length;
    t = t > 0 ? t : 0;
    t = t < 1 ? t : 1;
    x -= t * four.along[0];
    y -= t * four.along[1];
    z -= t * four.along[2];
    Vector gap = x * x + y * y + z * z;
    gap = Vector{std::sqrt(gap[0]), std::sqrt(gap[1]), std::sqrt(gap[2]), std::sqrt(gap[3])} -
          four.radius;
    indices = gap < gaps ? index : indices;
    gaps = gap < gaps ? gap : gaps;
    index += 4;
  }
  int best = 0;
  for (int lane = 1; lane < 4; ++lane) best = gaps[lane] < gaps[best] ? lane : best;

  const auto c = static_cast<std::size_t>(indices[best]);
  const Four& four = now_[c / 4];
  const auto lane_of = [&](const std::array<Vector, 3>& v) {
    return Vector{v[0][c % 4], v[1][c % 4], v[2][c % 4], 0};
  };
  const Vector along = lane_of(four.along);
  Vector out = point - lane_of(four.from);
  const float t = std::clamp(lanes::dot(out, along) * four.per_square_length[c % 4], 0.0F, 1.0F);
  out -= t * along;
  const float distance = gaps[best] + four.radius[c % 4];
  return {distance > 1e-6F ? out / distance : Vector{0, 1, 0, 0}, gaps[best],
          courses_[c].from_travel + t * courses_[c].along_travel};
}

}  // namespace sinew::inline core
