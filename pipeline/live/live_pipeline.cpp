#include "pipeline/live/live_pipeline.hpp"

#include <chrono>

#include "core/contact/contact_finder.hpp"
#include "core/props/prop_tracker.hpp"
#include "core/reconstruct/reconstructor.hpp"
#include "core/retarget/retargeter.hpp"
#include "pipeline/live/actor_stages.hpp"
#include "pipeline/live/live_labeller.hpp"
#include "pipeline/live/live_springs.hpp"
#include "pipeline/marker_faults.hpp"

namespace sinew::pipeline {
namespace {

// One actor's stages after labelling.
struct PerformerStages {
  std::uint32_t revision = 0;
  std::optional<ActorStages> solving;
  std::optional<Retargeter> retargeter;
  // Hides the step in the character when the actor is fitted anew.
  std::optional<PoseFade> fade;
  LiveSprings springs;
};

bool is_finished_motion(const LiveSetup& setup) {
  return setup.actors.size() == 1 && setup.actors[0].markers.empty();
}

}  // namespace

const std::shared_ptr<const Character>& Casting::character_of(const std::string& actor) const {
  const auto found = own.find(actor);
  return found == own.end() ? common : found->second;
}

class LivePipeline::Stages {
 public:
  explicit Stages(const LiveSetup& setup)
      : rate_(setup.rate),
        casting_(setup.casting),
        performer_(setup.performer),
        effects_(setup.effects),
        reconstructor_(setup.rig, {.rate = setup.rate}),
        known_props_(setup.props),
        props_(setup.props, setup.rate) {
    if (!is_finished_motion(setup))
      labeller_.emplace(setup.actors, rate_, setup.real_time, setup.strangers, setup.body);
    for (const Actor& actor : setup.actors) admit(cast_.size(), actor);
    recast_ = false;
  }

  const LiveFrame& process(const InputFrame& input) {
    out_.notices.clear();
    out_.seconds = {};
    lap_start_ = std::chrono::steady_clock::now();
    std::visit([&](const auto& frame) { take(frame); }, input);
    out_.recast = std::exchange(recast_, false);
    return out_;
  }

  const std::vector<DrivingActor>& cast() const { return cast_; }

  void set_character(Casting casting) {
    casting_ = std::move(casting);
    for (std::size_t i = 0; i < cast_.size(); ++i) {
      if (casting_.character_of(cast_[i].actor.name) == cast_[i].character) continue;
      performers_[i]->fade->cancel();
      out_.performers[i].character.reset();
      fit_character(i);
    }
  }

  double delay_s() const {
    return reconstructor_.delay_s() + (labeller_ ? LiveSmoother::kDelaySeconds : 0);
  }

  double character_scale() const {
    return performers_.empty() || !performers_[0]->retargeter ? 1
                                                              : performers_[0]->retargeter->scale();
  }

 private:
  // A new actor, or a new fit of one who is there.
  void admit(std::size_t index, const Actor& actor) {
    if (index == cast_.size()) {
      cast_.emplace_back();
      out_.performers.emplace_back();
      performers_.push_back(std::make_unique<PerformerStages>());
      performers_.back()->fade.emplace(rate_);
    }
    cast_[index].actor = actor;
    if (!actor.markers.empty()) performers_[index]->solving.emplace(actor, rate_);
    if (const auto& shown = out_.performers[index].character) {
      performers_[index]->fade->start_from(shown->pose);
    }
    fit_character(index);
  }

  void fit_character(std::size_t index) {
    DrivingActor& member = cast_[index];
    member.character = casting_.character_of(member.actor.name);
    if (performer_) {
      performers_[index]->retargeter.emplace(*performer_, *member.character, rate_);
    } else if (labeller_) {
      performers_[index]->retargeter.emplace(member.actor.skeleton, *member.character, rate_);
    }
    if (effects_ && member.character) {
      performers_[index]->springs = {*member.character, effects_->of(member.actor.name), rate_};
    }
    recast_ = true;
  }

  void end_lap(LiveStage stage) {
    const auto now = std::chrono::steady_clock::now();
    out_.seconds[stage] +=
        std::chrono::duration<double>(now - std::exchange(lap_start_, now)).count();
  }

  void hear(std::span<const Notice> notices) {
    out_.notices.insert(out_.notices.end(), notices.begin(), notices.end());
  }

  void take(const CentroidFrame& frame) {
    const PointFrame& points = reconstructor_.reconstruct(frame);
    hear(reconstructor_.notices());
    end_lap(kReconstructing);
    take(points);
  }

