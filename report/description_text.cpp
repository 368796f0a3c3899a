#include <fmt/format.h>

#include "formats/text/words.hpp"
#include "report/describe_file.hpp"

namespace sinew::report {
namespace {

void print_fact(std::string_view title, const std::string& value) {
  fmt::print("{:<17}{}\n", title, value);
}

void print_names(std::string_view title, const Json& names) {
  constexpr std::size_t kWidth = 80;
  if (names.empty()) return;
  print_fact(title, std::to_string(names.size()));
  std::string line;
  for (const Json& entry : names) {
    const std::string name = formats::on_one_line(entry.get<std::string>());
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
    fmt::print("  {:<19}{}\n", bone, formats::on_one_line(node.get<std::string>()));
  }
  print_fact("clips", std::to_string(facts["clips"].size()));
  for (const Json& clip : facts["clips"]) {
    fmt::print("  {} ({:.2f} s)\n", formats::on_one_line(clip["name"].get<std::string>()),
               clip["duration_s"].get<double>());
  }
  for (const Json& guess : facts["guesses"])
    print_fact("guess", formats::on_one_line(guess.get<std::string>()));
  if (facts.contains("problem"))
    print_fact("problem", formats::on_one_line(facts["problem"].get<std::string>()));
}

void print_rig_cameras(const Json& cameras) {
  print_fact("cameras", std::to_string(cameras.size()));
  for (const Json& camera : cameras) {
    const Json& focal = camera["focal_px"];
    fmt::print(
        "  {:<15}{}x{}, {}, at ({:.3f}) m\n",
        formats::on_one_line(camera["name"].get<std::string>()), camera["width"].get<int>(),
        camera["height"].get<int>(),
        focal.is_null() ? "no lens" : fmt::format("focal length {:.1f} px", focal.get<double>()),
        fmt::join(camera["position_m"].get<std::vector<double>>(), ", "));
  }
}

}  // namespace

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
  if (facts.contains("timecode")) print_fact("timecode", facts["timecode"]);
  if (facts.contains("finished")) {
    print_fact("source", formats::on_one_line(facts["source"].get<std::string>()));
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

}  // namespace sinew::report
