#pragma once

#include "client/socket_client.hpp"
#include "proto/control.hpp"

namespace sinew {

// Returns once the server has carried the command out or refused it. Throws ConnectionError.
Answer send_command(const Address& address, const Command& command);

}  // namespace sinew
