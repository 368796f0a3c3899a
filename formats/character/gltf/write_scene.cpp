#include <fmt/core.h>

#include <list>

#include "core/body/shapes.hpp"
#include "formats/character/gltf/builder.hpp"
#include "formats/character/gltf/morph_targets.hpp"
#include "formats/character/gltf/writers.hpp"
#include "formats/character/images.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/file.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

using Json = nlohmann::json;

class SceneWriter {
 public:
  explicit SceneWriter(const SceneExport& scene) : scene_(scene), clip_(scene.players.at(0).clip) {
    if (!scene.keeps_first) {
      glb_.emplace(Model());
      return;
    }
    const CharacterFile& first = *scene.players[0].file;
    const bool keeps_document = first.gltf && std::abs(first.metres_per_unit - 1) < 1e-9;
    const CharacterFile& file = keeps_document ? first : converted(first);
    glb_.emplace(keeps_document ? GlbBuilder(*first.gltf) : GlbBuilder(file.model));
    keys_ = key_own_nodes(*glb_, file, clip_);
    channels_ = weight_channels(*glb_, file, clip_);
  }

  void write(const std::filesystem::path& path) {
    for (const SceneExport::Player& player :
         std::span(scene_.players).subspan(scene_.keeps_first ? 1 : 0))
      add_player(player);
    if (!scene_.frames.empty()) add_scenery();
    glb_->add_animation(clip_, keys_.tracks, keys_.scales, channels_);
    glb_->write(path);
  }

 private:
  const CharacterFile& converted(const CharacterFile& file) {
    if (!converted_.contains(&file)) converted_[&file] = in_gltf_terms(file);
    return converted_[&file];
  }

  void add_scenery() {
    for (std::size_t o = 0; o < scene_.scenery.objects.size(); ++o) add_object(o);
    if (scene_.frames[0].shot) add_cameras();
    for (std::size_t c = 0; c < scene_.scenery.cloths.size(); ++c) add_cloth(c);
    for (std::size_t e = 0; e < scene_.frames[0].particles.size(); ++e) add_particles(e);
  }

  void use_extension(const char* name) {
    if (std::ranges::count(glb_->json()["extensionsUsed"], Json(name)) == 0)
      glb_->add("extensionsUsed", name);
  }

  // Sets a property to its first value, and animates it if it changes. `value(frame)` is a vector.
  template <class Value>
  void key(const std::string& pointer, const Json& target, const Value& value, bool steps = false) {
    GlbBuilder::Channel channel{target, {}, {}, static_cast<std::size_t>(value(0).size()), steps};
    const auto first = value(0);
    for (std::size_t f = 0; f < scene_.frames.size(); ++f) {
      const auto now = value(f);
      const bool is_still = f > 0 && now == value(f - 1) &&
                            (steps || f + 1 == scene_.frames.size() || now == value(f + 1));
      if (is_still) continue;
      channel.times.push_back(f / clip_.rate);
      channel.values.insert(channel.values.end(), now.begin(), now.end());
    }
    glb_->json()[Json::json_pointer(pointer)] =
        first.size() == 1 && !target.contains("node") ? Json(first[0]) : json_numbers(first);
    if (channel.times.size() < 2) return;
    if (!target.contains("node")) use_extension("KHR_animation_pointer");
    channels_.push_back(std::move(channel));
  }
  template <class Value>
  void key_node(NodeIndex node, const char* path, const Value& value, bool steps = false) {
    key(fmt::format("/nodes/{}/{}", node, path), {{"node", node}, {"path", path}}, value, steps);
  }
  template <class Value>
  void key_property(const std::string& pointer, const Value& value) {
    key(pointer,
        {{"path", "pointer"}, {"extensions", {{"KHR_animation_pointer", {{"pointer", pointer}}}}}},
        value);
  }
  void key_place(NodeIndex node, const std::function<Rigid3(std::size_t)>& place) {
    Keys<Quat> rotations;
    for (std::size_t f = 0; f < scene_.frames.size(); ++f)
      add_key(rotations, 0, place(f).rotation.normalized());
    key_node(node, "translation", [&](std::size_t f) { return place(f).translation; });
    key_node(node, "rotation", [&](std::size_t f) {
      return Eigen::Vector4d(rotations.values[f].coeffs().cwiseMax(-1).cwiseMin(1));
    });
  }

