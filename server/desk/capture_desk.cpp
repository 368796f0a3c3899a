#include "server/desk/capture_desk.hpp"

#include "core/camera/posed.hpp"
#include "platform/steady_time.hpp"
#include "platform/text.hpp"
#include "server/access/access.hpp"
#include "server/control_desk.hpp"
#include "server/desk/camera_commands.hpp"
#include "server/desk/cast_commands.hpp"
#include "server/desk/day_export.hpp"
#include "server/desk/lens_survey.hpp"
#include "server/desk/procedure_run.hpp"
#include "server/desk/setup_steps.hpp"

namespace sinew::server {
namespace {

constexpr int kNarrowestPreview = 16;

Notice unposed_notice(bool over) {
  return {"rig_unposed", "",
          over ? "the cameras are posed"
               : "the cameras have no poses, so no points are found; calibrate them with a wand",
          over};
}

// A camera may have been tuned since the procedure began.
Rig with_findings(Rig rig, const Rig& found, v1::Procedure::Kind kind) {
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    Camera& camera = rig.cameras[i];
    if (kind == v1::Procedure::KIND_MASKS) {
      camera.masks = found.cameras[i].masks;
    } else {
      camera.lens = found.cameras[i].lens;
      camera.readout_s = found.cameras[i].readout_s;
      camera.camera_from_world = found.cameras[i].camera_from_world;
    }
  }
  rig.up = found.up;
  return rig;
}

}  // namespace

class CaptureDesk::State {
 public:
  State(const Show& show, const std::shared_ptr<CameraBank>& cameras, const Parts& parts)
      : keeper(show, cameras, parts.recorder),
        parts_(parts),
        has_cameras_(cameras != nullptr),
        cast_(keeper, parts.character_changes, parts.memory, parts.board, parts.cast_folder),
        day_(parts.takes, parts.catalog) {
    if (!has_poses(keeper.rig())) parts_.board.post(std::array{unposed_notice(false)});
  }

  void set_status(const proto::StreamStatus& status) {
    const std::scoped_lock lock(mutex_);
    status_ = status;
  }

  v1::Desk describe(const PreviewRequest& previews) const {
    std::unique_lock lock(mutex_);
    const proto::StreamStatus status = status_;
    v1::Desk desk;
    if (procedure_) *desk.mutable_procedure() = procedure_->state();
    lock.unlock();
    desk.set_posed(has_cameras_ && has_poses(keeper.rig()));
    desk.set_rig_file(platform::as_utf8(keeper.rig_file().filename().string()));
    desk.set_can_record(parts_.recorder != nullptr);
    desk.set_recording(status.recording);
    cast_.describe(*desk.mutable_cast());
    for (const std::string& name : parts_.catalog.names())
      desk.mutable_cast()->add_characters(name);
    if (has_cameras_) describe_cameras(keeper, previews, status.notices, desk);
    if (parts_.shoot != nullptr) parts_.shoot->describe(desk);
    if (const auto state = day_.state()) *desk.mutable_day_export() = *state;
    std::optional<bool> has_timecode;
    if (parts_.timecode != nullptr) {
      has_timecode = !parts_.timecode->at(platform::steady_seconds()).is_time_of_day &&
                     std::ranges::count(status.notices, "timecode_lost", &Notice::kind) == 0;
    }
    add_setup_steps(desk, parts_.memory.now(), has_timecode);
    return desk;
  }

