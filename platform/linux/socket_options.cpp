#include "platform/socket_options.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <utility>

namespace sinew::platform {

void keep_from_children(int socket) { fcntl(socket, F_SETFD, FD_CLOEXEC); }

void tune_for_streaming(int socket) {
  for (const auto& [option, value] :
       {std::pair{TCP_NOTSENT_LOWAT, 4096}, {TCP_KEEPIDLE, 30}, {TCP_KEEPINTVL, 10}}) {
    setsockopt(socket, IPPROTO_TCP, option, &value, sizeof(value));
  }
}

void cork(int socket, bool is_corked) {
  const int value = is_corked ? 1 : 0;
  setsockopt(socket, IPPROTO_TCP, TCP_CORK, &value, sizeof(value));
}

double tcp_round_trip_s(int socket) {
  tcp_info info{};
  socklen_t size = sizeof(info);
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size);
  return 1e-6 * info.tcpi_rtt;
}

}  // namespace sinew::platform
