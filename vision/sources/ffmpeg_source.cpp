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
#include "vision/sources/sources.hpp"

namespace sinew::vision {
namespace {

bool starts_with_grey_plane(AVPixelFormat format) {
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
  return (layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) == 0 &&
         layout->comp[0].depth == 8 && layout->comp[0].step == 1;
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
    quarter_turns_ = stream_->quarter_turns();
    format_.width = quarter_turns_ % 2 == 0 ? width_ : height_;
    format_.height = quarter_turns_ % 2 == 0 ? height_ : width_;
    const AVCodecDescriptor* kind = avcodec_descriptor_get(codec.codec_id);
    format_.predicted = kind == nullptr || (kind->props & AV_CODEC_PROP_INTRA_ONLY) == 0;
    if (!decoder_) jpeg_.emplace(*find_pixel_format("MJPG"), width_, height_, 0);
    format_.rate = find_rate(camera);
    format_.stated_frames = stream_->stated_frames(format_.rate);
    if (format_.live) return;
    if (!grab()) stream_->fail("holds no image that can be read");
    connect();
  }

  VideoFormat format() const override { return format_; }
  ImageStamp stamp() const override { return {time_s_}; }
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
    if (!image || quarter_turns_ == 0) return image;
    cv::rotate(
        cv::Mat(height_, width_, CV_8UC1, const_cast<std::uint8_t*>(image->pixels), image->stride),
        rotated_, cv::ROTATE_90_CLOCKWISE + quarter_turns_ - 1);
    return ImageView{rotated_.data, rotated_.cols, rotated_.rows, rotated_.cols};
  }

 private:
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
    if (!format_.live && before && time_s_ <= before) time_s_ = *before + 1 / format_.rate;
  }

  // Matroska rounds times to milliseconds, which is no jitter of the camera's.
  double seconds_of(double ticks) const {
    const double tick_s = av_q2d(stream_->video().time_base);
    const double time_s = ticks * tick_s;
    if (format_.live) return time_s;
    const double even_s = std::round(time_s * format_.rate) / format_.rate;
    return std::abs(even_s - time_s) <= 0.501 * tick_s ? even_s : time_s;
  }

  std::optional<ImageView> grey_of_frame() {
    const AVFrame& frame = *frame_;
    if (frame.width != width_ || frame.height != height_ || frame.decode_error_flags != 0 ||
        (frame.flags & AV_FRAME_FLAG_CORRUPT) != 0) {
      return std::nullopt;
    }
    const auto layout = static_cast<AVPixelFormat>(frame.format);
    if (starts_with_grey_plane(layout) && frame.linesize[0] > 0) {
      return ImageView{frame.data[0], width_, height_, frame.linesize[0]};
    }
    scaler_.reset(sws_getCachedContext(scaler_.release(), width_, height_, layout, width_, height_,
                                       AV_PIX_FMT_GRAY8, SWS_POINT, nullptr, nullptr, nullptr));
    if (!scaler_) return std::nullopt;
    // Its vector code writes past the end of a row.
    const std::array<int, 4> strides{FFALIGN(width_, 64) + 64};
    grey_.resize(static_cast<std::size_t>(strides[0]) * height_);
    const std::array<std::uint8_t*, 4> planes{grey_.data()};
    sws_scale(scaler_.get(), frame.data, frame.linesize, 0, height_, planes.data(), strides.data());
    return ImageView{grey_.data(), width_, height_, strides[0]};
  }

  std::string source_;
  CaptureSettings wanted_;
  VideoFormat format_;
  // As they are stored.
  int width_ = 0;
  int height_ = 0;
  int quarter_turns_ = 0;
  std::optional<FfmpegStream> stream_;
  std::optional<std::int64_t> first_tick_;
  std::optional<double> time_s_;
  // A JPEG is decoded only if it is looked at, and then straight to grey.
  const AVPacket* packet_ = nullptr;
  std::optional<GreyDecoder> jpeg_;
  std::unique_ptr<AVCodecContext, FfmpegFree<avcodec_free_context>> decoder_;
  std::unique_ptr<AVFrame, FfmpegFree<av_frame_free>> frame_{av_frame_alloc()};
  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler_{nullptr, sws_freeContext};
  std::vector<std::uint8_t> grey_;
  cv::Mat rotated_;
};

}  // namespace

std::unique_ptr<FrameSource> open_with_ffmpeg(const Camera& camera) {
  return std::make_unique<FfmpegSource>(camera);
}

}  // namespace sinew::vision
