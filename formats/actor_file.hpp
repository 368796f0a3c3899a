#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/body/actor.hpp"

namespace sinew::formats {

// Both throw FileError. Each of `notes` becomes a comment at the top, for the person who reads it.
// The comments and other keys of the actor file at `origin`, or else at `path`, are kept.
Actor read_actor(const std::filesystem::path& path);
void write_actor(const std::filesystem::path& path, const Actor& actor,
                 const std::vector<std::string>& notes = {},
                 const std::filesystem::path& origin = {});

// The same as text. `path` is for messages.
Actor parse_actor(const std::string& text, const std::filesystem::path& path);
std::string actor_text(const Actor& actor, const std::vector<std::string>& notes = {});
std::string rewritten_actor_text(const Actor& actor, const std::filesystem::path& origin,
                                 const std::vector<std::string>& notes = {});

}  // namespace sinew::formats
