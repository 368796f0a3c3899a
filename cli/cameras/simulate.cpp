#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "core/camera/marker_colours.hpp"
#include "core/math/statistics.hpp"
#include "formats/character/character_file.hpp"
#include "formats/marker_file.hpp"
#include "formats/output/output_folder.hpp"
#include "formats/prop_file.hpp"
#include "pipeline/simulation/calibration_practice.hpp"
#include "pipeline/simulation/film_writer.hpp"
#include "report/take_figures.hpp"
#include "sim/practice_shoot.hpp"

namespace sinew::cli {
namespace {

struct SimulateCall {
  std::filesystem::path take, output, report;
  std::optional<UpAxis> up;
  int finger_markers = 0;
  sim::VolumeOptions volume;
  sim::FilmOptions film;
  std::pair<int, int> size{volume.width, volume.height};
  double drift_ppm = 1e6 * film.drift;
  double exposure_ms = 0;
  double jitter_ms = 0;
  double readout_ms = 0;
  bool lit = false;
  bool light_shirt = false;
  std::string marker_colour;
  bool h264 = false;
  double lens_error_percent = 0;
  // From 1; 0 for none.
  std::size_t bumped_camera = 0;
  std::optional<double> bump_s;
  double bump_degrees = 2;
  std::filesystem::path truth;
  bool practice = false;
};

sim::FilmOptions film_options(const SimulateCall& call, const pipeline::SimulatedTake& take) {
  sim::FilmOptions options = call.film;
  options.seed = call.volume.seed;
  options.drift = 1e-6 * call.drift_ppm;
  options.exposure_s = 1e-3 * call.exposure_ms;
  options.jitter_s = 1e-3 * call.jitter_ms;
  options.readout_s = 1e-3 * call.readout_ms;
  const double rate = std::max(options.rate > 0 ? options.rate : take.rate, options.second_rate);
  if (options.readout_s * rate > 1)
    throw CLI::ValidationError("--readout-ms",
                               fmt::format("a frame lasts only {:.3g} ms", 1e3 / rate));
  if (options.exposure_s * rate > 1) {
    throw CLI::ValidationError("--exposure-ms",
                               fmt::format("a frame lasts only {:.3g} ms", 1e3 / rate));
  }
  if (call.bumped_camera == 0) return options;
  const double seconds = static_cast<double>(take.scenes.size()) / take.rate;
  if (call.bump_s >= seconds) {
    throw CLI::ValidationError("--bump-at", fmt::format("the take lasts only {:.3g} s", seconds));
  }
  options.bump = {call.bumped_camera - 1, call.bump_s.value_or(seconds / 2),
                  radians(call.bump_degrees)};
  return options;
}

pipeline::FilmLook film_look(const SimulateCall& call) {
  pipeline::FilmLook look{.h264 = call.h264, .lens_error = call.lens_error_percent / 100};
  if (!call.lit && !call.light_shirt && call.marker_colour.empty()) return look;
  sim::RoomOptions& room = look.room.emplace();
  room.markers = colour_named(call.marker_colour).value_or(room.markers);
  if (call.light_shirt) room.shirt = {0.72, 0.72, 0.7};
  return look;
}

report::Json shutter_figures(const sim::Film& film) {
  report::Json cameras = report::Json::array();
  for (std::size_t i = 0; i < film.rig().cameras.size(); ++i) {
    const double period_s = film.exposed_s(i, 1) - film.exposed_s(i, 0);
    cameras.push_back({{"name", film.rig().cameras[i].name},
                       {"offset_ms", 1e3 * film.exposed_s(i, 0)},
                       {"drift_ppm", std::round(1e8 * (period_s * film.rate_of(i) - 1)) / 100}});
  }
  return cameras;
}

double share_seen_by_two(const Rig& rig, const std::vector<sim::VolumeScene>& scenes) {
  double seen = 0;
  double all = 0;
  for (const std::size_t frame : spaced_indices(scenes.size(), 5000)) {
    seen += sim::seen_by_two(rig, scenes[frame]).size();
    all += scenes[frame].markers.size();
  }
  return seen / all;
}

void simulate(const SimulateCall& call) {
  if (call.bumped_camera > call.volume.cameras) {
    throw CLI::ValidationError("--bump",
                               fmt::format("there are only {} cameras", call.volume.cameras));
  }
  Progress progress("filming");
  formats::OutputFolder folder(call.output);
  folder.plan_other(call.truth);
  folder.plan_other(call.report);
  const pipeline::SimulatedTake take =
      pipeline::simulated_take(call.take, call.up, call.finger_markers);
  sim::VolumeOptions volume = call.volume;
  std::tie(volume.width, volume.height) = call.size;
  const Rig rig = sim::build_volume(take.scenes, volume);
  const sim::FilmOptions options = film_options(call, take);
  const sim::Film film(rig, take.scenes, take.rate, options);
  folder.plan(pipeline::film_files(rig));
  if (call.practice) folder.plan(pipeline::practice_files(rig));
  const auto show = [&](double share) { progress.show(share); };
  pipeline::write_film(film, take.up, folder.partial(), show, film_look(call));
  if (call.practice) pipeline::write_practice(take, film, options, folder.partial(), show);
  folder.commit(formats::OutputFolder::Contents::kDerived);
  if (!call.truth.empty())
    formats::write_marker_file(call.truth, {.take = pipeline::filmed_markers(take, film)});

  const double seen = share_seen_by_two(rig, take.scenes);
  if (!take.left_out.empty()) {
    spdlog::info("{} other points are not filmed; --report lists them", take.left_out.size());
  }
  std::cout << fmt::format("{}: {} cameras, {} frames of {} markers, {:.1f}% seen by two or more\n",
                           (call.output / "rig.toml").string(), rig.cameras.size(),
                           film.image_count(), take.names.size(), 100 * seen);
  report::write_report(call.report, "Simulation of " + call.take.filename().string(),
                       {{"take", call.take.string()},
                        {"rate", film.rate()},
                        {"frames", film.image_count()},
                        {"up_axis", to_string(take.up)},
                        {"camera_count", rig.cameras.size()},
                        {"actor_count", take.actors},
                        {"marker_count", take.names.size()},
                        {"seen_by_two_share", seen},
                        {"cameras", shutter_figures(film)},
                        {"left_out", report::left_out_figures(take.left_out)}});
}

void write_shoot(const SimulateCall& call) {
  formats::OutputFolder folder(call.output);
  const sim::PracticeShoot shoot = sim::practice_shoot(call.volume.seed);
  std::vector<std::filesystem::path> names{"bat.toml", "hero.fbx"};
  for (const auto& [name, take] : shoot.takes) names.emplace_back(name + ".c3d");
  folder.plan(names);
  for (const auto& [name, take] : shoot.takes)
    formats::write_marker_file(folder.partial() / (name + ".c3d"), {.take = take});
  formats::write_prop(folder.partial() / "bat.toml", shoot.bat);
  Clip rest = to_clip({shoot.hero.skeleton, 30, {{.pose = rest_pose(shoot.hero.skeleton)}}});
  rest.name = "T-pose";
  formats::write_clip(folder.partial() / "hero.fbx", formats::character_file_of(shoot.hero), rest);
  folder.commit(formats::OutputFolder::Contents::kDerived);
  for (const std::filesystem::path& name : names)
    std::cout << (call.output / name).string() << '\n';
}

void add_sensor_options(CLI::App& command, SimulateCall& call) {
  command.add_option("--cameras", call.volume.cameras, "How many cameras stand round the take")
      ->check(CLI::Range(2, 64))
      ->capture_default_str();
  command.add_option("--size", call.size, "Of the images; 1280x800 if not given")
      ->type_name("WIDTHxHEIGHT")
      ->delimiter('x')
      ->check(CLI::Range(64, 8192).description(""));
  command.add_option("--rate", call.film.rate, "Images a second; the take's rate if not given")
      ->check(CLI::Range(1.0, 2000.0));
  command.add_option("--exposure-ms", call.exposure_ms, "How long a shutter is open, which blurs")
      ->check(CLI::Range(0.0, 1000.0));
  command.add_option("--reflections", call.film.reflections, "Fixed glints in each camera's image")
      ->check(CLI::Range(0, 500));
  command.add_option("--seed", call.volume.seed, "Another number gives another volume")
      ->capture_default_str();
}

void add_shutter_options(CLI::App& command, SimulateCall& call) {
  CLI::Option* free = command.add_flag("--free-running", call.film.free_running,
                                       "Each camera exposes at its own instants");
  command.add_option("--drift-ppm", call.drift_ppm, "The most that their rates differ by")
      ->check(CLI::Range(0.0, 10000.0))
      ->capture_default_str()
      ->needs(free);
  command
      .add_option("--stagger", call.film.stagger_frames,
                  "Videos start up to this many frames before or after the first")
      ->check(CLI::Range(0, 10000));
  command
      .add_option("--jitter-ms", call.jitter_ms,
                  "Write time stamps beside the videos, with this standard deviation")
      ->check(CLI::Range(0.0, 100.0));
  command.add_flag("--own-clocks", call.film.own_clocks,
                   "Write time stamps by a clock in each camera");
}

void add_webcam_options(CLI::App& command, SimulateCall& call) {
  command
      .add_option("--readout-ms", call.readout_ms,
                  "A rolling shutter, from the top row to the bottom")
      ->check(CLI::Range(0.0, 1000.0));
  command.add_option("--second-rate", call.film.second_rate, "That of every second camera")
      ->check(CLI::Range(1.0, 2000.0));
  command
      .add_option("--rate-swing", call.film.rate_swing,
                  "The share by which each rate but the first varies")
      ->check(CLI::Range(0.0, 0.5))
      ->excludes("--own-clocks");
  command.add_flag("--lit", call.lit, "A lit room, and a body that shows");
  command.add_flag("--light-shirt", call.light_shirt, "The same, in a light shirt");
  std::vector<std::string> colours;
  for (const NamedColour& colour : kMarkerColours) colours.emplace_back(colour.name);
  command
      .add_option("--marker-colour", call.marker_colour, "The same, with markers of this colour")
      ->check(CLI::IsMember(colours));
  command.add_flag("--h264", call.h264, "Write H.264 in MP4, as a phone does");
  command
      .add_option("--lens-error", call.lens_error_percent,
                  "Percent by which rig.toml's focal lengths are off")
      ->check(CLI::Range(0.0, 20.0));
}

void add_bump_options(CLI::App& command, SimulateCall& call) {
  CLI::Option* bump =
      command.add_option("--bump", call.bumped_camera, "Knock this camera, counting from 1")
          ->check(CLI::Range(1, 64));
  command.add_option("--bump-at", call.bump_s, "At this many seconds; halfway if not given")
      ->check(CLI::Range(0.0, 1e6).description(""))
      ->needs(bump);
  command.add_option("--bump-degrees", call.bump_degrees, "It also shifts by 5 mm a degree")
      ->check(CLI::Range(0.0, 90.0))
      ->capture_default_str()
      ->needs(bump);
}

}  // namespace

void add_simulate(CLI::App& command) {
  const auto call = std::make_shared<SimulateCall>();
  command
      .add_option("take", call->take,
                  "A file of markers; `performer`, the built-in one; or `shoot`, for raw takes to "
                  "practise on")
      ->required();
  command.add_option("-o,--output", call->output, "The folder for the videos and rig.toml")
      ->type_name("DIR")
      ->required()
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  command.add_flag("--calibration", call->practice,
                   "Also film a wand and an L-frame, to calibrate these cameras with");
  command
      .add_option("--fingers", call->finger_markers,
                  "The markers on each hand's fingers of the built-in performer")
      ->check(CLI::IsMember({3, 5, 10}));
  add_sensor_options(command, *call);
  add_shutter_options(command, *call);
  add_webcam_options(command, *call);
  add_bump_options(command, *call);
  command
      .add_option("--truth", call->truth, "Also write the markers as filmed, as .c3d, .trc or .csv")
      ->check([](const std::string& name) {
        return formats::is_marker_output(name)
                   ? ""
                   : std::string("the truth is ") + formats::kMarkerOutputs;
      });
  add_up_option(command, call->up);
  add_report_option(command, call->report);
  command.callback([call, &command] {
    if (call->take != "shoot") {
      simulate(*call);
      return;
    }
    if (command.count_all() > command.count("--seed") + 3)
      throw CLI::ValidationError("shoot", "it is not filmed, so it takes only --output and --seed");
    write_shoot(*call);
  });
}

}  // namespace sinew::cli
