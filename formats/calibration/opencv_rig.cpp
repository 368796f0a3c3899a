#include <spdlog/spdlog.h>

#include "formats/calibration/opencv_storage.hpp"
#include "formats/calibration/readers.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// The keys that describe one camera. Those of its pose are empty if it has none.
struct StorageKeys {
  std::string name, matrix, distortion, rotation, translation;
};

std::optional<Vec2> stored_size(const OpenCvStorage& file, const std::string& name) {
  if (const std::string key = file.first_of({"image_size", "size", "resolution"}); !key.empty()) {
    return Vec2(file.numbers(key, 2, 2, "a width and a height").data());
  }
  const std::string width = file.first_of({"W_" + name, "image_width", "width"});
  const std::string height = file.first_of({"H_" + name, "image_height", "height"});
  if (width.empty() || height.empty()) return std::nullopt;
  return Vec2{file.numbers(width, 1, 1, "a number")[0], file.numbers(height, 1, 1, "a number")[0]};
}

bool is_stored_fisheye(const OpenCvStorage& file) {
  const auto says = [&](const std::string& key, const char* word) {
    return !file.words(key).empty() && lower_case(file.words(key).front()) == word;
  };
  return says("distortion_model", "equidistant") || says("distortion_model", "fisheye") ||
         says("fisheye_model", "1") || says("fisheye", "true") || says("fisheye", "1");
}

Lens stored_lens(const std::filesystem::path& path, const OpenCvStorage& file,
                 const StorageKeys& keys) {
  const char* const form = "[fx, 0, cx, 0, fy, cy, 0, 0, 1]";
  const std::vector<double> k = file.numbers(keys.matrix, 9, 9, form);
  if (std::abs(k[1]) + std::abs(k[3]) + std::abs(k[6]) + std::abs(k[7]) + std::abs(k[8] - 1) >
      1e-3) {
    file.fail(keys.matrix, std::string("must be ") + form);
  }
  Lens lens{.focal = {k[0], k[4]}, .centre = {k[2], k[5]}, .fisheye = is_stored_fisheye(file)};
  const std::optional<Vec2> stated = stored_size(file, keys.name);
  const Vec2 size = stated.value_or(2 * lens.centre);
  lens.width = image_side(size.x());
  lens.height = image_side(size.y());
  if (!stated) {
    spdlog::warn("{}: camera {} has no image_width and image_height; {}x{} is a guess",
                 path.string(), on_one_line(keys.name), lens.width, lens.height);
  }

  const char* const terms_form = "4 to 8 of OpenCV's terms, or 4 for a fisheye";
  std::vector<double> terms = file.numbers(keys.distortion, 4, 14, terms_form);
  while (!terms.empty() && terms.back() == 0) terms.pop_back();
  if (terms.size() > (lens.fisheye ? 4 : lens.distortion.size())) {
    file.fail(keys.distortion, std::string("must be ") + terms_form);
  }
  std::ranges::copy(terms, lens.distortion.begin());
  return lens;
}

Rigid3 stored_pose(const OpenCvStorage& file, const StorageKeys& keys) {
  const char* const form = "a Rodrigues vector, or a rotation matrix that does not mirror";
  const auto rotation = rotation_from_numbers(file.numbers(keys.rotation, 3, 9, form));
  if (!rotation) file.fail(keys.rotation, std::string("must be ") + form);
  return {*rotation, Vec3(file.numbers(keys.translation, 3, 3, "3 numbers").data())};
}

std::vector<StorageKeys> easymocap_keys(const std::filesystem::path& path, OpenCvStorage& file) {
  for (const char* stem : {"intri", "extri"}) {
    const auto other = path.parent_path() / (stem + path.extension().string());
    const bool is_half = path.stem() == "intri" || path.stem() == "extri";
    if (is_half && path.stem() != stem && is_there(other)) file.add(other);
  }
  std::vector<StorageKeys> cameras;
  for (const std::string& name : file.words("names")) {
    cameras.push_back({name, "K_" + name, "dist_" + name,
                       file.first_of({"R_" + name, "Rot_" + name}), "T_" + name});
  }
  return cameras;
}

std::vector<StorageKeys> storage_keys(const std::filesystem::path& path, OpenCvStorage& file) {
  if (!file.words("names").empty()) return easymocap_keys(path, file);
  const auto lens_keys = [&](const std::string& name, const std::string& end) {
    const std::string terms = file.first_of({"distortion_coefficients" + end, "dist_coeffs" + end,
                                             "dist_coeff" + end, "dist" + end, "D" + end});
    return StorageKeys{name,
                       file.first_of({"camera_matrix" + end, "K" + end, "M" + end, "mtx" + end}),
                       terms.empty() ? "distortion_coefficients" + end : terms};
  };
  const std::vector<std::string> name = file.words("camera_name");
  std::vector cameras{lens_keys(name.empty() ? path.stem().string() : name.front(), "")};
  if (cameras.front().matrix.empty()) cameras = {lens_keys("left", "1"), lens_keys("right", "2")};
  if (cameras.back().matrix.empty()) {
    throw FileError(path, "this is no calibration from OpenCV: it has no camera_matrix");
  }
  if (!file.first_of({"T"}).empty()) {
    cameras.back().rotation = "R";
    cameras.back().translation = "T";
  }
  return cameras;
}

}  // namespace

Rig read_opencv_rig(const std::filesystem::path& path, RigNeeds needs) {
  OpenCvStorage file(path);
  const std::vector<StorageKeys> cameras = storage_keys(path, file);
  if (needs == RigNeeds::kPoses && cameras.back().rotation.empty()) {
    throw FileError(path, "it holds no poses; find them with `sinew calibrate wand`");
  }
  Rig rig;
  for (const StorageKeys& keys : cameras) {
    Camera& camera = rig.cameras.emplace_back(Camera{keys.name});
    camera.lens = stored_lens(path, file, keys);
    if (!keys.rotation.empty() && needs != RigNeeds::kLenses) {
      camera.camera_from_world = stored_pose(file, keys);
    }
  }
  return rig;
}

}  // namespace sinew::formats
