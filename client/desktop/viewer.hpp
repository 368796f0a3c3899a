#pragma once

#include "client/desktop/desk/desk_panel.hpp"
#include "client/desktop/panels/capture_dialog.hpp"
#include "client/desktop/panels/curve_editor.hpp"
#include "client/desktop/panels/document_panel.hpp"
#include "client/desktop/panels/export_dialog.hpp"
#include "client/desktop/panels/file_dialog.hpp"
#include "client/desktop/panels/graph_view.hpp"
#include "client/desktop/panels/handles.hpp"
#include "client/desktop/panels/takes_panel.hpp"
#include "client/desktop/panels/timeline.hpp"
#include "client/desktop/video_render.hpp"
#include "client/desktop/window.hpp"

namespace sinew::client {

// Starts a private server for it, and waits. `character` may be empty. Throws std::runtime_error.
std::unique_ptr<Session> open_file(const std::filesystem::path& file,
                                   const std::string& character = {},
                                   std::optional<double> hold_at_s = {});

// The same for a capture, from a file of settings.
std::unique_ptr<Session> open_capture(const std::filesystem::path& settings);

// Shows nothing but a dialog until a file is opened in it, or a capture is started. Null if the
// user gives up.
std::unique_ptr<Session> ask_for_file(Window& window, const std::string& character);

// The whole window: the picture, and the panels round it.
class Viewer {
 public:
  // `frugal` is for a renderer that runs on the CPU. Files that are opened later are shown on
  // `character`, or on the last that was opened.
  Viewer(Window& window, std::unique_ptr<Session> session, bool frugal, std::string character = {});

  // It plays sound.
  bool is_heard = false;

  // Takes in the user's input, and draws one picture.
  const Canvas& draw();
  // As if it were dropped on the window.
  void open(const std::filesystem::path& file);
  // The window was closed, and nothing is left unsaved.
  bool is_done() const { return is_done_; }

  Session& session() { return *work_->session; }
  const Picture& picture() const { return picture_; }
  Director& director() { return work_->director; }

 private:
  enum class Bottom : std::uint8_t { kTimeline, kGraph, kCurves };

  // All that belongs to one session.
  struct Workspace {
    explicit Workspace(std::unique_ptr<Session> opened) : session(std::move(opened)) {
      if (session->document() == nullptr && session->may("operate"))
        capture.emplace(session->server());
    }

    std::unique_ptr<Session> session;
    Director director;
    Handles handles;
    Timeline timeline;
    CurveEditor curves;
    GraphView graph;
    // What is picked in it goes to this session.
    FileDialog files;
    DocumentPanel document;
    TakesPanel takes;
    // For an operator of a capture server.
    std::optional<DeskPanel> capture;
    Bottom bottom = Bottom::kTimeline;
    // For trails, while a take is paused.
    Excerpt around;
    std::pair<std::string, std::size_t> around_asked;
    BackgroundTask<Excerpt> around_task;
    std::unique_ptr<VideoRender> shoot;
  };

  Viewport show_panels();
  void show_menus();
  void show_dialogs();
  bool has_desk();
  void show_top_bar();
  void show_side_panel();
  void show_bottom_panel();
  void show_render_dialog();
  void tend_leaving();
  FeedState feed_to_draw();

  Window& window_;
  std::unique_ptr<Workspace> work_;
  Renderer renderer_;
  Canvas canvas_;
  Picture picture_;
  bool has_panels_ = true;
  std::string character_;
  ExportDialog export_;
  CaptureDialog capture_;
  bool opens_render_ = false;
  std::string render_path_;
  // What comes once changes are saved or given up: another file, or with no name the end.
  std::optional<std::filesystem::path> next_;
  bool next_is_capture_ = false;
  BackgroundTask<std::unique_ptr<Session>> opening_;
  bool is_done_ = false;
};

}  // namespace sinew::client
