#include "bench/quality/figures.hpp"
#include "bench/quality/repairs.hpp"
#include "formats/marker_sets.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "sim/point_cloud.hpp"
#include "sim/skinned_performer.hpp"

namespace sinew {
namespace {

void add_joint_errors(const std::string& name, const Motion& truth, const Motion& solved,
                      Figures& figures) {
  for (std::size_t f = 0; f < truth.frames.size(); ++f) {
    const std::vector<Placement> real = forward_kinematics(truth.skeleton, truth.frames[f].pose);
    const std::vector<Placement> found = forward_kinematics(solved.skeleton, solved.frames[f].pose);
    for (const std::string side : {"Left", "Right"}) {
      for (const char* joint : {"UpLeg", "Leg", "Foot", "Arm", "ForeArm", "Hand"}) {
        figures.add_error(name, 1000 * (real[truth.skeleton.index_of(side + joint)].position -
                                        found[solved.skeleton.index_of(side + joint)].position)
                                           .norm());
      }
    }
  }
}

}  // namespace

void measure_simulations(Figures& figures) {
  for (const char* set : {"CMU", "Vicon 53"}) {
    figures.begin_case(set);
    const SkinnedTake take = perform_under_skin(without_aliases(built_in_marker_set(set)));
    const Performance fitted =
        load_take({.take = take.markers, .up = UpAxis::kPlusY}, "skin.c3d").performances.at(0);
    for (const bool live : {false, true}) {
      add_joint_errors(live ? "skin.live_joint_mm" : "skin.joint_mm", take.truth,
                       solve_take(fitted.actor, fitted.markers, {.live = live}).motion, figures);
    }
    measure_labelling("skin", fitted.actor, fitted.markers, figures);
    measure_cleaning("skin", fitted.markers, figures);
  }
}

}  // namespace sinew
