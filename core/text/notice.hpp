#pragma once

#include <string>

namespace sinew::inline core {

enum class Severity : bool { kInfo, kWarning };

// Something that an operator should know. A stage gives it once when it begins, and once when it
// is over.
struct Notice {
  // For programs, as in "camera_stalled". A kind keeps its name for good.
  std::string kind;
  // The camera, actor, marker or prop that it is about.
  std::string subject;
  // For people: what happened, and what to do.
  std::string text;
  bool over = false;
  Severity severity = Severity::kWarning;
};

}  // namespace sinew::inline core