  // Gives a warning, or nothing.
  std::string obey(const v1::DeskCommand& command) {
    const std::scoped_lock one_at_a_time(commanding_);
    switch (command.kind_case()) {
      case v1::DeskCommand::kTuneCamera:
        return tune_cameras(keeper, command.tune_camera());
      case v1::DeskCommand::kClearMasks:
        return clear_masks(keeper, command.clear_masks());
      case v1::DeskCommand::kAddMask:
        return add_mask(keeper, command.add_mask());
      case v1::DeskCommand::kRemoveMask:
        return remove_mask(keeper, command.remove_mask());
      case v1::DeskCommand::kStartLens:
        require_no_procedure();
        return start(survey_lenses(keeper.rig(), keeper.cameras(), command.start_lens()));
      case v1::DeskCommand::kStartMasks:
        return start(survey_masks(keeper.rig(), command.start_masks()));
      case v1::DeskCommand::kStartWand:
        return start(survey_wand(keeper.rig(), command.start_wand()));
      case v1::DeskCommand::kStartFloor:
        return start(survey_floor(keeper.rig(), command.start_floor()));
      case v1::DeskCommand::kFinishProcedure:
        procedure().finish();
        break;
      case v1::DeskCommand::kApplyProcedure:
        return apply();
      case v1::DeskCommand::kDiscardProcedure:
        discard();
        break;
      case v1::DeskCommand::kSaveActor:
        return cast_.save_actor(command.save_actor());
      case v1::DeskCommand::kLoadActor:
        cast_.load_actor(command.load_actor().name());
        break;
      case v1::DeskCommand::kRemoveActor:
        cast_.remove_actor(command.remove_actor().name());
        break;
      case v1::DeskCommand::kTrackStrangers:
        cast_.track_strangers(command.track_strangers().on());
        break;
      case v1::DeskCommand::kMakeProp:
        return cast_.make_prop(command.make_prop());
      case v1::DeskCommand::kLoadProp:
        cast_.load_prop(command.load_prop().name());
        break;
      case v1::DeskCommand::kRemoveProp:
        cast_.remove_prop(command.remove_prop().name());
        break;
      case v1::DeskCommand::kExportDay:
        day_.start(command.export_day(), parts_.shoot != nullptr ? parts_.shoot->recording() : "");
        break;
      case v1::DeskCommand::KIND_NOT_SET:
        throw std::invalid_argument("the command is empty");
    }
    return {};
  }

  SetupStore keeper;

 private:
  ProcedureRun& procedure() const {
    if (procedure_) return *procedure_;
    throw HttpError(409, "no procedure has been started");
  }

  void require_no_procedure() const {
    if (procedure_) throw HttpError(409, "another procedure is open; apply or discard it first");
  }

  std::string start(Survey survey) {
    require_no_procedure();
    auto run = std::make_unique<ProcedureRun>(std::move(survey), keeper.cameras());
    const std::scoped_lock lock(mutex_);
    procedure_ = std::move(run);
    return {};
  }

  std::string apply() {
    const Rig found = procedure().found_rig();
    const v1::Procedure::Kind kind = procedure().state().kind();
    const Rig before = keeper.rig();
    const Rig after = with_findings(before, found, kind);
    using enum SetupStore::RigChange;
    std::string warning =
        keeper.change_rig(after, kind == v1::Procedure::KIND_MASKS ? kMasks : kPoses);
    if (!has_poses(before) && has_poses(after)) parts_.board.post(std::array{unposed_notice(true)});
    parts_.memory.change([&](Remembered& all) {
      if (kind == v1::Procedure::KIND_MASKS) all.has_masked = true;
      if (kind == v1::Procedure::KIND_WAND) all.floor_is_due = true;
      if (kind == v1::Procedure::KIND_FLOOR) all.floor_is_due = false;
    });
    discard();
    return warning;
  }

  void discard() {
    procedure().abandon();
    discarded_.reset();
    const std::scoped_lock lock(mutex_);
    discarded_ = std::move(procedure_);
  }

  Parts parts_;
  bool has_cameras_;
  CastCommands cast_;
  DayExporter day_;
  std::mutex commanding_;
  // It may still be solving, and the operator should not wait for that.
  std::unique_ptr<ProcedureRun> discarded_;
  // Guards what follows. Only commands change procedure_, so they read it without this.
  mutable std::mutex mutex_;
  std::unique_ptr<ProcedureRun> procedure_;
  proto::StreamStatus status_;
};

CaptureDesk::CaptureDesk(const Show& show, Input* input, const Parts& parts)
    : state_(std::make_unique<State>(show, input != nullptr ? input->cameras() : nullptr, parts)) {}

CaptureDesk::~CaptureDesk() = default;

void CaptureDesk::attend(std::shared_ptr<LivePerformance> performance) {
  state_->keeper.attend(std::move(performance));
}

Rig CaptureDesk::rig() const { return state_->keeper.rig(); }

void CaptureDesk::set_status(const proto::StreamStatus& status) { state_->set_status(status); }

HttpAnswer CaptureDesk::answer(const HttpRequest& request, const v1::Access& access) {
  if (request.method != "GET") {
    v1::DeskCommand command;
    return answer_command(request, command, [&](v1::Answer& answer) {
      require_right(access, kOperateRight);
      answer.set_warning(platform::as_utf8(state_->obey(command)));
    });
  }
  require_right(access, kOperateRight);
  const auto width = number_in_query(request, "preview", kNarrowestPreview, kWidestPreview);
  const PreviewRequest previews{static_cast<int>(width.value_or(0)),
                                request.query("camera").value_or("")};
  return answer_with(state_->describe(previews), request);
}

}  // namespace sinew::server
