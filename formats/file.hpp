#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace sinew::formats {

// A file that cannot be read or written. The message is one line: "path: cause".
class FileError : public std::runtime_error {
 public:
  FileError(const std::filesystem::path& path, const std::string& cause)
      : std::runtime_error(path.string() + ": " + cause), path_size_(path.string().size()) {}

  std::filesystem::path path() const { return std::string(what(), path_size_); }
  std::string cause() const { return what() + path_size_ + 2; }

 private:
  std::size_t path_size_;
};

// Why a file of a version that is not known is refused. `kind` is as in "a prop".
std::string unknown_version(std::string_view kind, std::int64_t stated, std::int64_t known);

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

// The whole of a file. One that is missing, empty or larger than `most_bytes` is a FileError.
std::string read_file(const std::filesystem::path& path, std::uintmax_t most_bytes);

class PartialFile;

// A file that appears whole on commit(), or not at all. What was there before stays until then.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::unique_ptr<PartialFile> partial_;
  std::FILE* file_ = nullptr;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace sinew::formats
