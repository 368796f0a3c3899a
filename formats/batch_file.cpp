#include "formats/batch_file.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/corrections.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace {

constexpr std::int64_t kBatchVersion = 1;

enum class Setting : std::uint8_t { kOwn, kText, kNumber, kFlag, kFiles };

// But for the first few, each is the option of that name.
const std::map<std::string, Setting, std::less<>>& batch_settings() {
  using enum Setting;
  static const std::map<std::string, Setting, std::less<>> settings{{"take", kOwn},
                                                                    {"name", kOwn},
                                                                    {"output", kOwn},
                                                                    {"range", kOwn},
                                                                    {"character", kFiles},
                                                                    {"bones", kFiles},
                                                                    {"source_bones", kFiles},
                                                                    {"subject", kFiles},
                                                                    {"prop", kFiles},
                                                                    {"corrections", kFiles},
                                                                    {"effects", kFiles},
                                                                    {"actor", kText},
                                                                    {"up", kText},
                                                                    {"clip", kText},
                                                                    {"fps", kNumber},
                                                                    {"tolerance", kNumber},
                                                                    {"clean", kFlag},
                                                                    {"root_motion", kFlag},
                                                                    {"in_place", kFlag},
                                                                    {"free_arms", kFlag},
                                                                    {"no_mesh", kFlag},
                                                                    {"physics", kFlag}};
  return settings;
}

class ClipReader {
 public:
  ClipReader(const TomlFile& file, const toml::table& entry, const toml::table* defaults)
      : file_(file), entry_(entry) {
    for (const toml::table* table : {defaults, &entry}) {
      if (table == nullptr) continue;
      for (const auto& [key, value] : *table) {
        if (!batch_settings().contains(key.str()))
          file.fail(value, excerpt(key.str()) + " is not a setting of a clip");
        values_[std::string(key.str())] = &value;
      }
    }
  }

  BatchClip read() {
    const std::filesystem::path take = beside(text(needed("take")));
    needed("character");
    clip_.name = values_.contains("name") ? text(*values_["name"]) : take.stem().string();
    std::string output = text(needed("output"));
    fill_in(output, "{take}", take.stem().string());
    fill_in(output, "{name}", as_file_name(clip_.name));
    clip_.output = beside(output);
    clip_.arguments = {"--output", clip_.output, "--clip-name=" + clip_.name};
    clip_.inputs = {take, corrections_beside(take)};
    if (values_.contains("range")) add_range(*values_["range"]);
    for (const auto& [key, value] : values_) add(key, *value);
    clip_.arguments.insert(clip_.arguments.end(), {"--", take});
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
    return path_beside(file_.path(), name);
  }

  void add_range(const toml::node& value) {
    const toml::node_view range(value);
    const auto first = range[0].value<std::int64_t>();
    const auto last = range[1].value<std::int64_t>();
    if (!first || !last || range[2] || *first < 0 || *first > *last)
      file_.fail(value, "`range` is [first, last], numbered as in the take");
    clip_.arguments.push_back(fmt::format("--range={}:{}", *first, *last));
  }

  // As "FILE" or "ACTOR=FILE". A name without a dot is a built-in character.
  void add_file(const std::string& option, const std::string& word) {
    const std::size_t start = is_there(beside(word)) ? 0 : word.find('=') + 1;
    std::string name = word.substr(start);
    if (name.find('.') != std::string::npos) name = clip_.inputs.emplace_back(beside(name));
    clip_.arguments.push_back(option + "=" + word.substr(0, start) + name);
  }

  void add(const std::string& key, const toml::node& value) {
    std::string option = "--" + key;
    std::ranges::replace(option, '_', '-');
    switch (batch_settings().at(key)) {
      case Setting::kOwn:
        break;
      case Setting::kText:
        clip_.arguments.push_back(option + "=" + text(value));
        break;
      case Setting::kNumber:
        if (!value.is_number()) file_.fail(value, fmt::format("`{}` is a number", key));
        clip_.arguments.push_back(fmt::format("{}={}", option, value.value_or(0.0)));
        break;
      case Setting::kFlag:
        if (!value.is_boolean()) file_.fail(value, fmt::format("`{}` is true or false", key));
        if (value.value_or(false)) clip_.arguments.push_back(option);
        break;
      case Setting::kFiles:
        if (!value.is_array()) {
          add_file(option, text(value));
          break;
        }
        for (const toml::node& one : *value.as_array()) add_file(option, text(one));
    }
  }

  const TomlFile& file_;
  const toml::table& entry_;
  std::map<std::string, const toml::node*> values_;
  BatchClip clip_;
};

}  // namespace

std::vector<BatchClip> read_batch(const std::filesystem::path& path) {
  const TomlFile file(path);
  file.check_version(kBatchVersion, "a batch file");
  for (const auto& [key, value] : file.table()) {
    if (key != "version" && !(key == "defaults" && value.is_table()) &&
        !(key == "clip" && value.is_array_of_tables())) {
      file.fail(value, "settings go under [defaults], or under a [[clip]]");
    }
  }
  const toml::array* entries = file.table()["clip"].as_array();
  if (entries == nullptr) throw FileError(path, "it has no [[clip]]");
  std::vector<BatchClip> clips;
  std::map<std::string, std::size_t> lines;
  for (const toml::node& entry : *entries) {
    clips.push_back(
        ClipReader(file, *entry.as_table(), file.table()["defaults"].as_table()).read());
    const auto [earlier, is_new] =
        lines.emplace(lower_case(clips.back().output.string()), entry.source().begin.line);
    if (!is_new) {
      file.fail(entry,
                fmt::format("the clip at line {} is written to {} too; give each a `name`, and "
                            "put {{name}} in `output`",
                            earlier->second, clips.back().output.string()));
    }
  }
  return clips;
}

}  // namespace sinew
