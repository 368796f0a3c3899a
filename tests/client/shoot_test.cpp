#include "tests/client/clicks.hpp"
#include "tests/support/signals.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using ShootClicks = Clicks;

TEST_F(ShootClicks, GoFromNoServerToAnExportedDayWithNoTerminal) {
  setenv("XDG_STATE_HOME", scratch_.path().c_str(), 1);
  const std::string walk = SyntheticTake(2).write(scratch_ / "walk.c3d");
  const std::string sound =
      write_sound(scratch_ / "mix.wav", {ltc_signal({10, 0, 0, 0}, 30, false, 200)});
  open(walk, 0);
  for (const char* item : {"File", "Start a capture…", "Rehearsal"}) screen_.click(item);
  const auto fill = [&](const std::string& field, const std::string& text) {
    screen_.click(field);
    screen_.type(text);
  };
  fill("capture play", walk);
  fill("capture takes", scratch_ / "day");
  fill("capture ltc", sound);
  fill("capture sound", sound);
  fill("capture listen", "127.0.0.1:0");
  keep_picture("start_a_capture");
  for (const char* item : {"Start", "Shoot"}) screen_.click(item);
  screen_.find("Timecode is done");
  fill("Scene", "duel");
  screen_.press("Return");
  screen_.find("next duel_001");
  screen_.click("● Record");
  screen_.find("recording duel_001");
  screen_.find("Disk left");
  keep_picture("shoot");
  screen_.click("■ Stop");
  screen_.find("next duel_002");

  for (const char* item : {"Takes", "duel_001"}) screen_.click(item);
  ASSERT_TRUE(screen_.shows([&] { return session().media().sound() != nullptr; }));
  screen_.find("● Record");
  keep_picture("review_with_sound");
  fill("New name", "best");
  screen_.press("Return");
  ASSERT_TRUE(screen_.shows([&] { return exists(scratch_ / "day/best.sound.wav"); }));
  for (const char* item : {"Shoot", "Export the day"}) screen_.click(item);
  screen_.find("day exported");
  for (const char* name : {"best.fbx", "best.c3d", "best.fbx.sound.wav"})
    EXPECT_TRUE(exists(scratch_ / "day/delivery" / name)) << name;

  screen_.click("● Record");
  screen_.find("recording duel_002");
  Process({"pkill", "-KILL", "-f", "serve.*" + (scratch_ / "sinew/capture.toml").string()}).wait();
  EXPECT_TRUE(screen_.shows([] { return !client::landmark("recording duel_002"); }));
}

}  // namespace
}  // namespace sinew::test
