#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <tuple>

#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

// A segment that can touch things, whatever skeleton it is on.
struct BodyPlace {
  SegmentRole role = SegmentRole::kOther;
  // 1 on the left, -1 on the right.
  std::int8_t side = 0;
  // Counts those of one role on one side, as an animal's legs.
  std::uint8_t number = 0;

  auto operator<=>(const BodyPlace&) const = default;
};

// As in "left hand", "seat" or "right knee 2".
std::string name_of(const BodyPlace& place);

// The first three bear a body. A step is anything fixed above the floor, such as a seat or a rail.
enum class Surface : std::uint8_t { kFloor, kBelt, kStep, kProp, kSelf, kActor };
inline constexpr std::array kSurfaceNames{"floor", "belt", "step", "prop", "self", "actor"};

struct Contact {
  BodyPlace place;
  Surface with = Surface::kFloor;
  // The prop or the actor, by its place in the take.
  std::uint8_t other = 0;
  // On the body itself, or on the other actor.
  BodyPlace other_place;
  // Of a step, above the floor.
  float height = 0;
  // What the body's rough shape leaves between the two, although they touch.
  float gap = 0;

  bool bears() const { return with <= Surface::kStep; }
  // What touches what.
  auto key() const { return std::tuple(place, with, other, other_place); }
};

// The contacts of one frame. The size is fixed so that a frame is copied without allocating.
class ContactList {
 public:
  static constexpr std::size_t kMost = 24;

  const Contact* begin() const { return contacts_.data(); }
  const Contact* end() const { return begin() + count_; }
  // Null if those two do not touch.
  const Contact* find(const Contact& like) const {
    const Contact* found = std::ranges::find(begin(), end(), like.key(), &Contact::key);
    return found == end() ? nullptr : found;
  }

  // Does nothing if it is there already, or the list is full.
  void add(const Contact& contact) {
    if (count_ < kMost && find(contact) == nullptr) contacts_[count_++] = contact;
  }
  template <class Predicate>
  void erase_if(const Predicate& goes) {
    count_ =
        std::remove_if(contacts_.begin(), contacts_.begin() + count_, goes) - contacts_.begin();
  }

  // False until they have been looked for.
  bool known = false;

 private:
  std::uint8_t count_ = 0;
  std::array<Contact, kMost> contacts_{};
};

}  // namespace sinew::inline core
