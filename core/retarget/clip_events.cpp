#include "core/retarget/clip_events.hpp"

#include <algorithm>
#include <cctype>

#include "core/humanoid/body_joints.hpp"

namespace sinew::inline core {
namespace {

// Engines take a curve's name as an identifier.
std::string as_identifier(std::string words) {
  std::ranges::replace_if(
      words, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, '_');
  return words;
}

}  // namespace

MorphCurves contact_curves(const Motion& motion, const Character& character) {
  MorphCurves curves;
  const auto touch = [&](const std::string& name, std::size_t frame) {
    curves.try_emplace(as_identifier(name), motion.frames.size()).first->second[frame] = 1;
  };
  const std::vector<FootJoints> feet = feet_of(character);
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    const PoseFrame& frame = motion.frames[f];
    for (std::size_t i = 0; i < feet.size(); ++i) {
      if (frame.feet[i].any()) touch(feet[i].name + " foot", f);
    }
    for (const Contact& contact : frame.contacts) {
      if (!contact.bears()) {
        touch(
            name_of(contact.place) + " " + kSurfaceNames.at(static_cast<std::size_t>(contact.with)),
            f);
      } else if (contact.place.role != SegmentRole::kFoot) {
        touch(name_of(contact.place), f);
      }
    }
  }
  return curves;
}

std::vector<ClipEvent> events_of(const Motion& motion, const MorphCurves& contacts,
                                 std::span<const Mark> marks) {
  std::vector<ClipEvent> events;
  // A cycle's closing key is its first frame, and must not sound twice.
  const std::size_t count = motion.frames.size() - (motion.is_cycle ? 1 : 0);
  for (const auto& [name, values] : contacts) {
    for (std::size_t f = motion.is_cycle ? 0 : 1; f < count; ++f) {
      if (values[f] != values[(f + count - 1) % count])
        events.push_back({f, values[f] > 0 ? "down" : "up", name});
    }
  }
  for (const auto& [time_s, text] : marks) {
    const std::int64_t frame = std::llround(time_s * motion.rate);
    if (frame >= 0 && frame < std::ssize(motion.frames))
      events.push_back({static_cast<std::size_t>(frame), "mark", text});
  }
  std::ranges::stable_sort(events, {}, &ClipEvent::frame);
  return events;
}

MorphCurves mark_curves(std::span<const ClipEvent> events, std::size_t frames) {
  MorphCurves curves;
  for (const auto& [frame, kind, name] : events) {
    if (kind == "mark")
      curves.try_emplace(as_identifier(name.empty() ? "mark" : "mark " + name), frames)
          .first->second[frame] = 1;
  }
  return curves;
}

}  // namespace sinew::inline core
