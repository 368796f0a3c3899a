#include <spdlog/spdlog.h>

#include <Eigen/Cholesky>

#include "formats/calibration/readers.hpp"
#include "formats/calibration/xml_file.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace {

// Ideal and distorted distances from the centre, in focal lengths.
using RadiusTable = std::vector<std::pair<double, double>>;

// Vicon's terms take a distorted radius in pixels to the ideal one, the reverse of OpenCV's.
RadiusTable vicon_radii(const Lens& lens, const std::vector<double>& terms) {
  constexpr int kSteps = 100;
  const Vec2 farthest = lens.centre.cwiseMax(Vec2(lens.width, lens.height) - lens.centre);
  const double reach_px = farthest.cwiseQuotient(lens.focal).norm() * lens.focal.x();
  RadiusTable radii;
  for (int step = 1; step <= kSteps; ++step) {
    const double radius = reach_px * step / kSteps;
    const double r2 = square(radius);
    const double ideal = radius * (1 + r2 * (terms[0] + r2 * (terms[1] + r2 * terms[2])));
    // In corners that no wand reached, the polynomial may fold back.
    if (!radii.empty() && ideal / lens.focal.x() <= radii.back().first) break;
    radii.emplace_back(ideal / lens.focal.x(), radius / lens.focal.x());
  }
  return radii;
}

// Fits k1 to k3, or those with k4 to k6, and gives the worst error in pixels.
double fit_radial_terms(const RadiusTable& radii, bool rational, Lens& lens) {
  using Vec6 = Eigen::Matrix<double, 6, 1>;
  Eigen::Matrix<double, 6, 6> normal = 1e-14 * Eigen::Matrix<double, 6, 6>::Identity();
  Vec6 pull = Vec6::Zero();
  for (const auto& [ideal, distorted] : radii) {
    const Vec3 powers(std::pow(ideal, 2), std::pow(ideal, 4), std::pow(ideal, 6));
    Vec6 row;
    row << ideal * powers, (rational ? -distorted : 0) * powers;
    normal += row.lazyProduct(row.transpose());
    pull += row * (distorted - ideal);
  }
  const Vec6 k = normal.ldlt().solve(pull);
  lens.distortion = {k[0], k[1], 0, 0, k[2], k[3], k[4], k[5]};
  double worst = k.allFinite() ? 0 : INFINITY;
  for (const auto& [ideal, distorted] : radii) {
    const double wanted = lens.centre.x() + lens.focal.x() * distorted;
    worst = std::max(worst, std::abs(lens.to_pixel({ideal, 0}).x() - wanted));
  }
  return worst;
}

// Gives how far OpenCV's model is from Vicon's at worst, in pixels.
double read_vicon_distortion(const XmlFile& file, pugi::xml_node key, Lens& lens) {
  std::vector<double> terms;
  if (!key.attribute("VICON_RADIAL2").empty()) {
    terms = file.numbers(key, "VICON_RADIAL2", 4, 5, 1);
    if ((Vec2(terms.data()) - lens.centre).norm() > 1) {
      file.fail(key,
                "has its distortion centred away from its principal point, which OpenCV's "
                "lens model cannot express");
    }
    terms.erase(terms.begin(), terms.begin() + 2);
  } else if (!key.attribute("VICON_RADIAL").empty()) {
    terms = file.numbers(key, "VICON_RADIAL", 1, 3);
  }
  terms.resize(3);
  const RadiusTable radii = vicon_radii(lens, terms);
  const double plain_px = fit_radial_terms(radii, false, lens);
  if (plain_px < 0.05) return plain_px;
  const double rational_px = fit_radial_terms(radii, true, lens);
  return rational_px < plain_px ? rational_px : fit_radial_terms(radii, false, lens);
}

Camera xcp_camera(const XmlFile& file, pugi::xml_node node, pugi::xml_node key) {
  const std::vector<double> size = file.numbers(node, "SENSOR_SIZE", 2, 2);
  const double focal = file.number(key, "FOCAL_LENGTH");
  const double aspect = file.number(node, "PIXEL_ASPECT_RATIO");
  if (focal <= 1 || aspect <= 0) file.fail(key, "needs a positive focal length and aspect ratio");
  const Quat turn(file.numbers(key, "ORIENTATION", 4, 4).data());
  if (std::abs(turn.norm() - 1) > 0.01) file.fail(key, "ORIENTATION is no unit quaternion");
  const Vec3 millimetres(file.numbers(key, "POSITION", 3, 3).data());
  const Lens lens{image_side(size[0]), image_side(size[1]), Vec2(focal, focal / aspect),
                  Vec2(file.numbers(key, "PRINCIPAL_POINT", 2, 2).data())};
  const Rigid3 camera_from_world{turn.normalized(), turn.normalized() * millimetres / -1000};
  // Video cameras repeat the optical ones' USERID.
  return {node.attribute("DEVICEID").value(), lens, camera_from_world};
}

}  // namespace

Rig read_xcp(const std::filesystem::path& path) {
  const XmlFile file(path, "Cameras", "a Vicon calibration");
  Rig rig{{}, UpAxis::kPlusZ};
  for (const pugi::xml_node node : file.root().children("Camera")) {
    const pugi::xml_node key = node.child("KeyFrames").child("KeyFrame");
    const std::string name = on_one_line(node.attribute("DEVICEID").value());
    if (key.empty()) {
      spdlog::warn("{}: camera {} is not calibrated, and is left out", path.string(), name);
      continue;
    }
    Camera& camera = rig.cameras.emplace_back(xcp_camera(file, node, key));
    const double error_px = read_vicon_distortion(file, key, camera.lens);
    if (!std::isfinite(error_px)) file.fail(key, "has a distortion that no lens has");
    if (error_px > 0.5) {
      spdlog::warn("{}: the lens of camera {} is converted only to {:.1f} px in its corners",
                   path.string(), name, error_px);
    }
  }
  return rig;
}

}  // namespace sinew
