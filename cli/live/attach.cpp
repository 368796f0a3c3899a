#include "pipeline/attach/attach.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "media/cut_video.hpp"

namespace sinew::cli {

void add_attach(CLI::App& command) {
  using enum pipeline::LineUpBy;
  const auto call = std::make_shared<pipeline::Attachment>();
  const auto recordings = std::make_shared<std::vector<std::filesystem::path>>();
  command.add_option("take", call->take, "A recorded take, a marker file or a motion")->required();
  command.add_option("recordings", *recordings, "Sound or video files of other recorders")
      ->required();
  const auto set_way = [call](const std::string& way) {
    call->by = std::map<std::string, pipeline::LineUpBy>{
        {"ltc", kLtc},
        {"timecode", kTimecode},
        {"clap",
         kClap}}.at(way);
  };
  CLI::Option* by =
      command.add_option_function<std::string>("--by", set_way, "Line them up only so")
          ->check(CLI::IsMember({"ltc", "timecode", "clap"}));
  command.add_option("--clap", call->clap_frame, "Where the clapper shuts in the take")
      ->type_name("FRAME");
  command.add_option("--at", call->at_s, "When the recording starts, after the take's first frame")
      ->type_name("SECONDS")
      ->check(number_within(-1e5, 1e5))
      ->excludes(by);
  command.add_option("--name", call->name, "What to call it; its file's name if not given")
      ->type_name("NAME");
  CLI::Option* camera =
      command.add_option("--camera", call->camera, "The calibrated camera that shot it")
          ->type_name("NAME");
  command.add_option("--rig", call->rig, "That camera's; a recorded take's own if not given")
      ->type_name("RIG.toml")
      ->needs(camera);
  command.callback([call, recordings] {
    if (recordings->size() > 1 && (call->at_s || !call->name.empty() || !call->camera.empty()))
      throw CLI::ValidationError("--at, --name and --camera are for one recording");
    for (const std::filesystem::path& recording : *recordings) {
      call->recording = recording;
      const auto [lined_up, media] = pipeline::attach(*call);
      for (const formats::Medium& medium : media) {
        fmt::print("{}: {:.2f} s from {:.3f} s of the take, lined up {}\n", medium.file.string(),
                   medium.seconds, medium.start_s, lined_up.how);
      }
    }
  });
}

// For deliveries, whose program has no FFmpeg. It is in no list of commands.
void add_cut_video(CLI::App& command) {
  struct CutCall {
    formats::Medium video;
    media::VideoCut cut;
    double rate = 0;
    std::string timecode;
  };
  const auto call = std::make_shared<CutCall>();
  command.group("");
  command.add_option("video", call->video.file)->required();
  command.add_option("output", call->cut.output)->required();
  command.add_option("--start", call->video.start_s);
  command.add_option("--pace", call->video.pace);
  command.add_option("--length", call->video.seconds);
  command.add_option("--seconds", call->cut.seconds);
  command.add_option("--rate", call->rate);
  command.add_option("--timecode", call->timecode);
  command.callback([call] {
    call->cut.rate = call->rate;
    if (const auto digits = parse_timecode(call->timecode))
      call->cut.timecode =
          Timecode::from_digits(*digits, call->rate, call->timecode.find(';') != std::string::npos);
    media::cut_video(call->video, call->cut);
  });
}

}  // namespace sinew::cli
