#pragma once

#include "core/animate/layers.hpp"
#include "core/animate/scene_layout.hpp"
#include "core/physics/effects.hpp"
#include "formats/edits/entry.hpp"
#include "formats/media/media_list.hpp"
#include "pipeline/edit/library.hpp"

namespace sinew::pipeline::edits {

inline constexpr std::int64_t kEditsVersion = 1;

// A copy of an actor's whole motion.
struct Extra {
  Rigid3 place;
  double delay_s = 0;
};

struct Role {
  std::string name;
  std::shared_ptr<const formats::CharacterFile> file;
  // What `file` was loaded from; empty for the actor's own skeleton.
  std::string character;
  std::filesystem::path bones;
  // Where its profile is kept, which need not be there yet.
  std::filesystem::path bone_file;
  // Its clips end to end, on its figure. The scene is this world times `scale`.
  Motion motion;
  double scale = 1;
  double start_s = 0;
  animate::Layering layering;
  std::optional<double> limp_s;
  double tone = 0.2;
  bool has_physics = true;
  std::map<std::string, animate::Track> morphs;
  std::vector<Extra> extras;
  // The shape of each of its frames' props.
  std::vector<Prop> props;
  // The first of the roles that were captured together with it, and so share its scale.
  std::size_t group = 0;
  // What was captured of its first clip, if that plays as it was: the take's markers, the frame of
  // them that each of its own shows, and where they are put. They live as long as the library.
  const MarkerTake* markers = nullptr;
  std::vector<std::size_t> marker_frames;
  Rigid3 placed_from_captured;
};

// What became of a clip.
struct ClipNote {
  std::string name;
  std::string actor;
  // The seconds of its take that it has, and that take's length and rate.
  Vec2 cut_s = Vec2::Zero();
  double take_s = 0;
  double take_rate = 0;
  // Of a loop: the seconds of the clip that it was cut from, and how well they closed.
  std::optional<Vec2> loop_s;
  double loop_mismatch_m = 0;
  // Its poses are its take's, if at another pace.
  bool is_as_captured = true;
};

// An edit file with its names resolved and its clips cut.
struct Script {
  std::filesystem::path path;
  double rate = 0;
  // Of the action, without bullet time. Each role's motion has as many.
  std::size_t frames = 0;
  std::vector<Role> roles;
  animate::SceneLayout layout;
  Effects effects;
  // One for each emitter.
  std::vector<animate::Weight> emitter_weights;
  std::vector<ClipNote> clips;
  std::map<std::string, formats::NamedSpan, std::less<>> spans;
  std::vector<formats::FileCurve> curves;
  // Of its first frame, if it keeps the numbers of its first take.
  std::optional<TakeStart> start;
  // By the action's time.
  std::vector<Mark> marks;
  // Its sound track, if it has one, and that one's beats.
  std::vector<formats::Medium> media;
  std::vector<double> beats;
  // What is in doubt about the frames that its clips use, by their takes' numbers.
  std::vector<Finding> findings;
  // The files that it depends on. Some may not exist.
  std::set<std::filesystem::path> inputs;

  std::int64_t first_frame() const { return start ? start->frame : 0; }
};

// Throws FileError, naming the line.
Script read_script(const formats::TomlFile& file, Library& library);

// The steps of that, in order, and what they share.
void read_sound(const formats::Entry& top, Script& script);
void read_sequences(const formats::Entry& top, Library& library, Script& script);
void read_layers(const formats::Entry& top, Script& script);
void read_layout(const formats::Entry& top, Script& script);
animate::Journey read_journey(const formats::Entry& owner, double scale = 1);
// `actor`, or else the first.
std::size_t role_index(const formats::Entry& entry, const Script& script);
// Unique among `taken`, and fit to be used in times and anchors.
std::string read_name(const formats::Entry& entry,
                      const std::function<bool(const std::string&)>& taken,
                      std::optional<std::string> otherwise = {});

}  // namespace sinew::pipeline::edits
