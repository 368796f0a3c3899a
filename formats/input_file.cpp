#include "formats/input_file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"

namespace sinew::formats {

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  note_input(path_);
  std::error_code error;
  if (std::filesystem::is_directory(path_, error))
    throw FileError(path_, "is a folder, not a file");
  size_ = std::filesystem::file_size(path_, error);
  if (error) throw FileError(path_, "cannot be read: " + error.message());
  if (size_ == 0) throw FileError(path_, "the file is empty");
  stream_.open(path_, std::ios::binary);
  if (!stream_) throw FileError(path_, "cannot be read: " + std::generic_category().message(errno));
}

std::string InputFile::read(std::size_t offset, std::size_t count) {
  if (offset >= size_) return {};
  std::string bytes(std::min(count, size_ - offset), '\0');
  stream_.seekg(static_cast<std::streamoff>(offset));
  if (!stream_.read(bytes.data(), static_cast<std::streamsize>(bytes.size()))) {
    throw FileError(path_, "cannot be read past byte " + std::to_string(offset));
  }
  return bytes;
}

}  // namespace sinew::formats
