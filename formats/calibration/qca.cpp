#include <spdlog/spdlog.h>

#include "formats/calibration/readers.hpp"
#include "formats/calibration/xml_file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

Rigid3 qca_pose(const XmlFile& file, pugi::xml_node transform) {
  std::vector<double> rows;
  for (int row = 1; row <= 3; ++row) {
    for (int column = 1; column <= 3; ++column) {
      // A Qualisys camera looks down its -z axis, with y up.
      rows.push_back((row == 1 ? 1 : -1) *
                     file.number(transform, fmt::format("r{}{}", row, column)));
    }
  }
  const std::optional<Quat> rotation = rotation_from_numbers(rows);
  if (!rotation) file.fail(transform, "r11 to r33 are no rotation: they mirror or stretch");
  const Vec3 millimetres{file.number(transform, "x"), file.number(transform, "y"),
                         file.number(transform, "z")};
  return {*rotation, *rotation * millimetres / -1000};
}

Lens qca_lens(const XmlFile& file, pugi::xml_node camera) {
  constexpr double kStepsAPixel = 64;
  const bool films =
      lower_case(camera.attribute("model").value()).find("video") != std::string::npos;
  const bool by_video = films || camera.child("fov_marker").empty();
  const pugi::xml_node crop = file.child(camera, by_video ? "fov_video" : "fov_marker");
  const pugi::xml_node intrinsic = file.child(camera, "intrinsic");
  const auto value = [&](const char* name) { return file.number(intrinsic, name); };
  const Vec2 corner{file.number(crop, "left"), file.number(crop, "top")};
  // The distortion has no unit, though some converters divide it by 64 too.
  return {image_side(file.number(crop, "right") - corner.x() + 1),
          image_side(file.number(crop, "bottom") - corner.y() + 1),
          Vec2{value("focalLengthU"), value("focalLengthV")} / kStepsAPixel,
          Vec2{value("centerPointU"), value("centerPointV")} / kStepsAPixel - corner,
          {value("radialDistortion1"), value("radialDistortion2"), value("tangentalDistortion1"),
           value("tangentalDistortion2"), value("radialDistortion3")}};
}

}  // namespace

Rig read_qca(const std::filesystem::path& path) {
  const XmlFile file(path, "calibration", "a Qualisys calibration");
  Rig rig;
  for (const pugi::xml_node node : file.child(file.root(), "cameras").children("camera")) {
    const std::string serial = node.attribute("serial").value();
    if (!node.attribute("active").as_bool(true) || !node.attribute("calibrated").as_bool(true)) {
      spdlog::warn("{}: camera {} is not active or not calibrated, and is left out", path.string(),
                   on_one_line(serial));
      continue;
    }
    if (node.child("intrinsic").attribute("skew").as_double() != 0) {
      spdlog::warn("{}: the skew of camera {} is ignored", path.string(), on_one_line(serial));
    }
    Camera camera{serial.empty() ? fmt::format("cam_{:02}", rig.cameras.size() + 1) : serial};
    camera.lens = qca_lens(file, node);
    camera.camera_from_world = qca_pose(file, file.child(node, "transform"));
    rig.cameras.push_back(std::move(camera));
  }
  return rig;
}

}  // namespace sinew::formats
