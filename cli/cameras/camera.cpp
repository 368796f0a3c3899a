#include "cli/cameras/camera_node.hpp"
#include "cli/commands.hpp"
#include "cli/live/server_options.hpp"
#include "cli/live/settings.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/stop_signals.hpp"

namespace sinew::cli {
namespace {

struct CameraCall {
  std::string server = proto::Address().text();
  std::string name;
  std::string source;
  std::filesystem::path rig;
};

void run_camera(const CameraCall& call) {
  const proto::ServerLink server = server_at(call.server);
  if (call.name.empty()) throw CLI::RequiredError("--name");
  const Rig rig = call.rig.empty() ? Rig{{{call.name}}}
                                   : formats::read_rig(call.rig, formats::RigNeeds::kSizes);
  const auto found = std::ranges::find(rig.cameras, call.name, &Camera::name);
  if (found == rig.cameras.end()) {
    throw formats::FileError(call.rig, "it has no camera " + formats::excerpt(call.name));
  }
  Camera camera = *found;
  if (!call.source.empty()) camera.source = call.source;
  if (camera.source.empty() || camera.source == formats::kNodeSource) {
    throw CLI::ValidationError("give the camera's --source, such as /dev/video0");
  }
  // The server applies its own, which may be newer, and learns them from what is sent.
  camera.masks.clear();
  platform::catch_stop_signals();
  run_camera_node(camera, found - rig.cameras.begin(), server, platform::stop_was_signalled);
}

}  // namespace

void add_camera(CLI::App& command) {
  const auto call = std::make_shared<CameraCall>();
  command
      .add_option("--server,URL", call->server, "ws://HOST:PORT/v1/ingest, wss://..., or HOST:PORT")
      ->type_name("URL")
      ->capture_default_str();
  command.add_option("--name", call->name, "The camera's name in the server's rig")
      ->type_name("NAME");
  command
      .add_option("--source", call->source,
                  "A device, stream or pipeline, or a recording to play; else the rig's")
      ->type_name("SOURCE");
  command.add_option("--rig", call->rig, "Take the camera's size and settings from this rig")
      ->type_name("RIG.toml");
  const auto apply_settings = add_settings_option(command);
  command.callback([=] {
    apply_settings();
    run_camera(*call);
  });
}

}  // namespace sinew::cli
