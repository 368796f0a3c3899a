#include <spdlog/spdlog.h>

#include "core/sound/onsets.hpp"
#include "formats/file.hpp"
#include "formats/media/sound_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "pipeline/edit/script.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr double kLongestTrackS = 3600;

// By the file's time.
std::vector<double> beats_of(const formats::Entry& sound, formats::SoundReader& file) {
  std::vector<double> beats;
  if (sound.has("bpm")) {
    const double period_s = 60 / sound.number("bpm", 10, 600);
    const double first_s = sound.number("first_beat", 0, kLongestTrackS, 0);
    while (first_s + period_s * beats.size() < file.seconds())
      beats.push_back(first_s + period_s * beats.size());
    return beats;
  }
  if (sound.has("first_beat")) sound.fail("first_beat", "`first_beat` goes with `bpm`");
  double rate = 8000;
  const std::vector<float> samples = file.read_mono(rate);
  return find_beats(samples, rate);
}

}  // namespace

void read_sound(const formats::Entry& top, Script& script) {
  if (!top.has("sound")) return;
  const formats::Entry sound = top.table("sound", {"file", "start", "bpm", "first_beat"});
  sound.needed("file");
  const std::vector<std::filesystem::path> paths = sound.files("file");
  if (paths.size() != 1) sound.fail("file", "an edit has one sound file");
  std::optional<formats::SoundReader> file;
  try {
    file.emplace(paths[0]);
  } catch (const formats::FileError& error) {
    sound.fail("file", error.what());
  }
  if (file->seconds() > kLongestTrackS) sound.fail("file", "a sound track lasts up to an hour");
  const double start_s = sound.number("start", -kLongestTrackS, kLongestTrackS, 0);
  script.media = {{"sound", paths[0], start_s, 1, file->seconds()}};
  script.inputs.insert(paths[0]);
  for (const double beat_s : beats_of(sound, *file)) {
    if (start_s + beat_s >= 0) script.beats.push_back(start_s + beat_s);
  }
  top.context().beats = script.beats;
  if (top.has("bullet_time")) {
    formats::warn_once(
        script.path.string() +
        ": the sound plays on through bullet time, so what follows that is off its beat");
  }
}

}  // namespace sinew::pipeline::edits
