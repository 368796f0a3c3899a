#pragma once

#include <filesystem>
#include <functional>

#include "calibration/boards/board.hpp"
#include "core/camera/camera.hpp"

namespace sinew::calibration {

struct BoardFootage {
  TargetTrack track;
  int width = 0;
  int height = 0;
};

struct BoardWatch {
  // Images are searched no oftener than this, as a search takes far longer than a frame.
  double most_rate = 10;
  // How long a live camera is watched.
  double seconds = 30;
  // Called with the share done, on the watching thread. Watching ends if it returns false.
  std::function<bool(double share_done)> go_on = [](double) { return true; };
};

// Follows a board through a camera's source. If its lens has a size, the images must have that.
// Throws FileError.
BoardFootage watch_board(const Camera& camera, const Board& board, const BoardWatch& watch);

bool is_photograph(const std::filesystem::path& path);

// Those in a folder, by name.
std::vector<std::filesystem::path> photographs_in(const std::filesystem::path& folder);

// The same for photographs, which count as a second apart. Throws FileError.
BoardFootage find_board_in(std::span<const std::filesystem::path> photographs, const Board& board,
                           const BoardWatch& watch);

}  // namespace sinew::calibration
