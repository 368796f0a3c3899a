#pragma once

#include <set>

#include "formats/character/character_file.hpp"

// Which of a character's morph targets a name stands for. All of it throws FileError.
namespace sinew::formats {

std::set<std::string> morph_target_names(const CharacterFile& file);

// The target of exactly that name. Else those that have it in another letter case, or as the other
// version of VRM has it. Else those that differ by a prefix up to a dot, as Maya's
// "blendShape1.smile" does from "smile".
std::vector<std::string> targets_named(const std::set<std::string>& targets,
                                       const std::string& name);

enum class MorphNames : std::uint8_t { kTargets, kExpressionsFirst };

struct MatchedMorphs {
  // By the targets' own names. Weights that meet on one target add up, to at most 1.
  MorphCurves curves;
  // The names that are used, and stand for no target.
  std::vector<std::string> missing;
};
MatchedMorphs match_morphs(const CharacterFile& file, const MorphCurves& curves, MorphNames names);

}  // namespace sinew::formats
