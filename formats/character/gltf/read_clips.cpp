#include <algorithm>

#include "formats/character/gltf/accessors.hpp"
#include "formats/character/gltf/readers.hpp"

namespace sinew {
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
  NodeClip clip;
  for (const JsonField& channel : animation["channels"].items()) {
    const auto node = channel["target"]["node"].optional_index(locals.size());
    const std::string path = channel["target"]["path"].text();
    if (!node || path == "weights") continue;
    std::vector<NodeClip::Factor>& factors = clip.nodes[*node];
    if (factors.empty()) factors.push_back({locals[*node]});
    const JsonField sampler = animation["samplers"].pick(channel["sampler"]);
    if (path == "rotation") factors[0].track.rotation = read_sampler<Quat, 4>(accessors, sampler);
    if (path == "translation")
      factors[0].track.position = read_sampler<Vec3, 3>(accessors, sampler);
    if (path == "scale") factors[0].scale = read_sampler<Vec3, 3>(accessors, sampler);
  }
  if (const JsonField extras = animation["extras"]; extras.is_object()) {
    const double rate = extras["sinew"]["rate"].number(0);
    if (rate > 0) clip.rate = rate;
  }
  return clip;
}

}  // namespace sinew
