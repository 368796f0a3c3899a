#include "pipeline/batch/delivery_file.hpp"

#include <fmt/format.h>

#include <map>
#include <sstream>

#include "formats/corrections/corrections.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/words.hpp"
#include "pipeline/offline/load_motion.hpp"

namespace sinew::pipeline {
namespace {

constexpr std::int64_t kBatchVersion = 1;

constexpr auto kClipSettings = std::to_array<std::string_view>(
    {"take",         "name",      "output",   "range",       "character", "bones",
     "source_bones", "subject",   "prop",     "corrections", "effects",   "actor",
     "up",           "clip",      "fps",      "tolerance",   "clean",     "root_motion",
     "in_place",     "free_arms", "no_mesh",  "physics",     "mirror",    "template",
     "marker_set",   "floor",     "partners", "together",    "at_origin", "climb",
     "events",       "curves",    "no_media"});

class ClipReader {
 public:
  ClipReader(const formats::TomlFile& file, const toml::table& entry, const toml::table* defaults)
      : file_(file), entry_(entry) {
    for (const toml::table* table : {defaults, &entry}) {
      if (table == nullptr) continue;
      for (const auto& [key, value] : *table) {
        if (std::ranges::count(kClipSettings, key.str()) == 0)
          file.fail(value, formats::excerpt(key.str()) + " is not a setting of a clip");
        values_[std::string(key.str())] = &value;
      }
    }
  }

  BatchClip read() {
    const std::filesystem::path take = beside(text(needed("take")));
    if (!is_edit_file(take)) needed("character");
    clip_.name = text_of("name").value_or(source_name(take));
    clip_.inputs = {take, formats::corrections_beside(take), formats::media_list_beside(take)};
    clip_.recipe = {.take = take, .last_step = Step::kRetarget};
    read_recipe(clip_.recipe);
    read_export(clip_.written);
    std::ostringstream settings;
    for (const auto& [key, value] : values_)
      settings << key << '=' << toml::node_view(*value) << '\n';
    clip_.settings = settings.str();
    return clip_;
  }

 private:
  static void fill_in(std::string& text, std::string_view field, const std::string& value) {
    for (auto at = text.find(field); at != std::string::npos;
         at = text.find(field, at + value.size()))
      text.replace(at, field.size(), value);
  }

  const toml::node& needed(const char* key) {
    if (!values_.contains(key))
      file_.fail(entry_, fmt::format("a clip needs `{}`, of its own or from [defaults]", key));
    return *values_[key];
  }

  std::string text(const toml::node& value) const {
    if (value.value_or(std::string()).empty()) file_.fail(value, "this is a text, in quotes");
    return *value.value<std::string>();
  }

  std::filesystem::path beside(const std::string& name) const {
    return formats::path_beside(file_.path(), name);
  }

  std::optional<std::string> text_of(const char* key) {
    return values_.contains(key) ? std::optional(text(*values_[key])) : std::nullopt;
  }

  bool flag(const char* key) {
    if (!values_.contains(key)) return false;
    if (!values_[key]->is_boolean())
      file_.fail(*values_[key], fmt::format("`{}` is true or false", key));
    return values_[key]->value_or(false);
  }

  // 0 if it is not given.
  double number(const char* key, double least, double most) {
    if (!values_.contains(key)) return 0;
    const double value = values_[key]->value_or(static_cast<double>(NAN));
    if (!(values_[key]->is_number() && value >= least && value <= most))
      file_.fail(*values_[key], fmt::format("`{}` is a number from {} to {}", key, least, most));
    return value;
  }

  // A setting of files has one, or a list.
  std::vector<const toml::node*> each_of(const char* key) {
    if (!values_.contains(key)) return {};
    if (!values_[key]->is_array()) return {values_[key]};
    std::vector<const toml::node*> nodes;
    for (const toml::node& one : *values_[key]->as_array()) nodes.push_back(&one);
    return nodes;
  }

  std::vector<std::filesystem::path> files(const char* key) {
    std::vector<std::filesystem::path> paths;
    for (const toml::node* one : each_of(key))
      paths.push_back(clip_.inputs.emplace_back(beside(text(*one))));
    return paths;
  }

  std::filesystem::path one_file(const char* key) {
    const std::vector<std::filesystem::path> paths = files(key);
    if (paths.size() > 1) file_.fail(*values_[key], fmt::format("`{}` is one file", key));
    return paths.empty() ? std::filesystem::path() : paths[0];
  }

