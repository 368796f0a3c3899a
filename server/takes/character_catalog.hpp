#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "core/body/character.hpp"

namespace sinew::server {

inline constexpr std::string_view kCharactersRoute = "/v1/characters";

std::string route_to_character(const std::string& name);

// The characters that a server offers, by name: the built-in ones, those in a folder, and those
// that have been worn live. Any thread may call it.
class CharacterCatalog {
 public:
  explicit CharacterCatalog(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  // For an operator, who may also give any path. It reads the file anew. Throws FileError.
  std::shared_ptr<const Character> load(const std::string& name_or_path,
                                        const std::filesystem::path& bones = {});

  // These give the route of a file that is read when it is first asked for.
  std::string offer_character(const std::string& name_or_path, const std::filesystem::path& bones);
  std::string offer_model(const std::filesystem::path& path);

  // One that another process has made into a GLB, with its look in GLB.look. It is never listed or
  // read here.
  void offer_finished(const std::string& name, const std::filesystem::path& glb);
  void withdraw(const std::string& name);

  // Those that a motion can be put on. A file is read when it is first seen, or has changed.
  std::vector<std::string> names();
  // Whether there is a character or a model of that name, listed or not.
  bool has(const std::string& name);
  // The file or the built-in character that a name stands for; any other word as it is.
  std::string source_of(const std::string& name_or_path);
  // These throw an HttpError of 404 for any other name.
  std::shared_ptr<const Character> character(const std::string& name);
  std::shared_ptr<const std::string> glb(const std::string& name);
  // The bytes of a v1::Look.
  std::shared_ptr<const std::string> look(const std::string& name);

  // Empty for a character that is not from here. It never waits for a file.
  std::string route_of(const Character& character);

 private:
  struct Entry {
    std::string source;
    std::filesystem::path bones;
    // It is no humanoid, and is not listed.
    bool is_model = false;
    // Null until they are wanted.
    std::shared_ptr<const Character> character;
    std::shared_ptr<const std::string> glb, look;
    bool is_finished = false;
    // Whether it can be worn, as its file was when it was last written.
    std::optional<std::pair<std::filesystem::file_time_type, bool>> checked;
  };

  void look_in_folder();
  // With the mutex held. It is the same for the same source.
  std::string name_for(const std::string& source) const;
  std::string offer(const Entry& entry);
  Entry entry(const std::string& name);
  bool can_be_worn(const std::string& name);

  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace sinew::server
