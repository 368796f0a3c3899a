#pragma once

#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "platform/temporary_path.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {

struct BenchUsage {
  const char* line;
  std::size_t least_words;
  std::size_t most_words;
};

// An empty folder that goes with this object.
struct BenchFolder : platform::TemporaryPath {
  BenchFolder() : TemporaryPath(std::filesystem::temp_directory_path()) {
    std::filesystem::create_directory(path());
  }
};

// Passes on the command line's words, with empty ones for those left out. Gives the exit status.
inline int bench_main(int argc, char** argv, const BenchUsage& usage,
                      const std::function<void(const std::vector<std::string>&)>& run) {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < usage.least_words || words.size() > usage.most_words) {
    std::cerr << "usage: " << argv[0] << ' ' << usage.line << '\n';
    return 2;
  }
  words.resize(usage.most_words);
  try {
    run(words);
  } catch (const std::exception& error) {
    std::cerr << argv[0] << ": " << error.what() << '\n';
    return 1;
  }
  return 0;
}

}  // namespace sinew
