#pragma once

#include <span>

#include "core/body/character.hpp"

// Shapes that skins are made of. What is put on the left side is put on the right too.
namespace sinew::sim::builds {

// The part's surface, fixed to its bone.
void add_part(Character& character, const Character::Part& part);

// A smooth tube with rounded ends, through cross sections at right angles to `axis`.
struct Tube {
  struct Section {
    // In the world at rest.
    Vec3 centre;
    // Half widths along the other two axes, in the order x, y, z.
    Vec2 radii;
    // From here to the next section.
    Vec3 colour;
  };
  // A joint takes over from the one before it, over this distance on either side of itself.
  struct Link {
    std::string joint;
    double softness = 0;
  };

  // One of the world's axes, or its negative. The sections run along it.
  Vec3 axis;
  std::vector<Link> links;
  std::vector<Section> sections;
  // 2 for an ellipse; more is nearer to a box.
  double squareness = 2;
};

void add_tube(Character& character, const Tube& tube);

}  // namespace sinew::sim::builds
