#include "formats/take/take_contents.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <map>

#include "core/props/prop_match.hpp"
#include "formats/actor_file.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/character/model.hpp"
#include "formats/marker_rules.hpp"
#include "formats/take/take_file.hpp"
#include "formats/text/cells.hpp"
#include "platform/text.hpp"
#include "proto/stream.hpp"

namespace sinew::formats {
namespace {

using SolvedVisit =
    std::function<void(std::size_t, const proto::StreamScene&, const proto::StreamFrame&)>;

void visit_solved(const TakeFile& take, std::int64_t end, const SolvedVisit& visit) {
  const std::vector<std::int64_t> casts = take.cast_frames();
  proto::StreamDecoder decoder;
  try {
    for (std::size_t i = 0; i < casts.size(); ++i) {
      const proto::StreamScene scene = decoder.decode(take.scene(casts[i]));
      take.read_frames(casts[i], std::min(end, i + 1 < casts.size() ? casts[i + 1] : end),
                       [&](std::int64_t frame, const v1::Frame& solved) {
                         visit(frame, scene, decoder.decode(solved));
                       });
    }
  } catch (const proto::StreamError& error) {
    throw FileError(take.path(), error.what());
  }
}

// The cast only grows, and an actor keeps their markers, so the last has everyone.
v1::Scene last_scene(const TakeFile& take) {
  const std::vector<std::int64_t> casts = take.cast_frames();
  return casts.empty() ? v1::Scene() : take.scene(casts.back());
}

proto::StreamScene cast_at(const TakeFile& take, std::int64_t frame) {
  try {
    return proto::StreamDecoder().decode(take.scene(frame));
  } catch (const proto::StreamError& error) {
    throw FileError(take.path(), error.what());
  }
}

// Props come and go. Each is as it was last defined.
std::vector<Prop> recorded_props(const TakeFile& take) {
  std::vector<Prop> props;
  for (const std::int64_t frame : take.cast_frames()) {
    const proto::StreamScene cast = cast_at(take, frame);
    for (const Prop& prop : cast.props) {
      const bool is_sound =
          prop.offsets.size() <= Prop::kMostMarkers && spans_a_plane(prop.offsets);
      if (!is_sound) throw FileError(take.path(), "the prop " + prop.name + " is damaged");
      const auto known = std::ranges::find(props, prop.name, &Prop::name);
      (known == props.end() ? props.emplace_back() : *known) = prop;
    }
  }
  return props;
}

// `first` is the take's frame that the motion begins at. A frame that is lost holds the one before.
void add_recorded_expressions(const TakeFile& take, std::uint32_t actor, std::int64_t first,
                              Motion& motion) {
  std::map<std::string, std::size_t> columns;
  std::vector<float> weights;
  std::size_t next = 0;
  const auto hold_until = [&](std::size_t end) {
    for (; next < end; ++next) motion.frames[next].morphs = weights;
  };
  const auto read = [&](std::int64_t frame, const v1::Frame& message) {
    hold_until(frame - first);
    const auto found = std::ranges::find(message.actors(), actor, &v1::ActorFrame::id);
    if (found == message.actors().end()) return;
    std::ranges::fill(weights, 0);
    for (const auto& entry : found->expressions()) {
      const std::size_t column = columns.try_emplace(entry.first, columns.size()).first->second;
      weights.resize(columns.size());
      if (std::isfinite(entry.second)) weights[column] = entry.second;
    }
    if (static_cast<double>(columns.size() * motion.frames.size()) > kMostMorphWeights) {
      throw FileError(
          take.path(),
          fmt::format("its {} frames of {} expressions are over the limit of {:g} in all",
                      motion.frames.size(), columns.size(), kMostMorphWeights));
    }
  };
  take.read_frames(first, first + std::ssize(motion.frames), read);
  hold_until(motion.frames.size());
  motion.morphs.resize(columns.size());
  for (const auto& [name, column] : columns) motion.morphs[column] = name;
  for (PoseFrame& frame : motion.frames) frame.morphs.resize(columns.size());
}

void warn_of_gaps(const TakeFile& take, std::size_t unsolved) {
  const std::string name = take.path().string();
  const v1::TakeInfo info = take.info();
  if (!info.finished()) {
    spdlog::warn("{}: it is still being recorded, or its server was killed; it has {} frames", name,
                 info.frames());
  }
  for (const v1::Loss& loss : info.losses()) {
    spdlog::warn("{}: frames {} to {} were lost while the disk was full or slow", name,
                 loss.first(), loss.last());
  }
  if (unsolved == 0) return;
  spdlog::warn("{}: the live stages had no time for {} frames; `sinew {}` recovers them", name,
               unsolved, take.header().rig.empty() ? "label" : "reconstruct");
}

// Adds as many columns as the fullest frame needs.
void add_strays(const std::filesystem::path& path, MarkerTake& take,
                const std::vector<std::vector<Vec3>>& strays) {
  std::size_t most = 0;
  for (const std::vector<Vec3>& points : strays) most = std::max(most, points.size());
  if (most == 0) return;
  const std::size_t named = take.names.size();
  check_take_size(path, take.frame_count, named + most);
  std::vector<std::optional<std::size_t>> columns(named + most);
  for (std::size_t column = 0; column < named; ++column) columns[column] = column;
  take = select_markers(take, columns);
  for (std::size_t frame = 0; frame < strays.size(); ++frame) {
    for (std::size_t i = 0; i < strays[frame].size(); ++i)
      take.at(frame, named + i) = strays[frame][i];
  }
}

// Returns how many frames the stages skipped. Centroids must be reconstructed first.
std::size_t add_unsolved_points(const TakeFile& file, const std::vector<bool>& solved,
                                std::vector<std::vector<Vec3>>& strays) {
  std::size_t unsolved = 0;
  for (auto hole = std::ranges::find(solved, false); hole != solved.end();) {
    const auto end = std::find(hole, solved.end(), true);
    file.read_inputs(hole - solved.begin(), end - solved.begin(),
                     [&](std::int64_t frame, const v1::Input& input) {
                       // The last few were on their way when the server was killed.
                       unsolved += end == solved.end() ? 0 : 1;
                       for (int i = 0; i + 2 < input.points_size(); i += 3) {
                         const Vec3 point(input.points(i), input.points(i + 1),
                                          input.points(i + 2));
                         if (point.allFinite()) strays[frame].push_back(point);
                       }
                     });
    hole = std::find(end, solved.end(), false);
  }
  return unsolved;
}

std::string remark_rows(const TakeFile& take) {
  const v1::TakeInfo info = take.info();
  const std::string start = csv_cell(info.name()) + (info.circled() ? ",yes," : ",no,");
  std::string csv = info.circled() ? start + "," + info.timecode() + ",circled,,\r\n" : "";
  for (const v1::Remark& remark : take.remarks()) {
    csv += fmt::format("{}{},{},{},{},{}\r\n", start, remark.frame(), remark.timecode(),
                       csv_cell(remark.kind()), csv_cell(remark.author()), csv_cell(remark.text()));
  }
  return csv;
}

}  // namespace

bool is_take_file(const std::filesystem::path& path) {
  return extension_of(path) == kTakeExtension;
}

std::vector<Mark> recorded_marks(const TakeFile& take) {
  std::vector<Mark> marks;
  for (const v1::Remark& remark : take.remarks()) {
    if (remark.kind() == "mark")
      marks.push_back({remark.frame() / take.header().rate, remark.text()});
  }
  return marks;
}

MarkerFile read_take_markers(const std::filesystem::path& path) {
  const TakeFile file(path);
  MarkerFile read{.format = "sinew",
                  .take = {file.header().rate, start_of(file.header())},
                  .up = UpAxis::kPlusY};
  MarkerTake& take = read.take;
  take.frame_count = file.checked_frame_count();
  read.marks = recorded_marks(file);
  const v1::Scene scene = last_scene(file);
  std::map<std::uint32_t, std::pair<std::size_t, std::size_t>> columns_of_actor;
  for (const v1::Actor& actor : scene.actors()) {
    columns_of_actor[actor.id()] = {take.names.size(), actor.marker_names_size()};
    for (const std::string& name : actor.marker_names()) {
      take.names.push_back(scene.actors_size() > 1 ? actor.name() + ":" + name : name);
    }
  }
  std::map<std::string, std::pair<std::size_t, std::size_t>> columns_of_prop;
  read.props = recorded_props(file);
  for (const Prop& prop : read.props) {
    // With nobody named, the take has to be labelled as a whole.
    if (scene.actors().empty()) break;
    columns_of_prop[prop.name] = {take.names.size(), prop.marker_names.size()};
    for (const std::string& name : prop.marker_names) take.names.push_back(prop.name + ":" + name);
  }
  check_take_size(path, take.frame_count, std::max<std::size_t>(take.names.size(), 1));
  take.samples.resize(take.frame_count * take.names.size());
  std::vector<std::vector<Vec3>> strays(take.frame_count);
  std::vector<bool> solved(take.frame_count);
  visit_solved(
      file, take.frame_count,
      [&](std::size_t frame, const proto::StreamScene& cast, const proto::StreamFrame& shown) {
        for (const proto::StreamFrame::Actor& actor : shown.actors) {
          const auto [first, count] = columns_of_actor[actor.id];
          for (std::size_t m = 0; m < std::min(count, actor.markers.size()); ++m) {
            take.at(frame, first + m) = actor.markers[m];
          }
        }
        strays[frame] = shown.points;
        for (std::size_t p = 0; p < shown.props.size(); ++p) {
          const auto [first, count] = columns_of_prop[cast.props[p].name];
          const std::span<const Sample> markers = shown.props[p].markers;
          const std::size_t named = std::min(count, markers.size());
          for (std::size_t m = 0; m < named; ++m) take.at(frame, first + m) = markers[m];
          std::ranges::copy(seen_points(markers.subspan(named)), std::back_inserter(strays[frame]));
        }
        solved[frame] = true;
      });
  warn_of_gaps(file, add_unsolved_points(file, solved, strays));
  add_strays(path, take, strays);
  if (const std::vector<std::int64_t> casts = file.cast_frames(); !casts.empty()) {
    for (const auto& [kind, name, toml] : file.documents(casts.back())) {
      if (kind == "actor") read.actors.push_back(parse_actor(toml, path));
    }
  }
  if (std::ssize(read.actors) != scene.actors_size()) read.actors.clear();
  return read;
}

Rig read_take_rig(const std::filesystem::path& path) {
  const TakeFile file(path);
  if (file.header().rig.empty()) {
    throw FileError(path, "it was not captured with cameras, so it has no rig and no centroids");
  }
  Rig rig = parse_rig(file.header().rig, path, RigNeeds::kPoses);
  for (Camera& camera : rig.cameras) camera.source = std::filesystem::absolute(path);
  return rig;
}

Motion read_take_motion(const std::filesystem::path& path, const std::string& actor) {
  const TakeFile file(path);
  const v1::Scene scene = last_scene(file);
  std::vector<std::string> names;
  for (const v1::Actor& one : scene.actors()) names.push_back(one.name());
  const auto wanted =
      actor.empty() && names.size() == 1 ? names.begin() : std::ranges::find(names, actor);
  if (wanted == names.end()) {
    throw FileError(path, names.empty() ? "nobody was tracked in it"
                                        : fmt::format("choose one of its actors with --actor: {}",
                                                      fmt::join(names, ", ")));
  }
  const std::uint32_t id = scene.actors(wanted - names.begin()).id();
  const std::size_t frames = file.checked_frame_count();
  check_take_size(path, frames, 32);
  Motion motion{.rate = file.header().rate, .start = start_of(file.header())};
  // Poses are numbered as in any motion.
  motion.start.frame = 1;
  visit_solved(
      file, frames,
      [&](std::size_t frame, const proto::StreamScene& cast, const proto::StreamFrame& shown) {
        const auto found = std::ranges::find(shown.actors, id, &proto::StreamFrame::Actor::id);
        if (found == shown.actors.end() || !found->pose) return;
        const Skeleton& skeleton = cast.find(id)->skeleton;
        if (!motion.frames.empty() && skeleton.size() != motion.skeleton.size()) {
          throw FileError(path, fmt::format("frame {} has another skeleton", frame));
        }
        motion.skeleton = skeleton;
        // A frame without a pose holds the one before it, or else shows the first.
        const PoseFrame posed{.pose = *found->pose, .feet = found->feet, .tracked = found->tracked};
        motion.frames.resize(frame,
                             PoseFrame(motion.frames.empty() ? posed : motion.frames.back()));
        motion.frames.push_back(posed);
      });
  if (motion.frames.empty()) throw FileError(path, *wanted + " was never tracked in it");
  motion.frames.resize(frames, PoseFrame(motion.frames.back()));
  add_recorded_expressions(file, id, 0, motion);
  warn_of_gaps(file, 0);
  return motion;
}

void add_take_morphs(const std::filesystem::path& path, const std::string& actor, Motion& motion) {
  if (!is_take_file(path)) return;
  const TakeFile file(path);
  const v1::Scene scene = last_scene(file);
  const auto& actors = scene.actors();
  // An only actor may have been given another name since.
  const auto found = std::ranges::find_if(
      actors, [&](const v1::Actor& one) { return actors.size() == 1 || one.name() == actor; });
  if (found != actors.end()) {
    add_recorded_expressions(file, found->id(), motion.start.frame, motion);
  } else if (!actors.empty()) {
    spdlog::warn("{}: nobody was recorded as {}, who therefore gets no expressions", path.string(),
                 actor);
  }
}

std::vector<PropPerformance> read_take_props(const std::filesystem::path& path) {
  const TakeFile file(path);
  const std::size_t frames = file.checked_frame_count();
  std::vector<PropPerformance> props;
  for (const Prop& prop : recorded_props(file)) {
    check_take_size(path, frames, 4 * (props.size() + 1));
    props.push_back({prop, std::vector<PropFrame>(frames)});
  }
  if (props.empty()) return props;
  visit_solved(
      file, frames,
      [&](std::size_t frame, const proto::StreamScene& cast, const proto::StreamFrame& shown) {
        for (std::size_t p = 0; p < shown.props.size(); ++p) {
          std::ranges::find(props, cast.props[p].name, [](const PropPerformance& one) {
            return one.prop.name;
          })->frames[frame] = shown.props[p];
        }
      });
  std::erase_if(props, [](const PropPerformance& one) { return one.frames_tracked() == 0; });
  // A frame without a place holds the one before it, or else shows the first.
  for (PropPerformance& one : props) {
    auto place = std::ranges::find(one.frames, true, &PropFrame::tracked)->world_from_prop;
    for (PropFrame& frame : one.frames)
      place = frame.world_from_prop = frame.world_from_prop ? frame.world_from_prop : place;
  }
  return props;
}

std::string remarks_as_csv(const std::vector<std::filesystem::path>& takes) {
  std::string csv = "take,circled,frame,timecode,kind,author,text\r\n";
  for (const std::filesystem::path& path : takes) {
    try {
      csv += remark_rows(TakeFile(path));
    } catch (const FileError& error) {
      spdlog::warn("{}; its notes are left out", error.what());
      // Without the folder, which a server keeps to itself.
      csv +=
          fmt::format("{},,,,unreadable,,{}\r\n", csv_cell(platform::as_utf8(path.stem().string())),
                      csv_cell(platform::as_utf8(error.cause())));
    }
  }
  return csv;
}

std::vector<std::filesystem::path> takes_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> takes;
  std::error_code error;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() == kTakeExtension &&
        is_regular_file(entry.symlink_status(ignored))) {
      takes.push_back(entry.path());
    }
  }
  if (error) throw FileError(folder, "cannot be read: " + error.message());
  std::ranges::sort(takes);
  return takes;
}

}  // namespace sinew::formats
