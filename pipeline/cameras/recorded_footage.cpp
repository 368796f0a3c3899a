#include <spdlog/spdlog.h>

#include <deque>

#include "pipeline/cameras/footage_source.hpp"
#include "pipeline/in_parallel.hpp"
#include "vision/centroid_source.hpp"

namespace sinew::pipeline {
namespace {

// One recording, read a little ahead.
struct RecordingTrack {
  static constexpr std::size_t kImagesAhead = 64;

  std::string name;
  std::unique_ptr<vision::CentroidSource> source;
  std::deque<Exposure> ahead;
  bool ended = false;
  std::int64_t images = 0;
  std::size_t damaged = 0;
  std::size_t overexposed = 0;
  std::size_t repeated = 0;

  bool is_starved() const { return ahead.empty() && !ended; }

  void read_ahead() {
    for (std::size_t count = ahead.size(); count < kImagesAhead && !ended; ++count) {
      ended = !source->grab();
      if (!ended) keep(source->look());
    }
  }

  void keep(SpottedImage spotted) {
    images += 1;
    const std::int64_t number = spotted.exposure.number;
    if (spotted.fault == ImageFault::kNone) {
      ahead.push_back(std::move(spotted.exposure));
    } else if (spotted.fault == ImageFault::kDamaged && damaged++ == 0) {
      spdlog::warn("camera {}: image {} is damaged; such images are left out", name, number);
    } else if (spotted.fault == ImageFault::kRepeated && repeated++ == 0) {
      spdlog::warn("camera {}: image {} repeats the last; such images are left out", name, number);
    } else if (spotted.fault == ImageFault::kOverexposed && overexposed++ == 0) {
      spdlog::warn(
          "camera {}: image {} has too many bright spots; such images are left out, so lower the "
          "exposure or raise the threshold",
          name, number);
    }
  }
};

class RecordedFootage final : public FootageStream::FootageSource {
 public:
  RecordedFootage(const Rig& rig, FootageOptions options)
      : options_(std::move(options)), tracks_(rig.cameras.size()) {
    vision::CentroidSources sources = vision::open_recordings(rig);
    rate_ = vision::rate_of(sources);
    for (std::size_t camera = 0; camera < sources.size(); ++camera) {
      stated_images_ += sources[camera]->format().stated_frames;
      tracks_[camera].name = rig.cameras[camera].name;
      tracks_[camera].source = std::move(sources[camera]);
    }
  }

  double rate() const override { return rate_; }

  std::size_t bad_images(std::size_t camera) const override {
    const RecordingTrack& track = tracks_.at(camera);
    return track.damaged + track.overexposed + track.repeated;
  }

  std::optional<CameraExposure> next() override {
    while (std::ranges::any_of(tracks_, &RecordingTrack::is_starved)) {
      if (options_.stop()) return std::nullopt;
      std::int64_t done = 0;
      for (const RecordingTrack& track : tracks_) done += track.images;
      options_.progress(static_cast<double>(done) / std::max(done + 1, stated_images_));
      in_parallel(tracks_.size(), [&](std::size_t camera) { tracks_[camera].read_ahead(); });
    }
    const auto earliest = std::ranges::min_element(tracks_, {}, [](const RecordingTrack& track) {
      return track.ahead.empty() ? HUGE_VAL : track.ahead.front().time_s;
    });
    if (earliest->ahead.empty()) return std::nullopt;
    CameraExposure image{static_cast<std::size_t>(earliest - tracks_.begin()),
                         std::move(earliest->ahead.front())};
    earliest->ahead.pop_front();
    return image;
  }

 private:
  FootageOptions options_;
  std::vector<RecordingTrack> tracks_;
  double rate_ = 0;
  std::int64_t stated_images_ = 0;
};

}  // namespace

std::unique_ptr<FootageStream::FootageSource> recorded_footage(const Rig& rig,
                                                               FootageOptions options) {
  return std::make_unique<RecordedFootage>(rig, std::move(options));
}

}  // namespace sinew::pipeline
