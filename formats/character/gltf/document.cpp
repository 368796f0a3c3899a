#include "formats/character/gltf/document.hpp"

#include <fmt/core.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "formats/character/gltf/compression.hpp"
#include "formats/character/images.hpp"
#include "formats/character/model.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

constexpr int kMostJsonDepth = 100;

struct GlbChunks {
  std::string_view json;
  std::string_view binary;
};

GlbChunks split_glb(const std::filesystem::path& path, std::string_view bytes) {
  const auto take = [&](std::size_t at, std::size_t count) {
    if (at + count > bytes.size()) {
      throw FileError(path, fmt::format("the file is cut short: it has {} bytes of at least {}",
                                        bytes.size(), at + count));
    }
    return bytes.substr(at, count);
  };
  const auto word = [&](std::size_t at) -> std::size_t {
    std::uint32_t value = 0;
    std::memcpy(&value, take(at, 4).data(), 4);
    return value;
  };
  if (word(4) != 2)
    throw FileError(path, fmt::format("is GLB version {}; only 2 is read", word(4)));
  if (take(16, 4) != "JSON") throw FileError(path, "the GLB's first chunk is not JSON");
  GlbChunks chunks{take(20, word(12))};
  const std::size_t next = 20 + chunks.json.size();
  if (next < word(8) && take(next + 4, 4).starts_with("BIN"))
    chunks.binary = take(next + 8, word(next));
  return chunks;
}

// Copying and printing JSON recurse, so a deep document would overflow the stack.
void require_shallow_json(const std::filesystem::path& path, std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    if (letter == '"') quoted = !quoted;
    if (quoted) continue;
    if (letter == ']' || letter == '}') --depth;
    if ((letter == '[' || letter == '{') && ++depth > kMostJsonDepth) {
      throw FileError(path,
                      fmt::format("the JSON is nested over the limit of {} deep", kMostJsonDepth));
    }
  }
}

nlohmann::json parse_gltf_json(const std::filesystem::path& path, std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw FileError(path, "the text is UTF-16, but glTF must be saved as UTF-8");
  }
  require_shallow_json(path, text);
  try {
    return nlohmann::json::parse(platform::as_utf8(text));
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte <= 1) throw FileError(path, "is neither glTF nor GLB");
    if (error.byte > text.size()) throw FileError(path, "the JSON is cut short");
    const auto line = std::ranges::count(text.substr(0, error.byte - 1), '\n') + 1;
    throw FileError(path, fmt::format("line {}: the JSON is not valid at {}", line,
                                      excerpt(text.substr(error.byte - 1, 20))));
  } catch (const nlohmann::json::out_of_range&) {
    throw FileError(path, "the JSON has a number that is too large");
  }
}

// Adds bytes to the document's binary, and says where.
std::size_t embed_bytes(GltfDocument& document, const JsonField& place, std::string_view bytes) {
  if (document.binary.size() + bytes.size() > kMostCharacterBytes) {
    place.fail("takes the file over the limit of 1 GiB");
  }
  return append_aligned(document.binary, bytes);
}

// Where each buffer starts in the binary, and its size.
using BufferSpans = std::vector<std::pair<std::size_t, std::size_t>>;

BufferSpans embed_buffers(GltfDocument& document, std::string_view glb_binary) {
  BufferSpans spans;
  for (const JsonField& buffer : document.root()["buffers"].items()) {
    const bool unused = buffer["extensions"][kMeshoptExtension]["fallback"].is_true();
    const std::string own = buffer["uri"] && !unused ? read_uri(buffer["uri"], document.path) : "";
    const std::string_view bytes = !buffer["uri"] && spans.empty() ? glb_binary : own;
    const std::size_t size = unused ? 0 : buffer["byteLength"].whole();
    if (bytes.size() < size) {
      buffer.fail(fmt::format("is cut short: it has {} bytes of {}", bytes.size(), size));
    }
    spans.emplace_back(embed_bytes(document, buffer, bytes.substr(0, size)), size);
  }
  return spans;
}

