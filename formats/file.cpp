#include "formats/file.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "formats/input_file.hpp"
#include "formats/output/partial_file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace

std::string unknown_version(std::string_view kind, std::int64_t stated, std::int64_t known) {
  return "this is " + std::string(kind) + " of version " + std::to_string(stated) +
         ", and this Sinew reads version " + std::to_string(known) +
         (stated > known ? "; update Sinew" : "");
}

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

std::string read_file(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  InputFile file(path);
  if (file.size() > most_bytes) {
    throw FileError(path,
                    fmt::format("the file is larger than the limit of {} MiB", most_bytes >> 20U));
  }
  return file.read(0, file.size());
}

OutputFile::OutputFile(const std::filesystem::path& path)
    : partial_(std::make_unique<PartialFile>(path)),
      file_(std::fopen(partial_->path().c_str(), "wbe")) {
  if (file_ == nullptr) fail();
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) std::ignore = std::fclose(file_);
}

void OutputFile::fail() const {
  throw FileError(partial_->target(), "cannot be written: " + system_cause());
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void OutputFile::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail();
  partial_->commit();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace sinew::formats
