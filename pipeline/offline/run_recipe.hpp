#pragma once

#include "pipeline/offline/clean_take.hpp"
#include "pipeline/offline/recipe.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/verdict/findings.hpp"
#include "pipeline/offline/verdict/quality.hpp"

namespace sinew::pipeline {

struct ActorResult {
  std::string name;
  SolvedTake solved;
  Quality quality;
  // What was retargeted, without its frames.
  SourceMotion source;
  std::shared_ptr<const formats::CharacterFile> character;
  RetargetedTake retargeted;
  // Whether any were baked.
  bool has_springs = false;
  // What its corrections say of its contacts.
  std::vector<ContactEdit> contact_edits;
};

struct RecipeResult {
  // A finished motion makes one actor, named after its file, with no markers.
  Take take;
  std::optional<CleanedTake> cleaning;
  double cleaning_seconds = 0;
  // From kSolve on, one for each of the take's performances.
  std::vector<ActorResult> actors;
  // Of a solved take.
  Ground ground;
  std::vector<Finding> findings;
  // Since the actors' first frame.
  std::vector<Mark> marks;
  // Only if steps are kept: every column of the file, before and after cleaning.
  MarkerTake measured, cleaned;
};

// How a caller takes part in a run. None of it changes the numbers.
struct RecipeHooks {
  // Hears what is being done, as in "solving", and the share of it that is done.
  std::function<void(const char* task, double share)> progress = [](const char*, double) {};
  // Hears of the actors and props before any is solved. False ends the run there.
  std::function<bool(const Take&)> on_subjects = [](const Take&) { return true; };
  // In place of reading each character's file.
  std::function<std::shared_ptr<const formats::CharacterFile>(const std::string& name)> character;
  // An earlier result of prepare_take(), so that a viewer labels a take once.
  const Take* prepared = nullptr;
  // Keep what each step gave, which a later one would otherwise use up.
  bool keeps_steps = false;
  // An earlier result that kept its steps, of a recipe that differs only from kRetarget on.
  const RecipeResult* solved = nullptr;
  // Hears of the whole file once it is labelled and cleaned.
  std::function<void(const formats::MarkerFile&)> on_cleaned = [](const formats::MarkerFile&) {};
};

// The first part of run_recipe(): reads a marker take, and labels it if need be.
Take prepare_take(const Recipe& recipe, const RecipeHooks& hooks = {});

// The offline workflow. Throws FileError or WrongSettings.
RecipeResult run_recipe(const Recipe& recipe, const RecipeHooks& hooks = {});

}  // namespace sinew::pipeline
