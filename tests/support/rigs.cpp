#include "tests/support/rigs.hpp"

#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"

namespace sinew::test {
namespace {

using Eigen::Affine3d;

nlohmann::json numbers_of(const double* first, std::size_t count) {
  return std::vector<double>(first, first + count);
}

Vec3 wobble(double phase) {
  return {std::sin(phase), std::cos(1.7 * phase), std::sin(2.3 * phase + 1)};
}

// Gives the node's transform in the file's world.
Affine3d add_rig_node(TestGltf& rig, const RigStyle& style, const std::string& name,
                      const Affine3d& above, const Vec3& place, const Quat& rotation,
                      const Vec3& scale) {
  const Vec3 translation = above.inverse() * place;
  Affine3d local;
  local.fromPositionOrientationScale(translation, rotation, scale);
  nlohmann::json& node = rig.json["nodes"].emplace_back();
  node["name"] = name;
  if (style.matrices) {
    node["matrix"] = numbers_of(local.data(), 16);
  } else {
    node["translation"] = numbers_of(translation.data(), 3);
    node["rotation"] = numbers_of(rotation.coeffs().data(), 4);
    node["scale"] = numbers_of(scale.data(), 3);
  }
  return above * local;
}

void append_triangle(std::vector<float>& positions, const Affine3d& mesh_from_figure,
                     const Skeleton& figure, JointIndex joint) {
  const Vec3 at = figure.rest_position(joint);
  const double drop = figure[joint].name.ends_with("Foot") ? at.y() : 0.005;
  for (const Vec3& corner : {Vec3(0, -drop, 0), Vec3(0.03, 0.02, 0.02), Vec3(-0.03, 0.02, 0.02)}) {
    const Vec3 position = mesh_from_figure * (at + corner);
    positions.insert(positions.end(), position.begin(), position.end());
  }
}

// Gives its node.
std::size_t add_rig_mesh(TestGltf& rig, const std::vector<float>& positions) {
  const std::size_t accessor = rig.add_floats(positions, "VEC3", 3);
  nlohmann::json& node = rig.json["nodes"].emplace_back();
  node["mesh"] = rig.json["meshes"].size();
  rig.json["meshes"].emplace_back()["primitives"][0]["attributes"]["POSITION"] = accessor;
  return rig.json["nodes"].size() - 1;
}

void add_rig_skin(TestGltf& rig, const RigStyle& style, const Skeleton& figure,
                  const std::vector<Affine3d>& world) {
  std::vector<float> positions;
  std::vector<float> matrices;
  std::string joints;
  std::string weights;
  for (JointIndex j = 0; j < figure.size(); ++j) {
    append_triangle(positions, style.file_from_mesh.inverse() * style.file_from_figure, figure, j);
    const Affine3d inverse_bind = world[j].inverse() * style.file_from_mesh;
    matrices.insert(matrices.end(), inverse_bind.data(), inverse_bind.data() + 16);
    rig.json["skins"][0]["joints"].push_back(j + 1);
    for (int corner = 0; corner < 3; ++corner) {
      joints += {static_cast<char>(j), 0, 0, 0};
      weights += {'\xFF', 0, 0, 0};
    }
  }
  const std::size_t node = add_rig_mesh(rig, positions);
  rig.json["nodes"][node]["skin"] = 0;
  rig.json["scenes"][0]["nodes"].push_back(node);
  rig.json["skins"][0]["inverseBindMatrices"] = rig.add_floats(matrices, "MAT4", 16);
  nlohmann::json& attributes = rig.json["meshes"][0]["primitives"][0]["attributes"];
  attributes["JOINTS_0"] = rig.add_bytes(joints, 5121, "VEC4", 3 * figure.size());
  attributes["WEIGHTS_0"] = rig.add_bytes(weights, 5121, "VEC4", 3 * figure.size());
  rig.json["accessors"].back()["normalized"] = true;
}

template <class Value>
void make_cubic(Keys<Value>& keys) {
  Keys<Value> few;
  for (std::size_t k = 0; k < keys.times.size(); k += 10) {
    few.times.push_back(keys.times[k]);
    few.values.push_back(keys.values[k]);
    const Vec3 slope = wobble(static_cast<double>(k));
    if constexpr (std::is_same_v<Value, Quat>) {
      few.slopes_in.emplace_back(0.3, slope.x(), slope.y(), slope.z());
      few.slopes_out.emplace_back(0.1, slope.z(), slope.x(), slope.y());
    } else {
      few.slopes_in.push_back(slope);
      few.slopes_out.emplace_back(-slope);
    }
  }
  keys = std::move(few);
}

}  // namespace

std::size_t TestGltf::add_bytes(std::string_view bytes, int component_type, const std::string& type,
                                std::size_t count) {
  nlohmann::json& accessor = json["accessors"].emplace_back();
  accessor["bufferView"] = json["bufferViews"].size();
  accessor["componentType"] = component_type;
  accessor["type"] = type;
  accessor["count"] = count;
  nlohmann::json& view = json["bufferViews"].emplace_back();
  view["buffer"] = 0;
  view["byteOffset"] = binary.size();
  view["byteLength"] = bytes.size();
  binary += bytes;
  binary.resize((binary.size() + 3) / 4 * 4);
  json["buffers"][0]["byteLength"] = binary.size();
  return json["accessors"].size() - 1;
}

std::size_t TestGltf::add_floats(const std::vector<float>& values, const std::string& type,
                                 std::size_t width) {
  const std::size_t index =
      add_bytes({reinterpret_cast<const char*>(values.data()), 4 * values.size()}, 5126, type,
                values.size() / width);
  for (std::size_t column = 0; column < width; ++column) {
    std::vector<double> own;
    for (std::size_t i = column; i < values.size(); i += width) own.push_back(values[i]);
    json["accessors"][index]["min"].push_back(std::ranges::min(own));
    json["accessors"][index]["max"].push_back(std::ranges::max(own));
  }
  return index;
}

std::size_t TestGltf::node(const std::string& name) const {
  std::size_t index = 0;
  while (json.at("nodes").at(index).value("name", "") != name) ++index;
  return index;
}

std::filesystem::path TestGltf::write(const Scratch& scratch, const std::string& name) const {
  nlohmann::json document = json;
  document["buffers"][0].emplace("uri", name + "%20data.bin");
  scratch.write(name + " data.bin", binary);
  return scratch.write(name + ".gltf", document.dump(1));
}

std::vector<RigStyle> rig_styles() {
  const Quat z_up = about(Vec3::UnitX(), kPi / 2);
  std::vector<RigStyle> styles(7);
  styles[1] = {.name = "mixamo", .armature_rotation = z_up, .armature_scale = Vec3::Constant(0.01)};
  styles[1].file_from_mesh = Eigen::Translation3d(0.1, 0.2, 0.3) * z_up * Eigen::Scaling(0.01);
  styles[2] = {.name = "z-up-cm", .matrices = true};
  styles[2].file_from_figure = Eigen::Translation3d(0, 0, -90) * z_up * Eigen::Scaling(100.0);
  styles[3] = {.name = "backwards", .file_from_figure = Affine3d(about(Vec3::UnitY(), kPi))};
  styles[4] = {.name = "mirrored", .armature_rotation = z_up, .armature_scale = {-2, 2, 2}};
  styles[5] = {.name = "uneven", .armature_scale = {1, 1.2, 0.9}};
  styles[6] = {.name = "rigid", .skinned = false};
  styles[6].file_from_figure = Eigen::Translation3d(0, 0.3, 0) * about(Vec3::UnitY(), kPi / 2);
  for (std::size_t s = 1; s < styles.size(); ++s) styles[s].rotated_bones = true;
  return styles;
}

TestGltf make_rig(const RigStyle& style) {
  const Skeleton& figure = human_skeleton();
  TestGltf rig;
  rig.json["asset"]["version"] = "2.0";
  rig.json["scenes"][0]["nodes"].push_back(0);
  const Affine3d armature =
      add_rig_node(rig, style, "Armature", Affine3d::Identity(), Vec3(0, 0.01, 0),
                   style.armature_rotation, style.armature_scale);
  std::vector<Affine3d> world;
  for (JointIndex j = 0; j < figure.size(); ++j) {
    const JointIndex parent = figure[j].parent;
    const Vec3 rotation = wobble(static_cast<double>(j)) * (style.rotated_bones ? 1.5 : 0);
    world.push_back(add_rig_node(rig, style, figure[j].name, j == 0 ? armature : world[parent],
                                 style.file_from_figure * figure.rest_position(j),
                                 exp_rotation(rotation), Vec3::Ones()));
    rig.json["nodes"][j == 0 ? 0 : parent + 1]["children"].push_back(j + 1);
  }
  if (style.skinned) add_rig_skin(rig, style, figure, world);
  for (JointIndex j = 0; !style.skinned && j < figure.size(); ++j) {
    std::vector<float> positions;
    append_triangle(positions, world[j].inverse() * style.file_from_figure, figure, j);
    const std::size_t node = add_rig_mesh(rig, positions);
    rig.json["nodes"][j + 1]["children"].push_back(node);
  }
  return rig;
}

Clip exercise(const Character& character) {
  const Skeleton& skeleton = character.skeleton;
  const JointIndex hips = character.bones.at("Hips");
  Motion motion{skeleton, 30};
  Clip::Prop ball{"Ball"};
  for (int f = 0; f <= 30; ++f) {
    const double time_s = f / motion.rate;
    Pose pose = rest_pose(skeleton);
    for (const auto& [bone, j] : character.bones) {
      pose.rotations[j] = exp_rotation(0.4 * wobble(3 * time_s + static_cast<double>(j)));
    }
    pose.rotations[hips] = about(Vec3::UnitY(), 4 * time_s) * pose.rotations[hips];
    const Vec3 travel(0.5 * time_s, 0.1 * std::sin(6 * time_s), 1.5 * time_s);
    if (hips == 0) {
      pose.root_position += travel;
    } else {
      pose.shifts.push_back({hips, travel});
    }
    motion.frames.push_back({.stamp = {f}, .pose = pose});
    ball.track.position.times.push_back(time_s);
    ball.track.position.values.emplace_back(1 - time_s, 1.2, time_s * time_s);
    ball.track.rotation.times.push_back(time_s);
    ball.track.rotation.values.push_back(exp_rotation(wobble(time_s)));
  }
  Clip clip = to_clip(motion);
  clip.name = "Exercise";
  clip.props = {ball};
  return clip;
}

Clip with_cubic_keys(Clip clip) {
  for (auto& [rotation, position] : clip.tracks) {
    make_cubic(rotation);
    make_cubic(position);
  }
  return clip;
}

Motion played(const Clip& clip, const Skeleton& skeleton) {
  Motion motion{skeleton, clip.rate};
  for (std::size_t f = 0; f < clip.frame_count; ++f) {
    motion.frames.push_back({.stamp = {static_cast<std::int64_t>(f)},
                             .pose = sample(clip, skeleton, static_cast<double>(f) / clip.rate)});
  }
  return motion;
}

std::vector<Vec3> posed_skin(const Character& character, const std::vector<Placement>& places) {
  std::vector<Vec3> points;
  for (const Skin::Vertex& vertex : character.skin.vertices) {
    Vec3& point = points.emplace_back(Vec3::Zero());
    for (std::size_t i = 0; i < vertex.joints.size(); ++i) {
      const JointIndex joint = vertex.joints[i];
      point += vertex.weights[i] *
               (places[joint] * (vertex.position - character.skeleton.rest_position(joint)));
    }
  }
  return points;
}

}  // namespace sinew::test
