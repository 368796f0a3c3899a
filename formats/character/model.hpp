#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/body/skeleton.hpp"

namespace sinew::formats {

using Affine = Eigen::Affine3d;
using NodeIndex = std::size_t;
inline constexpr NodeIndex kNoNode = std::numeric_limits<NodeIndex>::max();

inline constexpr std::size_t kMostCharacterBytes = std::size_t{1} << 30U;
inline constexpr std::size_t kMostNodes = 50'000;
inline constexpr std::size_t kMostNodeDepth = 256;
inline constexpr std::size_t kMostVertices = 10'000'000;
// In all of a file's meshes.
inline constexpr std::size_t kMostMorphTargets = 100'000;
// A clip's frames times its morphs.
inline constexpr double kMostMorphWeights = 2e8;

// Scales, then turns, then moves.
struct Trs {
  Vec3 translation = Vec3::Zero();
  Quat rotation = Quat::Identity();
  // Negative in a mirror.
  Vec3 scale = Vec3::Ones();

  Affine matrix() const;
};

// Shear is lost.
Trs to_trs(const Affine& transform);

// Whether a matrix has no inverse, as with a scale of 0.
bool is_flat(const Mat3& linear);

// The rotation nearest to a matrix or, if that mirrors, to its negative.
Quat nearest_rotation(const Mat3& linear);

// What a character file holds, in its own axes and units.
struct Model {
  struct Node {
    // In a CharacterFile no name is empty, and no other node has a joint's.
    std::string name;
    // It may come later in the list.
    NodeIndex parent = kNoNode;
    // parent_from_node, with an FBX node's pivots and pre-rotation multiplied in.
    Trs local;
    // In the character's skeleton.
    JointIndex joint = kNoJoint;
  };

  struct Influence {
    // Into Mesh::binds.
    std::uint32_t bind = 0;
    float weight = 0;
  };

  struct BlendShape {
    std::string name;
    // One per vertex.
    std::vector<Eigen::Vector3f> moves;
  };

  // Triangles of one material. Each list of the vertices is empty or as long as `positions`.
  struct Surface {
    std::vector<Eigen::Vector3f> positions;
    std::vector<Eigen::Vector3f> normals;
    // From the image's top left corner, as in glTF. FBX has 1 - v.
    std::vector<Eigen::Vector2f> uvs;
    // Linear RGBA.
    std::vector<Eigen::Vector4f> colours;
    // Heaviest first. The weights add up to 1.
    std::vector<std::vector<Influence>> influences;
    std::vector<BlendShape> shapes;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    std::optional<std::size_t> material;
  };

  struct Bind {
    NodeIndex node = 0;
    // The inverse bind matrix. It need not undo the node's transform as the file has it.
    Affine node_from_mesh = Affine::Identity();
  };

  // With binds, a vertex lies at the weighted sum of file_from_node * node_from_mesh * position,
  // whatever the mesh's own node does. Without, it is fixed to that node.
  struct Mesh {
    std::string name;
    NodeIndex node = 0;
    std::vector<Surface> surfaces;
    std::vector<Bind> binds;
  };

  struct Material {
    std::string name;
    // Linear RGBA.
    Eigen::Vector4d colour = Eigen::Vector4d::Ones();
    Vec3 emission = Vec3::Zero();
    double metallic = 0;
    double roughness = 0.6;
    std::optional<std::size_t> colour_texture;
    std::optional<std::size_t> normal_texture;
    std::optional<std::size_t> emission_texture;
  };

  struct Texture {
    std::string name;
    // As in "image/png".
    std::string mime_type;
    // The image's file.
    std::string bytes;
  };

  std::vector<Node> nodes;
  // One for each node that shows a mesh.
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<Texture> textures;
  // The axes and unit that the file states, which its character may not keep to.
  Quat y_up_from_file = Quat::Identity();
  double metres_per_unit = 1;
};

// Depth first, so with each parent before its children. Nodes in or below a cycle are left out.
std::vector<NodeIndex> parents_first(const Model& model);

// These have an entry for each node: its children, the root of its tree, whether a mesh is bound to
// it, and Node::local.
std::vector<std::vector<NodeIndex>> children_of(const Model& model);
std::vector<NodeIndex> top_nodes(const Model& model);
std::vector<bool> bound_nodes(const Model& model);
std::vector<Trs> local_transforms(const Model& model);

// Each node in the file's world: as the file has it, or with other local transforms.
std::vector<Affine> file_from_nodes(const Model& model);
std::vector<Affine> file_from_nodes(const Model& model, std::span<const Trs> locals);

// The mesh with its vertices in the file's world, and bound to the nodes where they now are.
Model::Mesh posed(Model::Mesh mesh, std::span<const Affine> file_from_node);

// Sorts a vertex's influences, drops the weightless ones and makes the rest add up to 1. A vertex
// with none follows the first bind.
void normalise(std::vector<Model::Influence>& influences);

// Gives each name once: "Hand", then "Hand_2".
class NameGiver {
 public:
  void reserve(const std::string& name) { taken_.insert(name); }
  std::string unique(const std::string& wish);

 private:
  std::set<std::string> taken_;
  std::map<std::string, int> repeats_;
};

}  // namespace sinew::formats
