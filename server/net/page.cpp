#include "server/net/page.hpp"

#include <algorithm>
#include <map>

#include "formats/file.hpp"
#include "platform/this_process.hpp"

namespace sinew::server {
namespace {

constexpr std::string_view kPageFolderRoute = "/web/";
constexpr std::uintmax_t kLargestPageFile = 16U << 20U;
// A link holds its token, so no other site is told of it. Draco's and meshopt's decoders are wasm.
constexpr const char* kPageRules =
    "Content-Security-Policy: default-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self' blob: data:; worker-src 'self' blob:; "
    "script-src 'self' 'wasm-unsafe-eval'\r\nReferrer-Policy: no-referrer\r\n";

bool is_plain_file_name(std::string_view name) {
  return !name.starts_with('.') && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_';
  });
}

}  // namespace

bool is_page_route(std::string_view path) {
  return path == "/" || path.starts_with(kPageFolderRoute);
}

HttpAnswer answer_with_page(const HttpRequest& request) {
  static const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                        {".js", "text/javascript; charset=utf-8"},
                                                        {".css", "text/css; charset=utf-8"},
                                                        {".svg", "image/svg+xml"},
                                                        {".wasm", "application/wasm"}};
  const bool is_front = request.path() == "/";
  const std::string name(is_front ? "index.html" : request.path().substr(kPageFolderRoute.size()));
  const auto type = types.find(formats::extension_of(name));
  const auto file = platform::install_prefix() / "share/sinew/web" / name;
  std::error_code absent;
  if (!is_plain_file_name(name) || type == types.end() || !is_regular_file(file, absent)) {
    throw HttpError(404, is_front ? "This Sinew was built without its browser viewer. Open this "
                                    "link with sinew-view, or print it with sinew watch."
                                  : "The viewer has no such file.");
  }
  const std::filesystem::path packed = file.string() + ".gz";
  const bool packs = request.accepts_gzip && is_regular_file(packed, absent);
  return {.body = formats::read_file(packs ? packed : file, kLargestPageFile),
          .content_type = type->second,
          .header_lines = std::string(kPageRules) + (packs ? "Content-Encoding: gzip\r\n" : "")};
}

}  // namespace sinew::server
