#pragma once

// A software renderer pays for every operation on every pixel, so the floor's shader is kept short
// and the shadow is a small texture on a patch of its own.
namespace sinew::client::shaders {

inline constexpr const char* kShared = R"(#version 330 core
uniform mat4 clip_from_world;
uniform vec3 eye;
uniform vec3 to_light;
// The centre's x and z, and the half width, of the square of floor that is being drawn.
uniform vec3 square;
uniform int lamp_count;
uniform vec3 lamp_places[8];
uniform vec3 lamp_lights[8];
// Linear. Within a hand's breadth of a lamp it grows no more.
vec3 lamplight(vec3 place, vec3 outward) {
  vec3 sum = vec3(0);
  for (int i = 0; i < lamp_count; ++i) {
    vec3 to_lamp = lamp_places[i] - place;
    sum += lamp_lights[i] * max(dot(outward, normalize(to_lamp)), 0.0) / (3.14 * dot(to_lamp, to_lamp) + 0.3);
  }
  return sum;
}
)";

// A vertex is on one of two caps, which meet the cone between them where it is tangent to both.
inline constexpr const char* kShapeVertex = R"(
layout(location = 0) in vec4 vertex;  // Cosine and sine round the axis, 0 to 1 from the pole, cap.
layout(location = 1) in vec4 from;
layout(location = 2) in vec4 to;
layout(location = 3) in mat3 world_from_shape;
layout(location = 6) in vec3 origin;
layout(location = 7) in vec4 colour;
out vec3 normal;
out vec3 position;
out vec4 paint;
void main() {
  float span = distance(from.xyz, to.xyz);
  vec3 axis = span > 1e-6 ? (to.xyz - from.xyz) / span : vec3(0, 1, 0);
  vec3 side = normalize(cross(axis, abs(axis.x) < 0.7 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
  float seam = asin(clamp((from.w - to.w) / max(span, 1e-6), -1.0, 1.0));
  float latitude = mix(3.14159265 * (vertex.w - 0.5), seam, vertex.z);
  vec3 outward = sin(latitude) * axis +
                 cos(latitude) * (vertex.x * side + vertex.y * cross(axis, side));
  vec4 ball = mix(from, to, vertex.w);
  position = origin + world_from_shape * (ball.xyz + ball.w * outward);
  mat3 m = world_from_shape;
  normal = normalize(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * outward);
  paint = vec4(colour.rgb * colour.rgb, colour.a);
  gl_Position = clip_from_world * vec4(position, 1);
})";

// Each row of `joints` is one joint's matrix.
inline constexpr const char* kSkinVertex = R"(
layout(location = 0) in vec3 place;
layout(location = 1) in vec3 outward;
layout(location = 2) in vec2 place_in_image;
layout(location = 3) in vec4 colour;
layout(location = 4) in vec4 own_joints;
layout(location = 5) in vec4 weights;
uniform sampler2D joints;
out vec3 normal;
out vec3 position;
out vec2 uv;
out vec4 paint;
void main() {
  mat3x4 rows = mat3x4(0);
  for (int i = 0; i < 4; ++i) {
    int joint = min(int(own_joints[i]), textureSize(joints, 0).y - 1);
    for (int row = 0; row < 3; ++row) rows[row] += weights[i] * texelFetch(joints, ivec2(row, joint), 0);
  }
  position = vec4(place, 1) * rows;
  mat3 m = transpose(mat3(rows));
  normal = normalize(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * outward);
  uv = place_in_image;
  paint = colour;
  gl_Position = clip_from_world * vec4(position, 1);
})";

// From a linear colour and how much it glows, to sRGB.
inline constexpr const char* kShading = R"(
in vec3 normal;
in vec3 position;
in vec4 paint;
out vec4 pixel;
vec4 shaded(vec3 colour, float glow, vec3 n) {
  vec3 to_eye = normalize(eye - position);
  float facing = max(dot(n, to_eye), 0.0);
  vec3 light = mix(vec3(0.05, 0.055, 0.07), vec3(0.2, 0.225, 0.28), 0.5 + 0.5 * n.y) +
               vec3(0.8, 0.76, 0.7) * max(dot(n, to_light), 0.0) + 0.13 * facing + lamplight(position, n);
  float gloss = 0.14 * pow(max(dot(n, normalize(to_light + to_eye)), 0.0), 48.0);
  float edge = 1.0 - facing;
  vec3 rim = vec3(0.1, 0.14, 0.22) * edge * edge * edge;
  return vec4(sqrt(mix(colour * light + gloss + rim, colour, glow)), 1);
})";

