#include "formats/fbx/animation/read_takes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "formats/fbx/animation/key_curve.hpp"
#include "formats/fbx/animation/time.hpp"
#include "formats/fbx/transform.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

constexpr std::array<std::string_view, 3> kKeyedProperties{"Lcl Translation", "Lcl Rotation",
                                                           "Lcl Scaling"};
constexpr std::array<std::string_view, 3> kAxisChannels{"d|X", "d|Y", "d|Z"};
constexpr std::size_t kRotationPart = 1;
constexpr std::size_t kScalePart = 2;

using SharedCurve = std::shared_ptr<const FbxKeyCurve>;

// One number of an AnimationCurveNode.
struct FbxChannel {
  SharedCurve curve;
  // For one without keys.
  double still = 0;

  double at(double time_s) const { return curve ? curve->at(time_s) : still; }
};

struct FbxLayer {
  bool adds = false;
  // Whether rotations are combined as such, and not angle by angle; and scales by multiplying.
  bool composes_rotations = true;
  bool multiplies_scales = true;
  FbxChannel percent{.still = 100};
};

// What one layer does to one of kKeyedProperties.
struct LayerKeys {
  FbxLayer layer;
  std::size_t part = 0;
  std::array<FbxChannel, 3> axes;

  Vec3 over(const Vec3& below, const EulerOrder& order, double time_s) const {
    Vec3 own(axes[0].at(time_s), axes[1].at(time_s), axes[2].at(time_s));
    const double weight = std::clamp(layer.percent.at(time_s) / 100, 0.0, 1.0);
    if (!layer.adds && weight == 1) return own;
    if (part == kRotationPart && layer.composes_rotations) {
      const Quat from = order.rotation(below);
      return order.angles(
          from.slerp(weight, layer.adds ? from * order.rotation(own) : order.rotation(own)), below);
    }
    if (layer.adds && part == kScalePart && layer.multiplies_scales)
      return below.cwiseProduct(Vec3::Ones() + weight * (own - Vec3::Ones()));
    return below + weight * (layer.adds ? own : Vec3(own - below));
  }
};

struct KeyedModel {
  FbxTransform transform;
  // From the lowest layer up.
  std::vector<LayerKeys> keys;

  Affine operator()(double time_s) const {
    std::array parts{transform.still().translation, transform.still().angles, transform.scale()};
    for (const LayerKeys& one : keys)
      parts[one.part] = one.over(parts[one.part], transform.order(), time_s);
    return transform.matrix(parts[0], transform.order().rotation(parts[kRotationPart]),
                            parts[kScalePart]);
  }
};

struct KeyedMorph {
  double still_percent = 0;
  // From the lowest layer up.
  std::vector<std::pair<FbxLayer, FbxChannel>> keys;

  bool is_used() const {
    return std::ranges::any_of(keys, [](const auto& one) {
      return (one.second.curve && one.second.curve->moves()) || one.second.at(0) != 0;
    });
  }
  double operator()(double time_s) const {
    double percent = still_percent;
    for (const auto& [layer, own] : keys) {
      const double weight = std::clamp(layer.percent.at(time_s) / 100, 0.0, 1.0);
      percent += weight * (own.at(time_s) - (layer.adds ? 0 : percent));
    }
    return percent / 100;
  }
};

struct TimeSpan {
  double first_s = HUGE_VAL;
  double last_s = -HUGE_VAL;

  bool lasts() const { return first_s < last_s; }
  void include(const std::vector<double>& times) {
    first_s = std::min(first_s, times.front());
    last_s = std::max(last_s, times.back());
  }
  TimeSpan shared_with(const TimeSpan& other) const {
    return {std::max(first_s, other.first_s), std::min(last_s, other.last_s)};
  }
};

}  // namespace

class FbxTakes::Reader {
 public:
  Reader(const FbxTakes& takes, FbxId stack)
      : takes_(takes),
        scene_(takes.scene_),
        stack_(stack),
        ticks_per_s_(ticks_per_second(scene_)) {}

