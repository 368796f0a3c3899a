#include "cli/live/shoot_options.hpp"

#include "cli/live/server_options.hpp"
#include "cli/options.hpp"

namespace sinew::cli {
namespace {

void add_addresses_option(CLI::App& command, const char* name, std::uint16_t usual_port,
                          const std::string& help, const std::function<void(proto::Address)>& add) {
  const auto take = [=](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const proto::Address address = address_of(name, text, usual_port);
      if (address.port == 0)
        throw CLI::ValidationError(
            name, "give a port too: Vicon's is 30, OptiTrack's 1512 and Qualisys's 8989");
      add(address);
    }
  };
  command.add_option_function<std::vector<std::string>>(name, take, help)
      ->type_name(usual_port == 0 ? "HOST:PORT" : "HOST[:PORT]")
      ->allow_extra_args(false);
}

}  // namespace

void add_shoot_options(CLI::App& command, server::ServiceOptions& options) {
  constexpr std::uint16_t kLiveLinkFacePort = 8000;
  command
      .add_option("--ltc", options.media.ltc,
                  "Read timecode from a sound device, or from a file played in real time")
      ->type_name("SOURCE");
  command.add_flag("--drop-frame", options.drop_frame,
                   "The timecode of Motive or QTM is drop-frame");
  add_repeated_option(command, "--sound", options.media.sounds, "SOURCE",
                      "Record this sound device or file with each take");
  add_repeated_option(
      command, "--video", options.media.videos, "SOURCE",
      "The same for a camera of the rig by its name, or any other device or stream");
  command.add_option("--shots", options.shots, "A shot list, whose scenes name the takes")
      ->type_name("FILE.csv");
  command.add_flag("--fresh", options.is_fresh,
                   "Do not take up the cast and the slate of the last run");
  add_addresses_option(command, "--trigger-in", 0,
                       "Start and stop on the XML capture broadcast that arrives there",
                       [&options](const proto::Address& address) {
                         if (options.trigger_in)
                           throw CLI::ValidationError("--trigger-in", "it is given once");
                         options.trigger_in = address;
                       });
  add_repeated_option(command, "--trigger-from", options.trigger_senders, "HOST",
                      "Who may send that, or `any`. Any address but loopback needs it");
  add_addresses_option(command, "--trigger-out", 0,
                       "Send that broadcast there with each start and stop",
                       [&options](const proto::Address& address) {
                         options.other_recorders.triggered.push_back(address);
                       });
  add_addresses_option(command, "--live-link-face", kLiveLinkFacePort,
                       "Start and stop this phone with each take",
                       [&options](const proto::Address& address) {
                         options.other_recorders.live_link_faces.push_back(address);
                       });
}

void check_shoot_options(const server::ServiceOptions& options, bool has_input) {
  if (!has_input && !options.media.ltc.empty())
    throw CLI::ValidationError("--ltc needs an input to stamp");
  if (has_input && !options.takes.folder.empty()) return;
  const std::array<std::pair<const char*, bool>, 6> given{
      {{"--sound", !options.media.sounds.empty()},
       {"--video", !options.media.videos.empty()},
       {"--shots", !options.shots.empty()},
       {"--trigger-in", options.trigger_in.has_value()},
       {"--trigger-out", !options.other_recorders.triggered.empty()},
       {"--live-link-face", !options.other_recorders.live_link_faces.empty()}}};
  for (const auto& [name, is_given] : given) {
    if (is_given)
      throw CLI::ValidationError(
          name, "it is for recording, which needs an input and --takes or --record");
  }
}

}  // namespace sinew::cli
