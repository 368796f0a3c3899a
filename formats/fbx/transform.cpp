#include "formats/fbx/transform.hpp"

#include "core/math/rotation.hpp"

namespace sinew::formats {
namespace {

constexpr std::array<std::array<int, 3>, 6> kEulerAxes{
    {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};

}  // namespace

EulerOrder::EulerOrder(std::int64_t number)
    : axes_(kEulerAxes.at(number > 0 && number < 6 ? static_cast<std::size_t>(number) : 0)) {}

Quat EulerOrder::rotation(const Vec3& angles) const {
  Quat whole = Quat::Identity();
  for (const int axis : axes_) whole = about(Vec3::Unit(axis), radians(angles[axis])) * whole;
  return whole;
}

Vec3 EulerOrder::angles(const Quat& rotation, const Vec3& previous) const {
  // With the axes renamed this is the order Y, X, Z. A renaming that mirrors reverses every angle.
  const auto [first, second, last] = axes_;
  const double sign = (second + 1) % 3 == first ? 1 : -1;
  const Vec3 axis = sign * rotation.vec();
  const Vec3 near = radians(sign) * previous;
  const Vec3 found =
      degrees(sign) * zxy_angles(Quat(rotation.w(), axis[second], axis[first], axis[last]),
                                 {near[last], near[second], near[first]});
  Vec3 result;
  result[last] = found[0];
  result[second] = found[1];
  result[first] = found[2];
  return result;
}

FbxTransform::FbxTransform(const FbxRecord& model)
    : scale_(model.vector_property("Lcl Scaling", Vec3::Ones())) {
  const auto vector = [&](std::string_view key) {
    return model.vector_property(key, Vec3::Zero());
  };
  if (const auto order = model.property("RotationOrder"); !order.empty()) {
    order_ = EulerOrder(order[0].integer());
  }
  still_.translation = vector("Lcl Translation");
  still_.angles = vector("Lcl Rotation");
  pre_ = EulerOrder().rotation(vector("PreRotation"));
  post_ = EulerOrder().rotation(vector("PostRotation"));
  outer_shift_ = vector("RotationOffset") + vector("RotationPivot");
  scaling_pivot_ = vector("ScalingPivot");
  inner_shift_ = vector("ScalingOffset") - vector("RotationPivot") +
                 scaling_pivot_.cwiseProduct(Vec3::Ones() - scale_);
}

Affine FbxTransform::matrix(const Vec3& translation, const Quat& rotation,
                            const Vec3& scale) const {
  const Vec3 inner = inner_shift_ + scaling_pivot_.cwiseProduct(scale_ - scale);
  const Quat whole = pre_ * rotation * post_.conjugate();
  return Trs{translation + outer_shift_ + whole * inner, whole, scale}.matrix();
}

FbxPlace FbxTransform::place(const Trs& still_local, const Trs& local,
                             const Vec3& previous_angles) const {
  const Quat rotated =
      local.rotation * still_local.rotation.conjugate() * pre_ * order_.rotation(still_.angles);
  return {local.translation - outer_shift_ - rotated * (post_.conjugate() * inner_shift_),
          order_.angles((pre_.conjugate() * rotated).normalized(), previous_angles)};
}

}  // namespace sinew::formats
