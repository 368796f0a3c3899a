#include "server/takes/take_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "formats/text/words.hpp"
#include "server/web/http.hpp"

namespace sinew {

std::filesystem::path take_path(const std::filesystem::path& folder, const std::string& name) {
  constexpr std::size_t kLongestName = 200;
  if (name.empty() || name.size() > kLongestName || name.starts_with('.') ||
      name.find_first_of(R"(/\:*?"<>|)") != std::string::npos ||
      on_one_line(as_utf8(name)) != name || trimmed(name) != name) {
    throw std::invalid_argument(
        excerpt(name) +
        R"( cannot name a take: use up to 200 bytes, none of / \ : * ? " < > |, and no dot first)");
  }
  return folder / (name + std::string(kTakeExtension));
}

std::filesystem::path existing_take(const std::filesystem::path& folder, const std::string& name) {
  if (folder.empty()) throw HttpError(404, "This server has no takes; start it with --takes DIR.");
  std::filesystem::path path = take_path(folder, name);
  std::error_code ignored;
  if (!is_regular_file(std::filesystem::symlink_status(path, ignored))) {
    throw HttpError(404, "There is no take named " + excerpt(name) + ".");
  }
  return path;
}

void prepare_take_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK | X_OK) != 0)
    error.assign(errno, std::generic_category());
  if (error) throw FileError(folder, "takes cannot be written here: " + error.message());
}

bool claim_file(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor >= 0) return close(descriptor) == 0;
  if (errno == EEXIST) return false;
  throw FileError(path, "cannot be made: " + std::generic_category().message(errno));
}

void rename_take(const std::filesystem::path& folder, const std::string& from,
                 const std::string& to) {
  const std::filesystem::path old_path = existing_take(folder, from);
  const std::filesystem::path new_path = take_path(folder, to);
  // Reading it settles any journal, which goes by the old name.
  std::ignore = TakeFile(old_path);
  if (!claim_file(new_path)) throw std::invalid_argument("there is already a take named " + to);
  std::filesystem::rename(old_path, new_path);
}

}  // namespace sinew
