#include <algorithm>

#include "formats/character/gltf/accessors.hpp"
#include "formats/character/gltf/readers.hpp"
#include "formats/character/node_keys.hpp"

namespace sinew::formats {
namespace {

// A step is a ramp that ends just before its key, so that a frame on the key has the new value
// though times are rounded.
template <class Value>
Keys<Value> as_steps(const Keys<Value>& keys) {
  Keys<Value> steps{{keys.times[0]}, {keys.values[0]}};
  for (std::size_t k = 1; k < keys.times.size(); ++k) {
    for (const double lead : {1.0, 0.5, 0.0}) {
      steps.times.push_back(std::max(steps.times.back(), keys.times[k] - lead * kOneKeyS));
      steps.values.push_back(keys.values[lead == 1 ? k - 1 : k]);
    }
  }
  return steps;
}

template <class Value, int kWidth>
Keys<Value> read_sampler(AccessorReader& accessors, const JsonField& sampler) {
  const GltfArray& times = accessors.read(sampler["input"], 1);
  const GltfArray& rows = accessors.read(sampler["output"], kWidth);
  const std::string interpolation = sampler["interpolation"].text();
  const bool cubic = interpolation == "CUBICSPLINE";
  if (times.size() == 0 || rows.size() != times.size() * (cubic ? 3 : 1)) {
    sampler.fail("does not have a value for each time");
  }
  if (!std::ranges::is_sorted(times.values)) sampler["input"].fail("has times that go back");
  accessors.spend(sampler, 2 * rows.values.size());
  const auto row = [&](std::size_t index) {
    return Value(Eigen::Matrix<float, kWidth, 1>(rows[index]).template cast<double>().eval());
  };
  Keys<Value> keys{{times.values.begin(), times.values.end()}};
  for (std::size_t k = 0; k < times.size(); ++k) {
    keys.values.push_back(row(cubic ? 3 * k + 1 : k));
    if constexpr (kWidth == 4) {
      if (keys.values.back().norm() == 0)
        sampler["output"].fail("holds a key that is not a rotation");
      keys.values.back().normalize();
    }
    if (!cubic) continue;
    keys.slopes_in.push_back(row(3 * k));
    keys.slopes_out.push_back(row(3 * k + 2));
  }
  return interpolation == "STEP" ? as_steps(keys) : keys;
}

struct KeyedNode {
  Trs still;
  Clip::Track track;
  Keys<Vec3> scale;

  Affine operator()(double time_s) const {
    Trs local = sample(track, still, time_s);
    if (!scale.times.empty()) local.scale = sample(scale, time_s);
    return local.matrix();
  }
};

NodeClip clip_of(std::map<NodeIndex, KeyedNode> nodes, double stated_rate) {
  const std::vector<double>* densest = nullptr;
  double first_s = std::numeric_limits<double>::infinity();
  double last_s = -first_s;
  for (const auto& [index, node] : nodes) {
    for (const auto* times :
         {&node.track.rotation.times, &node.track.position.times, &node.scale.times}) {
      if (times->empty()) continue;
      if (densest == nullptr || times->size() > densest->size()) densest = times;
      first_s = std::min(first_s, times->front());
      last_s = std::max(last_s, times->back());
    }
  }
  if (densest == nullptr) return {};
  NodeClip clip{.rate = stated_rate > 0 ? stated_rate : rate_of_keys(*densest)};
  // Players start at 0, but a clip cut from a long take keeps its place there.
  clip.start_s = first_s >= 0 && first_s <= 1 ? std::remainder(first_s, 1 / clip.rate) : first_s;
  clip.frames = std::round((last_s - clip.start_s) * clip.rate) + 1;
  for (auto& [index, node] : nodes) clip.nodes[index] = std::move(node);
  return clip;
}

}  // namespace

std::vector<CharacterFile::OwnClip> list_gltf_clips(const GltfDocument& document) {
  const JsonField root = document.root();
  std::vector<CharacterFile::OwnClip> clips;
  for (const JsonField& animation : root["animations"].items()) {
    CharacterFile::OwnClip clip{animation["name"].text()};
    for (const JsonField& sampler : animation["samplers"].items()) {
      const JsonField last = root["accessors"].pick(sampler["input"])["max"];
      if (last.size() == 1) clip.duration_s = std::max(clip.duration_s, last.at(0).number(0));
    }
    clips.push_back(std::move(clip));
  }
  return clips;
}

NodeClip read_gltf_clip(const GltfDocument& document, std::span<const Trs> locals,
                        std::size_t index) {
  const JsonField animation = document.root()["animations"].at(index);
  AccessorReader accessors(document);
  std::map<NodeIndex, KeyedNode> nodes;
  for (const JsonField& channel : animation["channels"].items()) {
    const auto node = channel["target"]["node"].optional_index(locals.size());
    const std::string path = channel["target"]["path"].text();
    if (!node || path == "weights") continue;
    KeyedNode& keyed = nodes.try_emplace(*node, locals[*node]).first->second;
    const JsonField sampler = animation["samplers"].pick(channel["sampler"]);
    if (path == "rotation") keyed.track.rotation = read_sampler<Quat, 4>(accessors, sampler);
    if (path == "translation") keyed.track.position = read_sampler<Vec3, 3>(accessors, sampler);
    if (path == "scale") keyed.scale = read_sampler<Vec3, 3>(accessors, sampler);
  }
  const JsonField extras = animation["extras"];
  return clip_of(std::move(nodes), extras.is_object() ? extras["sinew"]["rate"].number(0) : 0);
}

}  // namespace sinew::formats
