#include "formats/tables/joint_angles.hpp"

#include <fmt/format.h>

#include "core/math/rotation.hpp"
#include "formats/bvh.hpp"
#include "formats/file.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace {

// Up to three columns: the angles about Z, X and Y of a chain of joints.
struct AngleColumns {
  std::vector<JointIndex> chain;
  std::vector<std::string> titles;
  Vec3 signs = Vec3::Ones();
  // The chain's rotation is taken between these.
  Quat before = Quat::Identity();
  Quat after = Quat::Identity();
};

void write_angle_rows(const std::filesystem::path& path, const std::string& head,
                      const Motion& motion, const std::vector<AngleColumns>& columns,
                      const Quat& file_from_world, char separator) {
  OutputFile output(path);
  std::string row = head;
  for (const AngleColumns& each : columns) {
    for (const std::string& title : each.titles) row += separator + title;
  }
  output.write(row + '\n');
  std::vector<Vec3> angles(columns.size(), Vec3::Zero());
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    const Pose& pose = motion.frames[f].pose;
    row.clear();
    append_number(row, f / motion.rate, 8);
    for (const double value : Vec3(file_from_world * pose.root_position))
      append_number(row += separator, value, 6);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      Quat turn = file_from_world * columns[c].before;
      for (const JointIndex joint : columns[c].chain) turn *= pose.rotations[joint];
      angles[c] = zxy_angles(turn * columns[c].after * file_from_world.conjugate(), angles[c]);
      for (std::size_t i = 0; i < columns[c].titles.size(); ++i) {
        append_number(row += separator, columns[c].signs[i] * degrees(angles[c][i]), 4);
      }
    }
    output.write(row + '\n');
  }
  output.commit();
}

void write_angles_csv(const std::filesystem::path& path, const Motion& motion) {
  std::vector<AngleColumns> columns;
  for (JointIndex joint = 0; joint < motion.skeleton.size(); ++joint) {
    const auto title = [&](char axis) {
      return csv_cell(fmt::format("{}_{}_deg", motion.skeleton[joint].name, axis));
    };
    columns.push_back({{joint}, {title('z'), title('x'), title('y')}});
  }
  write_angle_rows(path, "time_s,root_x_m,root_y_m,root_z_m", motion, columns, Quat::Identity(),
                   ',');
}

std::vector<AngleColumns> opensim_columns(const Skeleton& skeleton) {
  std::vector<AngleColumns> columns{
      {{skeleton.index_of("Hips")}, {"pelvis_tilt", "pelvis_list", "pelvis_rotation"}},
      {{skeleton.index_of("Spine"), skeleton.index_of("Spine1")},
       {"lumbar_extension", "lumbar_bending", "lumbar_rotation"}}};
  for (const std::size_t side : {1, 0}) {
    const auto joint = [&](const char* part) { return skeleton.index_of(sided(side, part)); };
    const auto title = [&](const char* name) {
      return std::string(name) + (side == 0 ? "_l" : "_r");
    };
    const double inward = side == 0 ? -1 : 1;
    if (skeleton[joint("Leg")].offset.normalized().y() > -0.99 ||
        inward * skeleton[joint("ForeArm")].offset.normalized().x() > -0.99) {
      throw std::invalid_argument("it does not rest in a T-pose facing +Z");
    }
    // OpenSim's arms hang at rest.
    const Quat raised = about(Vec3::UnitZ(), -inward * kPi / 2);
    const Quat still = Quat::Identity();
    const Vec3 mirrored(1, inward, inward);
    columns.insert(
        columns.end(),
        {{{joint("UpLeg")},
          {title("hip_flexion"), title("hip_adduction"), title("hip_rotation")},
          mirrored},
         {{joint("Leg")}, {title("knee_angle")}, -Vec3::Ones()},
         {{joint("Foot")}, {title("ankle_angle"), title("subtalar_angle")}, mirrored},
         {{joint("Shoulder"), joint("Arm")},
          {title("arm_flex"), title("arm_add"), title("arm_rot")},
          mirrored,
          still,
          raised},
         {{joint("ForeArm")}, {title("elbow_flex")}, Vec3::Ones(), raised.conjugate(), raised}});
  }
  return columns;
}

void write_mot(const std::filesystem::path& path, const Motion& motion) {
  std::vector<AngleColumns> columns;
  try {
    columns = opensim_columns(motion.skeleton);
  } catch (const std::invalid_argument& error) {
    throw FileError(path,
                    std::string("MOT needs a motion from `sinew solve`, but ") + error.what());
  }
  std::size_t count = 4;
  for (const AngleColumns& each : columns) count += each.titles.size();
  const std::string head = fmt::format(
      "Coordinates\nversion=1\nnRows={}\nnColumns={}\ninDegrees=yes\nendheader\ntime\tpelvis_"
      "tx\tpelvis_ty\tpelvis_tz",
      motion.frames.size(), count);
  // There X is forward, and Z to the right.
  write_angle_rows(path, head, motion, columns, about(Vec3::UnitY(), kPi / 2), '\t');
}

}  // namespace

bool is_motion_output(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".bvh" || extension == ".csv" || extension == ".mot";
}

void write_motion(const std::filesystem::path& path, const Motion& motion) {
  const std::string extension = extension_of(path);
  if (!is_motion_output(path)) throw FileError(path, "a motion is written as .bvh, .csv or .mot");
  if (extension == ".bvh") write_bvh(path, motion);
  if (extension == ".csv") write_angles_csv(path, motion);
  if (extension == ".mot") write_mot(path, motion);
}

}  // namespace sinew
