#include <gmock/gmock.h>

#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

TEST(CommandLine, AWrongCallExitsWithTwo) {
  const Outcome outcome = run_sinew({"--no-such-flag"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::HasSubstr("--help"));
}

TEST(CommandLine, PrintsItsVersion) {
  const Outcome outcome = run_sinew({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::MatchesRegex("sinew [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST(Program, LoadsNoVideoLibraryForTheFileCommands) {
  const auto libraries = [](const std::string& name) {
    return Process({"ldd", program(name)}).wait().out;
  };
  for (const char* library : {"libavcodec", "libgstreamer", "libopencv_core"}) {
    EXPECT_THAT(libraries("../libexec/sinew"), testing::HasSubstr(library));
    EXPECT_THAT(libraries("sinew"), testing::Not(testing::HasSubstr(library)));
  }
}

}  // namespace
}  // namespace sinew::test
