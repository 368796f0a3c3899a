#pragma once

#include <filesystem>
#include <functional>

#include "sim/cameras/film.hpp"
#include "sim/cameras/room_renderer.hpp"

namespace sinew::pipeline {

struct FilmLook {
  // A dark stage if absent.
  std::optional<sim::RoomOptions> room;
  // In MP4, in place of Motion JPEG in AVI.
  bool h264 = false;
  // The rig's focal lengths are written too long or too short by this share, by turns.
  double lens_error = 0;
};

// Writes a video for each camera of a film with +Y up, its time stamps if it has any, and rig.toml
// in axes whose up is `up`. That has only lenses and poses.
void write_film(const sim::Film& film, UpAxis up, const std::filesystem::path& folder,
                const std::function<void(double share_done)>& progress, const FilmLook& look = {});

// All that it may write.
std::vector<std::filesystem::path> film_files(const Rig& rig);

}  // namespace sinew::pipeline
