#include <fmt/format.h>

#include "formats/template_file.hpp"
#include "proto/body_messages.hpp"
#include "server/document/edit_views.hpp"

namespace sinew::server {
namespace {

std::string numbers_of(const google::protobuf::RepeatedField<double>& list) {
  return formats::toml_numbers({list.data(), static_cast<std::size_t>(list.size())});
}

// Words such as "wave.end + 0.5" keep their name.
void shift_time(formats::TomlText& text, const std::string& path, double by_s) {
  if (by_s == 0) return;
  if (!text.at(path).is_string()) {
    text.set(path, formats::toml_number(text.at(path).value_or(0.0) + by_s));
    return;
  }
  const auto [moment, offset] = formats::split_time(text.at(path).value_or(std::string()));
  text.set(path, formats::toml_string(fmt::format("{} {} {}", moment, offset + by_s < 0 ? '-' : '+',
                                                  formats::toml_number(std::abs(offset + by_s)))));
}

void set_key(formats::TomlText& text, const pipeline::edits::Script& script,
             const v1::SetKey& asked) {
  const auto curve = std::ranges::find(script.curves, asked.path(), &formats::FileCurve::path);
  if (curve == script.curves.end()) throw std::invalid_argument("there is no such curve");
  const std::vector<CurveKey>& keys = curve->curve.keys();
  const std::string list = asked.path() + ".keys";
  if (!asked.has_index()) {
    text.insert(
        list, std::ranges::lower_bound(keys, asked.time_s(), {}, &CurveKey::time_s) - keys.begin(),
        fmt::format("[{}, {}]", formats::toml_number(asked.time_s()),
                    formats::toml_numbers(shown_value(*curve, asked.time_s()))));
    return;
  }
  if (asked.index() >= keys.size()) throw std::invalid_argument("there is no such key");
  if (asked.remove()) {
    text.erase(list, asked.index());
    return;
  }
  const std::string key = fmt::format("{}[{}]", list, asked.index());
  const bool has_details =
      !asked.continuity().empty() || !asked.slope_in().empty() || !asked.slope_out().empty();
  if (has_details && text.at(key).is_array())
    text.set(key, fmt::format("{{ at = {}, value = {} }}", text.source(key + "[0]"),
                              text.source(key + "[1]")));
  const bool is_pair = text.at(key).is_array();
  if (asked.has_time_s())
    shift_time(text, key + (is_pair ? "[0]" : ".at"), asked.time_s() - keys[asked.index()].time_s);
  if (!asked.value().empty())
    text.set(key + (is_pair ? "[1]" : ".value"), numbers_of(asked.value()));
  if (!asked.continuity().empty()) {
    // A smoother key chooses its own slopes again.
    std::string pairs;
    for (const auto& [name, value] : *text.at(key).as_table()) {
      if (name != "continuity" && (asked.continuity() == "c0" || !name.str().starts_with("slope")))
        pairs += fmt::format("{} = {}, ", name.str(),
                             text.source(fmt::format("{}.{}", key, name.str())));
    }
    text.set(key, fmt::format("{{ {}continuity = {} }}", pairs,
                              formats::toml_string(asked.continuity())));
  }
  if (!asked.slope_in().empty()) text.set(key + ".slope_in", numbers_of(asked.slope_in()));
  if (!asked.slope_out().empty()) text.set(key + ".slope_out", numbers_of(asked.slope_out()));
  if (asked.has_reach_in()) text.set(key + ".reach_in", formats::toml_number(asked.reach_in()));
  if (asked.has_reach_out()) text.set(key + ".reach_out", formats::toml_number(asked.reach_out()));
}

void move_clip(formats::TomlText& text, const pipeline::edits::Script& script,
               const std::string& name, const v1::MoveSpan& asked) {
  const std::string& path = asked.path();
  const pipeline::edits::ClipNote& clip =
      *std::ranges::find(script.clips, name, &pipeline::edits::ClipNote::name);
  if (asked.start_by_s() == asked.end_by_s()) {
    if (!text.at("actor")) text.append("[[actor]]\n");
    const auto role = std::ranges::find(script.roles, clip.actor, &pipeline::edits::Role::name);
    shift_time(text, fmt::format("actor[{}].start", role - script.roles.begin()),
               std::max(asked.start_by_s(), -role->start_s));
  } else if (clip.loop_s) {
    const double laps =
        (asked.end_by_s() - asked.start_by_s()) / (clip.loop_s->y() - clip.loop_s->x());
    text.set(path + ".repeat",
             formats::toml_number(
                 std::max(1.0, text.at(path + ".repeat").value_or(1.0) + std::round(laps))));
  } else if (text.at(path + ".warp")) {
    throw std::invalid_argument("a clip with a warp lasts until the warp's last key; move that");
  } else {
    const double speed = text.at(path + ".speed").value_or(1.0);
    const Vec2 cut = (clip.cut_s + speed * Vec2(asked.start_by_s(), asked.end_by_s()))
                         .cwiseMax(0)
                         .cwiseMin(clip.take_s);
    if (text.at(path + ".range")) {
      const Vec2 frames = Vec2(text.at(path + ".range[0]").value_or(0.0),
                               text.at(path + ".range[1]").value_or(0.0)) +
                          clip.take_rate * (cut - clip.cut_s);
      text.set(path + ".range",
               formats::toml_numbers(std::array{std::round(frames[0]), std::round(frames[1])}));
      return;
    }
    if (asked.end_by_s() != 0) text.set(path + ".to", formats::toml_number(cut[1]));
    if (asked.start_by_s() != 0) text.set(path + ".from", formats::toml_number(cut[0]));
  }
}

void move_span(formats::TomlText& text, const pipeline::edits::Script& script,
               const v1::MoveSpan& asked) {
  const auto found = std::ranges::find(script.spans, asked.path(),
                                       [](const auto& span) { return span.second.path; });
  if (found == script.spans.end()) throw std::invalid_argument("there is no such clip or action");
  if (found->second.is_clip) {
    move_clip(text, script, found->first, asked);
    return;
  }
  shift_time(text, asked.path() + ".start", asked.start_by_s());
  if (asked.end_by_s() != asked.start_by_s())
    text.set(asked.path() + ".seconds",
             formats::toml_number(std::max(
                 0.0, found->second.onset.seconds + asked.end_by_s() - asked.start_by_s())));
}

void set_value(formats::TomlText& text, const v1::SetValue& asked) {
  const std::string& path = asked.path();
  if (!asked.value().empty()) {
    text.set(path, asked.value());
    return;
  }
  text.remove(path);
  if (!path.ends_with("].loop")) return;
  for (const char* key : {"repeat", "loop_seconds"})
    text.remove(path.substr(0, path.rfind('.') + 1) + key);
}

void repair_joint(formats::TomlText& text, const pipeline::edits::Film& film,
                  const v1::RepairJoint& asked) {
  text.append(fmt::format(
      "[[joint]]\nactor = {}\nname = {}\ndo = {}\nduring = {}\n{}",
      formats::toml_string(film.script.roles[role_named(film, asked.actor())].name),
      formats::toml_string(asked.joint()), formats::toml_string(asked.action()),
      formats::toml_numbers(
          std::array{film.action_s(asked.first_frame()), film.action_s(asked.last_frame())}),
      asked.cutoff_hz() == 0 ? "" : "cutoff = " + formats::toml_number(asked.cutoff_hz()) + "\n"));
}

}  // namespace

std::size_t role_named(const pipeline::edits::Film& film, const std::string& name) {
  const std::vector<pipeline::edits::Role>& roles = film.script.roles;
  const auto found =
      name.empty() ? roles.begin() : std::ranges::find(roles, name, &pipeline::edits::Role::name);
  if (found == roles.end()) throw std::invalid_argument("there is no actor named " + name);
  return found - roles.begin();
}

void change_edits(formats::TomlText& text, const pipeline::edits::Film& film,
                  const v1::Change& change) {
  switch (change.kind_case()) {
    case v1::Change::kSetValue:
      set_value(text, change.set_value());
      break;
    case v1::Change::kSetKey:
      set_key(text, film.script, change.set_key());
      break;
    case v1::Change::kMoveSpan:
      move_span(text, film.script, change.move_span());
      break;
    case v1::Change::kMoveLimb:
      move_limb(text, film, change.move_limb());
      break;
    case v1::Change::kTurnBone:
      turn_bone(text, film, change.turn_bone());
      break;
    case v1::Change::kRepairJoint:
      repair_joint(text, film, change.repair_joint());
      break;
    case v1::Change::kAdd:
      add_entry(text, film, change.add());
      break;
    default:
      throw std::invalid_argument("that is no change to an edit file");
  }
}

}  // namespace sinew::server
