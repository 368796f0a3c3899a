// SINEW_FUZZ names the target; without it they are listed. Its seeds are put in SINEW_FUZZ_SEEDS.
#include <openssl/crypto.h>
#include <spdlog/spdlog.h>

#include <fstream>
#include <iostream>

#include "tests/fuzz/targets/targets.hpp"

namespace {

const sinew::test::FuzzTarget& chosen_target() {
  static const sinew::test::FuzzTarget target =
      sinew::test::fuzz_targets().at(std::getenv("SINEW_FUZZ"))();
  return target;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer calls these.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  spdlog::set_level(spdlog::level::off);
  // So that it is cleaned up after a target's server, whose threads would otherwise leak its state.
  OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, nullptr);
  if (std::getenv("SINEW_FUZZ") == nullptr) {
    for (const auto& [name, make] : sinew::test::fuzz_targets()) std::cout << name << '\n';
    std::exit(0);
  }
  const char* const folder = std::getenv("SINEW_FUZZ_SEEDS");
  const std::vector<std::string>& seeds = chosen_target().seeds;
  for (std::size_t i = 0; folder != nullptr && i < seeds.size(); ++i)
    std::ofstream(fmt::format("{}/seed-{}", folder, i), std::ios::binary) << seeds[i];
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen_target().accepts(std::string(bytes, bytes + size));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
