#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/live/demo_audience.hpp"
#include "cli/options.hpp"
#include "formats/text/words.hpp"
#include "pipeline/load_character.hpp"
#include "platform/glib/child_process.hpp"
#include "platform/stop_signals.hpp"
#include "platform/this_process.hpp"
#include "server/inputs/camera_input.hpp"
#include "server/service.hpp"
#include "sim/characters.hpp"

namespace sinew::cli {
namespace {

constexpr double kDemoRate = 120;
constexpr double kHeadlessSeconds = 10;

struct DemoCall {
  bool headless = false;
  // 0 if not given.
  double seconds = 0;
  std::string character{sim::kBuiltInCharacters[0]};
  std::filesystem::path report;
};

// Opens the viewer if it can, and says when the demo is over.
class DemoEnd {
 public:
  DemoEnd(const DemoCall& call, const std::string& url) : seconds_(call.seconds) {
    const std::filesystem::path viewer = platform::install_prefix() / "bin/sinew-view";
    if (call.headless || !platform::has_display()) {
      go_headless(call.headless ? "" : "there is no display, so ");
    } else if (!exists(viewer)) {
      go_headless("sinew-view is not installed, so ");
    } else {
      viewer_.emplace(std::vector<std::string>{viewer, url},
                      platform::ChildProcess::Streams::kShared);
    }
  }

  bool has_come() {
    if (platform::stop_was_signalled()) return true;
    if (viewer_ && viewer_->state() == platform::ChildProcess::State::kFailed) {
      viewer_.reset();
      go_headless("sinew-view could not run, so ");
    }
    if (viewer_ && viewer_->state() == platform::ChildProcess::State::kSucceeded) return true;
    return seconds_ > 0 &&
           std::chrono::duration<double>(server::Clock::now() - start_).count() > seconds_;
  }

 private:
  void go_headless(const char* reason) {
    if (seconds_ == 0) seconds_ = kHeadlessSeconds;
    spdlog::info("{}the demo runs headless for {:g} s", reason, seconds_);
  }

  double seconds_;
  server::Clock::time_point start_ = server::Clock::now();
  std::optional<platform::ChildProcess> viewer_;
};

void print_demo_figures(const report::Json& figures) {
  const auto value = [&](const char* key) { return figures.at(key).get<double>(); };
  const auto percent = [&](const char* key) { return 100 * value(key); };
  std::cout
      << fmt::format("rate     {:.1f} of {:g} frames a second from {:g} cameras, {:.1f}% tracked\n",
                     value("rate"), value("camera_rate"), value("camera_count"),
                     percent("tracked_share"))
      << fmt::format(
             "latency  {:.1f} ms median, {:.1f} ms at the 99th percentile, from capture to a "
             "WebSocket client\n         and the pose is {:.1f} ms behind that, for smoothing\n",
             value("median_latency_ms"), value("p99_latency_ms"), value("smoothing_delay_ms"))
      << fmt::format("points   {:.2f} mm mean error, {:.2f}% of markers found, {:.2f}% ghosts\n",
                     value("point_error_mm"), percent("found_share"), percent("ghost_share"))
      << fmt::format("labels   {:.2f}% wrong\n", percent("wrong_label_share"))
      << fmt::format("joints   {:.1f} mm mean error\n", value("joint_error_mm"));
}

void demo(const DemoCall& call) {
  const auto character = pipeline::load_live_character(call.character);
  const pipeline::SimulatedCapture capture = pipeline::rehearse(kDemoRate, 1);
  CaptureLog log;
  server::Service service(proto::Address{.port = 0});
  platform::catch_stop_signals();
  pipeline::LiveSetup setup{.rig = capture.rig, .actors = {capture.fitted}};
  setup.casting.common = character;
  service.start({"Sinew demo", std::move(setup),
                 log.tap(server::run_cameras(capture.rig, capture.cameras()))});
  spdlog::info("{} virtual cameras film a performer, live at {}", capture.rig.cameras.size(),
               service.url());
  DemoAudience audience(proto::parse_watch_url(service.url()), capture, log);
  DemoEnd curtain(call, service.url());
  service.serve_until([&] {
    while (!curtain.has_come()) {
      audience.watch();
      service.tend();
    }
    return true;
  });
  const report::Json figures = audience.figures();
  print_demo_figures(figures);
  report::write_report(call.report, "Sinew demo", figures);
}

}  // namespace

void add_demo(CLI::App& command) {
  const auto call = std::make_shared<DemoCall>();
  command.add_flag("--headless", call->headless, "Do not open the viewer");
  command
      .add_option("--seconds", call->seconds,
                  "How long to run; else until the viewer is closed, or 10 s without one")
      ->type_name("N")
      ->check([](const std::string& text) {
        const bool in_range =
            formats::parse_number(text) >= 0.5 && formats::parse_number(text) <= 1e6;
        return in_range ? "" : "it is a number from 0.5 to 1000000";
      });
  command
      .add_option("--character", call->character,
                  fmt::format("A glTF, GLB, VRM or FBX file, or one of {}",
                              fmt::join(sim::kBuiltInCharacters, ", ")))
      ->type_name("FILE");
  add_report_option(command, call->report);
  command.callback([call] { demo(*call); });
}

}  // namespace sinew::cli
