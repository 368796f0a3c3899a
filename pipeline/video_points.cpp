#include "pipeline/video_points.hpp"

#include <spdlog/spdlog.h>

#include <utility>

#include "core/math/assignment.hpp"
#include "core/reconstruct/reconstructor.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/rig_file.hpp"
#include "pipeline/cpu_clock.hpp"
#include "pipeline/in_parallel.hpp"
#include "vision/spotter.hpp"

namespace sinew {
namespace {

// Gives each point the column whose last point was nearest.
class PointColumns {
 public:
  void add(const std::vector<Vec3>& points) {
    // Farther than this, one column is as good as another.
    constexpr double kUnrelatedM = 0.15;
    Eigen::MatrixXd cost(points.size(), last_.size());
    for (std::size_t point = 0; point < points.size(); ++point) {
      for (std::size_t column = 0; column < last_.size(); ++column) {
        cost(point, column) = std::min((points[point] - last_[column]).norm(), kUnrelatedM);
      }
    }
    const auto columns = assign(cost, 2 * kUnrelatedM);
    std::vector<Sample>& row = rows_.emplace_back();
    for (std::size_t point = 0; point < points.size(); ++point) {
      const std::size_t column = columns[point].value_or(last_.size());
      last_.resize(std::max(last_.size(), column + 1));
      row.resize(last_.size());
      row[column] = last_[column] = points[point];
    }
  }

  MarkerTake take(double rate) && {
    MarkerTake take{.rate = rate, .frame_count = rows_.size()};
    for (std::size_t i = 0; i < last_.size(); ++i) take.names.push_back(unnamed_point(i));
    take.samples.reserve(rows_.size() * last_.size());
    for (std::vector<Sample>& row : rows_) {
      row.resize(last_.size());
      std::ranges::copy(std::exchange(row, {}), std::back_inserter(take.samples));
    }
    return take;
  }

 private:
  std::vector<Vec3> last_;
  std::vector<std::vector<Sample>> rows_;
};

// `lengths` are the frames that each video gave, by the time that the shortest ended.
void check_video_lengths(const Rig& rig, std::vector<Spotter>& spotters,
                         const std::vector<std::int64_t>& lengths) {
  const auto shortest = std::ranges::min_element(lengths) - lengths.begin();
  const std::string& source = rig.cameras[shortest].source;
  const std::int64_t length = lengths[shortest];
  const std::int64_t stated = spotters[shortest].source().format().stated_frames;
  // Some containers only estimate their length.
  if (stated > length + 2 + length / 100) {
    throw FileError(
        source, fmt::format("it is cut short: it ends after {} of its {} frames", length, stated));
  }
  if (std::ranges::max(lengths) > length) {
    spdlog::warn("{} has only {} frames, so the other videos' later frames are left out", source,
                 length);
  }
}

}  // namespace

VideoPoints reconstruct_videos(const Rig& rig, const std::function<void(double)>& progress) {
  constexpr std::size_t kImagesAtOnce = 64;
  for (const Camera& camera : rig.cameras) {
    if (kind_of_source(camera.source) == SourceKind::kFile) continue;
    throw FileError(camera.source, "is a live source; give a video file for each camera");
  }
  std::vector<Spotter> spotters = make_spotters(rig, open_sources(rig));
  const VideoFormat format = spotters.front().source().format();
  VideoPoints result{.cameras = std::vector<VideoPoints::CameraCounts>(spotters.size())};
  Reconstructor reconstructor(rig);
  PointColumns columns;
  std::vector<std::int64_t> lengths(spotters.size());
  std::vector<CentroidFrame> frames(kImagesAtOnce,
                                    {{}, std::vector<std::vector<Centroid>>(spotters.size())});
  for (std::int64_t done = 0; done == std::ranges::min(lengths); done += std::ssize(frames)) {
    progress(static_cast<double>(done) / std::max(done + 1, format.stated_frames));
    in_parallel(spotters.size(), [&](std::size_t camera) {
      for (CentroidFrame& frame : frames) {
        if (!spotters[camera].source().grab()) break;
        frame.cameras[camera] = spotters[camera].centroids();
        lengths[camera] += 1;
        result.cameras[camera].bad_images = spotters[camera].bad_images();
      }
    });
    for (std::int64_t index = done; index < std::ranges::min(lengths); ++index) {
      CentroidFrame& frame = frames[index - done];
      frame.stamp.index = index;
      const double started = cpu_seconds();
      const PointFrame& points = reconstructor.reconstruct(frame);
      result.reconstruct_seconds += cpu_seconds() - started;
      columns.add(points.points);
      for (std::size_t camera = 0; camera < spotters.size(); ++camera) {
        result.cameras[camera].blobs += frame.cameras[camera].size();
        result.cameras[camera].blobs_used += reconstructor.centroids_used(camera);
      }
    }
  }
  check_video_lengths(rig, spotters, lengths);
  result.take = std::move(columns).take(format.rate);
  return result;
}

}  // namespace sinew
