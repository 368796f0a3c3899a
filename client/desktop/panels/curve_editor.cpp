#include "client/desktop/panels/curve_editor.hpp"

#include <fmt/core.h>

#include "core/curves/curve.hpp"

namespace sinew::client {
namespace {

constexpr float kCurveListWidth = 250;
constexpr double kGripPixels = 8;

Vec3 part_colour(const v1::DocumentCurve& curve, int part) {
  return curve.width() == 1 ? kWaitingColour : kAxisColours.at(part % 3);
}

void set_word(Session& session, const std::string& path, const std::string& value) {
  v1::Change change;
  change.mutable_set_value()->set_path(path);
  change.mutable_set_value()->set_value(value);
  session.change(change);
}

double action_now(const Session& session) {
  const v1::Document& document = *session.document();
  return std::cmp_less(session.frame(), document.action_s_size())
             ? document.action_s(session.frame())
             : session.frame() / document.rate();
}

void seek_action(Session& session, double time_s) {
  const v1::Document& document = *session.document();
  session.seek(document.action_s().empty() ? time_s * document.rate()
                                           : std::ranges::lower_bound(document.action_s(), time_s) -
                                                 document.action_s().begin());
}

}  // namespace

void CurveEditor::show_settings(Session& session, const v1::DocumentCurve& curve) {
  if (const auto kind = pick_from("Curve", curve.kind(), kCurveKindNames, 126))
    set_word(session, path_ + ".curve", '"' + *kind + '"');
  ImGui::SameLine();
  if (const auto wrap = pick_from("Wrap", curve.wrap(), kWrapNames, 88))
    set_word(session, path_ + ".wrap", '"' + *wrap + '"');
  ImGui::SameLine();
  if (bool overshoot = curve.overshoot(); ImGui::Checkbox("Overshoot", &overshoot))
    set_word(session, path_ + ".overshoot", overshoot ? "true" : "false");
  ImGui::SameLine(0, 18);
  if (!key_ || *key_ >= curve.keys_size()) {
    show_text("Drag a key, or double-click to add one", kDimColour);
    return;
  }
  v1::Change change;
  v1::SetKey& key = *change.mutable_set_key();
  key.set_path(path_);
  key.set_index(*key_);
  show_text(fmt::format("Key at {:.2f} s", curve.keys(*key_).time_s()), kDimColour);
  ImGui::SameLine();
  key.set_continuity(
      pick_from("Continuity", curve.keys(*key_).continuity(), kContinuityNames, 58).value_or(""));
  ImGui::SameLine();
  key.set_remove(button("Delete key"));
  if (key.remove()) key_.reset();
  if (key.remove() || !key.continuity().empty()) session.change(change);
}

void CurveEditor::fit(const v1::DocumentCurve& curve, const Vec2& corner, const Vec2& size) {
  std::tie(time_.first_pixel, time_.last_pixel) = std::pair(corner.x(), corner.x() + size.x());
  std::tie(value_.first_pixel, value_.last_pixel) = std::pair(corner.y() + size.y(), corner.y());
  if (gesture_.is_on() || curve.samples().empty()) return;
  if (!is_zoomed_) std::tie(time_.from, time_.to) = std::pair(curve.from_s(), curve.to_s());
  auto [least, most] = std::ranges::minmax(curve.samples());
  for (const v1::DocumentKey& key : curve.keys()) {
    for (const float value : key.value())
      std::tie(least, most) = std::pair(std::min(least, value), std::max(most, value));
  }
  const double still_margin = curve.path().ends_with("rotation") ? 45 : 1;
  const double margin = most - least > 1e-3 ? 0.18 * (most - least) : still_margin;
  std::tie(value_.from, value_.to) = std::pair(least - margin, most + margin);
}

void CurveEditor::show_grid(const Session& session) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(im_point({time_.first_pixel, value_.last_pixel}),
                     im_point({time_.last_pixel, value_.first_pixel}), ink(Vec3::Zero(), 0.25), 4);
  const auto upright = [&](double x, ImU32 colour) {
    list.AddLine(im_point({x, value_.first_pixel}), im_point({x, value_.last_pixel}), colour);
  };
  for (const double time_s : time_.ticks(70)) {
    upright(std::round(time_.pixel(time_s)), ink(kTextColour, 0.06));
    list.AddText(nullptr, 12, im_point({time_.pixel(time_s) + 4, value_.first_pixel - 14}),
                 ink(kDimColour), fmt::format("{:g} s", time_s).c_str());
  }
  for (const double value : value_.ticks(26)) {
    const double y = std::round(value_.pixel(value));
    list.AddLine(im_point({time_.first_pixel, y}), im_point({time_.last_pixel, y}),
                 ink(kTextColour, value == 0 ? 0.16 : 0.06));
    list.AddText(nullptr, 12, im_point({time_.first_pixel + 4, y - 13}), ink(kDimColour),
                 fmt::format("{:g}", value).c_str());
  }
  upright(time_.pixel(action_now(session)), ink(kTextColour));
}

