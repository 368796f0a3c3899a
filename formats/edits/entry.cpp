#include "formats/edits/entry.hpp"

#include <fmt/format.h>

#include "formats/paths.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr double kLatestS = 36000;

// "beat 1" is the first, and "beat 1.5" is halfway to the next.
std::optional<double> time_of_beat(const std::vector<double>& beats, std::string_view words) {
  if (!words.starts_with("beat")) return std::nullopt;
  const double place = parse_number(trimmed(words.substr(4))).value_or(0) - 1;
  if (!(place >= 0 && std::ceil(place) < static_cast<double>(beats.size()))) return std::nullopt;
  return std::lerp(beats[std::llround(std::floor(place))], beats[std::llround(std::ceil(place))],
                   place - std::floor(place));
}

std::optional<double> named_time(const EditContext& context, std::string_view words) {
  const auto [moment, offset] = split_time(words);
  const auto found = context.spans.find(moment.substr(0, moment.find('.')));
  if (found == context.spans.end()) {
    const std::optional<double> beat_s = time_of_beat(context.beats, moment);
    return beat_s ? std::optional(*beat_s + offset) : std::nullopt;
  }
  const std::string edge = moment.substr(found->first.size());
  if (edge == ".end") return found->second.onset.end_s() + offset;
  return edge.empty() || edge == ".start" ? std::optional(found->second.onset.start_s + offset)
                                          : std::nullopt;
}

}  // namespace

std::pair<std::string, double> split_time(std::string_view words) {
  const std::size_t sign = words.find_last_of("+-");
  const auto offset =
      sign == std::string_view::npos ? std::nullopt : parse_number(trimmed(words.substr(sign + 1)));
  if (!offset) return {std::string(trimmed(words)), 0};
  return {std::string(trimmed(words.substr(0, sign))), words[sign] == '-' ? -*offset : *offset};
}

Entry::Entry(EditContext& context, const toml::node& node, std::string path, Keys known)
    : context_(&context), table_(node.as_table()), path_(std::move(path)) {
  if (table_ == nullptr)
    context.file.fail(node, fmt::format("this is a table of {}", fmt::join(known, ", ")));
  for (const auto& [key, value] : *table_) {
    if (known.size() > 0 && std::ranges::count(known, key.str()) == 0)
      context.file.fail(
          value, fmt::format("{} is none of {}", excerpt(key.str()), fmt::join(known, ", ")));
  }
}

void Entry::fail(std::string_view key, const std::string& cause) const {
  context_->file.fail(has(key) ? *table_->get(key) : *table_, cause);
}

void Entry::check_choice(Keys keys, bool needs_one) const {
  const auto given = std::ranges::count_if(keys, std::bind_front(&Entry::has, this));
  if (given > 1 || (needs_one && given == 0))
    fail("", fmt::format("give {}one of {}", given > 1 ? "only " : "", fmt::join(keys, ", ")));
}

const toml::node& Entry::needed(std::string_view key) const {
  if (!has(key)) fail(key, fmt::format("`{}` is missing", key));
  return *table_->get(key);
}

std::string Entry::path_of(std::string_view key) const {
  return path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
}

Entry Entry::table(std::string_view key, Keys known) const {
  return {*context_, needed(key), path_of(key), known};
}

std::vector<Entry> Entry::tables(std::string_view key, Keys known) const {
  std::vector<Entry> entries;
  if (!has(key)) return entries;
  if (!needed(key).is_array())
    fail(key, fmt::format("each starts with [[{}]], or is in a list", key));
  for (const toml::node& node : *needed(key).as_array())
    entries.emplace_back(*context_, node, fmt::format("{}[{}]", path_of(key), entries.size()),
                         known);
  return entries;
}

std::string Entry::text(std::string_view key, std::optional<std::string> otherwise) const {
  if (otherwise && !has(key)) return *otherwise;
  if (!needed(key).is_string()) fail(key, fmt::format("`{}` is a text, in quotes", key));
  return needed(key).as_string()->get();
}

