#pragma once

#include <optional>

#include "server/shoot/shoot_memory.hpp"
#include "sinew/v1/desk.pb.h"

namespace sinew::server {

// Adds the steps to a desk that is otherwise described. Timecode is one only if a signal is
// expected.
void add_setup_steps(v1::Desk& desk, const Remembered& remembered,
                     std::optional<bool> has_timecode);

}  // namespace sinew::server
