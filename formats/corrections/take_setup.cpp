#include "formats/corrections/take_setup.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/text/letters.hpp"
#include "formats/paths.hpp"
#include "formats/prop_file.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::size_t kMostSetupTables = 2000;

std::vector<TomlValue> setup_tables(const TomlFile& file, const char* key) {
  const toml::node* tables = file.table().get(key);
  if (tables == nullptr) return {};
  if (!tables->is_array_of_tables())
    file.fail(*tables, fmt::format("each starts with [[{}]]", key));
  if (tables->as_array()->size() > kMostSetupTables)
    file.fail(*tables, fmt::format("a file has at most {} [[{}]] tables", kMostSetupTables, key));
  return TomlValue(file, *tables).items();
}

Prop prop_of_table(const TomlFile& file, const TomlValue& table) {
  table.allow_only({"file", "name", "markers"});
  if (table.has("file") == table.has("markers"))
    table.fail("a [[prop]] has either a `file`, or a `name` and `markers`");
  if (table.has("file")) return read_prop(path_beside(file.path(), table["file"].text()));
  if (!table.find("markers")->is_array()) table["markers"].fail("this is a list");
  return read_prop_markers(file, table["name"].text(), *table.find("markers")->as_array());
}

}  // namespace

TakeSetup read_take_setup(const TomlFile& file) {
  TakeSetup setup;
  if (const toml::node* subjects = file.table().get("subject")) {
    const TomlValue value(file, *subjects);
    for (const TomlValue& one : subjects->is_array() ? value.items() : std::vector{value})
      setup.subjects.push_back(path_beside(file.path(), one.text()));
  }
  for (const TomlValue& table : setup_tables(file, "prop")) {
    Prop prop = prop_of_table(file, table);
    if (std::ranges::count(setup.props, prop.name, &Prop::name) > 0)
      table.fail("another prop is also named " + excerpt(prop.name));
    setup.props.push_back(std::move(prop));
  }
  for (const TomlValue& table : setup_tables(file, "marker")) {
    table.allow_only({"name", "bone"});
    setup.marker_bones.push_back({table["name"].text(), table["bone"].text(),
                                  fmt::format("{}: line {}", file.path().string(),
                                              table.find("name")->source().begin.line)});
  }
  return setup;
}

std::vector<cleanup::JointRepair> read_joint_repairs(const TomlFile& file, const std::string& actor,
                                                     std::span<const std::string> actors,
                                                     const Motion& motion) {
  std::vector<cleanup::JointRepair> repairs;
  std::vector<std::string> joints;
  for (const Joint& joint : motion.skeleton.joints) joints.push_back(joint.name);
  for (const TomlValue& table : setup_tables(file, "joint")) {
    table.allow_only({"do", "actor", "name", "frames", "cutoff"});
    if (!table.has("actor") && actors.size() > 1)
      table.fail("the take has several actors, so `actor` must name one");
    const std::string whose = lower_case(table.has("actor") ? table["actor"].text() : actor);
    if (!actors.empty() && std::ranges::count(actors, whose, lower_case) == 0)
      table["actor"].fail("the take has no actor named " + excerpt(whose));
    if (whose != lower_case(actor)) continue;
    const auto& kinds = cleanup::kRangeRepairNames;
    const auto* const kind = std::ranges::find(kinds, lower_case(table["do"].text()));
    if (kind == kinds.end()) table["do"].fail("`do` is smooth, fill or cut");
    const auto joint = std::ranges::find(joints, lower_case(table["name"].text()), lower_case);
    if (joint == joints.end())
      table["name"].fail(fmt::format("`name` is one of {}", fmt::join(joints, ", ")));
    repairs.push_back({static_cast<cleanup::RangeRepair>(kind - kinds.begin()),
                       static_cast<JointIndex>(joint - joints.begin()),
                       read_frame_span(table, motion.start.frame), read_cutoff(table)});
  }
  return repairs;
}

double read_cutoff(const TomlValue& table) {
  const double hertz = table.has("cutoff") ? table["cutoff"].number() : cleanup::kUsualSmoothingHz;
  if (hertz < 0.1) table["cutoff"].fail("`cutoff` is from 0.1 to 1000 Hz");
  return hertz;
}

FrameRange read_frame_span(const TomlValue& table, std::int64_t first_frame) {
  constexpr std::int64_t kLastFrame = 4'000'000'000;
  const toml::node_view ends(table.find("frames"));
  const auto first = ends ? ends[0].value<std::int64_t>() : 0;
  const auto last = ends ? ends[1].value<std::int64_t>() : kLastFrame;
  if (!first || !last || ends[2] || *first < 0 || *first > *last || *last > kLastFrame)
    table.fail("`frames` is [first, last], numbered as in the take");
  const auto index = [&](std::int64_t frame) -> std::size_t {
    return std::max<std::int64_t>(0, frame - first_frame);
  };
  return {index(*first), index(*last + 1)};
}

}  // namespace sinew::formats
