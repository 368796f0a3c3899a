#include "pipeline/offline/findings.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>

namespace sinew::pipeline {
namespace {

constexpr std::size_t kMostFaultWarnings = 5;

void log_longest(const std::vector<Finding>& findings, const char* command, const char* others) {
  if (findings.empty()) return;
  const Finding& longest = *std::ranges::max_element(findings, {}, &Finding::frame_count);
  spdlog::warn("{} frames {} to {}: {}{}",
               longest.actor.empty() ? longest.markers.at(0) + "," : longest.actor + ":",
               longest.first_frame,
               longest.first_frame + static_cast<std::int64_t>(longest.frame_count) - 1,
               longest.text,
               findings.size() > 1 ? fmt::format("; the report of `sinew {}` lists {} more {}",
                                                 command, findings.size() - 1, others)
                                   : "");
}

void log_faults(const std::vector<Finding>& faults) {
  for (std::size_t i = 0; i < std::min(faults.size(), kMostFaultWarnings); ++i)
    spdlog::warn("{}: from frame {}, {}", faults[i].actor, faults[i].first_frame, faults[i].text);
  if (faults.size() > kMostFaultWarnings) {
    spdlog::warn("{}: the report of `sinew solve` lists {} more faults of markers", faults[0].actor,
                 faults.size() - kMostFaultWarnings);
  }
}

}  // namespace

void log_findings(std::span<const Finding> findings) {
  struct OfActor {
    std::vector<Finding> faults, others;
  };
  std::vector<Finding> undecided;
  std::map<std::string, OfActor> actors;
  for (const Finding& finding : findings) {
    if (finding.kind == FindingKind::kUndecidedRepair) {
      undecided.push_back(finding);
    } else if (finding.kind == FindingKind::kMarkerFault) {
      actors[finding.actor].faults.push_back(finding);
    } else if (finding.kind != FindingKind::kUnsureRepair) {
      actors[finding.actor].others.push_back(finding);
    }
  }
  log_longest(undecided, "clean", "that are left as they were");
  for (const auto& [name, own] : actors) {
    log_faults(own.faults);
    log_longest(own.others, "solve", "places to look at");
  }
}

}  // namespace sinew::pipeline