  // Each is "FILE" or "ACTOR=FILE". A name without a dot is a built-in character.
  ByActor files_by_actor(const char* key) {
    ByActor names;
    for (const toml::node* one : each_of(key)) {
      const std::string word = text(*one);
      const std::size_t start = formats::is_there(beside(word)) ? 0 : word.find('=') + 1;
      std::string name = word.substr(start);
      if (name.find('.') != std::string::npos) name = clip_.inputs.emplace_back(beside(name));
      if (!names.emplace(word.substr(0, std::max<std::size_t>(start, 1) - 1), name).second)
        file_.fail(*one, fmt::format("`{}` is given twice for one actor", key));
    }
    return names;
  }

  NumberedRange range_in(const toml::node& value) const {
    const toml::node_view range(value);
    const NumberedRange timed{
        {}, {}, parse_timecode(range[0].value_or("")), parse_timecode(range[1].value_or(""))};
    if (timed.first_timecode && timed.last_timecode && !range[2]) return timed;
    const auto first = range[0].value<std::int64_t>();
    const auto last = range[1].value<std::int64_t>();
    if (!first || !last || range[2] || *first < 0 || *first > *last)
      file_.fail(value,
                 "`range` is [first, last], numbered as in the take or as timecodes in quotes");
    return {first, last};
  }

  void read_recipe(Recipe& recipe) {
    recipe.actor = text_of("actor").value_or("");
    if (const auto axis = text_of("up")) {
      recipe.up = parse_up_axis(*axis);
      if (!recipe.up) file_.fail(*values_["up"], "`up` is X, Y or Z, with a sign if need be");
    }
    if (values_.contains("range")) recipe.range = range_in(*values_["range"]);
    recipe.subjects = files("subject");
    recipe.props = files("prop");
    recipe.mirror = flag("mirror");
    recipe.skeleton_template = one_file("template");
    recipe.marker_sets = files("marker_set");
    if (flag("clean")) recipe.clean = WhenToClean::kAlways;
    recipe.corrections = one_file("corrections");
    recipe.clip = text_of("clip").value_or("");
    recipe.source_bones = one_file("source_bones");
    recipe.characters = files_by_actor("character");
    recipe.bones = files_by_actor("bones");
    recipe.rate = number("fps", 1, kHighestClipRate);
    recipe.free_arms = flag("free_arms");
    if (values_.contains("floor")) recipe.floor_m = number("floor", -1000, 1000);
    recipe.more_takes = files("partners");
    recipe.physics = flag("physics");
    recipe.effects = one_file("effects");
  }

  void read_export(ClipExport& written) {
    std::string output = text(needed("output"));
    fill_in(output, "{take}", source_name(clip_.recipe.take));
    fill_in(output, "{name}", formats::as_file_name(clip_.name));
    written = {beside(output), clip_.name, number("tolerance", 0, kMostToleranceMm)};
    if (flag("root_motion") && flag("in_place"))
      file_.fail(*values_["in_place"], "a clip has `root_motion` or `in_place`, and not both");
    if (flag("root_motion")) written.travel.travel = Travel::kOnRoot;
    if (flag("in_place")) written.travel.travel = Travel::kRemoved;
    written.travel.at_origin = flag("at_origin");
    written.travel.climbs = flag("climb");
    written.events = flag("events");
    written.curves = flag("curves");
    written.mesh = !flag("no_mesh");
    written.media = !flag("no_media");
    written.together = flag("together");
  }

  const formats::TomlFile& file_;
  const toml::table& entry_;
  std::map<std::string, const toml::node*> values_;
  BatchClip clip_;
};

}  // namespace

std::vector<BatchClip> read_batch(const std::filesystem::path& path) {
  const formats::TomlFile file(path);
  file.check_version(kBatchVersion, "a batch file");
  for (const auto& [key, value] : file.table()) {
    if (key != "version" && !(key == "defaults" && value.is_table()) &&
        !(key == "clip" && value.is_array_of_tables())) {
      file.fail(value, "settings go under [defaults], or under a [[clip]]");
    }
  }
  const toml::array* entries = file.table()["clip"].as_array();
  if (entries == nullptr) throw formats::FileError(path, "it has no [[clip]]");
  std::vector<BatchClip> clips;
  std::map<std::string, std::size_t> lines;
  for (const toml::node& entry : *entries) {
    clips.push_back(
        ClipReader(file, *entry.as_table(), file.table()["defaults"].as_table()).read());
    const auto [earlier, is_new] =
        lines.emplace(lower_case(clips.back().written.output.string()), entry.source().begin.line);
    if (!is_new) {
      file.fail(entry,
                fmt::format("the clip at line {} is written to {} too; give each a `name`, and "
                            "put {{name}} in `output`",
                            earlier->second, clips.back().written.output.string()));
    }
  }
  return clips;
}

}  // namespace sinew::pipeline
