#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/calibration/foreign_rigs.hpp"
#include "formats/character/bones/bone_file.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/tables/motive_bones.hpp"
#include "formats/take/take_contents.hpp"
#include "report/describe_file.hpp"

namespace sinew::cli {
namespace {

struct InfoCall {
  std::filesystem::path input;
  std::filesystem::path bones;
  std::filesystem::path report;
  bool json = false;
};

report::Json describe_path(const std::filesystem::path& path, const std::filesystem::path& bones) {
  if (formats::is_rig_file(path))
    return report::describe(formats::read_rig(path, formats::RigNeeds::kSizes),
                            formats::rig_format_of(path));
  const Progress progress("Reading");
  if (formats::is_character_format(path)) {
    return report::describe(formats::survey_character(
        path, bones.empty() ? HumanoidHints() : formats::read_bone_file(bones)));
  }
  if (!bones.empty()) throw CLI::ValidationError("--bones is for a glTF, VRM or FBX file");
  if (!formats::is_marker_file(path) && formats::extension_of(path) != ".bvh") {
    throw formats::FileError(
        path,
        "unknown format: the name must end in .c3d, .trc, .csv, .tsv, .sinew, .bvh, "
        ".glb, .gltf, .vrm, .vrma or .fbx, "
        "or for a rig in .toml, .yml, .xml, .qca.txt or .xcp");
  }
  if (formats::has_only_motive_bones(path)) {
    report::Json facts = report::describe(formats::read_motive_bones(path)[0]);
    facts["format"] = "motive";
    return facts;
  }
  if (formats::is_take_file(path)) return report::describe_take(path);
  return formats::is_marker_file(path) ? report::describe(formats::read_marker_file(path))
                                       : report::describe(formats::read_bvh(path));
}

}  // namespace

void add_info(CLI::App& command) {
  const auto call = std::make_shared<InfoCall>();
  command
      .add_option(
          "file", call->input,
          "A .c3d, .trc, .csv, .tsv, .sinew, .bvh, .glb, .gltf, .vrm, .vrma or .fbx file, or a rig")
      ->required();
  command.add_option("--bones", call->bones, "Overrides what is guessed of a character's bones")
      ->type_name("FILE.toml");
  command.add_flag("--json", call->json, "Print one JSON object");
  add_report_option(command, call->report);
  command.callback([call] {
    formats::plan_output(call->report);
    const report::Json facts = describe_path(call->input, call->bones);
    report::write_report(call->report, call->input.filename().string(), facts);
    if (call->json) {
      fmt::print("{}", report::json_text(facts));
    } else {
      report::print_description(facts);
    }
  });
}

}  // namespace sinew::cli
