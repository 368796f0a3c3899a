#pragma once

#include <filesystem>
#include <string>

namespace sinew::server {

struct NatsOptions {
  // nats://[USER:PASSWORD@]HOST:PORT, or tls://...
  std::string url;
  // Tells apart the stages that share a NATS server.
  std::string stage = "stage";
  // Both may be empty.
  std::filesystem::path credentials, trusted_certificates;
  // Without this, a host that is not loopback needs TLS.
  bool allows_no_tls = false;
};

}  // namespace sinew::server
