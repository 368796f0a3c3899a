#pragma once

#include "client/desktop/desk/desk_context.hpp"

namespace sinew::client {

// The procedure that is open: what to do, how far it is, and then its verdict.
void show_procedure(DeskContext& seat);

}  // namespace sinew::client
