#include "formats/take/spare_rays.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/statistics.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/take/take_file.hpp"

namespace sinew::formats {
namespace {

// In metres at a marker's depth: a blob this near is that marker's, and a camera agrees if most of
// its markers' blobs are within the second.
constexpr double kOwnBlob = 0.012;
constexpr double kAgreeingBlob = 0.004;
constexpr std::size_t kFewestAgreeingBlobs = 4;

void add_spare_rays(const Camera& camera, const v1::InputImage& image, std::span<const Vec3> points,
                    std::vector<SightRay>& rays) {
  std::vector<Vec3> local;
  for (const Vec3& point : points) local.push_back(camera.camera_from_world * point);
  const Rigid3 world_from_camera = camera.camera_from_world.inverse();
  const std::size_t before = rays.size();
  std::vector<double> residuals;
  for (int i = 0; i + 3 < image.blobs_size(); i += 4) {
    const Vec3 way =
        camera.lens.to_ideal({image.blobs(i), image.blobs(i + 1)}).homogeneous().normalized();
    double nearest = HUGE_VAL;
    for (const Vec3& point : local) nearest = std::min(nearest, point.cross(way).squaredNorm());
    if (nearest < square(kOwnBlob)) {
      residuals.push_back(std::sqrt(nearest));
    } else if (way.allFinite()) {
      rays.push_back({world_from_camera.translation, world_from_camera.rotation * way});
    }
  }
  if (residuals.size() < kFewestAgreeingBlobs || median(residuals) > kAgreeingBlob ||
      rays.size() > kMostSpareRays)
    rays.resize(before);
}

}  // namespace

SpareRays read_spare_rays(const std::filesystem::path& path,
                          std::span<const MarkerTake* const> markers) {
  const TakeFile file(path);
  if (file.header().rig.empty() || markers.empty()) return {};
  const Rig rig = to_y_up(parse_rig(file.header().rig, path, RigNeeds::kPoses));
  SpareRays rays(markers[0]->frame_count);
  const std::int64_t first = markers[0]->start.frame - start_of(file.header()).frame;
  std::vector<Vec3> points;
  file.read_inputs(
      first, first + std::ssize(rays), [&](std::int64_t frame, const v1::Input& input) {
        points.clear();
        std::size_t worn = 0;
        for (const MarkerTake* take : markers) {
          std::ranges::copy(seen_points(take->frame(frame - first)), std::back_inserter(points));
          worn += take->names.size();
        }
        for (int c = 0; c < std::min<int>(input.images_size(), std::ssize(rig.cameras)) &&
                        points.size() < worn;
             ++c)
          add_spare_rays(rig.cameras[c], input.images(c), points, rays[frame - first]);
      });
  return rays;
}

}  // namespace sinew::formats