inline constexpr const char* kLitFragment = R"(
void main() { pixel = shaded(paint.rgb, paint.a, normalize(normal)); })";

// What is mostly clear is cut out. The tint is sRGB, and then how grey it is.
inline constexpr const char* kSkinFragment = R"(
uniform sampler2D image;
uniform vec4 tint;
in vec2 uv;
void main() {
  vec4 texel = texture(image, uv);
  if (texel.a * paint.a < 0.3) discard;
  vec3 colour = paint.rgb * texel.rgb * texel.rgb * tint.rgb * tint.rgb;
  vec3 n = normalize(normal);
  pixel = shaded(mix(colour, vec3(0.18, 0.19, 0.23), tint.a), 0.0, dot(n, eye - position) < 0.0 && !gl_FrontFacing ? -n : n);
})";

inline constexpr const char* kSparkVertex = R"(
layout(location = 0) in vec4 place;
layout(location = 1) in vec4 colour;
uniform vec3 right;
uniform vec3 up;
out vec2 corner;
out vec4 paint;
void main() {
  corner = vec2(gl_VertexID % 2, gl_VertexID / 2) * 2.0 - 1.0;
  paint = colour;
  gl_Position = clip_from_world * vec4(place.xyz + 0.6 * place.w * (corner.x * right + corner.y * up), 1);
})";

inline constexpr const char* kSparkFragment = R"(
in vec2 corner;
in vec4 paint;
out vec4 pixel;
void main() { pixel = vec4(paint.rgb, paint.a * smoothstep(0.0, 0.6, 1.0 - dot(corner, corner))); })";

// What is high above the floor casts a fainter shadow.
inline constexpr const char* kCasterFragment = R"(
in vec3 position;
out vec4 pixel;
void main() { pixel = vec4(0.62 / (1.0 + 0.55 * max(position.y, 0.0))); })";

inline constexpr const char* kPlateVertex = R"(
layout(location = 0) in vec4 corner;
out vec2 uv;
void main() {
  uv = corner.zw;
  gl_Position = vec4(corner.xy, 0, 1);
})";

inline constexpr const char* kPlateFragment = R"(
uniform sampler2D image;
in vec2 uv;
out vec4 pixel;
void main() { pixel = vec4(texture(image, uv).rgb, 1); })";

inline constexpr const char* kSquareVertex = R"(
out vec2 corner;
out vec2 ground;
void main() {
  corner = vec2(gl_VertexID / 2, gl_VertexID % 2) * 2.0 - 1.0;
  ground = square.xy + square.z * corner;
  gl_Position = clip_from_world * vec4(ground.x, 0, ground.y, 1);
})";

// A line every half metre, stronger at whole metres, in a pool of light that fades into the
// backdrop.
inline constexpr const char* kFloorFragment = R"(
uniform vec3 backdrop;
in vec2 corner;
in vec2 ground;
out vec4 pixel;
void main() {
  vec2 pixel_m = fwidth(ground);
  vec2 to_metre = abs(fract(ground + 0.5) - 0.5);
  vec2 lines = (max(1.0 - to_metre / pixel_m, 0.0) +
                0.35 * max(1.0 - (0.5 - to_metre) / pixel_m, 0.0)) / (1.0 + 18.0 * pixel_m);
  float pool = max(1.0 - dot(corner, corner), 0.0);
  pool *= pool;
  vec3 surface = vec3(0.235, 0.255, 0.3) + 0.15 * max(lines.x, lines.y);
  if (lamp_count > 0) surface *= sqrt(1.0 + lamplight(vec3(ground.x, 0, ground.y), vec3(0, 1, 0)));
  pixel = vec4(mix(backdrop, surface, pool * pool), 1);
})";

inline constexpr const char* kShadowFragment = R"(
uniform sampler2D shadow;
in vec2 corner;
out vec4 pixel;
void main() {
  vec2 at = 0.5 + 0.5 * corner;
  vec2 blur = vec2(0.75, -0.75) / vec2(textureSize(shadow, 0));
  float dark = texture(shadow, at + blur.xx).r + texture(shadow, at + blur.xy).r +
               texture(shadow, at + blur.yx).r + texture(shadow, at + blur.yy).r;
  pixel = vec4(0.02, 0.025, 0.04, 0.25 * dark);
})";

}  // namespace sinew::client::shaders
