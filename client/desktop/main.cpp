#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "client/desktop/viewer.hpp"
#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "platform/this_process.hpp"

namespace sinew::client {
namespace {

using namespace std::chrono_literals;

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;
constexpr auto kShortestFrame = 7ms;
constexpr auto kShortestSoftwareFrame = 33ms;
constexpr double kPatienceForAPoseS = 30;

struct ViewCall {
  std::string source;
  // Absent when the source is a file.
  std::optional<proto::ServerLink> address;
  std::string character;
  std::string screenshot;
  double at_s = 0;
  std::string render;
  std::optional<std::int64_t> first, last;
  std::pair<int, int> size{1280, 720};
  std::optional<ViewFrom> view;
  std::string through;
  bool no_media = false;
};

std::optional<proto::ServerLink> address_in(const std::string& source) {
  std::error_code ignored;
  if (source.find(':') == std::string::npos || std::filesystem::exists(source, ignored)) return {};
  try {
    return proto::parse_watch_url(source);
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError(error.what());
  }
}

void wait_for_pose(Session& session, double at_s) {
  Clock::time_point waiting_since = Clock::now();
  for (session.update(); !session.feed().frame || !is_posed_by(*session.feed().frame, at_s);
       session.update()) {
    const FeedState& feed = session.feed();
    if (!feed.trouble.empty()) throw std::runtime_error(feed.trouble);
    if (feed.playback && !feed.playback->error().empty())
      throw std::runtime_error(feed.playback->error());
    if (feed.frame && feed.frame->time_s < at_s && !feed.playback) waiting_since = Clock::now();
    if (seconds_since(waiting_since) > kPatienceForAPoseS + (feed.playback ? at_s : 0)) {
      throw std::runtime_error(
          fmt::format("no actor was found in {} s, so there is no picture; see what the server "
                      "sends with sinew watch",
                      kPatienceForAPoseS));
    }
    std::this_thread::sleep_for(10ms);
  }
}

void check_media(Session& session, const ViewCall& call) {
  for (session.update(); !session.is_loaded(); session.update()) std::this_thread::sleep_for(5ms);
  const v1::Medium* const video = session.media().video();
  if (!call.no_media && !session.media().trouble().empty())
    throw std::runtime_error(session.media().trouble());
  if (!call.through.empty() &&
      (video == nullptr || video->name() != call.through || !video->has_camera()))
    throw std::runtime_error("the take has no calibrated camera's video named " + call.through);
}

void take_screenshot(Viewer& viewer, const ViewCall& call) {
  wait_for_pose(viewer.session(), viewer.session().document() != nullptr ? 0 : call.at_s);
  check_media(viewer.session(), call);
  // ImGui measures a panel in one frame and shows it in the next.
  for (viewer.draw(); !viewer.session().is_loaded(); viewer.draw())
    std::this_thread::sleep_for(20ms);
  viewer.draw().save_png(call.screenshot);
}

void render(Session& session, const ViewCall& call) {
  wait_for_pose(session, 0);
  check_media(session, call);
  const std::int64_t first = session.numbered(0);
  const std::int64_t frames = session.feed().playback ? session.feed().playback->frames() : 0;
  const FrameRange range{
      static_cast<std::size_t>(call.first.value_or(first) - first),
      static_cast<std::size_t>(call.last.value_or(first + frames - 1) - first + 1)};
  Director director;
  if (call.view) director.look_from(*call.view);
  // An edit's markers are an aid to the animator, and no part of the film.
  director.toggles.markers = session.document() == nullptr || session.document()->kind() != "edits";
  VideoRender shoot({call.render, range, {call.size.first / 2 * 2, call.size.second / 2 * 2}},
                    session, director);
  while (shoot.step()) {
    if (platform::stderr_is_terminal())
      fmt::print(stderr, "rendering {:.0f}%\r", 100 * shoot.share_done());
    std::this_thread::sleep_for(1ms);
  }
  check_media(session, call);
}

void open_viewer(const ViewCall& call) {
  const bool is_shown = call.screenshot.empty() && call.render.empty();
  const std::optional<double> hold_at_s =
      call.screenshot.empty() ? std::nullopt : std::optional(call.at_s);
  // Where they share a machine, the capture comes before its picture. OpenGL's threads inherit
  // this.
  if (call.address) platform::lower_priority();
  const std::string source = call.address ? call.address->text() : call.source;
  Window window(source.empty() ? "Sinew" : "Sinew - " + source, is_shown);
  set_style();
  std::unique_ptr<Session> session;
  if (call.address) {
    session = std::make_unique<Session>(*call.address, nullptr, hold_at_s);
  } else {
    session = call.source.empty() ? ask_for_file(window, call.character)
                                  : open_file(call.source, call.character, hold_at_s);
  }
  if (!session) return;
  session->media().choice = {
      {}, call.through, call.no_media, !call.no_media, !call.through.empty()};
  if (!call.render.empty()) {
    render(*session, call);
    return;
  }
  Viewer viewer(window, std::move(session), is_shown && window.is_software(), call.character);
  viewer.is_heard = is_shown;
  if (call.view) viewer.director().look_from(*call.view);
  if (!is_shown) take_screenshot(viewer, call);
  while (is_shown && !viewer.is_done()) {
    const Clock::time_point start = Clock::now();
    viewer.draw().copy_to_window();
    window.present();
    std::this_thread::sleep_until(start +
                                  (window.is_software() ? kShortestSoftwareFrame : kShortestFrame));
  }
}

void add_options(CLI::App& app, ViewCall& call) {
  app.set_version_flag("--version", "sinew-view " SINEW_VERSION);
  CLI::Option* source = app.add_option(
      "SOURCE", call.source,
      "A server's URL or HOST:PORT, or a take, a motion or an edit file; without one, it asks");
  const auto set_view = [&call](const std::string& name) {
    call.view =
        static_cast<ViewFrom>(std::ranges::find(kViewNames, name, lower_case) - kViewNames.begin());
  };
  app.add_option_function<std::string>("--view", set_view, "Look at the first actor from there")
      ->check(CLI::IsMember({"front", "side", "top"}));
  app.add_option("--character", call.character, "The character to show a file on")
      ->type_name("FILE");
  CLI::Option* through = app.add_option("--through", call.through,
                                        "Draw the scene over this calibrated camera's video")
                             ->type_name("NAME");
  app.add_flag("--no-media", call.no_media, "Leave the take's sound and video out")
      ->excludes(through);
  CLI::Option* screenshot =
      app.add_option("--screenshot", call.screenshot, "Save the first posed frame, and exit")
          ->type_name("PNG")
          ->check([](const std::string& name) {
            return formats::extension_of(name) == ".png" ? "" : "its name must end in .png";
          })
          ->needs(source);
  app.add_option("--at", call.at_s, "Take the screenshot at this time of the stream or the file")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->needs(screenshot);
  CLI::Option* video =
      app.add_option("--render", call.render, "Write a video or numbered PNG files, and exit")
          ->type_name("FILE")
          ->check([](const std::string& name) {
            return is_shootable(name) ? "" : "it is .mp4, .mov, .mkv, .webm or .png";
          })
          ->excludes(screenshot)
          ->needs(source);
  app.add_option("--first", call.first, "The first frame to render")->needs(video);
  app.add_option("--last", call.last, "The last")->needs(video);
  app.add_option("--size", call.size, "Of what is rendered")
      ->type_name("WIDTHxHEIGHT")
      ->delimiter('x')
      ->check(CLI::Range(16, 8192).description(""))
      ->needs(video);
}

int parse_and_view(int argc, char** argv) {
  ViewCall call;
  CLI::App app("Shows a Sinew server, or opens a take, a motion or an edit file.", "sinew-view");
  add_options(app, call);
  try {
    app.parse(argc, argv);
    call.address = address_in(call.source);
    if (call.address && !call.character.empty())
      throw CLI::ValidationError("--character is for a file; a server has its own");
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << "sinew-view: error: " << error.what() << " (see --help)\n";
    return kWrongCall;
  }
  open_viewer(call);
  return 0;
}

}  // namespace
}  // namespace sinew::client

int main(int argc, char** argv) {
  int status = sinew::client::kFailed;
  try {
    status = sinew::client::parse_and_view(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "sinew-view: error: " << error.what() << '\n';
  }
  // Errands may still be running, and must not see the libraries shut down.
  std::cout.flush();
  std::quick_exit(status);
}
