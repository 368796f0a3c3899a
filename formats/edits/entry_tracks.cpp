#include <fmt/format.h>

#include "formats/edits/entry.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// Changes and slopes may be negative, whatever the value may be.
Quantity change_of(Quantity quantity) {
  quantity.least = -(quantity.most = 1e5);
  quantity.is_switch = false;
  return quantity;
}

}  // namespace

CurveValue Entry::value_of(const toml::node& node, const Quantity& quantity) const {
  const CurveValue numbers = numbers_of(node, quantity);
  return quantity.is_rotation ? exp_rotation(numbers.head<3>()).coeffs() : numbers;
}

CurveKey Entry::key_of(const toml::node& node, const Quantity& quantity) const {
  if (const toml::array* pair = node.as_array()) {
    if (pair->size() != 2)
      context_->file.fail(node, "a key is [time, value], or a table with `at` and `value`");
    return {time_of((*pair)[0]), value_of((*pair)[1], quantity)};
  }
  const Entry entry(*context_, node, "",
                    {"at", "value", "continuity", "slope", "slope_in", "slope_out", "reach_in",
                     "reach_out", "ease"});
  CurveKey key{entry.time("at"), value_of(entry.needed("value"), quantity)};
  if (entry.has("continuity"))
    key.continuity = entry.choice("continuity", kContinuityNames, Continuity::kC1);
  const auto slope = [&](const char* side) -> std::optional<CurveValue> {
    const char* name = entry.has(side) ? side : "slope";
    if (!entry.has(name)) return std::nullopt;
    const CurveValue pace = numbers_of(entry.needed(name), change_of(quantity));
    return quantity.is_rotation ? (Quat(CurveValue(pace / 2)) * Quat(key.value)).coeffs() : pace;
  };
  key.slope_in = slope("slope_in");
  key.slope_out = slope("slope_out");
  key.reach_in = entry.number("reach_in", 0.01, 1, key.reach_in);
  key.reach_out = entry.number("reach_out", 0.01, 1, key.reach_out);
  key.easing = entry.choice("ease", kEasingNames, key.easing);
  return key;
}

CurveStyle Entry::style(const Quantity& quantity) const {
  return {
      choice("curve", kCurveKindNames, quantity.is_switch ? CurveKind::kStep : CurveKind::kBezier),
      choice("wrap", kWrapNames, Wrap::kHold), number("tension", -1, 1, 0), flag("overshoot", true),
      quantity.is_rotation};
}

animate::Track Entry::track(std::string_view key, const Quantity& quantity,
                            const animate::Track& otherwise) const {
  animate::Track track = otherwise;
  if (!has(key)) return track;
  if (!needed(key).is_table()) {
    track.value = value_of(needed(key), quantity);
    return track;
  }
  const Entry entry = table(key, {"value", "keys", "curve", "wrap", "tension", "overshoot", "add"});
  entry.check_choice({"value", "keys"}, false);
  if (entry.has("value")) track.value = value_of(entry.needed("value"), quantity);
  if (entry.has("keys")) {
    if (!entry.needed("keys").is_array()) entry.fail("keys", "`keys` is a list");
    std::vector<CurveKey> keys;
    for (const toml::node& node : *entry.needed("keys").as_array())
      keys.push_back(key_of(node, quantity));
    track.curve =
        entry.attempt("keys", [&] { return std::make_shared<Curve>(keys, entry.style(quantity)); });
    context_->curves.push_back({entry.path(), quantity, *track.curve});
  }
  if (!entry.has("add")) return track;
  if (!entry.needed("add").is_table()) entry.fail("add", "`add` is a table, as in { wave = 1 }");
  for (const auto& [name, change] : *entry.needed("add").as_table()) {
    const auto span = context_->spans.find(name.str());
    if (span == context_->spans.end())
      context_->file.fail(change, "no action here is named " + excerpt(name.str()));
    track.drives.push_back({span->second.onset, numbers_of(change, change_of(quantity))});
  }
  return track;
}

std::optional<animate::Track> Entry::track(std::string_view key, const Quantity& quantity) const {
  if (!has(key)) return std::nullopt;
  return track(key, quantity,
               quantity.is_rotation ? animate::Track(Quat::Identity()) : animate::Track());
}

std::pair<double, double> Entry::during() const {
  const toml::array* ends = needed("during").as_array();
  if (ends == nullptr || ends->size() != 2 || time_of((*ends)[0]) > time_of((*ends)[1]))
    fail("during", "`during` is two times, the earlier first");
  return {time_of((*ends)[0]), time_of((*ends)[1])};
}

animate::Weight Entry::weight() const {
  animate::Weight weight{track("weight", kShare).value_or(1.0)};
  if (!has("during")) return weight;
  const auto [start_s, end_s] = during();
  const double fade_s = number("fade", 0, 600, 0.3);
  weight.in = {start_s - fade_s, fade_s};
  weight.out = {end_s, fade_s};
  return weight;
}

}  // namespace sinew::formats
