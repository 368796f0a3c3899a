#include "pipeline/cameras/video_points.hpp"

#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "media/recording.hpp"
#include "pipeline/cameras/footage.hpp"
#include "pipeline/cameras/footage_spool.hpp"
#include "platform/this_process.hpp"
#include "vision/sound/sound_offsets.hpp"

namespace sinew::pipeline {
namespace {

// Of the time, as a rule.
constexpr double kDecodingShare = 0.9;
// What the rig states is not overruled.
Rig with_starts_by_sound(Rig rig) {
  std::vector<std::string> recordings;
  for (const Camera& camera : rig.cameras) {
    if (camera.offset_s || formats::is_centroid_file(camera.source)) return rig;
    recordings.push_back(camera.source);
  }
  const std::vector<std::optional<double>> offsets_s = vision::offsets_by_sound(recordings);
  for (std::size_t i = 0; i < offsets_s.size(); ++i) rig.cameras[i].offset_s = offsets_s[i];
  if (std::ranges::count_if(offsets_s, [](const auto& one) { return one.has_value(); }) < 2)
    rig.cameras[0].offset_s.reset();
  return rig;
}

// From the first recording that has one.
std::optional<Timecode> timecode_of_videos(const Rig& rig, const TakePoints& points) {
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    const std::filesystem::path source = rig.cameras[i].source;
    if (formats::is_take_file(source)) return start_of(formats::TakeFile(source).header()).timecode;
    if (formats::is_centroid_file(source)) continue;
    try {
      if (const auto timecode = media::probe_recording(source).timecode)
        return timecode->after(-points.cameras[i].start_s);
    } catch (const formats::FileError&) {
      // It is a sequence of images.
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace

VideoPoints reconstruct_videos(const Rig& rig, const std::function<void(double)>& progress) {
  for (const Camera& camera : rig.cameras) {
    if (formats::kind_of_source(camera.source) == formats::SourceKind::kFile) continue;
    throw formats::FileError(camera.source, "is a live source; give a recording for each camera");
  }
  FootageStream stream(rig, {.progress = [&](double share) { progress(kDecodingShare * share); }});
  FootageSpool spool(rig.cameras.size());
  while (const std::optional<CameraExposure> image = stream.next()) {
    spool.add(image->camera, image->exposure);
  }
  VideoPoints result;
  const double started = platform::cpu_seconds();
  try {
    result.points =
        reconstruct_take(with_starts_by_sound(rig), spool.finish(), {.rate = stream.rate()},
                         [&](double share) { progress(std::lerp(kDecodingShare, 1, share)); });
  } catch (const std::invalid_argument& error) {
    throw formats::FileError(rig.cameras.front().source, error.what());
  }
  result.reconstruct_seconds = platform::cpu_seconds() - started;
  result.points.take.start.timecode = timecode_of_videos(rig, result.points);
  std::vector<std::string>& names = result.points.take.names;
  for (std::size_t column = 0; column < names.size(); ++column)
    names[column] = formats::unnamed_point(column);
  for (std::size_t camera = 0; camera < rig.cameras.size(); ++camera) {
    result.bad_images.push_back(stream.bad_images(camera));
  }
  return result;
}

}  // namespace sinew::pipeline
