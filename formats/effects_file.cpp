#include "formats/effects_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/physics/emitter.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::size_t kMostEffectsOfAKind = 64;

// Reads keys into values, and leaves a value alone if its key is absent.
class EffectTable {
 public:
  EffectTable(const TomlFile& file, const toml::node& node, std::string_view kind,
              std::span<const std::string_view> callers_keys = {})
      : file_(file), node_(node), kind_(kind), known_(callers_keys.begin(), callers_keys.end()) {
    if (!node.is_table()) fail(fmt::format("{} is a table of keys", kind));
  }

  const TomlFile& file() const { return file_; }
  [[noreturn]] void fail(const std::string& cause) const { file_.fail(node_, cause); }

  const toml::node* find(std::string_view key) {
    if (std::ranges::count(known_, key) == 0) known_.push_back(key);
    return node_.as_table()->get(key);
  }

  template <class Number>
  void number(std::string_view key, Number& value, double least, double most) {
    const toml::node* given = find(key);
    if (given == nullptr) return;
    const double read = given->value_or<double>(NAN);
    constexpr bool kWhole = std::is_integral_v<Number>;
    if (!(read >= least && read <= most) || (kWhole && read != std::floor(read))) {
      file_.fail(*given, fmt::format("{} is a {}number from {} to {}", key, kWhole ? "whole " : "",
                                     least, most));
    }
    value = static_cast<Number>(read);
  }

  void vector(std::string_view key, Vec3& value, double least, double most) {
    const toml::node* given = find(key);
    if (given == nullptr) return;
    const toml::array* list = given->as_array();
    for (int axis = 0; axis < 3; ++axis) {
      value[axis] =
          list != nullptr && list->size() == 3 ? (*list)[axis].value_or<double>(NAN) : NAN;
      if (!(value[axis] >= least && value[axis] <= most)) {
        file_.fail(*given, fmt::format("{} is three numbers from {} to {}", key, least, most));
      }
    }
  }

  void text(std::string_view key, std::string& value) {
    const toml::node* given = find(key);
    if (given == nullptr) return;
    value = given->value_or(std::string());
    if (value.empty()) file_.fail(*given, fmt::format("{} is a name in quotes", key));
  }

  void flag(std::string_view key, bool& value) {
    const toml::node* given = find(key);
    if (given == nullptr) return;
    if (!given->is_boolean()) file_.fail(*given, fmt::format("{} is true or false", key));
    value = given->value_or(false);
  }

  // Refuses every key that has not been asked for.
  void finish() const {
    for (const auto& [key, value] : *node_.as_table()) {
      if (std::ranges::count(known_, key.str()) > 0) continue;
      file_.fail(value, fmt::format("{} has no key {}, only {}{}", kind_, excerpt(key.str()),
                                    fmt::join(known_, ", "), key_hint(key.str(), known_)));
    }
  }

 private:
  const TomlFile& file_;
  const toml::node& node_;
  std::string_view kind_;
  std::vector<std::string_view> known_;
};

void read_effect(EffectTable& table, ChainEffect& chain) {
  const toml::node* bones = table.find("bones");
  if (bones == nullptr || !bones->is_array() || !bones->is_homogeneous(toml::node_type::string)) {
    table.fail("a spring needs bones, a list of names such as [\"Tail\"]");
  }
  for (const toml::node& bone : *bones->as_array())
    chain.bones.push_back(*bone.value<std::string>());
  double gravity = 0;
  table.number("stiffness", chain.feel.stiffness, 0, 100);
  table.number("gravity_power", gravity, -100, 100);
  table.number("drag", chain.feel.drag, 0, 1);
  table.number("radius_m", chain.feel.radius_m, 0, 1);
  table.flag("collide", chain.collide);
  chain.feel.gravity = -gravity * Vec3::UnitY();
}

void read_effect(EffectTable& table, ClothEffect& cloth) {
  if (const toml::node* pins = table.find("pins")) {
    if (!pins->is_array() || pins->as_array()->size() < 2 || pins->as_array()->size() > 64) {
      table.file().fail(*pins, "pins is a list of 2 to 64, such as {bone = \"Hips\"}");
    }
    for (const toml::node& node : *pins->as_array()) {
      EffectTable keys(table.file(), node, "a pin");
      ClothEffect::Pin& pin = cloth.pins.emplace_back();
      keys.text("bone", pin.bone);
      keys.vector("offset_m", pin.offset, -10, 10);
      keys.finish();
      if (pin.bone.empty()) keys.fail("a pin needs a bone");
    }
  }
  table.number("length_m", cloth.length_m, 0.05, 10);
  table.number("flare", cloth.flare, 0.25, 5);
  table.number("columns", cloth.columns, 2, 64);
  table.number("rows", cloth.rows, 2, 64);
  table.number("stiffness", cloth.stiffness, 0, 1);
  table.number("weight_kg_m2", cloth.weight_kg_m2, 0.02, 10);
  table.vector("colour", cloth.colour, 0, 1);
}

