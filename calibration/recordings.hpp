#pragma once

#include "calibration/figures.hpp"
#include "calibration/poses/refinement.hpp"

namespace sinew::calibration {

// The cameras' tracks, on a time that is 0 in their middle. Every fifth stretch of them is held out
// of all fits: whole stretches, because neighbouring images share their errors.
class Recordings {
 public:
  // No track is empty. The target must outlive this.
  Recordings(std::vector<TargetTrack> tracks, const Target& target);

  std::span<const TargetTrack> tracks() const { return tracks_; }

  // Refines on few samples, from errors of about `slack_px` down, until the clocks rest.
  void settle(Fit& fit, double slack_px) const;
  // One more round, on many samples.
  void finish(Fit& fit) const;
  // And one with the held-out samples too, once they have served for the figures.
  void take_all(Fit& fit) const;

  // On the samples that are held out.
  Measures test(const Setup& setup) const;
  // Held out or not.
  std::vector<Moment> all_moments(const Setup& setup) const;

 private:
  // At which each camera sees about so many points, before any are held out.
  std::vector<double> times(const Setup& setup, std::size_t points) const;
  std::vector<double> times(const Setup& setup, std::size_t points, bool held_out) const;

  std::vector<TargetTrack> tracks_;
  const Target* target_;
  // Between the stretches.
  std::vector<double> cuts_;
};

}  // namespace sinew::calibration
