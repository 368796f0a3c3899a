#pragma once

#include "core/label/cast_member.hpp"

namespace sinew::inline core {

// Now and then tries a followed body that fits only loosely as each other actor, and hands it to
// one whom it keeps fitting much better. Actors of one build are never exchanged.
class IdentityCheck {
 public:
  // Tries one pair at most.
  void run(CastList& cast, SharedFrame& frame);

 private:
  struct Check {
    double wait_s = 0;
    std::size_t rival = 0;
    int strikes = 0;
  };

  std::vector<Check> checks_;
};

}  // namespace sinew::inline core
