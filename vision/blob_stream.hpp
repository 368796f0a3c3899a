#pragma once

#include <memory>
#include <string>

#include "formats/image_times.hpp"
#include "vision/centroid_source.hpp"
#include "vision/marker_finder.hpp"
#include "vision/repeat_finder.hpp"

namespace sinew::vision {

// A camera's images, through a detector of its own. A recording is stamped by its file of times, or
// else by its own stamps, or else by its rate. One that ends before it says it does throws.
class BlobStream final : public CentroidSource {
 public:
  BlobStream(const Camera& camera, std::unique_ptr<FrameSource> source);

  VideoFormat format() const override { return format_; }
  bool grab() override;
  ImageStamp stamp() const override { return stamp_; }
  SpottedImage look() override;
  void restart() override;
  std::vector<std::string> mismatches() const override;
  void attach(const std::shared_ptr<Viewfinder>& viewfinder) override;
  void offer_image(double captured_s) override;

 private:
  void obey(const CameraOrder& order);
  void answer(const CameraOrder& order, const std::vector<Centroid>& blobs);
  void learn_ahead();
  void take_own_stamp();
  void check_length() const;

  std::filesystem::path path_;
  std::unique_ptr<FrameSource> source_;
  VideoFormat format_;
  MarkerFinder finder_;
  bool has_looked_ = false;
  RepeatFinder repeats_;
  std::vector<formats::ImageTime> times_;
  std::size_t grabbed_ = 0;
  // By the source alone, and with the file of times.
  ImageStamp own_;
  ImageStamp stamp_;
  std::shared_ptr<Viewfinder> viewfinder_;
  // Absent until they are first read.
  std::optional<DeviceDials> dials_;
};

}  // namespace sinew::vision
