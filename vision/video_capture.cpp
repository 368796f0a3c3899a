#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <string_view>

#include "formats/file.hpp"
#include "formats/rig_file.hpp"
#include "vision/frame_source.hpp"

namespace sinew {
namespace {

constexpr int kOpenTimeoutMs = 10000;
constexpr int kReadTimeoutMs = 3000;
constexpr double kHighestVideoRate = 10000;

// Failures are reported once, by us. Either variable, if set, brings a library's own log back.
void silence_video_libraries() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (std::getenv("OPENCV_LOG_LEVEL") == nullptr) {
      cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    }
    setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);
  });
}

// libjpeg would fill the rest of a cut-off image with grey.
bool is_whole_jpeg(const cv::Mat& packet) {
  const std::string_view bytes(packet.ptr<char>(), packet.total());
  return bytes.starts_with("\xFF\xD8") && bytes.rfind("\xFF\xD9") != std::string_view::npos;
}

class CaptureSource final : public FrameSource {
 public:
  CaptureSource(std::string source, const Lens& wanted)
      : source_(std::move(source)), kind_(kind_of_source(source_)) {
    format_ = {wanted.width, wanted.height};
    if (kind_ == SourceKind::kFile) check_is_file();
    connect();
    if (!capture_.isOpened()) {
      throw FileError(source_, kind_ == SourceKind::kFile ? "is not a video that can be read"
                                                          : "cannot be opened as a camera");
    }
    format_ = {static_cast<int>(capture_.get(cv::CAP_PROP_FRAME_WIDTH)),
               static_cast<int>(capture_.get(cv::CAP_PROP_FRAME_HEIGHT)),
               capture_.get(cv::CAP_PROP_FPS), kind_ != SourceKind::kFile};
    if (std::isnan(format_.rate) || format_.rate <= 0 || format_.rate > kHighestVideoRate) {
      throw FileError(source_, "does not state a usable frame rate");
    }
    if (format_.live) return;
    format_.stated_frames = std::llround(std::max(0.0, capture_.get(cv::CAP_PROP_FRAME_COUNT)));
    if (!grab() || !retrieve()) throw FileError(source_, "holds no image that can be read");
    connect();
  }

  VideoFormat format() const override { return format_; }
  bool grab() override { return capture_.grab(); }
  void restart() override { connect(); }

  std::optional<ImageView> retrieve() override {
    if (!capture_.retrieve(grabbed_) || grabbed_.empty()) return std::nullopt;
    if (jpeg_packets_) {
      if (!is_whole_jpeg(grabbed_)) return std::nullopt;
      if (cv::imdecode(grabbed_, cv::IMREAD_GRAYSCALE, &grey_).empty()) return std::nullopt;
    } else if (grabbed_.channels() >= 3) {
      cv::cvtColor(grabbed_, grey_, cv::COLOR_BGR2GRAY);
    } else {
      grey_ = grabbed_;
    }
    if (grey_.type() != CV_8UC1 || grey_.cols != format_.width || grey_.rows != format_.height) {
      return std::nullopt;
    }
    return ImageView{grey_.data, grey_.cols, grey_.rows, static_cast<std::ptrdiff_t>(grey_.step)};
  }

 private:
  void check_is_file() const {
    std::error_code error;
    if (std::filesystem::is_directory(source_, error)) {
      throw FileError(source_, "is a folder, not a file");
    }
    const std::uintmax_t size = std::filesystem::file_size(source_, error);
    if (error) throw FileError(source_, "cannot be read: " + error.message());
    if (size == 0) throw FileError(source_, "the file is empty");
  }

  void connect() {
    switch (kind_) {
      case SourceKind::kNode:
        return;
      case SourceKind::kFile:
        // Without the folder, FFmpeg would take "take:1.avi" for a URL.
        capture_.open(std::filesystem::absolute(source_).string(), cv::CAP_FFMPEG);
        // Decoding JPEG straight to grey takes a third of the time, and skipping an image none.
        jpeg_packets_ =
            capture_.get(cv::CAP_PROP_FOURCC) == cv::VideoWriter::fourcc('M', 'J', 'P', 'G') &&
            capture_.set(cv::CAP_PROP_FORMAT, -1);
        break;
      case SourceKind::kDevice:
        if (source_.starts_with('/')) {
          capture_.open(source_, cv::CAP_V4L2);
        } else {
          capture_.open(std::stoi(source_));
        }
        capture_.set(cv::CAP_PROP_FRAME_WIDTH, format_.width);
        capture_.set(cv::CAP_PROP_FRAME_HEIGHT, format_.height);
        break;
      case SourceKind::kUrl:
        capture_.open(source_, cv::CAP_FFMPEG,
                      {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, kOpenTimeoutMs,
                       cv::CAP_PROP_READ_TIMEOUT_MSEC, kReadTimeoutMs});
        break;
      case SourceKind::kPipeline:
        capture_.open(source_, cv::CAP_GSTREAMER);
        break;
    }
  }

  std::string source_;
  SourceKind kind_;
  VideoFormat format_;
  cv::VideoCapture capture_;
  bool jpeg_packets_ = false;
  cv::Mat grabbed_;
  cv::Mat grey_;
};

}  // namespace

std::unique_ptr<FrameSource> open_video(const Camera& camera) {
  silence_video_libraries();
  return std::make_unique<CaptureSource>(camera.source, camera.lens);
}

}  // namespace sinew
