#pragma once

#include "formats/character/model.hpp"
#include "formats/fbx/record.hpp"

namespace sinew::formats {

// One of FBX's rotation orders. Angles are degrees about X, Y and Z.
class EulerOrder {
 public:
  // By the number in a RotationOrder property. 0 turns about X, then Y, then Z, on fixed axes.
  explicit EulerOrder(std::int64_t number = 0);

  Quat rotation(const Vec3& angles) const;
  // Of all the angles for that rotation, those nearest to `previous`.
  Vec3 angles(const Quat& rotation, const Vec3& previous = Vec3::Zero()) const;

 private:
  std::array<int, 3> axes_;
};

// What a take animates.
struct FbxPlace {
  Vec3 translation = Vec3::Zero();
  Vec3 angles = Vec3::Zero();
};

// How an FBX model lies on its parent, with its pivots and its pre- and post-rotation.
class FbxTransform {
 public:
  explicit FbxTransform(const FbxRecord& model);

  const FbxPlace& still() const { return still_; }
  const Vec3& scale() const { return scale_; }
  const EulerOrder& order() const { return order_; }

  // parent_from_model, given its translation and the rotation of its angles.
  Affine matrix(const Vec3& translation, const Quat& rotation, const Vec3& scale) const;
  Affine matrix(const Vec3& translation, const Quat& rotation) const {
    return matrix(translation, rotation, scale_);
  }
  Affine matrix() const { return matrix(still_.translation, order_.rotation(still_.angles)); }

  // The place that moves the model as from `still_local`, its own matrix taken apart, to `local`.
  FbxPlace place(const Trs& still_local, const Trs& local, const Vec3& previous_angles) const;

 private:
  EulerOrder order_;
  FbxPlace still_;
  Vec3 scale_;
  Quat pre_, post_;
  // The pivots and their offsets, summed on either side of the rotation.
  Vec3 outer_shift_, inner_shift_;
  Vec3 scaling_pivot_;
};

}  // namespace sinew::formats
