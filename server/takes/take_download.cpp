#include "server/takes/take_download.hpp"

#include <fstream>

#include "formats/text/redact.hpp"
#include "platform/files.hpp"
#include "platform/temporary_path.hpp"

namespace sinew::server {
namespace {

// Commands need the same few threads, so these must not all wait for one copy.
constexpr std::chrono::seconds kWaitForOtherCopy{2};
// Takes may be on the same disk, so copies get only this share of its room.
constexpr double kShareOfRoomForCopies = 0.25;

// A copy of a file that changed meanwhile would be damaged, so it is cut short instead.
HttpAnswer original_of(const formats::TakeFile& take, std::filesystem::file_time_type written) {
  const auto more = [written, path = take.path()](std::size_t offset) {
    // SQLite's locks last only while this process closes no descriptor of the file, so it reads.
    std::string piece = formats::Database(path).read_raw(offset, kPieceBytes);
    if (last_write_time(path) != written) throw HttpError(409, "The take is being written.");
    return piece;
  };
  if (formats::TakeFile(take.path()).header().started_unix_s != take.header().started_unix_s) {
    throw HttpError(409, "The take was renamed or replaced.");
  }
  return {200, more(0), "application/vnd.sqlite3", more, file_size(take.path())};
}

// The text that each notice should have, by its row, where that differs.
std::map<std::int64_t, std::string> redacted_notices(const formats::Database& take) {
  std::map<std::int64_t, std::string> texts;
  for (formats::Query row = take.query("SELECT rowid, text FROM remarks WHERE kind = 'notice'");
       row.next();) {
    std::string text = formats::without_places(row.bytes(1));
    if (text != row.bytes(1)) texts[row.whole(0)] = std::move(text);
  }
  return texts;
}

// In pieces, so that the take is never locked for long.
void save_answer(const HttpAnswer& answer, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  for (std::size_t offset = 0; file && offset < answer.size; offset += kPieceBytes) {
    file << answer.more(offset);
  }
  if (!file.flush()) throw formats::FileError(path, "cannot be written");
}

}  // namespace

// A file that is open and has no name, so that nothing is left if the server is killed.
class TakeDownloads::Copy {
 public:
  Copy(const HttpAnswer& original, bool with_notes) {
    const platform::TemporaryPath folder(std::filesystem::temp_directory_path());
    if (const auto error =
            platform::create_new_folder(folder.path(), std::filesystem::perms::owner_all))
      throw formats::FileError(folder.path(), "cannot be made: " + error.message());
    const std::string whole_path = folder.path() / "whole";
    const std::string redacted_path = folder.path() / "redacted";
    save_answer(original, whole_path);
    formats::Database whole(whole_path);
    whole.run_script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    if (!with_notes) {
      whole.run_script(
          "DELETE FROM remarks WHERE kind = 'note'; DELETE FROM take WHERE key LIKE 'owner %'");
    }
    for (const auto& [row, text] : redacted_notices(whole)) {
      whole.run("UPDATE remarks SET text = ? WHERE rowid = ?", text, row);
    }
    // Deleted rows linger in a database's free space. This writes the remaining ones alone.
    whole.run("VACUUM INTO ?", redacted_path);
    size_ = std::filesystem::file_size(redacted_path);
    file_.open(redacted_path, std::ios::binary);
  }

  std::size_t size() const { return size_; }

  std::string piece(std::size_t offset) {
    std::string bytes(std::min(kPieceBytes, size_ - std::min(offset, size_)), '\0');
    const std::scoped_lock lock(mutex_);
    if (!bytes.empty() && !file_.seekg(offset).read(bytes.data(), std::ssize(bytes))) {
      throw HttpError(500, "The copy of the take cannot be read.");
    }
    return bytes;
  }

 private:
  std::mutex mutex_;
  std::ifstream file_;
  std::size_t size_ = 0;
};

std::shared_ptr<TakeDownloads::Copy> TakeDownloads::copy_for(const HttpAnswer& original,
                                                             const Key& key) {
  const std::unique_lock lock(copying_, kWaitForOtherCopy);
  if (!lock) throw HttpError(503, "Another download is being prepared. Try again in a moment.");
  std::erase_if(copies_, [](const auto& entry) { return entry.second.expired(); });
  double held_bytes = 0;
  for (const auto& [other, held] : copies_) {
    std::shared_ptr<Copy> copy = held.lock();
    if (copy && other == key) return copy;
    if (copy) held_bytes += copy->size();
  }
  const double room = held_bytes + space(std::filesystem::temp_directory_path()).available;
  if (held_bytes + original.size > kShareOfRoomForCopies * room) {
    throw HttpError(507, "The server has no room for a copy of the take in its temporary folder.");
  }
  auto copy = std::make_shared<Copy>(original, std::get<bool>(key));
  copies_[key] = copy;
  return copy;
}

HttpAnswer TakeDownloads::answer(const formats::TakeFile& take, bool with_notes) {
  const auto written = last_write_time(take.path());
  HttpAnswer original = original_of(take, written);
  if (with_notes && redacted_notices(formats::Database(take.path())).empty()) return original;
  const std::shared_ptr<Copy> copy =
      copy_for(original, {take.header().started_unix_s, take.path(), written, with_notes});
  return {200, copy->piece(0), original.content_type, std::bind_front(&Copy::piece, copy),
          copy->size()};
}

}  // namespace sinew::server
