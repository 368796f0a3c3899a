#include "cli/cameras/calibrate_words.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "formats/text/words.hpp"

namespace sinew::cli {
namespace {

std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  for (std::string& part : parts) part = std::string(formats::trimmed(part));
  return parts;
}

// In metres.
double typed_length(const std::string& option, const std::string& text, double least_mm,
                    double most_mm) {
  const double value = formats::parse_number(text).value_or(NAN);
  if (value >= least_mm && value <= most_mm) return value / 1000;
  throw CLI::ValidationError(option, fmt::format("{} is not a length from {:g} to {:g} millimetres",
                                                 formats::excerpt(text), least_mm, most_mm));
}

}  // namespace

calibration::Target typed_wand(const std::string& text) {
  std::vector<double> places;
  for (const std::string& part : split_at(text, ',')) {
    places.push_back(typed_length("--wand", part, -5000, 5000));
  }
  std::ranges::sort(places);
  if (!calibration::could_be_wand(places)) {
    throw CLI::ValidationError("--wand",
                               "give where 2 to 8 markers sit along the wand, in millimetres and 5 "
                               "or more apart, as in 0,160,500");
  }
  return calibration::wand_target(places);
}

calibration::Board typed_board(const CalibrateWords& words, bool needs_square) {
  const bool plain = words.charuco.empty();
  const std::string option = plain ? "--chessboard" : "--charuco";
  if (plain == words.chessboard.empty()) {
    throw CLI::ValidationError("describe the board with either --chessboard or --charuco");
  }
  const std::vector<std::string> parts =
      split_at(lower_case(words.chessboard + words.charuco), 'x');
  const auto squares = [&](const std::string& part) {
    const double count = formats::parse_number(part).value_or(0);
    if (parts.size() != 2 || !(count >= 3 && count <= 60) || count != std::floor(count)) {
      throw CLI::ValidationError(option, "give columns and rows from 3 to 60, as in 7x5");
    }
    return static_cast<int>(count) + (plain ? 1 : 0);
  };
  if (needs_square && words.square.empty()) {
    throw CLI::ValidationError("--square", "give the side of a square, in millimetres");
  }
  // A lens comes out the same whatever the board's size.
  const double side = words.square.empty() ? 0.04 : typed_length("--square", words.square, 1, 2000);
  calibration::Board board{squares(parts.front()), squares(parts.back()), side};
  if (!plain) board.dictionary = words.dictionary;
  try {
    calibration::check_board(board);
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError("--dictionary", error.what());
  }
  return board;
}

CalibrateCall typed_poses(const CalibrateWords& words) {
  using enum calibration::LensRefinement;
  CalibrateCall call = words.call;
  call.poses.lenses = words.refine_lenses == "never" ? kNever : kAuto;
  if (words.refine_lenses == "always") call.poses.lenses = kAlways;
  if (!words.wand.empty()) call.target = typed_wand(words.wand);
  if (!words.chessboard.empty() || !words.charuco.empty()) {
    if (call.target) throw CLI::ValidationError("--wand", "give a wand or a board, not both");
    call.board = typed_board(words, true);
    if (!call.board->is_charuco() && call.board->columns == call.board->rows) {
      throw CLI::ValidationError("--chessboard", "a square one looks the same four ways round");
    }
    call.target = calibration::board_target(*call.board);
  }
  return call;
}

CalibrateCall typed_point(const CalibrateWords& words) {
  const std::vector<std::string> parts = split_at(words.distance, ',');
  if (parts.size() != 3 || parts[0] == parts[1]) {
    throw CLI::ValidationError("--distance",
                               "give two cameras and a length, as in left,right,3120");
  }
  CalibrateCall call = typed_poses(words);
  call.target.emplace();
  call.distance_cameras = {parts[0], parts[1]};
  call.poses.distance.length_m = typed_length("--distance", parts[2], 20, 200000);
  return call;
}

CalibrateCall typed_actor(const CalibrateWords& words) {
  if (!words.distance.empty()) return typed_point(words);
  if (words.height.empty()) throw CLI::RequiredError("--distance or --height");
  CalibrateCall call = typed_poses(words);
  call.actor_height_m = typed_length("--height", words.height, 500, 2800);
  return call;
}

CalibrateCall typed_floor(const CalibrateWords& words) {
  CalibrateCall call = words.call;
  call.up = parse_up_axis(words.up);
  if (!words.up.empty() && !call.up) throw CLI::ValidationError("--up", "give an axis, such as +Z");
  if (words.walk) call.walk_height_m = 0.03;
  if (!words.marker_height.empty()) {
    (words.walk ? *call.walk_height_m : call.l_frame.height_m) =
        typed_length("--marker-height", words.marker_height, 0, 500);
  }
  if (!words.arms.empty()) {
    const std::vector<std::string> parts = split_at(words.arms, ',');
    const double first = typed_length("--arms", parts.front(), 30, 3000);
    const double second = typed_length("--arms", parts.back(), 30, 3000);
    if (parts.size() != 2 || std::abs(first - second) < 0.01) {
      throw CLI::ValidationError("--arms", "give two different lengths, as in 400,300");
    }
    call.l_frame.arms_m = {std::max(first, second), std::min(first, second)};
  }
  if (!words.short_arm.empty()) {
    const std::optional<UpAxis> axis = parse_up_axis(words.short_arm);
    if (axis != UpAxis::kPlusX && axis != UpAxis::kMinusX) {
      throw CLI::ValidationError("--short-arm", "give +X or -X");
    }
    call.l_frame.short_arm_plus_x = axis == UpAxis::kPlusX;
  }
  return call;
}

}  // namespace sinew::cli
