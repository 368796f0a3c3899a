#include "calibration/poses/link.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <opencv2/calib3d.hpp>

#include "calibration/poses/moments.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

constexpr std::size_t kLeastLinkViews = 6;
constexpr std::size_t kLeastLinkRays = 16;

struct PointLists {
  std::vector<cv::Point2d> first;
  std::vector<cv::Point2d> second;

  void add(const PairedView& view) {
    for (const std::size_t i : spaced_indices(view.points.size(), 5)) {
      first.emplace_back(view.first[i].x(), view.first[i].y());
      second.emplace_back(view.second[i].x(), view.second[i].y());
    }
  }
};

Mat3 to_eigen(const cv::Mat& matrix) { return Mat3(matrix.ptr<double>()).transpose(); }

double view_error(const Mat3& essential, const PairedView& view) {
  double sum = 0;
  for (std::size_t i = 0; i < view.points.size(); ++i) {
    sum += square(epipolar_error(essential, view.first[i], view.second[i]));
  }
  return std::sqrt(sum / view.points.size());
}

// The views that fit, those of a reversible target turned whichever way fits better.
std::vector<PairedView> fitting_views(std::vector<PairedView> views, const Mat3& essential,
                                      bool reversible, double tolerance) {
  for (PairedView& view : views) {
    if (!reversible) break;
    const double as_it_is = view_error(essential, view);
    std::ranges::reverse(view.second);
    if (view_error(essential, view) >= as_it_is) std::ranges::reverse(view.second);
  }
  std::erase_if(views,
                [&](const auto& view) { return !(view_error(essential, view) < tolerance); });
  return views;
}

// One of the four poses that the essential matrix of the most views allows.
std::optional<Rigid3> sampled_pose(std::vector<PairedView> views, bool reversible,
                                   double tolerance) {
  PointLists lists;
  for (PairedView& view : views) {
    lists.add(view);
    std::ranges::reverse(view.second);
    if (reversible) lists.add(view);
  }
  if (lists.first.size() < kLeastLinkRays) return std::nullopt;
  const cv::Mat essential = cv::findEssentialMat(lists.first, lists.second, 1.0, {0, 0}, cv::RANSAC,
                                                 0.99999, tolerance / 2, reversible ? 400 : 100);
  if (essential.rows < 3 || !cv::checkRange(essential)) return std::nullopt;
  cv::Mat rotation;
  cv::Mat twin;
  cv::Mat shift;
  cv::decomposeEssentialMat(essential.rowRange(0, 3), rotation, twin, shift);
  return Rigid3{Quat(to_eigen(rotation)), Vec3(shift.ptr<double>())};
}

// Gauss-Newton on the epipolar errors, as five rays fix a pose only roughly.
Rigid3 polished(Rigid3 pose, std::span<const PairedView> views, double tolerance) {
  using Vec6 = Eigen::Matrix<double, 6, 1>;
  using Mat6 = Eigen::Matrix<double, 6, 6>;
  constexpr double kNudge = 1e-7;
  const auto moved = [&](const Vec6& step) {
    return Rigid3{small_rotation(step.head<3>()) * pose.rotation,
                  (pose.translation + step.tail<3>()).normalized()};
  };
  for (int iteration = 0; iteration < 6; ++iteration) {
    const Mat3 essential = essential_of(pose);
    std::array<Mat3, 6> nudged;
    for (int i = 0; i < 6; ++i) nudged[i] = essential_of(moved(kNudge * Vec6::Unit(i)));
    Mat6 normal = 1e-5 * Mat6::Identity();
    Vec6 gradient = Vec6::Zero();
    for (const PairedView& view : views) {
      for (const std::size_t k : spaced_indices(view.points.size(), 5)) {
        const double error = epipolar_error(essential, view.first[k], view.second[k]);
        Vec6 slope;
        for (int i = 0; i < 6; ++i) {
          slope[i] = (epipolar_error(nudged[i], view.first[k], view.second[k]) - error) / kNudge;
        }
        const double weight = 1 / (1 + square(3 * error / tolerance));
        normal += weight * slope.lazyProduct(slope.transpose());
        gradient -= weight * error * slope;
      }
    }
    pose = moved(normal.ldlt().solve(gradient));
  }
  return pose;
}

// Whether one homography takes nearly all of one camera's points to the other's.
bool lie_flat(std::span<const PairedView> views) {
  constexpr double kLeastParallaxRad = 0.004;
  PointLists lists;
  for (const PairedView& view : views) lists.add(view);
  const auto maps = [](const std::vector<cv::Point2d>& from, const std::vector<cv::Point2d>& to) {
    const cv::Mat homography = cv::findHomography(from, to);
    if (homography.empty()) return true;
    std::vector<cv::Point2d> mapped;
    cv::perspectiveTransform(from, mapped, homography);
    std::vector<double> residuals(to.size());
    for (std::size_t i = 0; i < to.size(); ++i) residuals[i] = cv::norm(mapped[i] - to[i]);
    return quantile(std::move(residuals), 0.85) < kLeastParallaxRad;
  };
  return maps(lists.first, lists.second) || maps(lists.second, lists.first);
}

