#include "vision/marker_finder.hpp"

#include <cmath>

namespace sinew::vision {
namespace {

// Grey levels between the darker and the brighter parts of a room.
constexpr int kLitSpread = 24;
// Of the image's area, and of its width.
constexpr double kLeastBodyShare = 0.004;
constexpr double kLeastBodyTravel = 0.004;
constexpr int kBodyPatience = 30;
constexpr std::size_t kImagesBetweenChecks = 64;

int spread_of(const ImageView& image) {
  const std::array levels = sampled_levels(image);
  return levels[2 * levels.size() / 3] - levels[levels.size() / 6];
}

}  // namespace

MarkerFinder::MarkerFinder(const Camera& camera, const VideoFormat& format)
    : format_(format),
      masks_(camera.masks),
      lighting_(camera.lighting),
      threshold_(camera.threshold),
      stated_colour_(camera.marker_colour),
      colour_(camera.marker_colour),
      detector_({.masks = camera.masks}) {}

void MarkerFinder::tune(const CameraTuning& tuning) {
  if (tuning.threshold) threshold_ = tuning.threshold;
  if (threshold_ == CameraTuning::kAutomatic) threshold_.reset();
  if (!tuning.marker_colour) return;
  colour_ = stated_colour_ = colour_named(*tuning.marker_colour);
  spots_.reset();
  survey_.reset();
}

bool MarkerFinder::must_be_lit() const {
  return lighting_ == Lighting::kLit || (stated_colour_ && !is_colourless(*stated_colour_));
}

bool MarkerFinder::is_learning() const {
  if (is_lit_) return survey_ || !spots_ || !spots_->has_seen_motion();
  return body_images_ > 0 && body_images_ < kBodyPatience;
}

// A stated one is of full-range levels.
int MarkerFinder::threshold_in(const ImageView& image) {
  used_threshold_ = threshold_ ? *threshold_ : threshold_for(image);
  return threshold_ && format_.has_limited_range ? 16 + (219 * used_threshold_ + 127) / 255
                                                 : used_threshold_;
}

std::optional<ImageView> MarkerFinder::sparse_image(const FrameSource& source) {
  constexpr int kPauseImages = 30;
  if (is_lit_ || must_be_lit() || source.jpeg().empty()) return std::nullopt;
  if (sparse_pause_ > 0) {
    sparse_pause_ -= 1;
    return std::nullopt;
  }
  if (sparse_.scan(source.jpeg(), format_.width, format_.height)) {
    for (const auto& [x, y] : sampled_pixels(format_.width, format_.height)) sparse_.draw_at(x, y);
    const ImageView image = sparse_.image();
    if (!(may_be_lit() && spread_of(image) > kLitSpread) && sparse_.draw_above(threshold_in(image)))
      return image;
  }
  sparse_pause_ = kPauseImages;
  return std::nullopt;
}

// A plain wall looks like a dark stage, until a large blob moves before it.
const std::vector<Centroid>& MarkerFinder::find_dark(const ImageView& image) {
  const std::vector<Centroid>& blobs = detector_.detect(image, threshold_in(image));
  const Centroid& largest = detector_.largest();
  const double share = largest.area_px / image.width / image.height;
  if (!may_be_lit() || share < kLeastBodyShare || share > 0.5) {
    body_images_ = 0;
    has_lit_body_ = false;
    return blobs;
  }
  if (body_images_ == 0) body_at_ = largest.pixel;
  body_images_ = std::min(body_images_ + 1, kBodyPatience);
  // A marker close to the lens is round.
  if (largest.elongation > 1.3 &&
      (largest.pixel - body_at_).norm() > kLeastBodyTravel * image.width)
    has_lit_body_ = true;
  return blobs;
}

void MarkerFinder::judge_light(const ImageView& image) {
  if (has_lit_body_ && (!may_be_lit() || images_ % kImagesBetweenChecks == 0)) find_dark(image);
  is_lit_ = must_be_lit() ||
            (may_be_lit() && (has_lit_body_ || spread_of(image) > kLitSpread / (is_lit_ ? 2 : 1)));
}

const std::vector<Centroid>& MarkerFinder::find_lit(const ImageView& image, FrameSource& source) {
  std::optional<ColourView> colour;
  if (!colour_ || !is_colourless(*colour_)) colour = source.retrieve_colour();
  if (!colour_ && colour) {
    if (!survey_) survey_.emplace(masks_);
    colour_ = survey_->add(image, *colour);
    if (colour_) survey_.reset();
    if (colour_ && !is_colourless(*colour_)) spots_.reset();
  }
  if (!spots_) spots_.emplace(image.width, image.height, masks_);
  return spots_->find(colour && colour_ && !is_colourless(*colour_) ? hue_.of(*colour, *colour_)
                                                                    : image);
}

const std::vector<Centroid>* MarkerFinder::find(FrameSource& source) {
  images_ += 1;
  if (const std::optional<ImageView> sparse = has_lit_body_ ? std::nullopt : sparse_image(source))
    return &find_dark(*sparse);
  const std::optional<ImageView> image = source.retrieve();
  if (!image) return nullptr;
  judge_light(*image);
  return is_lit_ ? &find_lit(*image, source) : &find_dark(*image);
}

}  // namespace sinew::vision
