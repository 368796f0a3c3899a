#pragma once

#include "core/cleanup/repair.hpp"

namespace sinew::inline core::cleanup {

// How far from a marker another usually is.
struct MarkerLink {
  std::size_t other = 0;
  double length_m = 0;
  double deviation_m = 0;
};

// A take under repair, and what is known of it.
class RepairState {
 public:
  // `markers` are the columns to repair. The take must outlive this.
  RepairState(MarkerTake& repaired, std::vector<std::size_t> columns);

  MarkerTake& take;
  std::vector<std::size_t> markers;
  std::vector<Repair> repairs;
  std::vector<OpenQuestion> questions;
  // learned_fill()'s kernel by frames apart, which is the same for every gap.
  Eigen::ArrayXd time_kernel;

  FrameRange all_frames() const { return {0, take.frame_count}; }
  std::size_t frames_in(double seconds) const;
  // Widened on both sides, within the take.
  FrameRange around(const FrameRange& frames, std::size_t margin) const;
  std::vector<FrameRange> gaps_of(std::size_t marker) const;

  // Learns them anew from the take as it is now.
  void measure_links();
  // The steadiest first.
  const std::vector<MarkerLink>& links(std::size_t marker) const { return links_[marker]; }
  // The first few of those, which it is judged by.
  std::span<const MarkerLink> witnesses(std::size_t marker) const;
  // How ill a point would suit that marker: near 1 if it does, and 16 at most. Nothing if too few
  // of its neighbours, `except` aside, are seen.
  std::optional<double> strain(std::size_t marker, const Vec3& point, std::size_t frame,
                               std::size_t except) const;

  // A person has settled it, so that nothing else may change it.
  bool is_locked(std::size_t frame, std::size_t marker) const {
    return locked_[index(frame, marker)];
  }
  void lock(std::size_t marker, const FrameRange& frames);

  bool is_measured(std::size_t frame, std::size_t marker) const {
    return take.at(frame, marker) && !filled[index(frame, marker)];
  }
  std::size_t index(std::size_t frame, std::size_t marker) const {
    return frame * take.names.size() + marker;
  }
  // One for each sample.
  std::vector<bool> filled;

  void swap(std::size_t a, std::size_t b, const FrameRange& frames);

 private:
  std::vector<std::vector<MarkerLink>> links_;
  std::vector<bool> locked_;
};

}  // namespace sinew::inline core::cleanup