  NodeClip read(const std::map<FbxId, NodeIndex>& nodes) {
    const std::vector<FbxId>& layers = takes_.layers_of_stack_.at(stack_);
    const auto is_set = [&](FbxId layer, const char* key) {
      return scene_[layer].number_property(key, 0) != 0;
    };
    const bool any_solo =
        std::ranges::any_of(layers, [&](FbxId layer) { return is_set(layer, "Solo"); });
    for (const FbxId layer : layers) {
      const bool is_base = layer == layers.front();
      if (is_base || (!is_set(layer, "Mute") && (!any_solo || is_set(layer, "Solo"))))
        add_layer(layer, is_base);
    }
    NodeClip clip;
    for (auto& [model, keyed] : models_) {
      if (nodes.contains(model)) clip.nodes[nodes.at(model)] = std::move(keyed);
    }
    // Of several meshes' channels with one name, one that is used counts.
    for (auto& [channel, keyed] : morphs_) {
      const std::string& name = takes_.morph_channels_.at(channel).morph_name();
      if (!clip.morphs.contains(name) || keyed.is_used()) clip.morphs[name] = std::move(keyed);
    }
    set_timing(clip);
    return clip;
  }

 private:
  FbxChannel read_channel(FbxId curve_node, std::string_view name, double otherwise, FbxId target,
                          bool is_angle) {
    FbxChannel channel{.still = scene_[curve_node].number_property(name, otherwise)};
    const auto [first, end] = takes_.curves_of_curve_node_.equal_range(curve_node);
    const auto link =
        std::find_if(first, end, [&](const auto& one) { return one.second.property == name; });
    if (link == end) return channel;
    // Curves may be shared, and are read once.
    SharedCurve& curve = curves_[link->second.child];
    try {
      if (!curve)
        curve = std::make_shared<FbxKeyCurve>(scene_[link->second.child], ticks_per_s_, is_angle);
    } catch (const std::invalid_argument& reason) {
      throw std::invalid_argument(fmt::format(
          "a curve of {} in the clip {}: {}", excerpt(platform::as_utf8(scene_.name_of(target))),
          excerpt(platform::as_utf8(scene_.name_of(stack_))), reason.what()));
    }
    if (!curve->times().empty()) channel.curve = curve;
    return channel;
  }

  // The base layer has nothing below it, whatever its mode and weight say.
  FbxLayer read_layer(FbxId id, bool is_base) {
    if (is_base) return {};
    const FbxRecord& record = scene_[id];
    FbxLayer layer{record.number_property("BlendMode", 0) == 0,
                   record.number_property("RotationAccumulationMode", 0) == 0,
                   record.number_property("ScaleAccumulationMode", 0) == 0,
                   {.still = record.number_property("Weight", 100)}};
    for (const auto& [curve_node, link] : takes_.targets_of_curve_node_) {
      if (link.parent == id && link.property == "Weight")
        layer.percent = read_channel(curve_node, "d|Weight", layer.percent.still, id, false);
    }
    return layer;
  }

  void add_keys(const FbxLayer& layer, FbxId curve_node, FbxId model, std::size_t part) {
    KeyedModel& keyed = models_.try_emplace(model, FbxTransform(scene_[model])).first->second;
    const Vec3 nothing = Vec3::Constant(part == kScalePart ? 1 : 0);
    const Vec3 still =
        layer.adds ? nothing : scene_[model].vector_property(kKeyedProperties[part], nothing);
    LayerKeys& keys = keyed.keys.emplace_back(layer, part);
    for (std::size_t axis = 0; axis < 3; ++axis)
      keys.axes[axis] =
          read_channel(curve_node, kAxisChannels[axis], still[axis], model, part == kRotationPart);
  }

  void add_morph_keys(const FbxLayer& layer, FbxId curve_node, const FbxMorphChannel& channel) {
    KeyedMorph& keyed = morphs_[channel.id];
    keyed.still_percent = channel.still_percent;
    keyed.keys.emplace_back(
        layer, read_channel(curve_node, "d|DeformPercent", layer.adds ? 0 : channel.still_percent,
                            channel.id, false));
  }

