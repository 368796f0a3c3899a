#include "formats/character/gltf/builder.hpp"

#include <algorithm>

#include "formats/character/gltf/accessors.hpp"
#include "formats/file.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

void append_floats(std::vector<float>& values, const Vec3& value) {
  values.insert(values.end(), value.begin(), value.end());
}

void append_floats(std::vector<float>& values, const Quat& value) {
  values.insert(values.end(), value.coeffs().begin(), value.coeffs().end());
}

Vec3 as_key_value(const Vec3& value) { return value; }
Quat as_key_value(const Quat& value) { return value.normalized(); }

// The channels of one animation. Those with the same times share them.
class ChannelWriter {
 public:
  explicit ChannelWriter(GlbBuilder& glb) : glb_(glb) {}

  template <class Value>
  void add(NodeIndex node, const char* path, const Keys<Value>& keys) {
    if (keys.times.empty()) return;
    const bool cubic = !keys.slopes_in.empty() && keys.times.size() > 1;
    std::vector<float> values;
    for (std::size_t k = 0; k < keys.times.size(); ++k) {
      if (cubic) append_floats(values, keys.slopes_in[k]);
      append_floats(values, as_key_value(keys.values[k]));
      if (cubic) append_floats(values, keys.slopes_out[k]);
    }
    add({{{"node", node}, {"path", path}}, keys.times, values, sizeof(Value) / sizeof(double)},
        cubic);
  }

  void add(const GlbBuilder::Channel& keys, bool cubic = false) {
    const auto& [target, times, values, width, steps] = keys;
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
      throw std::invalid_argument("the clip has a " + target["path"].get<std::string>() +
                                  " that is not a number");
    }
    const auto [input, is_new] = inputs_.try_emplace({times.begin(), times.end()});
    if (is_new) input->second = glb_.add_floats(input->first, 1, GlbBuilder::Use::kOther);
    nlohmann::json channel;
    channel["sampler"] = animation_["samplers"].size();
    channel["target"] = target;
    animation_["channels"].push_back(std::move(channel));
    nlohmann::json sampler;
    sampler["input"] = input->second;
    sampler["output"] =
        glb_.add_accessor(bytes_of(values), kGltfFloat, width, GlbBuilder::Use::kOther);
    sampler["interpolation"] = steps ? "STEP" : "LINEAR";
    if (cubic) sampler["interpolation"] = "CUBICSPLINE";
    animation_["samplers"].push_back(std::move(sampler));
  }

  nlohmann::json& animation() { return animation_; }

 private:
  GlbBuilder& glb_;
  nlohmann::json animation_;
  std::map<std::vector<float>, std::size_t> inputs_;
};

}  // namespace

void keep_length(Keys<Vec3>& position, const Vec3& still, const Clip& clip) {
  if (position.times.size() > 1) return;
  const Vec3 value = position.times.empty() ? still : position.values[0];
  position = {{0}, {value}};
  if (clip.frame_count < 2) return;
  position.times.push_back(static_cast<double>(clip.frame_count - 1) / clip.rate);
  position.values.push_back(value);
}

GlbBuilder::GlbBuilder(const GltfDocument& document)
    : json_(*document.json), binary_(document.binary) {}

std::size_t GlbBuilder::add(const char* list, nlohmann::json item) {
  json_[list].push_back(std::move(item));
  return json_[list].size() - 1;
}

// With no scene, importers show every node.
void GlbBuilder::hang(NodeIndex node, NodeIndex parent) {
  if (parent != kNoNode) {
    json_["nodes"][parent]["children"].push_back(node);
  } else if (json_.contains("scenes") && !json_["scenes"].empty()) {
    const nlohmann::json shown = json_.value("scene", nlohmann::json(0));
    json_["scenes"]
         [shown.is_number_unsigned() && shown < json_["scenes"].size() ? shown.get<std::size_t>()
                                                                       : 0]["nodes"]
             .push_back(node);
  }
}

NodeIndex GlbBuilder::add_node(nlohmann::json item, NodeIndex parent) {
  const NodeIndex node = add("nodes", std::move(item));
  hang(node, parent);
  return node;
}

std::size_t GlbBuilder::add_view(std::string_view bytes, Use use) {
  nlohmann::json view;
  view["buffer"] = 0;
  view["byteOffset"] = append_aligned(binary_, bytes);
  view["byteLength"] = bytes.size();
  if (use != Use::kOther) view["target"] = static_cast<int>(use);
  return add("bufferViews", std::move(view));
}

