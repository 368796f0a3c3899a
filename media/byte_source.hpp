#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace sinew::media {

// A file that is elsewhere, such as on a server.
struct ByteSource {
  std::size_t size = 0;
  // Some bytes from there on. It may throw.
  std::function<std::string(std::size_t offset)> read;
};

}  // namespace sinew::media
