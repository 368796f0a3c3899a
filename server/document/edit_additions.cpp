#include <fmt/format.h>

#include "formats/template_file.hpp"
#include "formats/text/toml_file.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "server/document/edit_views.hpp"
#include "server/document/work.hpp"

namespace sinew::server {
namespace {

constexpr std::string_view kLayerAddition = "layer on ";

struct Addition {
  std::string name;
  // {now} is the time, {before} is a second earlier, {after} is its end, {during} are any chosen
  // frames, {number} is one that no name has, and {word} is the last of the name. Empty for a key
  // of the actor's first clip.
  std::string text;
};

// In the order of the menu.
std::vector<Addition> all_additions() {
  std::vector<Addition> all{
      {"hand pose", "[[hand]]\nactor = {actor}\nside = \"both\"\npose = \"fist\"\n{during}"},
      {"clip…", "[[clip]]\nactor = {actor}\ntake = {file}\n{clean}speed = 1\nblend = 0.3\n"},
      {"prop…", ""},
      {"saved actor…", ""},
      {"actor…",
       "[[actor]]\nname = \"actor{number}\"\nposition = [1, 0, 0]\nheading = 0\n\n[[clip]]\nactor "
       "= "
       "\"actor{number}\"\ntake = {file}\n{clean}speed = 1\n"},
      {"mark", "[[mark]]\nname = \"mark{number}\"\nat = {now}\n"}};
  for (const char* end : {"LeftHand", "RightHand", "LeftFoot", "RightFoot"}) {
    all.push_back({std::string("pin on ") + end,
                   "[[ik]]\nactor = {actor}\njoint = \"{word}\"\npin = {now}\nduring = [{now}, "
                   "{after}]\nfade = 0.3\n"});
  }
  for (const Joint& joint : formats::human_skeleton().joints) {
    all.push_back(
        {std::string(kLayerAddition) + joint.name,
         "[[layer]]\nactor = {actor}\njoint = \"{word}\"\nrotation.keys = [[{before}, [0, 0, 0]], "
         "[{now}, [0, 0, 0]], [{after}, [0, 0, 0]]]\n"});
  }
  const std::array<Addition, 7> scenery{
      {{"action", "[[action]]\nname = \"action{number}\"\nstart = {now}\nseconds = 1\n"},
       {"camera",
        "[[camera]]\nname = \"camera{number}\"\nfollow = {actor}\nposition = [0, 0.5, "
        "4]\nfield_of_view = "
        "40\n\n[[cut]]\nat = {now}\ncamera = \"camera{number}\"\n"},
       {"light",
        "[[light]]\nname = \"light{number}\"\nposition = [0, 2.5, 1]\ncolour = [1, 0.9, "
        "0.7]\nintensity = 5\n"},
       {"box",
        "[[object]]\nname = \"box{number}\"\nshape = \"box\"\nposition.keys = [[{now}, [1, 0.2, "
        "0]], "
        "[{after}, [1, 0.2, 0]]]\nscale = [0.4, 0.4, 0.4]\ncolour = [0.6, 0.45, 0.3]\n"},
       {"bullet time", "[[bullet_time]]\nat = {now}\nseconds = 2\nspeed = 0.01\nsweep = 0\n"},
       {"cape",
        "[[cloth]]\nactor = {actor}\ncolumns = 20\nrows = 20\nflare = 2\nstiffness = 0.3\ncolour = "
        "[0.7, 0.1, 0.12]\n"},
       {"sparks",
        "[[emitter]]\nactor = {actor}\nbone = \"RightHand\"\ngravity = 1\nrestitution = "
        "0.4\ninherit = 1\ncolour = "
        "[1, 0.75, 0.3]\n"}}};
  all.insert(all.end(), scenery.begin(), scenery.end());
  return all;
}

}  // namespace

std::vector<std::string> edit_additions() {
  std::vector<std::string> names;
  for (const Addition& addition : all_additions()) names.push_back(addition.name);
  return names;
}

void add_entry(formats::TomlText& text, const pipeline::edits::Film& film, const v1::Add& asked) {
  const std::vector<Addition> all = all_additions();
  const auto addition = std::ranges::find(all, asked.what(), &Addition::name);
  if (addition == all.end()) throw std::invalid_argument("that cannot be added");
  const bool has_file = asked.what().ends_with("…");
  if (has_file && asked.file().empty()) throw std::invalid_argument("that needs a file");
  const pipeline::edits::Script& script = film.script;
  const std::string& actor = script.roles[role_named(film, asked.actor())].name;
  const std::string file = has_file ? relative_name(asked.file(), script.path) : "";
  if (addition->text.empty()) {
    const auto clip = std::ranges::find(script.clips, actor, &pipeline::edits::ClipNote::actor);
    text.add_to_list(
        script.spans.at(clip->name).path + (asked.what() == "prop…" ? ".prop" : ".subject"), file);
    return;
  }
  // The actor that a file without any has must be written out before a second one.
  if (asked.what() == "actor…" && !text.at("actor")) text.append("[[actor]]\n");
  const std::string kind = asked.what().substr(0, asked.what().find("…"));
  int number = 1;
  while (text.text().find(fmt::format("{}{}\"", kind, number)) != std::string::npos) ++number;
  const double time_s = film.action_s(asked.frame());
  const double end_s = asked.has_last_frame() ? film.action_s(asked.last_frame()) : time_s + 1;
  text.append(fmt::format(
      fmt::runtime(addition->text), fmt::arg("now", formats::toml_number(time_s)),
      fmt::arg("before", formats::toml_number(time_s - 1)),
      fmt::arg("after", formats::toml_number(end_s)),
      fmt::arg("during", asked.has_last_frame()
                             ? "during = " + formats::toml_numbers(std::array{time_s, end_s}) +
                                   "\nfade = 0.3\n"
                             : ""),
      fmt::arg("number", number), fmt::arg("actor", formats::toml_string(actor)),
      fmt::arg("word", kind.substr(kind.rfind(' ') + 1)), fmt::arg("file", file),
      fmt::arg("clean",
               has_file && !pipeline::is_motion_file(asked.file()) ? "clean = true\n" : "")));
}

}  // namespace sinew::server
