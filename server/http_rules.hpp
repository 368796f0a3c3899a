#pragma once

#include <string>
#include <string_view>

namespace sinew {

struct HttpRequest {
  std::string_view method;
  std::string_view target;
  std::string_view host;
  // Empty unless a browser sent the request for a page.
  std::string_view origin;
  bool asks_for_websocket = false;
  // Its path is that of one of the server's incoming routes.
  bool is_incoming = false;
};

struct HttpAnswer {
  static constexpr int kWatch = 101;
  // The body is a command, and what comes of that is the answer.
  static constexpr int kControl = 102;

  int status = kWatch;
  std::string text;
  // The text is JSON; for kWatch, JSON text in place of binary messages.
  bool json = false;
  // For kWatch: scenes have the characters' skins.
  bool skins = false;
};

std::string_view path_of(std::string_view target);

// The routes, and who may use them.
HttpAnswer answer_to(const HttpRequest& request);

}  // namespace sinew