void CurveEditor::show_lines(const v1::DocumentCurve& curve) const {
  const int width = std::max<int>(curve.width(), 1);
  const int count = curve.samples_size() / width;
  for (int part = 0; part < width; ++part) {
    std::vector<ImVec2> points;
    for (int i = 0; i < count; ++i)
      points.emplace_back(time_.pixel(std::lerp(curve.from_s(), curve.to_s(), i / (count - 1.0))),
                          value_.pixel(curve.samples(width * i + part)));
    ImGui::GetWindowDrawList()->AddPolyline(points.data(), count, ink(part_colour(curve, part)), 0,
                                            1.7);
  }
}

Vec2 CurveEditor::pixel_of(const v1::DocumentKey& key, int part, int side) const {
  if (side == 0) return {time_.pixel(key.time_s()), value_.pixel(key.value(part))};
  const double reach_s = side < 0 ? -key.in_s() : key.out_s();
  return {time_.pixel(key.time_s() + reach_s),
          value_.pixel(key.value(part) +
                       reach_s * (side < 0 ? key.slope_in(part) : key.slope_out(part)))};
}

std::optional<CurveEditor::Grip> CurveEditor::show_keys(const v1::DocumentCurve& curve) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  std::optional<Grip> under_mouse;
  double nearest = kGripPixels;
  const auto show_grip = [&](const Grip& grip) {
    const v1::DocumentKey& key = curve.keys(grip.key);
    const Vec2 pixel = pixel_of(key, grip.part, grip.side);
    if (grip.side != 0)
      list.AddLine(im_point(pixel_of(key, grip.part, 0)), im_point(pixel), ink(kTextColour, 0.45));
    if (grip.side == 0)
      list.AddCircleFilled(im_point(pixel), 6.5,
                           ink(grip.key == key_ ? kTextColour : Vec3(0.08, 0.09, 0.11)), 4);
    list.AddCircleFilled(im_point(pixel), grip.side == 0 ? 4.8 : 3.2,
                         ink(part_colour(curve, grip.part)), grip.side == 0 ? 4 : 12);
    set_landmark(fmt::format("Key {} {} {}", grip.key, grip.part, grip.side), pixel);
    // Of those at one place, the one that was dragged last is taken.
    const double distance =
        (pixel - as_vec2(ImGui::GetMousePos())).norm() + (grip.part == grip_.part ? 0 : 0.1);
    if (distance < nearest) std::tie(under_mouse, nearest) = std::pair(grip, distance);
  };
  for (int k = 0; k < curve.keys_size(); ++k) {
    const v1::DocumentKey& key = curve.keys(k);
    for (int part = 0; part < key.value_size(); ++part) {
      if (k == key_ && key.in_s() > 0) show_grip({k, part, -1});
      if (k == key_ && key.out_s() > 0) show_grip({k, part, 1});
      show_grip({k, part, 0});
    }
  }
  return under_mouse;
}

