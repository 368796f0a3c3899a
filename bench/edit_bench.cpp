// Times a minute of edited motion, from the file's text to its frames, as an editor redoes it: with
// the takes and characters already loaded.

#include <fmt/core.h>

#include "pipeline/edit/film.hpp"
#include "platform/this_process.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr const char* kMinute = R"(
length = 60
[[actor]]
path = { points = [[0, 0, 0], [8, 0, 3], [9, 0, 12], [-2, 0, 9]], closed = true }
[[clip]]
take = "performer"
from = 1.5
to = 6
loop = "travelling"
repeat = 25
[[clip]]
take = "performer"
from = 1.5
to = 6
mirror = true
loop = "travelling"
repeat = 30
[[layer]]
joint = "Spine"
rotation = { keys = [[0, [0, -15, 0]], [1, [10, 15, 0]]], wrap = "mirror" }
[[layer]]
joint = "Hips"
position = [0, -0.1, 0]
during = [10, 40]
[[ik]]
joint = "LeftHand"
offset = [0, 0.3, 0]
[[object]]
name = "cup"
shape = "cone"
parent = "actor.LeftHand"
[[camera]]
follow = "actor"
)";

void time_minute(int rate, const std::string& character) {
  Library library(character);
  double best = HUGE_VAL;
  for (int pass = 0; pass < 7; ++pass) {
    const double started = cpu_seconds();
    make_film(read_script(
        TomlFile("minute.toml", fmt::format("version = 1\nrate = {}{}", rate, kMinute)), library));
    best = std::min(best, cpu_seconds() - started);
  }
  fmt::print("a minute at {} Hz on {}: {:.0f} ms\n", rate,
             character.empty() ? "its own skeleton" : character, 1000 * best);
}

}  // namespace
}  // namespace sinew::pipeline::edits

int main() {
  for (const char* character : {"", "sprinter"}) {
    for (const int rate : {30, 60, 120}) sinew::edits::time_minute(rate, character);
  }
}
