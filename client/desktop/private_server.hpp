#pragma once

#include <filesystem>

#include "platform/glib/child_process.hpp"
#include "proto/address.hpp"

namespace sinew::client {

// `sinew serve --open FILE` on a free port. It ends with this object, or with this process however
// that dies. Its warnings go to this process's stderr.
class PrivateServer {
 public:
  // `character` may be empty.
  PrivateServer(const std::filesystem::path& file, const std::string& character);
  ~PrivateServer();
  PrivateServer(const PrivateServer&) = delete;
  PrivateServer& operator=(const PrivateServer&) = delete;

  // Throws std::runtime_error with the server's reason if it cannot open the file.
  proto::Address wait_for_address();

 private:
  platform::ChildProcess process_;
};

}  // namespace sinew::client
