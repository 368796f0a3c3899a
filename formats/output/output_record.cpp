#include "formats/output/output_record.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <fstream>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"

namespace sinew::formats {
namespace {

constexpr const char* kRecordName = ".sinew-outputs";

// Not by InputFile, since a look at a file does not make it an input.
std::string checksum_of(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string piece(1U << 16U, '\0');
  uLong sum = crc32(0, nullptr, 0);
  std::streamsize size = 0;
  while (stream.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    sum = crc32(sum, reinterpret_cast<const Bytef*>(piece.data()), stream.gcount());
    size += stream.gcount();
  }
  return fmt::format("{} {:08x}", size, sum);
}

}  // namespace

OutputRecord::OutputRecord(const std::filesystem::path& folder) : folder_(real_path(folder)) {
  std::ifstream record(folder_ / kRecordName);
  for (std::string line; std::getline(record, line);) lines_.insert(line);
}

std::string OutputRecord::name_of(const std::filesystem::path& file) const {
  return real_path(file).lexically_relative(folder_).string() + '\t';
}

bool OutputRecord::has(const std::filesystem::path& file) const {
  const std::string name = name_of(file);
  const auto listed = lines_.lower_bound(name);
  return listed != lines_.end() && listed->starts_with(name) &&
         lines_.contains(name + checksum_of(file));
}

void OutputRecord::add(const std::filesystem::path& file) {
  const auto [line, is_new] = lines_.insert(name_of(file) + checksum_of(file));
  if (is_new && !(std::ofstream(folder_ / kRecordName, std::ios::app) << *line << '\n'
                                                                      << std::flush))
    throw FileError(folder_ / kRecordName, "cannot be written");
}

}  // namespace sinew::formats
