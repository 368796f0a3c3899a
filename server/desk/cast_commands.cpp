#include "server/desk/cast_commands.hpp"

#include <fmt/core.h>

#include <thread>

#include "core/props/prop_take.hpp"
#include "formats/actor_file.hpp"
#include "formats/prop_file.hpp"
#include "formats/text/words.hpp"
#include "platform/steady_time.hpp"
#include "platform/text.hpp"
#include "server/desk/cast_files.hpp"
#include "server/desk/kept_files.hpp"
#include "server/net/http.hpp"

namespace sinew::server {
namespace {

constexpr double kPickReachM = 0.02;
constexpr std::size_t kFramesOfAPickedProp = 30;
constexpr double kLongestLookAtPropS = 2;

template <class Member>
void add_member(std::vector<Member>& members, Member member) {
  if (std::ranges::count(members, member.name, &Member::name) > 0) {
    throw std::invalid_argument(formats::excerpt(member.name) + " is in the cast already");
  }
  members.push_back(std::move(member));
}

template <class Member>
void remove_member(std::vector<Member>& members, const std::string& name, const char* noun) {
  if (std::erase_if(members, [&](const Member& member) { return member.name == name; }) > 0) return;
  throw std::invalid_argument(fmt::format("there is no {} named {}", noun, formats::excerpt(name)));
}

void save_member(const std::filesystem::path& path, const std::string& text) {
  keep_earlier(path);
  replace_file(path, text);
}

// Each of the points serves once.
Sample take_nearest(std::vector<Vec3>& points, const v1::Vector3& picked) {
  const auto distance = [&](const Vec3& point) {
    return (point - Vec3(picked.x(), picked.y(), picked.z())).norm();
  };
  const auto nearest = std::ranges::min_element(points, {}, distance);
  if (nearest == points.end() || !(distance(*nearest) < kPickReachM)) return std::nullopt;
  Vec3 found = *nearest;
  points.erase(nearest);
  return found;
}

// Several frames average the noise out, and show whether the points belong together.
MarkerTake watch_picked_points(const LivePerformance& performance, const v1::MakeProp& command) {
  MarkerTake take;
  for (int i = 1; i <= command.points_size(); ++i) take.names.push_back(fmt::format("M{}", i));
  std::optional<std::int64_t> last;
  for (const double end_s = platform::steady_seconds() + kLongestLookAtPropS;
       take.frame_count < kFramesOfAPickedProp && platform::steady_seconds() < end_s;
       std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    PointFrame strays = performance.glimpse().strays;
    if (std::exchange(last, strays.stamp.index) == strays.stamp.index) continue;
    for (const v1::Vector3& picked : command.points()) {
      take.samples.push_back(take_nearest(strays.points, picked));
    }
    take.frame_count += 1;
  }
  const auto is_rare = [](double share) { return share < 0.5; };
  if (const auto missing = std::ranges::count_if(seen_shares(take), is_rare)) {
    throw std::invalid_argument(
        fmt::format("{} of the {} points have no unnamed marker at them; lay the prop still, in "
                    "good view, and pick its markers again",
                    missing, take.names.size()));
  }
  return take;
}

void describe_ranges(const LivePerformance::LatestFrame& now, v1::DeskCast& cast) {
  for (std::size_t a = 0; a < now.ranges.size(); ++a) {
    const Actor& actor = now.cast[a].actor;
    for (JointIndex j = 0; j < actor.skeleton.size(); ++j) {
      const std::optional<double> share = now.ranges[a].share_of(actor.skeleton, j);
      if (!share) continue;
      v1::ShownRange& range = *cast.add_ranges();
      range.set_actor(platform::as_utf8(actor.name));
      range.set_joint(platform::as_utf8(actor.skeleton[j].name));
      range.set_share(*share);
    }
  }
}

}  // namespace

std::string CastCommands::why_props_are_fixed() const {
  const LivePerformance* performance = store_.performance();
  if (performance == nullptr) return "this server only has takes; start it with --rig to capture";
  if (performance->is_given<PoseFrame>()) return "a motion is being played, which has no markers";
  return folder_.empty() ? "there is no folder to save in; serve a rig file, or give --takes" : "";
}

std::string CastCommands::why_actors_are_fixed() const {
  const LivePerformance* performance = store_.performance();
  return performance != nullptr && performance->is_given<LabelledFrame>()
             ? "the take that is being played has named its actors already"
             : why_props_are_fixed();
}

pipeline::LiveSetup CastCommands::setup_unless(const std::string& reason) const {
  if (!reason.empty()) throw HttpError(409, reason);
  return store_.setup();
}

void CastCommands::remember(std::vector<std::string> Remembered::* list, const std::string& name,
                            bool is_in) {
  const bool tracks_strangers = store_.setup().strangers;
  memory_.change([&](Remembered& all) {
    std::erase(all.*list, name);
    if (is_in) (all.*list).push_back(name);
    all.tracks_strangers = tracks_strangers;
  });
  board_.post(
      std::array{Notice{list == &Remembered::actors ? "cast_actor_missing" : "cast_prop_missing",
                        name, name + (is_in ? " is in the cast" : " is out of the cast"), true}});
}

bool CastCommands::forget_missing(std::vector<std::string> Remembered::* list,
                                  const std::string& name) {
  const pipeline::LiveSetup setup = store_.setup();
  const bool is_there = list == &Remembered::actors
                            ? std::ranges::count(setup.actors, name, &Actor::name) > 0
                            : std::ranges::count(setup.props, name, &Prop::name) > 0;
  if (is_there || std::ranges::count(memory_.now().*list, name) == 0) return false;
  remember(list, name, false);
  return true;
}

void CastCommands::describe(v1::DeskCast& cast) const {
  const pipeline::LiveSetup setup = store_.setup();
  cast.set_actors_fixed(why_actors_are_fixed());
  cast.set_props_fixed(why_props_are_fixed());
  for (const Actor& actor : setup.actors) cast.add_saved_actors(platform::as_utf8(actor.name));
  for (const Prop& prop : setup.props) cast.add_props(platform::as_utf8(prop.name));
  cast.set_tracks_strangers(setup.strangers || setup.actors.empty());
  if (store_.performance() != nullptr) describe_ranges(store_.performance()->glimpse(), cast);
  if (folder_.empty()) return;
  for (const std::string& name : names_of_files(folder_ / kActorsFolder))
    cast.add_actor_files(name);
  for (const std::string& name : names_of_files(folder_ / kPropsFolder)) cast.add_prop_files(name);
}

std::string CastCommands::save_actor(const v1::SaveActor& command) {
  pipeline::LiveSetup setup = setup_unless(why_actors_are_fixed());
  const std::filesystem::path path = named_file(folder_ / kActorsFolder, command.name());
  const LivePerformance::LatestFrame now = store_.performance()->glimpse();
  const auto member = std::ranges::find(
      now.cast, command.actor(), [](const pipeline::DrivingActor& one) { return one.actor.name; });
  if (member == now.cast.end()) {
    throw std::invalid_argument("there is no actor named " + formats::excerpt(command.actor()));
  }
  Actor actor = member->actor;
  actor.name = command.name();
  // As a later day will read it.
  const std::string text = formats::rewritten_actor_text(actor, path);
  std::erase_if(setup.actors, [&](const Actor& other) { return other.name == command.actor(); });
  add_member(setup.actors, formats::parse_actor(text, path));
  store_.change_cast(setup, [&] { save_member(path, text); });
  character_changes_.hand_over(command.actor(), actor.name, member->character);
  memory_.change([&](Remembered& all) { std::erase(all.actors, command.actor()); });
  remember(&Remembered::actors, actor.name, true);
  const bool is_rough = std::ranges::any_of(now.notices, [&](const Notice& notice) {
    return notice.kind == "actor_rough" && notice.subject == command.actor();
  });
  return is_rough ? "the fit was still rough; to better it, remove the actor, let them move every "
                    "joint for half a minute, and save again"
                  : "";
}

void CastCommands::load_actor(const std::string& name) {
  pipeline::LiveSetup setup = setup_unless(why_actors_are_fixed());
  add_member(setup.actors, kept_actor(folder_, name));
  store_.change_cast(setup);
  remember(&Remembered::actors, name, true);
}

void CastCommands::remove_actor(const std::string& name) {
  pipeline::LiveSetup setup = setup_unless(why_actors_are_fixed());
  if (forget_missing(&Remembered::actors, name)) return;
  remove_member(setup.actors, name, "saved actor");
  store_.change_cast(setup);
  remember(&Remembered::actors, name, false);
}

void CastCommands::track_strangers(bool on) {
  pipeline::LiveSetup setup = setup_unless(why_actors_are_fixed());
  if (!on && setup.actors.empty()) {
    throw std::invalid_argument("with no saved actor, nobody would be tracked; save or load one");
  }
  if (std::exchange(setup.strangers, on) != on) store_.change_cast(setup);
  memory_.change([&](Remembered& all) { all.tracks_strangers = on; });
}

std::string CastCommands::make_prop(const v1::MakeProp& command) {
  pipeline::LiveSetup setup = setup_unless(why_props_are_fixed());
  const std::filesystem::path path = named_file(folder_ / kPropsFolder, command.name());
  if (command.points_size() < 3 || std::cmp_greater(command.points_size(), Prop::kMostMarkers)) {
    throw std::invalid_argument(fmt::format("a prop has 3 to {} markers", Prop::kMostMarkers));
  }
  const MarkerTake markers = watch_picked_points(*store_.performance(), command);
  DefinedProp defined;
  try {
    defined = define_prop(command.name(), markers);
  } catch (const std::runtime_error& error) {
    throw std::invalid_argument(error.what());
  }
  add_member(setup.props, defined.prop);
  store_.change_cast(setup,
                     [&] { save_member(path, formats::rewritten_prop_text(defined.prop, path)); });
  remember(&Remembered::props, command.name(), true);
  return defined.symmetric ? "it looks the same turned another way, and may come back from being "
                             "hidden turned so; move one marker by 2 cm"
                           : "";
}

void CastCommands::load_prop(const std::string& name) {
  pipeline::LiveSetup setup = setup_unless(why_props_are_fixed());
  add_member(setup.props, kept_prop(folder_, name));
  store_.change_cast(setup);
  remember(&Remembered::props, name, true);
}

void CastCommands::remove_prop(const std::string& name) {
  pipeline::LiveSetup setup = setup_unless(why_props_are_fixed());
  if (forget_missing(&Remembered::props, name)) return;
  remove_member(setup.props, name, "prop");
  store_.change_cast(setup);
  remember(&Remembered::props, name, false);
}

}  // namespace sinew::server
