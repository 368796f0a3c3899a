#include "server/media/media_routes.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "formats/media/sound_file.hpp"
#include "formats/output/run_files.hpp"
#include "proto/body_messages.hpp"
#include "server/access/access.hpp"
#include "server/inputs/packet_reader.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::server {
namespace {

constexpr double kPeaksASecond = 200;
constexpr double kMostPeaks = 32768;
constexpr std::size_t kMostCachedPeaks = 256;
constexpr int kRaysAcross = 17;
constexpr double kMostSamplesAtOnce = 1 << 20;

void describe_camera(const Camera& camera, v1::Medium& message) {
  proto::pack(camera, *message.mutable_camera());
  const Vec2 cell = Vec2(camera.lens.width, camera.lens.height) / (kRaysAcross - 1);
  for (int row = 0; row < kRaysAcross; ++row) {
    for (int column = 0; column < kRaysAcross; ++column) {
      // A fisheye's corners may look backward.
      constexpr double kWidestRay = 4;
      const Vec2 ray = camera.lens.to_ideal(Vec2(column * cell.x() - 0.5, row * cell.y() - 0.5));
      for (const double part : ray)
        message.add_rays(std::isfinite(part) ? std::clamp(part, -kWidestRay, kWidestRay) : 0);
    }
  }
}

// Left and right by turns, with 16 bits. Of more channels, the odd are left and the even right.
HttpAnswer stereo_samples(const std::filesystem::path& path, const HttpRequest& request) {
  formats::SoundReader sound(path);
  const std::size_t channels = sound.format().channels;
  const std::size_t count =
      number_in_query(request, "count", 1, kMostSamplesAtOnce / std::ceil(channels / 8.0))
          .value_or(4096);
  std::vector<float> samples(count * channels);
  sound.read(std::llround(number_in_query(request, "first", -1e12, 1e12).value_or(0)), samples);
  HttpAnswer answer{.content_type = "application/octet-stream"};
  for (std::size_t i = 0; i < 2 * count; ++i) {
    float sum = 0;
    for (std::size_t c = i % 2 % channels; c < channels; c += 2)
      sum += samples[i / 2 * channels + c];
    append_value(answer.body,
                 static_cast<std::int16_t>(std::clamp(32768 * sum, -32768.F, 32767.F)));
  }
  return answer;
}

HttpAnswer medium_file(const formats::Medium& medium, const HttpRequest& request) {
  // It stays open, so a download goes on through a rename.
  const auto file = std::make_shared<std::pair<std::mutex, std::ifstream>>();
  file->second.open(medium.file, std::ios::binary);
  const std::size_t size = file_size(medium.file);
  const auto more = [file, size](std::size_t offset) {
    std::string bytes(std::min(kPieceBytes, size - std::min(offset, size)), '\0');
    const std::scoped_lock lock(file->first);
    if (!bytes.empty() && !file->second.seekg(offset).read(bytes.data(), std::ssize(bytes)))
      throw HttpError(500, "The file cannot be read.");
    return bytes;
  };
  if (const auto offset = number_in_query(request, "offset", 0, 1e15))
    return {200, more(*offset), "application/octet-stream"};
  return {200, more(0), medium.is_video() ? "video/mp4" : "audio/wav", more, size};
}

}  // namespace

std::string MediaRoutes::peaks_of(const std::filesystem::path& path) {
  const auto written = last_write_time(path);
  if (const std::scoped_lock lock(mutex_); peaks_.contains(path) && peaks_[path].first == written)
    return peaks_[path].second;
  formats::SoundReader sound(path);
  std::string peaks(static_cast<std::size_t>(std::min(sound.seconds() * kPeaksASecond, kMostPeaks)),
                    '\0');
  std::vector<float> samples;
  for (std::size_t i = 0; i < peaks.size(); ++i) {
    const std::int64_t first = sound.length() * i / peaks.size();
    samples.resize((sound.length() * (i + 1) / peaks.size() - first) * sound.format().channels);
    sound.read(first, samples);
    const float peak =
        Eigen::Map<Eigen::ArrayXf>(samples.data(), std::ssize(samples)).abs().maxCoeff();
    peaks[i] = static_cast<char>(std::lround(255 * std::min(peak, 1.F)));
  }
  const std::scoped_lock lock(mutex_);
  if (peaks_.size() >= kMostCachedPeaks) peaks_.clear();
  peaks_[path] = {written, peaks};
  return peaks;
}

HttpAnswer MediaRoutes::answer(const HttpRequest& request, std::string_view rest,
                               std::span<const formats::Medium> media) {
  for (const formats::Medium& medium : media) {
    const std::string route = "/" + medium.name;
    const std::string asked = platform::percent_decoded(rest);
    if (asked == route) return medium_file(medium, request);
    if (asked == route + "/samples" && !medium.is_video())
      return stereo_samples(medium.file, request);
  }
  if (!rest.empty()) throw HttpError(404, "The take has no such sound or video.");
  v1::MediaList list;
  for (const formats::Medium& medium : media) {
    std::error_code absent;
    const std::uintmax_t bytes = file_size(medium.file, absent);
    if (absent) continue;
    v1::Medium& message = *list.add_media();
    message.set_name(medium.name);
    message.set_is_video(medium.is_video());
    message.set_start_s(medium.start_s);
    message.set_pace(medium.pace);
    message.set_seconds(medium.seconds);
    message.set_bytes(bytes);
    if (medium.camera) describe_camera(*medium.camera, message);
    if (medium.is_video()) continue;
    const formats::SoundReader sound(medium.file);
    message.set_seconds(sound.seconds());
    message.set_sample_rate(sound.format().rate);
    message.set_peaks(peaks_of(medium.file));
  }
  return answer_with(list, request);
}

std::vector<formats::Medium> media_to_serve(const std::filesystem::path& take) {
  std::vector<formats::Medium> media = formats::read_media_list(take);
  std::erase_if(media, [&](const formats::Medium& medium) {
    std::error_code absent;
    return !is_regular_file(symlink_status(medium.file, absent)) ||
           formats::real_path(absolute(medium.file).parent_path()) !=
               formats::real_path(absolute(take).parent_path());
  });
  return media;
}

double media_edition(const std::filesystem::path& take) {
  std::error_code absent;
  const auto written = last_write_time(formats::media_list_beside(take), absent);
  return absent ? 0
                : std::chrono::duration<double>(
                      std::chrono::file_clock::to_sys(written).time_since_epoch())
                      .count();
}

}  // namespace sinew::server
