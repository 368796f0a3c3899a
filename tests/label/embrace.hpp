#pragma once

#include "tests/label/show.hpp"

namespace sinew::test {

// Two actors who come together, embrace, turn half a circle as they do, and part. Each body hides
// the other's markers that it is close to.
Show embrace(std::string_view set, const ActorOptions& first, const ActorOptions& second);

}  // namespace sinew::test
