#include "tests/label/show.hpp"

#include <numeric>

#include "formats/marker_sets.hpp"

namespace sinew::test {

Actor dressed_in(std::string_view set, const ActorOptions& build) {
  return make_actor(without_aliases(built_in_marker_set(set)), build);
}

void Show::add(std::string_view set, const ActorOptions& build, std::size_t frames,
               const Vec3& shift, double from_s) {
  Actor actor = dressed_in(set, build);
  Motion motion = perform(actor.skeleton, kShowRate, build.seed);
  std::ranges::rotate(motion.frames, motion.frames.begin() + std::lround(from_s * kShowRate));
  motion.frames.resize(frames);
  for (PoseFrame& frame : motion.frames) frame.pose.root_position += shift;
  add(std::move(actor), motion);
}

void Show::add(Actor actor, const Motion& motion) {
  actor.name = std::string(1, static_cast<char>('A' + actors.size()));
  truths.push_back(record_markers(actor, motion, 0.0015, actors.size() + 1));
  actors.push_back(std::move(actor));
}

void Show::hide(std::size_t actor, std::string_view below_bone, std::size_t first,
                std::size_t end) {
  const auto& [name, skeleton, markers, seated] = actors[actor];
  for (std::size_t m = 0; m < markers.size(); ++m) {
    if (!skeleton.is_below(markers[m].bone, skeleton.index_of(below_bone))) continue;
    for (std::size_t f = first; f < end; ++f) truths[actor].at(f, m).reset();
  }
}

std::size_t Show::marker(std::string_view name) const {
  return std::ranges::find(truths[0].names, name) - truths[0].names.begin();
}

Answer Show::live(Labeller& labeller) {
  Answer answer = truths;
  for (MarkerTake& take : answer) std::ranges::fill(take.samples, std::nullopt);
  notices.clear();
  for (const PointFrame& frame : cloud) {
    const LabelledFrame& named = labeller.process(frame);
    for (std::size_t a = 0; a < named.actors.size(); ++a) {
      std::ranges::copy(named.actors[a].markers, &answer[a].at(frame.stamp.index, 0));
    }
    for (const Notice& notice : labeller.notices()) {
      notices.push_back(notice.kind + " " + notice.subject + (notice.over ? " over" : ""));
    }
  }
  return answer;
}

Answer Show::live() {
  Labeller labeller(actors, kShowRate);
  return live(labeller);
}

Answer Show::offline() const {
  MarkerTake points{.rate = kShowRate, .frame_count = cloud.size()};
  for (const PointFrame& frame : cloud) {
    points.names.resize(std::max(points.names.size(), frame.points.size()));
  }
  for (const PointFrame& frame : cloud) {
    points.samples.insert(points.samples.end(), frame.points.begin(), frame.points.end());
    points.samples.resize(points.samples.size() + points.names.size() - frame.points.size());
  }
  const LabelledTake labelled = label_take(points, actors);
  Answer answer;
  for (std::size_t a = 0; a < actors.size(); ++a) {
    std::vector<std::size_t> columns(actors[a].markers.size());
    std::iota(columns.begin(), columns.end(), labelled.actors[a].first_column);
    answer.push_back(select_markers(labelled.take, columns));
  }
  return answer;
}

LabelTally Show::tally(const Answer& answer, std::size_t first, std::size_t end) const {
  LabelTally tally;
  for (std::size_t a = 0; a < truths.size(); ++a) {
    for (std::size_t f = first; f < std::min(end, truths[a].frame_count); ++f) {
      tally.shown += static_cast<double>(count_seen(truths[a].frame(f)));
      for (std::size_t m = 0; m < truths[a].names.size(); ++m) {
        const Sample& named = answer[a].at(f, m);
        if (!named) continue;
        const auto has_it = [&](const MarkerTake& other) {
          return &other != &truths[a] && std::ranges::count(other.frame(f), named) > 0;
        };
        tally.named += 1;
        if (named == truths[a].at(f, m)) {
          tally.right += 1;
        } else if (std::ranges::any_of(truths, has_it)) {
          tally.traded += 1;
        }
      }
    }
  }
  return tally;
}

}  // namespace sinew::test