  void add_player(const SceneExport::Player& player) {
    const CharacterFile& file = converted(*player.file);
    const NodeIndex first = glb_->add_model(file.model, platform::as_utf8(player.name) + ":");
    keys_.tracks.resize(first);
    NodeKeys keys = to_node_keys(file, player.clip);
    keep_clip_length(file, player.clip, keys);
    add_gltf_props(*glb_, file, player.clip, keys);
    std::ranges::move(keys.nodes, std::back_inserter(keys_.tracks));
    std::ranges::move(weight_channels(*glb_, file, player.clip, first),
                      std::back_inserter(channels_));
  }

  static Model model_of(const std::string& name, ShapeMesh shape, const Vec3& colour) {
    Model model{{{name}}, {{name}}, {{name, linear_from_srgb(colour).homogeneous()}}};
    model.meshes[0].surfaces.push_back({.positions = std::move(shape.positions),
                                        .normals = std::move(shape.normals),
                                        .triangles = std::move(shape.triangles),
                                        .material = 0});
    return model;
  }

  NodeIndex add_look(const Scenery::Object& object,
                     const std::function<const ObjectState&(std::size_t)>& state) {
    const std::string name = platform::as_utf8(object.name);
    if (object.kind == ObjectKind::kModel) {
      if (!props_.contains(object.model_file))
        props_[object.model_file] = in_gltf_terms(read_prop_model(object.model_file)).model;
      const NodeIndex node = glb_->add_node({{"name", name}});
      glb_->add_model(props_[object.model_file], name + ":", node);
      return node;
    }
    if (object.kind != ObjectKind::kLight) {
      const NodeIndex node = glb_->add_model(
          made_.emplace_back(model_of(name, unit_shape(object.kind), Vec3::Ones())));
      key_property(fmt::format("/materials/{}/pbrMetallicRoughness/baseColorFactor",
                               glb_->json()["materials"].size() - 1),
                   [&](std::size_t f) {
                     return Eigen::Vector4d(linear_from_srgb(state(f).colour).homogeneous());
                   });
      return node;
    }
    use_extension("KHR_lights_punctual");
    Json& lights = glb_->json()["extensions"]["KHR_lights_punctual"]["lights"];
    const std::size_t light = lights.size();
    lights.push_back({{"name", name}, {"type", "point"}});
    const std::string pointer = fmt::format("/extensions/KHR_lights_punctual/lights/{}/", light);
    key_property(pointer + "color",
                 [&](std::size_t f) { return linear_from_srgb(state(f).colour); });
    key_property(pointer + "intensity", [&](std::size_t f) {
      return std::array{state(f).visible ? state(f).intensity : 0};
    });
    return glb_->add_node(
        {{"name", name}, {"extensions", {{"KHR_lights_punctual", {{"light", light}}}}}});
  }

  // What is hidden has no size, which every importer understands.
  void add_object(std::size_t index) {
    const auto state = [&](std::size_t f) -> const ObjectState& {
      return scene_.frames[f].objects[index];
    };
    const NodeIndex node = add_look(scene_.scenery.objects[index], state);
    key_place(node, [&](std::size_t f) { return state(f).world_from_object; });
    key_node(node, "scale",
             [&](std::size_t f) { return state(f).visible ? state(f).scale : Vec3(0, 0, 0); });
  }

  void add_camera(const std::string& name, const std::vector<const Shot*>& shots) {
    const std::size_t camera =
        glb_->add("cameras", {{"name", name},
                              {"type", "perspective"},
                              {"perspective", {{"znear", 0.05}, {"zfar", 500}}}});
    key_property(fmt::format("/cameras/{}/perspective/yfov", camera),
                 [&](std::size_t f) { return std::array{shots[f]->field_of_view}; });
    key_place(glb_->add_node({{"name", name}, {"camera", camera}}),
              [&](std::size_t f) { return shots[f]->world_from_camera; });
  }

