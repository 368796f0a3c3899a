#include "client/desktop/desk/camera_tiles.hpp"

#include <epoxy/gl.h>
#include <fmt/core.h>

#include "client/desktop/desk/desk_widgets.hpp"
#include "core/camera/camera_order.hpp"

namespace sinew::client {
namespace {

// Where a camera's image lies on the screen.
struct ImagePlace {
  Vec2 corner;
  Vec2 size;
  double scale = 1;

  // From the corner of the top left pixel.
  ImVec2 at(double x, double y) const { return im_point(corner + scale * Vec2(x, y)); }
};

ImagePlace place_in(const Vec2& corner, const Vec2& size, const v1::DeskCamera& camera) {
  const Vec2 sensor = Vec2(camera.width_px(), camera.height_px()).cwiseMax(1);
  const double scale = size.cwiseMax(1).cwiseQuotient(sensor).minCoeff();
  return {corner + (size - scale * sensor) / 2, scale * sensor, scale};
}

bool is_out(const v1::DeskCamera& camera) {
  return std::ranges::any_of(camera.notices(), [](const v1::Notice& notice) {
    return notice.kind() == "camera_absent" || notice.kind() == "camera_stalled";
  });
}

void draw_coverage(ImDrawList& list, const ImagePlace& place, const v1::ProcedureCamera& sweep) {
  const int columns = sweep.coverage_columns();
  if (columns <= 0 || sweep.coverage_size() < columns) return;
  const Vec2 cell = place.size.cwiseQuotient(
      Eigen::Vector2i(columns, sweep.coverage_size() / columns).cast<double>());
  for (int i = 0; i < sweep.coverage_size(); ++i) {
    const Vec2 from =
        place.corner + cell.cwiseProduct(Eigen::Vector2i(i % columns, i / columns).cast<double>());
    list.AddRectFilled(im_point(from.array().round() + 1), im_point((from + cell).array().round()),
                       sweep.coverage(i) ? ink(kGoodColour, 0.26) : ink(kTextColour, 0.03));
  }
}

void draw_masks(ImDrawList& list, const ImagePlace& place,
                const google::protobuf::RepeatedPtrField<v1::MaskBox>& boxes, const Vec3& colour) {
  // Most are a few pixels wide, and would vanish in a small tile.
  const double margin = 2 / place.scale;
  for (const v1::MaskBox& box : boxes) {
    const ImVec2 from = place.at(box.x_px() - margin, box.y_px() - margin);
    const ImVec2 to =
        place.at(box.x_px() + box.width_px() + margin, box.y_px() + box.height_px() + margin);
    list.AddRectFilled(from, to, ink(colour, 0.3));
    list.AddRect(from, to, ink(colour, 0.9));
  }
}

void draw_blobs(ImDrawList& list, const ImagePlace& place, const v1::DeskCamera& camera) {
  for (const v1::DeskBlob& blob : camera.blobs()) {
    if (blob.masked()) continue;
    const double radius =
        place.scale * std::sqrt(blob.area_px() / kPi) + std::min(1.2 + 4 * place.scale, 4.0);
    list.AddCircle(place.at(blob.x_px() + 0.5, blob.y_px() + 0.5), radius, ink(kAccentColour, 0.9),
                   10);
  }
}

// The name above, and the figures below if they do not fit beside it.
void draw_captions(ImDrawList& list, const Vec2& corner, const Vec2& size,
                   const v1::DeskCamera& camera, const std::string& figures) {
  const double line = ImGui::GetTextLineHeight();
  const std::string name = camera.name() + (camera.is_node() ? " (node)" : "");
  const Vec2 extent = as_vec2(ImGui::CalcTextSize(figures.c_str()));
  const bool fits = ImGui::CalcTextSize(name.c_str()).x + extent.x() + 40 < size.x();
  list.AddRectFilled(im_point(corner), im_point(corner + Vec2(size.x(), line + 8)),
                     IM_COL32(0, 0, 0, 110), 4, ImDrawFlags_RoundCornersTop);
  list.AddCircleFilled(im_point(corner + Vec2(11, 4.5 + line / 2)), 4, ink(health_colour(camera)));
  list.AddText(im_point(corner + Vec2(21, 4)), ink(kTextColour), name.c_str());
  list.AddText(im_point(corner + Vec2(size.x() - extent.x() - 7, fits ? 4 : size.y() - line - 4)),
               ink(kDimColour), figures.c_str());
}

}  // namespace

Vec3 health_colour(const v1::DeskCamera& camera) {
  if (is_out(camera)) return kLostColour;
  return camera.notices().empty() ? kGoodColour : kWaitingColour;
}

std::string camera_figures(const v1::DeskCamera& camera) {
  if (is_out(camera)) return "no signal";
  return fmt::format(
      "{:.0f} Hz · {}", camera.rate(),
      counted(std::ranges::count(camera.blobs(), false, &v1::DeskBlob::masked), "blob"));
}

double covered_share(const v1::ProcedureCamera& camera) {
  return 1.0 * std::ranges::count(camera.coverage(), true) / std::max(1, camera.coverage_size());
}

// An image shrinks by a whole factor, and so comes narrower than was asked.
int preview_width_for(double tile_width) {
  return std::clamp(static_cast<int>(1.3 * tile_width), 64, kWidestPreview);
}

unsigned CameraTiles::texture_of(int camera, const std::shared_ptr<const PreviewPixels>& pixels) {
  Texture& texture = textures_[camera];
  if (std::exchange(texture.pixels, pixels) == pixels) return texture.id;
  if (texture.id == 0) glGenTextures(1, &texture.id);
  GLint bound = 0;
  glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
  glBindTexture(GL_TEXTURE_2D, texture.id);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, pixels->width, pixels->height, 0, GL_RGBA,
               GL_UNSIGNED_BYTE, pixels->rgba.data());
  glBindTexture(GL_TEXTURE_2D, bound);
  return texture.id;
}

