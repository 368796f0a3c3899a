#include "core/animate/loop.hpp"

#include "core/animate/likeness.hpp"
#include "core/animate/poses.hpp"
#include "core/animate/replant.hpp"
#include "core/body/skeleton_template.hpp"
#include "core/curves/transform_blend.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core::animate {
namespace {

constexpr double kSearchHz = 30;
// A cycle that turns more is meant to.
constexpr double kMostStraightened = radians(20);

struct Cycle {
  FrameRange frames;
  double cost = HUGE_VAL;
};

Cycle best_cycle(const Motion& clip, const LoopOptions& options, std::size_t blend) {
  TraitsOf traits(clip);
  const std::size_t count = clip.frames.size();
  const std::size_t shortest =
      std::max<std::size_t>(std::ceil(options.shortest_s * clip.rate), blend + 1);
  const std::size_t longest = std::max<std::size_t>(options.longest_s * clip.rate, shortest);
  Cycle best;
  const auto consider = [&](std::size_t begin, std::size_t end) {
    if (begin < blend || end >= count || end < begin + shortest || end > begin + longest) return;
    // Standing still always closes well, and must not win for that alone.
    const double cost = ((traits[begin] - traits[end]).squaredNorm() +
                         (traits[begin - blend] - traits[end - blend]).squaredNorm()) /
                        (0.01 + traits.liveliness(begin));
    if (cost < best.cost) best = {{begin, end}, cost};
  };
  const std::size_t stride = std::max(1.0, clip.rate / kSearchHz);
  for (std::size_t begin = blend; begin + shortest < count; begin += stride) {
    for (std::size_t end = begin + shortest; end <= begin + longest; end += stride)
      consider(begin, end);
  }
  if (best.cost == HUGE_VAL)
    throw std::invalid_argument("the clip is too short for a loop of that length and its blend");
  const FrameRange rough = best.frames;
  for (std::size_t begin = rough.begin - std::min(rough.begin, stride);
       begin <= rough.begin + stride; ++begin) {
    for (std::size_t end = rough.end - std::min(rough.end, stride); end <= rough.end + stride;
         ++end)
      consider(begin, end);
  }
  best.cost = (traits[best.frames.begin] - traits[best.frames.end]).norm();
  return best;
}

// The part of a cycle's move that is made by this frame, at an even pace along an arc.
Rigid3 made_by(std::size_t frame, std::size_t frames, const Rigid3& next_from_this) {
  const double share = static_cast<double>(frame) / frames;
  return combine(std::array<ScaledPlace, 2>{{{}, {next_from_this}}}, std::array{1 - share, share})
      .place;
}

// Takes a cycle's turn out of it bit by bit, and gives the move that is left.
Rigid3 straighten(std::vector<PoseFrame>& cycle, const Rigid3& next_from_this) {
  const Vec3 start = level_part(cycle[0].pose.root_position);
  const Vec3 chord = next_from_this * start - start;
  const Quat along_chord = heading_rotation(heading_of(next_from_this.rotation) / 2);
  for (std::size_t f = 0; f < cycle.size(); ++f) {
    const Rigid3 on_chord{along_chord, start + chord * f / cycle.size() - along_chord * start};
    move(cycle[f], on_chord * made_by(f, cycle.size(), next_from_this).inverse());
  }
  return {.translation = chord};
}

Motion repeated(const Motion& cycle, const Rigid3& next_from_this, int times) {
  Motion motion{cycle.skeleton, cycle.rate, {}};
  Rigid3 place;
  for (int lap = 0; lap < times; ++lap, place = next_from_this * place) {
    for (const PoseFrame& frame : cycle.frames) move(motion.frames.emplace_back(frame), place);
  }
  move(motion.frames.emplace_back(cycle.frames[0]), place);
  return motion;
}

// As on a treadmill: the feet still touch, and nothing holds them.
void keep_in_place(std::vector<PoseFrame>& cycle, const Rigid3& next_from_this) {
  for (std::size_t f = 0; f < cycle.size(); ++f) {
    move(cycle[f], made_by(f, cycle.size(), next_from_this).inverse());
    for (FootContact& foot : cycle[f].feet) foot.hold = FootHold::kNone;
  }
}

}  // namespace

Loop make_loop(const Motion& clip, const LoopOptions& options) {
  const std::size_t blend = std::max(2.0, std::round(options.blend_s * clip.rate));
  const auto [frames, mismatch] = best_cycle(clip, options, blend);
  const std::span all(clip.frames);
  Motion cycle{clip.skeleton, clip.rate, {all.begin() + frames.begin, all.begin() + frames.end}};
  bool travels = true;
  for (std::size_t foot = 0; foot < legs_of(clip.skeleton).size(); ++foot) {
    const auto is_free = [&](const PoseFrame& frame) {
      return frame.feet[foot].hold == FootHold::kNone;
    };
    travels = travels && std::ranges::any_of(cycle.frames, is_free);
  }
  const auto lead_in = all.subspan(frames.begin - blend, blend);
  Rigid3 next_from_this;
  if (travels)
    next_from_this = best_overlay(clip.skeleton, all.subspan(frames.end - blend, blend), lead_in);
  for (std::size_t i = 0; i < blend; ++i) {
    PoseFrame coming = lead_in[i];
    move(coming, next_from_this);
    PoseFrame& frame = cycle.frames[frames.size() - blend + i];
    frame = mixed(frame, coming, ease((i + 1.0) / (blend + 1)));
  }
  const double rotation = std::abs(heading_of(next_from_this.rotation));
  if (rotation > 1e-6 && rotation < kMostStraightened)
    next_from_this = straighten(cycle.frames, next_from_this);

  // The middle one of three has the same neighbours at both ends.
  Motion three = repeated(cycle, next_from_this, 3);
  replant(three);
  keep_frames(three.frames, {frames.size(), 2 * frames.size()});
  for (PoseFrame& frame : three.frames) move(frame, next_from_this.inverse());
  if (options.in_place && travels) keep_in_place(three.frames, std::exchange(next_from_this, {}));
  return {repeated(three, next_from_this, options.repeats), frames, mismatch / std::sqrt(20)};
}

}  // namespace sinew::inline core::animate
