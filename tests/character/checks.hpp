#pragma once

#include <gmock/gmock.h>

#include <cstring>

#include "formats/character/character_file.hpp"
#include "formats/template_file.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/rigs.hpp"

namespace sinew::test {

inline std::string character_refusal(const std::filesystem::path& path) {
  return refusal([](const auto& file) { read_character(file); }, path);
}

// How far the joints of human_skeleton() are from those of the same names.
inline double distance_from_figure(const Skeleton& skeleton) {
  const Skeleton& figure = human_skeleton();
  double worst = 0;
  for (JointIndex j = 0; j < figure.size(); ++j) {
    const Vec3 place = skeleton.rest_position(skeleton.index_of(figure[j].name));
    worst = std::max(worst, (place - figure.rest_position(j)).norm());
  }
  return worst;
}

inline double lowest_vertex(const Skin& skin) {
  return std::ranges::min(skin.vertices, {}, [](const auto& v) { return v.position.y(); })
      .position.y();
}

inline TestGltf split_glb_file(const std::filesystem::path& path) {
  const std::string bytes = contents(path);
  std::uint32_t size = 0;
  std::memcpy(&size, &bytes.at(12), 4);
  return {nlohmann::json::parse(bytes.substr(20, size)), bytes.substr(28 + size)};
}

inline std::string bytes_in_view(const TestGltf& gltf, std::size_t index) {
  const nlohmann::json& view = gltf.json.at("bufferViews").at(index);
  return gltf.binary.substr(view.value("byteOffset", 0), view.at("byteLength"));
}

// A clip with one channel.
inline void add_test_clip(TestGltf& rig, const std::string& name, std::size_t node,
                          const std::string& path, const std::vector<float>& times,
                          const std::vector<float>& values,
                          const std::string& interpolation = "LINEAR") {
  const std::size_t input = rig.add_floats(times, "SCALAR", 1);
  const std::size_t output =
      path == "rotation" ? rig.add_floats(values, "VEC4", 4) : rig.add_floats(values, "VEC3", 3);
  nlohmann::json& clip = rig.json["animations"].emplace_back();
  clip["name"] = name;
  clip["samplers"][0] = {{"input", input}, {"output", output}, {"interpolation", interpolation}};
  clip["channels"][0]["sampler"] = 0;
  clip["channels"][0]["target"] = {{"node", node}, {"path", path}};
}

}  // namespace sinew::test
