#pragma once

#include <list>
#include <mutex>

#include "formats/take/take_file.hpp"
#include "server/takes/closet.hpp"

namespace sinew {

// Cuts stretches from takes, on the characters that they were recorded with or on any other. Any
// thread may call it.
class Excerpts {
 public:
  explicit Excerpts(Closet& closet);
  ~Excerpts();

  // An empty `character` keeps the recorded ones.
  v1::Excerpt cut(const TakeFile& take, const std::string& character, std::int64_t first,
                  std::int64_t count);
  // The scene that holds at that frame.
  v1::Scene scene(const TakeFile& take, const std::string& character, std::int64_t frame,
                  bool skins);

 private:
  class Dresser;

  std::unique_ptr<Dresser> dresser_for(const TakeFile& take, const std::string& character,
                                       std::int64_t first);

  Closet& closet_;
  std::mutex mutex_;
  // Each stopped at the end of an excerpt, and goes on from there with no seam. The newest is last.
  std::list<std::unique_ptr<Dresser>> resting_;
};

}  // namespace sinew
