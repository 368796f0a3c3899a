#include "calibration/boards/board_search.hpp"

#include "calibration/wand_finder.hpp"

namespace sinew::calibration {

void BoardSearch::start(double time_s, const vision::ImageView& image) {
  if (job_.valid()) job_.get();
  searched_.push_back({time_s});
  pixels_.clear();
  for (int y = 0; y < image.height; ++y) {
    pixels_.insert(pixels_.end(), image.row(y), image.row(y) + image.width);
  }
  const vision::ImageView copy{pixels_.data(), image.width, image.height, image.width};
  job_ = std::async(std::launch::async, [this, time_s, copy] {
    TargetView view{time_s, finder_.find(copy)};
    if (!view.pixels.empty()) track_.views.push_back(std::move(view));
  });
}

TargetTrack BoardSearch::finish() {
  if (job_.valid()) job_.get();
  track_.images = searched_.size();
  track_.period_s = period_of(searched_);
  if (reversible_) keep_one_way(track_);
  return std::move(track_);
}

}  // namespace sinew::calibration
