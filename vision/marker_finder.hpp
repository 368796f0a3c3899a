#pragma once

#include "vision/blob_detector.hpp"
#include "vision/frame_source.hpp"
#include "vision/lit/colour_survey.hpp"
#include "vision/sparse/sparse_jpeg.hpp"

namespace sinew::vision {

// Finds the markers in one camera's images: by a threshold on a dark stage, and by contrast or
// colour in a lit room. What the rig leaves open, it tells from the images.
class MarkerFinder {
 public:
  MarkerFinder(const Camera& camera, const VideoFormat& format);

  // In the image that the source has grabbed. Null if that is damaged; else valid until the next
  // call. On a dark stage, a JPEG is decoded only where markers may be.
  const std::vector<Centroid>* find(FrameSource& source);

  void tune(const CameraTuning& tuning);
  // More images may change how it looks for markers.
  bool is_learning() const;

  // Of the last image.
  bool is_lit() const { return is_lit_; }
  bool overexposed() const { return !is_lit_ && detector_.overexposed(); }
  int threshold() const { return used_threshold_; }
  bool threshold_is_automatic() const { return !threshold_; }

 private:
  bool may_be_lit() const { return lighting_ == Lighting::kAutomatic && !threshold_; }
  bool must_be_lit() const;
  int threshold_in(const ImageView& image);
  std::optional<ImageView> sparse_image(const FrameSource& source);
  const std::vector<Centroid>& find_dark(const ImageView& image);
  const std::vector<Centroid>& find_lit(const ImageView& image, FrameSource& source);
  void judge_light(const ImageView& image);

  VideoFormat format_;
  std::vector<PixelBox> masks_;
  Lighting lighting_;
  std::optional<int> threshold_;
  int used_threshold_ = 0;
  // As stated, and as stated or found.
  std::optional<Vec3> stated_colour_;
  std::optional<Vec3> colour_;
  bool is_lit_ = false;
  std::size_t images_ = 0;

  BlobDetector detector_;
  SparseJpeg sparse_;
  // Images to decode whole before that is tried again.
  int sparse_pause_ = 0;
  // Where a blob the size of a body was first seen, for how many images, and whether it has moved.
  Vec2 body_at_ = Vec2::Zero();
  int body_images_ = 0;
  bool has_lit_body_ = false;

  std::optional<SpotFinder> spots_;
  std::optional<ColourSurvey> survey_;
  HueImage hue_;
};

}  // namespace sinew::vision