v1::SetKey CurveEditor::dragged_key() const {
  const auto& [k, part, side] = grip_;
  const v1::DocumentKey& key = held_.keys(k);
  const Vec2 pixel = pixel_of(key, part, side) + gesture_.pixels();
  const double before_s = k > 0 ? held_.keys(k - 1).time_s() : -1e4;
  const double after_s = k + 1 < held_.keys_size() ? held_.keys(k + 1).time_s() : 1e4;
  v1::SetKey asked;
  asked.set_path(path_);
  asked.set_index(k);
  if (side == 0) {
    // A drag that is nearly upright or level keeps the other of the two.
    if (std::abs(gesture_.pixels().x()) > 3)
      asked.set_time_s(std::min(std::max(time_.value(pixel.x()), before_s + 0.01), after_s - 0.01));
    *asked.mutable_value() = key.value();
    if (std::abs(gesture_.pixels().y()) > 3) asked.set_value(part, value_.value(pixel.y()));
    return asked;
  }
  const double span_s = side < 0 ? key.time_s() - before_s : after_s - key.time_s();
  const double reach =
      std::clamp(side * (time_.value(pixel.x()) - key.time_s()) / span_s, 0.02, 1.0);
  auto slopes = side < 0 ? key.slope_in() : key.slope_out();
  slopes[part] = (value_.value(pixel.y()) - key.value(part)) / (side * reach * span_s);
  if (side < 0 || key.continuity() != "c0") *asked.mutable_slope_in() = slopes;
  if (side > 0 || key.continuity() != "c0") *asked.mutable_slope_out() = slopes;
  if (held_.kind() == "bezier") side < 0 ? asked.set_reach_in(reach) : asked.set_reach_out(reach);
  return asked;
}

void CurveEditor::work(Session& session, const v1::DocumentCurve& curve,
                       const std::optional<Grip>& under_mouse) {
  const ImGuiIO& input = ImGui::GetIO();
  v1::Change change;
  if (ImGui::IsItemHovered() && input.MouseWheel != 0) {
    time_.zoom(input.MousePos.x, input.MouseWheel);
    is_zoomed_ = time_.to - time_.from < curve.to_s() - curve.from_s();
  }
  if (ImGui::IsItemActivated() && under_mouse) {
    grip_ = *under_mouse;
    key_ = grip_.key;
    held_ = curve;
    gesture_.begin();
  }
  if (gesture_.is_on()) {
    *change.mutable_set_key() = dragged_key();
    gesture_.follow(session, change);
  } else if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) {
    change.mutable_set_key()->set_path(path_);
    change.mutable_set_key()->set_time_s(time_.value(input.MousePos.x));
    session.change(change);
    key_.reset();
  } else if (ImGui::IsItemActive()) {
    seek_action(session, time_.value(input.MousePos.x));
  }
}

void CurveEditor::show(Session& session) {
  const auto& curves = session.document()->curves();
  if (curves.empty()) {
    show_wrapped(
        "Nothing has keys yet. Pause, click a bone and drag its rings, or use the menu Add.");
    return;
  }
  if (std::ranges::count(curves, path_, &v1::DocumentCurve::path) == 0) path_ = curves[0].path();
  ImGui::BeginChild("curves", {kCurveListWidth, 0});
  for (const v1::DocumentCurve& curve : curves) {
    if (choice(curve.label(), curve.path() == path_))
      std::tie(path_, key_, is_zoomed_) = std::tuple(curve.path(), std::nullopt, false);
  }
  ImGui::EndChild();
  ImGui::SameLine();
  ImGui::BeginChild("curve", {}, false, ImGuiWindowFlags_NoScrollWithMouse);
  const v1::DocumentCurve& curve = *std::ranges::find(curves, path_, &v1::DocumentCurve::path);
  show_settings(session, curve);
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  const Vec2 size = as_vec2(ImGui::GetContentRegionAvail()).cwiseMax(10);
  fit(curve, corner, size);
  ImGui::PushClipRect(im_point(corner), im_point(corner + size), true);
  show_grid(session);
  show_lines(curve);
  const std::optional<Grip> under_mouse = show_keys(curve);
  ImGui::PopClipRect();
  ImGui::InvisibleButton("plot", im_point(size));
  work(session, curve, under_mouse);
  ImGui::EndChild();
}

}  // namespace sinew::client
