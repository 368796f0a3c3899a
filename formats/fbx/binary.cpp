#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "formats/fbx/document.hpp"

namespace sinew::formats {
namespace {

using namespace std::string_view_literals;

constexpr auto kFbxMagic = "Kaydara FBX Binary  \0\x1a\0"sv;
// Autodesk's reader checks these three against each other by a rule that is not published, so
// every other writer uses one set that is known to pass.
constexpr auto kFbxTime = "1970-01-01 10:00:00:000"sv;
constexpr auto kFbxFileId = "\x28\xb3\x2a\xeb\xb6\x24\xcc\xc2\xbf\xc8\xb0\x2a\xa9\x2b\xfc\xf1"sv;
constexpr auto kFbxFooterId = "\xfa\xbc\xab\x09\xd0\xc8\xd4\x66\xb1\x76\xfb\x83\x1c\xf7\x26\x7e"sv;
constexpr auto kFbxEnding = "\xf8\x5a\x8c\x6a\xde\xf5\xd9\x7e\xec\xe9\x0c\xe3\x75\x8f\x29\x0b"sv;

constexpr std::uint64_t kMostUnpackedBytes = std::uint64_t{2} << 30U;
// The most by which deflate can shrink anything.
constexpr std::uint64_t kMostDeflation = 1032;

std::size_t offset_size(std::uint32_t version) { return version >= 7500 ? 8 : 4; }

// Of a number, or of an array's element. 0 for other types.
std::size_t element_size(char type) {
  const std::size_t at = "CBbcYIFifDLdl"sv.find(type);
  return at == std::string_view::npos ? 0 : "1111244448888"[at] - '0';
}

class BinaryFbxReader {
 public:
  explicit BinaryFbxReader(std::string_view bytes) : bytes_(bytes), at_(kFbxMagic.size()) {}

  FbxDocument read() {
    FbxDocument document{read_raw<std::uint32_t>(take(4, bytes_.size()))};
    offset_size_ = offset_size(document.version);
    if (document.version < 7000) return document;
    while (read_child(document.root, bytes_.size(), 0)) {
    }
    return document;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::invalid_argument(fmt::format("byte {}: {}", at_, cause));
  }

  std::string_view take(std::uint64_t count, std::size_t end) {
    if (count > end - at_) {
      fail(end == bytes_.size() ? "the file is cut short" : "a record runs past its end");
    }
    at_ += count;
    return bytes_.substr(at_ - count, count);
  }

  std::uint64_t take_offset(std::size_t end) {
    const std::string_view field = take(offset_size_, end);
    return offset_size_ == 8 ? read_raw<std::uint64_t>(field) : read_raw<std::uint32_t>(field);
  }

  // False at the empty record that ends a list.
  bool read_child(FbxRecord& parent, std::size_t parent_end, std::size_t depth) {
    const std::uint64_t end = take_offset(parent_end);
    const std::uint64_t value_count = take_offset(parent_end);
    take_offset(parent_end);
    const auto name_size = read_raw<std::uint8_t>(take(1, parent_end));
    if (end == 0) return false;
    if (end > bytes_.size()) fail("the file is cut short");
    if (end > parent_end || end < at_) fail("a record ends outside the one that holds it");
    if (depth >= kMostFbxDepth) fail(fmt::format("records nest over {} deep", kMostFbxDepth));
    if (++records_ > kMostFbxRecords || value_count > kMostFbxValues - values_) {
      fail(fmt::format("it has over {} records or {} values", kMostFbxRecords, kMostFbxValues));
    }
    values_ += value_count;
    FbxRecord& record = parent.add(std::string(take(name_size, end)));
    for (std::uint64_t i = 0; i < value_count; ++i) record.values.push_back(read_value(end));
    record.braces = at_ < end;
    while (at_ < end && read_child(record, end, depth + 1)) {
    }
    at_ = end;
    return true;
  }

