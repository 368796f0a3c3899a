#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/describe_file.hpp"
#include "cli/progress.hpp"
#include "formats/bvh.hpp"
#include "formats/calibration/foreign_rigs.hpp"
#include "formats/character/bone_file.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/text/words.hpp"

namespace sinew::cli {
namespace {

struct InfoCall {
  std::filesystem::path input;
  std::filesystem::path bones;
  std::filesystem::path report;
  bool json = false;
};

Json describe_path(const std::filesystem::path& path, const std::filesystem::path& bones) {
  if (is_rig_file(path)) return describe(read_rig(path, RigNeeds::kSizes), rig_format_of(path));
  const Progress progress("Reading");
  if (is_character_format(path)) {
    return describe(
        survey_character(path, bones.empty() ? HumanoidHints() : read_bone_file(bones)));
  }
  if (!bones.empty()) throw CLI::ValidationError("--bones is for a glTF, VRM or FBX file");
  if (!is_marker_file(path) && extension_of(path) != ".bvh") {
    throw FileError(path,
                    "unknown format: the name must end in .c3d, .trc, .csv, .tsv, .sinew, .bvh, "
                    ".glb, .gltf, .vrm, .vrma or .fbx, "
                    "or for a rig in .toml, .yml, .xml, .qca.txt or .xcp");
  }
  if (is_take_file(path)) return describe_take(path);
  return is_marker_file(path) ? describe(read_marker_file(path)) : describe(read_bvh(path));
}

void print_fact(std::string_view title, const std::string& value) {
  fmt::print("{:<17}{}\n", title, value);
}

void print_names(std::string_view title, const Json& names) {
  constexpr std::size_t kWidth = 80;
  if (names.empty()) return;
  print_fact(title, std::to_string(names.size()));
  std::string line;
  for (const Json& entry : names) {
    const std::string name = on_one_line(entry.get<std::string>());
    if (!line.empty() && line.size() + name.size() + 2 > kWidth) {
      fmt::print("{}\n", std::exchange(line, ""));
    }
    line += "  " + name;
  }
  fmt::print("{}\n", line);
}

void print_character(const Json& facts) {
  if (facts["humanoid"].get<bool>()) {
    print_fact("hips height", fmt::format("{:.2f} m", facts["hips_height_m"].get<double>()));
    print_fact("unit", fmt::format("{:g} m", facts["metres_per_unit"].get<double>()));
  }
  for (const char* count : {"meshes", "materials", "textures"})
    print_fact(count, facts[count].dump());
  print_names("joints", facts["joints"]);
  print_fact("bones", std::to_string(facts["bones"].size()));
  for (const auto& [bone, node] : facts["bones"].items()) {
    fmt::print("  {:<19}{}\n", bone, on_one_line(node.get<std::string>()));
  }
  print_fact("clips", std::to_string(facts["clips"].size()));
  for (const Json& clip : facts["clips"]) {
    fmt::print("  {} ({:.2f} s)\n", on_one_line(clip["name"].get<std::string>()),
               clip["duration_s"].get<double>());
  }
  for (const Json& guess : facts["guesses"])
    print_fact("guess", on_one_line(guess.get<std::string>()));
  if (facts.contains("problem"))
    print_fact("problem", on_one_line(facts["problem"].get<std::string>()));
}

void print_rig_cameras(const Json& cameras) {
  print_fact("cameras", std::to_string(cameras.size()));
  for (const Json& camera : cameras) {
    const Json& focal = camera["focal_px"];
    fmt::print(
        "  {:<15}{}x{}, {}, at ({:.3f}) m\n", on_one_line(camera["name"].get<std::string>()),
        camera["width"].get<int>(), camera["height"].get<int>(),
        focal.is_null() ? "no lens" : fmt::format("focal length {:.1f} px", focal.get<double>()),
        fmt::join(camera["position_m"].get<std::vector<double>>(), ", "));
  }
}

void print_description(const Json& facts) {
  print_fact("format", facts["format"]);
  if (facts.contains("cameras")) {
    print_rig_cameras(facts["cameras"]);
    return;
  }
  if (facts.contains("bones")) {
    print_character(facts);
    return;
  }
  print_fact("rate", fmt::format("{:g} Hz", facts["rate"].get<double>()));
  print_fact("frames", fmt::format("{} ({:.2f} s)", facts["frames"].get<std::size_t>(),
                                   facts["duration_s"].get<double>()));
  if (facts.contains("joints")) {
    print_names("joints", facts["joints"]);
    return;
  }
  if (facts.contains("finished")) {
    print_fact("timecode", facts["timecode"]);
    print_fact("source", on_one_line(facts["source"].get<std::string>()));
    print_fact("finished", facts["finished"].get<bool>() ? "yes" : "no");
    print_fact("circled", facts["circled"].get<bool>() ? "yes" : "no");
    print_fact("remarks", std::to_string(facts["remarks"].size()));
    print_names("actors", facts["actors"]);
  }
  print_fact("first frame", facts["first_frame"].dump());
  print_fact("unit", facts["unit"].get<std::string>() +
                         (facts["unit_stated"].get<bool>() ? "" : " (assumed)"));
  print_fact("missing", fmt::format("{:.1f}%", 100 * facts["missing_share"].get<double>()));
  print_fact("analog channels", facts["analog_channels"].dump());
  print_fact("events", facts["event_count"].dump());
  print_names("markers", facts["markers"]);
  print_names("model outputs", facts["model_outputs"]);
}

}  // namespace

void add_info(CLI::App& app) {
  const auto call = std::make_shared<InfoCall>();
  CLI::App& command =
      *app.add_subcommand("info", "Show what a take, a motion, a character or a rig holds");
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
    plan_output(call->report);
    const Json facts = describe_path(call->input, call->bones);
    write_report(call->report, call->input.filename().string(), facts);
    if (call->json) {
      fmt::print("{}", json_text(facts));
    } else {
      print_description(facts);
    }
  });
}

}  // namespace sinew::cli
