#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "formats/character/assimp/scene.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

Eigen::Vector3f to_vector(const aiVector3D& value) { return {value.x, value.y, value.z}; }

// Assimp gives every corner of every face a vertex of its own.
Model::Surface corners_of(const aiMesh& mesh) {
  Model::Surface surface{.material = mesh.mMaterialIndex};
  for (unsigned v = 0; v < mesh.mNumVertices; ++v) {
    surface.positions.push_back(to_vector(mesh.mVertices[v]));
    if (mesh.HasNormals()) {
      const Eigen::Vector3f normal = to_vector(mesh.mNormals[v]);
      surface.normals.push_back(std::isnormal(normal.norm()) ? normal.normalized()
                                                             : Eigen::Vector3f::UnitY());
    }
    if (mesh.HasTextureCoords(0)) {
      const Eigen::Vector2f uv(mesh.mTextureCoords[0][v].x, 1 - mesh.mTextureCoords[0][v].y);
      surface.uvs.push_back(uv.allFinite() ? uv : Eigen::Vector2f::Zero());
    }
    if (mesh.HasVertexColors(0)) {
      const aiColor4D& colour = mesh.mColors[0][v];
      surface.colours.emplace_back(
          Eigen::Vector4f(colour.r, colour.g, colour.b, colour.a).cwiseMax(0).cwiseMin(1));
    }
  }
  for (const aiAnimMesh* target : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes)) {
    if (!target->HasPositions() || target->mNumVertices != mesh.mNumVertices) continue;
    Model::BlendShape& shape =
        surface.shapes.emplace_back(platform::as_utf8(target->mName.C_Str()));
    for (unsigned v = 0; v < mesh.mNumVertices; ++v) {
      shape.moves.emplace_back(to_vector(target->mVertices[v]) - surface.positions[v]);
    }
  }
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices != 3) continue;
    surface.triangles.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
  }
  return surface;
}

// Calls `visit` with each list of the surface that has an entry for each vertex.
template <class Visit>
void visit_vertex_lists(Model::Surface& surface, const Visit& visit) {
  visit(surface.positions);
  if (!surface.normals.empty()) visit(surface.normals);
  if (!surface.uvs.empty()) visit(surface.uvs);
  if (!surface.colours.empty()) visit(surface.colours);
  if (!surface.influences.empty()) visit(surface.influences);
  for (Model::BlendShape& shape : surface.shapes) visit(shape.moves);
}

// Joins the vertices that are alike in everything. Assimp's own step does not look at weights.
void weld(Model::Surface& surface) {
  std::unordered_map<std::string, std::uint32_t> numbers;
  std::vector<std::uint32_t> kept;
  for (auto& triangle : surface.triangles) {
    for (std::uint32_t& corner : triangle) {
      std::string key;
      key.reserve(128);
      visit_vertex_lists(surface, [&](const auto& list) {
        key.append(reinterpret_cast<const char*>(list[corner].data()),
                   list[corner].size() * sizeof(*list[corner].data()));
      });
      const auto [number, is_new] = numbers.try_emplace(std::move(key), kept.size());
      if (is_new) kept.push_back(corner);
      corner = number->second;
    }
  }
  visit_vertex_lists(surface, [&](auto& list) {
    std::remove_reference_t<decltype(list)> joined;
    joined.reserve(kept.size());
    for (const std::uint32_t v : kept) joined.push_back(std::move(list[v]));
    list = std::move(joined);
  });
}

class FbxMeshReader {
 public:
  FbxMeshReader(const AssimpScene& fbx, const Model& model)
      : fbx_(fbx), model_(model), world_(file_from_nodes(model)) {}

