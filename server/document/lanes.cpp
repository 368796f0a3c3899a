#include <cctype>
#include <map>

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

void add_findings(v1::Document& document, std::span<const pipeline::Finding> findings,
                  std::size_t frames) {
  document.set_verdict(pipeline::verdict_on(findings));
  v1::Lane& lane = add_lane(document, "To check");
  // A hidden body would else have a line for each of its markers.
  std::map<std::tuple<std::size_t, std::size_t, std::string>, std::vector<std::string>> alike;
  for (const pipeline::Finding& finding : findings) {
    if (finding.kind == pipeline::FindingKind::kMarkerFault) continue;
    if (finding.frame_count == 0) {
      if (finding.doubts)
        add_span(lane, "doubt", {0, frames},
                 fmt::format("{}; {}", finding.text, remedy_for(finding.kind)));
      continue;
    }
    const auto begin = static_cast<std::size_t>(finding.first_frame - document.first_frame());
    std::vector<std::string>& markers = alike[{begin, begin + finding.frame_count, finding.text}];
    markers.insert(markers.end(), finding.markers.begin(), finding.markers.end());
  }
  for (const auto& [place, markers] : alike) {
    const auto& [begin, end, text] = place;
    add_marker_span(lane, "doubt", markers, {begin, end},
                    markers.size() > 2
                        ? fmt::format("{} (and {} other markers)", text, markers.size() - 1)
                        : text);
  }
}

void add_marker_span(v1::Lane& lane, const char* kind, const std::vector<std::string>& markers,
                     const FrameRange& frames, const std::string& text) {
  v1::Span& span = add_span(lane, kind, frames, markers.empty() ? text : markers[0] + ": " + text);
  for (const std::string& marker : markers) span.add_markers(platform::as_utf8(marker));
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
