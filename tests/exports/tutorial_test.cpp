#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/files.hpp"
#include "tests/support/practice_delivery.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

// Every block of shell commands in it, but those that open a window.
std::string commands_in(const std::filesystem::path& page) {
  std::istringstream lines(contents(page));
  std::string script;
  bool is_inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      is_inside = line == "```sh";
    } else if (is_inside && !line.starts_with("sinew-view")) {
      script += line + '\n';
    }
  }
  return script;
}

TEST(DeliveryTutorial, ItsCommandsGiveClipsThatBlenderPlays) {
  const Scratch scratch;
  const Outcome outcome = Process({"sh", "-ec",
                                   "cd \"$0\"; PATH=$1:$PATH\n" +
                                       commands_in(SINEW_SOURCE_DIR "/docs/tutorials/delivery.md"),
                                   scratch.path(), SINEW_BIN_DIR})
                              .wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_practice_delivery(scratch / "shoot/game");
}

}  // namespace

}  // namespace sinew::test
