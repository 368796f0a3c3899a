#include "pipeline/edit/read_clip.hpp"

#include <algorithm>

#include "core/animate/carry.hpp"
#include "core/animate/loop.hpp"
#include "core/animate/poses.hpp"
#include "core/animate/sequence.hpp"
#include "core/contact/ground.hpp"
#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "pipeline/offline/reframe.hpp"
#include "sim/performer.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr std::array kLoopNames{"travelling", "in_place"};

animate::ClipCut cut_of(const formats::Entry& clip, const Motion& take) {
  const double last = take.frames.size() - 1.0;
  const double length_s = last / take.rate;
  clip.check_choice({"range", "from"}, false);
  clip.check_choice({"range", "to"}, false);
  clip.check_choice({"speed", "warp"}, false);
  animate::ClipCut cut{clip.number("from", 0, length_s, 0)};
  // The take's length is often given rounded up.
  cut.to_s = clip.number("to", cut.from_s, length_s + 0.1, length_s);
  if (clip.has("range") && clip.needed("range").is_string()) {
    const std::optional<NumberedRange> range = parse_range(clip.text("range"));
    if (!range) clip.fail("range", R"(as a text, a range is as in "10:00:01:00-10:00:05:12")");
    try {
      const FrameRange frames =
          frames_of(*range, take.start, take.rate, take.frames.size(), "its take");
      std::tie(cut.from_s, cut.to_s) =
          std::pair(frames.begin / take.rate, (frames.end - 1) / take.rate);
    } catch (const formats::FileError& error) {
      clip.fail("range", error.what());
    }
  } else if (clip.has("range")) {
    const Vec2 frames =
        clip.range("range", take.start.frame, take.start.frame + last).array() - take.start.frame;
    std::tie(cut.from_s, cut.to_s) = std::pair(frames[0] / take.rate, frames[1] / take.rate);
  }
  cut.speed = clip.track("speed", {1, 0.01, 100}, 1.0);
  if (const auto warp = clip.track("warp", {1, 0, animate::kLongestSequenceS})) {
    if (!warp->curve) clip.fail("warp", "a warp has keys");
    cut.warp = warp->curve;
  }
  cut.mirrored = clip.flag("mirror", false);
  return cut;
}

// The body goes at the belt's speed, so that its feet rest on the floor.
Motion off_its_belt(const ClipSource& source) {
  Motion motion = source.motion;
  set_foot_contacts(contact_body(motion.skeleton), motion, source.belt);
  for (std::size_t f = 0; f < motion.frames.size(); ++f)
    animate::move(motion.frames[f],
                  {.translation = -source.belt * (static_cast<double>(f) / motion.rate)});
  return motion;
}

void order_as_in_role(const ClipSource& source, const Role& role, Motion& motion) {
  motion.morphs = role.motion.morphs;
  for (PoseFrame& frame : motion.frames) {
    const auto props =
        std::exchange(frame.props, std::vector<std::optional<Rigid3>>(role.props.size()));
    for (std::size_t p = 0; p < props.size(); ++p) {
      frame.props[std::ranges::find(role.props, source.props[p].name, &Prop::name) -
                  role.props.begin()] = props[p];
    }
    const auto weights = std::exchange(frame.morphs, std::vector<float>(motion.morphs.size()));
    for (std::size_t m = 0; m < weights.size(); ++m) {
      frame.morphs[std::ranges::find(motion.morphs, source.motion.morphs[m]) -
                   motion.morphs.begin()] = weights[m];
    }
  }
}

void loop_clip(const formats::Entry& clip, CutClip& cut) {
  animate::LoopOptions options{clip.choice("loop", kLoopNames, false)};
  if (clip.has("loop_seconds")) {
    const Vec2 seconds = clip.range("loop_seconds", 0.1, 60);
    std::tie(options.shortest_s, options.longest_s) = std::pair(seconds[0], seconds[1]);
  }
  options.blend_s = std::min(options.blend_s, options.shortest_s / 2);
  options.repeats = clip.count("repeat", 1, animate::kLongestSequenceS / options.shortest_s, 1);
  animate::Loop loop = make_loop(cut.motion, options);
  cut.note.loop_s = Vec2(loop.frames.begin, loop.frames.end) / cut.motion.rate;
  cut.note.loop_mismatch_m = loop.mismatch_m;
  keep_frames(cut.take_frames, loop.frames);
  loop.motion.morphs = std::move(cut.motion.morphs);
  cut.motion = std::move(loop.motion);
}

}  // namespace

Library::TakeName take_name(const formats::Entry& clip) {
  const std::string take = clip.text("take");
  return {lower_case(take) == sim::kPerformerTake
              ? std::filesystem::path(sim::kPerformerTake)
              : formats::path_beside(absolute(clip.context().file.path()), take),
          clip.text("part", ""), clip.flag("clean", false), clip.files("subject"),
          clip.files("prop")};
}

const ClipSource& source_of(const formats::Entry& clip, const Library::Body& body,
                            Library& library) {
  const Library::TakeName name = take_name(clip);
  try {
    return library.take(name, body);
  } catch (const formats::FileError& error) {
    clip.fail("take", error.what());
  }
}

CutClip cut_clip(const formats::Entry& clip, const ClipSource& source, const Role& role,
                 double rate, bool travels) {
  const Motion& take = source.motion;
  const animate::ClipCut trim = cut_of(clip, take);
  const bool leaves_belt =
      clip.flag("travel", travels || clip.has("loop")) && !source.belt.isZero(0);
  CutClip cut{leaves_belt ? animate::cut_clip(off_its_belt(source), trim, rate)
                          : animate::cut_clip(take, trim, rate)};
  ClipNote& note = cut.note;
  note.take_rate = take.rate;
  note.take_s = (take.frames.size() - 1) / note.take_rate;
  note.cut_s = {trim.from_s, std::min(trim.to_s, note.take_s)};
  note.is_as_captured = !leaves_belt && !trim.mirrored && !clip.has("loop");
  if (trim.mirrored) animate::turn_mirrored_props(cut.motion, source.props);
  order_as_in_role(source, role, cut.motion);
  for (const PoseFrame& frame : cut.motion.frames)
    cut.take_frames.push_back(std::min<std::size_t>(frame.stamp.index, take.frames.size() - 1));
  if (clip.has("loop")) {
    loop_clip(clip, cut);
  } else if (clip.has("repeat") || clip.has("loop_seconds")) {
    clip.fail("repeat", "only a clip with `loop` can repeat");
  }
  cut.used = {std::ranges::min(cut.take_frames), std::ranges::max(cut.take_frames) + 1};
  return cut;
}

}  // namespace sinew::pipeline::edits
