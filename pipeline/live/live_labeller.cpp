#include "pipeline/live/live_labeller.hpp"

#include <array>
#include <future>

#include "core/detect/live_detector.hpp"

namespace sinew::pipeline {

struct LiveLabeller::State {
  // A job of the detector's, on a thread of its own.
  struct Job {
    std::future<std::vector<DetectedSubject>> result;
    std::int64_t frames_left = 0;
  };

  State(std::vector<Actor> saved, double rate, bool is_real_time, bool strangers,
        std::shared_ptr<const BodyModel> model)
      : body(std::move(model)),
        actors(std::move(saved)),
        saved_count(actors.size()),
        revisions(actors.size()),
        labeller(actors, rate),
        real_time(is_real_time) {
    if ((actors.empty() || strangers) && !body->sets.by_place.empty())
      detector.emplace(body->sets.by_place, rate);
  }

  void finish_if_due(LiveDetector::Lane lane) {
    Job& job = jobs[lane];
    if (!job.result.valid() || --job.frames_left > 0) return;
    if (real_time && job.result.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return;
    for (const std::size_t person : detector->finish(lane, job.result.get())) {
      Actor actor = detector->person(person).actor;
      while (std::ranges::count(std::span(actors).first(saved_count), actor.name, &Actor::name) > 0)
        actor.name += '+';
      const std::size_t index = saved_count + person;
      if (index < actors.size()) {
        actors[index] = actor;
        ++revisions[index];
        labeller.replace_actor(index, actor);
      } else {
        actors.push_back(actor);
        revisions.push_back(0);
        labeller.add_actor(actor);
      }
    }
  }

  void start_if_free(LiveDetector::Lane lane) {
    if (jobs[lane].result.valid()) return;
    if (std::optional<LiveDetector::SearchJob> search_job = detector->next_job(lane))
      jobs[lane] = {std::async(std::launch::async, std::move(search_job->run)), search_job->frames};
  }

  // The detector knows only those whom it found.
  const LabelledFrame& for_detector(const LabelledFrame& frame) {
    if (saved_count == 0) return frame;
    of_strangers.stamp = frame.stamp;
    of_strangers.actors.assign(frame.actors.begin() + saved_count, frame.actors.end());
    of_strangers.strays = frame.strays;
    return of_strangers;
  }

  std::shared_ptr<const BodyModel> body;
  // The saved ones first.
  std::vector<Actor> actors;
  std::size_t saved_count;
  LabelledFrame of_strangers;
  std::vector<std::uint32_t> revisions;
  Labeller labeller;
  bool real_time;
  std::optional<LiveDetector> detector;
  std::array<Job, 2> jobs;
  std::vector<Notice> notices;
};

LiveLabeller::LiveLabeller(std::vector<Actor> saved, double rate, bool real_time, bool strangers,
                           std::shared_ptr<const BodyModel> body)
    : state_(
          std::make_unique<State>(std::move(saved), rate, real_time, strangers, std::move(body))) {}

LiveLabeller::~LiveLabeller() = default;

const LabelledFrame& LiveLabeller::process(const PointFrame& frame) {
  State& state = *state_;
  if (!state.detector) return state.labeller.process(frame);
  constexpr std::array kLanes{LiveDetector::kQuickLane, LiveDetector::kSlowLane};
  for (const LiveDetector::Lane lane : kLanes) state.finish_if_due(lane);
  const LabelledFrame& labelled = state.labeller.process(frame);
  state.detector->observe(state.for_detector(labelled));
  for (const LiveDetector::Lane lane : kLanes) state.start_if_free(lane);
  state.notices = state.detector->take_notices();
  for (const Notice& notice : state.labeller.notices()) state.notices.push_back(notice);
  return labelled;
}

const std::vector<Actor>& LiveLabeller::actors() const { return state_->actors; }

std::uint32_t LiveLabeller::revision(std::size_t actor) const { return state_->revisions[actor]; }

std::string LiveLabeller::marker_set(std::size_t actor) const {
  const std::size_t saved = state_->saved_count;
  return actor < saved ? "" : state_->detector->person(actor - saved).marker_set();
}

std::span<const Notice> LiveLabeller::notices() const {
  return state_->detector ? state_->notices : state_->labeller.notices();
}

}  // namespace sinew::pipeline
