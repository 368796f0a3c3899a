#include "core/time/timecode_clock.hpp"

#include <cmath>
#include <string>
#include <utility>

namespace sinew::inline core {
namespace {

constexpr double kTimecodeSilenceS = 0.5;
constexpr double kFirstTimecodeS = 3;
constexpr double kSteadyRunS = 1;
constexpr double kJumpNoticeS = 5;

bool agrees_with(const TimecodeFit& fit, double time_s, const Timecode& timecode) {
  return !fit.empty() && fit.at(time_s).counts_like(timecode) &&
         std::abs(fit.frames_ahead(time_s, timecode)) < 0.6;
}

}  // namespace

void TimecodeFit::add(double time_s, const Timecode& timecode) {
  if (empty()) kind_ = timecode;
  const double seconds = timecode.frames / timecode.rate;
  const double expected_s = empty() ? seconds : line_.at(time_s);
  line_.add(time_s, expected_s + std::remainder(seconds - expected_s, kind_.day_s()));
}

double TimecodeFit::frames_ahead(double time_s, const Timecode& timecode) const {
  return at(time_s).seconds_until(timecode.frames / timecode.rate) * kind_.rate;
}

Timecode TimecodeFit::at(double time_s) const {
  Timecode timecode{kind_.rate, kind_.drop_frame, line_.at(time_s) * kind_.rate, line_.pace()};
  timecode.frames = timecode.seconds_since_midnight() * kind_.rate;
  return timecode;
}

void TimecodeClock::observe(double time_s, const Timecode& timecode) {
  heard_s_ = time_s;
  if (agrees_with(fit_, time_s, timecode)) {
    fit_.add(time_s, timecode);
    rival_ = TimecodeFit(kMemoryS);
    return;
  }
  if (!agrees_with(rival_, time_s, timecode)) {
    rival_ = TimecodeFit(kMemoryS);
    rival_since_s_ = time_s;
  }
  rival_.add(time_s, timecode);
  const double run_s = time_s - rival_since_s_;
  // One or two damaged frames are no news, and no start either.
  if (run_s < 2.5 / timecode.rate) return;
  if (!fit_.empty()) tell_of_jump(time_s, timecode);
  if (fit_.empty() || (run_s >= kSteadyRunS && !is_held_))
    fit_ = std::exchange(rival_, TimecodeFit(kMemoryS));
}

void TimecodeClock::tell_of_jump(double time_s, const Timecode& timecode) {
  if (std::exchange(jumped_s_, time_s)) return;
  notices_.push_back({"timecode_jumped", "",
                      "the timecode jumped from " + fit_.at(time_s).text() + " to " +
                          timecode.text() +
                          (is_held_ ? "; the take goes on with the old count"
                                    : "; the new count is followed if it lasts")});
}

std::optional<Timecode> TimecodeClock::at(double time_s) const {
  return fit_.empty() ? std::nullopt : std::optional(fit_.at(time_s));
}

std::vector<Notice> TimecodeClock::take_notices(double now_s, bool is_expected) {
  if (!heard_s_) heard_s_ = now_s;
  const double silent_s = now_s - *heard_s_;
  const bool is_lost = fit_.empty() ? is_expected && (is_lost_ || silent_s > kFirstTimecodeS)
                                    : silent_s > kTimecodeSilenceS;
  if (std::exchange(is_lost_, is_lost) != is_lost) {
    std::string text = "no timecode comes, so the time of day stands in; check its cable and level";
    if (!fit_.empty()) {
      text = is_lost ? "the timecode was lost at " + fit_.at(*heard_s_).text() +
                           ", and is counted on at the pace that it had"
                     : "the timecode is there, at " + fit_.at(*heard_s_).text();
    }
    notices_.push_back({"timecode_lost", "", text, !is_lost});
  }
  if (jumped_s_ && now_s > *jumped_s_ + kJumpNoticeS) {
    jumped_s_.reset();
    notices_.push_back({"timecode_jumped", "", "the timecode no longer jumps", true});
  }
  return std::exchange(notices_, {});
}

}  // namespace sinew::inline core
