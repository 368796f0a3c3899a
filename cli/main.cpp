#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <exception>
#include <iostream>
#include <regex>

#include "cli/calibrate.hpp"
#include "cli/camera_commands.hpp"
#include "cli/commands.hpp"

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

void add_commands(CLI::App& app) {
  app.require_subcommand(1);

  // Files
  add_info(app);
  add_convert(app);
  add_label(app);
  add_clean(app);

  // Solving
  add_prop(app);
  add_subject(app);
  add_solve(app);
  add_retarget(app);
  add_batch(app);
  add_edit(app);
  add_dynamics(app);

  // Cameras
  add_cameras(app);
  add_camera(app);
  add_mask(app);
  add_centroids(app);
  add_simulate(app);
  add_calibrate(app);
  add_reconstruct(app);
  add_demo(app);

  // Streaming
  add_serve(app);
  add_watch(app);
  add_control(app);
  add_takes(app);
  add_share(app);
  add_token(app);
  add_gateway(app);
}

int run(int argc, char** argv) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("sinew"));
  spdlog::set_pattern("sinew: %^%l%$: %v");
  CLI::App app("Optical motion capture: from cameras or marker files to a moving character.",
               "sinew");
  app.set_version_flag("--version", "sinew " SINEW_VERSION);
  app.formatter(std::make_shared<PlainHelp>());
  add_commands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    spdlog::error("{} (see --help)", error.what());
    return kWrongCall;
  }
  return 0;
}

}  // namespace
}  // namespace sinew::cli

int main(int argc, char** argv) {
  try {
    return sinew::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "sinew: error: there is not enough memory for this\n";
    return sinew::cli::kFailed;
  } catch (const std::exception& error) {
    std::cerr << "sinew: error: " << error.what() << '\n';
    return sinew::cli::kFailed;
  }
}
