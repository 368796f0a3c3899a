#pragma once

#include <nats/nats.h>

#include <filesystem>

namespace sinew::server {

// Turns TLS on, trusting these certificates and no others. Throws FileError.
void trust_only(natsOptions& options, const std::filesystem::path& certificates);

}  // namespace sinew::server
