#include "client/desktop/video_render.hpp"

#include <fmt/core.h>

#include "formats/file.hpp"

namespace sinew::client {
namespace {

constexpr std::size_t kExcerptFrames = 128;
constexpr double kFastestVideoHz = 60.5;

}  // namespace

bool is_shootable(const std::filesystem::path& path) {
  return std::ranges::count(std::array{".mp4", ".mov", ".mkv", ".webm", ".png"},
                            formats::extension_of(path)) > 0;
}

VideoRender::VideoRender(const RenderSettings& order, Session& session, Director director)
    : order_(order),
      session_(session),
      playback_(session.feed().playback.value_or(v1::Playback())),
      director_(std::move(director)),
      stride_(std::ceil(playback_.rate() / kFastestVideoHz)),
      next_(order.frames.begin) {
  if (playback_.frames() == 0)
    throw std::runtime_error("only a file or a recorded take can be rendered");
  if (!is_shootable(order.path))
    throw formats::FileError(order.path, "the name must end in .mp4, .mov, .mkv, .webm or .png");
  if (order.frames.begin >= order.frames.end || order.frames.end > playback_.frames())
    throw std::runtime_error(fmt::format("there are only frames {} to {}", session.numbered(0),
                                         session.numbered(playback_.frames() - 1)));
  if (formats::extension_of(order.path) != ".png") partial_.emplace(order.path);
  director_.jump();
}

void VideoRender::open_video() {
  media::VideoSettings settings{order_.size.x(), order_.size.y(), playback_.rate() / stride_};
  if (const std::optional<Timecode> own = shown_.frame ? shown_.frame->timecode : std::nullopt) {
    const double times = settings.rate / own->rate;
    if (std::abs(times - std::round(times)) < 1e-6)
      settings.timecode = {settings.rate, own->drop_frame, times * own->frames};
  }
  if (const TakeMedia& media = session_.media();
      media.sound() != nullptr && !media.choice.is_muted) {
    sound_.emplace(media.open_sound());
    settings.sound_rate = kPlayedSoundRate;
  }
  video_.emplace(order_.path, partial_->path(), settings);
}

void VideoRender::add_to_video() {
  if (!video_) open_video();
  const double time_s = static_cast<double>(next_ - order_.frames.begin) / playback_.rate();
  const std::vector<unsigned char> pixels = canvas_.pixels();
  const int row = 3 * order_.size.x();
  video_->add({&pixels[pixels.size() - row], order_.size.x(), order_.size.y(), -row}, time_s);
  if (!sound_) return;
  const std::int64_t end = std::llround((time_s + stride_ / playback_.rate()) * kPlayedSoundRate);
  std::vector<float> samples(2 * (end - samples_written_));
  sound_->read(session_.media_time(order_.frames.begin) +
                   1.0 * std::exchange(samples_written_, end) / kPlayedSoundRate,
               samples);
  video_->add_sound(samples);
}

double VideoRender::share_done() const {
  return std::min(1.0, static_cast<double>(next_ - order_.frames.begin) / order_.frames.size());
}

bool VideoRender::step() {
  if (auto excerpt = task_.take()) excerpt_ = std::move(*excerpt);
  if (task_.is_busy()) return true;
  if (next_ >= fetched_.end) {
    fetched_ = {next_, next_ + kExcerptFrames};
    task_.start([server = session_.server(), playback = playback_, first = next_] {
      return fetch_excerpt(server, playback, first, kExcerptFrames);
    });
    return true;
  }
  // Where a take has lost frames, the last is held.
  for (const auto& [scene, frame] : excerpt_.frames) {
    if (shown_.frame && (frame.stamp.index <= shown_.frame->stamp.index ||
                         std::cmp_greater(frame.stamp.index, next_)))
      continue;
    if (scene != shown_.scene) shown_.recent.clear();
    shown_.scene = scene;
    shown_.frame = std::make_shared<proto::StreamFrame>(frame);
    shown_.recent.push_back({shown_.frame, {}});
    if (shown_.recent.size() > playback_.rate() / 2) shown_.recent.erase(shown_.recent.begin());
  }
  director_.reference = session_.media().reference_at(session_.media_time(next_));
  Director next = director_;
  const Picture picture = next.direct(shown_, {Vec2::Zero(), order_.size.cast<double>()},
                                      session_.looks(), stride_ / playback_.rate());
  if (!session_.is_loaded()) return true;
  director_ = std::move(next);
  renderer_.draw(picture, canvas_, order_.size);
  if (partial_) {
    add_to_video();
  } else {
    canvas_.save_png(std::filesystem::path(order_.path)
                         .replace_filename(fmt::format("{}-{:05}.png", order_.path.stem().string(),
                                                       session_.numbered(next_))));
  }
  next_ += stride_;
  if (next_ < order_.frames.end) return true;
  if (video_) video_->finish();
  if (partial_) partial_->commit();
  return false;
}

}  // namespace sinew::client
