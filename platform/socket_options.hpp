#pragma once

// What Asio has no portable call for. Each takes a socket's native handle.
namespace sinew::platform {

// A child process that inherited a socket would keep it open after the server has gone.
void keep_from_children(int socket);

// Keeps the kernel from holding much that is not sent yet, and finds a dead peer within minutes.
void tune_for_streaming(int socket);

// While it is corked, TCP sends only full packets.
void cork(int socket, bool is_corked);

// As the kernel has measured it.
double tcp_round_trip_s(int socket);

}  // namespace sinew::platform
