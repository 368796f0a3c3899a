#pragma once

#include "core/math/types.hpp"

namespace sinew::dynamics {

// A force and its moment about the world's origin, in newtons and metres.
struct Wrench {
  Vec3 force = Vec3::Zero();
  Vec3 moment = Vec3::Zero();

  static Wrench at(const Vec3& point, const Vec3& force, const Vec3& couple = Vec3::Zero()) {
    return {force, point.cross(force) + couple};
  }

  Vec3 moment_about(const Vec3& point) const { return moment - point.cross(force); }

  // The point at this height about which it tips nothing. The force must have a vertical part.
  Vec3 centre_of_pressure(double height) const {
    const Vec3 about = moment_about(height * Vec3::UnitY());
    return {about.z() / force.y(), height, -about.x() / force.y()};
  }

  Wrench operator+(const Wrench& other) const {
    return {force + other.force, moment + other.moment};
  }
  Wrench operator-(const Wrench& other) const {
    return {force - other.force, moment - other.moment};
  }
  Wrench operator*(double factor) const { return {factor * force, factor * moment}; }
  void operator+=(const Wrench& other) { *this = *this + other; }
};

}  // namespace sinew::dynamics
