#pragma once

#include <span>
#include <vector>

#include "core/contact/take_contacts.hpp"
#include "pipeline/offline/recipe.hpp"
#include "pipeline/offline/take.hpp"

namespace sinew::pipeline {

// What the recipe's corrections say of each actor's contacts. `bodies` has one for each of the
// take's performances, and `first_frame` is the take's number of their motions' first.
std::vector<std::vector<ContactEdit>> contact_edits_of(const Recipe& recipe, const Take& take,
                                                       std::span<const ContactBody> bodies,
                                                       std::int64_t first_frame);

// Finds the contacts of a take's solved actors with the ground, its props and each other.
Ground find_take_contacts(const Recipe& recipe, const Take& take,
                          std::span<const TouchingBody> bodies);

}  // namespace sinew::pipeline
