#include "cli/live/settings.hpp"

#include <fmt/core.h>

#include "formats/file.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"

namespace sinew::cli {
namespace {

constexpr std::int64_t kSettingsVersion = 1;

// A path in the file is relative to the file. A character may be a built-in one's name instead.
std::string placed(const std::string& word, const CLI::Option& option,
                   const formats::TomlFile& file) {
  const std::string type = option.get_type_name();
  const std::size_t start = type.starts_with("[NAME=]") ? word.find('=') + 1 : 0;
  const std::filesystem::path path = word.substr(start);
  const bool is_path = type.find("FILE") != std::string::npos || type.starts_with("DIR") ||
                       type.find(".toml") != std::string::npos;
  // A device, a stream or a camera's name is no path.
  if (type == "SOURCE" && path.has_extension() && word.find_first_of(":!") == std::string::npos)
    return file.path().parent_path() / path;
  if (!is_path || (type == "[NAME=]FILE" && !path.has_extension())) return word;
  return word.substr(0, start) + (file.path().parent_path() / path).string();
}

std::string word_of(const toml::node& value, const formats::TomlFile& file) {
  if (value.is_string()) return value.value_or("");
  if (value.is_boolean()) return value.value_or(false) ? "true" : "false";
  if (!value.is_number())
    file.fail(value, "a setting is text, a number, true or false, or a list of texts");
  return fmt::to_string(value.value_or(0.0));
}

void apply_setting(CLI::Option& option, const toml::node& value, const formats::TomlFile& file) {
  try {
    if (const toml::array* list = value.as_array()) {
      for (const toml::node& item : *list)
        option.add_result(placed(word_of(item, file), option, file));
    } else {
      option.add_result(placed(word_of(value, file), option, file));
    }
    if (!option.empty()) option.run_callback();
  } catch (const CLI::Error& error) {
    file.fail(value, error.what());
  }
}

std::string setting_hint(const CLI::App& command, std::string_view key) {
  std::vector<std::string> keys;
  for (const CLI::Option* option : command.get_options()) {
    for (std::string name : option->get_lnames()) {
      std::ranges::replace(name, '-', '_');
      keys.push_back(std::move(name));
    }
  }
  return formats::key_hint(key, std::vector<std::string_view>(keys.begin(), keys.end()));
}

void apply_settings(CLI::App& command, const formats::TomlFile& file, const Rivals& rivals) {
  file.check_version(kSettingsVersion, "a file of settings");
  for (const auto& [key, value] : file.table()) {
    const bool is_command = key == "serve" || key == "gateway" || key == "camera";
    if (key != "version" && !(is_command && value.is_table())) {
      file.fail(value,
                formats::excerpt(key.str()) + " must be under [serve], [gateway] or [camera]");
    }
  }
  const toml::table* table = file.table()[command.get_name()].as_table();
  if (table == nullptr)
    throw formats::FileError(file.path(), "it has no [" + command.get_name() + "]");
  std::set<std::string> overruled;
  for (const std::vector<std::string>& set : rivals) {
    const auto is_given = [&](const std::string& name) { return command.count(name) > 0; };
    if (std::ranges::any_of(set, is_given)) overruled.insert(set.begin(), set.end());
  }
  for (const auto& [key, value] : *table) {
    std::string name = "--" + lower_case(key.str());
    std::ranges::replace(name, '_', '-');
    CLI::Option* option = command.get_option_no_throw(name);
    if (option == nullptr || name == "--settings" || name == "--help") {
      file.fail(value, fmt::format("`sinew {}` has no setting {}{}", command.get_name(),
                                   formats::excerpt(key.str()), setting_hint(command, key.str())));
    }
    if (option->empty() && !overruled.contains(name)) {
      apply_setting(*option, value, file);
    }
  }
}

}  // namespace

std::function<void()> add_settings_option(CLI::App& command, Rivals rivals) {
  const auto path = std::make_shared<std::filesystem::path>();
  command.add_option("--settings", *path, "Values for the options that are not given here")
      ->type_name("FILE.toml");
  return [&command, path, rivals = std::move(rivals)] {
    if (!path->empty()) apply_settings(command, formats::TomlFile(*path), rivals);
  };
}

}  // namespace sinew::cli