  void add_layer(FbxId id, bool is_base) {
    const auto curve_nodes = takes_.curve_nodes_of_layer_.find(id);
    if (curve_nodes == takes_.curve_nodes_of_layer_.end()) return;
    const FbxLayer layer = read_layer(id, is_base);
    for (const FbxId curve_node : curve_nodes->second) {
      for (auto [entry, end] = takes_.targets_of_curve_node_.equal_range(curve_node); entry != end;
           ++entry) {
        const FbxScene::PropertyLink& link = entry->second;
        const auto* property = std::ranges::find(kKeyedProperties, link.property);
        if (property != kKeyedProperties.end() && scene_[link.parent].name == "Model")
          add_keys(layer, curve_node, link.parent, property - kKeyedProperties.begin());
        if (link.property == kDeformPercent && takes_.morph_channels_.contains(link.parent))
          add_morph_keys(layer, curve_node, takes_.morph_channels_.at(link.parent));
      }
    }
  }

  // A take plays the part of its span that has keys. Exporters may leave a span that misses all
  // movement, as beside keys at a timecode, and then the keys count.
  void set_timing(NodeClip& clip) const {
    TimeSpan keyed;
    TimeSpan moving;
    const FbxKeyCurve* densest = nullptr;
    bool extends = false;
    for (const auto& [id, curve] : curves_) {
      if (curve->times().empty()) continue;
      keyed.include(curve->times());
      if (curve->moves()) moving.include(curve->times());
      extends = extends || curve->extends();
      if (densest == nullptr || curve->times().size() > densest->times().size())
        densest = curve.get();
    }
    clip.rate = rate_of_keys(densest == nullptr ? std::vector<double>() : densest->times(),
                             timeline_rate(scene_));
    clip.frames = 1;
    if (densest == nullptr) return;
    const FbxRecord& stack = scene_[stack_];
    const TimeSpan stated{stack.number_property("LocalStart", 0) / ticks_per_s_,
                          stack.number_property("LocalStop", 0) / ticks_per_s_};
    TimeSpan played = keyed;
    if (stated.shared_with(moving.lasts() ? moving : keyed).lasts()) {
      played = extends ? stated : stated.shared_with(keyed);
    } else if (stated.lasts() && moving.lasts()) {
      played = moving;
    }
    // Frames lie on the keys.
    clip.start_s =
        played.first_s - std::remainder(played.first_s - densest->times().front(), 1 / clip.rate);
    clip.frames = std::max(1.0, std::round((played.last_s - clip.start_s) * clip.rate) + 1);
  }

  const FbxTakes& takes_;
  const FbxScene& scene_;
  FbxId stack_;
  double ticks_per_s_;
  std::map<FbxId, SharedCurve> curves_;
  std::map<FbxId, KeyedModel> models_;
  std::map<FbxId, KeyedMorph> morphs_;
};

FbxTakes::FbxTakes(const FbxScene& scene)
    : scene_(scene),
      stacks_(scene.all("AnimationStack")),
      layers_of_stack_(scene.children("AnimationLayer")),
      curve_nodes_of_layer_(scene.children("AnimationCurveNode")) {
  for (const FbxScene::PropertyLink& link : scene.property_links("AnimationCurveNode"))
    targets_of_curve_node_.emplace(link.child, link);
  for (const FbxScene::PropertyLink& link : scene.property_links("AnimationCurve"))
    curves_of_curve_node_.emplace(link.parent, link);
  for (const FbxMorphChannel& channel : morph_channels(scene))
    morph_channels_[channel.id] = channel;
  std::erase_if(stacks_, [&](FbxId stack) {
    return std::ranges::none_of(layers_of_stack_[stack],
                                [&](FbxId layer) { return curve_nodes_of_layer_.contains(layer); });
  });
  // Sinew puts its take first, where other programs look for the one to show.
  const bool is_sinews = scene.section("Creator").value(0).bytes() == "Sinew";
  if (is_sinews && !stacks_.empty()) std::ranges::rotate(stacks_, stacks_.begin() + 1);
}

NodeClip FbxTakes::read(std::size_t take, const std::map<FbxId, NodeIndex>& nodes) const {
  return Reader(*this, stacks_.at(take)).read(nodes);
}

}  // namespace sinew::formats
