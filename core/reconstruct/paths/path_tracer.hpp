#pragma once

#include "core/reconstruct/paths/marker_path.hpp"

namespace sinew::inline core {

// Every marker's path through one stretch of a take. It starts from points that were found frame by
// frame, gives each path the blobs that lie on it, and so grows it into the frames that lacked it.
class PathTracer {
 public:
  // `noise_px` is a first guess at the blobs' errors.
  PathTracer(const MarkerTake& seeds, const FrameRange& frames, std::size_t cameras,
             double noise_px);

  // The images may be those of the call before, by a better rig.
  void trace(std::vector<BlobImage> images, int rounds);

  std::span<const BlobImage> images() const { return images_; }
  std::span<MarkerPath> paths() { return paths_; }
  // The median distance from a blob to its path.
  double error_px() const { return error_px_; }

  // Writes the paths into these frames of a take, wherever they are sure. Each keeps its column, if
  // that is free.
  void write(const FrameRange& frames, std::vector<std::vector<Sample>>& rows) const;

 private:
  // Where a path crosses an image.
  struct Crossing {
    std::size_t path = 0;
    Pixel pixel;
    bool is_sure = false;
    bool has_blob = false;
  };
  struct Claim {
    double cost = 0;
    std::size_t crossing = 0;
    int blob = 0;
    double trust = 0;
  };

  void add_claims(const BlobImage& image, std::size_t path);
  void give_blobs(std::size_t image);
  void measure_noise();
  double blob_noise_px(const BlobImage& image, const TimedBlob& blob) const;

  std::vector<BlobImage> images_;
  std::vector<MarkerPath> paths_;
  std::vector<double> noises_px_;
  double error_px_ = 0;
  PathBand band_;
  std::vector<Crossing> crossings_;
  std::vector<Claim> claims_;
};

}  // namespace sinew::inline core
