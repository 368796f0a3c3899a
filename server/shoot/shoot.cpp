#include "server/shoot/shoot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/file.hpp"
#include "formats/tables/shot_list.hpp"
#include "formats/text/words.hpp"
#include "platform/steady_time.hpp"
#include "server/review/notes.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

constexpr std::uint32_t kHighestTakeNumber = 999'999;
constexpr std::size_t kLongestScene = 100;

// "fight_003" is the third take of fight.
v1::Slate slate_in_name(const std::string& name) {
  const std::size_t bar = name.find_last_not_of("0123456789");
  const bool has_number = bar != std::string::npos && bar > 0 && name[bar] == '_' &&
                          bar + 1 < name.size() && name.size() - bar <= 7;
  v1::Slate slate;
  slate.set_scene(has_number ? name.substr(0, bar) : name);
  slate.set_take(has_number ? std::stoul(name.substr(bar + 1)) : 1);
  return slate;
}

void choose_scene(const std::string& scene, const std::vector<v1::Slate>& shots, Remembered& all) {
  const auto listed = std::ranges::find(shots, scene, &v1::Slate::scene);
  if (std::exchange(all.scene, scene) != scene) all.description.clear();
  if (listed != shots.end()) all.description = listed->description();
}

const std::string& scene_after(const std::vector<v1::Slate>& shots, const std::string& scene,
                               std::int64_t step) {
  if (shots.empty()) throw std::invalid_argument("there is no shot list");
  const auto listed = std::ranges::find(shots, scene, &v1::Slate::scene);
  const std::int64_t place = listed == shots.end() ? 0 : listed - shots.begin() + step;
  if (place < 0 || place >= std::ssize(shots))
    throw std::invalid_argument(step > 0 ? "the list has no later shot"
                                         : "the list has no earlier shot");
  return shots[place].scene();
}

}  // namespace

Shoot::Shoot(Parts parts, const OtherRecorderSetup& others)
    : parts_(std::move(parts)), others_(others) {
  try {
    if (const std::filesystem::path list = parts_.memory.now().shots; !list.empty())
      shots_ = formats::read_shot_list(list);
  } catch (const formats::FileError& error) {
    parts_.board.post(std::array{Notice{
        "shots_missing", "", fmt::format("the shot list has not come back: {}", error.what())}});
  }
}

std::pair<std::string, v1::Slate> Shoot::next_take() const {
  const Remembered all = parts_.memory.now();
  v1::Slate slate;
  slate.set_description(all.description);
  if (all.scene.empty()) return {parts_.recorder.free_name({}), slate};
  slate.set_scene(all.scene);
  for (slate.set_take(all.next_takes.contains(all.scene) ? all.next_takes.at(all.scene) : 1);;
       slate.set_take(slate.take() + 1)) {
    const std::string name =
        suffixed_take_name(as_take_name(all.scene), fmt::format("_{:03}", slate.take()));
    if (parts_.recorder.free_name(name) == name) return {name, slate};
  }
}

std::string Shoot::start(const std::string& name, const std::string& description) {
  const std::scoped_lock lock(mutex_);
  auto [next, slate] = next_take();
  const bool is_slated = !slate.scene().empty() && (name.empty() || name == next);
  if (!name.empty() && name != next) slate.Clear();
  if (!description.empty()) slate.set_description(description);
  if (!is_slated && !slate.description().empty())
    slate.MergeFrom(slate_in_name(name.empty() ? next : name));
  parts_.timecode.hold(true);
  Recorder::Started started;
  try {
    started = parts_.recorder.start(name.empty() ? next : name, slate);
  } catch (const std::exception&) {
    parts_.timecode.hold(!recording_.empty());
    throw;
  }
  const std::string timecode = parts_.timecode.at(platform::steady_seconds()).text();
  if (!recording_.empty()) others_.stop(recording_, timecode);
  recording_ = started.take;
  if (!is_slated) slate.MergeFrom(slate_in_name(recording_));
  others_.start(recording_, slate, timecode);
  parts_.media.roll(take_path(parts_.takes, recording_), started.clock);
  if (is_slated)
    parts_.memory.change(
        [&, slate = slate](Remembered& all) { all.next_takes[slate.scene()] = slate.take() + 1; });
  return recording_;
}

