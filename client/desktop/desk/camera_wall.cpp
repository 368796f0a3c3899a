#include "client/desktop/desk/camera_wall.hpp"

namespace sinew::client {
namespace {

constexpr double kTileGap = 6;

struct TileGrid {
  int columns = 1;
  int rows = 1;
  Vec2 tile = Vec2::Zero();
};

// The one with about the largest tiles.
TileGrid grid_for(int count, double aspect, const Vec2& room) {
  TileGrid best;
  for (int columns = 1; columns <= count; ++columns) {
    const int rows = (count + columns - 1) / columns;
    if (columns > 1 && rows == best.rows) continue;
    const double width = std::min((room.x() + kTileGap) / columns - kTileGap,
                                  aspect * ((room.y() + kTileGap) / rows - kTileGap));
    // Rows are easier to read than columns.
    if (width > 0.97 * best.tile.x())
      best = {columns, rows, Vec2(width, width / aspect).array().floor()};
  }
  return best;
}

}  // namespace

void CameraWall::follow_procedure() {
  if (seat_.desk().has_procedure() == was_open_.has_value()) return;
  if (was_open_) {
    seat_.wall_is_open = seat_.wall_is_open && *was_open_;
    was_open_.reset();
  } else {
    was_open_ = std::exchange(seat_.wall_is_open, true);
    shows_one_ = false;
  }
}

bool CameraWall::show(const Vec2& corner, const Vec2& size) {
  follow_procedure();
  if (!seat_.wall_is_open) return false;
  ImGui::SetNextWindowPos(im_point(corner));
  ImGui::SetNextWindowSize(im_point(size));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
  ImGui::PushStyleColor(ImGuiCol_WindowBg, {0.065, 0.072, 0.092, 1});
  ImGui::Begin("camera wall", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleColor();
  ImGui::PopStyleVar(2);
  show_title();
  show_tiles();
  ImGui::End();
  return true;
}

void CameraWall::show_title() {
  constexpr float kButtonWidth = 104;
  std::string hint = shows_one_
                         ? "Drag to mask, right-click to unmask, or click to see all cameras."
                         : "Click a camera to choose it, and again to see it alone. Drag to mask.";
  if (seat_.desk().procedure().kind() == v1::Procedure::KIND_WAND)
    hint = "Green is where the wand has been seen.";
  if (seat_.desk().procedure().kind() == v1::Procedure::KIND_MASKS)
    hint = "Red masks are the rig's, and yellow ones are new.";
  show_clipped(hint,
               ImGui::GetContentRegionAvail().x - kButtonWidth - ImGui::GetStyle().ItemSpacing.x,
               kDimColour);
  ImGui::SameLine();
  if (button("Back to 3D", {}, kButtonWidth)) seat_.wall_is_open = false;
}

void CameraWall::show_tiles() {
  const v1::DeskCamera& chosen = seat_.desk().cameras(seat_.camera);
  const v1::DeskCamera& typical = shows_one_ ? chosen : seat_.desk().cameras(0);
  const int count = shows_one_ ? 1 : seat_.desk().cameras_size();
  const Vec2 room = as_vec2(ImGui::GetContentRegionAvail());
  const TileGrid grid =
      grid_for(count, 1.0 * typical.width_px() / std::max(1U, typical.height_px()), room);
  seat_.link.want_previews(preview_width_for(grid.tile.x()), shows_one_ ? chosen.name() : "");
  const Vec2 step = grid.tile.array() + kTileGap;
  const Vec2 used = step.cwiseProduct(Vec2(grid.columns, grid.rows)).array() - kTileGap;
  const Vec2 first = (as_vec2(ImGui::GetCursorScreenPos()) + (room - used) / 2).array().floor();
  for (int place = 0; place < count; ++place) {
    const int camera = shows_one_ ? seat_.camera : place;
    const Eigen::Vector2i cell(place % grid.columns, place / grid.columns);
    ImGui::SetCursorScreenPos(im_point(first + step.cwiseProduct(cell.cast<double>())));
    const bool pressed =
        seat_.tiles.show(seat_.view, camera, grid.tile, count > 1 && camera == seat_.camera);
    set_landmark("tile of " + seat_.desk().cameras(camera).name());
    if (const auto edit = CameraTiles::edit_masks(seat_.desk().cameras(camera))) {
      seat_.link.send(DeskTopic::kCalibration, *edit);
      continue;
    }
    if (!pressed || std::exchange(seat_.camera, camera) != camera) continue;
    shows_one_ = !shows_one_;
    return;
  }
}

}  // namespace sinew::client
