#include "client/desktop/viewer.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <thread>

#include "client/desktop/between.hpp"
#include "client/desktop/panels/menus.hpp"
#include "client/desktop/panels/status.hpp"

namespace sinew::client {
namespace {

constexpr int kSmoothSamples = 4;
constexpr double kTopBarHeight = 41;
constexpr double kSwitchesWidth = 184;
constexpr double kSideWidth = 334;
constexpr double kRecordWidth = 432;
constexpr double kTransportHeight = 48;
constexpr double kCurvesHeight = 230;

std::unique_ptr<Session> session_on_own_server(const std::vector<std::string>& options,
                                               std::optional<double> hold_at_s) {
  auto server = std::make_unique<PrivateServer>(options);
  const proto::Address address = server->wait_for_address();
  return std::make_unique<Session>(address, std::move(server), hold_at_s);
}

void show_panel(const char* name, const Viewport& place, const std::function<void()>& fill) {
  ImGui::SetNextWindowPos(im_point(place.corner));
  ImGui::SetNextWindowSize(im_point(place.size));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::Begin(name, nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar();
  fill();
  ImGui::End();
}

}  // namespace

std::unique_ptr<Session> open_file(const std::filesystem::path& file, const std::string& character,
                                   std::optional<double> hold_at_s) {
  std::vector<std::string> options{"--open=" + file.string(), "--listen=127.0.0.1:0"};
  if (!character.empty()) options.push_back("--character=" + character);
  return session_on_own_server(options, hold_at_s);
}

std::unique_ptr<Session> open_capture(const std::filesystem::path& settings) {
  return session_on_own_server({"--settings=" + settings.string()}, std::nullopt);
}

std::unique_ptr<Session> ask_for_file(Window& window, const std::string& character) {
  FileDialog files;
  CaptureDialog capture;
  BackgroundTask<std::unique_ptr<Session>> opening;
  std::string news = "Open a take, a motion or an edit file, or drop one here; or start a capture.";
  const auto start = [&](const std::filesystem::path& file) {
    news = "Opening " + file.filename().string() + "…";
    opening.start([file, character] { return open_file(file, character); });
  };
  const auto ask = [&] { files.open("Open", FileDialog::Kind::kSource, ".", start); };
  for (; !window.take_close_request(); window.present()) {
    Window::begin_frame();
    if (const auto dropped = window.take_dropped_file()) start(*dropped);
    show_panel("start", {Vec2::Zero(), as_vec2(ImGui::GetIO().DisplaySize)}, [&] {
      ImGui::BeginDisabled(opening.is_busy());
      if (button("Open…", kAccentColour)) ask();
      ImGui::SameLine();
      if (button("Start a capture…", kAccentColour)) capture.open();
      ImGui::EndDisabled();
      show_wrapped(news, kTextColour);
      files.show();
      if (const auto settings = capture.show()) {
        news = "Starting the capture…";
        opening.start([settings] { return open_capture(*settings); });
      }
    });
    Window::draw_widgets();
    try {
      if (auto opened = opening.take()) return std::move(*opened);
    } catch (const std::runtime_error& error) {
      news = error.what();
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
  }
  return nullptr;
}

Viewer::Viewer(Window& window, std::unique_ptr<Session> session, bool frugal, std::string character)
    : window_(window),
      work_(std::make_unique<Workspace>(std::move(session))),
      renderer_(frugal),
      canvas_(frugal ? 0 : kSmoothSamples),
      character_(std::move(character)) {}

void Viewer::open(const std::filesystem::path& file) { next_ = file; }

void Viewer::tend_leaving() {
  if (const auto dropped = window_.take_dropped_file()) open(*dropped);
  if (window_.take_close_request()) next_.emplace();
  try {
    if (auto opened = opening_.take()) work_ = std::make_unique<Workspace>(std::move(*opened));
  } catch (const std::runtime_error& error) {
    session().complain(error.what());
  }
  if (next_ && session().has_own_server() && work_->capture && work_->capture->is_recording()) {
    session().complain("This window's server is recording. Stop the take first.");
    next_.reset();
  }
  if (!next_) next_is_capture_ = false;
  if (!next_ || session().is_changing()) return;
  bool leaves = session().document() == nullptr || !session().document()->unsaved();
  if (!leaves) ImGui::OpenPopup("Unsaved changes");
  if (begin_dialog("Unsaved changes")) {
    show_wrapped("Save them to " + session().document()->saves_to() + "?", kTextColour);
    if (button("Save them", kAccentColour)) {
      v1::Change change;
      change.set_save(true);
      session().change(change);
    }
    ImGui::SameLine();
    leaves = button("Give them up") || leaves;
    ImGui::SameLine();
    if (button("Cancel")) next_.reset();
    if (leaves || !next_ || session().is_changing()) ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
  }
  if (!leaves || !next_) return;
  const std::filesystem::path file = *std::exchange(next_, std::nullopt);
  is_done_ = file.empty();
  if (is_done_) return;
  session().complain(next_is_capture_ ? "Starting the capture…"
                                      : "Opening " + file.filename().string() + "…");
  opening_.start(
      [file, character = character_, is_capture = std::exchange(next_is_capture_, false)] {
        return is_capture ? open_capture(file) : open_file(file, character);
      });
}

void Viewer::show_render_dialog() {
  if (std::exchange(opens_render_, false)) {
    const std::filesystem::path name =
        session().feed().scene ? session().feed().scene->name : "take";
    render_path_ = absolute(folder_of(session()) / name.filename().replace_extension(".mp4"))
                       .lexically_normal();
    ImGui::OpenPopup("Render");
  }
  if (!begin_dialog("Render")) return;
  std::unique_ptr<VideoRender>& shoot = work_->shoot;
  const FrameRange frames =
      work_->timeline.marked.value_or(FrameRange{0, session().feed().playback->frames()});
  show_wrapped("Frames " + std::to_string(session().numbered(frames.begin)) + " to " +
               std::to_string(session().numbered(frames.end - 1.0)) +
               " at 1920×1080, as a video or numbered PNG files. Shift and drag on the timeline to "
               "choose frames.");
  ImGui::SetNextItemWidth(-1);
  ImGui::InputText("##path", &render_path_);
  bool closes = false;
  try {
    if (shoot) {
      ImGui::ProgressBar(shoot->share_done());
      closes = !shoot->step();
      if (closes) session().complain("Rendered " + render_path_);
    } else if (button(std::filesystem::exists(render_path_) ? "Replace" : "Start", kAccentColour)) {
      shoot = std::make_unique<VideoRender>(RenderSettings{render_path_, frames, {1920, 1080}},
                                            session(), work_->director);
    }
  } catch (const std::runtime_error& error) {
    session().complain(error.what());
    closes = true;
  }
  if (!shoot) ImGui::SameLine();
  if (button("Cancel") || closes) {
    shoot.reset();
    ImGui::CloseCurrentPopup();
  }
  ImGui::EndPopup();
}

void Viewer::show_menus() {
  FileDialog& files = work_->files;
  const auto wear = [this](const std::filesystem::path& file) {
    v1::Change change;
    change.set_character(character_ = file);
    session().change(change);
  };
  show_file_menu(
      session(),
      {[&] {
         files.open("Open", FileDialog::Kind::kSource, folder_of(session()),
                    std::bind_front(&Viewer::open, this));
       },
       [&] {
         files.open("Open a character", FileDialog::Kind::kCharacter, folder_of(session()), wear);
       },
       [&] { export_.open(session()); }, [&] { opens_render_ = true; }, [&] { capture_.open(); }});
  show_view_menu(work_->director);
  show_media_menu(session().media());
  show_add_menu(session(), work_->handles, work_->timeline.marked, files);
  ImGui::Dummy({12, 0});
  ImGui::SameLine();
}

void Viewer::show_dialogs() {
  work_->files.show();
  if (work_->capture) work_->capture->show_dialogs();
  if (const auto settings = capture_.show())
    std::tie(next_, next_is_capture_) = std::pair(*settings, true);
  if (session().document() != nullptr) export_.show(session(), work_->timeline.marked);
  if (session().feed().playback) show_render_dialog();
}

// A take that plays on a server with no input has no desk.
bool Viewer::has_desk() {
  return work_->capture && (!session().feed().playback || work_->capture->can_record());
}

void Viewer::show_top_bar() {
  show_menus();
  show_title(session());
  if (session().document() != nullptr) {
    ImGui::SameLine(ImGui::GetWindowWidth() - kSideWidth + ImGui::GetStyle().WindowPadding.x);
    DocumentPanel::show_history(session());
  } else if (has_desk()) {
    ImGui::SameLine(ImGui::GetWindowWidth() - kRecordWidth);
    work_->capture->show_record(session().feed());
  }
}

void Viewer::show_side_panel() {
  if (session().document() != nullptr) {
    if (const auto name = std::exchange(work_->timeline.found_marker, std::nullopt)) {
      work_->handles.picked = Pick{.name = *name};
      work_->handles.bone.reset();
    }
    work_->document.show(session(), work_->handles, work_->timeline.marked);
    return;
  }
  // So that all five names fit.
  const auto narrowly = [](const std::function<bool()>& begin) {
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {4, ImGui::GetStyle().FramePadding.y});
    const bool is_open = begin();
    ImGui::PopStyleVar();
    return is_open;
  };
  if (!narrowly([] { return ImGui::BeginTabBar("side"); })) return;
  const auto page = [&](const char* name, const std::function<void()>& fill) {
    if (!narrowly([&] { return tab(name); })) return;
    ImGui::BeginChild(name);
    fill();
    ImGui::EndChild();
    ImGui::EndTabItem();
  };
  if (std::optional<DeskPanel>& capture = work_->capture;
      has_desk() && session().feed().scene && session().feed().scene->rate > 0) {
    capture->selection = work_->handles.points;
    page("Cast", [&] { capture->show_cast(session().feed()); });
    page("Shoot", [&] { capture->show_shoot(); });
    page("Cameras", [&] { capture->show_cameras(session().feed()); });
    page("Calibration", [&] { capture->show_calibration(session().feed()); });
  }
  page("Takes", [&] { work_->takes.show(session()); });
  ImGui::EndTabBar();
}

void Viewer::show_bottom_panel() {
  work_->timeline.show_transport(session());
  constexpr std::array kPages{"Timeline", "Graph", "Curves"};
  constexpr float kPageWidth = 78;
  const v1::Document* document = session().document();
  std::size_t pages = document == nullptr ? 0 : 2;
  if (document != nullptr && document->kind() == "edits") ++pages;
  for (std::size_t page = 0; page < pages; ++page) {
    const auto bottom = static_cast<Bottom>(page);
    ImGui::SameLine(ImGui::GetWindowWidth() - (pages - page) * (kPageWidth + 6) - 6);
    if (button(kPages.at(page),
               work_->bottom == bottom ? std::optional(kAccentColour) : std::nullopt, kPageWidth))
      work_->bottom = bottom;
  }
  if (work_->bottom == Bottom::kTimeline) work_->timeline.show_lanes(session());
  if (work_->bottom == Bottom::kGraph)
    work_->graph.show(session(), work_->handles, work_->timeline.marked);
  if (work_->bottom == Bottom::kCurves) work_->curves.show(session());
}

Viewport Viewer::show_panels() {
  const ImGuiIO& input = ImGui::GetIO();
  const Vec2 window = as_vec2(input.DisplaySize).cwiseMax(1);
  if (!input.WantTextInput && ImGui::IsKeyPressed('H', false)) has_panels_ = !has_panels_;
  if (!has_panels_) return {Vec2::Zero(), window};
  double bottom = 0;
  if (session().feed().playback && !session().feed().playback->take().empty()) {
    bottom =
        kTransportHeight +
        (work_->bottom == Bottom::kTimeline ? Timeline::wanted_height(session()) : kCurvesHeight);
    show_panel("bottom", {{0, window.y() - bottom}, {window.x(), bottom}},
               [this] { show_bottom_panel(); });
  }
  const Vec2 size =
      Vec2(window.x() - kSwitchesWidth - kSideWidth, window.y() - kTopBarHeight - bottom)
          .cwiseMax(1);
  show_panel("top", {{0, 0}, {window.x(), kTopBarHeight}}, [this] { show_top_bar(); });
  show_panel("switches", {{0, kTopBarHeight}, {kSwitchesWidth, size.y()}},
             [this] { show_switches(session().feed(), work_->director.toggles); });
  show_panel("side", {{window.x() - kSideWidth, kTopBarHeight}, {kSideWidth, size.y()}},
             [this] { show_side_panel(); });
  if (work_->capture && !session().feed().playback)
    work_->capture->show_wall({kSwitchesWidth, kTopBarHeight}, size);
  return {{kSwitchesWidth, kTopBarHeight}, size};
}

// While a take is paused, its trails are the frames before and after.
FeedState Viewer::feed_to_draw() {
  FeedState feed = session().feed();
  if (!feed.frame) return feed;
  if (!feed.playback || !feed.playback->paused()) {
    feed.frame = std::make_shared<proto::StreamFrame>(frame_to_show(feed, Clock::now()));
    return feed;
  }
  if (!work_->director.toggles.trails) return feed;
  try {
    if (auto excerpt = work_->around_task.take()) work_->around = std::move(*excerpt);
  } catch (const std::runtime_error& error) {
    session().complain(error.what());
  }
  const std::pair wanted(feed.playback->take(), session().frame());
  if (!work_->around_task.is_busy() && std::exchange(work_->around_asked, wanted) != wanted) {
    const std::size_t reach = std::min(feed.playback->rate() / 3, 500.0);
    work_->around_task.start(
        [server = session().server(), playback = *feed.playback, frame = wanted.second, reach] {
          return fetch_excerpt(server, playback, frame - std::min(frame, reach), 2 * reach + 1);
        });
  }
  feed.recent.clear();
  for (const auto& [scene, frame] : work_->around.frames)
    feed.recent.push_back({std::make_shared<proto::StreamFrame>(frame), {}});
  return feed;
}

const Canvas& Viewer::draw() {
  Window::begin_frame();
  tend_leaving();
  session().is_heard = is_heard && !work_->shoot;
  session().update();
  const Viewport viewport = show_panels();
  show_dialogs();
  const v1::Document* document = session().document();
  const bool is_paused =
      document != nullptr && session().feed().playback && session().feed().playback->paused();
  // The characters after an edit's own actors are a crowd.
  work_->director.toggles.posable_actors = 0;
  if (is_paused)
    work_->director.toggles.posable_actors = document->actors() > 0 ? document->actors() : SIZE_MAX;
  work_->director.marks = marker_marks(session().feed(), session().document());
  // A render has the video's reader to itself.
  if (!work_->shoot)
    work_->director.reference =
        session().media().reference_at(session().media_time(session().present_frame()));
  picture_ =
      work_->director.direct(feed_to_draw(), viewport, session().looks(), ImGui::GetIO().DeltaTime);
  work_->handles.work(session(), picture_, work_->director);
  show_overlay(session(), picture_);
  renderer_.draw(picture_, canvas_, window_.size().cwiseMax(1),
                 ImGui::GetIO().DisplayFramebufferScale.x);
  Window::draw_widgets();
  return canvas_;
}

}  // namespace sinew::client