std::vector<std::filesystem::path> Entry::files(std::string_view key) const {
  std::vector<std::filesystem::path> paths;
  const auto add = [&](const toml::node& name) {
    if (!name.is_string()) fail(key, fmt::format("`{}` is a file's name, or a list of them", key));
    paths.push_back(path_beside(absolute(context_->file.path()), name.as_string()->get()));
  };
  if (has(key) && needed(key).is_array()) {
    std::ranges::for_each(*needed(key).as_array(), add);
  } else if (has(key)) {
    add(needed(key));
  }
  return paths;
}

bool Entry::flag(std::string_view key, bool otherwise) const {
  if (has(key) && !needed(key).is_boolean()) fail(key, fmt::format("`{}` is true or false", key));
  return has(key) ? needed(key).as_boolean()->get() : otherwise;
}

double Entry::number(std::string_view key, double least, double most,
                     std::optional<double> otherwise) const {
  return otherwise && !has(key) ? *otherwise : numbers_of(needed(key), {1, least, most}).x();
}

int Entry::count(std::string_view key, int least, int most, std::optional<int> otherwise) const {
  const double value = number(key, least, most, otherwise);
  if (value != std::round(value)) fail(key, fmt::format("`{}` is a whole number", key));
  return static_cast<int>(value);
}

CurveValue Entry::numbers_of(const toml::node& node, const Quantity& quantity) const {
  CurveValue numbers = CurveValue::Zero();
  const toml::array* list = node.as_array();
  const bool has_width =
      quantity.width == 1 ? list == nullptr : list != nullptr && list->size() == quantity.width;
  for (std::size_t i = 0; i < quantity.width; ++i) {
    const toml::node& one = has_width && list != nullptr ? (*list)[i] : node;
    const double value = one.is_boolean() && quantity.is_switch
                             ? static_cast<double>(one.value_or(false))
                             : one.value_or<double>(NAN);
    if (!has_width || !(value >= quantity.least && value <= quantity.most)) {
      context_->file.fail(
          node, quantity.is_switch
                    ? "this is true or false"
                    : fmt::format("this is {} from {:g} to {:g}",
                                  quantity.width == 1
                                      ? "a number"
                                      : fmt::format("a list of {} numbers", quantity.width),
                                  quantity.least, quantity.most));
    }
    numbers[i] = quantity.unit * value;
  }
  return numbers;
}

Vec3 Entry::vector(std::string_view key, const Quantity& quantity, const Vec3& otherwise) const {
  return has(key) ? Vec3(numbers_of(needed(key), quantity).head<3>()) : otherwise;
}

std::vector<Vec3> Entry::points(std::string_view key) const {
  if (!needed(key).is_array()) fail(key, fmt::format("`{}` is a list of [x, y, z]", key));
  std::vector<Vec3> found;
  for (const toml::node& point : *needed(key).as_array())
    found.emplace_back(numbers_of(point, kPlace).head<3>());
  return found;
}

Vec2 Entry::range(std::string_view key, double least, double most) const {
  Vec2 ends = numbers_of(needed(key), {2, least, most}).head<2>();
  if (ends[0] > ends[1]) fail(key, fmt::format("`{}` has the lesser number first", key));
  return ends;
}

std::size_t Entry::index_among(std::string_view key, std::span<const char* const> names) const {
  std::string word = lower_case(text(key));
  std::ranges::replace_if(word, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  const auto found = std::ranges::find(names, word);
  if (found == names.end())
    fail(key, fmt::format("`{}` is one of {}", key, fmt::join(names, ", ")));
  return found - names.begin();
}

double Entry::time_of(const toml::node& node) const {
  if (!node.is_string()) return numbers_of(node, {1, -kLatestS, kLatestS}).x();
  const std::string& words = node.as_string()->get();
  const std::optional<double> time_s = named_time(*context_, words);
  if (!(time_s > -kLatestS && time_s < kLatestS)) {
    context_->file.fail(
        node, excerpt(words) +
                  " is no time that is known here; a time is seconds, or is from a "
                  "clip, an action or a beat of the sound, as in \"wave.end + 0.5\" or \"beat 4\"");
  }
  return *time_s;
}

double Entry::time(std::string_view key, std::optional<double> otherwise) const {
  return otherwise && !has(key) ? *otherwise : time_of(needed(key));
}

bool Entry::knows_time(std::string_view key) const {
  return !has(key) || !needed(key).is_string() || named_time(*context_, text(key));
}

}  // namespace sinew::formats