// In the first camera's frame; none unless all are in front of both cameras.
std::vector<Vec3> points_in_front(const Rigid3& second_from_first, const PairedView& view) {
  const Rigid3 first_from_second = second_from_first.inverse();
  std::vector<Vec3> points;
  for (std::size_t i = 0; i < view.points.size(); ++i) {
    const auto point = meeting_point(
        std::array{SightLine{Vec3::Zero(), view.first[i].normalized()},
                   SightLine{first_from_second.translation,
                             first_from_second.rotation * view.second[i].normalized()}});
    if (!point || point->z() <= 0 || (second_from_first * *point).z() <= 0) return {};
    points.push_back(*point);
  }
  return points;
}

// The best of the four poses that share this one's essential matrix, at its true scale.
std::optional<Link> scaled_link(const Rigid3& pose, std::span<const PairedView> views,
                                std::size_t all_views, const Ruler& ruler) {
  std::optional<Link> best;
  for (const Quat& rotation : {pose.rotation, about(pose.translation, kPi) * pose.rotation}) {
    for (const double sign : {1.0, -1.0}) {
      const Rigid3 candidate{rotation, sign * pose.translation};
      std::vector<double> scales;
      double in_front = 0;
      for (const PairedView& view : views) {
        const std::vector<Vec3> points = points_in_front(candidate, view);
        if (points.empty()) continue;
        in_front += 1;
        if (const auto scale = ruler(view, points)) scales.push_back(*scale);
      }
      const double scale = median(scales);
      if (scales.size() < kLeastLinkViews || !(scale > 0 && scale < 1e4)) continue;
      for (double& value : scales) value = std::abs(value / scale - 1);
      const Link link{.second_from_first = {rotation, scale * candidate.translation},
                      .agreement = in_front / all_views,
                      .scale_spread = median(std::move(scales))};
      if (!best || link.merit() > best->merit()) best = link;
    }
  }
  return best;
}

// A mirrored image fits an essential matrix as well as a true one, but it warps the scene.
std::optional<Link> mirrored_link(const Rigid3& pose, std::vector<PairedView> views,
                                  std::size_t all_views, const Ruler& ruler) {
  for (PairedView& view : views) {
    for (Vec3& ray : view.second) ray.x() = -ray.x();
  }
  const Vec3 shift(-pose.translation.x(), pose.translation.y(), pose.translation.z());
  std::optional<Link> link =
      scaled_link({about(Vec3::UnitX(), kPi) * pose.rotation, shift}, views, all_views, ruler);
  if (link) link->mirrored = true;
  return link;
}

std::optional<Link> link_at(const TrackPair& pair, double offset_s, const Ruler& ruler,
                            double tolerance) {
  const bool reversible = pair.target->reversible;
  const std::vector<PairedView> views = pair.views(offset_s, 200);
  if (views.size() < (pair.target->kind == TargetKind::kBoard ? 1 : 3) * kLeastLinkViews) {
    return std::nullopt;
  }
  std::optional<Rigid3> pose = sampled_pose(views, reversible, tolerance);
  if (!pose) return std::nullopt;
  std::vector<PairedView> fitting;
  for (const double slack : {3.0, 1.5}) {
    fitting = fitting_views(views, essential_of(*pose), reversible, slack * tolerance);
    pose = polished(*pose, fitting, tolerance);
  }
  fitting = fitting_views(views, essential_of(*pose), reversible, tolerance);
  if (fitting.size() < std::max(kLeastLinkViews, views.size() / 4)) return std::nullopt;

  std::optional<Link> link = scaled_link(*pose, fitting, views.size(), ruler);
  const std::optional<Link> mirrored = mirrored_link(*pose, fitting, views.size(), ruler);
  if (mirrored && mirrored->good() && (!link || mirrored->merit() > 1.3 * link->merit())) {
    link = mirrored;
  }
  if (!link) return std::nullopt;
  link->offset_s = offset_s;
  link->flat = lie_flat(fitting);
  link->mirrored = link->mirrored && !link->flat;
  return link;
}

}  // namespace

std::optional<Link> link_cameras(const TrackPair& pair, const Ruler& ruler,
                                 const LinkOptions& options) {
  std::optional<Link> best = link_at(pair, 0, ruler, options.tolerance);
  if (options.most_offset_s == 0) return best;
  if (best && (best->good() || (best->flat && best->agreement > 0.9))) return best;
  for (const double offset : likely_offsets(pair, options.most_offset_s)) {
    const std::optional<Link> link = link_at(pair, offset, ruler, options.tolerance);
    if (!link || link->agreement < (link->mirrored ? 0.95 : 0.7) || link->flat) continue;
    if (!best || link->merit() > 1.2 * best->merit()) best = link;
  }
  return best;
}

}  // namespace sinew::calibration
