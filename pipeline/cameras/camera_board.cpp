#include "pipeline/cameras/camera_board.hpp"

#include <cmath>

#include "platform/steady_time.hpp"

namespace sinew::pipeline {

CameraBoard::CameraBoard(Rig rig, double rate) : rig_(std::move(rig)), rate_(rate) {
  for (const Camera& camera : rig_.cameras) {
    seats_.push_back(
        {CameraHealth(camera.name, camera.capture.rate.value_or(rate)), Mask(camera.masks)});
  }
}

std::vector<double> CameraBoard::rates() const {
  std::vector<double> rates;
  for (const Camera& camera : rig_.cameras) rates.push_back(camera.capture.rate.value_or(rate_));
  return rates;
}

void CameraBoard::listen(Listener listener) {
  const std::scoped_lock lock(mutex_);
  listener_ = std::move(listener);
}

void CameraBoard::put_in_order(Seat& seat, SpottedImage& image) const {
  Exposure& exposure = image.exposure;
  const formats::ImageTime last =
      seat.last.value_or(formats::ImageTime{-1, exposure.time_s - 1 / rate_});
  if (exposure.time_s == last.time_s) image.fault = ImageFault::kRepeated;
  if (!seat.renumbering || exposure.number + *seat.renumbering <= last.number) {
    const std::int64_t periods = std::llround((exposure.time_s - last.time_s) * rate_);
    seat.renumbering = last.number + std::max<std::int64_t>(1, periods) - exposure.number;
  }
  exposure.number += *seat.renumbering;
  seat.last = {exposure.number, exposure.time_s};
}

void CameraBoard::report(std::size_t camera, CameraEvent event) {
  const std::scoped_lock lock(mutex_);
  Seat& seat = seats_.at(camera);
  auto* image = std::get_if<SpottedImage>(&event);
  // The mapping of its clock has just been corrected.
  if (image != nullptr && seat.last && image->exposure.time_s < seat.last->time_s) return;
  if (image != nullptr) put_in_order(seat, *image);
  seat.health.note(event, platform::steady_seconds());
  if (image == nullptr) {
    seat.renumbering.reset();
  } else if (image->fault != ImageFault::kNone) {
    seat.bad_images += 1;
  } else if (listener_) {
    // A node need not know the rig's masks.
    seat.mask.remove_covered(image->exposure.centroids);
    listener_(camera, std::move(image->exposure));
  }
}

std::vector<Notice> CameraBoard::take_notices() {
  const std::scoped_lock lock(mutex_);
  std::vector<Notice> notices;
  for (Seat& seat : seats_) {
    std::ranges::move(seat.health.take_notices(platform::steady_seconds()),
                      std::back_inserter(notices));
  }
  return notices;
}

std::size_t CameraBoard::bad_images(std::size_t camera) const {
  const std::scoped_lock lock(mutex_);
  return seats_.at(camera).bad_images;
}

}  // namespace sinew::pipeline
