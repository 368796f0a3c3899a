#pragma once

#include <condition_variable>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "formats/media/media_list.hpp"
#include "server/shoot/take_clock.hpp"

namespace sinew::server {

// The media of one take while they are being recorded, and their list. Any thread may call it.
class Roll {
 public:
  // `cameras` are those that are calibrated, with +Y up.
  Roll(std::filesystem::path take, std::shared_ptr<const TakeClock> clock,
       std::vector<Camera> cameras, std::size_t tracks);

  const std::filesystem::path& take() const { return take_; }
  TakeClock::Reading clock() const { return clock_->read(); }

  // Makes an empty file under that name, or with a number if it is used. These three throw
  // FileError.
  formats::Medium claim(const std::string& name, bool is_video);
  // `steady` leads from the file's time to the steady clock.
  void list(formats::Medium medium, const ClockFit& steady);
  // For a take whose file has got another name.
  void list_beside(const std::filesystem::path& take);

  void note_trouble(const std::string& text);
  void end_track();
  bool is_done() const;
  // Gives the first trouble that there was, if any.
  std::string await(double until_s);

 private:
  std::filesystem::path take_;
  std::shared_ptr<const TakeClock> clock_;
  std::vector<Camera> cameras_;
  // Held while the disk is waited for.
  std::mutex listing_;
  std::vector<formats::Medium> media_;
  mutable std::mutex mutex_;
  std::condition_variable ended_;
  std::size_t open_tracks_;
  std::string trouble_;
};

}  // namespace sinew::server
