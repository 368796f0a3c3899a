#include <fmt/format.h>

#include "core/animate/carry.hpp"
#include "core/animate/poses.hpp"
#include "core/animate/sequence.hpp"
#include "core/body/skeleton_template.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "formats/corrections/corrections.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"
#include "formats/text/words.hpp"
#include "pipeline/edit/read_clip.hpp"
#include "pipeline/edit/script.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/offline/load_motion.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr std::size_t kMostRoles = 50;

class SequenceReader {
 public:
  SequenceReader(const formats::Entry& top, Library& library, Script& script)
      : top_(top),
        library_(library),
        script_(script),
        actions_(top.tables("action", {"name", "start", "seconds", "ease"})),
        clips_(top.tables("clip", {"name", "actor", "take", "part", "clean", "from", "to", "range",
                                   "speed", "warp", "mirror", "loop", "loop_seconds", "repeat",
                                   "blend", "slack", "subject", "prop", "travel"})) {}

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
    script_.rate = top_.number("rate", 1, 1000,
                               source_of(clips_[0], {take_name(clips_[0])}, library_).motion.rate);
    for (std::size_t r = 0; r < actors.size(); ++r) cast(actors[r], r);
    share_scales();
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

  std::vector<formats::Entry> clips_of(std::size_t role) const {
    std::vector<formats::Entry> own;
    std::ranges::copy_if(clips_, std::back_inserter(own), [&](const formats::Entry& clip) {
      return role_index(clip, script_) == role;
    });
    return own;
  }

  bool keys_fingers(std::size_t role) const {
    const auto is_its = [&](const formats::Entry& entry) {
      return role_index(entry, script_) == role;
    };
    const auto turns_finger = [&](const formats::Entry& layer) {
      const std::string joint = lower_case(layer.text("joint"));
      return is_its(layer) && joint.find("hand") != std::string::npos && !joint.ends_with("hand");
    };
    return std::ranges::any_of(top_.tables("hand", {}), is_its) ||
           std::ranges::any_of(top_.tables("layer", {}), turns_finger);
  }

  // That of its first clip. It gets fingers if another clip has them, or if keys need them and no
  // character has any.
  Library::Body body_for(const Role& role, std::size_t index) {
    const std::vector<formats::Entry> own = clips_of(index);
    const auto fingers_of = [&](const formats::Entry& clip) {
      const Skeleton& skeleton = source_of(clip, {take_name(clip)}, library_).motion.skeleton;
      return std::pair(skeleton.size() - without_fingers(skeleton).size(),
                       with_fingers(skeleton).size() > skeleton.size());
    };
    const auto [count, lacks_some] = fingers_of(own[0]);
    const auto has_more = [&, count = count](const formats::Entry& clip) {
      return fingers_of(clip).first > count;
    };
    return {take_name(own[0]), lacks_some && (std::ranges::any_of(own, has_more) ||
                                              (role.character.empty() && keys_fingers(index)))};
  }

  void choose_character(const formats::Entry& actor, Role& role) {
    role.character = actor.text("character", library_.usual_character());
    if (actor.has("character") && is_motion_file(role.character))
      role.character = formats::path_beside(script_.path, role.character);
    if (actor.has("bones")) role.bones = formats::path_beside(script_.path, actor.text("bones"));
    if (std::string given = value_for(library_.given().characters, role.name); !given.empty()) {
      if (formats::real_path(given) != formats::real_path(role.character)) role.bones.clear();
      role.character = std::move(given);
    }
    if (std::string given = value_for(library_.given().bones, role.name); !given.empty())
      role.bones = std::move(given);
    if (role.character.empty()) return;
    role.bone_file = role.bones.empty() ? bones_beside(role.character, script_.path) : role.bones;
    if (role.bones.empty()) role.bones = if_there(role.bone_file);
    script_.inputs.insert(role.bone_file);
    if (is_motion_file(role.character)) script_.inputs.insert(role.character);
  }

