#include "pipeline/attach/attach.hpp"

#include <fmt/format.h>

#include "core/text/letters.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/output/partial_file.hpp"
#include "formats/paths.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "formats/take_marks.hpp"
#include "formats/text/words.hpp"
#include "media/cut_video.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "platform/files.hpp"

namespace sinew::pipeline {
namespace {

constexpr double kHandleS = 2;

TakeTimes times_of(const Attachment& attachment) {
  const std::filesystem::path& path = attachment.take;
  TakeTimes times{path};
  std::vector<Mark> marks;
  const auto set = [&](const TakeStart& start, double rate, std::size_t frames) {
    times = {path, start, rate, static_cast<double>(frames) / rate, formats::read_media_list(path)};
  };
  if (formats::is_take_file(path)) {
    const formats::TakeFile file(path);
    set(start_of(file.header()), file.header().rate, file.frame_count());
    marks = recorded_marks(file);
  } else if (is_motion_file(path)) {
    const Motion motion = load_motion(path, {}, {}).motion;
    set(motion.start, motion.rate, motion.frames.size());
  } else {
    const formats::MarkerFile file = formats::read_marker_file(path);
    set(file.take.start, file.take.rate, file.take.frame_count);
    marks = marks_of(file);
  }
  for (const Mark& mark : marks) {
    if (!times.clap_s && lower_case(formats::trimmed(mark.text)) == "clap")
      times.clap_s = mark.time_s;
  }
  if (attachment.clap_frame)
    times.clap_s = static_cast<double>(*attachment.clap_frame - times.start.frame) / times.rate;
  return times;
}

// With how often its pictures must be turned to fit its lens.
std::pair<std::optional<Camera>, int> camera_of(const Attachment& attachment,
                                                const media::RecordingFacts& facts) {
  if (attachment.camera.empty()) return {std::nullopt, facts.quarter_turns};
  const std::filesystem::path& source = attachment.rig.empty() ? attachment.take : attachment.rig;
  if (attachment.rig.empty() && !formats::is_take_file(source))
    throw formats::FileError(source, "it has no cameras, so --camera needs --rig");
  const Rig rig = to_y_up(formats::read_rig(source));
  const auto camera = std::ranges::find(rig.cameras, attachment.camera, &Camera::name);
  if (camera == rig.cameras.end())
    throw formats::FileError(source,
                             "it has no camera named " + formats::excerpt(attachment.camera));
  for (const int turns : {facts.quarter_turns, 0}) {
    const double shape = 1.0 * facts.width / facts.height;
    if (std::abs((turns % 2 == 0 ? shape : 1 / shape) * camera->lens.height / camera->lens.width -
                 1) < 0.01)
      return {*camera, turns};
  }
  throw formats::FileError(
      attachment.recording,
      fmt::format("its pictures are {}x{}, and {} is calibrated for {}x{}", facts.width,
                  facts.height, camera->name, camera->lens.width, camera->lens.height));
}

// Gives its seconds.
double copy_sound(const Attachment& attachment, const media::RecordingFacts& facts,
                  std::optional<int> left_out, double from_s, const formats::Medium& copy,
                  const Timecode& start) {
  const formats::SoundFormat& own = *facts.sound;
  const formats::PartialFile partial(copy.file);
  std::optional<formats::SoundWriter> writer(
      std::in_place, partial.path(),
      formats::SoundFormat{own.rate, own.channels - (left_out ? 1 : 0), own.bits}, start,
      copy.file);
  const std::int64_t length = std::llround(copy.seconds * own.rate);
  // Of the next sample, in the copy.
  std::int64_t place = std::llround((facts.sound_start_s - from_s) * own.rate);
  writer->write_silence(std::min(place, length));
  std::vector<float> kept;
  media::decode_sound(attachment.recording, own, [&](std::span<const float> samples) {
    kept.clear();
    for (std::size_t first = 0; first < samples.size() && place < length;
         first += own.channels, ++place) {
      for (int c = 0; c < own.channels && place >= 0; ++c) {
        if (c != left_out) kept.push_back(samples[first + c]);
      }
    }
    writer->write(kept);
    return place < length;
  });
  const double seconds = static_cast<double>(writer->length()) / own.rate;
  writer->flush();
  writer.reset();
  partial.commit();
  return seconds;
}

formats::Medium new_medium(const TakeTimes& take, formats::Medium medium, bool is_video) {
  medium.file = formats::medium_beside(take.path, medium.name, is_video);
  if (std::ranges::count(take.media, medium.name, &formats::Medium::name) > 0 ||
      formats::is_there(medium.file))
    throw formats::FileError(
        take.path, "it has a medium named " + medium.name + " already; give another --name");
  return medium;
}

}  // namespace

Attached attach(const Attachment& attachment) {
  const TakeTimes take = times_of(attachment);
  const std::filesystem::path& recording = attachment.recording;
  const media::RecordingFacts facts = media::probe_recording(recording);
  if (facts.video_rate == 0 && !facts.sound)
    throw formats::FileError(recording, "it has neither sound nor video");
  if (take.media.size() + 2 > formats::kMostMedia)
    throw formats::FileError(take.path, "it has too many media already");
  Attached attached{attachment.at_s ? LinedUp{*attachment.at_s, 1, "as given"}
                                    : line_up(take, recording, facts, attachment.by)};
  const LinedUp& lined = attached.lined_up;
  const formats::Medium whole{{}, recording, lined.start_s, lined.pace, facts.seconds};
  double from_s = std::max(whole.file_time(-kHandleS), 0.0);
  if (facts.video_rate > 0) from_s = std::floor(from_s * facts.video_rate) / facts.video_rate;
  const double to_s = std::min(whole.file_time(take.seconds + kHandleS), facts.seconds);
  if (whole.file_time(take.seconds) <= 0 || whole.file_time(0) >= facts.seconds)
    throw formats::FileError(recording,
                             fmt::format("lined up {}, none of it is within the take", lined.how));
  const std::string name =
      formats::as_file_name(attachment.name.empty() ? recording.stem().string() : attachment.name);
  formats::Medium part{name, {}, lined.start_s + lined.pace * from_s, lined.pace, to_s - from_s};
  std::optional<formats::Medium> video;
  std::optional<formats::Medium> sound;
  if (facts.video_rate > 0) video = new_medium(take, part, true);
  if (video) part.name += "-sound";
  if (facts.sound && facts.sound->channels > (lined.ltc_channel ? 1 : 0))
    sound = new_medium(take, part, false);
  if (!video && !sound) throw formats::FileError(recording, "it has nothing but LTC");
  if (video) {
    int turns = 0;
    std::tie(video->camera, turns) = camera_of(attachment, facts);
    media::cut_video({{}, recording, -from_s, 1, facts.seconds},
                     {video->file, video->seconds, {}, {}, turns});
    attached.media.push_back(*video);
  }
  if (sound) {
    const Timecode start =
        take.start.timecode ? take.start.timecode->after(sound->start_s) : Timecode();
    sound->seconds = copy_sound(attachment, facts, lined.ltc_channel, from_s, *sound, start);
    attached.media.push_back(*sound);
  }
  // Another run may have added to it meanwhile.
  const platform::FolderLock lock(absolute(take.path).parent_path());
  std::vector<formats::Medium> all = formats::read_media_list(take.path);
  all.insert(all.end(), attached.media.begin(), attached.media.end());
  formats::write_media_list(take.path, all);
  return attached;
}

}  // namespace sinew::pipeline
