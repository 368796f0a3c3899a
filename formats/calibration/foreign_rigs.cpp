#include "formats/calibration/foreign_rigs.hpp"

#include <fmt/core.h>

#include "core/math/rotation.hpp"
#include "formats/calibration/radial_model.hpp"
#include "formats/calibration/readers.hpp"
#include "formats/file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

void check_foreign_camera(const std::filesystem::path& path, const Camera& camera) {
  const auto fail = [&](const std::string& cause) {
    throw FileError(path, fmt::format("camera {}: {}", on_one_line(camera.name), cause));
  };
  const Lens& lens = camera.lens;
  if (std::min(lens.width, lens.height) < 1 ||
      std::max(lens.width, lens.height) > kLargestImageSide) {
    fail(fmt::format("its image must be from 1 to {} pixels a side", kLargestImageSide));
  }
  if (lens.focal.minCoeff() <= 1) fail("its focal length must be positive, and in pixels");
  if (camera.position().norm() > kFarthestCameraM) {
    fail(
        fmt::format("it is over {} m from the origin; if the file is not in metres, use `sinew "
                    "convert --from-unit`",
                    kFarthestCameraM));
  }
}

}  // namespace

std::string rig_format_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".yml" || extension == ".yaml" || extension == ".xml") return "opencv";
  if (extension == ".xcp") return "xcp";
  const bool is_qca = extension == ".qca" || extension_of(path.stem()) == ".qca";
  return is_qca ? "qca" : "toml";
}

bool is_rig_file(const std::filesystem::path& path) {
  return extension_of(path) == ".toml" || rig_format_of(path) != "toml";
}

void check_lens_model(const std::filesystem::path& path, Camera& camera) {
  if (!camera.lens.is_calibrated()) return;
  const auto warn = [&](const std::string& text) {
    warn_once(fmt::format("{}: camera {}: {}", path.string(), on_one_line(camera.name), text));
  };
  if (const std::optional<double> error_px = remove_radial_pole(camera.lens);
      error_px && std::isfinite(*error_px)) {
    warn(
        fmt::format("its distortion has a pole inside the image, so terms without one are used, "
                    "which are within {:.2f} px elsewhere; convert or calibrate the lens again",
                    *error_px));
  }
  if (const double share = share_beyond_fold(camera.lens); share > 0) {
    warn(
        fmt::format("its distortion turns back inside the image, so markers in the outer {:.2g}% "
                    "cannot be used; calibrate the lens again, with views in the corners",
                    100 * share));
  }
}

std::string read_rig_text(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = 4U << 20U;
  LineReader lines(path);
  if (lines.file().size() > kMostBytes) {
    throw FileError(path, "the file is larger than a rig's limit of 4 MiB");
  }
  std::string text;
  while (const auto line = lines.next()) text += platform::as_utf8(*line) + '\n';
  return text;
}

std::optional<Quat> rotation_from_numbers(const std::vector<double>& numbers) {
  if (numbers.size() == 3) return exp_rotation(Vec3(numbers.data()));
  if (numbers.size() != 9) return std::nullopt;
  const Mat3 matrix = Mat3(numbers.data()).transpose();
  const bool is_rotation =
      (matrix * matrix.transpose() - Mat3::Identity()).norm() < 0.01 && matrix.determinant() > 0;
  return is_rotation ? std::optional(Quat(matrix).normalized()) : std::nullopt;
}

int image_side(double pixels) {
  return static_cast<int>(std::lround(std::clamp(pixels, 0.0, 1e6)));
}

Rig read_foreign_rig(const std::filesystem::path& path, RigNeeds needs, double metres_per_unit) {
  const std::string format = rig_format_of(path);
  Rig rig;
  if (format == "opencv") {
    rig = read_opencv_rig(path, needs);
    for (Camera& camera : rig.cameras) camera.camera_from_world.translation *= metres_per_unit;
  } else {
    rig = format == "qca" ? read_qca(path) : read_xcp(path);
  }
  if (rig.cameras.empty()) throw FileError(path, "it holds no calibrated camera");
  if (rig.cameras.size() > kMostCameras) {
    throw FileError(path, fmt::format("it has {} cameras, and the limit is {}", rig.cameras.size(),
                                      kMostCameras));
  }
  for (const Camera& camera : rig.cameras) check_foreign_camera(path, camera);
  return rig;
}

}  // namespace sinew::formats
