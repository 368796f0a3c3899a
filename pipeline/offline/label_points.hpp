#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/label/label_take.hpp"
#include "formats/marker_file.hpp"
#include "pipeline/body_model.hpp"
#include "pipeline/offline/verdict/findings.hpp"

namespace sinew::pipeline {

struct NamingOptions {
  // With none, whoever is in the take is found and fitted.
  std::span<const Actor> subjects;
  // Names each frame from the past alone, as a live session does.
  bool live = false;
  std::function<void(double)> progress = [](double /*share_done*/) {};
  std::shared_ptr<const BodyModel> body = load_body_model();
};

// Where an actor's marker names are from: a subject's file, a built-in set, or the motion.
enum class NameSource : std::uint8_t { kSaved, kRecognised, kLearned };
const char* name_of(NameSource source);

// Whose markers some points are.
struct NamedActor {
  Actor actor;
  NameSource source = NameSource::kSaved;
  // Empty unless it was recognised.
  std::string marker_set;
};

struct NamedPoints {
  // In the order of `labelled.actors`.
  std::vector<NamedActor> actors;
  // In the file's axes, with its lengths multiplied by `unit_factor`.
  LabelledTake labelled;
  double unit_factor = 1;
  // Of CPU time.
  double seconds = 0;
  std::vector<Finding> findings;

  // Of all the points in the take.
  double named_share() const;
};

// Names a file's points, whatever names they have, and logs who was found. Model outputs are left
// out. Throws FileError if no frame shows anyone; `path` is for messages.
NamedPoints name_points(formats::MarkerFile file, const std::filesystem::path& path,
                        const NamingOptions& options = {});

// Makes the take's lengths those of such a body, with a finding, if its unit is not believable.
// Returns the factor used.
double mend_unit(formats::MarkerFile& file, const std::vector<std::size_t>& columns,
                 const std::filesystem::path& path, const Skeleton& usual,
                 std::vector<Finding>& findings);

}  // namespace sinew::pipeline
