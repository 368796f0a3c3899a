#include "core/animate/sequence.hpp"

#include <complex>

#include "core/animate/likeness.hpp"
#include "core/animate/poses.hpp"
#include "core/curves/resample.hpp"
#include "core/retarget/travel.hpp"
#include "core/smooth/motion_filter.hpp"

namespace sinew::inline core::animate {
namespace {

// What leaving a second off a clip costs, against unlikeness in square metres.
constexpr double kTrimCost = 0.02;

void check_length(std::size_t frames, double rate) {
  if (frames > kLongestSequenceS * rate) throw std::invalid_argument("it would last over an hour");
}

// How many frames to leave off the end of the one and the start of the other.
std::pair<std::size_t, std::size_t> meeting_place(const Motion& first, const Motion& second,
                                                  std::size_t blend, double slack_s) {
  TraitsOf ending(first);
  TraitsOf starting(second);
  const auto slack = [&](const Motion& motion) {
    return std::min<std::size_t>(slack_s * motion.rate, (motion.frames.size() - blend) / 2);
  };
  std::pair<std::size_t, std::size_t> best;
  double least = HUGE_VAL;
  for (std::size_t off_end = 0; off_end <= slack(first); ++off_end) {
    for (std::size_t off_start = 0; off_start <= slack(second); ++off_start) {
      double cost = kTrimCost * (off_end + off_start) / first.rate;
      for (const std::size_t i : {blend / 6, blend / 2, blend * 5 / 6})
        cost += (ending[first.frames.size() - off_end - blend + i] - starting[off_start + i])
                    .squaredNorm() /
                3;
      if (cost < least) best = {off_end, off_start};
      least = std::min(least, cost);
    }
  }
  return best;
}

// Each frame's distance along a motion's own way, and the angle of that way to where it faces.
std::pair<std::vector<double>, double> way_of(const std::vector<Rigid3>& travel) {
  std::vector<std::complex<double>> steps;
  std::complex<double> sum;
  for (std::size_t f = 1; f < travel.size(); ++f) {
    const Vec3 step =
        travel[f].rotation.conjugate() * (travel[f].translation - travel[f - 1].translation);
    sum += steps.emplace_back(step.z(), step.x());
  }
  if (std::abs(sum) < 0.1)
    throw std::invalid_argument("only a motion that travels can follow a path");
  std::vector<double> distances{0};
  for (const auto& step : steps)
    distances.push_back(distances.back() + (step * std::conj(sum)).real() / std::abs(sum));
  return {distances, std::arg(sum)};
}

// Wherever the clip passes over frames of its source, by its rate or by its speed.
void filter_skipped_frames(const Motion& source, const std::vector<double>& source_frames,
                           Motion& clip) {
  if (source_frames.size() < 2) return;
  std::optional<MotionFilter> filter;
  for (std::size_t f = 0; f < source_frames.size(); ++f) {
    const std::size_t next = std::max<std::size_t>(f, 1);
    const double stride = std::abs(source_frames[next] - source_frames[next - 1]);
    if (!lowers_rate(stride)) continue;
    if (!filter) filter.emplace(source);
    clip.frames[f].pose = filter->pose_at(source_frames[f], stride);
  }
}

}  // namespace

Motion cut_clip(const Motion& source, const ClipCut& cut, double rate) {
  const double length_s = (source.frames.size() - 1) / source.rate;
  const double to_s = std::min(cut.to_s, length_s) + 1e-7;
  Motion clip{source.skeleton, rate, {}};
  Odometer played(cut.speed);
  std::vector<double> source_frames;
  for (double time_s = 0; true; time_s = clip.frames.size() / rate) {
    const double at_s = cut.from_s + (cut.warp ? cut.warp->at(time_s).x() : played.at(time_s));
    if (cut.warp ? time_s > cut.warp->keys().back().time_s + 1e-7 : at_s > to_s) break;
    if (at_s < cut.from_s - 1e-3 || at_s > to_s + 1e-3)
      throw std::invalid_argument("its timing runs out of the clip");
    check_length(clip.frames.size(), rate);
    clip.frames.push_back(frame_at(source, source_frames.emplace_back(at_s * source.rate)));
    clip.frames.back().stamp.index = std::llround(source_frames.back());
  }
  if (clip.frames.empty()) throw std::invalid_argument("it has no frames");
  filter_skipped_frames(source, source_frames, clip);
  if (cut.mirrored) mirror(clip);
  return clip;
}

FrameRange join(Motion& sequence, Motion next, const Transition& transition) {
  std::vector<PoseFrame>& frames = sequence.frames;
  const std::size_t blend = std::max(1.0, std::round(transition.blend_s * sequence.rate));
  if (blend > std::min(frames.size(), next.frames.size()))
    throw std::invalid_argument("its blend is longer than it, or than what comes before it");
  check_length(frames.size() + next.frames.size() - blend, sequence.rate);
  const auto [off_end, off_start] = meeting_place(sequence, next, blend, transition.slack_s);
  frames.resize(frames.size() - off_end);
  const FrameRange overlap{frames.size() - blend, frames.size()};
  const std::span coming = std::span(next.frames).subspan(off_start);
  const Rigid3 place =
      best_overlay(sequence.skeleton, std::span(frames).last(blend), coming.first(blend));
  for (std::size_t i = 0; i < coming.size(); ++i) {
    move(coming[i], place);
    if (i >= blend) {
      frames.push_back(std::move(coming[i]));
    } else {
      frames[overlap.begin + i] =
          mixed(frames[overlap.begin + i], coming[i], ease((i + 1.0) / (blend + 1)));
    }
  }
  return overlap;
}

Motion lead(const Motion& motion, const Journey& journey) {
  const std::vector<Rigid3> travel = travel_of(motion, 0);
  const auto [distances, crabbing] = way_of(travel);
  Motion led = motion;
  for (std::size_t f = 0; f < travel.size(); ++f) {
    led.frames[f].stamp.index = f;
    const Vec3 onward = journey.path.direction(distances[f]);
    const Quat facing = heading_rotation(std::atan2(onward.x(), onward.z()) - crabbing);
    move(led.frames[f], Rigid3{facing, journey.path.at(distances[f])} * travel[f].inverse());
  }
  if (!journey.speed) return led;
  std::vector<CurveKey> frame_by_distance;
  for (std::size_t f = 0; f < distances.size(); ++f) {
    if (f > 0 && distances[f] < distances[f - 1] + 1e-5)
      throw std::invalid_argument("only a motion that never stops can be given a speed");
    frame_by_distance.push_back({distances[f], {static_cast<double>(f), 0, 0, 0}});
  }
  const Curve frame_of(frame_by_distance, {.kind = CurveKind::kCatmullRom, .may_overshoot = false});
  Motion timed{motion.skeleton, motion.rate, {}};
  Odometer walked(*journey.speed);
  double distance = 0;
  while (distance <= distances.back()) {
    check_length(timed.frames.size(), timed.rate);
    const double frame = frame_of.at(distance).x();
    timed.frames.emplace_back(frame_at(led, frame)).stamp.index = std::llround(frame);
    distance = walked.at(timed.frames.size() / timed.rate);
  }
  return timed;
}

}  // namespace sinew::inline core::animate
