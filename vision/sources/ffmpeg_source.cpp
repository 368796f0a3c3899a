extern "C" {
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "core/text/letters.hpp"
#include "formats/calibration/rig_file.hpp"
#include "vision/sources/ffmpeg_stream.hpp"
#include "vision/sources/grey_decoder.hpp"
#include "vision/sources/mats.hpp"
#include "vision/sources/sources.hpp"

namespace sinew::vision {
namespace {

bool starts_with_grey_plane(AVPixelFormat format) {
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
  return (layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0 &&
         layout->comp[0].depth == 8 && layout->comp[0].step == 1;
}

// Planes of brightness that say nothing else are limited, unless they are all there is.
bool is_video_range(AVPixelFormat format) {
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
  return layout != nullptr && layout->nb_components > 2 && starts_with_grey_plane(format) &&
         !std::string_view(layout->name).starts_with("yuvj");
}

// cv::VideoCapture would make colour images first, at three times the cost, and gives no times for
// the JPEGs that it does not decode.
class FfmpegSource final : public FrameSource {
 public:
  explicit FfmpegSource(const Camera& camera) : source_(camera.source), wanted_(camera.capture) {
    format_.live = formats::kind_of_source(source_) == formats::SourceKind::kUrl;
    connect();
    const AVCodecParameters& codec = *stream_->video().codecpar;
    width_ = codec.width;
    height_ = codec.height;
    if (std::min(width_, height_) <= 0) stream_->fail("holds no image that can be read");
    if (std::max(width_, height_) > kLargestImageSidePx) {
      stream_->fail(fmt::format("its images are over {} pixels a side", kLargestImageSidePx));
    }
    quarter_turns_ = media::quarter_turns_of(stream_->video());
    const bool fits_as_stored =
        camera.lens.width == width_ && width_ != height_ && quarter_turns_ % 2 == 1;
    if (!wanted_.follows_rotation_tag.value_or(!fits_as_stored)) quarter_turns_ = 0;
    format_.has_limited_range = decoder_ && codec.color_range != AVCOL_RANGE_JPEG &&
                                is_video_range(static_cast<AVPixelFormat>(codec.format));
    format_.width = quarter_turns_ % 2 == 0 ? width_ : height_;
    format_.height = quarter_turns_ % 2 == 0 ? height_ : width_;
    const AVCodecDescriptor* kind = avcodec_descriptor_get(codec.codec_id);
    format_.predicted = kind == nullptr || (kind->props & AV_CODEC_PROP_INTRA_ONLY) == 0;
    if (!decoder_) jpeg_.emplace(*find_pixel_format("MJPG"), width_, height_, 0);
    format_.rate = file_rate_ = find_rate(camera);
    if (format_.live) return;
    format_.rate = file_rate_ /= stream_->has_times() ? stream_->periods_per_image(file_rate_) : 1;
    format_.stated_frames = stream_->stated_frames(file_rate_);
    format_.rate = overruling_rate(wanted_, file_rate_)
                       .value_or(stream_->slow_motion_rate(file_rate_).value_or(file_rate_));
    connect();
    if (!grab()) stream_->fail("holds no image that can be read");
    connect();
  }

  VideoFormat format() const override { return format_; }
  ImageStamp stamp() const override {
    return {time_s_ ? std::optional(*time_s_ * file_rate_ / format_.rate) : std::nullopt};
  }
  void restart() override { connect(); }

  std::vector<std::string> mismatches() const override {
    if (!format_.live) return file_mismatches();
    std::string codec = jpeg_ ? "MJPG" : avcodec_get_name(stream_->video().codecpar->codec_id);
    if (lower_case(wanted_.pixel_format) == codec) codec = wanted_.pixel_format;
    std::vector<std::string> lines = format_mismatches(wanted_, format_.rate, codec);
    std::ranges::copy(controls_out_of_reach(wanted_), std::back_inserter(lines));
    return lines;
  }

  bool grab() override {
    if (jpeg_) {
      packet_ = stream_->next();
      if (packet_ == nullptr) return false;
      take_time(packet_->pts != AV_NOPTS_VALUE ? packet_->pts : packet_->dts);
      return true;
    }
    const auto deadline = std::chrono::steady_clock::now() + kTimeToOpenSource;
    for (bool ended = false; avcodec_receive_frame(decoder_.get(), frame_.get()) != 0;) {
      if (ended) return false;
      if (format_.live && std::chrono::steady_clock::now() > deadline) {
        stream_->fail("its images cannot be decoded");
      }
      // A packet that is refused leaves a hole in the times. None asks for the last images.
      const AVPacket* packet = stream_->next();
      avcodec_send_packet(decoder_.get(), packet);
      ended = packet == nullptr;
    }
    take_time(frame_->best_effort_timestamp);
    return true;
  }

  std::optional<ImageView> retrieve() override {
    const auto image =
        jpeg_ ? jpeg_->decode({packet_->data, packet_->data + packet_->size}) : grey_of_frame();
    return image ? std::optional(upright(*image, CV_8UC1)) : std::nullopt;
  }

  std::optional<ColourView> retrieve_colour() override {
    std::optional<ImageView> image;
    if (!jpeg_) {
      image = is_frame_whole() ? converted(AV_PIX_FMT_BGR24, 3, colour_scaler_) : std::nullopt;
    } else if (const auto colour =
                   jpeg_->decode_colour({packet_->data, packet_->data + packet_->size})) {
      image = colour->bytes;
    }
    return image ? std::optional(ColourView{upright(*image, CV_8UC3)}) : std::nullopt;
  }

  std::span<const std::uint8_t> jpeg() const override {
    if (!jpeg_ || quarter_turns_ != 0) return {};
    return {packet_->data, packet_->data + packet_->size};
  }

 private:
  using Scaler = std::unique_ptr<SwsContext, void (*)(SwsContext*)>;

  ImageView upright(const ImageView& image, int type) {
    if (quarter_turns_ == 0) return image;
    cv::Mat& rotated = type == CV_8UC1 ? rotated_grey_ : rotated_colour_;
    cv::rotate(mat_of(image, type), rotated, cv::ROTATE_90_CLOCKWISE + quarter_turns_ - 1);
    return view_of(rotated);
  }

  void connect() {
    stream_.emplace(source_, format_.live);
    first_tick_.reset();
    time_s_.reset();
    const AVCodecParameters* parameters = stream_->video().codecpar;
    if (parameters->codec_id == AV_CODEC_ID_MJPEG) return;
    const AVCodec* codec = avcodec_find_decoder(parameters->codec_id);
    decoder_.reset(avcodec_alloc_context3(codec));
    // Each further thread would hold back an image.
    decoder_->thread_count = 1;
    if (codec == nullptr || avcodec_parameters_to_context(decoder_.get(), parameters) < 0 ||
        avcodec_open2(decoder_.get(), codec, nullptr) < 0) {
      stream_->fail("is not a video that can be read");
    }
  }

  double find_rate(const Camera& camera) {
    const std::optional<double> stated = stream_->rate();
    if (stream_->has_times() && stated) return *stated;
    if (format_.live) return rate_of_unstated(*this, camera);
    if (!wanted_.rate && !stated) stream_->fail("it states no rate; give `rate` in the rig");
    return wanted_.rate ? *wanted_.rate : *stated;
  }

  std::vector<std::string> file_mismatches() const {
    if (overruling_rate(wanted_, file_rate_))
      return {overruled_rate_line(source_, file_rate_, format_.rate)};
    if (stream_->has_times() || wanted_.rate) return {};
    return {guessed_rate_line(source_, format_.rate)};
  }

  // From the first image on: containers start their clocks where they like.
  void take_time(std::int64_t tick) {
    if (!stream_->has_times()) return;
    const std::optional<double> before = std::exchange(time_s_, std::nullopt);
    if (tick != AV_NOPTS_VALUE) {
      if (!first_tick_) first_tick_ = tick;
      time_s_ = seconds_of(static_cast<double>(tick) - static_cast<double>(*first_tick_));
    }
    if (!format_.live && before && time_s_ <= before) time_s_ = *before + 1 / file_rate_;
  }

  // Matroska rounds times to milliseconds, which is no jitter of the camera's.
  double seconds_of(double ticks) const {
    const double tick_s = av_q2d(stream_->video().time_base);
    const double time_s = ticks * tick_s;
    if (format_.live) return time_s;
    const double even_s = std::round(time_s * file_rate_) / file_rate_;
    return std::abs(even_s - time_s) <= 0.501 * tick_s ? even_s : time_s;
  }

  bool is_frame_whole() const {
    return frame_->width == width_ && frame_->height == height_ &&
           frame_->decode_error_flags == 0 && (frame_->flags & AV_FRAME_FLAG_CORRUPT) == 0;
  }

  std::optional<ImageView> grey_of_frame() {
    if (!is_frame_whole()) return std::nullopt;
    const AVFrame& frame = *frame_;
    const auto layout = static_cast<AVPixelFormat>(frame.format);
    if (starts_with_grey_plane(layout) && frame.linesize[0] > 0)
      return ImageView{frame.data[0], width_, height_, frame.linesize[0]};
    if (layout != AV_PIX_FMT_GRAY16LE || frame.linesize[0] <= 0)
      return converted(AV_PIX_FMT_GRAY8, 1, scaler_);
    if (!deep_) deep_.emplace(*find_pixel_format("Y16"), width_, height_, frame.linesize[0]);
    return deep_->decode({frame.data[0], static_cast<std::size_t>(frame.linesize[0]) * height_});
  }

  std::optional<ImageView> converted(AVPixelFormat layout, int bytes, Scaler& scaler) {
    const AVFrame& frame = *frame_;
    scaler.reset(sws_getCachedContext(scaler.release(), width_, height_,
                                      static_cast<AVPixelFormat>(frame.format), width_, height_,
                                      layout, SWS_POINT, nullptr, nullptr, nullptr));
    if (!scaler) return std::nullopt;
    // Its vector code writes past the end of a row.
    const std::array<int, 4> strides{FFALIGN(bytes * width_, 64) + 64};
    std::vector<std::uint8_t>& pixels = bytes == 3 ? converted_colour_ : converted_;
    pixels.resize(static_cast<std::size_t>(strides[0]) * height_);
    const std::array<std::uint8_t*, 4> planes{pixels.data()};
    sws_scale(scaler.get(), frame.data, frame.linesize, 0, height_, planes.data(), strides.data());
    return ImageView{pixels.data(), width_, height_, strides[0]};
  }

  std::string source_;
  CaptureSettings wanted_;
  VideoFormat format_;
  // As they are stored.
  double file_rate_ = 0;
  int width_ = 0;
  int height_ = 0;
  int quarter_turns_ = 0;
  std::optional<FfmpegStream> stream_;
  std::optional<std::int64_t> first_tick_;
  std::optional<double> time_s_;
  // A JPEG is decoded only if it is looked at, and then straight to grey.
  const AVPacket* packet_ = nullptr;
  std::optional<GreyDecoder> jpeg_;
  std::optional<GreyDecoder> deep_;
  std::unique_ptr<AVCodecContext, media::FfmpegFree<avcodec_free_context>> decoder_;
  std::unique_ptr<AVFrame, media::FfmpegFree<av_frame_free>> frame_{av_frame_alloc()};
  Scaler scaler_{nullptr, sws_freeContext};
  Scaler colour_scaler_{nullptr, sws_freeContext};
  std::vector<std::uint8_t> converted_;
  std::vector<std::uint8_t> converted_colour_;
  cv::Mat rotated_grey_;
  cv::Mat rotated_colour_;
};

}  // namespace

std::unique_ptr<FrameSource> open_with_ffmpeg(const Camera& camera) {
  return std::make_unique<FfmpegSource>(camera);
}

}  // namespace sinew::vision
