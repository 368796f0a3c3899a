#include "core/reconstruct/paths/stretch.hpp"

#include "core/reconstruct/timing/image_tracks.hpp"

namespace sinew::inline core {
namespace {

Pinhole pinhole_at(const Rig& rig, const TakePlan& plan, std::size_t camera, double time) {
  Rigid3 pose = rig.cameras[camera].camera_from_world;
  for (const CameraMove& move : plan.moves) {
    if (move.camera == camera && move.time < time) pose = move.camera_from_world;
  }
  return {camera, pose.rotation.toRotationMatrix(), pose.inverse().translation,
          rig.cameras[camera].lens.focal.mean()};
}

}  // namespace

std::vector<BlobImage> images_in(const FrameRange& frames, const Rig& rig,
                                 const StoredFootage& footage, const TakePlan& plan, double rate) {
  std::vector<BlobImage> images;
  for (std::size_t c = 0; c < rig.cameras.size(); ++c) {
    const Lens& lens = rig.cameras[c].lens;
    const Undistorter undistorter(lens);
    const Vec2 readout = rate * rig.cameras[c].readout_s;
    const std::vector<double>& times = plan.times[c];
    for (auto at = std::ranges::lower_bound(times, static_cast<double>(frames.begin) - 2);
         at != times.end() && *at < static_cast<double>(frames.end) + 1; ++at) {
      BlobImage& image = images.emplace_back(pinhole_at(rig, plan, c, *at), *at,
                                             readout.cwiseQuotient(Vec2(lens.width, lens.height)));
      for (const Centroid& centroid : footage.centroids(c, at - times.begin())) {
        const Dot dot =
            dot_of(centroid, image.pinhole.focal_px * undistorter.to_ideal(centroid.pixel));
        const Vec2 place = lens.from_middle(centroid.pixel);
        if (dot.pixel.allFinite())
          image.blobs.push_back(
              {dot.pixel, dot.extent_px, dot.smear_px, place, *at + readout.dot(place)});
      }
      image.index.build(image.blobs);
    }
  }
  std::ranges::stable_sort(images, {}, &BlobImage::time);
  return images;
}

}  // namespace sinew::inline core
