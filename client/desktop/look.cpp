#include "client/desktop/look.hpp"

#include <stb_image.h>

#include "platform/url.hpp"
#include "sinew/v1/look.pb.h"

namespace sinew::client {
namespace {

constexpr int kLargestImage = 8192;

// One that cannot be read is white.
Look::Image decoded(const std::string& bytes) {
  Look::Image image;
  const auto* start = reinterpret_cast<const stbi_uc*>(bytes.data());
  if (stbi_info_from_memory(start, bytes.size(), &image.width, &image.height, nullptr) == 0 ||
      std::max(image.width, image.height) > kLargestImage)
    return {};
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(start, bytes.size(), &image.width, &image.height, nullptr, 4),
      stbi_image_free);
  if (!pixels) return {};
  image.rgba.assign(pixels.get(), pixels.get() + 4 * image.width * image.height);
  return image;
}

Look::Surface unpacked(const v1::LookSurface& packed, std::size_t images) {
  Look::Surface surface{std::vector<Look::Vertex>(packed.positions_size() / 3)};
  const std::size_t count = surface.vertices.size();
  const auto fill = [&](const auto& list, auto part) {
    const std::size_t width = (Look::Vertex().*part).size();
    if (static_cast<std::size_t>(list.size()) != width * count) return;
    for (std::size_t v = 0; v < count; ++v)
      std::copy_n(list.begin() + width * v, width, (surface.vertices[v].*part).begin());
  };
  fill(packed.positions(), &Look::Vertex::position);
  fill(packed.normals(), &Look::Vertex::normal);
  fill(packed.uvs(), &Look::Vertex::uv);
  fill(packed.colours(), &Look::Vertex::colour);
  fill(packed.joints(), &Look::Vertex::joints);
  fill(packed.weights(), &Look::Vertex::weights);
  const auto vertex = [&](std::uint32_t index) {
    if (index >= count) throw Refused("it names a vertex that it has not");
    return index;
  };
  for (int i = 0; i + 2 < packed.triangles_size(); i += 3)
    surface.triangles.push_back({vertex(packed.triangles(i)), vertex(packed.triangles(i + 1)),
                                 vertex(packed.triangles(i + 2))});
  if (packed.has_image() && packed.image() < images) surface.image = packed.image();
  for (const v1::MorphTarget& target : packed.targets()) {
    for (int i = 0; i < std::min(target.vertices_size(), target.moves_size() / 3); ++i)
      surface.morphs[target.name()].emplace_back(vertex(target.vertices(i)),
                                                 Eigen::Vector3f(&target.moves().Get(3 * i)));
  }
  return surface;
}

Look fetched_look(const proto::ServerLink& server, const std::string& route) {
  const auto packed = fetch<v1::Look>(server, route + "/look");
  Look look;
  for (const std::string& bytes : packed.images()) look.images.push_back(decoded(bytes));
  for (const v1::LookSurface& surface : packed.surfaces())
    look.surfaces.push_back(unpacked(surface, look.images.size()));
  return look;
}

Look skin_look(const Skin& skin) {
  ShapeMesh mesh{.triangles = skin.triangles};
  for (const Skin::Vertex& vertex : skin.vertices)
    mesh.positions.emplace_back(vertex.position.cast<float>());
  Look look = look_of(mesh);
  for (std::size_t v = 0; v < skin.vertices.size(); ++v) {
    Look::Vertex& vertex = look.surfaces[0].vertices[v];
    Eigen::Vector3f::Map(vertex.colour.data()) = skin.vertices[v].colour.cwiseAbs2().cast<float>();
    std::ranges::copy(skin.vertices[v].joints, vertex.joints.begin());
    vertex.weights = skin.vertices[v].weights;
  }
  return look;
}

}  // namespace

Look look_of(const ShapeMesh& mesh) {
  Look::Surface surface{std::vector<Look::Vertex>(mesh.positions.size()), mesh.triangles};
  const auto normals =
      mesh.normals.empty() ? smooth_normals(mesh.positions, mesh.triangles) : mesh.normals;
  for (std::size_t v = 0; v < normals.size(); ++v) {
    Eigen::Vector3f::Map(surface.vertices[v].position.data()) = mesh.positions[v];
    Eigen::Vector3f::Map(surface.vertices[v].normal.data()) = normals[v];
  }
  return {{std::move(surface)}};
}

std::shared_ptr<const Look> Looks::file(const std::string& route) {
  if (!server_ || !route.starts_with('/')) return nullptr;
  const auto [entry, is_new] = files_.try_emplace(route);
  File& file = entry->second;
  if (is_new) file.task.start([server = *server_, route] { return fetched_look(server, route); });
  try {
    if (auto look = file.task.take()) file.look = std::make_shared<Look>(std::move(*look));
  } catch (const ConnectionError& error) {
    trouble_ = platform::percent_decoded(route.substr(route.rfind('/') + 1)) +
               " cannot be shown: " + error.what();
  }
  return file.look;
}

std::shared_ptr<const Look> Looks::character(const std::string& route,
                                             const std::shared_ptr<const Character>& character) {
  if (auto look = file(route); look && !look->surfaces.empty()) return look;
  if (character->skin.vertices.empty()) return nullptr;
  std::erase_if(skins_, [](const auto& entry) { return entry.first.use_count() == 1; });
  std::shared_ptr<const Look>& look = skins_[character];
  if (!look) look = std::make_shared<Look>(skin_look(character->skin));
  return look;
}

std::shared_ptr<const Look> Looks::shape(ObjectKind kind) {
  std::shared_ptr<const Look>& look = shapes_[kind];
  if (!look) look = std::make_shared<Look>(look_of(unit_shape(kind)));
  return look;
}

bool Looks::is_loading() const {
  return std::ranges::any_of(files_, [](const auto& entry) { return entry.second.task.is_busy(); });
}

}  // namespace sinew::client
