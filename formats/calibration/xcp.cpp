#include <spdlog/spdlog.h>

#include "formats/calibration/radial_model.hpp"
#include "formats/calibration/readers.hpp"
#include "formats/calibration/xml_file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// Vicon's terms take a distorted radius in pixels to the ideal one, the reverse of OpenCV's.
std::vector<RadialSample> vicon_radii(const Lens& lens, const std::vector<double>& terms) {
  constexpr int kSteps = 200;
  std::vector<RadialSample> radii;
  for (int step = 1; step <= kSteps; ++step) {
    const double distorted = corner_radius(lens) * step / kSteps;
    const double r2 = square(distorted * lens.focal.x());
    const double ideal = distorted * (1 + r2 * (terms[0] + r2 * (terms[1] + r2 * terms[2])));
    // In corners that no wand reached, the polynomial may fold back.
    if (!(ideal > (radii.empty() ? 0 : radii.back().ideal))) break;
    radii.push_back({ideal, distorted});
  }
  return radii;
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
  return fit_radial_terms(vicon_radii(lens, terms), lens);
}

Camera xcp_camera(const XmlFile& file, pugi::xml_node node, pugi::xml_node key) {
  const std::vector<double> size = file.numbers(node, "SENSOR_SIZE", 2, 2);
  const double focal = file.number(key, "FOCAL_LENGTH");
  const double aspect = file.number(node, "PIXEL_ASPECT_RATIO");
  if (focal <= 1 || aspect <= 0) file.fail(key, "needs a positive focal length and aspect ratio");
  const Quat rotation(file.numbers(key, "ORIENTATION", 4, 4).data());
  if (std::abs(rotation.norm() - 1) > 0.01) file.fail(key, "ORIENTATION is no unit quaternion");
  const Vec3 millimetres(file.numbers(key, "POSITION", 3, 3).data());
  const Lens lens{image_side(size[0]), image_side(size[1]), Vec2(focal, focal / aspect),
                  Vec2(file.numbers(key, "PRINCIPAL_POINT", 2, 2).data())};
  const Rigid3 camera_from_world{rotation.normalized(),
                                 rotation.normalized() * millimetres / -1000};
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

}  // namespace sinew::formats
