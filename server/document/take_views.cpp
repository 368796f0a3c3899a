#include "server/document/take_views.hpp"

#include "core/body/skeleton_template.hpp"
#include "core/contact/take_contacts.hpp"
#include "dynamics/flight.hpp"
#include "pipeline/offline/verdict/describe_result.hpp"
#include "platform/text.hpp"
#include "server/document/work.hpp"

namespace sinew::server {
namespace {

void add_marker_lanes(const ShownTake& take, v1::Document& document) {
  const pipeline::RecipeResult& result = *take.result;
  v1::Lane& gaps = add_lane(document, "Gaps");
  for (const pipeline::Performance& performance : result.take.performances) {
    for (const auto& column : performance.columns) {
      if (!column) continue;
      for (const FrameRange& gap : gaps_in(result.measured, *column))
        add_marker_span(gaps, "gap", {take.points.names[*column]}, gap, "not seen");
    }
  }
  v1::Lane& repairs = add_lane(document, "Repairs");
  if (!result.cleaning) return;
  for (const cleanup::Repair& repair : result.cleaning->repairs)
    add_marker_span(repairs, "repair", pipeline::markers_of(repair, take.points), repair.frames,
                    pipeline::describe(repair, take.points));
}

// As `with` in a [[contact]] table.
std::string touched_by(const Contact& contact, const pipeline::Take& take) {
  if (contact.bears()) return contact.with == Surface::kStep ? "step" : "floor";
  if (contact.with == Surface::kProp) return take.props[contact.other].prop.name;
  return (contact.with == Surface::kActor ? take.performances[contact.other].actor.name + ":"
                                          : "") +
         name_of(contact.other_place);
}

// Each foot and each hand has a lane, and all other parts share one.
void add_contact_lanes(const pipeline::RecipeResult& result, v1::Document& document) {
  for (const pipeline::ActorResult& actor : result.actors) {
    std::map<std::pair<int, std::string>, v1::Lane> lanes;
    for (const auto& [contact, frames] : contact_spans(actor.solved.motion)) {
      const std::string part = name_of(contact.place);
      const std::string with = touched_by(contact, result.take);
      std::pair key(2, std::string("other parts"));
      if (contact.place.role == SegmentRole::kFoot) key = {0, part};
      if (contact.place.role == SegmentRole::kHand) key = {1, part};
      v1::SpanContact& shown =
          *add_span(lanes[key], "contact", frames, std::string(part).append(" on ").append(with))
               .mutable_contact();
      shown.set_actor(platform::as_utf8(actor.name));
      shown.set_part(part);
      shown.set_with(platform::as_utf8(with));
      shown.set_height(contact.height);
    }
    for (auto& [key, lane] : lanes) {
      std::string name = result.actors.size() > 1 ? actor.name + ": " + key.second : key.second;
      name[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
      add_lane(document, name).mutable_spans()->Swap(lane.mutable_spans());
    }
  }
}

}  // namespace

std::vector<FrameRange> gaps_in(const MarkerTake& take, std::size_t column) {
  return ranges_where(take.frame_count, [&](std::size_t f) { return !take.at(f, column); });
}

void describe_take(const ShownTake& take, v1::Document& document) {
  const pipeline::RecipeResult& result = *take.result;
  document.set_kind("take");
  document.set_first_frame(take.points.start.frame);
  add_findings(document, result.findings, take.points.frame_count);
  for (const pipeline::ActorResult& actor : result.actors) {
    for (const dynamics::Flight& flight : dynamics::unballistic_flights(actor.solved.motion))
      add_span(*document.mutable_lanes(0), "doubt", flight.frames, "this flight is no free fall");
  }
  add_marker_lanes(take, document);
  add_contact_lanes(result, document);
  for (const pipeline::Performance& performance : result.take.performances) {
    const Actor& actor = performance.actor;
    for (std::size_t m = 0; m < actor.markers.size(); ++m) {
      document.add_markers(platform::as_utf8(performance.markers.names[m]));
      document.add_marker_bones(actor.skeleton[actor.markers[m].bone].name);
    }
  }
  for (const Joint& joint : without_fingers(result.take.performances[0].actor.skeleton).joints)
    document.add_bones(joint.name);
  for (const PropPerformance& one : result.take.props)
    document.add_props(platform::as_utf8(one.prop.name));
  for (const char* addition : {"prop…", "saved actor…"}) document.add_additions(addition);
}

}  // namespace sinew::server
