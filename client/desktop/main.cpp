#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "client/desktop/private_server.hpp"
#include "client/desktop/viewer.hpp"
#include "formats/file.hpp"

namespace sinew::view {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

struct ViewCall {
  std::string source;
  // Absent when the source is a file.
  std::optional<ServerLink> address;
  std::string screenshot;
  double at_s = 0;
};

std::optional<ServerLink> address_in(const std::string& source) {
  std::error_code ignored;
  if (source.find(':') == std::string::npos || std::filesystem::exists(source, ignored)) return {};
  try {
    return parse_watch_url(source);
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError(error.what());
  }
}

int open_viewer(ViewCall call) {
  std::optional<PrivateServer> server;
  if (!call.address) {
    call.address = server.emplace(call.source).wait_for_address();
    if (!call.address) return kFailed;
  }
  // Where they share a machine, the capture comes before its picture. OpenGL's threads inherit
  // this.
  std::ignore = nice(5);
  Window window("Sinew - " + (server ? call.source : call.address->text()),
                call.screenshot.empty());
  if (call.screenshot.empty()) {
    view_stream(window, *call.address);
  } else {
    take_screenshot(window, *call.address, call.at_s, call.screenshot);
  }
  return 0;
}

int parse_and_view(int argc, char** argv) {
  ViewCall call;
  CLI::App app("Shows a Sinew stream, or plays a take or a motion.", "sinew-view");
  app.set_version_flag("--version", "sinew-view " SINEW_VERSION);
  app.add_option("SOURCE", call.source,
                 "A server's URL or HOST:PORT, or the file of a take or a motion")
      ->required();
  CLI::Option* screenshot =
      app.add_option("--screenshot", call.screenshot, "Save the first posed frame, and exit")
          ->type_name("PNG")
          ->check([](const std::string& name) {
            return extension_of(name) == ".png" ? "" : "its name must end in .png";
          });
  app.add_option("--at", call.at_s, "Wait until this time of the stream before the screenshot")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->needs(screenshot);
  try {
    app.parse(argc, argv);
    call.address = address_in(call.source);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << "sinew-view: error: " << error.what() << " (see --help)\n";
    return kWrongCall;
  }
  return open_viewer(std::move(call));
}

}  // namespace
}  // namespace sinew::view

int main(int argc, char** argv) {
  try {
    return sinew::view::parse_and_view(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "sinew-view: error: " << error.what() << '\n';
    return sinew::view::kFailed;
  }
}
