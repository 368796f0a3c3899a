#include "vision/lit/colour_survey.hpp"

#include <algorithm>

#include "vision/lit/contrast.hpp"

namespace sinew::vision {

ImageView HueImage::of(const ColourView& image, const Vec3& rgb) {
  const ImageView& bytes = image.bytes;
  strength_.resize(static_cast<std::size_t>(bytes.width) * bytes.height);
  write_hue_strength(image, rgb, strength_.data());
  return {strength_.data(), bytes.width, bytes.height, bytes.width};
}

std::optional<Vec3> ColourSurvey::add(const ImageView& grey, const ColourView& colour) {
  constexpr int kEnoughSpots = 40;
  // Coloured markers show in the grey image too, but less surely.
  constexpr double kColourShare = 0.5;
  const std::size_t turn = images_++ % kMarkerColours.size();
  if (turn == trials_.size()) trials_.push_back({SpotFinder(grey.width, grey.height, masks_)});
  Trial& trial = trials_[turn];
  trial.finder.find(turn == 0 ? grey : hue_.of(colour, Vec3(kMarkerColours[turn].rgb.data())));
  const auto [spots, prominence] = trial.finder.new_spots();
  // Noise over a long wait must not add up to a colour.
  if (spots >= 3) {
    trial.spots += spots;
    trial.prominence += prominence;
  }
  if (turn + 1 < kMarkerColours.size()) return std::nullopt;
  const auto best =
      std::ranges::max_element(trials_.begin() + 1, trials_.end(), {}, &Trial::prominence);
  if (std::max(best->spots, trials_[0].spots) < kEnoughSpots) return std::nullopt;
  const bool is_coloured = best->prominence > kColourShare * trials_[0].prominence;
  return Vec3(kMarkerColours[is_coloured ? best - trials_.begin() : 0].rgb.data());
}

}  // namespace sinew::vision
