#pragma once

#include "pipeline/batch/folder_jobs.hpp"

namespace sinew::pipeline {

// How a recipe's retargeted motions are written.
struct ClipExport {
  // With {actor} in it, or else with each actor's name added if there are several.
  std::filesystem::path output;
  // The motion's, or else the take's, if it is empty.
  std::string clip_name;
  double tolerance_mm = 0;
  Travel travel = Travel::kOnHips;
  bool mesh = true;
  // All actors and props in one file.
  bool together = false;
};

inline constexpr double kMostToleranceMm = 100;
inline constexpr double kHighestClipRate = 1000;

FolderRules clip_rules();

struct WrittenClip {
  std::filesystem::path path;
  // Nothing for BVH.
  std::optional<KeySummary> keys;
};

struct ExportHooks {
  RecipeHooks recipe;
  // Only read the take, and give the names of the files that would be written.
  bool only_lists = false;
  std::function<void(std::span<const Finding>)> judged = [](std::span<const Finding>) {};
  // Each hears of one actor. Writing uses up its motion.
  std::function<void(const ActorResult&)> before_writing = [](const ActorResult&) {};
  std::function<void(const WrittenClip&)> written = [](const WrittenClip&) {};
};

// Runs a recipe to kRetarget, logs its result, and writes a file for each actor.
JobResult export_clips(const Recipe& recipe, const ClipExport& settings, ExportHooks hooks = {});

}  // namespace sinew::pipeline
