#include "dynamics/flight.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/math/statistics.hpp"
#include "core/physics/particle_system.hpp"
#include "dynamics/segments.hpp"

namespace sinew::dynamics {
namespace {

constexpr double kShortestFlight = 0.15;
// Lower than this, a hand or a knee may be on the floor: the capsules are only an average build's.
constexpr double kFlightClearance = 0.05;
// The segment tables misplace the centre of mass by about this much as the limbs swing.
constexpr double kLargestBallisticStray = 0.03;

bool is_standing(const PoseFrame& frame) {
  return std::ranges::any_of(frame.feet, [](const FootContact& foot) {
    return foot.any() || foot.hold != FootHold::kNone;
  });
}

// In each frame.
std::vector<double> lowest_capsule(const Motion& motion, std::span<const SegmentCapsule> capsules) {
  std::vector<double> heights;
  std::vector<Placement> places;
  for (const PoseFrame& frame : motion.frames) {
    forward_kinematics(motion.skeleton, frame.pose, places);
    double& lowest = heights.emplace_back(std::numeric_limits<double>::infinity());
    for (const auto& [bone, shape] : capsules) {
      lowest = std::min(
          lowest,
          std::min((places[bone] * shape.from).y(), (places[bone] * shape.to).y()) - shape.radius);
    }
  }
  return heights;
}

// It is 0 if the actor never stands.
double floor_under(const Motion& motion, std::span<const double> lowest) {
  std::vector<double> heights;
  for (std::size_t f = 0; f < lowest.size(); ++f) {
    if (is_standing(motion.frames[f])) heights.push_back(lowest[f]);
  }
  return quantile(heights, 0.25);
}

Flight judge_flight(FrameRange frames, std::span<const Vec3> centres, double rate) {
  // These are orthogonal over the frames, so each coefficient is fitted alone.
  const auto count = static_cast<double>(frames.size());
  const auto terms = [&](std::size_t f) {
    const double t = (static_cast<double>(f - frames.begin) - (count - 1) / 2) / rate;
    return Vec3(1, t, (square(t) - (square(count) - 1) / (12 * square(rate))) / 2);
  };
  Mat3 sums = Mat3::Zero();
  Vec3 norms = Vec3::Zero();
  for (std::size_t f = frames.begin; f < frames.end; ++f) {
    sums += centres[f] * terms(f).transpose();
    norms += terms(f).cwiseAbs2();
  }
  Mat3 path = sums * norms.cwiseInverse().asDiagonal();
  Flight flight{.frames = frames, .fall_m_s2 = -path(1, 2)};
  path.col(2) = -kGravity * Vec3::UnitY();
  for (std::size_t f = frames.begin; f < frames.end; ++f) {
    flight.stray_m = std::max(flight.stray_m, (centres[f] - path * terms(f)).norm());
  }
  flight.ballistic = flight.stray_m <= kLargestBallisticStray;
  return flight;
}

}  // namespace

std::vector<Flight> find_flights(const Motion& motion) {
  const std::vector<BodySegment> segments = body_segments(motion.skeleton, 1);
  std::vector<Vec3> centres;
  for (const PoseFrame& frame : motion.frames) {
    centres.push_back(centre_of_mass(segments, forward_kinematics(motion.skeleton, frame.pose)));
  }
  const std::vector<double> lowest = lowest_capsule(motion, capsules_of(motion.skeleton));
  const double floor = floor_under(motion, lowest);
  const auto flies = [&](std::size_t f) {
    return motion.frames[f].tracked && !is_standing(motion.frames[f]) &&
           lowest[f] > floor + kFlightClearance;
  };
  std::vector<Flight> flights;
  for (const FrameRange& frames : ranges_where(motion.frames.size(), flies)) {
    if (frames.size() < std::max(4.0, kShortestFlight * motion.rate)) continue;
    flights.push_back(judge_flight(frames, centres, motion.rate));
  }
  return flights;
}

std::vector<Flight> unballistic_flights(const Motion& motion) {
  std::vector<Flight> flights = find_flights(motion);
  std::erase_if(flights, [](const Flight& flight) { return flight.ballistic; });
  return flights;
}

std::vector<bool> borne_beside_feet(const Motion& motion) {
  constexpr double kTouching = 0.02;
  std::vector<SegmentCapsule> capsules = capsules_of(motion.skeleton);
  const double floor = floor_under(motion, lowest_capsule(motion, capsules));
  for (const Leg& leg : legs_of(motion.skeleton)) {
    std::erase_if(capsules, [&](const SegmentCapsule& part) {
      return part.bone == leg.ankle || part.bone == leg.knee;
    });
  }
  std::vector<bool> borne;
  for (const double lowest : lowest_capsule(motion, capsules))
    borne.push_back(lowest < floor + kTouching);
  return borne;
}

}  // namespace sinew::dynamics
