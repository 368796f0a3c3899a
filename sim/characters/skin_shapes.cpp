#include "sim/characters/skin_shapes.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::sim::builds {
namespace {

constexpr int kRingsOfACap = 4;
constexpr int kRingsPerSection = 3;
// Where the colour changes, two rings are this share of a section apart.
constexpr double kHemShare = 0.02;

std::uint32_t segments_for(double radius) { return std::clamp(6 + 200 * radius, 8.0, 24.0); }

// Joins the vertices from `first` on, which are rings that go anticlockwise about the way that they
// advance, and adds their mirror image if they are on the left.
void close_rings(Character& character, std::uint32_t first, std::uint32_t segments, bool on_left) {
  Skin& skin = character.skin;
  const auto end = static_cast<std::uint32_t>(skin.vertices.size());
  const std::size_t first_triangle = skin.triangles.size();
  for (std::uint32_t ring = first; ring + segments < end; ring += segments) {
    for (std::uint32_t s = 0; s < segments; ++s) {
      const std::uint32_t here = ring + s;
      const std::uint32_t next = ring + (s + 1) % segments;
      skin.triangles.push_back({here, next, next + segments});
      skin.triangles.push_back({here, next + segments, here + segments});
    }
  }
  for (std::uint32_t s = 1; s + 1 < segments; ++s) {
    skin.triangles.push_back({first, first + s + 1, first + s});
    skin.triangles.push_back({end - segments, end - segments + s, end - segments + s + 1});
  }
  if (!on_left) return;
  const Skeleton& skeleton = character.skeleton;
  std::vector<JointIndex> twins;
  twins.reserve(skeleton.size());
  for (const Joint& joint : skeleton.joints)
    twins.push_back(skeleton.index_of(twin_name(joint.name)));
  for (std::uint32_t v = first; v < end; ++v) {
    Skin::Vertex twin = skin.vertices[v];
    twin.position.x() *= -1;
    for (JointIndex& joint : twin.joints) joint = twins[joint];
    skin.vertices.push_back(twin);
  }
  const std::uint32_t apart = end - first;
  for (std::size_t t = first_triangle, count = skin.triangles.size(); t < count; ++t) {
    const auto [a, b, c] = skin.triangles[t];
    skin.triangles.push_back({a + apart, c + apart, b + apart});
  }
}

template <class Value>
Value catmull_rom(const Value& a, const Value& b, const Value& c, const Value& d, double t) {
  return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2;
}

std::vector<Tube::Section> rings_of(const Tube& tube) {
  const std::vector<Tube::Section>& sections = tube.sections;
  std::vector<Tube::Section> rings;
  const auto cap = [&](const Tube::Section& end, int step) {
    const double angle = 0.96 * (kPi / 2) * step / kRingsOfACap;
    rings.push_back({end.centre + 0.8 * std::sin(angle) * end.radii.minCoeff() * tube.axis,
                     std::cos(angle) * end.radii, end.colour});
  };
  for (int step = -kRingsOfACap; step < 0; ++step) cap(sections.front(), step);
  for (std::size_t i = 0; i + 1 < sections.size(); ++i) {
    const Tube::Section& a = sections[i > 0 ? i - 1 : 0];
    const Tube::Section& b = sections[i];
    const Tube::Section& c = sections[i + 1];
    const Tube::Section& d = sections[std::min(i + 2, sections.size() - 1)];
    const auto ring = [&](double t) {
      Vec3 centre = catmull_rom(a.centre, b.centre, c.centre, d.centre, t);
      // Along the axis it must not double back where the sections are unevenly spaced.
      centre += tube.axis * tube.axis.dot(b.centre + t * (c.centre - b.centre) - centre);
      rings.push_back({centre, catmull_rom(a.radii, b.radii, c.radii, d.radii, t), b.colour});
    };
    for (int step = 0; step < kRingsPerSection; ++step) ring(1.0 * step / kRingsPerSection);
    if (b.colour != c.colour) ring(1 - kHemShare);
  }
  for (int step = 0; step <= kRingsOfACap; ++step) cap(sections.back(), step);
  return rings;
}

// A vertex with the weights of a place on the tube. Links must not blend three at once.
Skin::Vertex weighted_at(const Skeleton& skeleton, const Tube& tube, const Vec3& place) {
  Skin::Vertex vertex{.joints = {skeleton.index_of(tube.links[0].joint)}, .weights = {1}};
  for (const Tube::Link& link : std::span(tube.links).subspan(1)) {
    const JointIndex joint = skeleton.index_of(link.joint);
    const double past = tube.axis.dot(place - skeleton.rest_position(joint));
    const auto share = static_cast<float>(ease(0.5 + past / (2 * link.softness)));
    if (share == 0) break;
    vertex.joints = {joint, share < 1 ? vertex.joints[0] : 0};
    vertex.weights = {share, 1 - share};
  }
  return vertex;
}

}  // namespace

