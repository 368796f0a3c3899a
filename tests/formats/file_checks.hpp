#pragma once

#include <gmock/gmock.h>

#include "core/body/markers.hpp"
#include "formats/file.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// The message with which `read` refuses a file; empty if it does not.
template <typename Reader>
std::string refusal(const Reader& read, const std::filesystem::path& path) {
  try {
    read(path);
  } catch (const FileError& error) {
    return error.what();
  }
  return "";
}

// Infinite if the takes differ in size or in their gaps.
inline double largest_difference(const MarkerTake& a, const MarkerTake& b) {
  constexpr double kUnlike = std::numeric_limits<double>::infinity();
  if (a.frame_count != b.frame_count || a.samples.size() != b.samples.size()) return kUnlike;
  double largest = 0;
  for (std::size_t i = 0; i < a.samples.size(); ++i) {
    if (a.samples[i].has_value() != b.samples[i].has_value()) return kUnlike;
    if (a.samples[i]) largest = std::max(largest, (*a.samples[i] - *b.samples[i]).norm());
  }
  return largest;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_THAT(text, testing::HasSubstr(from));
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace sinew::test
