#pragma once

#include <map>

#include "client/desktop/background_task.hpp"
#include "core/body/character.hpp"
#include "core/body/shapes.hpp"

namespace sinew::client {

// Triangles that joints move. One without joints follows the first matrix that it is drawn with.
struct Look {
  // As the vertex shader reads it. The colour is linear.
  struct Vertex {
    std::array<float, 3> position{}, normal{};
    std::array<float, 2> uv{};
    std::array<float, 4> colour{1, 1, 1, 1}, joints{}, weights{1, 0, 0, 0};
  };
  struct Surface {
    std::vector<Vertex> vertices;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    std::optional<std::size_t> image;
    // Each moves some of the vertices.
    std::map<std::string, std::vector<std::pair<std::uint32_t, Eigen::Vector3f>>> morphs;
  };
  struct Image {
    int width = 1;
    int height = 1;
    std::vector<unsigned char> rgba{255, 255, 255, 255};
  };

  std::vector<Surface> surfaces;
  std::vector<Image> images;
};

Look look_of(const ShapeMesh& mesh);

// Fetches looks from a server, and keeps them.
class Looks {
 public:
  explicit Looks(std::optional<proto::ServerLink> server = {}) : server_(std::move(server)) {}

  // Null until it has come, and if it never does.
  std::shared_ptr<const Look> file(const std::string& route);
  // Its file's, or else that of its skin from the stream; null if it has neither.
  std::shared_ptr<const Look> character(const std::string& route,
                                        const std::shared_ptr<const Character>& character);
  std::shared_ptr<const Look> shape(ObjectKind kind);

  bool is_loading() const;
  // Why the last that failed did.
  const std::string& trouble() const { return trouble_; }

 private:
  struct File {
    BackgroundTask<Look> task;
    std::shared_ptr<const Look> look;
  };

  std::optional<proto::ServerLink> server_;
  std::map<std::string, File> files_;
  std::map<std::shared_ptr<const Character>, std::shared_ptr<const Look>> skins_;
  std::map<ObjectKind, std::shared_ptr<const Look>> shapes_;
  std::string trouble_;
};

}  // namespace sinew::client
