#include "server/media/roll.hpp"

#include <algorithm>
#include <utility>

#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "platform/files.hpp"
#include "platform/steady_time.hpp"

namespace sinew::server {

Roll::Roll(std::filesystem::path take, std::shared_ptr<const TakeClock> clock,
           std::vector<Camera> cameras, std::size_t tracks)
    : take_(std::move(take)),
      clock_(std::move(clock)),
      cameras_(std::move(cameras)),
      open_tracks_(tracks) {}

formats::Medium Roll::claim(const std::string& name, bool is_video) {
  const std::scoped_lock lock(listing_);
  for (std::size_t number = 1; media_.size() < formats::kMostMedia; ++number) {
    formats::Medium medium{formats::as_file_name(name) +
                           (number > 1 ? "-" + std::to_string(number) : "")};
    if (std::ranges::count(media_, medium.name, &formats::Medium::name) > 0) continue;
    medium.file = formats::medium_beside(take_, medium.name, is_video);
    const std::error_code error =
        platform::create_new_file(medium.file, std::filesystem::perms{0666});
    if (error == std::errc::file_exists) continue;
    if (error) throw formats::FileError(medium.file, "cannot be made: " + error.message());
    if (const auto camera = std::ranges::find(cameras_, name, &Camera::name);
        is_video && camera != cameras_.end())
      medium.camera = *camera;
    return medium;
  }
  throw formats::FileError(take_, "it has too many media");
}

void Roll::list(formats::Medium medium, const ClockFit& steady) {
  const ClockFit own = clock().steady;
  medium.start_s = own.inverse_at(steady.at(0));
  medium.pace = steady.pace() / own.pace();
  std::ignore = platform::sync_to_disk(medium.file);
  const std::scoped_lock lock(listing_);
  const auto listed = std::ranges::find(media_, medium.name, &formats::Medium::name);
  (listed != media_.end() ? *listed : media_.emplace_back()) = std::move(medium);
  formats::write_media_list(take_, media_);
}

void Roll::list_beside(const std::filesystem::path& take) {
  const std::scoped_lock lock(listing_);
  if (!media_.empty()) formats::write_media_list(take, media_);
}

void Roll::note_trouble(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (trouble_.empty()) trouble_ = text;
}

void Roll::end_track() {
  const std::scoped_lock lock(mutex_);
  --open_tracks_;
  ended_.notify_all();
}

bool Roll::is_done() const {
  const std::scoped_lock lock(mutex_);
  return open_tracks_ == 0;
}

std::string Roll::await(double until_s) {
  std::unique_lock lock(mutex_);
  if (ended_.wait_until(lock, platform::steady_time(until_s), [&] { return open_tracks_ == 0; }))
    return trouble_;
  return "its sound or video is still being written";
}

}  // namespace sinew::server
