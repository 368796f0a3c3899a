#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/cleanup/range_repair.hpp"
#include "core/props/prop.hpp"
#include "formats/text/toml_value.hpp"

namespace sinew::formats {

// What a file of corrections says of a take's subjects and joints. All of it throws FileError,
// naming the line.

struct MarkerBone {
  // As the take names it.
  std::string marker;
  std::string bone;
  // For messages, as in "walk.corrections.toml: line 4".
  std::string place;
};

struct TakeSetup {
  // Files of saved actors.
  std::vector<std::filesystem::path> subjects;
  std::vector<Prop> props;
  std::vector<MarkerBone> marker_bones;
};

// Its `subject`, and its [[prop]] and [[marker]] tables.
TakeSetup read_take_setup(const TomlFile& file);

// The [[joint]] tables for one actor, whose motion this is. `actors` are all that the take has, or
// are empty if only some are known.
std::vector<cleanup::JointRepair> read_joint_repairs(const TomlFile& file, const std::string& actor,
                                                     std::span<const std::string> actors,
                                                     const Motion& motion);

// The `cutoff` of a table that smooths, in hertz.
double read_cutoff(const TomlValue& table);

// A table's `frames`, counted from the one that the take numbers `first_frame`. Without the key,
// all.
FrameRange read_frame_span(const TomlValue& table, std::int64_t first_frame);

}  // namespace sinew::formats
