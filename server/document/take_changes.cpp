#include <algorithm>

#include "formats/text/toml_file.hpp"
#include "proto/body_messages.hpp"
#include "server/document/take_views.hpp"
#include "server/document/work.hpp"

namespace sinew::server {
namespace {

// A point is picked within this distance.
constexpr double kPickedPointM = 0.02;

std::size_t column_named(const MarkerTake& points, const std::string& name) {
  const auto found = std::ranges::find(points.names, name);
  if (found == points.names.end()) throw std::invalid_argument("the take has no marker " + name);
  return found - points.names.begin();
}

std::size_t column_at(const MarkerTake& points, const v1::Correct& asked) {
  if (!asked.marker().empty()) return column_named(points, asked.marker());
  const auto samples = points.frame(asked.frame());
  const auto distance = [&](const Sample& point) {
    return point ? (*point - proto::unpack(asked.point())).norm() : HUGE_VAL;
  };
  const auto nearest = std::ranges::min_element(samples, {}, distance);
  if (distance(*nearest) > kPickedPointM)
    throw std::invalid_argument("there is no point there in that frame");
  return nearest - samples.begin();
}

FrameRange frames_to_correct(const ShownTake& take, const v1::Correct& asked, std::size_t column) {
  const std::size_t frame = asked.frame();
  if (asked.has_last_frame()) return {frame, asked.last_frame() + 1UL};
  const std::vector<FrameRange> gaps = gaps_in(take.result->measured, column);
  if (asked.action() != "fill") {
    const auto next = std::ranges::upper_bound(gaps, frame, {}, &FrameRange::begin);
    return {frame, next == gaps.end() ? take.points.frame_count : next->begin};
  }
  if (gaps.empty())
    throw std::invalid_argument(take.points.names[column] + " has no gap; mark the frames to fill");
  return *std::ranges::min_element(gaps, {}, [&](const FrameRange& gap) {
    return std::max(frame, gap.begin) - std::min(frame, gap.end - 1);
  });
}

std::string frames_line(const ShownTake& take, std::int64_t first, std::int64_t last) {
  return fmt::format("frames = [{}, {}]\n", take.points.start.frame + first,
                     take.points.start.frame + last);
}

// Nothing for an empty value.
std::string text_line(const char* key, const std::string& value) {
  return value.empty() ? "" : fmt::format("{} = {}\n", key, formats::toml_string(value));
}

std::string cutoff_line(double hertz) {
  return hertz == 0 ? "" : fmt::format("cutoff = {}\n", formats::toml_number(hertz));
}

std::string correction_table(const ShownTake& take, const v1::Correct& asked) {
  if (asked.frame() >= take.points.frame_count)
    throw std::invalid_argument("the take has no such frame");
  const std::size_t column = column_at(take.points, asked);
  const FrameRange frames = frames_to_correct(take, asked, column);
  return "[[correction]]\n" + text_line("do", asked.action()) +
         text_line("marker", take.points.names[column]) + text_line("with", asked.with()) +
         text_line("method", asked.method()) + cutoff_line(asked.cutoff_hz()) +
         frames_line(take, frames.begin, frames.end - 1);
}

// Only the frames that it gains or loses get a table, so the rest stays as it was found.
void move_contact(formats::TomlText& text, const ShownTake& take, const v1::MoveContact& asked) {
  const v1::SpanContact& contact = asked.span().contact();
  const auto table = [&](const char* action, std::int64_t first, std::int64_t last) {
    if (first > last) return;
    const bool has_height = contact.with() == "step" && action == std::string_view("add");
    text.append("[[contact]]\n" + text_line("do", action) + text_line("actor", contact.actor()) +
                text_line("part", contact.part()) + text_line("with", contact.with()) +
                (has_height ? "height = " + formats::toml_number(contact.height()) + "\n" : "") +
                frames_line(take, first, last));
  };
  const std::int64_t was_first = std::llround(asked.span().first_frame());
  const std::int64_t was_last = std::llround(asked.span().last_frame());
  const std::int64_t first = std::max<std::int64_t>(was_first + asked.first_by(), 0);
  const std::int64_t last =
      std::min<std::int64_t>(was_last + asked.last_by(), take.points.frame_count - 1);
  if (first > last) {
    table("remove", was_first, was_last);
    return;
  }
  table("remove", was_first, std::min(first - 1, was_last));
  table("remove", std::max(last + 1, was_first), was_last);
  table("add", first, std::min(was_first - 1, last));
  table("add", std::max(was_last + 1, first), last);
}

void assign_marker(formats::TomlText& text, const v1::AssignMarker& asked) {
  for (std::size_t i = 0; text.at("marker")[i]; ++i) {
    if (text.at("marker")[i]["name"] != asked.marker()) continue;
    text.set(fmt::format("marker[{}].bone", i), formats::toml_string(asked.bone()));
    return;
  }
  text.append("[[marker]]\n" + text_line("name", asked.marker()) + text_line("bone", asked.bone()));
}

std::string prop_table(const v1::NameProp& asked) {
  Vec3 middle = Vec3::Zero();
  for (const v1::Vector3& point : asked.points())
    middle += proto::unpack(point) / asked.points_size();
  std::string table = "[[prop]]\n" + text_line("name", asked.name()) + "markers = [\n";
  for (int m = 0; m < asked.points_size(); ++m) {
    table += fmt::format("  {{ name = \"M{}\", offset = {} }},\n", m + 1,
                         formats::toml_offset(proto::unpack(asked.points(m)) - middle));
  }
  return table + "]\n";
}

void add_file(formats::TomlText& text, const std::filesystem::path& path, const v1::Add& asked) {
  const std::string name = relative_name(asked.file(), path);
  if (asked.what() == "prop…") {
    text.append("[[prop]]\nfile = " + name + "\n");
  } else if (asked.what() == "saved actor…") {
    text.add_to_list("subject", name);
  } else {
    throw std::invalid_argument("to key a take, start its edits first");
  }
}

}  // namespace

void change_corrections(formats::TomlText& text, const std::filesystem::path& path,
                        const ShownTake& take, const v1::Change& change) {
  switch (change.kind_case()) {
    case v1::Change::kCorrect:
      text.append(correction_table(take, change.correct()));
      break;
    case v1::Change::kRepairJoint: {
      const v1::RepairJoint& asked = change.repair_joint();
      text.append("[[joint]]\n" + text_line("do", asked.action()) +
                  text_line("actor", asked.actor()) + text_line("name", asked.joint()) +
                  cutoff_line(asked.cutoff_hz()) +
                  frames_line(take, asked.first_frame(), asked.last_frame()));
      break;
    }
    case v1::Change::kMoveContact:
      move_contact(text, take, change.move_contact());
      break;
    case v1::Change::kAssignMarker:
      assign_marker(text, change.assign_marker());
      break;
    case v1::Change::kMakeProp:
      text.append(prop_table(change.make_prop()));
      break;
    case v1::Change::kAdd:
      add_file(text, path, change.add());
      break;
    default:
      throw std::invalid_argument("to key a take, start its edits first");
  }
}

}  // namespace sinew::server
