#include "core/reconstruct/stored_footage.hpp"

namespace sinew::inline core {

StoredFootage stored(const Footage& footage) {
  StoredFootage result;
  for (const std::vector<Exposure>& camera : footage) {
    std::vector<ExposureStamp>& stamps = result.stamps.emplace_back();
    for (const Exposure& exposure : camera) stamps.push_back({exposure.time_s, exposure.number});
  }
  result.centroids = [&footage](std::size_t camera, std::size_t image) {
    return std::span(footage[camera][image].centroids);
  };
  return result;
}

}  // namespace sinew::inline core
