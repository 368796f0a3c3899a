#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/fit/discovery.hpp"
#include "core/fit/point_names.hpp"
#include "core/fit/skin_fit.hpp"
#include "core/math/for_each.hpp"
#include "core/math/up_axis.hpp"

namespace sinew::inline core {

struct FitOptions {
  // The frames to fit on. With none, this many are chosen; fewer than 40 give a fit on rigid skin.
  std::vector<std::size_t> frames;
  std::size_t sample_count = 90;
  // A marker is not on the body if it stands this far off the skin, or wanders this far on its
  // bone.
  double highest_marker_m = 0.15;
  double loosest_marker_m = 0.04;
  // Mean residuals: below the first, no better fit is looked for; above the second, it is no body.
  double good_residual_m = 0.007;
  double worst_residual_m = 0.025;
  ForEach for_each = one_by_one;
};

struct FittedActor {
  Actor actor;
  // The set whose names were followed; empty if the body was found from the markers' motion.
  std::string marker_set;
  UpAxis up = UpAxis::kPlusY;
  double mean_residual_m = 0;
  // The body was found without names, and lies loosely in the markers.
  bool doubtful = false;
  // Markers that turned out not to be on the body.
  std::vector<LeftOut> left_out;
  std::vector<OpenJoint> open_joints;
  // An axis that is nearly as likely to be up.
  std::optional<UpAxis> rival_up;
};

// Fits an actor to one subject's labelled markers, given in metres and in any axes. They may be on
// any part of the body. Names are evidence, which the markers' motion can overrule: those of
// `known_sets`, and any that the template `usual` can read. Where they say too little, the template
// is laid into the markers. `up` is found if not given. Throws std::runtime_error, with the reason,
// if the markers are on no such body.
FittedActor fit_actor(const Skeleton& usual, const MarkerTake& take,
                      std::span<const MarkerSet> known_sets,
                      std::optional<UpAxis> up = std::nullopt, const FitOptions& options = {});

// As fit_actor(), from a start that is trusted. The columns that it lacks go to the bones that they
// move with. `samples` are the frames of `take` to fit on.
FittedActor fit_actor_from(PartialFit start, const MarkerTake& samples, const MarkerTake& take);

// Fits again with the markers, and the bone for each, that a person has chosen in `corrected`.
// Their offsets are found anew.
FittedActor refit_actor(const MarkerTake& take, const Actor& corrected,
                        std::optional<UpAxis> up = std::nullopt, const FitOptions& options = {});

// The names that are none of a saved actor's markers.
std::vector<LeftOut> not_worn(const Actor& saved, const std::vector<std::string>& names);

}  // namespace sinew::inline core
