#include <fmt/format.h>

#include "formats/template_file.hpp"
#include "proto/body_messages.hpp"
#include "server/document/edit_views.hpp"

namespace sinew::server {
namespace {

constexpr std::string_view kLayerAddition = "layer on ";

// {0} is the time, {1} and {2} are a second before and after it, and {3} is a number that no name
// has.
const std::map<std::string, const char*>& addition_texts() {
  static const std::map<std::string, const char*> texts{
      {"action", "[[action]]\nname = \"action{3}\"\nstart = {0}\nseconds = 1\n"},
      {"box",
       "[[object]]\nname = \"box{3}\"\nshape = \"box\"\nposition.keys = [[{0}, [1, 0.2, 0]], [{2}, "
       "[1, 0.2, 0]]]\nscale = [0.4, 0.4, 0.4]\ncolour = [0.6, 0.45, 0.3]\n"},
      {"bullet time", "[[bullet_time]]\nat = {0}\nseconds = 2\nspeed = 0.01\nsweep = 0\n"},
      {"camera",
       "[[camera]]\nname = \"camera{3}\"\nfollow = {4}\nposition = [0, 0.5, 4]\nfield_of_view = "
       "40\n\n[[cut]]\nat = {0}\ncamera = \"camera{3}\"\n"},
      {"cape",
       "[[cloth]]\ncolumns = 20\nrows = 20\nflare = 2\nstiffness = 0.3\ncolour = [0.7, 0.1, "
       "0.12]\n"},
      {"light",
       "[[light]]\nname = \"light{3}\"\nposition = [0, 2.5, 1]\ncolour = [1, 0.9, 0.7]\nintensity "
       "= 5\n"},
      {"sparks",
       "[[emitter]]\nbone = \"RightHand\"\ngravity = 1\nrestitution = 0.4\ninherit = 1\ncolour = "
       "[1, 0.75, 0.3]\n"}};
  return texts;
}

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

double action_at(const pipeline::edits::Script& script, std::uint32_t frame) {
  return action_time(script.layout.bullet_times, frame / script.rate);
}

// Another drag at the same moment adds to the same entry.
void move_limb(formats::TomlText& text, const pipeline::edits::Script& script,
               const v1::MoveLimb& asked) {
  const double time_s = action_at(script, asked.frame());
  Vec3 offset = proto::unpack(asked.by());
  for (std::size_t i = 0; text.at("ik")[i]; ++i) {
    const auto entry = text.at("ik")[i];
    const auto is_now = [&](std::size_t end) {
      return std::abs(entry["during"][end].value_or(HUGE_VAL) - time_s) < 0.5 / script.rate;
    };
    if (entry["joint"] != asked.joint() ||
        entry["actor"].value_or(script.roles[0].name) != asked.actor() ||
        !entry["offset"].is_array() || !is_now(0) || !is_now(1))
      continue;
    for (int axis = 0; axis < 3; ++axis) offset[axis] += entry["offset"][axis].value_or(0.0);
    text.set(fmt::format("ik[{}].offset", i), formats::toml_numbers({offset.data(), 3}));
    return;
  }
  text.append(fmt::format(
      "[[ik]]\nactor = {0}\njoint = {1}\noffset = {2}\nduring = [{3}, {3}]\nfade = 0.5\n",
      formats::toml_string(asked.actor()), formats::toml_string(asked.joint()),
      formats::toml_numbers({offset.data(), 3}), formats::toml_number(time_s)));
}

void add_entry(formats::TomlText& text, const pipeline::edits::Script& script,
               const v1::Add& asked) {
  if (std::ranges::count(edit_additions(), asked.what()) == 0)
    throw std::invalid_argument("that cannot be added");
  const double time_s = action_at(script, asked.frame());
  int number = 1;
  while (text.text().find(fmt::format("{}{}\"", asked.what(), number)) != std::string::npos)
    ++number;
  const char* layer =
      "[[layer]]\njoint = \"{5}\"\nrotation.keys = [[{1}, [0, 0, 0]], [{0}, [0, 0, 0]], [{2}, [0, "
      "0, 0]]]\n";
  text.append(fmt::format(
      fmt::runtime(asked.what().starts_with(kLayerAddition) ? layer
                                                            : addition_texts().at(asked.what())),
      formats::toml_number(time_s), formats::toml_number(time_s - 1),
      formats::toml_number(time_s + 1), number, formats::toml_string(script.roles[0].name),
      asked.what().substr(asked.what().rfind(' ') + 1)));
}

}  // namespace

std::vector<std::string> edit_additions() {
  std::vector<std::string> names;
  for (const auto& [name, text] : addition_texts()) names.push_back(name);
  for (const Joint& joint : formats::human_skeleton().joints)
    names.push_back(std::string(kLayerAddition) + joint.name);
  return names;
}

void change_edits(formats::TomlText& text, const pipeline::edits::Script& script,
                  const v1::Change& change) {
  switch (change.kind_case()) {
    case v1::Change::kSetValue:
      text.set(change.set_value().path(), change.set_value().value());
      break;
    case v1::Change::kSetKey:
      set_key(text, script, change.set_key());
      break;
    case v1::Change::kMoveSpan:
      move_span(text, script, change.move_span());
      break;
    case v1::Change::kMoveLimb:
      move_limb(text, script, change.move_limb());
      break;
    case v1::Change::kAdd:
      add_entry(text, script, change.add());
      break;
    case v1::Change::kCharacter:
      if (!text.at("actor")) text.append("[[actor]]\n");
      text.set("actor[0].character", formats::toml_string(change.character()));
      break;
    default:
      throw std::invalid_argument("that is no change to an edit file");
  }
}

}  // namespace sinew::server
