#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/camera/camera.hpp"

namespace sinew::formats {

// The sounds and videos that go with a take or a clip, and the file beside it that lists them.

struct Medium {
  // Unique in its list, and fit to be part of a file's name.
  std::string name;
  std::filesystem::path file;
  // The take's time since its first frame is start_s + pace * the file's time.
  double start_s = 0;
  double pace = 1;
  // By the file's time.
  double seconds = 0;
  // Of a calibrated camera's video, in the world that the take is shown in.
  std::optional<Camera> camera;

  bool is_video() const;
  double file_time(double take_s) const { return (take_s - start_s) / pace; }
};

inline constexpr std::size_t kMostMedia = 64;

// walk.media.toml for walk.sinew, and walk.fbx.media.toml for any other kind of file.
std::filesystem::path media_list_beside(const std::filesystem::path& take);
// walk.sound.wav or walk.fbx.door.mp4, by the same rule.
std::filesystem::path medium_beside(const std::filesystem::path& take, const std::string& name,
                                    bool is_video);

// These throw FileError. A take without a list has no media.
std::vector<Medium> read_media_list(const std::filesystem::path& take);
void write_media_list(const std::filesystem::path& take, std::span<const Medium> media);

// For a take that has lost its first seconds.
std::vector<Medium> media_after(std::vector<Medium> media, double seconds);

}  // namespace sinew::formats
