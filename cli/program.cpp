#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <exception>
#include <iostream>
#include <regex>

#include "cli/commands.hpp"
#include "pipeline/by_actor.hpp"
#include "platform/this_process.hpp"

namespace sinew::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

// CLI11 names a value by its C++ type and its checks, as in "UINT:INT in [2 - 64]".
class PlainHelp final : public CLI::Formatter {
 public:
  std::string make_option_opts(const CLI::Option* option) const override {
    std::string text = CLI::Formatter::make_option_opts(option);
    const auto reword = [&](const char* pattern, const char* plainer) {
      text = std::regex_replace(text, std::regex(pattern), plainer);
    };
    reword(R"(\w+:\w+ in \[(\S+) - (\S+)\])", "$1..$2");
    reword(R"(TEXT:\{(\S+)\})", "$1");
    reword(R"(\b(UINT|INT|FLOAT)\b)", "N");
    if (option->get_positional()) reword("^ TEXT", "");
    if (option->check_lname("output")) reword("^ TEXT", " FILE");
    return text;
  }
};

constexpr auto kSummaries = std::to_array<std::pair<std::string_view, const char*>>({
    {"info", "Show what a take, a motion, a character or a rig holds"},
    {"convert", "Change a file's format, unit, up axis, rate or range"},
    {"label", "Name unlabelled points"},
    {"clean", "Repair a take's swaps, spikes and gaps"},
    {"prop", "Define a rigid prop from its markers"},
    {"subject", "Fit an actor: bone lengths, and where the markers sit"},
    {"solve", "Turn the markers of a take, or of a folder of them, into skeletal motion"},
    {"retarget", "Put a motion on a character"},
    {"batch", "Make the clips of a delivery that have changed"},
    {"edit", "Cut, loop, key and film motions by a list of edits"},
    {"dynamics", "Find the forces, torques and muscles behind a take"},
    {"cameras", "List the cameras, write a first rig, or measure what a rig's cameras deliver"},
    {"camera", "Find the blobs beside a camera, and send them to a server"},
    {"mask", "Learn from an empty volume which bright spots are no markers"},
    {"centroids", "Write what each camera sees as CSV, from videos or live"},
    {"simulate", "Film a marker take with virtual cameras"},
    {"calibrate", "Make and check a rig"},
    {"reconstruct", "Find the markers in space from videos"},
    {"demo", "Capture a simulated performer live, and show it in the viewer"},
    {"serve", "Capture live or loop a file; record it and stream it"},
    {"watch", "Print a server's stream as JSON lines"},
    {"control", "Give a command to a running server"},
    {"takes", "List recorded takes, or export the notes on them"},
    {"attach", "Line another recorder's sound or video up with a take, and keep it beside it"},
    {"share", "Print a link to the live capture or to takes, which expires"},
    {"token", "Keep the file of those whom a server lets in"},
    {"gateway", "Serve viewers from a capture server, through NATS"},
});

void add_commands(CLI::App& app, char** argv, std::span<const Command> own, const char* other) {
  app.require_subcommand(1);
  for (const auto& [name, summary] : kSummaries) {
    CLI::App& command = *app.add_subcommand(std::string(name), summary);
    if (const auto found = std::ranges::find(own, name, &Command::name); found != own.end()) {
      found->add(command);
    } else {
      command.preparse_callback([argv, other](std::size_t /*words*/) {
        platform::replace_program(platform::install_prefix() / other, argv);
      });
    }
  }
  for (const auto& [name, add] : own) {
    if (std::ranges::count(kSummaries, name, [](const auto& listed) { return listed.first; }) == 0)
      add(*app.add_subcommand(std::string(name)));
  }
}

int run(int argc, char** argv, std::span<const Command> own, const char* other) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("sinew"));
  spdlog::set_pattern("sinew: %^%l%$: %v");
  CLI::App app("Optical motion capture: from cameras or marker files to a moving character.",
               "sinew");
  app.set_version_flag("--version", "sinew " SINEW_VERSION);
  app.formatter(std::make_shared<PlainHelp>());
  add_commands(app, argv, own, other);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::RuntimeError&) {
    // The command has said why.
    return kFailed;
  } catch (const CLI::ParseError& error) {
    spdlog::error("{} (see --help)", error.what());
    return kWrongCall;
  } catch (const pipeline::WrongSettings& error) {
    spdlog::error("{} (see --help)", error.what());
    return kWrongCall;
  }
  return 0;
}

}  // namespace

int run_program(int argc, char** argv, std::span<const Command> own, const char* other) {
  try {
    return run(argc, argv, own, other);
  } catch (const std::bad_alloc&) {
    std::cerr << "sinew: error: there is not enough memory for this\n";
    return kFailed;
  } catch (const std::exception& error) {
    std::cerr << "sinew: error: " << error.what() << '\n';
    return kFailed;
  }
}

}  // namespace sinew::cli
