#include <fmt/format.h>

#include "core/animate/poses.hpp"
#include "core/animate/sequence.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/words.hpp"
#include "pipeline/edit/script.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "sim/performer.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr std::array kLoopNames{"travelling", "in_place"};
constexpr std::size_t kMostRoles = 50;

class SequenceReader {
 public:
  SequenceReader(const formats::Entry& top, Library& library, Script& script)
      : top_(top),
        library_(library),
        script_(script),
        actions_(top.tables("action", {"name", "start", "seconds", "ease"})),
        clips_(top.tables(
            "clip", {"name", "actor", "take", "part", "clean", "from", "to", "range", "speed",
                     "warp", "mirror", "loop", "loop_seconds", "repeat", "blend", "slack"})) {}

  void read() {
    if (clips_.empty()) top_.fail("", "there is no [[clip]]");
    std::vector<formats::Entry> actors =
        top_.tables("actor", {"name", "character", "bones", "position", "heading", "path", "start",
                              "limp", "tone", "physics"});
    if (actors.size() > kMostRoles)
      top_.fail("actor", "a scene has at most 50 actors; use a [[crowd]]");
    if (actors.empty())
      actors.emplace_back(top_.context(), no_settings_, "", formats::Entry::Keys{});
    for (const formats::Entry& entry : actors) {
      const auto is_taken = [&](const std::string& name) {
        return std::ranges::count(script_.roles, name, &Role::name) > 0;
      };
      script_.roles.push_back({read_name(entry, is_taken, "actor")});
    }
    script_.rate = top_.number("rate", 1, 1000, source_of(clips_[0], take_name(clips_[0])).rate);
    for (std::size_t r = 0; r < actors.size(); ++r) {
      resolve_actions();
      arrange(actors[r], r);
    }
    resolve_actions();
    // What is left names a time that is not there, or goes round in a circle.
    if (!actions_.empty()) actions_[0].time("start");
    for (std::size_t r = 0; r < actors.size(); ++r) {
      if (actors[r].has("limp")) script_.roles[r].limp_s = std::max(0.0, actors[r].time("limp"));
    }
  }

 private:
  void add_span(const formats::Entry& entry, const std::string& name, const Onset& onset,
                bool is_clip) {
    if (!top_.context()
             .spans.emplace(name, formats::NamedSpan{onset, is_clip, entry.path()})
             .second)
      entry.fail("name", "another clip or action is named " + formats::excerpt(name) + " too");
  }

  void resolve_actions() {
    const auto resolve = [&](const formats::Entry& action) {
      if (!action.knows_time("start")) return false;
      add_span(action, read_name(action, {}),
               {action.time("start"), action.number("seconds", 0, 3600, 0.5),
                action.choice("ease", kEasingNames, Easing::kSmooth)},
               false);
      return true;
    };
    while (std::erase_if(actions_, resolve) > 0) {
    }
  }

  Library::TakeName take_name(const formats::Entry& clip) const {
    const std::string take = clip.text("take");
    return {lower_case(take) == sim::kPerformerTake
                ? std::filesystem::path(sim::kPerformerTake)
                : formats::path_beside(absolute(script_.path), take),
            clip.text("part", ""), clip.flag("clean", false)};
  }

  const Motion& source_of(const formats::Entry& clip, const Library::TakeName& skeleton) {
    try {
      return library_.take(take_name(clip), skeleton);
    } catch (const formats::FileError& error) {
      clip.fail("take", error.what());
    }
  }

