#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/notice_board.hpp"

namespace sinew::server {

// What an operator has set up, which a server that starts again in the same folder takes up.
struct Remembered {
  struct Worn {
    // A file, or a built-in character.
    std::string character;
    std::filesystem::path bones;
  };

  // By the names of their files in actors/ and props/.
  std::vector<std::string> actors, props;
  std::optional<bool> tracks_strangers;
  // By the actor; the empty name is everyone else.
  std::map<std::string, Worn> characters;
  // What the command line said of characters then. If it says something else, that counts.
  std::string given_characters;
  std::string scene, description;
  std::map<std::string, std::uint32_t> next_takes;
  std::filesystem::path shots;
  // The cameras have been calibrated since the floor was last set.
  bool floor_is_due = false;
  // Masks have been learned, though a clean volume may have given none.
  bool has_masked = false;
};

// Keeps that in a hidden file. Any thread may call it. Trouble with the file is a notice, since it
// must stop no capture.
class ShootMemory {
 public:
  // With no folder, nothing outlasts the server. With `is_fresh`, what is there is not read.
  ShootMemory(const std::filesystem::path& folder, bool is_fresh, NoticeBoard& board);

  Remembered now() const;
  // The command line has named other characters than last time, and those count.
  void give_characters(const std::string& given);
  // The file is written only if this makes a difference.
  void change(const std::function<void(Remembered&)>& edit);

 private:
  std::filesystem::path path_;
  NoticeBoard& board_;
  mutable std::mutex mutex_;
  Remembered remembered_;
  // What is there was not taken up, and is kept when it is first replaced.
  bool keeps_earlier_;
  bool has_trouble_ = false;
};

inline constexpr const char* kShootMemoryFile = ".sinew-shoot.toml";

// Throws FileError.
Remembered read_remembered(const std::filesystem::path& path);

}  // namespace sinew::server
