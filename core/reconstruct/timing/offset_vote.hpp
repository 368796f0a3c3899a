#pragma once

#include <optional>
#include <vector>

#include "core/reconstruct/timing/image_tracks.hpp"
#include "core/reconstruct/view.hpp"

namespace sinew::inline core {

// Finds the time between two cameras with no point to go by. A moving blob of the first lies in
// one plane with both cameras, and each blob of the second that passes through that plane at the
// same pace votes for the time at which it did. The true offset gets a vote from every marker that
// both see, and the other votes scatter.
class OffsetVote {
 public:
  struct Side {
    const ImageTracks& tracks;
    const View& view;
  };

  // In frames.
  struct Winner {
    // The second camera's offset less the first's.
    double offset = 0;
    // Its standard deviation.
    double sigma = 0;
  };

  // Over the images that both cameras have now.
  OffsetVote(const Side& first, const Side& second, double rate, double voting_images = 30);

  // Counts votes until about so many blobs have been looked at. True when all are counted.
  bool count(const Side& first, const Side& second, std::ptrdiff_t work);

  // The offset that stands out, if it leads by this share of the first camera's blobs.
  std::optional<Winner> winner(double least_share) const;
  // By how many votes the offsets within `reach` of this one stand out from those around them.
  double lead_at(double offset, double reach) const;

 private:
  // In the second camera's image: where a blob's plane is now, and a frame later.
  struct Planes {
    Eigen::Vector3f now, next;
    // As Dot::late.
    float late = 0;
  };

  std::optional<Winner> peak_of(std::ptrdiff_t bins, double least_share) const;
  void choose_planes(const Side& first, const Side& second, std::size_t image);
  std::ptrdiff_t poll(const Planes& planes, double time, const ImageTracks& second);

  double bin_frames_;
  double lowest_;
  // Of blobs that rise, and that fall.
  std::vector<Eigen::Array2i> votes_;
  int voters_ = 0;
  // Of the first camera's images.
  double next_time_;
  double last_time_;
  double stride_;
  double planes_time_ = 0;
  std::vector<std::pair<float, Planes>> planes_;
  // How far each dot of two images in a row is from a plane.
  std::vector<float> old_sides_, young_sides_;
};

}  // namespace sinew::inline core
