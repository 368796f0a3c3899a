#include "pipeline/offline/verdict/findings.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <map>

namespace sinew::pipeline {
namespace {

constexpr std::size_t kMostFaultWarnings = 5;

struct FindingWords {
  const char* name;
  const char* remedy;
};

constexpr const char* kCheckBones =
    "check each marker's bone in what `sinew subject` writes, correct it, and fit again with "
    "--from";

// In the order of FindingKind.
constexpr auto kFindingWords = std::to_array<FindingWords>({
    {"unsure_repair",
     "look at these frames in the viewer; a correction keeps or undoes the repair"},
    {"undecided_repair",
     "look at these frames in the viewer, and fill or delete them by a correction"},
    {"marker_fault", "put the marker back before the next take; this one is solved without it"},
    {"relabelled", "nothing for this result; `sinew clean` mends the names in the take itself"},
    {"actor_lost", "cut these frames with --range, or label the take again"},
    {"poor_fit",
     "solve with --clean, which undoes swaps; if that does not help, check the labels here"},
    {"stray_marker", "solve with --clean, or delete the marker in these frames by a correction"},
    {"segment_unseen", "solve with --clean, which fills gaps"},
    {"pop", "solve with --clean; if it stays, look for a swap or a gap in these frames"},
    {"not_measured", "put markers there if it should move"},
    {"unused_markers",
     "if they are on the body, check their labels, or give their set with --marker-set"},
    {"hard_to_find", kCheckBones},
    {"unsure_up", "state the up axis with --up"},
    {"other_subject",
     "check that it is the same subject with the markers in the same places, or leave out "
     "--subject"},
    {"unusual_size", "if the file states the wrong unit, mend it with `sinew convert --from-unit`"},
    {"proportions", kCheckBones},
    {"posture", kCheckBones},
    {"names_disagree", "check those markers' labels; they are solved where they move"},
    {"sides_crossed",
     "nothing, as they are solved on the side where they are; `sinew clean` renames them"},
    {"mirrored",
     "if one of the file's axes is reversed, give --mirror; if the labels are, nothing"},
    {"tilted_floor",
     "nothing for a character, whose floor is level; if it was no ramp, set the floor again with "
     "`sinew calibrate floor`"},
    {"unit_changed", "state the right unit with `sinew convert --from-unit`"},
    {"unnamed_points", "give every subject with --subject and every prop with --prop"},
    {"no_body",
     "check the labels and the unit; for an animal or another skeleton, give --template"},
    {"camera_bumped", "keep the new pose with --mended-rig, or calibrate again"},
    {"camera_timing", "check that the camera recorded the whole take without losing images"},
    {"camera_unused",
     "check the camera's aim and exposure, the order of the videos, and the calibration"},
    {"poor_calibration", "check the order of the videos, and calibrate again"},
    {"no_points", "check the order of the videos, that they show markers, and the calibration"},
    {"markers_lost",
     "add cameras or light, use markers that stand out more, or check the calibration"},
    {"ghost_points", "mask what shines with `sinew mask`, and check the calibration"},
    {"camera_glare", "mask it with `sinew mask`, or lower the camera's exposure"},
    {"motion_blur", "shorten the camera's exposure, and add light"},
    {"rolling_shutter", "nothing for this take; --mended-rig keeps the readout for live capture"},
    {"lenses_refined", "keep them with --mended-rig, or calibrate the lenses again"},
    {"camera_offset",
     "give each camera's start as `offset_s` in the rig, or begin takes with a clap"},
    {"edit_shortfall", "look at these frames in the viewer, and ease the edit that causes it"},
});
static_assert(kFindingWords.size() == static_cast<std::size_t>(FindingKind::kEditShortfall) + 1);

void log_whole(const Finding& finding) {
  const bool is_news = finding.doubts || finding.kind == FindingKind::kUnitChanged;
  spdlog::log(is_news ? spdlog::level::warn : spdlog::level::info, "{}{}{}{}",
              finding.actor.empty() ? "" : finding.actor + ": ", finding.text,
              finding.doubts ? "; " : "", finding.doubts ? remedy_for(finding.kind) : "");
}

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

const char* name_of(FindingKind kind) {
  return kFindingWords.at(static_cast<std::size_t>(kind)).name;
}

const char* remedy_for(FindingKind kind) {
  return kFindingWords.at(static_cast<std::size_t>(kind)).remedy;
}

Finding doubt(FindingKind kind, std::string actor, std::string text,
              std::vector<std::string> markers) {
  return {kind, std::move(actor), std::move(markers), 0, 0, std::move(text), true};
}

Finding remark(FindingKind kind, std::string actor, std::string text,
               std::vector<std::string> markers) {
  return {kind, std::move(actor), std::move(markers), 0, 0, std::move(text), false};
}

const char* verdict_on(std::span<const Finding> findings) {
  return std::ranges::any_of(findings, &Finding::doubts) ? "doubtful" : "good";
}

void log_findings(std::span<const Finding> findings) {
  struct OfActor {
    std::vector<Finding> faults, others;
  };
  std::vector<Finding> undecided;
  std::map<std::string, OfActor> actors;
  for (const Finding& finding : findings) {
    if (finding.frame_count == 0) {
      log_whole(finding);
    } else if (finding.kind == FindingKind::kUndecidedRepair) {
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
