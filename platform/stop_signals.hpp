#pragma once

namespace sinew::platform {

// From now on SIGINT, SIGTERM and SIGHUP only ask the program to stop.
void catch_stop_signals();

bool stop_was_signalled();
// How many have come.
int stop_signal_count();

}  // namespace sinew::platform
