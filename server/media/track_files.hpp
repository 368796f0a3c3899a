#pragma once

#include <memory>
#include <string>
#include <variant>

#include "server/media/roll.hpp"
#include "server/media/sound_input.hpp"
#include "vision/snapshot.hpp"

namespace sinew::server {

struct TimedPicture {
  vision::Snapshot image;
  // By the steady clock.
  double captured_s = 0;
};

using MediaPiece = std::variant<SoundBlock, TimedPicture>;

// One file of one take. All of it throws FileError.
class TrackFile {
 public:
  virtual ~TrackFile() = default;
  // False if the piece needs another file, as for another size or rate.
  virtual bool add(const MediaPiece& piece) = 0;
  // From now on a kill loses nothing that was added.
  virtual void flush() {}
  // Brings the take's list up to date.
  virtual void list() = 0;
  virtual void finish() = 0;
};

// For the kind and the format of a piece. With `is_first`, a sound begins with the take itself.
std::unique_ptr<TrackFile> open_track_file(Roll& roll, const std::string& name,
                                           const MediaPiece& piece, bool is_first);

// What such pieces need of the disk.
double bytes_per_second_of(const MediaPiece& piece);

}  // namespace sinew::server
