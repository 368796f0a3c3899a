#include "server/uploads/delivery.hpp"

#include <stdexcept>

namespace sinew::server {

pipeline::ClipExport export_of(const v1::Delivery& delivery, const std::filesystem::path& output,
                               pipeline::Recipe& recipe) {
  if (delivery.fps() != 0 && !(delivery.fps() >= 1 && delivery.fps() <= pipeline::kHighestClipRate))
    throw std::invalid_argument("the rate is from 1 to 1000 frames a second");
  if (!(delivery.tolerance_mm() >= 0 && delivery.tolerance_mm() <= pipeline::kMostToleranceMm))
    throw std::invalid_argument("the tolerance is from 0 to 100 mm");
  if (delivery.root_motion() && delivery.in_place())
    throw std::invalid_argument("a clip has root motion or is in place, and not both");
  pipeline::ClipExport settings{.output = output,
                                .tolerance_mm = delivery.tolerance_mm(),
                                .travel = {Travel::kOnHips, delivery.at_origin(), delivery.climb()},
                                .mesh = !delivery.no_mesh(),
                                .together = delivery.together(),
                                .events = delivery.events(),
                                .curves = delivery.curves()};
  if (delivery.root_motion()) settings.travel.travel = Travel::kOnRoot;
  if (delivery.in_place()) settings.travel.travel = Travel::kRemoved;
  recipe.rate = delivery.fps();
  return settings;
}

}  // namespace sinew::server
