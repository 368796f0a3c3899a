#include <cctype>

#include "platform/text.hpp"
#include "server/document/work.hpp"

namespace sinew::server {

v1::Lane& add_lane(v1::Document& document, const std::string& name) {
  v1::Lane& lane = *document.add_lanes();
  lane.set_name(platform::as_utf8(name));
  return lane;
}

v1::Span& add_span(v1::Lane& lane, const std::string& kind, const FrameRange& frames,
                   const std::string& text) {
  v1::Span& span = *lane.add_spans();
  span.set_kind(kind);
  span.set_first_frame(frames.begin);
  span.set_last_frame(frames.end - 1.0);
  span.set_text(platform::as_utf8(text));
  return span;
}

void add_contacts(v1::Document& document, const Motion& motion, std::span<const FootJoints> feet) {
  for (std::size_t i = 0; i < feet.size(); ++i) {
    std::string name = feet[i].name + " foot";
    name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    v1::Lane& lane = add_lane(document, name);
    const auto touches = [&](std::size_t f) { return motion.frames[f].feet[i].any(); };
    for (const FrameRange& frames : ranges_where(motion.frames.size(), touches))
      add_span(lane, "contact", frames, "");
  }
}

}  // namespace sinew::server
