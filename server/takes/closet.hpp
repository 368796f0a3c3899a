#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "core/body/character.hpp"

namespace sinew {

inline constexpr std::string_view kCharactersRoute = "/v1/characters";

// The characters that a server offers, by name: the built-in ones, those in a folder, and those
// that have been worn live. Any thread may call it.
class Closet {
 public:
  explicit Closet(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  // For an operator, who may also give any path. It reads the file anew. Throws FileError.
  std::shared_ptr<const Character> wear(const std::string& name_or_path,
                                        const std::filesystem::path& bones = {});

  std::vector<std::string> names();
  // These two throw an HttpError of 404 for any other name.
  std::shared_ptr<const Character> character(const std::string& name);
  std::shared_ptr<const std::string> glb(const std::string& name);

  // Empty for a character that is not from here. It never waits for a file.
  std::string route_of(const Character& character);

 private:
  struct Entry {
    std::string source;
    std::filesystem::path bones;
    // Null until they are wanted.
    std::shared_ptr<const Character> character;
    std::shared_ptr<const std::string> glb;
  };

  void look_in_folder();
  Entry entry(const std::string& name);

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace sinew