void Shoot::cut() {
  if (recording_.empty()) return;
  others_.stop(std::exchange(recording_, {}),
               parts_.timecode.at(platform::steady_seconds()).text());
  parts_.timecode.hold(false);
}

Recorder::Stopped Shoot::stop() {
  std::unique_lock lock(mutex_);
  const std::string name = recording_;
  const std::function<Recorder::Stopped()> await = parts_.recorder.stop();
  cut();
  lock.unlock();
  Recorder::Stopped stopped = await();
  const std::string trouble =
      parts_.media.await(take_path(parts_.takes, name), take_path(parts_.takes, stopped.take));
  if (!trouble.empty()) stopped.warning += (stopped.warning.empty() ? "" : "; ") + trouble;
  return stopped;
}

void Shoot::stop_at_once() {
  const std::scoped_lock lock(mutex_);
  if (!recording_.empty()) parts_.recorder.stop();
  cut();
}

std::string Shoot::recording() const {
  const std::scoped_lock lock(mutex_);
  return recording_;
}

bool Shoot::is_writing(const std::string& take) const {
  return parts_.recorder.is_writing(take) || parts_.media.is_writing(take);
}

std::string Shoot::set_slate(const v1::SetSlate& change) {
  const std::scoped_lock lock(mutex_);
  // Nothing changes unless all of it can.
  Remembered all = parts_.memory.now();
  std::vector<v1::Slate> shots = shots_;
  if (change.has_shots()) {
    all.shots = change.shots().empty() ? std::filesystem::path()
                                       : std::filesystem::absolute(change.shots());
    shots = all.shots.empty() ? std::vector<v1::Slate>() : formats::read_shot_list(all.shots);
    const bool is_listed = std::ranges::count(shots, all.scene, &v1::Slate::scene) > 0;
    if (!shots.empty()) choose_scene(is_listed ? all.scene : shots[0].scene(), shots, all);
  }
  if (change.step() != 0) choose_scene(scene_after(shots, all.scene, change.step()), shots, all);
  if (change.has_scene())
    choose_scene(
        std::string(formats::trimmed(within_letters(change.scene(), kLongestScene, "a scene"))),
        shots, all);
  if (change.has_description())
    all.description = within_letters(change.description(), kLongestRemark, "a description");
  if (change.has_take()) {
    if (all.scene.empty() || change.take() < 1 || change.take() > kHighestTakeNumber)
      throw std::invalid_argument(
          fmt::format("a take's number needs a scene, and is from 1 to {}", kHighestTakeNumber));
    all.next_takes[all.scene] = change.take();
  }
  shots_ = std::move(shots);
  parts_.memory.change([&](Remembered& kept) {
    std::tie(kept.shots, kept.scene, kept.description, kept.next_takes) =
        std::tie(all.shots, all.scene, all.description, all.next_takes);
  });
  if (change.has_shots())
    parts_.board.post(std::array{Notice{"shots_missing", "", "the shot list is changed", true}});
  return next_take().first;
}

void Shoot::describe(v1::Desk& desk) const {
  std::unique_lock lock(mutex_);
  desk.mutable_shots()->Assign(shots_.begin(), shots_.end());
  lock.unlock();
  const auto [name, slate] = next_take();
  desk.set_next_take(name);
  *desk.mutable_slate() = slate;
  desk.set_recorded_s(parts_.recorder.recorded_s());
  std::error_code unknown;
  const std::uintmax_t room = std::filesystem::space(parts_.takes, unknown).available;
  if (const double rate = parts_.recorder.bytes_per_second(); !unknown && rate > 0)
    desk.set_disk_left_s(static_cast<double>(room) / (rate + parts_.media.bytes_per_second()));
}

}  // namespace sinew::server
