#include "formats/character/morphs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/letters.hpp"
#include "formats/character/gltf/morph_targets.hpp"

namespace sinew::formats {
namespace {

// Finds targets by name in logarithmic time, since a clip and a character may each have thousands.
class TargetIndex {
 public:
  explicit TargetIndex(const std::set<std::string>& targets) : exact_(targets) {
    for (const std::string& target : targets) {
      any_case_[lower_case(target)].push_back(target);
      by_expression_[expression_key(target)].push_back(target);
      if (const auto bare = without_prefix(target)) unprefixed_[*bare].push_back(target);
    }
  }

  std::vector<std::string> find(const std::string& name) const {
    if (exact_.contains(name)) return {name};
    const std::string lower = lower_case(name);
    if (any_case_.contains(lower)) return any_case_.at(lower);
    const std::string key = expression_key(name);
    if (by_expression_.contains(key)) return by_expression_.at(key);
    if (unprefixed_.contains(lower)) return unprefixed_.at(lower);
    const auto bare = without_prefix(name);
    return bare && any_case_.contains(*bare) ? any_case_.at(*bare) : std::vector<std::string>();
  }

 private:
  static std::optional<std::string> without_prefix(const std::string& name) {
    const std::size_t dot = name.find('.');
    if (dot == std::string::npos) return std::nullopt;
    return lower_case(name.substr(dot + 1));
  }

  const std::set<std::string>& exact_;
  std::map<std::string, std::vector<std::string>> any_case_, by_expression_, unprefixed_;
};

void add_morph_curve(const std::vector<float>& weights, std::vector<float>& sum) {
  if (!is_used(sum)) {
    sum = weights;
  } else if (is_used(weights)) {
    for (std::size_t f = 0; f < sum.size(); ++f) sum[f] = std::min(sum[f] + weights.at(f), 1.0F);
  }
}

void add_expression_curve(const VrmExpression& expression, std::vector<float> strengths,
                          MorphCurves& curves) {
  for (float& strength : strengths) {
    strength = std::clamp(strength, 0.0F, 1.0F);
    if (expression.is_binary) strength = strength > 0.5F ? 1 : 0;
  }
  for (const auto& [target, full] : expression.targets) {
    std::vector<float> weights = strengths;
    for (float& weight : weights) weight *= full;
    add_morph_curve(weights, curves[target]);
  }
}

}  // namespace

std::set<std::string> morph_target_names(const CharacterFile& file) {
  std::set<std::string> names;
  std::size_t count = 0;
  for (const Model::Mesh& mesh : file.model.meshes) {
    for (const Model::Surface& surface : mesh.surfaces) {
      for (const Model::BlendShape& shape : surface.shapes) names.insert(shape.name);
    }
    if (!file.gltf) continue;
    const std::vector<std::string> own = target_names(file.gltf->root(), mesh.node);
    names.insert(own.begin(), own.end());
    count += own.size();
    if (count > kMostMorphTargets) {
      file.gltf->root()["meshes"].fail(
          fmt::format("are over the limit of {} morph targets", kMostMorphTargets));
    }
  }
  return names;
}

std::vector<std::string> targets_named(const std::set<std::string>& targets,
                                       const std::string& name) {
  return TargetIndex(targets).find(name);
}

MatchedMorphs match_morphs(const CharacterFile& file, const MorphCurves& curves, MorphNames names) {
  MatchedMorphs matched;
  if (curves.empty()) return matched;
  const std::set<std::string> targets = morph_target_names(file);
  const TargetIndex index(targets);
  VrmExpressions expressions;
  if (file.gltf && names == MorphNames::kExpressionsFirst)
    expressions = read_vrm_expressions(file.gltf->root());
  for (const auto& [name, weights] : curves) {
    if (const auto found = expressions.find(expression_key(name)); found != expressions.end()) {
      add_expression_curve(found->second, weights, matched.curves);
      continue;
    }
    const std::vector<std::string> own = index.find(name);
    for (const std::string& target : own) add_morph_curve(weights, matched.curves[target]);
    if (own.empty() && is_used(weights)) matched.missing.push_back(name);
  }
  return matched;
}

}  // namespace sinew::formats
