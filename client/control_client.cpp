#include "client/control_client.hpp"

#include <utility>
// Asio 1.74 uses std::exchange without including the header above.
#include <boost/asio/ip/tcp.hpp>

namespace sinew {

Answer send_command(const Address& address, const Command& command) {
  // A large character takes a while to read.
  constexpr std::chrono::seconds kTimeToObey{120};
  constexpr std::size_t kLongestAnswer = 1 << 20;
  boost::asio::ip::tcp::iostream stream;
  stream.expires_after(kTimeToObey);
  stream.connect(address.host, std::to_string(address.port));
  if (!stream) {
    throw ConnectionError("no server at " + address.text() + " (" + stream.error().message() +
                          "); start one with sinew serve");
  }
  // HTTP/1.0 has no chunks: the body is all that follows the header.
  const std::string body = to_json(command);
  stream << "POST " << kControlRoute << " HTTP/1.0\r\nHost: " << address.text()
         << "\r\nContent-Type: application/json\r\nContent-Length: " << body.size() << "\r\n\r\n"
         << body << std::flush;
  std::string response(kLongestAnswer, '\0');
  stream.read(response.data(), std::ssize(response));
  response.resize(stream.gcount());
  const std::size_t header_end = response.find("\r\n\r\n");
  try {
    if (header_end != std::string::npos) return answer_from_json(response.substr(header_end + 4));
  } catch (const std::invalid_argument&) {
    response = response.substr(0, response.find('\r')).substr(0, 80);
    throw ConnectionError(address.text() + " did not take the command (" + response + ")");
  }
  throw ConnectionError(address.text() + " gave no answer (" + stream.error().message() + ")");
}

}  // namespace sinew
