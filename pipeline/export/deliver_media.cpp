#include "pipeline/export/deliver_media.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "formats/file.hpp"
#include "formats/media/cut_sound.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"
#include "formats/take/take_contents.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

void warn_of_stale_media(const std::filesystem::path& output) {
  if (const auto list = formats::media_list_beside(output); formats::is_there(list))
    spdlog::warn("{}: it was made for an earlier {}, and may not fit this one", list.string(),
                 output.filename().string());
}

void warn_of_drift(const std::filesystem::path& output, const Timecode& start, double seconds) {
  const double frames = (start.pace - 1) * seconds * start.rate;
  if (std::abs(frames) < 0.5) return;
  spdlog::warn(
      "{}: its timecode ran {:.0f} ppm {} than the capture, so a program that counts from the "
      "start "
      "is {:.1f} frames off at the end; each --range gets a true start of its own",
      output.string(), std::abs(1e6 * (start.pace - 1)), frames > 0 ? "faster" : "slower",
      std::abs(frames));
}

// FFmpeg takes long to load, so only the program that has the cameras links it.
void cut_video_apart(const formats::Medium& video, const formats::Medium& cut,
                     const std::optional<Timecode>& timecode) {
  formats::note_input(video.file);
  formats::check_replaceable(cut.file);
  std::vector<std::string> words{platform::install_prefix() / "libexec/sinew",
                                 "cut-video",
                                 absolute(video.file),
                                 absolute(cut.file),
                                 fmt::format("--start={}", video.start_s - cut.start_s),
                                 fmt::format("--pace={}", video.pace),
                                 fmt::format("--length={}", video.seconds),
                                 fmt::format("--seconds={}", cut.seconds)};
  if (timecode) {
    words.push_back("--timecode=" + timecode->text());
    words.push_back(fmt::format("--rate={}", timecode->rate.hz()));
  }
  if (!platform::run_to_end(words))
    throw formats::FileError(video.file, "it cannot be cut; --no-media leaves it out");
}

}  // namespace

std::vector<std::filesystem::path> media_outputs(std::span<const formats::Medium> media,
                                                 const std::filesystem::path& output) {
  std::vector<std::filesystem::path> paths;
  if (media.empty()) return paths;
  if (const std::string namesake = output.string().append(formats::kTakeExtension);
      formats::is_there(namesake))
    throw formats::FileError(output, "its media would replace those of " + namesake);
  for (const formats::Medium& medium : media) {
    if (!formats::is_there(medium.file))
      throw formats::FileError(medium.file,
                               "the take lists it, but it is not there; --no-media leaves it out");
    paths.push_back(formats::medium_beside(output, medium.name, medium.is_video()));
  }
  paths.push_back(formats::media_list_beside(output));
  return paths;
}

void deliver_media(std::span<const formats::Medium> media, const std::filesystem::path& output,
                   const TakeStart& start, double seconds) {
  if (start.timecode) warn_of_drift(output, *start.timecode, seconds);
  if (media.empty()) {
    warn_of_stale_media(output);
    return;
  }
  std::vector<formats::Medium> cuts;
  for (const formats::Medium& medium : media) {
    formats::Medium& cut = cuts.emplace_back(
        formats::Medium{medium.name, formats::medium_beside(output, medium.name, medium.is_video()),
                        0, 1, seconds, medium.camera});
    if (!medium.is_video()) {
      formats::cut_sound(medium, cut.file, seconds, start.timecode.value_or(Timecode()));
      continue;
    }
    // A video starts on a whole frame of timecode.
    if (start.timecode) cut.start_s = -start.timecode->subframe() / start.timecode->rate;
    cut.seconds -= cut.start_s;
    cut_video_apart(medium, cut, start.timecode);
  }
  formats::write_media_list(output, cuts);
}

void refer_to_media(std::span<const formats::Medium> media, const std::filesystem::path& output) {
  if (media.empty()) {
    warn_of_stale_media(output);
  } else {
    formats::write_media_list(output, media);
  }
}

}  // namespace sinew::pipeline
