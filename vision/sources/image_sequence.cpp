#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>

#include "core/math/statistics.hpp"
#include "formats/file.hpp"
#include "vision/sources/grey_decoder.hpp"
#include "vision/sources/mats.hpp"
#include "vision/sources/sources.hpp"

namespace sinew::vision {
namespace {

namespace fs = std::filesystem;

// As FFmpeg assumes.
constexpr double kSequenceRate = 25;
constexpr const char* kDigits = "0123456789";

// "a%04d.png" becomes "a+([0-9]).png".
std::string wildcards_of(std::string name) {
  const std::size_t start = name.find('%');
  if (start == std::string::npos) return name;
  const std::size_t end = name.find_first_not_of(kDigits, start + 1);
  if (end == std::string::npos || name[end] != 'd') return name;
  return name.replace(start, end + 1 - start, "+([0-9])");
}

bool is_image_name(const fs::path& path) {
  constexpr std::array kExtensions{".png",  ".jpg", ".jpeg", ".bmp", ".tif",
                                   ".tiff", ".pgm", ".ppm",  ".webp"};
  return std::ranges::count(kExtensions, formats::extension_of(path)) > 0;
}

// The last run of digits in its name, or -1.
double number_in(const fs::path& path) {
  const std::string stem = path.stem();
  const std::size_t last = stem.find_last_of(kDigits);
  if (last == std::string::npos) return -1;
  return std::strtod(&stem[stem.find_last_not_of(kDigits, last) + 1], nullptr);
}

// With runs of digits of one length, so that 9 sorts before 10.
std::string sorting_name(const fs::path& path) {
  constexpr std::size_t kWidth = 24;
  const std::string name = path.filename();
  std::string padded;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t digits = std::strspn(&name[at], kDigits);
    if (digits > 0) padded.append(kWidth - std::min(digits, kWidth), '0');
    padded.append(name, at, std::max<std::size_t>(digits, 1));
    at += std::max<std::size_t>(digits, 1);
  }
  return padded;
}

std::vector<fs::path> files_of_sequence(const fs::path& source) {
  std::error_code error;
  const bool is_folder = fs::is_directory(source, error);
  const std::string pattern = is_folder ? "*" : wildcards_of(source.filename());
  std::vector<std::pair<std::string, fs::path>> found;
  for (const fs::path& path :
       fs::directory_iterator(is_folder ? source : fs::absolute(source).parent_path(), error)) {
    if (is_image_name(path) &&
        fnmatch(pattern.c_str(), path.filename().c_str(), FNM_EXTMATCH | FNM_PERIOD) == 0) {
      found.emplace_back(sorting_name(path), path);
    }
  }
  if (error) throw formats::FileError(source, "cannot be read: " + error.message());
  if (found.empty()) throw formats::FileError(source, "there are no images by this name");
  std::ranges::sort(found);
  std::vector<fs::path> files;
  files.reserve(found.size());
  for (auto& [name, path] : found) files.push_back(std::move(path));
  return files;
}

// If the names count the images, a missing file is a lost image and does not shift the rest.
bool names_count_images(const std::vector<fs::path>& files) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < files.size(); ++i) {
    steps.push_back(number_in(files[i]) - number_in(files[i - 1]));
  }
  return median(steps) == 1 && std::ranges::min(steps) >= 1 && std::ranges::max(steps) < 1e6;
}

class ImageSequence final : public FrameSource {
 public:
  explicit ImageSequence(const Camera& camera)
      : files_(files_of_sequence(camera.source)), counted_(names_count_images(files_)) {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    if (!read(files_.front()))
      throw formats::FileError(files_.front(), "is not an image that can be read");
    format_ = {image_.cols, image_.rows, camera.capture.rate.value_or(kSequenceRate), false,
               std::ssize(files_)};
    if (!camera.capture.rate) mismatches_ = {guessed_rate_line(camera.source, kSequenceRate)};
  }

  VideoFormat format() const override { return format_; }
  std::vector<std::string> mismatches() const override { return mismatches_; }
  void restart() override { grabbed_ = 0; }

  bool grab() override {
    if (grabbed_ == files_.size()) return false;
    grabbed_ += 1;
    return true;
  }

  ImageStamp stamp() const override {
    if (!counted_) return {};
    return {.number = std::llround(number_in(files_[grabbed_ - 1]) - number_in(files_.front()))};
  }

  std::optional<ImageView> retrieve() override {
    if (!read(files_[grabbed_ - 1]) || image_.size() != cv::Size(format_.width, format_.height)) {
      return std::nullopt;
    }
    if (image_.depth() == CV_8U) return view_of(image_);
    image_.convertTo(image_, CV_16U, image_.depth() == CV_16U ? 1 : UINT16_MAX);
    if (!deep_) deep_.emplace(*find_pixel_format("Y16"), image_.cols, image_.rows, 0);
    return deep_->decode({image_.datastart, image_.dataend});
  }

  std::optional<ColourView> retrieve_colour() override {
    if (!read(files_[grabbed_ - 1], cv::IMREAD_COLOR) ||
        image_.size() != cv::Size(format_.width, format_.height))
      return std::nullopt;
    return ColourView{view_of(image_)};
  }

 private:
  bool read(const fs::path& file, int mode = cv::IMREAD_ANYDEPTH) {
    try {
      image_ = cv::imread(file, mode);
    } catch (const cv::Exception&) {
      return false;
    }
    return !image_.empty();
  }

  std::vector<fs::path> files_;
  bool counted_;
  VideoFormat format_;
  std::vector<std::string> mismatches_;
  std::size_t grabbed_ = 0;
  cv::Mat image_;
  std::optional<GreyDecoder> deep_;
};

}  // namespace

bool is_image_sequence(const std::string& source) {
  std::error_code error;
  if (fs::exists(source, error)) return fs::is_directory(source, error);
  return wildcards_of(fs::path(source).filename()).find_first_of("*(") != std::string::npos &&
         is_image_name(source);
}

std::unique_ptr<FrameSource> open_image_sequence(const Camera& camera) {
  return std::make_unique<ImageSequence>(camera);
}

}  // namespace sinew::vision
