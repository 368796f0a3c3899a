#pragma once

#include <memory>
#include <mutex>

#include "core/camera/masks.hpp"
#include "vision/viewfinder.hpp"

namespace sinew::server {

// What the desk can see and change of a rig's running cameras. They are opened without masks, which
// are applied here, so that they can be shown and changed. Any thread may call it.
class CameraBank {
 public:
  struct CameraSnapshot {
    double rate = 0;
    // Masked ones too.
    std::vector<Centroid> blobs;
  };

  // All images since they were last taken, masked blobs too.
  class RecordedImages {
   public:
    explicit RecordedImages(std::size_t cameras) : footage_(cameras) {}
    void add(const CentroidFrame& frame);
    Footage take();

   private:
    std::mutex mutex_;
    Footage footage_;
  };

  explicit CameraBank(const Rig& rig);

  const std::vector<std::shared_ptr<vision::Viewfinder>>& viewfinders() const {
    return viewfinders_;
  }

  // Every frame goes through here on its way to the stages, and loses its masked blobs.
  void pass(CentroidFrame& frame);

  void set_masks(const Rig& rig);
  CameraSnapshot glance(std::size_t camera) const;
  // It is filled for as long as it lives, and until another is started.
  std::shared_ptr<RecordedImages> start_tape();

 private:
  struct Feed {
    Mask mask;
    CameraSnapshot glance;
    double seen_s = 0;
    // Since counting_since_s_.
    int images = 0;
    // It gave images in the window before.
    bool was_counted = false;
  };

  std::vector<std::shared_ptr<vision::Viewfinder>> viewfinders_;
  mutable std::mutex mutex_;
  std::vector<Feed> feeds_;
  std::optional<double> counting_since_s_;
  std::weak_ptr<RecordedImages> tape_;
};

Rig without_masks(Rig rig);

}  // namespace sinew::server
