#include "vision/sources/sources.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/image_times.hpp"
#include "formats/text/redact.hpp"
#include "platform/steady_time.hpp"
#include "vision/sources/grey_decoder.hpp"

namespace sinew::vision {

std::string redacted_source(const std::string& source) {
  const formats::SourceKind kind = formats::kind_of_source(source);
  if (kind == formats::SourceKind::kPipeline) return formats::redacted_pipeline(source);
  return kind == formats::SourceKind::kUrl ? formats::redacted_url(source) : source;
}

double rate_of_unstated(FrameSource& source, const Camera& camera) {
  if (camera.capture.rate) return *camera.capture.rate;
  // The first images may have waited in a buffer.
  const double settled_s = platform::steady_seconds() + 0.5;
  while (source.grab() && platform::steady_seconds() < settled_s) continue;
  const double first_s = platform::steady_seconds();
  int images = 0;
  while (platform::steady_seconds() < first_s + 1 && source.grab()) ++images;
  const double rate = std::round(images / (platform::steady_seconds() - first_s));
  if (rate >= 1 && rate <= formats::kHighestCameraRate) return rate;
  throw formats::FileError(redacted_source(camera.source),
                           "it states no rate; give `rate` in the rig");
}

std::optional<double> overruling_rate(const CaptureSettings& wanted, double stated) {
  const bool overrules =
      wanted.rate && !wanted.rate_is_of_device && !formats::is_same_rate(*wanted.rate, stated);
  return overrules ? wanted.rate : std::nullopt;
}

std::string overruled_rate_line(const std::string& recording, double stated, double rate) {
  return fmt::format("{} states {:g} Hz, and is timed at the rig's {:g} Hz", recording, stated,
                     rate);
}

std::string guessed_rate_line(const std::string& recording, double rate) {
  return fmt::format("{} states no rate, so {:g} Hz is assumed; give `rate` in the rig", recording,
                     rate);
}

std::vector<std::string> format_mismatches(const CaptureSettings& wanted, double rate,
                                           std::string_view pixel_format) {
  std::vector<std::string> lines;
  if (wanted.rate && std::abs(rate / *wanted.rate - 1) > 0.005) {
    lines.push_back(fmt::format("rate is {:g}, not {:g}", rate, *wanted.rate));
  }
  const PixelFormat* known = find_pixel_format(wanted.pixel_format);
  if (!wanted.pixel_format.empty() && wanted.pixel_format != pixel_format &&
      (known == nullptr || known->code != pixel_format)) {
    lines.push_back(fmt::format("pixel_format is {}, not {}", pixel_format, wanted.pixel_format));
  }
  return lines;
}

std::vector<std::string> controls_out_of_reach(const CaptureSettings& wanted) {
  std::vector<const char*> keys;
  if (wanted.exposure_s) keys.push_back("exposure_s");
  if (wanted.gain) keys.push_back("gain");
  if (wanted.external_trigger) keys.push_back("trigger");
  if (!wanted.controls.empty()) keys.push_back("controls");
  if (keys.empty()) return {};
  return {fmt::format("{} cannot be set through this source, only in the camera itself",
                      fmt::join(keys, ", "))};
}

}  // namespace sinew::vision
