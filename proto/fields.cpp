#include "proto/fields.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <array>
#include <cstdint>

namespace sinew::proto {

using WireFormat = google::protobuf::internal::WireFormatLite;

bool for_each_field(std::string_view message,
                    const std::function<void(const EncodedField&)>& visit) {
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size()));
  for (std::size_t start = 0; start < message.size(); start = input.CurrentPosition()) {
    const std::uint32_t tag = input.ReadTag();
    int size = 0;
    const bool is_read = WireFormat::GetTagWireType(tag) == WireFormat::WIRETYPE_LENGTH_DELIMITED
                             ? input.ReadVarintSizeAsInt(&size) && input.Skip(size)
                             : WireFormat::SkipField(&input, tag);
    if (!is_read) return false;
    const std::size_t end = input.CurrentPosition();
    visit({WireFormat::GetTagFieldNumber(tag), message.substr(start, end - start),
           message.substr(end - size, size)});
  }
  return true;
}

void append_field(std::string& message, int number, std::string_view contents) {
  using google::protobuf::io::CodedOutputStream;
  std::array<std::uint8_t, 10> head{};
  std::uint8_t* end = CodedOutputStream::WriteTagToArray(
      WireFormat::MakeTag(number, WireFormat::WIRETYPE_LENGTH_DELIMITED), head.data());
  end = CodedOutputStream::WriteVarint32ToArray(contents.size(), end);
  message.append(head.data(), end).append(contents);
}

}  // namespace sinew::proto