std::size_t GlbBuilder::add_accessor(std::string_view bytes, int component_type, std::size_t width,
                                     Use use) {
  nlohmann::json accessor;
  accessor["bufferView"] = add_view(bytes, use);
  accessor["componentType"] = component_type;
  accessor["count"] = bytes.size() / width / (component_type == kGltfUnsignedShort ? 2 : 4);
  accessor["type"] = "VEC" + std::to_string(width);
  if (width == 1) accessor["type"] = "SCALAR";
  if (width == 16) accessor["type"] = "MAT4";
  return add("accessors", std::move(accessor));
}

std::size_t GlbBuilder::add_floats(std::span<const float> values, std::size_t width, Use use) {
  const std::size_t index = add_accessor(
      {reinterpret_cast<const char*>(values.data()), values.size_bytes()}, kGltfFloat, width, use);
  for (std::size_t column = 0; width <= 3 && column < width; ++column) {
    float least = values[column];
    float most = least;
    for (std::size_t i = column; i < values.size(); i += width) {
      least = std::min(least, values[i]);
      most = std::max(most, values[i]);
    }
    json_["accessors"][index]["min"].push_back(double{least});
    json_["accessors"][index]["max"].push_back(double{most});
  }
  return index;
}

void GlbBuilder::set_transform(NodeIndex node, const Trs& local) {
  nlohmann::json& item = json_["nodes"][node];
  for (const char* key : {"matrix", "translation", "rotation", "scale"}) item.erase(key);
  if (!local.translation.isZero(0)) item["translation"] = json_numbers(local.translation);
  if (!local.rotation.vec().isZero(0)) {
    item["rotation"] = json_numbers(local.rotation.coeffs().cwiseMax(-1).cwiseMin(1).eval());
  }
  if (!local.scale.isOnes(1e-7)) item["scale"] = json_numbers(local.scale);
}

void GlbBuilder::add_animation(const Clip& clip, const std::vector<Clip::Track>& tracks,
                               const std::map<NodeIndex, Vec3>& scales,
                               std::span<const Channel> more) {
  ChannelWriter channels(*this);
  for (NodeIndex n = 0; n < tracks.size(); ++n) {
    channels.add(n, "translation", tracks[n].position);
    channels.add(n, "rotation", tracks[n].rotation);
  }
  for (const auto& [node, scale] : scales) channels.add(node, "scale", Keys<Vec3>{{0}, {scale}});
  for (const Channel& channel : more) channels.add(channel);
  NameGiver names;
  for (const nlohmann::json& other : json_["animations"]) {
    if (other.contains("name") && other["name"].is_string()) names.reserve(other["name"]);
  }
  nlohmann::json& animation = channels.animation();
  animation["name"] = names.unique(clip.name.empty() ? "Take" : platform::as_utf8(clip.name));
  // Reduced keys no longer show the rate.
  animation["extras"]["sinew"]["version"] = 1;
  animation["extras"]["sinew"]["rate"] = clip.rate.hz();
  animation["extras"]["sinew"]["first_frame"] = clip.start.frame;
  if (const auto& timecode = clip.start.timecode) {
    animation["extras"]["sinew"]["timecode"] = timecode->text();
    animation["extras"]["sinew"]["timecode_rate"] = timecode->rate.hz();
  }
  for (const auto& [frame, kind, name] : clip.events) {
    animation["extras"]["sinew"]["events"].push_back(
        {{"time_s", static_cast<double>(frame) / clip.rate}, {"kind", kind}, {"name", name}});
  }
  add("animations", std::move(animation));
}

void GlbBuilder::write(const std::filesystem::path& path) { write_file(path, bytes()); }

std::string GlbBuilder::bytes() {
  append_aligned(binary_, "");
  json_.erase("buffers");
  json_["buffers"][0]["byteLength"] = binary_.size();
  std::string text = json_.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const std::size_t size = 28 + text.size() + binary_.size();
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    throw std::invalid_argument("would be over the 4 GiB that a GLB file can hold");
  }
  const auto word = [](std::size_t value) {
    return std::string(bytes_of(std::vector{static_cast<std::uint32_t>(value)}));
  };
  return "glTF" + word(2) + word(size) + word(text.size()) + "JSON" + text + word(binary_.size()) +
         "BIN" + '\0' + binary_;
}

}  // namespace sinew::formats
