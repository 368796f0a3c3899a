#include "pipeline/live_pipeline.hpp"

#include "core/label/labeller.hpp"
#include "core/reconstruct/reconstructor.hpp"
#include "core/retarget/retargeter.hpp"
#include "pipeline/actor_stages.hpp"

namespace sinew {

struct LivePipeline::Stages {
  explicit Stages(const LiveSetup& setup) : reconstructor(setup.rig) {
    if (!setup.actor) return;
    labeller.emplace(*setup.actor, setup.rate);
    actor.emplace(*setup.actor, setup.rate);
    retargeter.emplace(setup.actor->skeleton, setup.character, setup.rate);
  }

  void take(const CentroidFrame& frame) { take(reconstructor.reconstruct(frame)); }

  void take(const PointFrame& frame) {
    take(labeller.value().process(frame));
    out.strays = labeller->strays();
  }

  void take(const MarkerFrame& frame) {
    out.stamp = frame.stamp;
    out.markers = frame.markers;
    const PoseFrame& posed = actor.value().process(frame);
    if (!actor->found()) {
      out.actor = out.character = std::nullopt;
      return;
    }
    out.actor = posed;
    out.character = retargeter->retarget(posed);
  }

  void take(const PoseFrame& frame) {
    out.stamp = frame.stamp;
    out.character = frame;
  }

  std::optional<Labeller> labeller;
  Reconstructor reconstructor;
  std::optional<ActorStages> actor;
  std::optional<Retargeter> retargeter;
  LiveFrame out;
};

LivePipeline::LivePipeline(const LiveSetup& setup) : stages_(std::make_unique<Stages>(setup)) {}

LivePipeline::~LivePipeline() = default;

const LiveFrame& LivePipeline::process(const InputFrame& input) {
  std::visit([&](const auto& frame) { stages_->take(frame); }, input);
  return stages_->out;
}

double LivePipeline::delay_s() const { return stages_->actor ? LiveSmoother::kDelaySeconds : 0; }

}  // namespace sinew
