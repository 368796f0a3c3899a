#pragma once

#include <deque>
#include <optional>

namespace sinew::inline core {

// Maps a sender's clock to ours. A message can only be delayed, so the earliest arrivals show the
// offset and the drift: they lie on a line under all others. What the quickest takes stays unknown.
class ArrivalClock {
 public:
  struct Reading {
    // When it would have arrived at the earliest.
    double time_s = 0;
    // How much earlier than all before it; infinite for the first.
    double early_s = 0;
  };

  Reading observe(double sent_s, double arrived_s);

 private:
  struct Lag {
    double sent_s = 0;
    double lag_s = 0;
  };

  void fit_line();

  // The least of each second.
  std::deque<Lag> least_;
  Lag anchor_;
  double drift_ = 0;
  double last_sent_s_ = 0;
  double last_timely_s_ = 0;
};

}  // namespace sinew::inline core
