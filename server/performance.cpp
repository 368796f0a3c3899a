#include "server/performance.hpp"

#include <ctime>

#include "core/camera/posed.hpp"
#include "server/access/access.hpp"
#include "server/baked_clip.hpp"
#include "server/broadcast.hpp"

namespace sinew::server {

LivePerformance::LivePerformance(Show show, const Services& crew)
    : show_(std::move(show)),
      crew_(crew),
      saved_actors_(show_.setup.actors.size()),
      vmc_(show_.vmc),
      outputs_(std::move(show_.outputs)) {
  if (!has_poses(show_.setup.rig)) show_.setup.rig = {};
  pipeline_ = std::make_unique<pipeline::LivePipeline>(show_.setup);
  recast();
}

LivePerformance::LatestFrame LivePerformance::glimpse() const {
  const std::scoped_lock lock(mutex_);
  return {pipeline_->cast(), strays_, standing_, ranges_};
}

void LivePerformance::restart_with(pipeline::LiveSetup setup, const std::function<void()>& commit) {
  if (!has_poses(setup.rig)) setup.rig = {};
  std::unique_lock lock(mutex_);
  setup.casting = show_.setup.casting;
  lock.unlock();
  auto pipeline = std::make_unique<pipeline::LivePipeline>(setup);
  commit();
  lock.lock();
  pipeline->set_character(setup.casting = show_.setup.casting);
  std::swap(pipeline_, pipeline);
  show_.setup = std::move(setup);
  saved_actors_ = show_.setup.actors.size();
  ranges_.clear();
  for (Notice& notice : standing_) {
    notice = {notice.kind, notice.subject, "no longer: " + notice.text, true};
  }
  crew_.board.post(std::exchange(standing_, {}));
  recast();
  // The old stages may wait for a fit as they end.
  lock.unlock();
}

void LivePerformance::tell(std::span<const Notice> notices) {
  for (const Notice& notice : notices) {
    std::erase_if(standing_, [&](const Notice& other) {
      return other.kind == notice.kind && other.subject == notice.subject;
    });
    if (!notice.over) standing_.push_back(notice);
  }
  crew_.board.post(notices);
}

void LivePerformance::recast() {
  crew_.character_changes.set_cast(pipeline_->cast());
  ranges_.resize(pipeline_->cast().size());
  proto::StreamScene scene = scene_of(show_.name, show_.setup, *pipeline_);
  for (proto::StreamScene::Actor& actor : scene.actors) {
    actor.character_file = crew_.catalog.route_of(*actor.character);
  }
  if (show_.baked_clip) scene = show_.baked_clip->scene;
  scene_ = std::make_shared<const proto::StreamScene>(std::move(scene));
  vmc_.set_scene(*scene_);
  const auto cast = std::make_shared<RecordedCast>();
  cast->scene = std::make_shared<Packet>([shown = scene_] { return proto::encode(*shown, true); });
  for (const pipeline::DrivingActor& member : pipeline_->cast())
    cast->actors.push_back(member.actor);
  cast->saved = saved_actors_ > 0 && cast->actors.size() == saved_actors_;
  cast->props = show_.setup.props;
  crew_.outlet.post(kSceneTopic, cast->scene);
  cast_ = cast;
}

// A fault in a stage must not end the take, whose raw frames can be solved again.
const pipeline::LiveFrame* LivePerformance::process(const pipeline::InputFrame& input) {
  constexpr double kPauseAfterFailureS = 0.25;
  if (failed_s_ && platform::steady_seconds() < *failed_s_ + kPauseAfterFailureS) return nullptr;
  try {
    if (auto casting = crew_.character_changes.take_casting()) {
      pipeline_->set_character(show_.setup.casting = std::move(*casting));
    }
    const auto* unposed =
        show_.setup.rig.cameras.empty() ? std::get_if<CentroidFrame>(&input) : nullptr;
    const pipeline::LiveFrame& live = unposed != nullptr
                                          ? pipeline_->process(PointFrame{unposed->stamp})
                                          : pipeline_->process(input);
    if (std::exchange(failed_s_, std::nullopt)) {
      crew_.board.post(std::array{Notice{"stage_failed", "", "the stages run again", true}});
    }
    return &live;
  } catch (const std::exception& error) {
    if (!std::exchange(failed_s_, platform::steady_seconds())) {
      crew_.board.post(std::array{Notice{"stage_failed", "",
                                         std::string("a stage failed (") + error.what() +
                                             ") and starts anew; recording goes on"}});
    }
    show_.setup.actors = cast_->actors;
    pipeline_ = std::make_unique<pipeline::LivePipeline>(show_.setup);
    recast();
    return nullptr;
  }
}

void LivePerformance::work(const pipeline::InputFrame& input, Clock::time_point captured) {
  const std::scoped_lock lock(mutex_);
  input_kind_ = input.index();
  const pipeline::LiveFrame* const live = process(input);
  if (live == nullptr) return;
  strays_.stamp = live->stamp;
  strays_.points = live->strays;
  if (live->recast) recast();
  proto::StreamFrame frame = for_viewers(*live, show_.setup.rate);
  if (show_.baked_clip) {
    proto::StreamFrame finished =
        show_.baked_clip->frame(frame.stamp.index % show_.baked_clip->frames);
    frame.actors = std::move(finished.actors);
    frame.scenery = std::move(finished.scenery);
  }
  vmc_.merge(frame);
  frame.latency_s = std::chrono::duration<double>(Clock::now() - captured).count();
  const double captured_s = std::chrono::duration<double>(captured.time_since_epoch()).count();
  frame.time_of_day_s = time_of_day(captured_s);
  frame.timecode = crew_.timecode.at(captured_s);
  const auto packet = std::make_shared<Packet>(proto::encode(frame));
  crew_.outlet.publish({packet, frame.time_s, frame.stamp.cut});
  if (crew_.recorder != nullptr)
    crew_.recorder->add_frame(frame.stamp.index, cast_, packet->whole());
  tell(live->notices);
  crew_.metrics.count_frame(*live, frame.latency_s);
  if (show_.observer) show_.observer(*live, frame.latency_s);
  for (std::size_t a = saved_actors_; a < ranges_.size(); ++a) {
    if (frame.actors[a].tracked && frame.actors[a].pose)
      ranges_[a].add(cast_->actors[a].skeleton, *frame.actors[a].pose);
  }
  outputs_.publish(scene_, std::move(frame));
}

}  // namespace sinew::server
