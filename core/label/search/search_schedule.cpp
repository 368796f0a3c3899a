#include "core/label/search/search_schedule.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

// This many searches are narrow, and this many follow each other at once. Then the waits double.
constexpr double kNarrowSearches = 3;
constexpr double kPromptSearches = 6;
constexpr std::size_t kNarrowWidth = 100;
constexpr std::size_t kWideWidth = 400;
constexpr double kFirstWaitSeconds = 0.02;
constexpr double kMostDoublings = 6;
// Second opinions on an actor who is followed are less pressing.
constexpr double kFollowedDoublings = 3;
// Failures are forgotten at this rate a second while no search is wanted.
constexpr double kForgetting = 4;
// Strays are news when they exceed their recent peak by this share of the actor's markers.
constexpr double kNewsShare = 0.15;
constexpr double kPeakSeconds = 2;

}  // namespace

void SearchSchedule::pass(double seconds, bool wanted, double strays) {
  wanted_ = wanted;
  wait_s_ -= seconds;
  if (!wanted) failures_ = std::max(0.0, failures_ - kForgetting * seconds);
  if (strays > usual_strays_ + kNewsShare) {
    usual_strays_ = strays;
    failures_ = std::min(failures_, kNarrowSearches);
    wait_s_ = 0;
  }
  usual_strays_ += (strays - usual_strays_) * seconds / (seconds + kPeakSeconds);
}

void SearchSchedule::note_search(bool followed) {
  ++attempts_;
  failures_ = std::min(failures_ + 1, kPromptSearches + kMostDoublings);
  const double doublings = failures_ - kPromptSearches + (followed ? kFollowedDoublings : 0);
  if (doublings >= 0) wait_s_ = kFirstWaitSeconds * std::exp2(doublings);
}

std::size_t SearchSchedule::beam_width() const {
  return failures_ < kNarrowSearches ? kNarrowWidth : kWideWidth;
}

}  // namespace sinew::inline core
