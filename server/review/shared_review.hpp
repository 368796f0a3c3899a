#pragma once

#include <filesystem>
#include <mutex>

#include "server/stream/transport.hpp"
#include "server/takes/character_catalog.hpp"
#include "server/takes/take_index.hpp"

namespace sinew::server {

// The playback that an operator steers for everybody. It follows its take through a rename, and is
// kept in the hidden file .review.json among the takes, from which a server that starts takes it
// up. Any thread may call it.
class SharedReview {
 public:
  SharedReview(std::filesystem::path folder, TakeIndex& index, CharacterCatalog& catalog,
               StreamSink& outlet);

  // Throws std::invalid_argument or an HttpError, and then nothing has changed.
  void steer(const v1::Steer& steer);
  // Takes on its take's present name and length.
  void follow_its_file();

  // Now and then: follows its file, and saves what has changed. `stops` saves where it has got to.
  void tend(bool stops = false);

 private:
  void restore();
  // With the mutex held.
  void save();

  std::filesystem::path folder_;
  TakeIndex& index_;
  CharacterCatalog& catalog_;
  StreamSink& outlet_;
  std::mutex mutex_;
  Transport transport_;
  SharedTake take_;
  bool may_grow_ = false;
  bool is_saved_ = true;
  double tended_s_ = 0;
};

}  // namespace sinew::server
