#include <fmt/core.h>

#include <algorithm>

#include "formats/character/gltf/accessors.hpp"
#include "formats/character/gltf/morph_targets.hpp"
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

using WeightKeys = std::map<std::string, Keys<double>>;

// A key holds the weights of all targets in a row. A cubic one has three rows: the slopes in, the
// weights and the slopes out.
void read_weight_keys(AccessorReader& accessors, const JsonField& sampler,
                      const std::vector<std::string>& names, WeightKeys& morphs) {
  if (names.empty()) return;
  const GltfArray& times = accessors.read(sampler["input"], 1);
  const std::vector<float>& values = accessors.read(sampler["output"], 1).values;
  const std::string interpolation = sampler["interpolation"].text();
  const std::size_t rows = interpolation == "CUBICSPLINE" ? 3 : 1;
  if (times.size() == 0 || values.size() != times.size() * rows * names.size())
    sampler.fail("does not have a weight for each time and morph target");
  if (!std::ranges::is_sorted(times.values)) sampler["input"].fail("has times that go back");
  accessors.spend(sampler, 4 * values.size() + 200 * names.size());
  for (std::size_t t = 0; t < names.size(); ++t) {
    Keys<double> keys{{times.values.begin(), times.values.end()}};
    const auto in_row = [&](std::size_t row) { return values[row * names.size() + t]; };
    for (std::size_t k = 0; k < times.size(); ++k) {
      keys.values.push_back(in_row(rows * k + rows / 2));
      if (rows == 1) continue;
      keys.slopes_in.push_back(in_row(3 * k));
      keys.slopes_out.push_back(in_row(3 * k + 2));
    }
    // Of several meshes' targets with one name, the first that is used counts.
    Keys<double>& kept = morphs[names[t]];
    if (std::ranges::all_of(kept.values, [](double weight) { return weight == 0; }))
      kept = interpolation == "STEP" ? as_steps(keys) : std::move(keys);
  }
  if (morphs.size() > kMostMorphTargets)
    sampler.fail(fmt::format("takes the clip over the limit of {} morphs", kMostMorphTargets));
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

// In a VRM animation, an expression's weight is the X of its node's translation.
void add_vrma_expressions(const JsonField& root, NodeClip& clip) {
  for (const char* kind : {"custom", "preset"}) {
    const JsonField all = root["extensions"]["VRMC_vrm_animation"]["expressions"][kind];
    for (const std::string& name : all.keys()) {
      const auto node = all[name.c_str()]["node"].optional_index(root["nodes"].size());
      if (!node || !clip.nodes.contains(*node)) continue;
      // Taken out, so that names which share a node cannot multiply its keys.
      clip.morphs[name] = [place = std::move(clip.nodes.extract(*node).mapped())](double time_s) {
        return std::clamp(place(time_s).translation().x(), 0.0, 1.0);
      };
    }
  }
}

NodeClip clip_of(std::map<NodeIndex, KeyedNode> nodes, WeightKeys morphs, double stated_rate) {
  const std::vector<double>* densest = nullptr;
  double first_s = std::numeric_limits<double>::infinity();
  double last_s = -first_s;
  const auto include = [&](const std::vector<double>& times) {
    if (times.empty()) return;
    if (densest == nullptr || times.size() > densest->size()) densest = &times;
    first_s = std::min(first_s, times.front());
    last_s = std::max(last_s, times.back());
  };
  for (const auto& [index, node] : nodes) {
    include(node.track.rotation.times);
    include(node.track.position.times);
    include(node.scale.times);
  }
  for (const auto& [name, keys] : morphs) include(keys.times);
  if (densest == nullptr) return {};
  NodeClip clip{.rate = stated_rate > 0 ? stated_rate : rate_of_keys(*densest)};
  // Players start at 0, but a clip cut from a long take keeps its place there.
  clip.start_s = first_s >= 0 && first_s <= 1 ? std::remainder(first_s, 1 / clip.rate) : first_s;
  clip.frames = std::round((last_s - clip.start_s) * clip.rate) + 1;
  for (auto& [index, node] : nodes) clip.nodes[index] = std::move(node);
  for (auto& morph : morphs) {
    clip.morphs[morph.first] = [keys = std::move(morph.second)](double time_s) {
      return sample(keys, time_s);
    };
  }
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
  WeightKeys morphs;
  for (const JsonField& channel : animation["channels"].items()) {
    const auto node = channel["target"]["node"].optional_index(locals.size());
    const std::string path = channel["target"]["path"].text();
    if (!node) continue;
    const JsonField sampler = animation["samplers"].pick(channel["sampler"]);
    if (path == "weights") {
      read_weight_keys(accessors, sampler, target_names(document.root(), *node), morphs);
      continue;
    }
    KeyedNode& keyed = nodes.try_emplace(*node, locals[*node]).first->second;
    if (path == "rotation") keyed.track.rotation = read_sampler<Quat, 4>(accessors, sampler);
    if (path == "translation") keyed.track.position = read_sampler<Vec3, 3>(accessors, sampler);
    if (path == "scale") keyed.scale = read_sampler<Vec3, 3>(accessors, sampler);
  }
  const JsonField extras = animation["extras"];
  NodeClip clip = clip_of(std::move(nodes), std::move(morphs),
                          extras.is_object() ? extras["sinew"]["rate"].number(0) : 0);
  add_vrma_expressions(document.root(), clip);
  return clip;
}

}  // namespace sinew::formats
