#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/reconstruct/point_finder.hpp"

namespace sinew::inline core {

// Gives each point a number that stays with its marker, and says where to look for it next. A
// hidden marker is known again by its speed, or by its distances from the neighbours that it had.
// There are at most half as many numbers again as points in a frame, and eight; past that, a new
// marker takes the number that has been hidden longest. Times are in frames.
class Trajectories {
 public:
  explicit Trajectories(double rate) : rate_(rate) {}

  std::span<const ExpectedPoint> expect(double time);
  // For the points that were found with those. Sets their velocities, and returns their numbers.
  std::span<const std::size_t> update(double time, std::span<FoundPoint* const> points);
  void clear() { paths_.clear(); }

 private:
  struct Neighbour {
    std::size_t number = 0;
    std::uint64_t birth = 0;
    // From the neighbour to the marker.
    Vec3 apart = Vec3::Zero();
  };
  struct Path {
    // Tells apart the markers that have had one number.
    std::uint64_t birth = 0;
    double seen_at = 0;
    Vec3 position = Vec3::Zero();
    Vec3 velocity = Vec3::Zero();
    Vec3 acceleration = Vec3::Zero();
    // How far it has been from where it was expected, of late.
    double residual_m = 0;
    // The frames that showed it: since it was last hidden for long, and in all.
    std::size_t run = 0;
    std::size_t total = 0;
    bool proven = false;
    // As they were when it was last seen. Chosen only once it is missing.
    std::vector<Neighbour> neighbours;

    Vec3 ahead(double time) const;
  };
  // A missing marker's neighbours that are in view, where they are now.
  struct Bearings {
    std::array<std::pair<Vec3, double>, 5> neighbours;
    std::size_t count = 0;
    Vec3 carried = Vec3::Zero();
    double reach_m = 0;
  };

  void choose_neighbours(std::size_t number);
  Bearings bearings_of(const Path& path, double time, std::span<FoundPoint* const> points) const;
  double unlikeness(const Path& path, const Bearings& bearings, double time, const Vec3& at) const;
  void recognise(double time, std::span<FoundPoint* const> points);
  std::size_t free_number(double time);
  static void extend(Path& path, double time, FoundPoint& point);

  double rate_;
  double last_time_ = 0;
  std::uint64_t births_ = 0;
  std::size_t most_points_ = 0;
  std::vector<Path> paths_;
  std::vector<ExpectedPoint> expected_;
  std::vector<std::size_t> expected_numbers_;
  // Of the current frame: each point's number, and each number's point.
  std::vector<std::size_t> numbers_;
  std::vector<std::size_t> point_of_;
  std::vector<std::size_t> strangers_;
  std::vector<std::pair<double, std::size_t>> nearest_;
};

}  // namespace sinew::inline core
