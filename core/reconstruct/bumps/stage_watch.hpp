#pragma once

#include "core/reconstruct/camera_array.hpp"

namespace sinew::inline core {

// Whether a StageWatch gave it.
bool is_of_stage(const Notice& notice);

// Tells an operator what spoils a live capture whose rig is sound: lost markers, ghosts, glare,
// blur, and a rolling shutter that the rig does not know of.
class StageWatch {
 public:
  StageWatch(const Rig& rig, double rate);

  // After each frame. Adds what began or ended.
  void observe(const CameraArray& cameras, std::vector<Notice>& notices);

 private:
  // Fading sums, of a part and of its whole.
  struct Share {
    double part = 0;
    double whole = 0;
    Alarm alarm;
  };

  void weigh_shutter(const CameraArray& cameras);
  void judge(Share& share, double limit, const char* kind, const std::string& camera,
             const char* text, std::vector<Notice>& notices) const;

  double rate_;
  double kept_;
  Share lost_, ghosts_, shutter_;
  std::vector<Share> glare_, blur_;
  // For each camera, how far below the others it usually sees a marker, in heights of its image.
  std::vector<double> usual_rows_;
  // Sums of how far an earlier row would move each ray, of how it misses, and of their product.
  Vec3 shutter_sums_ = Vec3::Zero();
};

}  // namespace sinew::inline core
