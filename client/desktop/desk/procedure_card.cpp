#include "client/desktop/desk/procedure_card.hpp"

#include <fmt/core.h>

namespace sinew::client {
namespace {

using v1::Procedure;

const char* procedure_title(const Procedure& procedure) {
  if (procedure.kind() == Procedure::KIND_MASKS) return "Masks";
  if (procedure.kind() == Procedure::KIND_LENS) return "Lens";
  return procedure.kind() == Procedure::KIND_WAND ? "Wand" : "Floor";
}

const char* procedure_advice(const Procedure& procedure) {
  if (procedure.kind() == Procedure::KIND_MASKS) return "Keep the volume empty.";
  if (procedure.kind() == Procedure::KIND_LENS)
    return "Move the board slowly through the whole image, near and far, and tilt it every way.";
  if (procedure.kind() == Procedure::KIND_WAND) {
    return "Sweep for about a minute through all the space that will be used: high and low, near "
           "and far, turning the wand as you go.";
  }
  return procedure.duration_s() > 0 ? "Leave the L-frame still."
                                    : "Walk a loop 2 m wide or more, for about half a minute.";
}

void show_bar(double share, const Vec3& colour, float width, float height) {
  const Vec2 corner = as_vec2(ImGui::GetCursorScreenPos()) + Vec2(0, (height - 6) / 2);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(im_point(corner), im_point(corner + Vec2(width, 6)), ink(kTextColour, 0.1), 3);
  if (share > 0)
    list.AddRectFilled(im_point(corner),
                       im_point(corner + Vec2(std::max(6.0, std::min(share, 1.0) * width), 6)),
                       ink(colour), 3);
  ImGui::Dummy({width, height});
}

std::string found_for(const v1::ProcedureCamera& camera) {
  if (camera.has_masked_share())
    return fmt::format("{} · {:.2f}%", counted(camera.masks_size(), "mask"),
                       100 * camera.masked_share());
  if (camera.has_focal_px())
    return fmt::format("f {:.0f} px, {:.2f} px off", camera.focal_px(), camera.median_error_px());
  if (camera.has_height_m()) return fmt::format("{:.3f} m high", camera.height_m());
  if (camera.has_uncertainty_m())
    return fmt::format("{:.2f} px ±{:.2f} mm", camera.median_error_px(),
                       1000 * camera.uncertainty_m());
  return camera.coverage().empty() ? "" : counted(camera.views(), "view");
}

void show_found_cameras(const Procedure& procedure) {
  constexpr float kNameWidth = 72;
  constexpr float kFigureWidth = 140;
  // Under this, the verdict is doubtful.
  constexpr double kEnoughCoverage = 0.12;
  const auto has_figures = [](const auto& camera) { return !found_for(camera).empty(); };
  if (std::ranges::none_of(procedure.cameras(), has_figures)) return;
  show_heading(procedure.kind() == Procedure::KIND_WAND ? "Cameras, and their coverage"
                                                        : "Cameras");
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  for (const v1::ProcedureCamera& camera : procedure.cameras()) {
    const bool sweeps = !camera.coverage().empty();
    show_clipped(camera.name(),
                 sweeps ? kNameWidth : ImGui::GetContentRegionAvail().x - kFigureWidth);
    ImGui::SameLine();
    if (sweeps) {
      const double share = covered_share(camera);
      show_bar(share, share < kEnoughCoverage ? kWaitingColour : kGoodColour,
               ImGui::GetContentRegionAvail().x - kFigureWidth, ImGui::GetTextLineHeight());
      ImGui::SameLine();
    }
    show_row("", found_for(camera), kDimColour);
  }
  ImGui::PopStyleVar();
}

void show_finding(const v1::Notice& notice, const Vec3& colour) {
  const bool names_camera = notice.subject().empty() || notice.text().starts_with("camera ");
  show_callout(notice.kind(),
               as_sentence(names_camera ? notice.text()
                                        : "camera " + notice.subject() + ": " + notice.text()),
               colour);
}

void show_verdict(const Procedure& procedure) {
  for (const v1::Notice& notice : procedure.refusals()) show_finding(notice, kLostColour);
  for (const v1::Notice& notice : procedure.warnings()) show_finding(notice, kWaitingColour);
  if (procedure.has_median_error_px()) {
    show_row("Median error", fmt::format("{:.2f} px", procedure.median_error_px()));
    show_tip("On samples that had no part in the fit");
  }
  for (const v1::MeasuredLength& length : procedure.lengths()) {
    const std::string stated =
        length.stated_m() > 0 ? fmt::format(" for {:g}", 1000 * length.stated_m()) : "";
    std::string name = as_sentence(length.name());
    if (!name.empty()) name.pop_back();
    show_row(name, fmt::format("{:.2f} mm{}", 1000 * length.measured_m(), stated));
  }
  const bool checks_scale = procedure.kind() == Procedure::KIND_FLOOR &&
                            !procedure.lengths().empty() && procedure.lengths(0).stated_m() > 0;
  if (procedure.phase() == Procedure::PHASE_DONE && procedure.refusals().empty() &&
      procedure.kind() != Procedure::KIND_MASKS && procedure.kind() != Procedure::KIND_LENS &&
      !checks_scale)
    show_wrapped("The scale rests on the wand alone. An L-frame with given arms checks it.");
}

void show_phase(const Procedure& procedure) {
  const char* title = procedure_title(procedure);
  if (procedure.phase() == Procedure::PHASE_DONE) {
    const std::string& word = procedure.verdict();
    const Vec3& passed = word == "good" ? kGoodColour : kWaitingColour;
    const char* meaning = word == "refused" ? "Mend what is named below, and try again."
                                            : "Nothing changes until you apply it.";
    show_callout("verdict " + word, fmt::format("{}: {}\n{}", title, word, meaning),
                 word == "refused" ? kLostColour : passed);
  } else if (procedure.phase() == Procedure::PHASE_SOLVING) {
    show_callout("solving",
                 fmt::format("{}: solving{}\nCapture goes on meanwhile.", title,
                             std::string(1 + static_cast<int>(2 * ImGui::GetTime()) % 3, '.')),
                 kAccentColour);
  } else {
    show_callout("collecting",
                 fmt::format("{}: {:.0f} s\n{}", title, procedure.collected_s(),
                             procedure_advice(procedure)),
                 kAccentColour);
    if (procedure.duration_s() > 0)
      show_bar(procedure.collected_s() / procedure.duration_s(), kAccentColour,
               ImGui::GetContentRegionAvail().x, 10);
  }
}

void show_procedure_buttons(DeskContext& seat) {
  const Procedure& procedure = seat.desk().procedure();
  const float width = half_row();
  v1::DeskCommand command;
  ImGui::BeginDisabled(seat.view.busy);
  // Both keep their places, so that a double click cannot discard a sweep.
  if (procedure.phase() == Procedure::PHASE_COLLECTING && procedure.duration_s() == 0) {
    if (button("Finish and solve", kAccentColour, width)) command.mutable_finish_procedure();
  } else {
    ImGui::BeginDisabled(procedure.phase() != Procedure::PHASE_DONE ||
                         !procedure.refusals().empty());
    if (button("Apply to rig", kAccentColour, width)) command.mutable_apply_procedure();
    ImGui::EndDisabled();
  }
  ImGui::SameLine();
  if (button("Discard", {}, width)) command.mutable_discard_procedure();
  ImGui::EndDisabled();
  if (command.kind_case() != v1::DeskCommand::KIND_NOT_SET)
    seat.link.send(DeskTopic::kCalibration, command);
}

}  // namespace

void show_procedure(DeskContext& seat) {
  const Procedure& procedure = seat.desk().procedure();
  show_phase(procedure);
  show_procedure_buttons(seat);
  show_verdict(procedure);
  show_found_cameras(procedure);
}

}  // namespace sinew::client
