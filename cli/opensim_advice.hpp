#pragma once

#include <spdlog/spdlog.h>

#include "cli/take_options.hpp"
#include "formats/file.hpp"

namespace sinew::cli {

// A MOT has Y up, as OpenSim needs. The markers of a take with another axis up must be turned too.
inline void advise_on_opensim_axes(const TakeCall& call, const Take& take) {
  if (extension_of(call.output) != ".mot" || take.up == UpAxis::kPlusY) return;
  spdlog::info(
      "the MOT has +Y up; `sinew convert {} OUT.trc --from-up={} --up Y` gives markers "
      "in its axes",
      call.take.string(), to_string(take.up));
}

}  // namespace sinew::cli