  // One that makes all the cuts, and then each by itself, at rest outside its shots.
  void add_cameras() {
    std::vector<const Shot*> all;
    std::map<std::string, const Shot*> firsts;
    Json cuts = Json::array();
    for (const SceneryFrame& frame : scene_.frames) {
      if (all.empty() || all.back()->camera != frame.shot->camera)
        cuts.push_back({{"time_s", all.size() / clip_.rate},
                        {"camera", platform::as_utf8(frame.shot->camera)}});
      firsts.emplace(frame.shot->camera, all.emplace_back(&*frame.shot));
    }
    add_camera("Film", all);
    glb_->json()["nodes"].back()["extras"]["sinew"]["cuts"] = cuts;
    for (const auto& [name, first] : firsts) {
      std::vector<const Shot*> own;
      const Shot* latest = first;
      for (const Shot* shot : all) {
        if (shot->camera == name) latest = shot;
        own.push_back(latest);
      }
      add_camera(platform::as_utf8(name), own);
    }
  }

  // A skin with a joint for each point.
  void add_cloth(std::size_t index) {
    const Scenery::Cloth& cloth = scene_.scenery.cloths[index];
    const std::vector<Eigen::Vector3f>& points = scene_.frames[0].cloths[index];
    Model& model = made_.emplace_back(
        model_of(platform::as_utf8(cloth.name),
                 {points, {}, lattice_triangles(cloth.columns, cloth.rows)}, cloth.colour));
    model.nodes.push_back({model.nodes[0].name + ":points"});
    for (std::uint32_t p = 0; p < points.size(); ++p) {
      model.meshes[0].binds.push_back(
          {model.nodes.size(), Trs{-points[p].cast<double>()}.matrix()});
      model.meshes[0].surfaces[0].influences.push_back({{p, 1}});
      model.nodes.push_back({fmt::format("{}:{}", model.nodes[0].name, p), 1});
    }
    const NodeIndex first = glb_->add_model(model);
    glb_->json()["materials"].back()["doubleSided"] = true;
    for (std::size_t p = 0; p < points.size(); ++p)
      key_node(first + 2 + p, "translation",
               [&](std::size_t f) { return scene_.frames[f].cloths[index][p]; });
  }

  // A small ball for each place in the emitter's list. Which particle is there changes, so its keys
  // are steps.
  void add_particles(std::size_t index) {
    const auto cloud = [&](std::size_t f) -> const ParticleCloud& {
      return scene_.frames[f].particles[index];
    };
    std::size_t most = 0;
    for (std::size_t f = 0; f < scene_.frames.size(); ++f)
      most = std::max(most, cloud(f).points.size());
    const std::string name = fmt::format("particles{}", index + 1);
    const Model& ball =
        made_.emplace_back(model_of("", unit_shape(ObjectKind::kSphere, 6), cloud(0).colour));
    const NodeIndex group = glb_->add_node({{"name", name}});
    for (std::size_t p = 0; p < most; ++p) {
      const NodeIndex node = glb_->add_model(ball, fmt::format("{}:{}", name, p), group);
      const auto lives = [&](std::size_t f) { return p < cloud(f).points.size(); };
      key_node(
          node, "translation",
          [&](std::size_t f) { return lives(f) ? cloud(f).points[p] : Eigen::Vector3f(0, 0, 0); },
          true);
      key_node(
          node, "scale",
          [&](std::size_t f) { return Vec3(Vec3::Constant(lives(f) ? cloud(f).size_m : 0)); },
          true);
    }
  }

  const SceneExport& scene_;
  const Clip& clip_;
  std::optional<GlbBuilder> glb_;
  OwnNodeKeys keys_;
  std::vector<GlbBuilder::Channel> channels_;
  // The builder knows a model by its address.
  std::map<const CharacterFile*, CharacterFile> converted_;
  std::map<std::string, Model> props_;
  std::list<Model> made_;
};

}  // namespace

void write_scene(const std::filesystem::path& path, const SceneExport& scene) {
  try {
    SceneWriter(scene).write(path);
  } catch (const std::invalid_argument& reason) {
    throw FileError(path, reason.what());
  }
}

}  // namespace sinew::formats
