#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "vision/frame_source.hpp"

// The kinds of source that open_video() chooses from. All throw FileError.
namespace sinew::vision {

inline constexpr std::chrono::seconds kTimeToOpenSource{8};
inline constexpr std::chrono::seconds kTimeForImage{3};
inline constexpr int kLargestImageSidePx = 16384;

// A video file or a network stream.
std::unique_ptr<FrameSource> open_with_ffmpeg(const Camera& camera);

// Any of those, a device or a GStreamer pipeline, through cv::VideoCapture.
std::unique_ptr<FrameSource> open_with_opencv(const Camera& camera);

// A folder, or a name with %04d or * in it.
bool is_image_sequence(const std::string& source);
std::unique_ptr<FrameSource> open_image_sequence(const Camera& camera);

// For messages: of a URL or a pipeline, only what cannot hold a password.
std::string redacted_source(const std::string& source);

// For a live source that states no rate: the rig's, or else what it delivers in about a second.
double rate_of_unstated(FrameSource& source, const Camera& camera);

// The rig's, unless that was meant for a device. Absent if it agrees with the file's.
std::optional<double> overruling_rate(const CaptureSettings& wanted, double stated);
std::string overruled_rate_line(const std::string& recording, double stated, double rate);
std::string guessed_rate_line(const std::string& recording, double rate);

// Where a live source's rate and pixel format are not those that were asked for.
std::vector<std::string> format_mismatches(const CaptureSettings& wanted, double rate,
                                           std::string_view pixel_format);

// For a source that has no controls: a line if any were asked for.
std::vector<std::string> controls_out_of_reach(const CaptureSettings& wanted);

}  // namespace sinew::vision
