#include "server/document/edit_views.hpp"

#include <fmt/core.h>

#include "core/text/letters.hpp"
#include "formats/character/bones/profile.hpp"

namespace sinew::server {
namespace {

constexpr int kCurveSamples = 600;

// As in "object lantern" or "layer 2 Head".
std::string group_of(const toml::table& file, const std::string& path) {
  const std::string table = path.substr(0, path.find('.'));
  const std::size_t bracket = table.find('[');
  if (bracket == std::string::npos) return file[table].is_table() ? table : "scene";
  const auto entry = file.at_path(table);
  const std::string number = std::to_string(std::stoul(table.substr(bracket + 1)) + 1);
  if (table.starts_with("joint["))
    return "joint " + number + " " + entry["name"].value_or(std::string());
  return table.substr(0, bracket) + " " +
         entry["name"].value_or(number + (entry["joint"] ? " " : "") +
                                entry["joint"].value_or(std::string()));
}

void describe_key(const formats::FileCurve& file_curve, std::size_t k, v1::DocumentKey& shown) {
  const Curve& curve = file_curve.curve;
  const CurveKey& key = curve.keys()[k];
  const CurveKind kind = curve.style().kind;
  shown.set_time_s(key.time_s);
  for (const double value : shown_value({{}, file_curve.quantity, Curve({key}, curve.style())}, 0))
    shown.add_value(value);
  const bool is_smoothest = kind == CurveKind::kNatural || kind == CurveKind::kBSpline;
  shown.set_continuity(kContinuityNames.at(static_cast<std::size_t>(
      key.continuity.value_or(is_smoothest ? Continuity::kC2 : Continuity::kC1))));
  if (curve.pieces().empty() || kind == CurveKind::kBSpline) return;
  if (k > 0) shown.set_in_s(key.time_s - curve.pieces()[k - 1].times[2]);
  if (k < curve.pieces().size()) shown.set_out_s(curve.pieces()[k].times[1] - key.time_s);
  constexpr double kStepS = 1e-5;
  const auto before = shown_value(file_curve, key.time_s - kStepS);
  const auto after = shown_value(file_curve, key.time_s + kStepS);
  for (int i = 0; i < shown.value_size(); ++i) {
    shown.add_slope_in((shown.value(i) - before[i]) / kStepS);
    shown.add_slope_out((after[i] - shown.value(i)) / kStepS);
  }
}

void describe_curve(const formats::FileCurve& curve, double length_s, v1::DocumentCurve& shown) {
  const CurveStyle& style = curve.curve.style();
  shown.set_path(curve.path);
  shown.set_width(curve.quantity.width);
  shown.set_kind(kCurveKindNames.at(static_cast<std::size_t>(style.kind)));
  shown.set_wrap(kWrapNames.at(static_cast<std::size_t>(style.wrap)));
  shown.set_overshoot(style.may_overshoot);
  for (std::size_t k = 0; k < curve.curve.keys().size(); ++k)
    describe_key(curve, k, *shown.add_keys());
  const double first_s = curve.curve.keys().front().time_s;
  const double last_s = curve.curve.keys().back().time_s;
  const double margin_s = std::clamp(last_s - first_s, 1.0, std::max(1.0, length_s / 4));
  shown.set_from_s(std::min(first_s, std::max(first_s - margin_s, 0.0)) - margin_s / 8);
  shown.set_to_s(last_s + margin_s);
  for (int i = 0; i < kCurveSamples; ++i) {
    for (const double value :
         shown_value(curve, std::lerp(shown.from_s(), shown.to_s(), i / (kCurveSamples - 1.0))))
      shown.add_samples(value);
  }
}

void describe_parameters(const toml::table& file, const toml::node& node, const std::string& path,
                         v1::Document& document) {
  const std::string key = path.substr(path.rfind('.') + 1);
  if (key == "version" || key == "keys") return;
  if (const toml::table* table = node.as_table()) {
    for (const auto& [name, value] : *table) {
      if (name.str().find_first_of(".[] \"") == std::string::npos)
        describe_parameters(file, value,
                            fmt::format("{}{}{}", path, path.empty() ? "" : ".", name.str()),
                            document);
    }
    return;
  }
  const toml::array* list = node.as_array();
  std::vector<double> numbers;
  if (node.is_number()) numbers = {node.value_or(0.0)};
  for (std::size_t i = 0; list != nullptr && i < list->size(); ++i) {
    if ((*list)[i].is_number()) numbers.push_back((*list)[i].value_or(0.0));
    if (!(*list)[i].is_value())
      describe_parameters(file, (*list)[i], fmt::format("{}[{}]", path, i), document);
  }
  if (numbers.empty() || numbers.size() > 3 || (list != nullptr && numbers.size() != list->size()))
    return;
  v1::Parameter& parameter = *document.add_parameters();
  parameter.set_path(path);
  parameter.set_group(group_of(file, path));
  parameter.set_label(path.substr(path.find('.') + 1));
  parameter.mutable_value()->Add(numbers.begin(), numbers.end());
  constexpr std::array kCounts{"repeat", "count", "columns", "rows", "seed", "range"};
  parameter.set_whole(std::ranges::count(kCounts, key) > 0);
}

// Each choice is its name and its value; the first stands for a key that is left out.
void add_setting(const toml::table& file, const std::string& table, const std::string& key,
                 const std::vector<std::pair<std::string, std::string>>& choices,
                 v1::Document& document) {
  v1::Setting& setting = *document.add_settings();
  setting.set_path(table + "." + key);
  setting.set_group(group_of(file, setting.path()));
  setting.set_label(key);
  setting.set_chosen(choices[0].first);
  const auto stated = file.at_path(setting.path());
  std::string value =
      stated.is_string() ? formats::toml_string(lower_case(stated.value_or(""))) : "";
  if (stated.value_or(false) && stated.is_boolean()) value = "true";
  if (stated.is_array()) setting.set_chosen("its own");
  for (const auto& [name, text] : choices) {
    setting.add_choices(name);
    setting.add_values(text);
    if (!value.empty() && text == value) setting.set_chosen(name);
  }
}

void describe_settings(const toml::table& file, v1::Document& document) {
  const auto word = [](const std::string& name) {
    return std::pair(name, formats::toml_string(name));
  };
  for (std::size_t i = 0; file["clip"][i]; ++i) {
    const std::string clip = fmt::format("clip[{}]", i);
    add_setting(file, clip, "loop",
                {{"no loop", ""}, word("travelling"), {"in place", "\"in_place\""}}, document);
    add_setting(file, clip, "mirror", {{"not mirrored", ""}, {"mirrored", "true"}}, document);
  }
  std::vector<std::pair<std::string, std::string>> poses;
  for (const auto& [name, pose] : formats::named_hand_poses()) poses.push_back(word(name));
  if (const toml::table* own = file["hand_poses"].as_table()) {
    for (const auto& [name, pose] : *own) poses.push_back(word(lower_case(name.str())));
  }
  for (std::size_t i = 0; file["hand"][i]; ++i) {
    const std::string hand = fmt::format("hand[{}]", i);
    add_setting(file, hand, "side", {word("both"), word("left"), word("right")}, document);
    if (file["hand"][i]["pose"]) add_setting(file, hand, "pose", poses, document);
  }
}

void describe_spans(const pipeline::edits::Film& film, v1::Document& document) {
  const pipeline::edits::Script& script = film.script;
  const auto add = [&](v1::Lane& lane, const char* kind, double start_s, double end_s,
                       const std::string& text) -> v1::Span& {
    v1::Span& span = add_span(lane, kind, {0, 1}, text);
    span.set_first_frame(script.rate * film_time(script.layout.bullet_times, start_s));
    span.set_last_frame(script.rate * film_time(script.layout.bullet_times, end_s));
    return span;
  };
  for (const pipeline::edits::Role& role : script.roles) {
    v1::Lane& lane = add_lane(document, role.name);
    for (const pipeline::edits::ClipNote& clip : script.clips) {
      const formats::NamedSpan& span = script.spans.at(clip.name);
      if (clip.actor == role.name)
        add(lane, "clip", span.onset.start_s, span.onset.end_s(), clip.name).set_path(span.path);
    }
  }
  // Each goes in the first row that has room for it.
  std::vector<std::pair<std::string, formats::NamedSpan>> actions(script.spans.begin(),
                                                                  script.spans.end());
  std::ranges::sort(actions, {}, [](const auto& action) { return action.second.onset.start_s; });
  std::vector<std::pair<v1::Lane*, double>> rows;
  for (const auto& [name, span] : actions) {
    if (span.is_clip) continue;
    auto row = std::ranges::find_if(
        rows, [start_s = span.onset.start_s](const auto& one) { return one.second <= start_s; });
    if (row == rows.end())
      row = rows.emplace(row, &add_lane(document, rows.empty() ? "Actions" : ""), 0);
    add(*row->first, "action", span.onset.start_s, row->second = span.onset.end_s(), name)
        .set_path(span.path);
  }
  if (!script.layout.bullet_times.empty()) {
    v1::Lane& lane = add_lane(document, "Bullet time");
    for (const animate::BulletTime& slow : script.layout.bullet_times)
      add(lane, "bullet_time", slow.at_s - slow.action_before_s(), slow.end_s(), "");
    for (std::size_t f = 0; f < film.frames.size(); ++f) document.add_action_s(film.action_s(f));
  }
  if (!script.beats.empty()) {
    v1::Lane& beats = add_lane(document, "Beats");
    for (std::size_t i = 0; i < script.beats.size(); ++i)
      add(beats, "mark", script.beats[i], script.beats[i], "beat " + std::to_string(i + 1));
  }
  if (script.marks.empty()) return;
  v1::Lane& marks = add_lane(document, "Marks");
  for (const auto& [time_s, text] : script.marks) add(marks, "mark", time_s, time_s, text);
}

}  // namespace

std::vector<double> shown_value(const formats::FileCurve& curve, double time_s) {
  const CurveValue value = curve.curve.at(time_s);
  const Vec3 shown =
      (curve.quantity.is_rotation ? log_rotation(Quat(value)) : Vec3(value.head<3>())) /
      curve.quantity.unit;
  return {shown.data(), shown.data() + curve.quantity.width};
}

void describe_edits(const pipeline::edits::Film& film, const toml::table& file,
                    v1::Document& document) {
  document.set_kind("edits");
  document.set_actors(film.script.roles.size());
  document.set_first_frame(film.script.first_frame());
  describe_spans(film, document);
  add_findings(document, film.findings(), film.frames.size());
  describe_settings(file, document);
  for (const formats::FileCurve& curve : film.script.curves) {
    v1::DocumentCurve& shown = *document.add_curves();
    describe_curve(curve, film.script.frames / film.script.rate, shown);
    shown.set_label(group_of(file, curve.path) + ": " +
                    curve.path.substr(curve.path.find('.') + 1));
  }
  describe_parameters(file, file, "", document);
  for (const std::string& addition : edit_additions()) document.add_additions(addition);
}

}  // namespace sinew::server