  // All but its clips.
  void cast(const formats::Entry& actor, std::size_t index) {
    Role& role = script_.roles[index];
    const std::vector<formats::Entry> own = clips_of(index);
    if (own.empty()) actor.fail("name", "no [[clip]] is this actor's");
    role.tone = actor.number("tone", 0, 1, role.tone);
    role.has_physics = actor.flag("physics", true);
    choose_character(actor, role);
    const Library::Body& body = bodies_.emplace_back(body_for(role, index));
    for (const formats::Entry& clip : own) {
      const ClipSource& source = source_of(clip, body, library_);
      for (const Prop& prop : source.props) {
        if (std::ranges::count(role.props, prop.name, &Prop::name) == 0) role.props.push_back(prop);
      }
      for (const std::string& morph : source.motion.morphs) {
        if (std::ranges::count(role.motion.morphs, morph) == 0) role.motion.morphs.push_back(morph);
      }
    }
    if (role.character.empty()) {
      role.file = std::make_shared<formats::CharacterFile>(formats::character_file_of(
          named_character(source_of(own[0], body, library_).motion.skeleton)));
      return;
    }
    try {
      role.file =
          library_.with_draft(library_.character(role.character, role.bones), role.bone_file);
    } catch (const formats::FileError& error) {
      actor.fail("character", error.what());
    }
    role.scale = library_.scale(body, *role.file);
  }

  // Actors of one take stay in one world, so they all have the mean of their scales.
  void share_scales() {
    std::vector<Role>& roles = script_.roles;
    std::map<std::size_t, std::vector<double>> logs;
    for (std::size_t r = 0; r < roles.size(); ++r) {
      const auto is_partner = [&](std::size_t other) {
        return other == r || (bodies_[other].take.path == bodies_[r].take.path &&
                              bodies_[other].take.part != bodies_[r].take.part &&
                              !roles[other].character.empty() && !roles[r].character.empty());
      };
      std::size_t first = 0;
      while (!is_partner(first)) ++first;
      roles[r].group = first == r ? r : roles[first].group;
      logs[roles[r].group].push_back(std::log(roles[r].scale));
    }
    for (Role& role : roles) role.scale = std::exp(mean(logs[role.group]));
  }

  // What its take brings to the scene, once the clip's frames there are known.
  void note_take(const formats::Entry& clip, const ClipSource& source, const CutClip& cut,
                 double start_s) {
    const Library::TakeName name = take_name(clip);
    script_.inputs.insert({name.path, formats::corrections_beside(name.path)});
    const std::int64_t first = source.motion.start.number(cut.used.begin);
    const std::int64_t end = source.motion.start.number(cut.used.end);
    for (Finding finding : source.findings) {
      const auto count = static_cast<std::int64_t>(finding.frame_count);
      if (count > 0 && (finding.first_frame >= end || finding.first_frame + count <= first))
        continue;
      const std::string frames = count == 0 ? ""
                                            : fmt::format(", frames {} to {}", finding.first_frame,
                                                          finding.first_frame + count - 1);
      finding.text = fmt::format("{}{}: {}", name.path.filename().string(), frames, finding.text);
      finding.frame_count = 0;
      if (std::ranges::count(script_.findings, finding.text, &Finding::text) == 0)
        script_.findings.push_back(std::move(finding));
    }
    for (const auto& [time_s, text] : source.marks) {
      const double frame = std::round(time_s * source.motion.rate);
      if (frame < cut.used.begin || frame >= cut.used.end) continue;
      const auto nearest = std::ranges::min_element(
          cut.take_frames, {}, [&](std::size_t shown) { return std::abs(shown - frame); });
      script_.marks.push_back({start_s + (nearest - cut.take_frames.begin()) / script_.rate, text});
    }
  }

