#include "media/video_reader.hpp"

extern "C" {
#include <libswscale/swscale.h>
}

#include <algorithm>
#include <array>
#include <cmath>

#include "media/ffmpeg.hpp"

namespace sinew::media {
namespace {

// Further ahead than this, a seek is quicker than decoding all between.
constexpr double kLongestWindS = 3;

RgbImage turned_clockwise(const RgbImage& image) {
  RgbImage turned{image.height, image.width, image.pixels};
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      std::copy_n(&image.pixels[3L * (y * image.width + x)], 3,
                  &turned.pixels[3L * (x * turned.width + image.height - 1 - y)]);
    }
  }
  return turned;
}

}  // namespace

struct VideoReader::State {
  State(const std::filesystem::path& path, ByteSource bytes)
      : file(path, AVMEDIA_TYPE_VIDEO, std::move(bytes)) {}

  double time_of(const AVFrame& frame) const {
    return static_cast<double>(frame.best_effort_timestamp) * av_q2d(file.stream()->time_base) -
           start_of(*file.stream());
  }

  void advance() {
    std::swap(shown, ahead);
    has_ahead = file.next(*ahead);
    image.reset();
  }

  void restart_at(double time_s) {
    file.seek(std::max(time_s, 0.0));
    if (!file.next(*ahead)) file.fail("it has no picture that can be decoded");
    advance();
    earliest_s = std::min(time_s, time_of(*shown));
  }

  RgbImage converted() {
    const auto [width, height] = video_size(shown->width, shown->height, longest_side);
    RgbImage rgb{width, height};
    // The scaler writes past the end of a row.
    rgb.pixels.resize(3L * rgb.width * rgb.height + 64);
    scaler.reset(sws_getCachedContext(
        scaler.release(), shown->width, shown->height, static_cast<AVPixelFormat>(shown->format),
        rgb.width, rgb.height, AV_PIX_FMT_RGB24, SWS_BILINEAR, nullptr, nullptr, nullptr));
    if (!scaler) file.fail("its pictures are of a kind that cannot be shown");
    const int* colours = sws_getCoefficients(shown->colorspace);
    sws_setColorspaceDetails(scaler.get(), colours, shown->color_range == AVCOL_RANGE_JPEG ? 1 : 0,
                             colours, 1, 0, 1 << 16, 1 << 16);
    const std::array<std::uint8_t*, 4> planes{rgb.pixels.data()};
    const std::array<int, 4> strides{3 * rgb.width};
    sws_scale(scaler.get(), shown->data, shown->linesize, 0, shown->height, planes.data(),
              strides.data());
    for (int turn = 0; turn < quarter_turns; ++turn) rgb = turned_clockwise(rgb);
    return rgb;
  }

  Decoder file;
  int quarter_turns = 0;
  int longest_side = 0;
  OwnFrame shown{av_frame_alloc()};
  OwnFrame ahead{av_frame_alloc()};
  bool has_ahead = false;
  // From this time on, no earlier picture than `shown` is the nearest.
  double earliest_s = HUGE_VAL;
  std::shared_ptr<const RgbImage> image;
  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler{nullptr, sws_freeContext};
};

VideoReader::VideoReader(const std::filesystem::path& path, ByteSource bytes, int quarter_turns,
                         int longest_side)
    : state_(std::make_unique<State>(path, std::move(bytes))) {
  if (state_->file.stream() == nullptr) state_->file.fail("it has no video");
  state_->quarter_turns = quarter_turns;
  state_->longest_side = longest_side;
}

VideoReader::~VideoReader() = default;

std::shared_ptr<const RgbImage> VideoReader::at(double time_s) {
  State& s = *state_;
  time_s = std::max(time_s, 0.0);
  if (time_s < s.earliest_s || (s.has_ahead && time_s > s.time_of(*s.ahead) + kLongestWindS))
    s.restart_at(time_s);
  while (s.has_ahead) {
    const double between_s = (s.time_of(*s.shown) + s.time_of(*s.ahead)) / 2;
    if (time_s < between_s) break;
    s.earliest_s = between_s;
    s.advance();
  }
  if (!s.image) s.image = std::make_shared<RgbImage>(s.converted());
  return s.image;
}

}  // namespace sinew::media
