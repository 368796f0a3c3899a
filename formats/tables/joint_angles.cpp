#include "formats/tables/joint_angles.hpp"

#include <fmt/format.h>

#include "core/body/slides.hpp"
#include "core/math/rotation.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/file.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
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

struct AngleTable {
  // Up to the titles of the angles.
  std::string head;
  char separator = ',';
  // The places that come between the time and the angles.
  std::function<std::vector<Vec3>(const Pose&)> places;
  std::vector<AngleColumns> columns;
  // To the axes that the table's joints have at rest, from Sinew's.
  Quat table_from_joint = Quat::Identity();
};

void write_angle_rows(const std::filesystem::path& path, const AngleTable& table,
                      const Motion& motion) {
  const auto& [head, separator, places, columns, table_from_joint] = table;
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
    append_number(row, motion.start.seconds(motion.rate) + static_cast<double>(f) / motion.rate, 8);
    for (const Vec3& place : places(pose)) {
      for (const double value : place) append_number(row += separator, value, 6);
    }
    for (std::size_t c = 0; c < columns.size(); ++c) {
      Quat rotation = table_from_joint * columns[c].before;
      for (const JointIndex joint : columns[c].chain) rotation *= pose.rotations[joint];
      angles[c] = zxy_angles(rotation * columns[c].after * table_from_joint.conjugate(), angles[c]);
      for (std::size_t i = 0; i < columns[c].titles.size(); ++i) {
        append_number(row += separator, columns[c].signs[i] * degrees(angles[c][i]), 4);
      }
    }
    output.write(row + '\n');
  }
  output.commit();
}

AngleTable csv_angle_table(const Motion& motion) {
  std::vector<AngleColumns> columns;
  for (JointIndex joint = 0; joint < motion.skeleton.size(); ++joint) {
    const auto title = [&](char axis) {
      return csv_cell(fmt::format("{}_{}_deg", motion.skeleton[joint].name, axis));
    };
    columns.push_back({{joint}, {title('z'), title('x'), title('y')}});
  }
  std::string head = "time_s,root_x_m,root_y_m,root_z_m";
  const std::vector<JointIndex> sliding = sliding_joints(motion);
  for (const JointIndex joint : sliding) {
    for (const char axis : {'x', 'y', 'z'})
      head += ',' + csv_cell(fmt::format("{}_{}_m", motion.skeleton[joint].name, axis));
  }
  const auto places = [sliding, &motion](const Pose& pose) {
    std::vector<Vec3> all{pose.root_position};
    for (const JointIndex joint : sliding)
      all.push_back(place_on_parent(motion.skeleton, pose, joint));
    return all;
  };
  return {head, ',', places, columns};
}

// OpenSim's bodies have X forward and Z to the right at rest.
Quat opensim_from_joint() { return about(Vec3::UnitY(), kPi / 2); }

// At rest, Hips has the front tips of the hip bones 8.5 degrees below the back ones. In OpenSim's
// gait models that is 3 to 6 degrees, and a gait lab's pelvis has none.
Quat hips_from_opensim_pelvis() { return about(Vec3::UnitX(), radians(4.5)); }

// In the axes of Hips. OpenSim's pelvis has its origin between the front tips of the hip bones. The
// figures are those of the model Rajagopal_2015, scaled by the length of the leg.
Vec3 opensim_pelvis_origin(const Skeleton& skeleton) {
  constexpr double kModelLegM = 0.8045;
  const Vec3 from_hip_joints(0, 0.0785, 0.0563);
  Vec3 origin = Vec3::Zero();
  for (std::size_t side = 0; side < 2; ++side) {
    const auto at = [&](const char* part) {
      return skeleton.rest_position(skeleton.index_of(sided(side, part)));
    };
    const double leg = (at("UpLeg") - at("Leg")).norm() + (at("Leg") - at("Foot")).norm();
    origin += (at("UpLeg") + leg / kModelLegM * from_hip_joints) / 2;
  }
  return origin - skeleton.rest_position(skeleton.index_of("Hips"));
}

std::vector<AngleColumns> opensim_columns(const Skeleton& skeleton) {
  std::vector<JointIndex> to_hips;
  for (JointIndex j = skeleton.index_of("Hips"); j != kNoJoint; j = skeleton[j].parent)
    to_hips.insert(to_hips.begin(), j);
  // The ground keeps the take's axes, so that markers and forces are in the same frame.
  std::vector<AngleColumns> columns{{to_hips,
                                     {"pelvis_tilt", "pelvis_list", "pelvis_rotation"},
                                     Vec3::Ones(),
                                     opensim_from_joint().conjugate(),
                                     hips_from_opensim_pelvis()},
                                    {{skeleton.index_of("Spine"), skeleton.index_of("Spine1")},
                                     {"lumbar_extension", "lumbar_bending", "lumbar_rotation"},
                                     Vec3::Ones(),
                                     hips_from_opensim_pelvis().conjugate()}};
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
          mirrored,
          hips_from_opensim_pelvis().conjugate()},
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

AngleTable mot_angle_table(const std::filesystem::path& path, const Motion& motion) {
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
      "Coordinates\nversion=1\nnRows={}\nnColumns={}\ninDegrees=yes\n{}endheader\ntime\tpelvis_"
      "tx\tpelvis_ty\tpelvis_tz",
      motion.frames.size(), count, mot_timecode_line(motion));
  const auto pelvis = [&motion, hips = motion.skeleton.index_of("Hips"),
                       origin = opensim_pelvis_origin(motion.skeleton)](const Pose& pose) {
    return std::vector<Vec3>{world_from_joint(motion.skeleton, pose, hips) * origin};
  };
  return {head, '\t', pelvis, columns, opensim_from_joint()};
}

}  // namespace

std::string mot_timecode_line(const Motion& motion) {
  return motion.start.timecode ? "timecode=" + motion.start.timecode->text() + "\n" : "";
}

bool is_motion_output(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".bvh" || extension == ".csv" || extension == ".mot";
}

void write_motion(const std::filesystem::path& path, const Motion& motion) {
  const std::string extension = extension_of(path);
  if (!is_motion_output(path)) throw FileError(path, "a motion is written as .bvh, .csv or .mot");
  if (extension == ".bvh") write_bvh(path, motion);
  if (extension == ".csv") write_angle_rows(path, csv_angle_table(motion), motion);
  if (extension == ".mot") write_angle_rows(path, mot_angle_table(path, motion), motion);
}

}  // namespace sinew::formats
