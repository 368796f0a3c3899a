#pragma once

#include "client/desktop/director.hpp"
#include "client/desktop/draw/renderer.hpp"
#include "client/desktop/draw/video_file.hpp"
#include "client/desktop/session.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::client {

struct RenderSettings {
  // A video, or the first of numbered PNG files.
  std::filesystem::path path;
  FrameRange frames;
  Eigen::Vector2i size{1280, 720};
};

// Whether the name ends in .mp4, .mov, .mkv, .webm or .png.
bool is_shootable(const std::filesystem::path& path);

// Renders frames of what is being played, each exactly, with no panels. Above 60 Hz it takes every
// second or third. All of it throws std::runtime_error.
class VideoRender {
 public:
  // It keeps the director's view and switches.
  VideoRender(const RenderSettings& order, Session& session, Director director);

  // Renders a frame if all that it needs has come. False once all are written.
  bool step();
  double share_done() const;

 private:
  RenderSettings order_;
  Session& session_;
  v1::Playback playback_;
  Director director_;
  Renderer renderer_{false};
  Canvas canvas_{4};
  std::size_t stride_;
  std::size_t next_;
  std::optional<VideoFile> video_;
  Excerpt excerpt_;
  FrameRange fetched_;
  BackgroundTask<Excerpt> task_;
  FeedState shown_;
};

}  // namespace sinew::client
