#include "formats/character/gltf/morph_targets.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/letters.hpp"

namespace sinew::formats {
namespace {

struct VrmPreset {
  std::string_view vrm1, vrm0;
};
constexpr auto kVrmPresets = std::to_array<VrmPreset>({{"happy", "joy"},
                                                       {"angry", "angry"},
                                                       {"sad", "sorrow"},
                                                       {"relaxed", "fun"},
                                                       {"surprised", "surprised"},
                                                       {"neutral", "neutral"},
                                                       {"aa", "a"},
                                                       {"ih", "i"},
                                                       {"ou", "u"},
                                                       {"ee", "e"},
                                                       {"oh", "o"},
                                                       {"blink", "blink"},
                                                       {"blinkLeft", "blink_l"},
                                                       {"blinkRight", "blink_r"},
                                                       {"lookUp", "lookup"},
                                                       {"lookDown", "lookdown"},
                                                       {"lookLeft", "lookleft"},
                                                       {"lookRight", "lookright"}});

// `extras` may hold anything.
bool names_targets(const JsonField& owner) {
  return owner["extras"].is_object() && owner["extras"]["targetNames"];
}

// VRM's exporters leave binds to meshes and targets that were deleted.
std::optional<JsonField> item_if_there(const JsonField& list, const JsonField& reference) {
  const double index = reference.number(-1);
  if (!(index >= 0 && index < static_cast<double>(list.size()))) return std::nullopt;
  return list.at(static_cast<std::size_t>(index));
}

void add_expression_bind(const std::optional<JsonField>& mesh, const JsonField& bind,
                         double full_weight, VrmExpression& expression) {
  if (!mesh || (*mesh)["primitives"].size() == 0) return;
  const JsonField primitive = (*mesh)["primitives"].at(0);
  if (!item_if_there(primitive["targets"], bind["index"])) return;
  expression.targets[target_name(*mesh, primitive, bind["index"].whole())] =
      static_cast<float>(bind["weight"].number(full_weight) / full_weight);
}

void add_expression(const std::string& name, const VrmExpression& expression,
                    VrmExpressions& expressions) {
  if (!expression.targets.empty()) expressions[expression_key(name)] = expression;
}

std::set<NodeIndex> nodes_with_keyed_weights(const JsonField& root) {
  std::set<NodeIndex> nodes;
  for (const JsonField& animation : root["animations"].items()) {
    for (const JsonField& channel : animation["channels"].items()) {
      const JsonField target = channel["target"];
      if (target["node"] && target["path"].text() == "weights")
        nodes.insert(target["node"].whole());
    }
  }
  return nodes;
}

// For each target, its curve or null. An FBX channel's in-between shapes all have its name, and
// the last is the full one.
std::vector<const std::vector<float>*> curves_of_targets(const std::vector<std::string>& names,
                                                         const MorphCurves& morphs) {
  std::vector<const std::vector<float>*> curves(names.size());
  for (std::size_t t = 0; t < names.size(); ++t) {
    const auto curve = morphs.find(names[t]);
    if (curve != morphs.end() && (t + 1 == names.size() || names[t + 1] != names[t]))
      curves[t] = &curve->second;
  }
  return curves;
}

GlbBuilder::Channel weight_channel(const JsonField& root, NodeIndex n,
                                   std::span<const std::vector<float>* const> curves,
                                   const Clip& clip) {
  const JsonField node = root["nodes"].at(n);
  const JsonField stated =
      node["weights"] ? node["weights"] : root["meshes"].pick(node["mesh"])["weights"];
  std::vector<float> rest(curves.size());
  for (std::size_t t = 0; t < std::min(rest.size(), stated.size()); ++t)
    rest[t] = static_cast<float>(stated.at(t).number(0));
  GlbBuilder::Channel channel{{{"node", n}, {"path", "weights"}}};
  for (std::size_t f = 0; f < clip.frame_count; ++f) {
    const auto changes = [&](const std::vector<float>* curve) {
      return curve != nullptr && needs_key(*curve, f);
    };
    if (f > 0 && std::ranges::none_of(curves, changes)) continue;
    channel.times.push_back(static_cast<double>(f) / clip.rate);
    for (std::size_t t = 0; t < curves.size(); ++t)
      channel.values.push_back(curves[t] != nullptr ? curves[t]->at(f) : rest[t]);
  }
  return channel;
}

}  // namespace

std::string target_name(const JsonField& mesh, const JsonField& primitive, std::size_t index) {
  const JsonField& owner = names_targets(mesh) ? mesh : primitive;
  if (names_targets(owner) && index < owner["extras"]["targetNames"].size())
    return owner["extras"]["targetNames"].at(index).text();
  return fmt::format("morph_{}", index);
}

std::vector<std::string> target_names(const JsonField& root, NodeIndex node) {
  std::vector<std::string> names;
  const auto index = root["nodes"].at(node)["mesh"].optional_index(root["meshes"].size());
  if (!index) return names;
  const JsonField mesh = root["meshes"].at(*index);
  if (mesh["primitives"].size() == 0) return names;
  const JsonField primitive = mesh["primitives"].at(0);
  for (std::size_t t = 0; t < primitive["targets"].size(); ++t)
    names.push_back(target_name(mesh, primitive, t));
  return names;
}

VrmExpressions read_vrm_expressions(const JsonField& root) {
  VrmExpressions expressions;
  const JsonField extensions = root["extensions"];
  for (const JsonField& group : extensions["VRM"]["blendShapeMaster"]["blendShapeGroups"].items()) {
    VrmExpression expression{.is_binary = group["isBinary"].is_true()};
    for (const JsonField& bind : group["binds"].items())
      add_expression_bind(item_if_there(root["meshes"], bind["mesh"]), bind, 100, expression);
    const std::string preset = group["presetName"].text();
    if (!expressions.contains(expression_key(group["name"].text())))
      add_expression(group["name"].text(), expression, expressions);
    if (vrm_preset(preset)) add_expression(preset, expression, expressions);
  }
  for (const char* kind : {"custom", "preset"}) {
    const JsonField all = extensions["VRMC_vrm"]["expressions"][kind];
    for (const std::string& name : all.keys()) {
      const JsonField entry = all[name.c_str()];
      VrmExpression expression{.is_binary = entry["isBinary"].is_true()};
      for (const JsonField& bind : entry["morphTargetBinds"].items()) {
        if (const auto node = item_if_there(root["nodes"], bind["node"]))
          add_expression_bind(item_if_there(root["meshes"], (*node)["mesh"]), bind, 1, expression);
      }
      add_expression(name, expression, expressions);
    }
  }
  return expressions;
}

std::vector<GlbBuilder::Channel> weight_channels(GlbBuilder& glb, const CharacterFile& file,
                                                 const Clip& clip, NodeIndex first) {
  const JsonField root(glb.json(), file.path);
  const std::set<NodeIndex> keyed_before = nodes_with_keyed_weights(root);
  std::vector<GlbBuilder::Channel> channels;
  double weights = 0;
  for (const Model::Mesh& mesh : file.model.meshes) {
    const NodeIndex n = first + mesh.node;
    if (clip.frame_count == 0 || (clip.morphs.empty() && !keyed_before.contains(n))) continue;
    const auto curves = curves_of_targets(target_names(root, n), clip.morphs);
    const bool moves = std::ranges::any_of(curves, [](const auto* one) { return one != nullptr; });
    if (curves.empty() || (!moves && !keyed_before.contains(n))) continue;
    weights += static_cast<double>(curves.size() * (moves ? clip.frame_count : 1));
    if (weights > kMostMorphWeights) {
      throw std::invalid_argument(fmt::format(
          "the clip's frames times its meshes' morph targets are over the limit of {:g}",
          kMostMorphWeights));
    }
    channels.push_back(weight_channel(root, n, curves, clip));
    // An animated node must not have a matrix.
    if (root["nodes"].at(n)["matrix"]) glb.set_transform(n, file.model.nodes[mesh.node].local);
  }
  return channels;
}

std::optional<std::string_view> vrm_preset(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const VrmPreset& preset : kVrmPresets) {
    if (lower == preset.vrm0 || lower == lower_case(preset.vrm1)) return preset.vrm1;
  }
  return std::nullopt;
}

std::string expression_key(std::string_view name) {
  return lower_case(vrm_preset(name).value_or(name));
}

}  // namespace sinew::formats