void add_part(Character& character, const Character::Part& part) {
  const Vec3 from = part.from.cwiseQuotient(part.scale);
  const Vec3 to = part.to.cwiseQuotient(part.scale);
  const double span = (to - from).norm();
  const Vec3 axis = span > 0 ? Vec3((to - from) / span) : Vec3::UnitY();
  const Vec3 side = axis.unitOrthogonal();
  // The latitude at which the cone between the two balls touches them.
  const double seam = span > 0 ? std::asin((part.from_radius - part.to_radius) / span) : 0;
  const std::uint32_t segments = segments_for(std::max(part.from_radius, part.to_radius));
  const auto cap_rings = static_cast<int>(segments / 4 + 1);
  const auto first = static_cast<std::uint32_t>(character.skin.vertices.size());
  const Vec3 joint = character.skeleton.rest_position(part.bone);
  for (int ring = -cap_rings; ring <= cap_rings; ++ring) {
    if (ring == 0 || (ring == 1 && span == 0)) continue;
    const double pole = std::copysign(0.94 * kPi / 2, ring);
    const double latitude = std::lerp(seam, pole, (std::abs(ring) - 1.0) / (cap_rings - 1));
    for (std::uint32_t s = 0; s < segments; ++s) {
      const double rotation = 2 * kPi * s / segments;
      const Vec3 around = std::cos(rotation) * side + std::sin(rotation) * axis.cross(side);
      const Vec3 outward = std::sin(latitude) * axis + std::cos(latitude) * around;
      const Vec3 place =
          ring < 0 ? from + part.from_radius * outward : to + part.to_radius * outward;
      character.skin.vertices.push_back(
          {joint + place.cwiseProduct(part.scale), {part.bone}, {1}, part.colour});
    }
  }
  close_rings(character, first, segments, joint.x() + part.from.x() > 0);
}

void add_tube(Character& character, const Tube& tube) {
  const Vec3 across = tube.axis.x() != 0 ? Vec3::UnitY() : Vec3::UnitX();
  const Vec3 third = tube.axis.cross(across);
  const auto widest = [](const Tube::Section& section) { return section.radii.maxCoeff(); };
  const std::uint32_t segments =
      4 * (segments_for(widest(std::ranges::max(tube.sections, {}, widest))) / 4);
  const auto first = static_cast<std::uint32_t>(character.skin.vertices.size());
  for (const Tube::Section& ring : rings_of(tube)) {
    Skin::Vertex vertex = weighted_at(character.skeleton, tube, ring.centre);
    vertex.colour = ring.colour;
    for (std::uint32_t s = 0; s < segments; ++s) {
      Vec2 way(std::cos(2 * kPi * s / segments), std::sin(2 * kPi * s / segments));
      way /= std::pow(std::pow(std::abs(way.x()), tube.squareness) +
                          std::pow(std::abs(way.y()), tube.squareness),
                      1 / tube.squareness);
      vertex.position =
          ring.centre + way.x() * ring.radii.x() * across + way.y() * ring.radii.y() * third;
      character.skin.vertices.push_back(vertex);
    }
  }
  close_rings(character, first, segments, tube.sections.back().centre.x() > 0);
}

}  // namespace sinew::sim::builds
