#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "tests/support/namespaces.hpp"

namespace sinew::test {

// A file of the real recordings, below SINEW_TEST_DATA.
std::filesystem::path data_file(const std::string& relative);

// An empty folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;

 private:
  std::filesystem::path path_;
};

std::string contents(const std::filesystem::path& path);

}  // namespace sinew::test

#define SKIP_WITHOUT_DATA()                                        \
  if (!std::filesystem::exists(::sinew::test::data_file("takes"))) \
  GTEST_SKIP() << "SINEW_TEST_DATA does not point at the real recordings"
