#pragma once

#include "client/desktop/director.hpp"
#include "client/desktop/draw/renderer.hpp"
#include "client/desktop/session.hpp"
#include "core/time/frame_range.hpp"
#include "formats/output/partial_file.hpp"
#include "media/video_writer.hpp"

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
  // It keeps the director's view and switches, and the session's choice of sound and video.
  VideoRender(const RenderSettings& order, Session& session, Director director);

  // Renders a frame if all that it needs has come. False once all are written.
  bool step();
  double share_done() const;

 private:
  void open_video();
  void add_to_video();

  RenderSettings order_;
  Session& session_;
  v1::Playback playback_;
  Director director_;
  Renderer renderer_{false};
  Canvas canvas_{4};
  std::size_t stride_;
  std::size_t next_;
  std::optional<formats::PartialFile> partial_;
  std::optional<media::VideoWriter> video_;
  std::optional<RemoteSound> sound_;
  std::int64_t samples_written_ = 0;
  Excerpt excerpt_;
  FrameRange fetched_;
  BackgroundTask<Excerpt> task_;
  FeedState shown_;
};

}  // namespace sinew::client
