#pragma once

#include <map>

#include "formats/character/character_file.hpp"

namespace sinew::pipeline::edits {

// The takes and characters that edits are made of. Each is loaded once, so that an editor can apply
// its edits again and again. All of it throws FileError.
class Library {
 public:
  struct TakeName {
    std::filesystem::path path;
    // Which of the file's actors, or of a character's clips.
    std::string part;
    bool clean = false;

    auto operator<=>(const TakeName&) const = default;
  };

  // For actors that are given none. If it is empty, they keep their own skeletons.
  explicit Library(std::string usual_character = {})
      : usual_character_(std::move(usual_character)) {}

  const std::string& usual_character() const { return usual_character_; }

  // On a resized human_skeleton(), with its contacts, and its floor at 0.
  const Motion& take(const TakeName& name);
  // The same on the body of another take.
  const Motion& take(const TakeName& name, const TakeName& skeleton);

  std::shared_ptr<const formats::CharacterFile> character(const std::string& name_or_path,
                                                          const std::filesystem::path& bones);
  // The character's world is the take's times this.
  double scale(const TakeName& skeleton, const formats::CharacterFile& character);

 private:
  std::string usual_character_;
  std::map<std::pair<TakeName, TakeName>, Motion> takes_;
  std::map<std::pair<std::string, std::filesystem::path>,
           std::shared_ptr<const formats::CharacterFile>>
      characters_;
  std::map<std::pair<TakeName, const formats::CharacterFile*>, double> scales_;
};

}  // namespace sinew::pipeline::edits
