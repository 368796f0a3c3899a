#pragma once

#include "client/desktop/desk/desk_seat.hpp"

namespace sinew::view {

// The procedure that is open: what to do, how far it is, and then its verdict.
void show_procedure(DeskSeat& seat);

}  // namespace sinew::view
