#pragma once

#include <span>
#include <vector>

#include "core/contact/contact_finder.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core {

// A contact, as it is in the first of the frames that have it.
struct ContactSpan {
  Contact contact;
  FrameRange frames;
};

// In the order of their first frames.
std::vector<ContactSpan> contact_spans(const Motion& motion);
void add_contact(const ContactSpan& span, Motion& motion);

// A contact that a person adds or removes.
struct ContactEdit {
  bool adds = true;
  ContactSpan span;
};

// Makes them in order. One that bears a foot plants that foot, or frees it.
void edit_contacts(std::span<const ContactEdit> edits, const ContactBody& body, Motion& motion);

// One of the bodies of a take, with its feet's contacts set.
struct TouchingBody {
  ContactBody body;
  Motion* motion = nullptr;
};

// The props of a take, each a body of one joint, with the markers of each in its own frame.
struct TakeProps {
  std::span<const Motion> motions;
  std::span<const std::vector<Vec3>> markers;

  void place(std::size_t frame, std::vector<PlacedProp>& placed) const;
};

// Sets each frame's contacts, for motions of one rate. Unless `live`, it goes through the take both
// ways, so that a contact begins as readily as it ends, and drops those that are too brief.
void find_contacts(std::span<const TouchingBody> bodies, const Ground& ground,
                   const TakeProps& props, bool live = false);

}  // namespace sinew::inline core
