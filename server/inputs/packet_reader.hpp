#pragma once

#include <bit>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/math/types.hpp"

namespace sinew::server {

static_assert(std::endian::native == std::endian::little);

// Little-endian values with no padding. Past the end it throws std::invalid_argument.
class PacketReader {
 public:
  explicit PacketReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw std::invalid_argument("a packet is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }
  template <class T>
  T read() {
    T value{};
    take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }
  std::size_t left() const { return rest_.size(); }
  std::size_t count() { return read<std::uint32_t>(); }
  Vec3 point() { return Vec3{read<float>(), read<float>(), read<float>()}; }
  // Up to a NUL, which is passed.
  std::string_view text() {
    const std::string_view found = take(rest_.find('\0'));
    take(1);
    return found;
  }

 private:
  std::string_view rest_;
};

template <class T>
void append_value(std::string& packet, T value) {
  packet.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

}  // namespace sinew::server
