#pragma once

#include "client/desktop/desk/desk_context.hpp"

namespace sinew::client {

// The steps that set a volume up, or the one that is under way.
class CalibrationTab {
 public:
  explicit CalibrationTab(DeskContext& seat) : seat_(seat) {}

  void show();

 private:
  void show_lens();
  void show_masks();
  void show_wand();
  void show_floor();
  // From millimetres. Nothing if one is no number, and the operator is told.
  std::optional<std::vector<double>> typed_metres(const TypedText& text);
  void send(const v1::DeskCommand& command) { seat_.link.send(DeskTopic::kCalibration, command); }

  DeskContext& seat_;
  TypedText board_{};
  bool is_charuco_ = false;
  bool is_fisheye_ = false;
  bool adds_masks_ = false;
  TypedText wand_{};
  bool walks_ = false;
  TypedText arms_{};
  TypedText marker_height_{};
};

}  // namespace sinew::client
