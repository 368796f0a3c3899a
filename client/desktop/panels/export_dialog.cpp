#include "client/desktop/panels/export_dialog.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "client/desktop/panels/gesture.hpp"
#include "client/desktop/widgets.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"

namespace sinew::client {
namespace {

constexpr const char* kExportTitle = "Export what is shown";
constexpr float kExportLabelWidth = 110;
constexpr const char* kOwnRate = "as it is";
constexpr std::array kExportRates{kOwnRate, "23.976", "24", "25", "29.97", "30", "50", "60", "120"};
constexpr std::array kTravelWords{"stays on the hips", "goes on a root bone", "is taken out"};

void export_label(const char* text) {
  ImGui::AlignTextToFramePadding();
  show_text(text, kDimColour);
  ImGui::SameLine(kExportLabelWidth);
}

bool option(const char* text, bool value) {
  ImGui::SetCursorPosX(kExportLabelWidth);
  checkbox(text, value);
  return value;
}

}  // namespace

void ExportDialog::open(const Session& session) {
  const std::filesystem::path source = session.document()->path();
  const std::filesystem::path folder =
      path_.empty() ? source.parent_path() : std::filesystem::path(path_).parent_path();
  std::filesystem::path name = source.stem();
  if (name.extension() == ".edits") name.replace_extension();
  if (session.document()->kind() != "take" && formats::is_marker_output("a" + extension_))
    extension_ = ".fbx";
  path_ = folder / (name.string() + (formats::extension_of(source) == extension_ ? "-out" : "") +
                    extension_);
  opens_ = true;
  replaces_ = false;
}

void ExportDialog::show_format(const v1::Document& document) {
  export_label("File");
  ImGui::SetNextItemWidth(-1);
  if (ImGui::InputText("##export", &path_)) extension_ = formats::extension_of(path_);
  set_landmark("Export path");
  std::vector<std::string> extensions{".fbx", ".glb", ".bvh", ".vrm", ".vrma"};
  if (document.kind() == "take") extensions.insert(extensions.end(), {".c3d", ".trc"});
  export_label("Format");
  if (const auto picked = pick_from("Format", extension_, extensions, -1))
    path_ = std::filesystem::path(path_).replace_extension(extension_ = *picked);
}

void ExportDialog::show_delivery(const Session& session) {
  export_label("Rate");
  if (const auto rate =
          pick_from("Rate", delivery_.fps() == 0 ? kOwnRate : fmt::format("{:g}", delivery_.fps()),
                    kExportRates, -1))
    delivery_.set_fps(*rate == kOwnRate ? 0 : std::stod(*rate));
  export_label("Travel");
  const std::size_t travel = (delivery_.root_motion() ? 1 : 0) + (delivery_.in_place() ? 2 : 0);
  if (const auto word = pick_from("Travel", kTravelWords.at(travel), kTravelWords, -1)) {
    delivery_.set_root_motion(*word == kTravelWords[1]);
    delivery_.set_in_place(*word == kTravelWords[2]);
  }
  const bool holds_cast = extension_ == ".fbx" || extension_ == ".glb";
  const auto& scene = session.feed().scene;
  delivery_.set_at_origin(option("Start at the origin, facing forward", delivery_.at_origin()));
  delivery_.set_climb(travel > 0 && option("Stairs count as travel", delivery_.climb()));
  delivery_.set_events(option("Contacts and marks as events", delivery_.events()));
  delivery_.set_curves((holds_cast || extension_ == ".vrm") &&
                       option("Contacts and marks as curves", delivery_.curves()));
  delivery_.set_together(holds_cast && scene && scene->actors.size() > 1 &&
                         option("All actors in one file", delivery_.together()));
  delivery_.set_no_mesh(extension_ == ".fbx" && option("The skeleton alone", delivery_.no_mesh()));
  delivery_.set_tolerance_mm(
      extension_ != ".bvh" && option("Fewer keys, within 0.5 mm", delivery_.tolerance_mm() > 0)
          ? 0.5
          : 0);
}

v1::Export ExportDialog::order(const std::optional<FrameRange>& marked) const {
  v1::Export asked;
  asked.set_path(path_);
  asked.set_replace(replaces_);
  *asked.mutable_delivery() = delivery_;
  if (marked && only_marked_) {
    asked.set_first_frame(marked->begin);
    asked.set_last_frame(marked->end - 1);
  }
  return asked;
}

void ExportDialog::show(Session& session, const std::optional<FrameRange>& marked) {
  if (std::exchange(opens_, false)) ImGui::OpenPopup(kExportTitle);
  if (!begin_dialog(kExportTitle, 560)) return;
  const bool is_answered = waits_ && !session.is_changing();
  waits_ = waits_ && !is_answered;
  ImGui::BeginDisabled(waits_);
  show_format(*session.document());
  if (!formats::is_marker_output(path_)) show_delivery(session);
  if (marked) {
    only_marked_ = option(fmt::format("Only frames {} to {}", session.numbered(marked->begin),
                                      session.numbered(marked->end - 1.0))
                              .c_str(),
                          only_marked_);
  }
  replaces_ = option("Replace files that are there", replaces_);
  ImGui::Separator();
  if (button(waits_ ? "Writing…" : "Export", kAccentColour, 90)) {
    v1::Change change;
    *change.mutable_export_to() = order(marked);
    session.change(change);
    waits_ = true;
  }
  ImGui::SameLine();
  if (button("Cancel") || (is_answered && !session.document()->exported().empty()))
    ImGui::CloseCurrentPopup();
  ImGui::EndDisabled();
  if (!waits_ && !session.complaint().empty()) show_wrapped(session.complaint(), kWaitingColour);
  ImGui::EndPopup();
}

}  // namespace sinew::client
