#pragma once

#include <filesystem>
#include <string>

namespace sinew::server {

struct NatsOptions {
  // nats://[USER:PASSWORD@]HOST:PORT, or tls://...
  std::string url;
  // Tells apart the servers that share a NATS server.
  std::string server_name = "stage";
  // Both may be empty.
  std::filesystem::path credentials, trusted_certificates;
  // Without this, a host that is not loopback needs TLS.
  bool allows_no_tls = false;
};

}  // namespace sinew::server
