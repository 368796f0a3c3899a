#include "cli/cameras/footage_options.hpp"

#include "cli/live/server_options.hpp"
#include "formats/text/words.hpp"
#include "platform/stop_signals.hpp"
#include "server/inputs/ingest.hpp"
#include "vision/centroid_source.hpp"

namespace sinew::cli {

pipeline::FootageOptions FootageCall::options(const Rig& cameras, Progress& progress) const {
  if (vision::is_live(cameras)) platform::catch_stop_signals();
  return {seconds, [&progress](double share) { progress.show(share); },
          platform::stop_was_signalled, server::door_for_nodes(entrance)};
}

void add_live_options(CLI::App& command, FootageCall& call, const std::string& seconds_help) {
  command.add_option("--seconds", call.seconds, seconds_help)
      ->type_name("N")
      ->check([](const std::string& text) {
        const bool in_range =
            formats::parse_number(text) >= 0.1 && formats::parse_number(text) <= 1e6;
        return in_range ? "" : "it is a number from 0.1 to 1000000";
      });
  add_entrance_options(command, call.entrance, "Where the rig's nodes send to");
}

void add_rig_and_videos(CLI::App& command, FootageCall& call) {
  command.add_option("--rig", call.rig, "The cameras, calibrated or not")
      ->type_name("RIG.toml")
      ->required();
  command.add_option("videos", call.videos,
                     "One per camera, in the rig's order; the rig's own sources if none are given");
}

}  // namespace sinew::cli
