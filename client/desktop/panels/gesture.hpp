#pragma once

#include "client/desktop/session.hpp"
#include "client/desktop/widgets.hpp"

namespace sinew::client {

// A drag that changes the document as it goes, and is undone as one.
class Gesture {
 public:
  void begin() {
    // Another viewer's numbers must not be the same.
    static auto last = static_cast<std::uint32_t>(Clock::now().time_since_epoch().count());
    number_ = ++last == 0 ? ++last : last;
    start_ = as_vec2(ImGui::GetMousePos());
    sent_.clear();
  }
  bool is_on() const { return number_ != 0; }
  Vec2 pixels() const { return as_vec2(ImGui::GetMousePos()) - start_; }

  // Call it for each picture, with the whole change since it began. A mere click changes nothing,
  // unless it `is_meant`.
  void follow(Session& session, v1::Change change, bool is_meant = false) {
    change.set_gesture(number_);
    change.set_rough(ImGui::IsMouseDown(ImGuiMouseButton_Left));
    const std::string bytes = change.SerializeAsString();
    if (bytes != sent_ && (is_meant || !sent_.empty() || pixels().norm() > 2)) {
      sent_ = bytes;
      session.change(change);
    }
    if (!change.rough()) number_ = 0;
  }

 private:
  std::uint32_t number_ = 0;
  Vec2 start_ = Vec2::Zero();
  std::string sent_;
};

// For a widget's width.
inline constexpr float kWholeWidth = -1;

// A drop-down list that is a landmark under its name. It gives what was chosen in this frame.
template <class Words>
std::optional<std::string> pick_from(const char* name, const std::string& shown, const Words& words,
                                     float width) {
  std::optional<std::string> picked;
  ImGui::SetNextItemWidth(width);
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  set_landmark(name, corner + Vec2(20, ImGui::GetFrameHeight() / 2));
  if (!ImGui::BeginCombo((std::string("##") + name).c_str(), shown.c_str(),
                         ImGuiComboFlags_HeightLarge))
    return picked;
  for (const auto& word : words) {
    if (choice(word, word == shown)) picked = word;
  }
  ImGui::EndCombo();
  return picked;
}

// Maps a range of values to one of pixels.
struct Axis {
  double from = 0, to = 1;
  double first_pixel = 0, last_pixel = 1;

  double per_pixel() const { return (to - from) / (last_pixel - first_pixel); }
  float pixel(double value) const {
    return std::clamp(first_pixel + (value - from) / per_pixel(), -1e5, 1e5);
  }
  double value(double pixel) const { return from + (pixel - first_pixel) * per_pixel(); }
  void zoom(double pixel, double clicks) {
    const double fixed = value(pixel);
    from = fixed + (from - fixed) * std::pow(0.8, clicks);
    to = fixed + (to - fixed) * std::pow(0.8, clicks);
  }
  // Round values, at least so many pixels apart.
  std::vector<double> ticks(double pixels, double least_step = 1e-6) const {
    const double rough = std::max(std::abs(pixels * per_pixel()), least_step);
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    constexpr std::array kSteps{1.0, 2.0, 5.0, 10.0};
    const double step = decade * *std::ranges::lower_bound(kSteps, std::min(rough / decade, 10.0));
    std::vector<double> values;
    const double first = std::ceil(from / step);
    for (int i = 0; i < 200 && (first + i) * step <= to; ++i)
      values.push_back((first + i) * step + 0.0);
    return values;
  }
};

}  // namespace sinew::client
