#include "formats/c3d/rotations.hpp"

#include <spdlog/spdlog.h>

#include "core/curves/resample.hpp"

namespace sinew::formats::c3d {
namespace {

constexpr std::size_t kRotationBytes = 4 * Rotations::Entry::SizeAtCompileTime;
constexpr int kReliability = 16;

// A rotation's quaternion, and then its position.
using SegmentPose = Eigen::Matrix<double, 7, 1>;

Eigen::Map<Eigen::Matrix4f> matrix_of(Rotations::Entry& entry) {
  return Eigen::Map<Eigen::Matrix4f>(entry.data());
}

std::vector<std::optional<SegmentPose>> segment_poses(const Rotations& rotations,
                                                      std::size_t segment) {
  std::vector<std::optional<SegmentPose>> poses;
  Eigen::Vector4d last = Eigen::Vector4d::Zero();
  for (std::size_t i = segment; i < rotations.entries.size(); i += rotations.segments) {
    Rotations::Entry entry = rotations.entries[i];
    std::optional<SegmentPose>& pose = poses.emplace_back();
    if (!entry.allFinite() || entry[kReliability] < 0) continue;
    const Eigen::Matrix4d matrix = matrix_of(entry).cast<double>();
    const Eigen::Vector4d rotation = Quat(Mat3(matrix.topLeftCorner<3, 3>())).coeffs();
    last = (rotation.dot(last) < 0 ? -1.0 : 1.0) * rotation;
    pose.emplace() << last, matrix.topRightCorner<3, 1>();
  }
  return poses;
}

}  // namespace

Rotations::Entry Rotations::gap() {
  Entry entry = Entry::Constant(NAN);
  entry[kReliability] = -1;
  return entry;
}

Rotations read_rotations(InputFile& file, const Layout& layout) {
  const Parameters& parameters = layout.parameters;
  const double samples =
      parameters.number("rotation:ratio")
          .value_or(parameters.number("rotation:rate").value_or(0) / layout.rate);
  const std::size_t segments = count_of(parameters, "rotation:used");
  if (segments == 0 || !(samples > 0.5 && samples < kLargestWord)) return {};
  // A block's number has 16 bits, which a long take's frames outgrow.
  const std::size_t frame_blocks = (layout.frames * layout.frame_bytes() + kBlock - 1) / kBlock;
  const std::size_t start = std::max(
      layout.data_offset + frame_blocks * kBlock,
      (std::max<std::size_t>(count_of(parameters, "rotation:data_start"), 1) - 1) * kBlock);
  const std::size_t held = (file.size() - std::min(start, file.size())) / kRotationBytes;
  const double count = std::round(samples) * segments * layout.frames;
  if (held < count) {
    spdlog::warn("{}: the file is cut short: it has {} of {:.0f} segment rotations",
                 file.path().string(), held, count);
    // A count that is damaged must not cost memory.
    if (100.0 * held < count) return {};
  }
  Rotations rotations{segments, static_cast<std::size_t>(std::lround(samples)),
                      std::vector(static_cast<std::size_t>(count), Rotations::gap())};
  const std::string bytes = file.read(start, rotations.entries.size() * kRotationBytes);
  const char* next = bytes.data();
  for (Rotations::Entry& entry :
       std::span(rotations.entries).first(bytes.size() / kRotationBytes)) {
    for (float& value : entry) value = read_float(std::exchange(next, next + 4), layout.processor);
  }
  return rotations;
}

std::string rotation_bytes(const Rotations& rotations) {
  std::string bytes;
  for (const Rotations::Entry& entry : rotations.entries) {
    for (const float value : entry) append_float(bytes, value);
  }
  bytes.resize((bytes.size() + kBlock - 1) / kBlock * kBlock);
  return bytes;
}

void rotate_segments(Rotations& rotations, const Mat3& new_from_old) {
  for (Rotations::Entry& entry : rotations.entries)
    matrix_of(entry).topRows<3>() = new_from_old.cast<float>() * matrix_of(entry).topRows<3>();
}

void scale_rotations(Rotations& rotations, double factor) {
  for (Rotations::Entry& entry : rotations.entries)
    matrix_of(entry).topRightCorner<3, 1>() *= static_cast<float>(factor);
}

void resample_rotations(Rotations& rotations, double stride, std::size_t frames) {
  if (rotations.entries.empty()) return;
  const std::size_t segments = rotations.segments;
  std::vector entries(frames * rotations.samples * segments, Rotations::gap());
  for (std::size_t segment = 0; segment < segments; ++segment) {
    const auto poses = segment_poses(rotations, segment);
    std::vector<double> steps;
    for (std::size_t i = 1; i < poses.size(); ++i)
      steps.push_back(poses[i - 1] && poses[i] ? 0 : NAN);
    const std::vector<FrameRange> runs = continuous_runs(steps);
    for (std::size_t i = 0; i < frames * rotations.samples; ++i) {
      const double at = std::min<double>(i * stride, poses.size() - 1);
      const std::optional<SegmentPose> pose = resample_at(poses, runs, at, stride);
      if (!pose) continue;
      Rotations::Entry& entry = entries[i * segments + segment];
      entry = rotations.entries[std::lround(at) * segments + segment];
      matrix_of(entry).topLeftCorner<3, 3>() =
          Quat(pose->head<4>()).normalized().toRotationMatrix().cast<float>();
      matrix_of(entry).topRightCorner<3, 1>() = pose->tail<3>().cast<float>();
    }
  }
  rotations.entries = std::move(entries);
}

}  // namespace sinew::formats::c3d
