#include "formats/character/look.hpp"

#include "core/body/shapes.hpp"
#include "formats/character/model_file.hpp"
#include "platform/text.hpp"
#include "sinew/v1/look.pb.h"

namespace sinew::formats {
namespace {

template <class Row>
void add_row(google::protobuf::RepeatedField<float>& list, const Row& row) {
  list.Add(row.begin(), row.end());
}

void pack_influences(const std::vector<Model::Influence>& influences,
                     const std::vector<JointIndex>& joints, v1::LookSurface& packed) {
  float total = 0;
  for (std::size_t i = 0; i < std::min<std::size_t>(influences.size(), 4); ++i)
    total += influences[i].weight;
  for (std::size_t i = 0; i < 4; ++i) {
    packed.add_joints(i < influences.size() ? joints[influences[i].bind] : 0);
    packed.add_weights(i < influences.size() ? influences[i].weight / total : 0);
  }
}

void pack_surface(const Model& model, const Model::Surface& surface,
                  const std::vector<JointIndex>& joints, v1::LookSurface& packed) {
  const Model::Material plain{.colour = Eigen::Vector4d(0.8, 0.8, 0.8, 1)};
  const Model::Material& material = surface.material ? model.materials[*surface.material] : plain;
  if (material.colour_texture && !surface.uvs.empty()) packed.set_image(*material.colour_texture);
  const auto normals = surface.normals.empty()
                           ? smooth_normals(surface.positions, surface.triangles)
                           : surface.normals;
  for (std::size_t v = 0; v < surface.positions.size(); ++v) {
    add_row(*packed.mutable_positions(), surface.positions[v]);
    add_row(*packed.mutable_normals(), normals[v]);
    if (packed.has_image()) add_row(*packed.mutable_uvs(), surface.uvs[v]);
    Eigen::Vector4f colour = material.colour.cast<float>();
    if (!surface.colours.empty()) colour.array() *= surface.colours[v].array();
    add_row(*packed.mutable_colours(), colour);
    if (!joints.empty())
      pack_influences(surface.influences.empty() ? std::vector<Model::Influence>{{0, 1}}
                                                 : surface.influences[v],
                      joints, packed);
  }
  for (const auto& corners : surface.triangles)
    packed.mutable_triangles()->Add(corners.begin(), corners.end());
  for (const Model::BlendShape& shape : surface.shapes) {
    v1::MorphTarget& target = *packed.add_targets();
    target.set_name(platform::as_utf8(shape.name));
    for (std::size_t v = 0; v < shape.moves.size(); ++v) {
      if (shape.moves[v].isZero(1e-6)) continue;
      target.add_vertices(v);
      add_row(*target.mutable_moves(), shape.moves[v]);
    }
  }
}

}  // namespace

std::string look_of(const CharacterFile& file) {
  const Model& model = file.model;
  const Trs rest_from_file{file.rest_from_file.translation, file.rest_from_file.rotation,
                           Vec3::Constant(file.metres_per_unit)};
  std::vector<Affine> rest_from_node = file_from_nodes(model, file.rest);
  for (Affine& place : rest_from_node) place = rest_from_file.matrix() * place;
  const auto joints_of_meshes = moving_joints(model);
  const bool is_character = file.character.skeleton.size() > 0;
  v1::Look look;
  for (const Model::Mesh& mesh : model.meshes) {
    const std::vector<JointIndex>& joints = joints_of_meshes[&mesh - model.meshes.data()];
    if (is_character && joints.empty()) continue;
    const Model::Mesh at_rest = posed(mesh, rest_from_node);
    for (const Model::Surface& surface : at_rest.surfaces)
      pack_surface(model, surface, joints, *look.add_surfaces());
  }
  for (std::size_t t = 0; t < model.textures.size(); ++t) {
    const auto uses_it = [&](const v1::LookSurface& surface) {
      return surface.has_image() && surface.image() == t;
    };
    look.add_images(std::ranges::any_of(look.surfaces(), uses_it) ? model.textures[t].bytes : "");
  }
  return look.SerializeAsString();
}

}  // namespace sinew::formats
