#pragma once

#include <future>

#include "calibration/boards/board_finder.hpp"
#include "core/camera/centroids.hpp"

namespace sinew::calibration {

// Searches one image at a time beside the thread that grabs, which a live camera must not wait for.
class BoardSearch {
 public:
  explicit BoardSearch(const Board& board) : finder_(board), reversible_(!board.is_charuco()) {}

  bool is_busy() const {
    return job_.valid() && job_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  }
  void start(double time_s, const vision::ImageView& image);
  // Only while it is not busy.
  const std::vector<TargetView>& views() const { return track_.views; }
  TargetTrack finish();

 private:
  BoardFinder finder_;
  bool reversible_;
  std::vector<Exposure> searched_;
  std::vector<std::uint8_t> pixels_;
  TargetTrack track_;
  // Last, so that it ends before what it uses.
  std::future<void> job_;
};

}  // namespace sinew::calibration