std::optional<v1::DeskCommand> CameraTiles::edit_masks(const v1::DeskCamera& camera) {
  constexpr double kLeastDrag = 6;
  const ImagePlace place =
      place_in(as_vec2(ImGui::GetItemRectMin()), as_vec2(ImGui::GetItemRectSize()), camera);
  const auto pixel_at = [&](const ImVec2& point) -> Vec2 {
    return (as_vec2(point) - place.corner).cwiseMax(0).cwiseMin(place.size) / place.scale;
  };
  const Vec2 now = pixel_at(ImGui::GetMousePos());
  v1::DeskCommand command;
  if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) {
    v1::RemoveMask& removal = *command.mutable_remove_mask();
    removal.set_camera(camera.name());
    removal.set_x_px(static_cast<std::uint32_t>(now.x()));
    removal.set_y_px(static_cast<std::uint32_t>(now.y()));
    return command;
  }
  const Vec2 start = pixel_at(ImGui::GetIO().MouseClickedPos[ImGuiMouseButton_Left]);
  const Vec2 from = start.cwiseMin(now);
  const Vec2 size = (now - start).cwiseAbs();
  if (place.scale * size.minCoeff() < kLeastDrag) return std::nullopt;
  if (ImGui::IsItemActive()) {
    ImGui::GetWindowDrawList()->AddRectFilled(place.at(from.x(), from.y()),
                                              place.at(from.x() + size.x(), from.y() + size.y()),
                                              ink(kWaitingColour, 0.35));
  }
  if (!ImGui::IsItemDeactivated()) return std::nullopt;
  command.mutable_add_mask()->set_camera(camera.name());
  v1::MaskBox& box = *command.mutable_add_mask()->mutable_box();
  box.set_x_px(std::lround(from.x()));
  box.set_y_px(std::lround(from.y()));
  box.set_width_px(std::lround(size.x()));
  box.set_height_px(std::lround(size.y()));
  return command;
}

bool CameraTiles::show(const DeskLink::View& view, int camera, const Vec2& size, bool outlined) {
  const v1::DeskCamera& shown = view.desk->cameras(camera);
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos());
  ImGui::PushID(camera);
  const bool pressed = ImGui::InvisibleButton("tile", im_point(size.cwiseMax(1)));
  ImGui::PopID();
  const ImagePlace place = place_in(corner, size, shown);

  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.PushClipRect(im_point(corner), im_point(corner + size), true);
  list.AddRectFilled(im_point(corner), im_point(corner + size), IM_COL32(6, 7, 9, 255), 4);
  if (const auto& pixels = view.previews[camera]) {
    list.AddImageRounded(std::bit_cast<ImTextureID>(std::uintptr_t{texture_of(camera, pixels)}),
                         im_point(place.corner), im_point(place.corner + place.size), {0, 0},
                         {1, 1}, IM_COL32_WHITE, 4);
    set_landmark("image of " + shown.name());
  }
  const v1::Procedure& procedure = view.desk->procedure();
  const v1::ProcedureCamera& found = camera < procedure.cameras_size()
                                         ? procedure.cameras(camera)
                                         : v1::ProcedureCamera::default_instance();
  draw_coverage(list, place, found);
  const bool has_new_masks = found.has_masked_share();
  draw_masks(list, place, has_new_masks ? found.masks() : shown.masks(),
             has_new_masks ? kWaitingColour : kLostColour);
  draw_blobs(list, place, shown);
  const bool sweeps = !found.coverage().empty() && !is_out(shown);
  draw_captions(
      list, corner, size, shown,
      sweeps ? fmt::format("{:.0f}% covered", 100 * covered_share(found)) : camera_figures(shown));
  list.PopClipRect();
  list.AddRect(
      im_point(corner), im_point(corner + size),
      outlined ? ink(kAccentColour) : ink(kTextColour, ImGui::IsItemHovered() ? 0.35 : 0.1), 4);
  return pressed;
}

}  // namespace sinew::client
