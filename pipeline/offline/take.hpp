#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/body/actor.hpp"
#include "core/fit/point_names.hpp"
#include "core/fit/skin_fit.hpp"
#include "core/math/up_axis.hpp"
#include "core/props/prop.hpp"
#include "formats/corrections/take_setup.hpp"
#include "formats/marker_file.hpp"
#include "formats/media/media_list.hpp"
#include "pipeline/body_model.hpp"
#include "pipeline/offline/label_points.hpp"
#include "pipeline/offline/verdict/findings.hpp"

namespace sinew::pipeline {

inline constexpr std::ptrdiff_t kFewestBodyMarkers = 12;

// One actor in a take, ready to be solved.
struct Performance {
  Actor actor;
  // In the actor's order, in metres, with +Y up.
  MarkerTake markers;
  // For each of the actor's markers, its column in the file, if it has one.
  std::vector<std::optional<std::size_t>> columns;
  // The built-in set whose names were followed, if the actor was fitted by one.
  std::string marker_set;
  // CPU time of the fit; 0 for a saved actor.
  double fit_seconds = 0;
  // The mean distance from the markers to the actor, in some of the frames.
  double fit_residual_m = 0;
  // Only if the file had no names.
  std::optional<NameSource> names_source;
  // Only if it was fitted.
  std::vector<OpenJoint> open_joints;
};

// A take, and all that is known of it. Reading gives the first two and the media; each step below
// adds its own.
struct Take {
  // For messages, and for the files beside it.
  std::filesystem::path path;
  // In its own axes and unit. find_subjects() takes the samples.
  formats::MarkerFile file;

  // Only if the file had no names. The labelled points themselves are the file's.
  std::optional<NamedPoints> labelling;

  std::vector<Performance> performances;
  // With +Y up.
  std::vector<PropPerformance> props;
  // With +Y up: for each frame, the points without a name. Empty if there are none.
  std::vector<std::vector<Vec3>> strays;
  // The file's axis that became +Y, and the factor on its lengths if its unit was not believable.
  UpAxis up = UpAxis::kPlusY;
  double unit_factor = 1;
  std::vector<LeftOut> left_out;
  // Of labelling it and of finding its subjects.
  std::vector<Finding> findings;
  // Timed from its first frame.
  std::vector<formats::Medium> media;
};

struct TakeOptions {
  // Saved actors. With none, each actor is fitted to the take itself.
  std::vector<Actor> subjects;
  // Besides those that the take was recorded with.
  std::vector<Prop> props;
  // Keep only the saved actors' choice of markers and bones, and fit the rest to this take.
  bool refit = false;
  // The one actor wanted; empty for all.
  std::string actor;
  // Found from the markers if not given.
  std::optional<UpAxis> up;
  // Whether load_take() labels points without names, or refuses them.
  bool label = true;
  // Each frame's names come from the past alone.
  bool live = false;
  // Hears the share of the labelling that is done.
  std::function<void(double)> progress = [](double /*share_done*/) {};
  std::shared_ptr<const BodyModel> body = load_body_model();
  // Markers that a person has put on other bones than the fit does.
  std::vector<formats::MarkerBone> marker_bones;
};

// Whether enough of its points have names, and keep them, to be solved without labelling.
bool is_labelled(const MarkerTake& take);
// Whether its points must be labelled before they can be repaired. A few named markers among many
// without names need not be.
bool needs_labels(const MarkerTake& take);

// All of these throw FileError.

Take read_take(const std::filesystem::path& path);

// Replaces the file's points by named ones, whatever names they had: each actor's, then those that
// are nobody's, then each prop's.
void label_points(Take& take, const TakeOptions& options = {});

// Finds the actors of a labelled take, at least one, and its props.
void find_subjects(Take& take, const TakeOptions& options = {});

// Those three in turn, with no repairs.
Take load_take(const std::filesystem::path& path, const TakeOptions& options = {});
Take load_take(formats::MarkerFile file, const std::filesystem::path& path,
               const TakeOptions& options = {});

}  // namespace sinew::pipeline
