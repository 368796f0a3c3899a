#include "tests/fuzz/targets/targets.hpp"

#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

class Fuzzed : public testing::TestWithParam<std::string> {
 protected:
  Fuzzed() { spdlog::set_level(spdlog::level::off); }

  FuzzTarget target = fuzz_targets().at(GetParam())();
};

// Or else the fuzzer would never get past the first checks.
TEST_P(Fuzzed, AcceptsItsSeeds) {
  ASSERT_FALSE(target.seeds.empty());
  for (const std::string& seed : target.seeds)
    EXPECT_TRUE(target.accepts(seed)) << seed.substr(0, 200);
}

// Each is named TARGET.WHAT.accepted or TARGET.WHAT.refused.
TEST(Findings, AreEachAcceptedOrRefusedAsTheirNamesSay) {
  std::size_t count = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(SINEW_SOURCE_DIR "/tests/fuzz/findings")) {
    const std::string target = file.path().stem().stem();
    EXPECT_EQ(fuzz_targets().at(target)().accepts(contents(file)),
              file.path().extension() == ".accepted")
        << file;
    ++count;
  }
  EXPECT_GT(count, 0);
}

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const auto& [name, make] : fuzz_targets()) names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzzed, testing::ValuesIn(target_names()),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace sinew::test
