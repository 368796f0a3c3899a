#pragma once

#include <optional>

#include "core/retarget/key_reduction.hpp"
#include "core/retarget/reshape.hpp"
#include "core/retarget/travel.hpp"
#include "formats/character/character_file.hpp"

namespace sinew::pipeline {

struct SaveMotionOptions {
  std::string clip_name;
  TravelOptions travel;
  // 0 keeps a key on every frame.
  double tolerance_m = 0;
  formats::ClipFileOptions file;
  // They lose the travel that the character loses.
  std::vector<Motion> props;
  // Contacts and these marks become events, in a GLB and in the file events_beside(); or curves.
  bool events = false;
  bool curves = false;
  std::vector<Mark> marks;
};

// BVH and VRM animation have no place for props, so each gets a BVH of its own beside them.
bool holds_props(const std::filesystem::path& output);
std::filesystem::path prop_file_beside(const std::filesystem::path& output,
                                       const std::string& prop);

// walk.events.json, beside walk.fbx.
std::filesystem::path events_beside(const std::filesystem::path& output);

// Whether a root bone and curves have a place in it.
bool holds_root(const std::filesystem::path& output);

// Writes a motion of the character as BVH, which has no keys to tell of, or by write_clip().
std::optional<KeySummary> save_motion(const std::filesystem::path& path,
                                      const formats::CharacterFile& given, Motion motion,
                                      const SaveMotionOptions& options = {});

struct CastMotion {
  std::string actor;
  const formats::CharacterFile* file = nullptr;
  Motion motion;
};

// Whether the name ends in .glb or .fbx.
bool holds_cast(const std::filesystem::path& output);

// Writes several characters and the props into one file with one animation, with each actor's nodes
// named ACTOR:node. The motions are in one world and begin together. All get the highest of their
// rates, and one that ends early holds its last frame. All are moved as the first actor
// is, and so keep their places to each other. Throws FileError.
void save_motions_together(const std::filesystem::path& path, std::vector<CastMotion> cast,
                           const SaveMotionOptions& options);

}  // namespace sinew::pipeline
