#pragma once

#include <cstdio>
#include <memory>

#include "core/reconstruct/reconstruct_take.hpp"

namespace sinew::pipeline {

// Keeps footage in a temporary file, so that a long take can be gone through several times while
// its videos are decoded once. Throws FileError if the file cannot be written.
class FootageSpool {
 public:
  explicit FootageSpool(std::size_t cameras);

  void add(std::size_t camera, const Exposure& exposure);
  // Once all is added. The spool must outlive the result.
  StoredFootage finish();

 private:
  struct Place {
    std::uint64_t first = 0;
    std::size_t count = 0;
  };
  // x, y, area and elongation.
  using Record = std::array<float, 4>;

  std::span<const Centroid> read(const Place& place);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t written_ = 0;
  std::vector<std::vector<ExposureStamp>> stamps_;
  std::vector<std::vector<Place>> places_;
  std::vector<Record> records_;
  std::vector<Centroid> centroids_;
};

}  // namespace sinew::pipeline
