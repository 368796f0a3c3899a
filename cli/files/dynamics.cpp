#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/export/output_names.hpp"
#include "pipeline/offline/verdict/describe_result.hpp"
#include "report/dynamics_report.hpp"

namespace sinew::cli {
namespace {

struct DynamicsCall : TakeCall {
  std::optional<double> mass_kg;
  std::optional<double> cutoff_hz;
  bool no_plates = false;
};

void warn_of_dynamics(const pipeline::Performance& performance,
                      const dynamics::DynamicsAnalysis& analysis, bool has_plates) {
  const std::string& name = performance.actor.name;
  const auto frames_of = [&](const FrameRange& range) {
    const std::int64_t first =
        performance.markers.start.frame + static_cast<std::int64_t>(range.begin);
    return fmt::format("frames {} to {}", first,
                       first + static_cast<std::int64_t>(range.size()) - 1);
  };
  if (analysis.mass_source == dynamics::MassSource::kSize) {
    spdlog::warn("{}: {:.0f} kg is a guess from the actor's size; give --mass", name,
                 analysis.mass_kg);
  }
  if (has_plates && analysis.agreement.frames == 0) {
    spdlog::warn("{}: in no frame do the force plates bear the whole body, so nothing checks them",
                 name);
  } else if (std::abs(analysis.agreement.impulse_ratio - 1) > 0.1) {
    spdlog::warn("{}: the force plates weigh {:.0f} kg, and not {:.0f}; check them and --mass",
                 name, analysis.mass_kg * analysis.agreement.impulse_ratio, analysis.mass_kg);
  } else if (analysis.agreement.rms_error.y() > 0.15 * analysis.weight_n()) {
    spdlog::warn("{}: markers and force plates agree poorly, so trust only the feet on plates",
                 name);
  }
  if (!analysis.unexplained.empty()) {
    spdlog::warn(
        "{}: {}: the feet do not seem to bear the body alone, so forces and torques are left out{}",
        name, frames_of(std::ranges::max(analysis.unexplained, {}, &FrameRange::size)),
        analysis.unexplained.size() > 1 ? "; --report lists more such places" : "");
  }
  const auto odd = std::ranges::find(analysis.flights, false, &dynamics::Flight::ballistic);
  if (odd != analysis.flights.end()) {
    spdlog::warn("{}: {}: the flight is {:.0f} mm from free fall", name, frames_of(odd->frames),
                 1000 * odd->stray_m);
  }
}

// A part that is only held has made-up accelerations.
void check_measured(const std::filesystem::path& take, const Actor& actor) {
  for (const BodyPart& part : template_of(actor.skeleton).parts) {
    if (!part.is_limb() || actor.skeleton[part.root].kind != JointKind::kFixed) continue;
    if (part.is_leg)
      throw formats::FileError(
          take, fmt::format("forces need every leg, and the {} has no markers", part.name));
    spdlog::warn("{}: the {} has no markers, so the forces take it to be still", actor.name,
                 part.name);
  }
}

void run_dynamics(const DynamicsCall& call) {
  pipeline::TakeOutputs outputs(call.recipe.take, call.output);
  formats::plan_output(call.report);
  Progress progress("solving");
  pipeline::RecipeHooks hooks = shown_on(progress);
  std::vector<std::filesystem::path> paths;
  hooks.on_subjects = [&](const pipeline::Take& found) {
    if (call.mass_kg && found.performances.size() > 1)
      throw CLI::ValidationError("--mass is one actor's, so pick one with --actor");
    if (!call.output.empty()) paths = outputs.add_actors(found);
    paths.resize(found.performances.size());
    return true;
  };
  const pipeline::RecipeResult result = pipeline::run_recipe(call.recipe, hooks);
  pipeline::log_result(result);
  const pipeline::Take& take = result.take;
  dynamics::AnalysisOptions options{.given_mass_kg = call.mass_kg, .cutoff_hz = call.cutoff_hz};
  dynamics::PlateRecord record;
  if (take.file.extras) {
    if (!call.no_plates) record = dynamics::read_force_plates(take.file, take.up, take.unit_factor);
    if (take.performances.size() == 1 && call.recipe.actor.empty())
      options.stated_mass_kg = dynamics::stated_mass_kg(take.file);
  }
  for (const std::string& doubt : record.doubts) spdlog::warn("{}: {}", take.path.string(), doubt);
  options.plates = record.plates;

  report::DynamicsReport report;
  for (std::size_t a = 0; a < paths.size(); ++a) {
    const pipeline::Performance& performance = take.performances[a];
    const Motion& motion = result.actors[a].solved.motion;
    dynamics::DynamicsAnalysis analysis;
    check_measured(take.path, performance.actor);
    try {
      analysis = dynamics::analyse_dynamics(motion, options);
    } catch (const std::invalid_argument& reason) {
      throw formats::FileError(take.path, performance.actor.name + ": " + reason.what());
    }
    warn_of_dynamics(performance, analysis, !record.plates.empty());
    const std::filesystem::path& output = paths[a];
    if (!output.empty()) dynamics::write_dynamics(output, analysis, motion);
    std::cout << fmt::format("{}: {} frames, {:.1f} kg ({})",
                             output.empty() ? performance.actor.name : output.string(),
                             motion.frames.size(), analysis.mass_kg, name_of(analysis.mass_source));
    if (analysis.agreement.frames > 0) {
      std::cout << fmt::format(
          ", vertical force {:.1f}% of body weight from the plates' in {} frames",
          100 * analysis.agreement.rms_error.y() / analysis.weight_n(), analysis.agreement.frames);
    }
    std::cout << '\n';
    if (!call.report.empty()) report.add(performance, analysis, output);
  }
  advise_on_opensim_axes(call.output, take);
  report.write(call.report, take, record);
}

}  // namespace

void add_dynamics(CLI::App& command) {
  const auto call = std::make_shared<DynamicsCall>();
  // As measured, which is truer to the forces.
  call->recipe = {.smooth = false, .lock_feet = false};
  command
      .add_option("take", call->recipe.take,
                  "Markers, as for `sinew solve`; a C3D may have force plates")
      ->required();
  command
      .add_option("-o,--output", call->output,
                  "A .csv or .mot file to write; {actor} in its name gives one per actor")
      ->check([](const std::string& name) {
        return formats::extension_of(name) == ".csv" || formats::extension_of(name) == ".mot"
                   ? ""
                   : "the output is a .csv or .mot file";
      });
  command
      .add_option("--mass", call->mass_kg,
                  "The actor's; if not given, from the file, the plates or their size")
      ->type_name("KG");
  command.add_option("--cutoff", call->cutoff_hz, "Smooths the motion; by its speed if not given")
      ->type_name("HZ");
  command.add_flag("--no-plates", call->no_plates, "Work from the markers alone");
  add_subject_option(command, call->recipe);
  add_actor_option(command, call->recipe);
  add_up_option(command, call->recipe.up);
  add_report_option(command, call->report);
  command.callback([call] {
    if (call->mass_kg && !(*call->mass_kg >= 5 && *call->mass_kg <= 500)) {
      throw CLI::ValidationError("--mass", "it is from 5 to 500 kg");
    }
    if (call->cutoff_hz && !(*call->cutoff_hz >= 1 && *call->cutoff_hz <= 50))
      throw CLI::ValidationError("--cutoff", "it is from 1 to 50 Hz");
    run_dynamics(*call);
  });
}

}  // namespace sinew::cli
