#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sinew::formats {

struct ImageTime {
  std::int64_t number = 0;
  double time_s = 0;
};

// Where the times of a recording's images are, if it has any: take.times.csv beside take.avi, or
// beside the folder `take` that holds a sequence of images.
std::filesystem::path times_file_of(const std::filesystem::path& recording);

// A CSV with the titles frame and time_s, and a row for each image. Both rise. Throws FileError.
std::vector<ImageTime> read_image_times(const std::filesystem::path& path);
std::string image_times_text(std::span<const ImageTime> times);

// Whether cameras of these rates can be in one rig.
bool is_same_rate(double rate, double other);

// The rate that a camera's images show, or `nominal` if that is the same or they show none.
std::optional<double> rate_of_times(const std::vector<ImageTime>& times,
                                    std::optional<double> nominal);

}  // namespace sinew::formats
