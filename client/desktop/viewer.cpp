#include "client/desktop/viewer.hpp"

#include <imgui_stdlib.h>

#include "client/desktop/between.hpp"
#include "client/desktop/panels/status.hpp"

namespace sinew::client {
namespace {

constexpr int kSmoothSamples = 4;
constexpr double kTopBarHeight = 41;
constexpr double kSwitchesWidth = 184;
constexpr double kSideWidth = 334;
constexpr double kRecordWidth = 432;
constexpr double kTransportHeight = 48;
constexpr double kCurvesHeight = 220;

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

bool begin_dialog(const char* title) {
  ImGui::SetNextWindowPos(im_point(as_vec2(ImGui::GetIO().DisplaySize) / 2), ImGuiCond_Always,
                          {0.5, 0.5});
  ImGui::SetNextWindowSize({460, 0});
  return ImGui::BeginPopupModal(title, nullptr,
                                ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

}  // namespace

std::unique_ptr<Session> open_file(const std::filesystem::path& file, const std::string& character,
                                   std::optional<double> hold_at_s) {
  auto server = std::make_unique<PrivateServer>(file, character);
  const proto::Address address = server->wait_for_address();
  return std::make_unique<Session>(address, std::move(server), hold_at_s);
}

Viewer::Viewer(Window& window, std::unique_ptr<Session> session, bool frugal)
    : window_(window),
      work_(std::make_unique<Workspace>(std::move(session))),
      renderer_(frugal),
      canvas_(frugal ? 0 : kSmoothSamples) {}

void Viewer::open(const std::filesystem::path& file) { next_ = file; }

void Viewer::tend_leaving() {
  if (const auto dropped = window_.take_dropped_file()) open(*dropped);
  if (window_.take_close_request()) next_.emplace();
  try {
    if (auto opened = opening_.take()) work_ = std::make_unique<Workspace>(std::move(*opened));
  } catch (const std::runtime_error& error) {
    session().complain(error.what());
  }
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
  session().complain("Opening " + file.filename().string() + "…");
  opening_.start([file] { return open_file(file); });
}

void Viewer::show_render_dialog() {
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

void Viewer::show_top_bar() {
  show_title(session());
  if (session().document() != nullptr) {
    ImGui::SameLine(ImGui::GetWindowWidth() - kSideWidth + ImGui::GetStyle().WindowPadding.x);
    DocumentPanel::show_history(session());
  } else if (work_->capture && !session().feed().playback) {
    ImGui::SameLine(ImGui::GetWindowWidth() - kRecordWidth);
    work_->capture->show_record(session().feed());
  }
}

void Viewer::show_side_panel() {
  if (session().document() != nullptr) {
    if (const auto name = std::exchange(work_->timeline.found_marker, std::nullopt))
      work_->handles.picked = Pick{.name = *name};
    work_->document.show(session(), work_->handles.picked, work_->timeline.marked);
    return;
  }
  if (!ImGui::BeginTabBar("side")) return;
  const auto page = [&](const char* name, const std::function<void()>& fill) {
    if (!tab(name)) return;
    ImGui::BeginChild(name);
    fill();
    ImGui::EndChild();
    ImGui::EndTabItem();
  };
  if (std::optional<DeskPanel>& capture = work_->capture;
      capture && session().feed().scene && session().feed().scene->rate > 0) {
    capture->selection = work_->handles.points;
    page("Cast", [&] { capture->show_cast(session().feed()); });
    page("Cameras", [&] { capture->show_cameras(session().feed()); });
    page("Calibration", [&] { capture->show_calibration(session().feed()); });
  }
  page("Takes", [&] { work_->takes.show(session()); });
  ImGui::EndTabBar();
}

void Viewer::show_bottom_panel() {
  work_->timeline.show_transport(session());
  const bool has_curves =
      session().document() != nullptr && session().document()->kind() == "edits";
  ImGui::SameLine(ImGui::GetWindowWidth() - (has_curves ? 268 : 100));
  for (const bool curves : {false, true}) {
    if (!has_curves) break;
    if (button(curves ? "Curves" : "Timeline",
               work_->shows_curves == curves ? std::optional(kAccentColour) : std::nullopt, 78))
      work_->shows_curves = curves;
    ImGui::SameLine();
  }
  if (button("Render…", {}, 88)) {
    render_path_ =
        std::filesystem::current_path() /
        std::filesystem::path(session().feed().scene ? session().feed().scene->name : "take")
            .filename()
            .replace_extension(".mp4");
    ImGui::OpenPopup("Render");
  }
  show_render_dialog();
  work_->shows_curves ? work_->curves.show(session()) : work_->timeline.show_lanes(session());
}

Viewport Viewer::show_panels() {
  const ImGuiIO& input = ImGui::GetIO();
  const Vec2 window = as_vec2(input.DisplaySize).cwiseMax(1);
  if (!input.WantTextInput && ImGui::IsKeyPressed('H', false)) has_panels_ = !has_panels_;
  if (!has_panels_) return {Vec2::Zero(), window};
  double bottom = 0;
  if (session().feed().playback && !session().feed().playback->take().empty()) {
    bottom = kTransportHeight +
             (work_->shows_curves ? kCurvesHeight : Timeline::wanted_height(session()));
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
  session().update();
  const Viewport viewport = show_panels();
  work_->director.marks = marker_marks(session().feed(), session().document());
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
