#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "core/props/prop.hpp"
#include "formats/character/character_file.hpp"
#include "pipeline/offline/recipe.hpp"
#include "pipeline/offline/verdict/findings.hpp"

namespace sinew::pipeline::edits {

// One actor's part of a take or a motion, ready to be cut.
struct ClipSource {
  // On a resized human_skeleton(), with its contacts, its props, and its floor at 0.
  Motion motion;
  std::vector<Prop> props;
  // The velocity of the ground under it.
  Vec3 belt = Vec3::Zero();
  // In that world. A finished motion has none.
  MarkerTake markers;
  std::vector<Mark> marks;
  std::vector<Finding> findings;
};

// Profiles that take the place of what their bone files say, by those files' paths.
using DraftProfiles = std::map<std::filesystem::path, std::shared_ptr<const CharacterProfile>>;

// The takes and characters that edits are made of. Each is loaded once, so that an editor can apply
// its edits again and again. All of it throws FileError.
class Library {
 public:
  struct TakeName {
    std::filesystem::path path;
    // Which of the file's actors, or of a character's clips.
    std::string part;
    bool clean = false;
    // Files of saved actors and of props.
    std::vector<std::filesystem::path> subjects, props;

    auto operator<=>(const TakeName&) const = default;
  };
  // That of a take, with or without fingers that it lacks.
  struct Body {
    TakeName take;
    bool adds_fingers = false;

    auto operator<=>(const Body&) const = default;
  };

  // For actors that are given none. If it is empty, they keep their own skeletons.
  explicit Library(std::string usual_character = {})
      : usual_character_(std::move(usual_character)) {}
  // Its characters take the place of the file's, and its settings for marker takes serve all clips.
  explicit Library(Recipe given) : given_(std::move(given)) {}

  const std::string& usual_character() const { return usual_character_; }
  const Recipe& given() const { return given_; }

  const ClipSource& take(const TakeName& name);
  // The same on another body.
  const ClipSource& take(const TakeName& name, const Body& body);

  std::shared_ptr<const formats::CharacterFile> character(const std::string& name_or_path,
                                                          const std::filesystem::path& bones);
  void set_profiles(const DraftProfiles& profiles);
  // `bone_file` is where that character's profile would be saved.
  std::shared_ptr<const formats::CharacterFile> with_draft(
      const std::shared_ptr<const formats::CharacterFile>& file,
      const std::filesystem::path& bone_file);

  // The character's world is the body's times this.
  double scale(const Body& body, const formats::CharacterFile& character);

 private:
  // By their actors' names.
  const std::map<std::string, ClipSource>& solved(TakeName name);

  std::string usual_character_;
  Recipe given_;
  std::map<TakeName, std::map<std::string, ClipSource>> solved_;
  std::map<std::pair<TakeName, Body>, ClipSource> takes_;
  std::map<std::pair<std::string, std::filesystem::path>,
           std::shared_ptr<const formats::CharacterFile>>
      characters_;
  DraftProfiles profiles_;
  std::map<const formats::CharacterFile*, std::shared_ptr<const formats::CharacterFile>> drafts_;
  std::map<std::pair<Body, const formats::CharacterFile*>, double> scales_;
};

}  // namespace sinew::pipeline::edits
