#pragma once

#include <filesystem>
#include <mutex>

#include "formats/take/take_file.hpp"
#include "server/stream/packet.hpp"
#include "server/takes/take_index.hpp"
#include "sinew/v1/control.pb.h"

namespace sinew::server {

// In letters.
inline constexpr std::size_t kLongestRemark = 2000;
inline constexpr std::size_t kLongestAuthor = 100;

// Gives the text, or throws std::invalid_argument that names `what`.
const std::string& within_letters(const std::string& text, std::size_t most, const char* what);

// What a take keeps of who may change a note. It tells neither the token nor the key.
std::string note_owner(const v1::Access& access, const std::string& key);

// What reviewers say of takes. Each change is kept in its take, and then told to the viewers. Any
// thread may call it.
class Notes {
 public:
  Notes(std::filesystem::path folder, TakeIndex& index, StreamSink& outlet)
      : folder_(std::move(folder)), index_(index), outlet_(outlet) {}

  void add(const v1::AddNote& note, const v1::Access& access);
  void change(const v1::ChangeNote& change, const v1::Access& access);
  void circle(const v1::CircleTake& circle, const v1::Access& access);

  // One that is in its take already. It takes the place of an earlier version.
  void announce(v1::Remark remark);
  void announce_rename(const std::string& from, const std::string& to);

 private:
  void tell(const std::function<void(v1::Remarks&)>& change);

  std::filesystem::path folder_;
  TakeIndex& index_;
  StreamSink& outlet_;
  std::mutex mutex_;
  v1::Update newest_;
};

}  // namespace sinew::server
