#pragma once

#include "server/net/http.hpp"

// The browser viewer, from share/sinew/web beside the folder of the program. Anybody may fetch it.
namespace sinew::server {

// "/", and what is under "/web/".
bool is_page_route(std::string_view path);

HttpAnswer answer_with_page(const HttpRequest& request);

}  // namespace sinew::server
