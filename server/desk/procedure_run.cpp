#include "server/desk/procedure_run.hpp"

#include "platform/steady_time.hpp"
#include "platform/text.hpp"
#include "server/desk/desk_messages.hpp"
#include "server/net/http.hpp"

namespace sinew::server {
namespace {

constexpr double kCollectEveryS = 0.1;
// One that is forgotten must not fill the memory: it is solved with what it has.
constexpr double kLongestCollectionS = 300;
constexpr std::size_t kMostCollectedBlobs = 5'000'000;

}  // namespace

ProcedureRun::ProcedureRun(Survey survey, CameraBank& cameras) : survey_(std::move(survey)) {
  state_.set_kind(survey_.kind);
  state_.set_phase(v1::Procedure::PHASE_COLLECTING);
  state_.set_duration_s(survey_.duration_s);
  for (const Camera& camera : survey_.rig.cameras)
    state_.add_cameras()->set_name(platform::as_utf8(camera.name));
  thread_ = std::jthread([this, tape = cameras.start_tape()](const std::stop_token& stop) mutable {
    run(std::move(tape), stop);
  });
}

v1::Procedure ProcedureRun::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void ProcedureRun::publish(const v1::Procedure& figures) {
  const std::scoped_lock lock(mutex_);
  state_ = figures;
}

void ProcedureRun::finish() {
  if (state().phase() != v1::Procedure::PHASE_COLLECTING) {
    throw HttpError(409, "the procedure has stopped collecting already");
  }
  finishing_ = true;
}

Rig ProcedureRun::found_rig() const {
  const std::scoped_lock lock(mutex_);
  if (state_.phase() != v1::Procedure::PHASE_DONE)
    throw HttpError(409, "the procedure has no verdict yet");
  if (!found_) throw HttpError(409, "the result was refused, and cannot be applied");
  return *found_;
}

Footage ProcedureRun::collect(CameraBank::RecordedImages& tape, v1::Procedure& figures,
                              const std::stop_token& stop) {
  std::vector<Mask> masks;
  for (const Camera& camera : survey_.rig.cameras) masks.emplace_back(camera.masks);
  Footage footage(masks.size());
  const double start_s = platform::steady_seconds();
  const double longest_s = survey_.duration_s > 0 ? survey_.duration_s : kLongestCollectionS;
  for (std::size_t blobs = 0; !finishing_ && !stop.stop_requested() &&
                              figures.collected_s() < longest_s && blobs < kMostCollectedBlobs;) {
    platform::sleep_until_steady(platform::steady_seconds() + kCollectEveryS, stop);
    Footage fresh = tape.take();
    for (std::size_t i = 0; i < fresh.size(); ++i) {
      for (Exposure& exposure : fresh[i]) {
        masks[i].remove_covered(exposure.centroids);
        // An empty image takes as much room as a blob.
        blobs += 1 + exposure.centroids.size();
        footage[i].push_back(std::move(exposure));
      }
    }
    figures.set_collected_s(platform::steady_seconds() - start_s);
    if (survey_.follow) survey_.follow(footage, figures);
    publish(figures);
  }
  return footage;
}

void ProcedureRun::run(std::shared_ptr<CameraBank::RecordedImages> tape,
                       const std::stop_token& stop) {
  v1::Procedure figures = state();
  SurveyResult result;
  try {
    const Footage footage = collect(*std::exchange(tape, nullptr), figures, stop);
    if (stop.stop_requested()) {
      // It may hold on to the cameras.
      survey_ = {};
      return;
    }
    figures.set_phase(v1::Procedure::PHASE_SOLVING);
    publish(figures);
    result = survey_.solve(footage, figures, stop);
  } catch (const std::exception& error) {
    result.verdict.refusals.push_back({"failed", "", error.what()});
  }
  figures.set_phase(v1::Procedure::PHASE_DONE);
  figures.set_verdict(result.verdict.word());
  for (const Notice& notice : result.verdict.refusals) fill_notice(notice, *figures.add_refusals());
  for (const Notice& notice : result.verdict.warnings) fill_notice(notice, *figures.add_warnings());
  const std::scoped_lock lock(mutex_);
  state_ = figures;
  if (!result.verdict.refused()) found_ = std::move(result.rig);
}

}  // namespace sinew::server