// Meshopt's packing loses nothing when it is undone, and few programs can undo it.
void embed_views(nlohmann::json& json, GltfDocument& document, const BufferSpans& spans) {
  const JsonField views = document.root()["bufferViews"];
  for (std::size_t v = 0; v < views.size(); ++v) {
    const JsonField packed = views.at(v)["extensions"][kMeshoptExtension];
    const JsonField view = packed ? packed : views.at(v);
    const auto [start, size] = spans[view["buffer"].index_below(spans.size())];
    std::size_t offset = start + view["byteOffset"].whole(0);
    const std::size_t length = view["byteLength"].whole();
    if (offset + length > start + size) view.fail("runs past the end of its buffer");
    nlohmann::json& item = json["bufferViews"][v];
    if (packed) {
      const std::string bytes =
          unpack_meshopt(view, std::string_view(document.binary).substr(offset, length));
      offset = embed_bytes(document, view, bytes);
      item["byteLength"] = bytes.size();
      item.erase("extensions");
    }
    item["buffer"] = 0;
    if (offset > 0 || item.contains("byteOffset")) item["byteOffset"] = offset;
  }
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    std::vector<std::string> kept;
    for (const JsonField& name : document.root()[list].items()) {
      if (name.text() != kMeshoptExtension) kept.push_back(name.text());
    }
    json.erase(list);
    if (!kept.empty()) json[list] = kept;
  }
}

// Other extensions are carried along unread.
void require_known_packing(const JsonField& root) {
  for (const JsonField& required : root["extensionsRequired"].items()) {
    const std::string name = required.text();
    if (name.ends_with("_compression") && name != kMeshoptExtension && name != kDracoExtension) {
      required.fail("is " + excerpt(name) + ", which is not read; export it without compression");
    }
  }
}

void embed_images(nlohmann::json& json, GltfDocument& document) {
  const JsonField root(json, document.path);
  for (std::size_t i = 0; i < root["images"].size(); ++i) {
    const JsonField uri = root["images"].at(i)["uri"];
    if (!uri) continue;
    const std::string bytes = read_uri(uri, document.path);
    const std::size_t offset = embed_bytes(document, uri, bytes);
    nlohmann::json& image = json["images"][i];
    const std::string type = image_mime_type(bytes);
    if (!type.empty() || !image.contains("mimeType")) {
      image["mimeType"] = type.empty() ? "application/octet-stream" : type;
    }
    image["bufferView"] = root["bufferViews"].size();
    image.erase("uri");
    json["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes.size()}});
  }
}

}  // namespace

std::string_view GltfDocument::view_bytes(const JsonField& reference) const {
  const JsonField view = root()["bufferViews"].pick(reference);
  return std::string_view(binary).substr(view["byteOffset"].whole(0), view["byteLength"].whole());
}

std::size_t append_aligned(std::string& binary, std::string_view bytes) {
  binary.resize((binary.size() + 3) / 4 * 4);
  binary += bytes;
  return binary.size() - bytes.size();
}

std::shared_ptr<const GltfDocument> read_gltf_document(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, kMostCharacterBytes);
  const auto document = std::make_shared<GltfDocument>();
  document->path = path;
  document->was_glb = bytes.starts_with("glTF");
  const GlbChunks chunks = document->was_glb ? split_glb(path, bytes) : GlbChunks{bytes};
  const auto json = std::make_shared<nlohmann::json>(parse_gltf_json(path, chunks.json));
  document->json = json;
  const JsonField version = document->root()["asset"]["version"];
  if (!version.text().starts_with('2')) {
    version.fail(version ? "is " + excerpt(version.text()) + ", but only glTF 2 is read"
                         : "is missing, so this is not glTF");
  }
  require_known_packing(document->root());
  embed_views(*json, *document, embed_buffers(*document, chunks.binary));
  embed_images(*json, *document);
  return document;
}

}  // namespace sinew::formats