  void take(const PointFrame& frame) {
    unclaimed_ = frame;
    props_.claim_sure(frame.stamp, unclaimed_.points);
    const LabelledFrame& labelled = labeller_.value().process(unclaimed_);
    hear(labeller_->notices());
    for (std::size_t i = 0; i < labeller_->actors().size(); ++i) {
      if (i < cast_.size() && performers_[i]->revision == labeller_->revision(i)) continue;
      admit(i, labeller_->actors()[i]);
      performers_[i]->revision = labeller_->revision(i);
    }
    out_.strays = labelled.strays;
    perform(labelled);
  }

  void take(const LabelledFrame& frame) {
    out_.strays = frame.strays;
    props_.claim_sure(frame.stamp, out_.strays);
    perform(frame);
  }

  void take(const PoseFrame& frame) {
    out_.stamp = frame.stamp;
    std::optional<Retargeter>& retargeter = performers_[0]->retargeter;
    show(0, retargeter ? retargeter->retarget(frame) : frame);
  }

  void perform(const LabelledFrame& frame) {
    out_.stamp = frame.stamp;
    props_.claim_rest(out_.strays);
    hear(props_.notices());
    out_.props = props_.frames();
    placed_props_.resize(out_.props.size());
    std::ranges::transform(known_props_, out_.props, placed_props_.begin(), placed_prop);
    end_lap(kLabelling);
    present_.assign(cast_.size(), nullptr);
    for (std::size_t i = 0; i < cast_.size(); ++i) solve(i, frame.actors.at(i));
    retarget();
  }

  void solve(std::size_t index, const MarkerFrame& markers) {
    LiveFrame::Performer& out = out_.performers[index];
    ActorStages& solving = *performers_[index]->solving;
    out.markers = markers.markers;
    const PoseFrame& posed = solving.process(markers, reconstructor_.spare_rays());
    for (const MarkerFault& fault : solving.fault_changes()) {
      out_.notices.push_back(as_notice(fault, cast_[index].actor));
    }
    end_lap(kSolving);
    if (solving.found()) {
      out.actor = posed;
      present_[index] = &performers_[index]->retargeter.value();
    } else if (markers.stamp.cut) {
      out.actor = out.character = std::nullopt;
    } else if (out.character) {
      out.character->tracked = false;
    }
  }

  void retarget() {
    for (std::size_t i = 0; i < cast_.size(); ++i) {
      if (present_[i] == nullptr) continue;
      // All are in the first actor's world, so that nobody moves as another walks in.
      present_[i]->share_world(performers_[0]->retargeter->scale());
      present_[i]->begin(*out_.performers[i].actor);
    }
    scene_.retarget(present_, placed_props_);
    for (std::size_t i = 0; i < cast_.size(); ++i) {
      if (present_[i] == nullptr) continue;
      out_.performers[i].actor->contacts = present_[i]->result().contacts;
      show(i, present_[i]->result());
    }
  }

  void show(std::size_t index, const PoseFrame& posed) {
    PerformerStages& stages = *performers_[index];
    std::optional<PoseFrame>& character = out_.performers[index].character;
    character = posed;
    stages.fade->apply(*character);
    stages.springs.swing(*character);
    end_lap(kRetargeting);
  }

  double rate_;
  Casting casting_;
  std::shared_ptr<const Character> performer_;
  std::optional<Effects> effects_;
  Reconstructor reconstructor_;
  std::vector<Prop> known_props_;
  PropTracker props_;
  std::optional<LiveLabeller> labeller_;
  std::vector<DrivingActor> cast_;
  std::vector<std::unique_ptr<PerformerStages>> performers_;
  bool recast_ = false;
  PointFrame unclaimed_;
  std::vector<PlacedProp> placed_props_;
  SceneRetargeter scene_;
  // By actor; null for one who is not found.
  std::vector<Retargeter*> present_;
  std::chrono::steady_clock::time_point lap_start_;
  LiveFrame out_;
};

LivePipeline::LivePipeline(const LiveSetup& setup) : stages_(std::make_unique<Stages>(setup)) {}

LivePipeline::~LivePipeline() = default;

const LiveFrame& LivePipeline::process(const InputFrame& input) { return stages_->process(input); }

const std::vector<DrivingActor>& LivePipeline::cast() const { return stages_->cast(); }

void LivePipeline::set_character(Casting casting) { stages_->set_character(std::move(casting)); }

double LivePipeline::character_scale() const { return stages_->character_scale(); }

double LivePipeline::delay_s() const { return stages_->delay_s(); }

}  // namespace sinew::pipeline
