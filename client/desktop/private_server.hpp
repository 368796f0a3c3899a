#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "proto/address.hpp"

namespace sinew::view {

// `sinew serve --play FILE` on a free port. It ends with this object, or with this process.
class PrivateServer {
 public:
  explicit PrivateServer(const std::filesystem::path& file);
  ~PrivateServer();
  PrivateServer(const PrivateServer&) = delete;
  PrivateServer& operator=(const PrivateServer&) = delete;

  // Waits until it serves. Nothing if it refused the file, in which case it has said why on stderr.
  std::optional<Address> wait_for_address();

 private:
  pid_t pid_ = 0;
  int output_ = -1;
};

}  // namespace sinew::view
