#include "pipeline/offline/scene_contacts.hpp"

#include <algorithm>

#include "core/props/prop_take.hpp"
#include "formats/corrections/contact_edits.hpp"
#include "formats/file.hpp"

namespace sinew::pipeline {

std::vector<std::vector<ContactEdit>> contact_edits_of(const Recipe& recipe, const Take& take,
                                                       std::span<const ContactBody> bodies,
                                                       std::int64_t first_frame) {
  const std::optional<formats::TomlFile> file = corrections_of(recipe);
  if (recipe.clean == WhenToClean::kNever || !file)
    return std::vector<std::vector<ContactEdit>>(bodies.size());
  formats::ContactNames names{.first_frame = first_frame, .has_others = !recipe.actor.empty()};
  for (std::size_t a = 0; a < bodies.size(); ++a) {
    formats::ContactNames::Body& body = names.actors.emplace_back(take.performances[a].actor.name);
    for (const ContactBody::Piece& piece : bodies[a].pieces) body.places.push_back(piece.place);
  }
  for (const PropPerformance& one : take.props) names.props.push_back(one.prop.name);
  return formats::read_contact_edits(*file, names);
}

Ground find_take_contacts(const Recipe& recipe, const Take& take,
                          std::span<const TouchingBody> bodies) {
  Ground ground = recipe.live ? Ground() : find_ground(bodies[0].body, *bodies[0].motion);
  for (const auto& [body, motion] : bodies.subspan(1)) {
    if (!recipe.live) ground = {std::min(ground.height, find_ground(body, *motion).height)};
  }
  ground.height = recipe.floor_m.value_or(ground.height);
  if (ground.moves()) {
    // A foot on a belt touches it, but does not rest.
    Motion& motion = *bodies[0].motion;
    const std::vector<FootContacts> on_belt =
        find_foot_contacts(bodies[0].body, motion, ground.belt);
    for (std::size_t f = 0; f < on_belt.size(); ++f) {
      for (std::size_t i = 0; i < kMostFeet; ++i) {
        FootContact& foot = motion.frames[f].feet[i];
        if (!foot.any()) foot = {on_belt[f][i].heel, on_belt[f][i].toe, foot.hold};
      }
    }
  }
  std::vector<Motion> props;
  std::vector<std::vector<Vec3>> markers;
  for (const PropPerformance& one : take.props) {
    props.push_back(prop_motion(one, *bodies[0].motion, recipe.live));
    markers.push_back(one.prop.offsets);
  }
  find_contacts(bodies, ground, {props, markers}, recipe.live);
  return ground;
}

}  // namespace sinew::pipeline
