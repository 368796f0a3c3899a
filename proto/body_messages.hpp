#pragma once

#include "core/body/actor.hpp"
#include "core/body/character.hpp"
#include "core/camera/camera.hpp"
#include "sinew/v1/body.pb.h"
#include "sinew/v1/watch.pb.h"

// Between core types and sinew/v1/body.proto. Unpacking throws StreamError for what cannot be
// drawn.
namespace sinew::proto {

void pack(const Vec3& vector, v1::Vector3& message);
void pack(const Vec3& colour, v1::Colour& message);
void pack(const Quat& rotation, v1::Quaternion& message);
void pack(const Skeleton& skeleton, v1::Skeleton& message);
void pack(const Pose& pose, v1::Pose& message);
// Without its skin.
void pack(const Character& character, v1::Character& message);
void pack(const Skin& skin, v1::Skin& message);

Vec3 unpack(const v1::Vector3& message);
Vec3 unpack(const v1::Colour& message);
Quat unpack(const v1::Quaternion& message);
Skeleton unpack(const v1::Skeleton& message);
Pose unpack(const v1::Pose& message, const Skeleton& skeleton);
Character unpack(const v1::Character& message);

// Without its source and its distortion.
void pack(const Camera& camera, v1::Camera& message);
Camera unpack(const v1::Camera& message);

}  // namespace sinew::proto
