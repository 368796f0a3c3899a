#include "pipeline/live_labeller.hpp"

#include <array>
#include <future>

#include "core/scout/live_scout.hpp"
#include "formats/set_layouts.hpp"

namespace sinew {

struct LiveLabeller::State {
  // An errand of the scout's, on a thread of its own.
  struct Job {
    std::future<std::vector<ScoutedActor>> result;
    std::int64_t frames_left = 0;
  };

  State(std::vector<Actor> saved, double rate, bool is_real_time)
      : actors(std::move(saved)),
        revisions(actors.size()),
        labeller(actors, rate),
        real_time(is_real_time) {
    if (actors.empty()) scout.emplace(built_in_set_layouts(), rate);
  }

  void finish_if_due(LiveScout::Lane lane) {
    Job& job = jobs[lane];
    if (!job.result.valid() || --job.frames_left > 0) return;
    if (real_time && job.result.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
      return;
    for (const std::size_t index : scout->finish(lane, job.result.get())) {
      const Actor& actor = scout->person(index).actor;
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

  void start_if_free(LiveScout::Lane lane) {
    if (jobs[lane].result.valid()) return;
    if (std::optional<LiveScout::Errand> errand = scout->next_errand(lane))
      jobs[lane] = {std::async(std::launch::async, std::move(errand->run)), errand->frames};
  }

  std::vector<Actor> actors;
  std::vector<std::uint32_t> revisions;
  StageLabeller labeller;
  bool real_time;
  std::optional<LiveScout> scout;
  std::array<Job, 2> jobs;
  std::vector<Notice> notices;
};

LiveLabeller::LiveLabeller(std::vector<Actor> saved, double rate, bool real_time)
    : state_(std::make_unique<State>(std::move(saved), rate, real_time)) {}

LiveLabeller::~LiveLabeller() = default;

const LabelledFrame& LiveLabeller::process(const PointFrame& frame) {
  State& state = *state_;
  if (!state.scout) return state.labeller.process(frame);
  constexpr std::array kLanes{LiveScout::kQuickLane, LiveScout::kSlowLane};
  for (const LiveScout::Lane lane : kLanes) state.finish_if_due(lane);
  const LabelledFrame& labelled = state.labeller.process(frame);
  state.scout->observe(labelled);
  for (const LiveScout::Lane lane : kLanes) state.start_if_free(lane);
  state.notices = state.scout->take_notices();
  for (const Notice& notice : state.labeller.notices()) state.notices.push_back(notice);
  return labelled;
}

const std::vector<Actor>& LiveLabeller::actors() const { return state_->actors; }

std::uint32_t LiveLabeller::revision(std::size_t actor) const { return state_->revisions[actor]; }

std::string LiveLabeller::marker_set(std::size_t actor) const {
  return state_->scout ? state_->scout->person(actor).marker_set() : "";
}

std::span<const Notice> LiveLabeller::notices() const {
  return state_->scout ? state_->notices : state_->labeller.notices();
}

}  // namespace sinew
