#pragma once

#include "pipeline/batch/folder_jobs.hpp"
#include "pipeline/edit/run_edits.hpp"

namespace sinew::pipeline {

// How a recipe's retargeted motions are written.
struct ClipExport {
  // With {actor} in it, or else with each actor's name added if there are several.
  std::filesystem::path output;
  // The motion's, or else the take's, if it is empty.
  std::string clip_name;
  double tolerance_mm = 0;
  TravelOptions travel;
  bool mesh = true;
  // All actors and props in one file.
  bool together = false;
  // Contacts and marks, in either form.
  bool events = false;
  bool curves = false;
  // Else a file that is there is an error, before anything is written.
  bool replaces = true;
  // The take's sound and video, beside the first actor's file.
  bool media = true;
};

inline constexpr double kMostToleranceMm = 100;
inline constexpr double kHighestClipRate = 1000;

FolderRules clip_rules();

// "walk", for walk.c3d and for walk.edits.toml.
std::string source_name(const std::filesystem::path& take);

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
  // For a caller that has some of the work done already.
  std::function<RecipeResult(const Recipe&, const RecipeHooks&)> run = edits::run_source;
};

// Runs a recipe to kRetarget, logs its result, and writes a file for each actor.
JobResult export_clips(Recipe recipe, const ClipExport& settings, ExportHooks hooks = {});

}  // namespace sinew::pipeline
