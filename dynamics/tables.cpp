#include <fmt/format.h>

#include "core/body/skeleton_template.hpp"
#include "dynamics/analysis.hpp"
#include "formats/file.hpp"
#include "formats/tables/joint_angles.hpp"
#include "formats/text/words.hpp"

namespace sinew::dynamics {
namespace {

// Calls `cell(stem, ending, value)` for each column after the time. What is not known is NaN.
template <class Cell>
void each_dynamics_cell(const DynamicsAnalysis& analysis, const Skeleton& skeleton, std::size_t f,
                        Cell cell) {
  const DynamicsFrame& frame = analysis.frames[f];
  const auto cells = [&](const std::string& stem, const Vec3& vector) {
    for (int axis = 0; axis < 3; ++axis)
      cell(stem, std::string_view("xyz").substr(axis, 1), vector[axis]);
  };
  cells("com_", frame.centre_of_mass);
  cells("marker_force_", frame.needed_force);
  cells("plate_force_", frame.plate_force.value_or(Vec3::Constant(NAN)));
  const auto of_leg = [&](std::size_t leg, std::string_view what) {
    return fmt::format("{}_{}", analysis.leg_names[leg], what);
  };
  for (std::size_t leg = 0; leg < frame.feet.size(); ++leg) {
    const FootLoad& foot = frame.feet[leg];
    cells(of_leg(leg, "ground_force_v"), foot.reaction.force);
    cells(of_leg(leg, "ground_force_p"), foot.point);
    cells(of_leg(leg, "ground_torque_"), foot.reaction.moment_about(foot.point));
    cell(of_leg(leg, "measured"), "", foot.measured ? 1 : 0);
  }
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    if (role_of(skeleton, j) != SegmentRole::kToes)
      cells(skeleton[j].name + "_torque_", frame.torques[j]);
  }
  cells("residual_force_", frame.residual_force);
  cells("residual_torque_", frame.residual_torque);
  for (std::size_t leg = 0; leg < analysis.legs.size(); ++leg) {
    for (std::size_t m = 0; m < kLegMuscles.size(); ++m) {
      cell(of_leg(leg, kLegMuscles.at(m)), "", analysis.legs[leg][f].activations.at(m));
    }
  }
  const auto has_frame = [&](const FrameRange& range) { return range.overlaps({f, f + 1}); };
  cell("borne_by_feet", "", std::ranges::any_of(analysis.unexplained, has_frame) ? 0 : 1);
}

}  // namespace

void write_dynamics(const std::filesystem::path& path, const DynamicsAnalysis& analysis,
                    const Motion& motion) {
  const bool is_mot = formats::extension_of(path) == ".mot";
  const char gap = is_mot ? '\t' : ',';
  std::string row = is_mot ? "time" : "frame,time";
  std::size_t columns = 1;
  each_dynamics_cell(analysis, motion.skeleton, 0,
                     [&](const std::string& stem, std::string_view ending, double /*value*/) {
                       row += fmt::format("{}{}{}", gap, stem, ending);
                       ++columns;
                     });
  formats::OutputFile file(path);
  if (is_mot) {
    // OpenSim's tools stop reading a file of version 1 at its first NaN.
    file.write(
        fmt::format("dynamics\nversion=2\nnRows={}\nnColumns={}\ninDegrees=no\n{}endheader\n",
                    analysis.frames.size(), columns, formats::mot_timecode_line(motion)));
  }
  file.write(row + '\n');
  for (std::size_t f = 0; f < analysis.frames.size(); ++f) {
    row = is_mot ? "" : fmt::format("{},", motion.start.number(f));
    // As in a TRC of the same take, so that OpenSim can pair the two.
    formats::append_number(
        row, motion.start.seconds(motion.rate) + static_cast<double>(f) / motion.rate, 8);
    each_dynamics_cell(analysis, motion.skeleton, f,
                       [&](const std::string& stem, std::string_view /*ending*/, double value) {
                         row += gap;
                         if (analysis.frames[f].tracked && std::isfinite(value)) {
                           formats::append_number(row, value, 4);
                         } else if (is_mot) {
                           // OpenSim fits one spline to each load, which one NaN would spoil.
                           row += stem.find("_ground_") == std::string::npos ? "NaN" : "0";
                         }
                       });
    file.write(row + '\n');
  }
  file.commit();
}

}  // namespace sinew::dynamics
