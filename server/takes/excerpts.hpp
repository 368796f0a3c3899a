#pragma once

#include <list>
#include <mutex>

#include "formats/take/take_file.hpp"
#include "server/takes/character_catalog.hpp"

namespace sinew::server {

// Cuts stretches from takes, on the characters that they were recorded with or on any other. Any
// thread may call it.
class Excerpts {
 public:
  explicit Excerpts(CharacterCatalog& catalog);
  ~Excerpts();

  // An encoded Excerpt. An empty `character` keeps the recorded ones.
  std::string cut(const formats::TakeFile& take, const std::string& character, std::int64_t first,
                  std::int64_t count);
  // The scene that holds at that frame.
  v1::Scene scene(const formats::TakeFile& take, const std::string& character, std::int64_t frame,
                  bool skins);

 private:
  class Retargeting;

  std::unique_ptr<Retargeting> dresser_for(const formats::TakeFile& take,
                                           const std::string& character, std::int64_t first);

  CharacterCatalog& catalog_;
  std::mutex mutex_;
  // Each stopped at the end of an excerpt, and goes on from there with no seam. The newest is last.
  std::list<std::unique_ptr<Retargeting>> resting_;
};

}  // namespace sinew::server
