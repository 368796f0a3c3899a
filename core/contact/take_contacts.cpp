#include "core/contact/take_contacts.hpp"

#include <algorithm>
#include <map>

namespace sinew::inline core {
namespace {

// A shorter contact is a part that brushed past, and a shorter break is none.
constexpr double kShortestTouchS = 0.08;

// Only one thing bears each place.
void merge_contacts(const ContactList& found, ContactList& kept) {
  for (const Contact& contact : found) {
    const auto bears_it = [&](const Contact& other) {
      return other.bears() && other.place == contact.place;
    };
    if (!contact.bears() || std::ranges::none_of(kept, bears_it)) kept.add(contact);
  }
}

void find_one_way(std::span<const TouchingBody> bodies, const Ground& ground,
                  const TakeProps& props, bool backward) {
  std::vector<ContactFinder> finders;
  std::size_t count = 0;
  for (const auto& [body, motion] : bodies) {
    finders.emplace_back(body, motion->rate);
    count = std::max(count, motion->frames.size());
  }
  std::vector<PlacedProp> placed;
  std::vector<const ContactFinder*> cast(bodies.size());
  for (std::size_t step = 0; step < count; ++step) {
    const std::size_t f = backward ? count - 1 - step : step;
    for (std::size_t a = 0; a < bodies.size(); ++a) {
      const std::vector<PoseFrame>& frames = bodies[a].motion->frames;
      cast[a] = f < frames.size() ? &finders[a] : nullptr;
      if (cast[a] != nullptr)
        finders[a].place(frames[f],
                         frames[std::min(backward ? f + 1 : f, frames.size() - 1)].stamp.cut);
    }
    props.place(f, placed);
    for (std::size_t a = 0; a < bodies.size(); ++a) {
      if (cast[a] == nullptr) continue;
      const ContactList& found = finders[a].find(ground, placed, cast);
      ContactList& kept = bodies[a].motion->frames[f].contacts;
      if (backward) {
        merge_contacts(found, kept);
      } else {
        kept = found;
      }
    }
  }
}

void tidy_contacts(Motion& motion) {
  const auto brief = static_cast<std::size_t>(kShortestTouchS * motion.rate);
  std::map<decltype(Contact().key()), ContactSpan> latest;
  for (const ContactSpan& span : contact_spans(motion)) {
    const auto [earlier, is_first] = latest.try_emplace(span.contact.key(), span);
    const FrameRange pause{earlier->second.frames.end, span.frames.begin};
    if (!is_first && pause.size() < brief && span.contact.place.role != SegmentRole::kFoot)
      add_contact({span.contact, pause}, motion);
    earlier->second = span;
  }
  for (const auto& [contact, frames] : contact_spans(motion)) {
    const bool claps =
        contact.place.role == SegmentRole::kHand && contact.other_place.role == SegmentRole::kHand;
    if (frames.size() >= brief || claps ||
        (contact.bears() && contact.place.role != SegmentRole::kFoot))
      continue;
    for (std::size_t f = frames.begin; f < frames.end; ++f) {
      motion.frames[f].contacts.erase_if(
          [key = contact.key()](const Contact& other) { return other.key() == key; });
    }
  }
}

}  // namespace

std::vector<ContactSpan> contact_spans(const Motion& motion) {
  std::vector<ContactSpan> spans;
  std::map<decltype(Contact().key()), std::size_t> latest;
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    for (const Contact& contact : motion.frames[f].contacts) {
      const auto [span, is_first] = latest.try_emplace(contact.key());
      if (is_first || spans[span->second].frames.end != f) {
        span->second = spans.size();
        spans.push_back({contact, {f, f}});
      }
      ++spans[span->second].frames.end;
    }
  }
  return spans;
}

void add_contact(const ContactSpan& span, Motion& motion) {
  for (std::size_t f = span.frames.begin; f < std::min(span.frames.end, motion.frames.size()); ++f)
    motion.frames[f].contacts.add(span.contact);
}

void edit_contacts(std::span<const ContactEdit> edits, const ContactBody& body, Motion& motion) {
  for (const auto& [adds, span] : edits) {
    const Contact& contact = span.contact;
    const auto foot = std::ranges::find(body.feet, contact.place, &ContactBody::Foot::place);
    for (std::size_t f = span.frames.begin; f < std::min(span.frames.end, motion.frames.size());
         ++f) {
      PoseFrame& frame = motion.frames[f];
      if (contact.bears() && foot != body.feet.end())
        frame.feet[foot - body.feet.begin()] =
            adds ? FootContact{true, true, FootHold::kWhole} : FootContact();
      frame.contacts.erase_if([&](const Contact& other) {
        return other.key() == contact.key() ||
               (other.place == contact.place && other.bears() && contact.bears());
      });
      if (adds) frame.contacts.add(contact);
    }
  }
}

void TakeProps::place(std::size_t frame, std::vector<PlacedProp>& placed) const {
  placed.assign(motions.size(), {});
  for (std::size_t p = 0; p < motions.size(); ++p) {
    if (frame >= motions[p].frames.size()) continue;
    const Pose& pose = motions[p].frames[frame].pose;
    placed[p] = {{pose.rotations[0], pose.root_position}, markers[p]};
  }
}

void find_contacts(std::span<const TouchingBody> bodies, const Ground& ground,
                   const TakeProps& props, bool live) {
  find_one_way(bodies, ground, props, false);
  if (live) return;
  find_one_way(bodies, ground, props, true);
  for (const TouchingBody& body : bodies) tidy_contacts(*body.motion);
}

}  // namespace sinew::inline core