  FbxValue read_value(std::size_t end) {
    const char type = take(1, end)[0];
    if (type == 'S' || type == 'R') {
      return {type, std::string(take(read_raw<std::uint32_t>(take(4, end)), end))};
    }
    const std::size_t size = element_size(type);
    if (size == 0) fail("a value is of no known type");
    if (type < 'a') return {type, std::string(take(size, end))};

    const std::string_view header = take(12, end);
    const std::uint64_t unpacked = size * read_raw<std::uint32_t>(header);
    const auto deflated = read_raw<std::uint32_t>(header, 4);
    const std::uint64_t stored = read_raw<std::uint32_t>(header, 8);
    if (deflated > 1 || (deflated == 0 ? unpacked != stored : unpacked > stored * kMostDeflation)) {
      fail("an array's length does not agree with its size");
    }
    unpacked_ += unpacked;
    if (unpacked_ > kMostUnpackedBytes) fail("its arrays unpack to over 2 GiB");
    return {type, std::string(header).append(take(stored, end))};
  }

  std::string_view bytes_;
  std::size_t at_;
  std::size_t offset_size_ = 4;
  std::uint64_t records_ = 0, values_ = 0, unpacked_ = 0;
};

void append_record(const FbxRecord& record, std::size_t field_size, std::string& bytes) {
  const std::size_t start = bytes.size();
  const auto set_field = [&](std::size_t field, std::uint64_t number) {
    if (field_size == 4 && number > UINT32_MAX) {
      throw std::invalid_argument("it would be over 4 GiB, which this FBX version cannot hold");
    }
    std::memcpy(&bytes[start + field * field_size], &number, field_size);
  };
  bytes.append(3 * field_size, '\0');
  append_raw(bytes, static_cast<std::uint8_t>(record.name.size()));
  bytes += record.name;
  const std::size_t values_start = bytes.size();
  for (const FbxValue& value : record.values) {
    bytes += value.type();
    if (value.type() == 'S' || value.type() == 'R') {
      append_raw(bytes, static_cast<std::uint32_t>(value.bytes().size()));
    }
    bytes += value.bytes();
  }
  set_field(1, record.values.size());
  set_field(2, bytes.size() - values_start);
  for (const FbxRecord& child : record.children) append_record(child, field_size, bytes);
  if (record.braces || !record.children.empty() || record.values.empty()) {
    bytes.append(3 * field_size + 1, '\0');
  }
  set_field(0, bytes.size());
}

void stamp_document(std::vector<FbxRecord>& records) {
  std::erase_if(records, [](const FbxRecord& record) {
    return record.name == "FileId" || record.name == "CreationTime" || record.name == "Creator";
  });
  const FbxRecord id{"FileId", {FbxValue('R', std::string(kFbxFileId))}};
  const FbxRecord time{"CreationTime", {std::string(kFbxTime)}};
  const FbxRecord creator{"Creator", {"Sinew"}};
  // After the header.
  records.insert(records.begin() + (records.empty() ? 0 : 1), {id, time, creator});
}

}  // namespace

FbxDocument parse_fbx(std::string_view bytes) {
  FbxDocument document =
      bytes.starts_with(kFbxMagic.substr(0, 18)) && bytes.size() >= kFbxMagic.size()
          ? BinaryFbxReader(bytes).read()
          : parse_ascii_fbx(bytes);
  if (document.version < 7000) {
    throw std::invalid_argument(fmt::format("it is FBX {:.1f}; save it as FBX 7 (2011 or later)",
                                            document.version / 1000.0));
  }
  if (document.root.find("Objects") == nullptr || document.root.find("Connections") == nullptr) {
    throw std::invalid_argument("it lacks its objects or their connections, as if cut short");
  }
  return document;
}

std::string fbx_bytes(FbxDocument document) {
  stamp_document(document.root.children);
  const std::size_t field_size = offset_size(document.version);
  std::string bytes(kFbxMagic);
  append_raw(bytes, document.version);
  for (const FbxRecord& record : document.root.children) append_record(record, field_size, bytes);
  bytes.append(3 * field_size + 1, '\0');
  bytes.append(kFbxFooterId).append(4, '\0');
  bytes.append(16 - bytes.size() % 16, '\0');
  append_raw(bytes, document.version);
  bytes.append(120, '\0').append(kFbxEnding);
  return bytes;
}

}  // namespace sinew::formats
