#pragma once

#include <vector>

#include "platform/glib/child_process.hpp"
#include "proto/address.hpp"

namespace sinew::client {

// `sinew serve` with these options. It ends with this object, or with this process however
// that dies. Its warnings go to this process's stderr.
class PrivateServer {
 public:
  explicit PrivateServer(const std::vector<std::string>& options);
  ~PrivateServer();
  PrivateServer(const PrivateServer&) = delete;
  PrivateServer& operator=(const PrivateServer&) = delete;

  // Throws std::runtime_error with the server's reason if it cannot start.
  proto::Address wait_for_address();

 private:
  platform::ChildProcess process_;
};

}  // namespace sinew::client
