#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "cli/progress.hpp"
#include "core/body/motion_axes.hpp"
#include "core/body/slides.hpp"
#include "core/fit/units.hpp"
#include "core/fit/up_odds.hpp"
#include "core/humanoid/humanoid.hpp"
#include "core/math/statistics.hpp"
#include "core/props/prop_take.hpp"
#include "core/retarget/reshape.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/calibration/foreign_rigs.hpp"
#include "formats/file.hpp"
#include "formats/marker_rules.hpp"
#include "formats/output/run_files.hpp"
#include "formats/tables/joint_angles.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/template_file.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "pipeline/offline/reframe.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "report/describe_file.hpp"

namespace sinew::cli {
namespace {

struct ConvertCall {
  std::filesystem::path input;
  std::filesystem::path output;
  std::filesystem::path report;
  std::string actor;
  std::optional<pipeline::NumberedRange> range;
  bool angles = false;
  bool media = true;
  // Empty or 0 for what the file has.
  struct {
    std::string unit, up;
    double rate = 0;
  } from, to;
};

std::vector<std::string> not_carried(const formats::MarkerFile& file,
                                     const std::filesystem::path& output) {
  std::vector<std::string> lost;
  if (formats::extension_of(output) == ".c3d") return lost;
  if (file.analog_channels > 0)
    lost.push_back(fmt::format("{} analog channels", file.analog_channels));
  if (file.take.start.timecode) lost.emplace_back("the timecode");
  if (!file.marks.empty()) lost.push_back(fmt::format("{} marks", file.marks.size()));
  if (file.events > 0) lost.push_back(fmt::format("{} events", file.events));
  if (file.extras && file.extras->rotations.segments > 0)
    lost.push_back(fmt::format("the rotations of {} segments", file.extras->rotations.segments));
  if (!file.model_outputs.empty()) {
    lost.push_back(
        fmt::format("the marking of {} points as model outputs", file.model_outputs.size()));
  }
  return lost;
}

std::vector<formats::Medium> planned_media(const ConvertCall& call) {
  std::vector<formats::Medium> media;
  if (call.media) media = formats::read_media_list(call.input);
  for (const std::filesystem::path& path : pipeline::media_outputs(media, call.output))
    formats::plan_output(path);
  return media;
}

// From the input's axes to those that are asked for.
Quat rotation_asked(const ConvertCall& call, std::optional<UpAxis> up, const MarkerTake& points) {
  if (!call.from.up.empty()) up = parse_up_axis(call.from.up);
  if (!up) {
    up = find_up_axis(points);
    spdlog::info("{}: {} is taken as up; --from-up says otherwise", call.input.string(),
                 to_string(*up));
  }
  return world_from_file(*parse_up_axis(call.to.up)).conjugate() * world_from_file(*up);
}

MarkerTake points_in_the_room(const formats::MarkerFile& file) {
  std::vector<std::size_t> columns;
  for (std::size_t m = 0; m < file.take.names.size(); ++m) {
    if (std::ranges::count(file.model_outputs, file.take.names[m]) == 0) columns.push_back(m);
  }
  return select_markers(select_frames(file.take, spaced_indices(file.take.frame_count, 500)),
                        columns);
}

// The file's numbers stay, and mean another unit.
void correct_unit(const ConvertCall& call, formats::MarkerFile& file, const std::string& unit) {
  const double factor =
      formats::metres_per_unit(call.input, unit) / formats::metres_per_unit(call.input, file.unit);
  transform(file.take, factor * Mat3::Identity());
  file.unit = unit;
}

// Only metres are told from millimetres: a face in those is as large as a body in centimetres.
void guess_unit(const ConvertCall& call, formats::MarkerFile& file) {
  const MarkerTake points = points_in_the_room(file);
  const std::vector<std::size_t> all = spaced_indices(points.names.size(), points.names.size());
  if (find_unit_factor(formats::human_skeleton(), points, all,
                       formats::metres_per_unit(call.input, file.unit)) > 100)
    correct_unit(call, file, "m");
  spdlog::warn("{}: it names no unit, and is taken as {}; --from-unit says otherwise",
               call.input.string(), file.unit);
}

// This and change_motion() give the seconds that were cut off the start.
double change_markers(const ConvertCall& call, formats::MarkerFile& file) {
  const MarkerTake& take = file.take;
  if (!call.from.unit.empty()) {
    correct_unit(call, file, call.from.unit);
  } else if (!file.unit_stated) {
    guess_unit(call, file);
  }
  if (call.from.rate > 0) pipeline::correct_rate(file, call.from.rate);
  if (!call.to.up.empty())
    pipeline::rotate_file(file, rotation_asked(call, file.up, points_in_the_room(file)));
  double skipped_s = 0;
  if (call.range) {
    const FrameRange frames =
        frames_of(*call.range, take.start, take.rate, take.frame_count, call.input);
    pipeline::cut(file, frames);
    skipped_s = static_cast<double>(frames.begin) / take.rate;
  }
  if (call.to.rate > 0) pipeline::change_rate(file, call.to.rate, call.input);
  if (!call.to.unit.empty()) pipeline::change_unit(file, call.to.unit, call.input);
  return skipped_s;
}

report::Json convert_markers(const ConvertCall& call, Progress& progress) {
  if (!formats::is_marker_output(call.output) || call.angles) {
    throw formats::FileError(
        call.input,
        "it holds markers and no skeleton; `sinew solve` makes a BVH or angles of them");
  }
  formats::MarkerFile file = formats::read_marker_file_given_rate(call.input, call.from.rate);
  progress.show(0.5);
  const std::vector<formats::Medium> media = planned_media(call);
  const double skipped_s = change_markers(call, file);
  formats::write_marker_file(call.output, file);
  pipeline::deliver_media(media_after(media, skipped_s), call.output, file.take.start,
                          static_cast<double>(file.take.frame_count) / file.take.rate);
  report::Json figures = report::describe(file);
  const std::vector<std::string> lost = not_carried(file, call.output);
  figures["not_carried"] = lost;
  if (!lost.empty()) {
    spdlog::warn("{}: not carried over: {}", call.input.string(), fmt::join(lost, ", "));
  }
  return figures;
}

// What a BVH does not state, going by its figure. Nothing if that is no humanoid.
std::optional<Humanoid> humanoid_in(const Motion& motion) {
  try {
    return find_humanoid(motion);
  } catch (const std::invalid_argument& /*no humanoid*/) {
    return std::nullopt;
  }
}

// A BVH that becomes a BVH keeps its numbers, whatever their unit, unless a unit is asked for.
Motion read_bvh_to_scale(const ConvertCall& call) {
  std::vector<Motion> roots = formats::read_bvh_roots(call.input);
  double factor = 1;
  if (!call.from.unit.empty()) {
    factor = 100 * formats::metres_per_unit(call.input, call.from.unit);
  } else if (formats::extension_of(call.output) != ".bvh" || !call.to.unit.empty()) {
    const auto joints = [](const Motion& root) { return root.skeleton.size(); };
    const auto humanoid = humanoid_in(*std::ranges::max_element(roots, {}, joints));
    if (humanoid) factor = humanoid->metres_per_unit;
    spdlog::log(humanoid && factor == 1 ? spdlog::level::info : spdlog::level::warn,
                "{}: its unit is taken as {:.4g} mm, {}; --from-unit says otherwise",
                call.input.string(), 10 * factor,
                humanoid ? "by the size of its body" : "since it has no human body to go by");
  }
  Motion motion = under_one_root(std::move(roots));
  scale_motion(motion, factor);
  return motion;
}

double change_motion(const ConvertCall& call, const Quat& rotation, Motion& motion) {
  if (call.from.rate > 0) motion.rate = call.from.rate;
  if (!call.to.up.empty()) rotate_motion(motion, rotation);
  double skipped_s = 0;
  if (call.range) {
    const FrameRange frames =
        frames_of(*call.range, motion.start, motion.rate, motion.frames.size(), call.input);
    pipeline::cut(motion, frames);
    skipped_s = static_cast<double>(frames.begin) / motion.rate;
  }
  if (call.to.rate > 0 && !motion.frames.empty()) {
    formats::check_take_size(call.input, motion.frames.size() * call.to.rate / motion.rate,
                             motion.skeleton.size());
    motion = resampled(std::move(motion), FrameRate(call.to.rate));
  }
  return skipped_s;
}

bool writes_points(const ConvertCall& call) {
  return formats::is_marker_output(call.output) && !call.angles;
}

void write_converted(const ConvertCall& call, const std::filesystem::path& output, Motion& motion) {
  if (writes_points(call)) {
    formats::MarkerFile file{.take = joint_paths(motion),
                             .unit = call.to.unit.empty() ? "mm" : call.to.unit};
    // None of them was measured.
    file.filled.assign(file.take.samples.size(), true);
    formats::write_marker_file(output, file);
    return;
  }
  if (!call.to.unit.empty()) {
    if (formats::extension_of(output) != ".bvh")
      throw CLI::ValidationError("--unit", "tables of angles have their own");
    scale_motion(motion, 0.01 / formats::metres_per_unit(call.input, call.to.unit));
  }
  formats::write_motion(output, motion);
}

// The actor's motion, and then each prop's.
std::vector<Motion> read_live_motions(const ConvertCall& call) {
  std::vector<Motion> motions{formats::read_take_motion(call.input, call.actor)};
  for (const PropPerformance& prop : formats::read_take_props(call.input))
    motions.push_back(prop_motion(prop, motions[0], true));
  for (Motion& motion : motions) {
    if (!call.from.unit.empty())
      scale_motion(motion, 100 * formats::metres_per_unit(call.input, call.from.unit));
  }
  return motions;
}

report::Json convert_motion(const ConvertCall& call, Progress& progress) {
  std::vector<Motion> motions;
  if (formats::is_take_file(call.input)) {
    motions = read_live_motions(call);
  } else {
    motions.push_back(read_bvh_to_scale(call));
  }
  std::vector<std::filesystem::path> outputs{call.output};
  for (const Motion& prop : std::span(motions).subspan(1)) {
    std::filesystem::path& path =
        outputs.emplace_back(pipeline::prop_file_beside(call.output, prop.skeleton[0].name));
    formats::plan_output(
        formats::extension_of(call.output) == ".bvh" ? path : path.replace_extension(".csv"));
  }
  progress.show(0.5);
  const Quat rotation =
      call.to.up.empty() ? Quat::Identity() : rotation_asked(call, {}, sampled_joints(motions[0]));
  const std::vector<formats::Medium> media = planned_media(call);
  double skipped_s = 0;
  for (std::size_t i = 0; i < motions.size(); ++i) {
    skipped_s = change_motion(call, rotation, motions[i]);
    write_converted(call, outputs[i], motions[i]);
  }
  pipeline::deliver_media(media_after(media, skipped_s), call.output, motions[0].start,
                          static_cast<double>(motions[0].frames.size()) / motions[0].rate);
  report::Json figures = report::describe(motions[0]);
  figures["not_carried"] =
      writes_points(call) ? report::Json{"joint rotations"} : report::Json::array();
  if (!motions[0].morphs.empty()) {
    figures["not_carried"].push_back("expressions");
    spdlog::warn("{}: not carried over: expressions, which `sinew retarget` puts on a character",
                 call.input.string());
  }
  return figures;
}

report::Json convert_rig(const ConvertCall& call) {
  if (formats::extension_of(call.output) != ".toml") {
    throw formats::FileError(call.output, "a calibration is written as .toml");
  }
  if (!call.to.unit.empty() || !call.to.up.empty() || !call.from.up.empty() || call.to.rate > 0 ||
      call.from.rate > 0 || call.range) {
    throw CLI::ValidationError(
        "of the options that change a file, a calibration takes only --from-unit");
  }
  const double unit_m =
      call.from.unit.empty() ? 1 : formats::metres_per_unit(call.input, call.from.unit);
  const Rig rig = formats::read_rig_in_unit(call.input, formats::RigNeeds::kSizes, unit_m);
  formats::write_rig(call.output, rig);
  return report::describe(rig, formats::rig_format_of(call.input));
}

report::Json convert(const ConvertCall& call) {
  formats::plan_output(call.output);
  formats::plan_output(call.report);
  formats::plan_input(call.input);
  const bool is_take = formats::is_take_file(call.input);
  if (formats::is_rig_file(call.input) || (is_take && formats::is_rig_file(call.output)))
    return convert_rig(call);
  report::require_known_format(call.input);
  if (!formats::is_marker_output(call.output) && !formats::is_motion_output(call.output))
    throw formats::FileError(call.output,
                             "unknown format: the name must end in .c3d, .trc, .csv, .bvh or .mot");
  Progress progress("converting");
  const bool wants_poses = call.angles || !formats::is_marker_output(call.output);
  return formats::is_marker_file(call.input) && !(is_take && wants_poses)
             ? convert_markers(call, progress)
             : convert_motion(call, progress);
}

}  // namespace

void add_convert(CLI::App& command) {
  const auto call = std::make_shared<ConvertCall>();
  command.add_option("input", call->input, "Markers, a BVH file or a calibration")->required();
  command.add_option("output", call->output, "The file to write; its extension picks the format")
      ->required();
  for (const bool is_input : {false, true}) {
    auto& side = is_input ? call->from : call->to;
    const std::string start = is_input ? "--from-" : "--";
    const std::string whose = is_input ? " of the input, whatever it says or seems" : " to write";
    command.add_option(start + "unit", side.unit, "The unit" + whose)
        ->transform(CLI::IsMember({"mm", "cm", "dm", "m", "in", "ft"}, CLI::ignore_case));
    command.add_option(start + "up", side.up, "The up axis" + whose)
        ->type_name("AXIS")
        ->check(check_axis);
    command.add_option(start + "rate", side.rate, "The frame rate" + whose)
        ->type_name("HZ")
        ->check(number_within(0.001, 100'000));
  }
  add_range_option(command, call->range);
  add_no_media_option(command, call->media);
  command.add_flag("--angles", call->angles,
                   "Write a motion's CSV as joint angles, and not as points");
  command.add_option("--actor", call->actor, "Whose live poses to write, of a recorded take")
      ->type_name("NAME");
  add_report_option(command, call->report);
  command.callback([call] {
    report::write_report(call->report, call->input.filename().string(), convert(*call));
  });
}

}  // namespace sinew::cli
