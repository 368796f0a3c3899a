#include <fmt/core.h>

#include <numeric>

#include "formats/character/gltf/accessors.hpp"
#include "formats/character/gltf/morph_targets.hpp"
#include "formats/character/gltf/readers.hpp"
#include "formats/character/images.hpp"

namespace sinew::formats {
namespace {

constexpr std::size_t kGltfTriangles = 4, kGltfStrip = 5, kGltfFan = 6;

Model::Material read_gltf_material(const JsonField& root, const JsonField& field) {
  const auto image_of = [&](const JsonField& use) -> std::optional<std::size_t> {
    const auto texture = use["index"].optional_index(root["textures"].size());
    if (!texture) return std::nullopt;
    return root["textures"].at(*texture)["source"].optional_index(root["images"].size());
  };
  const JsonField metal = field["pbrMetallicRoughness"];
  Model::Material material{.name = field["name"].text()};
  material.metallic = metal["metallicFactor"].number(1);
  material.roughness = metal["roughnessFactor"].number(1);
  metal["baseColorFactor"].read_numbers(material.colour.data(), 4);
  field["emissiveFactor"].read_numbers(material.emission.data(), 3);
  material.colour_texture = image_of(metal["baseColorTexture"]);
  material.normal_texture = image_of(field["normalTexture"]);
  material.emission_texture = image_of(field["emissiveTexture"]);
  if (const JsonField gloss = field["extensions"]["KHR_materials_pbrSpecularGlossiness"]) {
    gloss["diffuseFactor"].read_numbers(material.colour.data(), 4);
    material.colour_texture = image_of(gloss["diffuseTexture"]);
    material.metallic = 0;
  }
  return material;
}

class GltfMeshReader {
 public:
  GltfMeshReader(const GltfDocument& document, bool with_shapes)
      : root_(document.root()), accessors_(document), with_shapes_(with_shapes) {}

  Model::Mesh read(NodeIndex index) {
    const JsonField node = root_["nodes"].at(index);
    const JsonField field = root_["meshes"].pick(node["mesh"]);
    Model::Mesh mesh{field["name"].text(), index};
    const std::vector<JsonField> primitives = field["primitives"].items();
    const auto has_joints = [](const JsonField& each) {
      return bool{each["attributes"]["JOINTS_0"]};
    };
    const auto skin = node["skin"].optional_index(root_["skins"].size());
    if (skin && std::ranges::any_of(primitives, has_joints)) {
      mesh.binds = read_binds(root_["skins"].at(*skin));
    }
    for (const JsonField& primitive : primitives) {
      accessors_.spend(primitive, 200);
      accessors_.unpack(primitive);
      Model::Surface surface = read_surface(primitive, mesh.binds.size());
      for (std::size_t s = 0; s < surface.shapes.size(); ++s)
        surface.shapes[s].name = target_name(field, primitive, s);
      if (!surface.triangles.empty()) mesh.surfaces.push_back(std::move(surface));
    }
    return mesh;
  }

  AccessorReader& accessors() { return accessors_; }

 private:
  std::vector<Model::Bind> read_binds(const JsonField& skin) {
    std::vector<Model::Bind> binds;
    accessors_.spend(skin, 32 * skin["joints"].size());
    for (const JsonField& joint : skin["joints"].items()) {
      binds.push_back({joint.index_below(root_["nodes"].size())});
    }
    const JsonField reference = skin["inverseBindMatrices"];
    if (!reference) return binds;
    const GltfArray& matrices = accessors_.read(reference, 16);
    if (matrices.size() < binds.size()) reference.fail("has fewer matrices than there are joints");
    for (std::size_t b = 0; b < binds.size(); ++b) {
      binds[b].node_from_mesh.affine() = Eigen::Matrix4f(matrices[b]).topRows<3>().cast<double>();
    }
    return binds;
  }

  // Three for each triangle. Points and lines have none.
  std::vector<std::uint32_t> read_corners(const JsonField& primitive, std::size_t vertex_count) {
    const JsonField indices = primitive["indices"];
    const GltfArray* listed = indices ? &accessors_.read(indices, 1) : nullptr;
    const std::size_t count = listed != nullptr ? listed->size() : vertex_count;
    accessors_.spend(primitive, vertex_count + 3 * count);
    const auto corner = [&](std::size_t i) {
      const float vertex = listed != nullptr ? listed->values[i] : static_cast<float>(i);
      if (vertex < 0 || vertex >= static_cast<float>(vertex_count)) {
        indices.fail(
            fmt::format("name vertex {:.0f}, but there are only {}", vertex, vertex_count));
      }
      return static_cast<std::uint32_t>(vertex);
    };
    const std::size_t mode = primitive["mode"].whole(kGltfTriangles);
    std::vector<std::uint32_t> corners;
    if (mode < kGltfTriangles) return corners;
    for (std::size_t i = 0; i + 2 < count; i += mode == kGltfTriangles ? 3 : 1) {
      const std::size_t flip = mode == kGltfStrip ? i % 2 : 0;
      for (const std::size_t at : {mode == kGltfFan ? 0 : i, i + 1 + flip, i + 2 - flip}) {
        corners.push_back(corner(at));
      }
    }
    return corners;
  }