  static animate::ClipCut cut_of(const formats::Entry& clip, const Motion& take) {
    const double last = take.frames.size() - 1.0;
    const double length_s = last / take.rate;
    clip.check_choice({"range", "from"}, false);
    clip.check_choice({"range", "to"}, false);
    clip.check_choice({"speed", "warp"}, false);
    animate::ClipCut cut{clip.number("from", 0, length_s, 0)};
    // The take's length is often given rounded up.
    cut.to_s = clip.number("to", cut.from_s, length_s + 0.1, length_s);
    if (clip.has("range")) {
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

  Motion motion_of(const formats::Entry& clip, const Motion& take, ClipNote& note) const {
    const animate::ClipCut cut = cut_of(clip, take);
    note.take_rate = take.rate;
    note.take_s = (take.frames.size() - 1) / note.take_rate;
    note.cut_s = {cut.from_s, std::min(cut.to_s, note.take_s)};
    Motion motion = cut_clip(take, cut, script_.rate);
    if (!clip.has("loop")) {
      if (clip.has("repeat") || clip.has("loop_seconds"))
        clip.fail("repeat", "only a clip with `loop` can repeat");
      return motion;
    }
    animate::LoopOptions options{clip.choice("loop", kLoopNames, false)};
    if (clip.has("loop_seconds")) {
      const Vec2 seconds = clip.range("loop_seconds", 0.1, 60);
      std::tie(options.shortest_s, options.longest_s) = std::pair(seconds[0], seconds[1]);
    }
    options.blend_s = std::min(options.blend_s, options.shortest_s / 2);
    options.repeats = clip.count("repeat", 1, animate::kLongestSequenceS / options.shortest_s, 1);
    animate::Loop loop = make_loop(motion, options);
    note.loop_s = Vec2(loop.frames.begin, loop.frames.end) / script_.rate;
    note.loop_mismatch_m = loop.mismatch_m;
    return std::move(loop.motion);
  }

  void retarget_onto(const formats::Entry& actor, const Library::TakeName& skeleton, Role& role) {
    role.character = actor.text("character", library_.usual_character());
    if (actor.has("character") && is_motion_file(role.character))
      role.character = formats::path_beside(script_.path, role.character);
    if (actor.has("bones")) role.bones = formats::path_beside(script_.path, actor.text("bones"));
    role.tone = actor.number("tone", 0, 1, role.tone);
    role.has_physics = actor.flag("physics", true);
    if (role.character.empty()) {
      role.file = std::make_shared<formats::CharacterFile>(
          formats::character_file_of(named_character(role.motion.skeleton)));
      return;
    }
    try {
      role.file = library_.character(role.character, role.bones);
    } catch (const formats::FileError& error) {
      actor.fail("character", error.what());
    }
    role.scale = library_.scale(skeleton, *role.file);
  }

  // Clips' frames move with the motion's.
  static void place(const formats::Entry& actor, Role& role, std::vector<FrameRange>& ranges) {
    Motion& motion = role.motion;
    actor.check_choice({"path", "position"}, false);
    actor.check_choice({"path", "heading"}, false);
    if (actor.has("path")) {
      const animate::Journey journey = read_journey(actor, role.scale);
      if (journey.progress)
        actor.fail("path", "an actor's path takes a `speed`, and no `progress`");
      motion = actor.attempt("path", [&] { return lead(motion, journey); });
      const auto now_at = [&](std::int64_t was) -> std::size_t {
        return std::ranges::lower_bound(motion.frames, was, {},
                                        [](const PoseFrame& frame) { return frame.stamp.index; }) -
               motion.frames.begin();
      };
      for (FrameRange& range : ranges) range = {now_at(range.begin), now_at(range.end)};
      return;
    }
    const Rigid3 was = animate::stance_of(motion.frames[0].pose);
    Rigid3 wanted{
        was.rotation,
        actor.vector("position", formats::kPlace, role.scale * was.translation) / role.scale};
    if (actor.has("heading"))
      wanted.rotation = animate::heading_rotation(radians(actor.number("heading", -720, 720)));
    for (PoseFrame& frame : motion.frames) animate::move(frame.pose, wanted * was.inverse());
  }

  void arrange(const formats::Entry& actor, std::size_t index) {
    Role& role = script_.roles[index];
    std::vector<formats::Entry> own;
    std::ranges::copy_if(clips_, std::back_inserter(own), [&](const formats::Entry& clip) {
      return role_index(clip, script_) == index;
    });
    if (own.empty()) actor.fail("name", "no [[clip]] is this actor's");
    const Library::TakeName skeleton = take_name(own[0]);
    const std::size_t first_note = script_.clips.size();
    std::vector<FrameRange> ranges;
    for (const formats::Entry& clip : own) {
      ClipNote note{read_name(clip, {}, fmt::format("clip{}", script_.clips.size() + 1)),
                    role.name};
      const animate::Transition transition{clip.number("blend", 0.02, 60, 0.3),
                                           clip.number("slack", 0, 5, 0.5)};
      clip.attempt("", [&] {
        Motion motion = motion_of(clip, source_of(clip, skeleton), note);
        FrameRange overlap;
        if (ranges.empty()) {
          role.motion = std::move(motion);
        } else {
          overlap = join(role.motion, std::move(motion), transition);
          ranges.back().end = overlap.end;
        }
        ranges.push_back({overlap.begin, role.motion.frames.size()});
      });
      script_.clips.push_back(note);
    }
    retarget_onto(actor, skeleton, role);
    place(actor, role, ranges);
    const double start_s = role.start_s = actor.time("start", 0);
    if (start_s < 0 || start_s > animate::kLongestSequenceS)
      actor.fail("start", "an actor starts within the first hour");
    const std::size_t waiting = std::lround(start_s * script_.rate);
    role.motion.frames.insert(role.motion.frames.begin(), waiting,
                              PoseFrame(role.motion.frames[0]));
    for (std::size_t c = 0; c < own.size(); ++c) {
      add_span(own[c], script_.clips[first_note + c].name,
               {(waiting + ranges[c].begin) / script_.rate,
                std::max(ranges[c].size() - 1.0, 0.0) / script_.rate, Easing::kLinear},
               true);
    }
  }

  const formats::Entry& top_;
  Library& library_;
  Script& script_;
  // Those whose start is not yet known.
  std::vector<formats::Entry> actions_;
  std::vector<formats::Entry> clips_;
  toml::table no_settings_;
};

}  // namespace

void read_sequences(const formats::Entry& top, Library& library, Script& script) {
  SequenceReader(top, library, script).read();
}

}  // namespace sinew::pipeline::edits
