#pragma once

#include "core/body/markers.hpp"
#include "core/reconstruct/paths/path_band.hpp"
#include "core/reconstruct/paths/stretch.hpp"

namespace sinew::inline core {

// A blob that is taken to be of a path's marker.
struct PathBlob {
  std::uint32_t image = 0;
  std::uint32_t blob = 0;
  // Of each coordinate.
  double noise_px = 1;
  // Near 1 if it is well within what the path left open.
  double trust = 0;
};

// One marker's way through space: a cubic B-spline, fitted to blobs at the times of their own rows.
// Its jerk is expected to be about what it is nearby, which says how sure it is between and beyond
// them. Times are in frames.
class MarkerPath {
 public:
  // The four control points that bear on an instant.
  struct Instant {
    std::size_t first = 0;
    Eigen::Vector4d weights;
    // Per frame.
    Eigen::Vector4d slopes;
  };

  // One sighting's part in the fit.
  struct Term {
    Instant instant;
    Vec3 local;
    Vec2 residual;
    // Of the pixel, by the point in the world.
    Eigen::Matrix<double, 2, 3> slopes;
    // Small for an outlier.
    double weight = 0;
  };

  // Through the samples that a column of the take has in these frames, which begin and end with
  // one.
  MarkerPath(const MarkerTake& take, std::size_t column, const FrameRange& frames, PathBand& band);

  std::size_t column() const { return column_; }
  double begin() const { return begin_; }
  double end() const { return begin_ + static_cast<double>(control_.size() - 3) * step_; }
  std::size_t control_points() const { return control_.size(); }

  Instant instant(double time) const;
  Vec3 position(const Instant& instant) const { return mixed(instant.first, instant.weights); }
  Vec3 velocity(const Instant& instant) const { return mixed(instant.first, instant.slopes); }
  Mat3 covariance(const Instant& instant) const;
  Term term(const PathBlob& sighting, std::span<const BlobImage> images) const;

  // Of its control points, toward its sightings. Leaves the band factored at where it is now.
  Eigen::VectorXd next_step(std::span<const BlobImage> images, bool trusts, PathBand& band) const;
  // Moves to its sightings, and reaches a little past the outer ones.
  void fit(std::span<const BlobImage> images, PathBand& band);

  // In the order of their images.
  std::vector<PathBlob> sightings;

 private:
  Vec3 mixed(std::size_t first, const Eigen::Vector4d& weights) const;
  void cover(double first_time, double last_time);
  void start_equations(PathBand& band, Eigen::VectorXd& gradient) const;
  void move_by(const Eigen::VectorXd& step);

  std::size_t column_;
  double rate_;
  // From one knot to the next.
  double step_;
  double begin_ = 0;
  std::vector<Vec3> control_;
  std::vector<PathBand::Column> covariance_;
};

}  // namespace sinew::inline core
