#include "core/reconstruct/bumps/bump_guard.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

// Against the usual agreement. A camera that faces the others may well agree only half as much.
constexpr double kLeftOutBelow = 0.3;
constexpr double kTakenBackAbove = 0.5;
constexpr double kSuspectBelow = 0.7;
constexpr double kLeastBiasPx = 0.1;
// A pose that moves the image by less is not worth a change.
constexpr double kLeastMovePx = 0.25;
// In seconds.
constexpr double kPatienceS = 0.1;
constexpr double kProofS = 0.25;
constexpr double kWaitForVotesS = 1.2;
constexpr double kTrialS = 2;
constexpr double kRestS = 4;
constexpr double kRefiningS = 5;
constexpr double kLeastProofFrames = 12;

}  // namespace

void BumpGuard::start_over() {
  mender_.reset();
  is_refining_ = false;
  frames_disagreeing_ = 0;
}

void BumpGuard::suspect(const Frame& frame, const View& view) {
  mender_.emplace(view);
  suspect_since_ = frame.time;
  mend_until_ = frame.time + kTrialS * rate_;
}

void BumpGuard::judge(const Frame& frame, View& view, const CameraWatch& watch) {
  if (!watch.has_evidence(camera_) || watch.usual_agreement() == 0) return;
  const double standing = watch.agreement(camera_) / watch.usual_agreement();
  const bool is_biased =
      frame.has_worst_bias && watch.bias_px(camera_) > std::max(kLeastBiasPx, 0.8 * frame.noise_px);
  const bool is_suspect = standing < kSuspectBelow || is_biased;
  if (!is_suspect && watch.last_agreement(camera_) > kSuspectBelow * watch.usual_agreement()) {
    agreed_time_ = frame.time;
  }
  if (view.left_out) {
    if (standing < kTakenBackAbove) return;
    view.left_out = false;
    start_over();
    return;
  }
  if (!frame.can_be_judged) return;
  frames_disagreeing_ = standing < kLeftOutBelow ? frames_disagreeing_ + 1 : 0;
  if (frames_disagreeing_ > kPatienceS * rate_) {
    view.left_out = true;
    left_out_since_ = frame.time;
    if (is_refining_) start_over();
  } else if (is_suspect && !mender_ && frame.time >= rest_until_.value_or(frame.time)) {
    suspect(frame, view);
  } else if (is_refining_ && standing < kTakenBackAbove &&
             frame.time > moves_.back().mended_time + kProofS * rate_) {
    start_over();
  }
}

bool BumpGuard::is_better(const Frame& frame, const CameraWatch& watch) const {
  constexpr double kLeastAgreeing = 12;
  // Almost any pose fits a few points for a moment, and one that follows a walk fits for longer.
  constexpr double kManyPoints = 60;
  const CameraReposer::Evidence& evidence = mender_->evidence();
  const double proof_s = (evidence.agreeing < kManyPoints ? 3 : 1) * kProofS;
  return evidence.frames > std::max(proof_s * rate_, kLeastProofFrames) &&
         (frame.was_in_step || frame.time > suspect_since_ + kWaitForVotesS * rate_) &&
         evidence.agreeing > kLeastAgreeing &&
         evidence.agreeing > kTakenBackAbove * watch.usual_agreement() * evidence.possible &&
         evidence.closeness > std::max(1.4 * evidence.old_closeness, 0.5 * evidence.agreeing);
}

BumpGuard::Correction BumpGuard::adopt(const Frame& frame, View& view) {
  const CameraReposer::Evidence& evidence = mender_->evidence();
  const double lateness = mender_->fix().lateness;
  const bool is_late = std::abs(lateness) > (frame.is_free_running ? 0.15 : 0.6);
  const double least_px = std::max(kLeastMovePx, 3 * frame.noise_px);
  const Correction cure{evidence.moved_px > least_px * evidence.agreeing, is_late ? lateness : 0};
  if (!cure.moved) {
    if (is_late) start_over();
    return cure;
  }
  moves_.push_back({camera_, agreed_time_, frame.time, view.camera_from_world()});
  mender_->commit(cure.lateness);
  is_refining_ = true;
  mend_until_ = frame.time + kRefiningS * rate_;
  frames_disagreeing_ = 0;
  view.left_out = false;
  return cure;
}

BumpGuard::Correction BumpGuard::step(const Frame& frame, View& view, const CameraWatch& watch) {
  judge(frame, view, watch);
  if (view.left_out && !mender_) suspect(frame, view);
  if (!mender_) return {};
  mender_->step(view, frame.points, frame.noise_px, frame.tolerance_px);
  const Correction cure = !is_refining_ && frame.can_be_judged && is_better(frame, watch)
                              ? adopt(frame, view)
                              : Correction{};
  if (is_refining_) {
    view.set_pose(moves_.back().camera_from_world = mender_->fix().camera_from_world);
  }
  if (!view.left_out && frame.time > mend_until_) {
    if (!is_refining_) rest_until_ = frame.time + kRestS * rate_;
    start_over();
  }
  return cure;
}

}  // namespace sinew::inline core
