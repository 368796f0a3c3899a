#pragma once

#include <fmt/format.h>

#include "core/body/motion.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// As Motive exports a skeleton without its markers, in global quaternions and millimetres.
inline std::string as_motive_bones(const Motion& motion, const std::string& actor = "Ann") {
  std::string types = ",Type";
  std::string names = ",Name";
  std::string quantities = ",";
  std::string axes = "Frame,Time (Seconds)";
  for (const Joint& joint : motion.skeleton.joints) {
    for (int column = 0; column < 7; ++column) {
      types += ",Bone";
      names += "," + actor + ":" + (joint.parent == kNoJoint ? actor : joint.name);
      quantities += column < 4 ? ",Rotation" : ",Position";
      axes += {',', "XYZWXYZ"[column]};
    }
  }
  std::string text = fmt::format(
      "Format Version,1.23,Export Frame Rate,{},Total Exported Frames,{},Rotation Type,Quaternion,"
      "Length Units,Millimeters,Coordinate Space,Global\n\n{}\n{}\n{}\n{}\n",
      motion.rate.hz(), motion.frames.size(), types, names, quantities, axes);
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    text += fmt::format("{},{:.6f}", f, static_cast<double>(f) / motion.rate);
    for (JointIndex j = 0; j < motion.skeleton.size(); ++j) {
      const auto [turn, place] = world_from_joint(motion.skeleton, motion.frames[f].pose, j);
      text += fmt::format(",{:.6f},{:.6f},{:.6f},{:.6f},{:.3f},{:.3f},{:.3f}", turn.x(), turn.y(),
                          turn.z(), turn.w(), 1e3 * place.x(), 1e3 * place.y(), 1e3 * place.z());
    }
    text += '\n';
  }
  return text;
}

}  // namespace sinew::test
