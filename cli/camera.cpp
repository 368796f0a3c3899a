#include "cli/camera_commands.hpp"
#include "cli/camera_node.hpp"
#include "formats/file.hpp"
#include "formats/rig_file.hpp"
#include "formats/text/words.hpp"
#include "proto/ingest.hpp"
#include "server/stop_signals.hpp"

namespace sinew::cli {
namespace {

struct CameraCall {
  Address server;
  std::string name;
  std::string source;
  std::filesystem::path rig;
};

void run_camera(const CameraCall& call) {
  const Rig rig = call.rig.empty() ? Rig{{{call.name}}} : read_rig(call.rig, RigNeeds::kSizes);
  const auto found = std::ranges::find(rig.cameras, call.name, &Camera::name);
  if (found == rig.cameras.end()) {
    throw FileError(call.rig, "it has no camera " + excerpt(call.name));
  }
  Camera camera = *found;
  if (!call.source.empty()) camera.source = call.source;
  if (camera.source.empty() || camera.source == kNodeSource) {
    throw CLI::ValidationError("give the camera's --source, such as /dev/video0");
  }
  // The server applies its own, which may be newer, and learns them from what is sent.
  camera.masks.clear();
  catch_stop_signals();
  run_camera_node(camera, found - rig.cameras.begin(), call.server, stop_was_signalled);
}

}  // namespace

void add_camera(CLI::App& app) {
  const auto call = std::make_shared<CameraCall>();
  CLI::App& command =
      *app.add_subcommand("camera", "Find the blobs beside a camera, and send them to a server");
  const auto set_server = [call](std::string_view url) {
    if (url.ends_with(kIngestRoute)) url.remove_suffix(kIngestRoute.size());
    try {
      call->server = parse_watch_url(url);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  command
      .add_option_function<std::string>("URL", set_server, "ws://HOST:PORT/v1/ingest, or HOST:PORT")
      ->default_str(call->server.text());
  command.add_option("--name", call->name, "The camera's name in the server's rig")
      ->type_name("NAME")
      ->required();
  command
      .add_option("--source", call->source,
                  "A device, stream or pipeline, or a recording to play; else the rig's")
      ->type_name("SOURCE");
  command.add_option("--rig", call->rig, "Take the camera's size and settings from this rig")
      ->type_name("RIG.toml");
  command.callback([call] { run_camera(*call); });
}

}  // namespace sinew::cli
