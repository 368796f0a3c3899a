#pragma once

#include <cstddef>

namespace sinew::inline core {

// When to search for one actor. Searches that fail come ever more seldom, so an absent actor costs
// little, until more points turn up, as they do when someone walks in.
class SearchSchedule {
 public:
  // `wanted` says whether a search could find anything. `strays` is the number of points without a
  // name, over the actor's markers.
  void pass(double seconds, bool wanted, double strays);
  void note_search(bool followed);

  bool due() const { return wanted_ && wait_s_ <= 0; }
  double failures() const { return failures_; }
  std::size_t attempts() const { return attempts_; }
  std::size_t beam_width() const;

 private:
  bool wanted_ = false;
  double wait_s_ = 0;
  double failures_ = 0;
  double usual_strays_ = 0;
  std::size_t attempts_ = 0;
};

}  // namespace sinew::inline core