  // Clips' frames move with the motion's.
  static void place(const formats::Entry& actor, Role& role, std::vector<FrameRange>& ranges) {
    Motion& motion = role.motion;
    actor.check_choice({"path", "position"}, false);
    actor.check_choice({"path", "heading"}, false);
    if (actor.has("path")) {
      role.markers = nullptr;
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
    for (PoseFrame& frame : motion.frames) animate::move(frame, wanted * was.inverse());
    role.placed_from_captured = wanted * was.inverse();
  }

  void arrange(const formats::Entry& actor, std::size_t index) {
    Role& role = script_.roles[index];
    const std::vector<formats::Entry> own = clips_of(index);
    std::vector<CutClip> cuts;
    std::vector<FrameRange> ranges;
    for (const formats::Entry& clip : own) {
      const animate::Transition transition{clip.number("blend", 0.02, 60, 0.3),
                                           clip.number("slack", 0, 5, 0.5)};
      clip.attempt("", [&] {
        CutClip& cut = cuts.emplace_back(
            cut_clip(clip, source_of(clip, bodies_[index], library_), role, script_.rate,
                     actor.has("path") || library_.given().leaves_belt));
        const std::size_t length = cut.motion.frames.size();
        FrameRange overlap;
        if (ranges.empty()) {
          role.motion = std::move(cut.motion);
        } else {
          overlap = join(role.motion, std::move(cut.motion), transition);
          ranges.back().end = overlap.end;
        }
        ranges.push_back({overlap.begin, role.motion.frames.size()});
        if (!cut.note.loop_s) keep_frames(cut.take_frames, {length - ranges.back().size(), length});
      });
      ClipNote& note = script_.clips.emplace_back(cuts.back().note);
      note.name = read_name(clip, {}, fmt::format("clip{}", script_.clips.size()));
      note.actor = role.name;
    }
    animate::fill_props(role.motion, role.props);
    const ClipSource& opening = source_of(own[0], bodies_[index], library_);
    if (cuts[0].note.is_as_captured && opening.markers.frame_count > 0) {
      role.markers = &opening.markers;
      role.marker_frames = cuts[0].take_frames;
      role.marker_frames.resize(std::min(ranges[0].end, role.marker_frames.size()));
    }
    place(actor, role, ranges);
    const double start_s = role.start_s = actor.time("start", 0);
    if (start_s < 0 || start_s > animate::kLongestSequenceS)
      actor.fail("start", "an actor starts within the first hour");
    const std::size_t waiting = std::lround(start_s * script_.rate);
    role.motion.frames.insert(role.motion.frames.begin(), waiting,
                              PoseFrame(role.motion.frames[0]));
    role.motion.is_cycle =
        own.size() == 1 && cuts[0].note.loop_s && waiting == 0 && !actor.has("path");
    if (role.markers != nullptr)
      role.marker_frames.insert(role.marker_frames.begin(), waiting, cuts[0].take_frames[0]);
    if (index == 0 && top_.flag("keep_frame_numbers", false)) {
      script_.start = opening.motion.start.after(cuts[0].take_frames[0], opening.motion.rate)
                          .resampled(opening.motion.rate, script_.rate);
    }
    for (std::size_t c = 0; c < own.size(); ++c) {
      const Onset span{(waiting + ranges[c].begin) / script_.rate,
                       std::max(ranges[c].size() - 1.0, 0.0) / script_.rate, Easing::kLinear};
      add_span(own[c], script_.clips[script_.clips.size() - own.size() + c].name, span, true);
      note_take(own[c], source_of(own[c], bodies_[index], library_), cuts[c], span.start_s);
    }
  }

  const formats::Entry& top_;
  Library& library_;
  Script& script_;
  // Those whose start is not yet known.
  std::vector<formats::Entry> actions_;
  std::vector<formats::Entry> clips_;
  // One for each role.
  std::vector<Library::Body> bodies_;
  toml::table no_settings_;
};

}  // namespace

void read_sequences(const formats::Entry& top, Library& library, Script& script) {
  SequenceReader(top, library, script).read();
}

}  // namespace sinew::pipeline::edits