  Model::Mesh read(NodeIndex n) {
    const aiNode& node = *fbx_.chains[n].links.back().node;
    Model::Mesh mesh{model_.nodes[n].name, n};
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
      const aiMesh& part = *fbx_.scene->mMeshes[index];
      Model::Surface surface = corners_of(part);
      if (surface.triangles.empty()) continue;
      require_sound(surface, mesh.name);
      surface.influences.resize(part.mNumVertices);
      for (const aiBone* bone : std::span(part.mBones, part.mNumBones)) {
        const std::uint32_t bind = bind_of(*bone, mesh);
        for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
          if (weight.mVertexId >= part.mNumVertices || !std::isfinite(weight.mWeight)) continue;
          surface.influences[weight.mVertexId].push_back({bind, weight.mWeight});
        }
      }
      std::ranges::for_each(surface.influences, normalise);
      weld(surface);
      mesh.surfaces.push_back(std::move(surface));
    }
    if (!mesh.binds.empty()) return mesh;
    for (Model::Surface& surface : mesh.surfaces) surface.influences.clear();
    mesh.node = 0;
    mesh = posed(std::move(mesh), std::span(&fbx_.chains[n].node_from_geometry, 1));
    mesh.node = n;
    return mesh;
  }

 private:
  void require_sound(const Model::Surface& surface, const std::string& name) {
    if (!std::ranges::all_of(surface.positions, [](const auto& at) { return at.allFinite(); })) {
      throw FileError(fbx_.path, "a vertex of " + excerpt(name) + " is not a number");
    }
    corner_count_ += surface.positions.size();
    if (corner_count_ > 3 * kMostVertices) {
      throw FileError(fbx_.path, fmt::format("is over the limit of {} triangles", kMostVertices));
    }
  }

  // Assimp 5.2 puts the mesh's place into a bone's matrix as if the mesh had no grandparent, and
  // later versions do not. Bones go by name, which several nodes may have. So of all readings, the
  // one is taken that leaves the mesh nearest to where its node is.
  std::uint32_t bind_of(const aiBone& bone, Model::Mesh& mesh) const {
    const FbxChain& chain = fbx_.chains[mesh.node];
    const Affine file_from_mesh = world_[mesh.node] * chain.node_from_geometry;
    Affine in_part = Affine::Identity();
    const aiNode* const above = chain.top->mParent;
    for (const aiNode* link = chain.links.back().node; link != above->mParent;
         link = link->mParent) {
      in_part = to_affine(link->mTransformation) * in_part;
    }
    const Affine given = to_affine(bone.mOffsetMatrix);
    std::optional<Model::Bind> best;
    double least_residual = std::numeric_limits<double>::infinity();
    const auto [first, end] = fbx_.nodes_by_name.equal_range(bone.mName.C_Str());
    for (auto named = first; named != end; ++named) {
      if (named->second == mesh.node) continue;
      for (const Affine& matrix : {given, Affine(given * in_part.inverse() * file_from_mesh)}) {
        const double residual =
            ((world_[named->second] * matrix).matrix() - file_from_mesh.matrix()).norm();
        if (!(residual < least_residual)) continue;
        least_residual = residual;
        best = {named->second, matrix};
      }
    }
    if (!best) {
      throw FileError(fbx_.path, fmt::format("{} is bound to {}, which has no place in the scene",
                                             excerpt(mesh.name), excerpt(bone.mName.C_Str())));
    }
    const auto known = std::ranges::find(mesh.binds, best->node, &Model::Bind::node);
    if (known != mesh.binds.end()) return known - mesh.binds.begin();
    mesh.binds.push_back(*best);
    return mesh.binds.size() - 1;
  }

  const AssimpScene& fbx_;
  const Model& model_;
  std::vector<Affine> world_;
  std::size_t corner_count_ = 0;
};

}  // namespace

void read_fbx_meshes(const AssimpScene& fbx, Model& model) {
  FbxMeshReader reader(fbx, model);
  for (NodeIndex n = 0; n < model.nodes.size(); ++n) {
    Model::Mesh mesh = reader.read(n);
    if (!mesh.surfaces.empty()) model.meshes.push_back(std::move(mesh));
  }
}

}  // namespace sinew::formats
