#include "formats/character/character_file.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "formats/character/gltf/writers.hpp"
#include "formats/character/model_file.hpp"
#include "formats/fbx/write_fbx.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

ModelFile read_model_file(const std::filesystem::path& path) {
  if (!is_character_format(path)) {
    throw FileError(path, "unknown format: the name must end in .glb, .gltf, .vrm, .vrma or .fbx");
  }
  ModelFile read = extension_of(path) == ".fbx" ? read_fbx(path) : read_gltf(path);
  read.file.path = path;
  read.file.character.name = platform::as_utf8(path.stem().string());
  NameGiver names;
  for (std::size_t c = 0; c < read.file.clips.size(); ++c) {
    std::string& name = read.file.clips[c].name;
    name = names.unique(name.empty() ? fmt::format("clip_{}", c) : name);
  }
  return read;
}

std::size_t index_of_clip(const CharacterFile& file, const std::string& name) {
  const std::vector<CharacterFile::OwnClip>& clips = file.clips;
  if (clips.empty()) throw std::invalid_argument("the file has no animation");
  // A VRM animation plays its first.
  if (name.empty()) return file.format == "vrma" ? 0 : clips.size() - 1;
  auto found = std::ranges::find(clips, name, &CharacterFile::OwnClip::name);
  if (found == clips.end()) {
    found = std::ranges::find(clips, lower_case(name),
                              [](const auto& clip) { return lower_case(clip.name); });
  }
  if (found != clips.end()) return found - clips.begin();
  throw std::invalid_argument(fmt::format(
      "none of its {} clips is named {}; `sinew info` lists them", clips.size(), excerpt(name)));
}

}  // namespace

bool is_character_format(const std::filesystem::path& path) {
  return is_clip_file(path) || extension_of(path) == ".gltf";
}

CharacterFile read_character(const std::filesystem::path& path, const HumanoidHints& hints) {
  ModelFile read = read_model_file(path);
  try {
    return find_character(std::move(read.file), read.bones, hints);
  } catch (const std::invalid_argument& reason) {
    throw FileError(path, reason.what());
  }
}

AnimatedCharacter read_animated_character(const std::filesystem::path& path,
                                          const std::string& clip, const HumanoidHints& hints) {
  ModelFile read = read_model_file(path);
  try {
    const std::size_t index = index_of_clip(read.file, clip);
    AnimatedCharacter animated;
    animated.file = find_character(std::move(read.file), read.bones, hints);
    animated.clip = animated.file.clips[index].name;
    const NodeClip keys = animated.file.read_clip(index);
    animated.motion = play_clip(animated.file, keys);
    if (!moves_bones(animated.file, keys)) {
      spdlog::warn("{}: its clip {} moves only morphs, so the body stands still", path.string(),
                   excerpt(animated.clip));
    }
    if (clip.empty() && animated.file.clips.size() > 1) {
      animated.file.guesses.push_back(fmt::format(
          "of its {} clips, {} is taken", animated.file.clips.size(), excerpt(animated.clip)));
    }
    return animated;
  } catch (const std::invalid_argument& reason) {
    throw FileError(path, reason.what());
  }
}

CharacterSurvey survey_character(const std::filesystem::path& path, const HumanoidHints& hints) {
  const ModelFile read = read_model_file(path);
  CharacterSurvey survey{read.file};
  try {
    survey.file = find_character(read.file, read.bones, hints);
    if (!read.file.clips.empty()) {
      survey.motion = play_clip(survey.file, read.file.read_clip(index_of_clip(read.file, "")));
    }
  } catch (const std::invalid_argument& reason) {
    survey.problem = reason.what();
  }
  return survey;
}

bool is_clip_file(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".glb" || extension == ".vrm" || extension == ".vrma" || extension == ".fbx";
}

void write_clip(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip,
                const ClipFileOptions& options) {
  const std::string extension = extension_of(path);
  if (extension == ".vrm" && file.format != "vrm0" && file.format != "vrm1") {
    throw FileError(path, "only a VRM character can be written as .vrm; use .glb or .vrma");
  }
  if (!is_clip_file(path)) {
    throw FileError(path, "unknown format: the name must end in .glb, .vrm, .vrma or .fbx");
  }
  try {
    if (extension == ".fbx") {
      write_fbx(path, file, clip, options);
    } else if (extension == ".vrma") {
      write_vrma(path, file, clip);
    } else {
      write_glb(path, file, clip);
    }
  } catch (const std::invalid_argument& reason) {
    throw FileError(path, reason.what());
  }
}

}  // namespace sinew::formats