void read_effect(EffectTable& table, EmitterEffect& emitter) {
  table.text("bone", emitter.bone);
  table.text("object", emitter.object);
  table.flag("footfall", emitter.footfall);
  const std::array sources{!emitter.bone.empty(), !emitter.object.empty(), emitter.footfall};
  if (std::ranges::count(sources, true) != 1) {
    table.fail("an emitter needs one of bone, object and footfall = true");
  }
  table.vector("offset_m", emitter.offset, -100, 100);
  if (emitter.footfall) {
    // Dust, which is kicked up and hangs in the air.
    emitter.velocity = 0.6 * Vec3::UnitY();
    emitter.spread_m_s = 1.2;
    emitter.gravity = 0.1;
    emitter.drag_per_s = 3;
    emitter.colour = {0.72, 0.66, 0.56};
    table.number("per_footfall", emitter.per_footfall, 0, 5000);
  } else {
    table.number("per_second", emitter.per_second, 0, 100'000);
  }
  table.number("life_s", emitter.life_s, 0.01, 60);
  if (emitter.per_second * emitter.life_s > kMostParticles) {
    table.fail(
        fmt::format("per_second times life_s is over the limit of {} particles", kMostParticles));
  }
  table.vector("velocity_m_s", emitter.velocity, -100, 100);
  table.number("spread_m_s", emitter.spread_m_s, 0, 100);
  table.number("inherit", emitter.inherit, 0, 2);
  table.number("gravity", emitter.gravity, -10, 10);
  table.number("drag_per_s", emitter.drag_per_s, 0, 100);
  table.number("restitution", emitter.restitution, 0, 1);
  table.number("friction", emitter.friction, 0, 2);
  table.number("attraction_m_s2", emitter.attraction_m_s2, -200, 200);
  table.text("attractor", emitter.attractor);
  table.number("flocking", emitter.flocking, 0, 1);
  table.number("flock_radius_m", emitter.flock_radius_m, 0.01, 10);
  table.number("size_m", emitter.size_m, 0.001, 1);
  table.vector("colour", emitter.colour, 0, 1);
  table.number("seed", emitter.seed, 0, 1e9);
}

template <class Effect>
void read_effect_list(const TomlFile& file, std::string_view kind,
                      std::span<const std::string_view> callers_keys, std::vector<Effect>& list) {
  const toml::node* tables = file.table().get(kind);
  if (tables == nullptr) return;
  const std::string heading = fmt::format("[[{}]]", kind);
  if (!tables->is_array_of_tables()) file.fail(*tables, "each starts with " + heading);
  for (const toml::node& node : *tables->as_array()) {
    EffectTable table(file, node, heading, callers_keys);
    if (list.size() == kMostEffectsOfAKind) {
      table.fail(fmt::format("there may be at most {} of {}", kMostEffectsOfAKind, heading));
    }
    Effect effect;
    effect.name = fmt::format("{}{}", kind, list.size() + 1);
    effect.file = file.path().string();
    effect.line = node.source().begin.line;
    if constexpr (std::is_same_v<Effect, EmitterEffect>) effect.seed = list.size() + 1;
    table.text("name", effect.name);
    if (std::ranges::count(list, effect.name, &Effect::name) > 0) {
      table.fail(fmt::format("another {} is named {}", heading, excerpt(effect.name)));
    }
    table.text("actor", effect.actor);
    read_effect(table, effect);
    table.finish();
    list.push_back(std::move(effect));
  }
}

}  // namespace

Effects read_effects(const TomlFile& file, std::span<const std::string_view> callers_keys) {
  Effects effects;
  read_effect_list(file, "spring", callers_keys, effects.springs);
  read_effect_list(file, "cloth", callers_keys, effects.cloths);
  read_effect_list(file, "emitter", callers_keys, effects.emitters);
  if (const toml::node* wind = file.table().get("wind")) {
    EffectTable table(file, *wind, "[wind]", callers_keys);
    table.vector("velocity_m_s", effects.wind.velocity, -50, 50);
    table.number("gusts", effects.wind.gusts, 0, 1);
    table.finish();
  }
  return effects;
}

Effects read_effects_file(const std::filesystem::path& path) {
  constexpr std::string_view kKind = "an effects file";
  const TomlFile file(path);
  file.check_version(1, kKind);
  EffectTable top(file, file.table(), kKind, kEffectTables);
  top.find("version");
  top.finish();
  return read_effects(file);
}

}  // namespace sinew::formats