  static const GltfArray& for_each_vertex(const GltfArray& array, const JsonField& reference,
                                          std::size_t vertex_count) {
    if (array.size() < vertex_count) reference.fail("has fewer elements than POSITION");
    return array;
  }

  // Primitives may share one long list of vertices, so each keeps those that it uses.
  Model::Surface read_surface(const JsonField& primitive, std::size_t bind_count) {
    const JsonField attributes = primitive["attributes"];
    Model::Surface surface;
    if (!attributes["POSITION"]) return surface;
    const GltfArray& positions = accessors_.read(attributes["POSITION"], 3);
    const std::vector<std::uint32_t> corners = read_corners(primitive, positions.size());
    std::vector<std::uint32_t> used;
    std::vector<std::uint32_t> new_numbers(positions.size());
    surface.triangles.resize(corners.size() / 3);
    for (std::size_t c = 0; c < corners.size(); ++c) {
      if (new_numbers[corners[c]] == 0) {
        used.push_back(corners[c]);
        new_numbers[corners[c]] = used.size();
      }
      surface.triangles[c / 3][c % 3] = new_numbers[corners[c]] - 1;
    }
    accessors_.spend(primitive, 16 * used.size());
    vertex_count_ += used.size();
    if (std::max(vertex_count_, positions.size()) > kMostVertices) {
      primitive.fail(fmt::format("takes the file over the limit of {} vertices", kMostVertices));
    }

    const auto gather = [&]<class Row>(const JsonField& reference, std::size_t width,
                                       std::vector<Row>& rows) {
      if (!reference) return;
      const GltfArray& array =
          for_each_vertex(accessors_.read_loosely(reference, width), reference, positions.size());
      for (const std::uint32_t v : used) {
        Row& row = rows.emplace_back(Row::Ones());
        std::copy_n(array[v], std::min<std::size_t>(array.width, row.size()), row.data());
      }
    };
    gather(attributes["POSITION"], 3, surface.positions);
    gather(attributes["NORMAL"], 3, surface.normals);
    gather(attributes["TEXCOORD_0"], 2, surface.uvs);
    gather(attributes["COLOR_0"], 3, surface.colours);
    for (std::size_t t = 0; with_shapes_ && t < primitive["targets"].size(); ++t) {
      accessors_.spend(primitive, used.size());
      std::vector<Eigen::Vector3f>& moves = surface.shapes.emplace_back().moves;
      gather(primitive["targets"].at(t)["POSITION"], 3, moves);
      moves.resize(used.size(), Eigen::Vector3f::Zero());
    }
    surface.material = primitive["material"].optional_index(root_["materials"].size());
    if (bind_count > 0)
      surface.influences = read_influences(attributes, used, positions.size(), bind_count);
    return surface;
  }

  std::vector<std::vector<Model::Influence>> read_influences(const JsonField& attributes,
                                                             const std::vector<std::uint32_t>& used,
                                                             std::size_t vertex_count,
                                                             std::size_t bind_count) {
    std::vector<std::vector<Model::Influence>> influences(used.size());
    for (int set = 0;; ++set) {
      const JsonField slots = attributes[fmt::format("JOINTS_{}", set).c_str()];
      const JsonField shares = attributes[fmt::format("WEIGHTS_{}", set).c_str()];
      if (!slots) break;
      accessors_.spend(slots, 8 * used.size());
      const GltfArray& binds = for_each_vertex(accessors_.read(slots, 4), slots, vertex_count);
      const GltfArray& weights = for_each_vertex(accessors_.read(shares, 4), shares, vertex_count);
      for (std::size_t i = 0; i < 4 * used.size(); ++i) {
        const float bind = binds[used[i / 4]][i % 4];
        const float weight = weights[used[i / 4]][i % 4];
        if (weight <= 0) continue;
        if (bind < 0 || bind >= static_cast<float>(bind_count)) {
          slots.fail(fmt::format("names joint {:.0f}, but the skin has only {}", bind, bind_count));
        }
        influences[i / 4].push_back({static_cast<std::uint32_t>(bind), weight});
      }
    }
    std::ranges::for_each(influences, normalise);
    return influences;
  }

  JsonField root_;
  AccessorReader accessors_;
  bool with_shapes_;
  std::size_t vertex_count_ = 0;
};

}  // namespace

void read_gltf_meshes(const GltfDocument& document, Model& model, bool with_shapes) {
  const JsonField root = document.root();
  GltfMeshReader reader(document, with_shapes);
  for (const JsonField& image : root["images"].items()) {
    const std::string_view bytes =
        image["bufferView"] ? document.view_bytes(image["bufferView"]) : "";
    reader.accessors().spend(image, bytes.size());
    model.textures.push_back({image["name"].text(), image_mime_type(bytes), std::string(bytes)});
  }
  for (const JsonField& material : root["materials"].items()) {
    model.materials.push_back(read_gltf_material(root, material));
  }
  for (NodeIndex n = 0; n < model.nodes.size(); ++n) {
    if (root["nodes"].at(n)["mesh"].optional_index(root["meshes"].size())) {
      model.meshes.push_back(reader.read(n));
    }
  }
}

}  // namespace sinew::formats
