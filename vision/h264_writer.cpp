#include "vision/h264_writer.hpp"

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "formats/file.hpp"
#include "vision/sources/mats.hpp"

namespace sinew::vision {

struct H264Writer::Encoder {
  std::filesystem::path path;
  cv::VideoWriter video;
  cv::Mat colour;
  double images = 0;
};

H264Writer::H264Writer(std::filesystem::path path, const VideoFormat& format)
    : encoder_(std::make_unique<Encoder>(std::move(path))) {
  if (format.width % 2 != 0 || format.height % 2 != 0 ||
      !encoder_->video.open(encoder_->path, cv::CAP_FFMPEG,
                            cv::VideoWriter::fourcc('a', 'v', 'c', '1'), format.rate,
                            {format.width, format.height}))
    throw formats::FileError(encoder_->path,
                             "cannot be written as H.264, which needs an even size");
}

H264Writer::~H264Writer() = default;
H264Writer::H264Writer(H264Writer&&) noexcept = default;

void H264Writer::write(const ImageView& image, int channels) {
  if (channels == 1) cv::cvtColor(mat_of(image), encoder_->colour, cv::COLOR_GRAY2BGR);
  encoder_->video.write(channels == 1 ? encoder_->colour : mat_of(ColourView{image}));
  encoder_->images += 1;
}

// cv::VideoWriter does not report a full disk.
void H264Writer::finish() {
  encoder_->video.release();
  if (cv::VideoCapture(encoder_->path, cv::CAP_FFMPEG).get(cv::CAP_PROP_FRAME_COUNT) <
      encoder_->images)
    throw formats::FileError(encoder_->path, "could not be written whole; the disk may be full");
}

}  // namespace sinew::vision
