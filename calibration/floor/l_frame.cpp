#include <fmt/core.h>

#include <algorithm>

#include "calibration/floor/floor.hpp"

namespace sinew::calibration {
namespace {

// The search takes the cube of this.
constexpr std::size_t kMostStillPoints = 200;

struct Corner {
  Vec3 at;
  Vec3 long_arm;
  Vec3 short_arm;
  // Of its angle and its arms, as a share.
  double misfit = 0;
};

// The likeliest first.
std::vector<Corner> find_corners(std::span<const Vec3> points, const LFrame& frame) {
  std::vector<Corner> corners;
  const auto consider = [&](Corner corner) {
    const double length = corner.long_arm.norm();
    const double width = corner.short_arm.norm();
    if (width < 0.03 || width >= length || length > 3) return;
    corner.misfit = std::abs(corner.long_arm.dot(corner.short_arm)) / (length * width);
    if (corner.misfit > std::sin(radians(4))) return;
    if (frame.arms_m) {
      corner.misfit += std::abs(length / (*frame.arms_m)[0] - 1);
      corner.misfit += std::abs(width / (*frame.arms_m)[1] - 1);
    }
    // Wide enough to tell of a wrong scale, in place of finding nothing.
    if (corner.misfit < 0.5) corners.push_back(corner);
  };
  for (const Vec3& at : points) {
    for (const Vec3& far : points) {
      for (const Vec3& near : points) consider({at, far - at, near - at});
    }
  }
  std::ranges::sort(corners, {}, &Corner::misfit);
  return corners;
}

void judge_corner(const Corner& corner, const Vec3& up, const LFrame& frame, Verdict& verdict) {
  if (frame.arms_m) {
    const auto [length, width] = *frame.arms_m;
    const double residual = std::max(std::abs(corner.long_arm.norm() - length),
                                     std::abs(corner.short_arm.norm() - width));
    if (residual > 0.002 + 0.003 * length) {
      (residual > 0.004 + 0.01 * length ? verdict.refusals : verdict.warnings)
          .push_back({"wrong_length", "",
                      fmt::format("the L-frame's arms should be {:.1f} and {:.1f} mm and measure "
                                  "{:.1f} and {:.1f} mm; measure them and the wand again",
                                  1000 * length, 1000 * width, 1000 * corner.long_arm.norm(),
                                  1000 * corner.short_arm.norm())});
    }
  }
  const bool plus_x = up.cross(corner.long_arm).dot(corner.short_arm) > 0;
  if (frame.short_arm_plus_x.value_or(plus_x) != plus_x) {
    verdict.refusals.push_back({"mirrored", "",
                                "the L-frame's short arm is on the wrong side, so the volume is "
                                "mirrored; turn off the flip "
                                "in every camera and calibrate again, or correct --short-arm"});
  }
}

}  // namespace

FloorFit floor_from_l_frame(const Rig& rig, std::span<const RestingPlace> places,
                            const LFrame& frame) {
  FloorFit fit;
  std::vector<Vec3> points;
  for (const auto& [point, share] : places) {
    if (share > 0.5 && points.size() < kMostStillPoints) points.push_back(point);
  }
  const std::vector<Corner> corners = find_corners(points, frame);
  if (corners.empty()) {
    fit.verdict.refusals.push_back(
        {"no_l_frame", "",
         fmt::format(
             "no L-frame is among the {} still markers that two cameras see; lay it in their "
             "view, and check --arms and the rig's calibration",
             points.size())});
    return fit;
  }
  const Corner* corner = &corners.front();
  for (const Corner& other : corners) {
    if (frame.arms_m && other.misfit > corners.front().misfit + 0.01) break;
    // A fourth marker on an arm makes a second figure with the same corner.
    if (other.at != corner->at) {
      fit.verdict.refusals.push_back(
          {"no_l_frame", "",
           "several sets of markers could be the L-frame; take the others "
           "away, or give its arms with --arms"});
      return fit;
    }
    if (other.long_arm.norm() > corner->long_arm.norm()) corner = &other;
  }

  Vec3 up = corner->long_arm.cross(corner->short_arm).normalized();
  double above = 0;
  for (const Camera& camera : rig.cameras) above += up.dot(camera.position() - corner->at);
  if (above < 0) up = -up;
  judge_corner(*corner, up, frame, fit.verdict);
  for (const Camera& camera : rig.cameras) {
    if (up.dot(camera.position() - corner->at) > -frame.height_m) continue;
    fit.verdict.refusals.push_back(
        {"below_floor", camera.name,
         "it would be below the floor; lay the L-frame flat on the floor"});
  }
  fit.floor_from_rig = floor_frame(corner->at - frame.height_m * up, up, corner->long_arm);
  fit.points = {corner->at, corner->at + corner->long_arm, corner->at + corner->short_arm};
  return fit;
}

}  // namespace sinew::calibration
