#include "pipeline/attach/line_up.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "core/sound/onsets.hpp"
#include "core/time/timecode_clock.hpp"
#include "formats/file.hpp"
#include "media/ltc_decoder.hpp"
#include "vision/sound/sound_offsets.hpp"

namespace sinew::pipeline {
namespace {

constexpr double kLongestHeardS = 3 * 3600;
// A track that has LTC has it by then.
constexpr double kLatestLtcS = 30;

// The readings of a recording's LTC. A recorder that was paused has several runs of them.
struct LtcRuns {
  struct Run {
    double first_s = 0;
    TimecodeFit fit;
  };

  std::vector<Run> runs;
  std::optional<int> channel;
};

LtcRuns read_ltc(const std::filesystem::path& recording, const media::RecordingFacts& facts) {
  LtcRuns ltc;
  if (!facts.sound) return ltc;
  media::LtcDecoder decoder(*facts.sound);
  double heard_s = 0;
  media::decode_sound(recording, *facts.sound, [&](std::span<const float> samples) {
    for (const auto& [timecode, own_s] : decoder.decode(samples)) {
      const double time_s = facts.sound_start_s + own_s;
      const auto goes_on = [&, timecode = timecode](const LtcRuns::Run& run) {
        return time_s < run.fit.last_s() + 5 &&
               std::abs(run.fit.frames_ahead(time_s, timecode)) < 0.6;
      };
      const auto run = std::ranges::find_if(ltc.runs, goes_on);
      (run != ltc.runs.end() ? *run : ltc.runs.emplace_back(time_s, TimecodeFit()))
          .fit.add(time_s, timecode);
      // Damaged frames begin runs that lead nowhere.
      std::erase_if(ltc.runs, [&](const LtcRuns::Run& one) {
        return one.fit.last_s() < std::min(one.first_s + 0.2, time_s - 1);
      });
    }
    heard_s += static_cast<double>(samples.size()) / facts.sound->channels / facts.sound->rate;
    return decoder.channel() || heard_s < kLatestLtcS;
  });
  ltc.channel = decoder.channel();
  return ltc;
}

class Aligner {
 public:
  Aligner(const TakeTimes& take, const std::filesystem::path& recording,
          const media::RecordingFacts& facts)
      : take_(take), recording_(recording), facts_(facts), ltc_(read_ltc(recording, facts)) {}

  std::optional<LinedUp> attempt(LineUpBy by) {
    std::optional<LinedUp> found;
    if (by == LineUpBy::kClap) {
      found = by_sound();
    } else if (!take_.start.timecode) {
      lacks("the take has no timecode");
    } else {
      found = by == LineUpBy::kLtc ? by_ltc() : by_timecode();
    }
    if (found) found->ltc_channel = ltc_.channel;
    return found;
  }

  std::vector<std::string> reasons;

 private:
  std::nullopt_t lacks(const std::string& reason) {
    if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
    return std::nullopt;
  }

  double overlap_s(double from_s, double to_s) const {
    return std::min(to_s, take_.seconds) - std::max(from_s, 0.0);
  }

  std::nullopt_t misses(const char* what, double from_s, double to_s) {
    const Timecode& start = *take_.start.timecode;
    return lacks(fmt::format("its {} runs from {} to {}, and the take from {} to {}", what,
                             start.after(from_s).text(), start.after(to_s).text(), start.text(),
                             start.after(take_.seconds).text()));
  }

  std::optional<LinedUp> by_ltc() {
    if (ltc_.runs.empty()) return lacks("no track of it has LTC");
    const Timecode& start = *take_.start.timecode;
    const auto take_time = [&](const LtcRuns::Run& run, double time_s) {
      return start.seconds_until(run.fit.at(time_s).seconds_since_midnight());
    };
    const auto shared_s = [&](const LtcRuns::Run& run) {
      return overlap_s(take_time(run, run.first_s - 1), take_time(run, run.fit.last_s()));
    };
    const LtcRuns::Run& best = *std::ranges::max_element(ltc_.runs, {}, shared_s);
    if (shared_s(best) <= 0)
      return misses("LTC", take_time(best, best.first_s), take_time(best, best.fit.last_s()));
    return LinedUp{take_time(best, 0), best.fit.at(0).pace / start.pace,
                   fmt::format("by the LTC on channel {}", *ltc_.channel + 1)};
  }

  std::optional<LinedUp> by_timecode() {
    if (!facts_.seconds_since_midnight) return lacks("it states no timecode");
    const Timecode& start = *take_.start.timecode;
    const double start_s = start.seconds_until(*facts_.seconds_since_midnight);
    if (overlap_s(start_s, start_s + facts_.seconds) <= 0)
      return misses("timecode", start_s, start_s + facts_.seconds);
    return LinedUp{start_s, 1 / start.pace, "by its timecode"};
  }

  std::optional<LinedUp> by_sound() {
    const vision::SoundTrack heard =
        vision::read_sound_track(recording_, kLongestHeardS, ltc_.channel);
    if (heard.samples.empty()) return lacks("it has no sound to go by");
    for (const formats::Medium& own : take_.media) {
      if (own.is_video()) continue;
      if (const auto later_s =
              second_after_first(vision::read_sound_track(own.file, kLongestHeardS), heard))
        return LinedUp{own.start_s + own.pace * *later_s, 1, "by what it shares with " + own.name};
      lacks("it does not sound like the take's " + own.name);
    }
    if (!take_.clap_s)
      return lacks("the take has no mark named clap, and no --clap FRAME is given");
    const std::optional<double> clap_s = find_clap(heard.samples, vision::kSoundHz);
    if (!clap_s) return lacks("no one clap stands out in it");
    return LinedUp{*take_.clap_s - *clap_s - heard.start_s, 1,
                   fmt::format("by the clap {:.3f} s into it", *clap_s + heard.start_s)};
  }

  const TakeTimes& take_;
  const std::filesystem::path& recording_;
  const media::RecordingFacts& facts_;
  LtcRuns ltc_;
};

}  // namespace

LinedUp line_up(const TakeTimes& take, const std::filesystem::path& recording,
                const media::RecordingFacts& facts, LineUpBy by) {
  using enum LineUpBy;
  const bool is_unlocked = take.start.timecode && take.start.timecode->is_time_of_day;
  std::vector ways =
      is_unlocked ? std::vector{kClap, kLtc, kTimecode} : std::vector{kLtc, kTimecode, kClap};
  if (by != kAny) ways = {by};
  Aligner aligner(take, recording, facts);
  for (const LineUpBy way : ways) {
    const std::optional<LinedUp> found = aligner.attempt(way);
    if (!found) continue;
    if (is_unlocked && way != kClap) {
      spdlog::warn(
          "{}: the take has only its server's time of day, so this is off by as much as that "
          "clock was; --by clap is surer",
          recording.string());
    }
    return *found;
  }
  throw formats::FileError(
      recording, fmt::format("it cannot be lined up with {}: {}; --at SECONDS places it by hand",
                             take.path.filename().string(), fmt::join(aligner.reasons, "; ")));
}

}  // namespace sinew::pipeline
