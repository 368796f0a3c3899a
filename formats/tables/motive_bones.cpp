#include "formats/tables/motive_bones.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <regex>

#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "core/text/letters.hpp"
#include "formats/marker_rules.hpp"
#include "formats/tables/row_clock.hpp"
#include "formats/tables/table_header.hpp"
#include "formats/text/cells.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

// A bone that is further than this from its usual place on its parent has slid.
constexpr double kBoneSlideM = 0.001;

// "left arm", "right index" or "trunk", from any of Motive's three ways to name bones.
std::string chain_of_bone(const std::string& bone) {
  static const std::regex sided("(?:left|right|l|r)[_ ]?(.+)");
  static const std::regex leg(".*(hip|thigh|leg|knee|shin|ankle|foot|toe).*");
  static const std::regex finger(".*(thumb|index|middle|ring|pinky|finger[0-9]).*");
  const std::string name = lower_case(bone.substr(0, 100));
  std::smatch parts;
  if (name == "root" || !std::regex_match(name, parts, sided)) return "trunk";
  const std::string side = name[0] == 'l' ? "left " : "right ";
  const std::string part = parts.str(1);
  if (std::regex_match(part, parts, finger)) return side + parts.str(1);
  return side + (std::regex_match(part, leg) ? "leg" : "arm");
}

// The file has no hierarchy, but lists each chain's bones from the body outward.
Skeleton hung_together(std::span<const BoneColumns> bones) {
  Skeleton skeleton;
  std::map<std::string, JointIndex> ends;
  JointIndex chest = 0;
  bool is_above_chest = false;
  for (const BoneColumns& bone : bones) {
    const JointIndex j = skeleton.size();
    const std::string chain = j == 0 ? "trunk" : chain_of_bone(bone.name);
    JointIndex parent = j == 0 ? kNoJoint : 0;
    const std::string arm = chain.substr(0, chain.find(' ')) + " arm";
    if (ends.contains(chain)) {
      parent = ends[chain];
    } else if (j > 0 && !chain.ends_with("leg")) {
      parent = ends.contains(arm) ? ends[arm] : chest;
    }
    const std::string name = lower_case(bone.name);
    is_above_chest = is_above_chest || (j > 0 && (name.starts_with("neck") || name == "head"));
    if (chain == "trunk" && !is_above_chest) chest = j;
    ends[chain] = j;
    skeleton.joints.push_back({.name = j == 0 ? bone.skeleton : bone.name, .parent = parent});
  }
  return skeleton;
}

class BoneTableReader {
 public:
  explicit BoneTableReader(const std::filesystem::path& path)
      : lines_(path), header_(read_table_header(lines_)), clock_(lines_) {
    const std::string order = lower_case(header_.rotation_type);
    is_euler_ = std::ranges::is_permutation(order, std::string_view("xyz"));
    for (const BoneColumns& bone : header_.bones) {
      if (std::ranges::count(bone.position, 0) > 0 ||
          std::ranges::count(std::span(bone.rotation).first(is_euler_ ? 3 : 4), 0) > 0)
        lines_.fail(
            fmt::format("the bone {} lacks a column of its position, or of its rotation "
                        "as {}",
                        excerpt(bone.name), is_euler_ ? "three angles" : "a quaternion"));
    }
  }

  std::vector<Motion> read() {
    // The rows' numbers stand in for samples, so that the clock puts each on its frame.
    MarkerTake& rows = header_.file.take;
    rows.names = {"row"};
    while (const auto line = lines_.next()) read_row(*line);
    clock_.place_rows(header_.file, {});
    std::vector<Motion> motions;
    const std::span bones(header_.bones);
    for (std::size_t first = 0, end = 0; first < bones.size(); first = end) {
      while (end < bones.size() && bones[end].skeleton == bones[first].skeleton) ++end;
      motions.push_back(motion_of({first, end}));
    }
    return motions;
  }

 private:
  double number(std::size_t column) const {
    if (column >= cells_.size() || cells_[column].empty()) return NAN;
    const std::optional<double> value = parse_number(cells_[column]);
    if (!value || std::abs(*value) > 4e9)
      lines_.fail(
          fmt::format("column {} is {}, not a number", column + 1, excerpt(cells_[column])));
    return *value;
  }

  std::optional<Rigid3> place_of(const BoneColumns& bone) const {
    Rigid3 place;
    for (int axis = 0; axis < 3; ++axis) place.translation[axis] = number(bone.position.at(axis));
    place.translation *= header_.metres_per_unit;
    for (int i = 0; i < (is_euler_ ? 3 : 4); ++i) {
      if (is_euler_) {
        const int axis = lower_case(header_.rotation_type)[i] - 'x';
        place.rotation *= about(Vec3::Unit(axis), radians(number(bone.rotation.at(axis))));
      } else {
        place.rotation.coeffs()[i] = number(bone.rotation.at(i));
      }
    }
    if (!place.translation.allFinite() || !(place.rotation.norm() > 0.5)) return std::nullopt;
    place.rotation.normalize();
    return place;
  }

  void read_row(std::string_view line) {
    split_cells(line, header_.separator, cells_);
    if (std::ranges::all_of(cells_, &std::string_view::empty)) return;
    if (!lines_.line_ended() && clock_.frames_so_far() + 1 < header_.stated_frames) {
      spdlog::warn("{}: the file is cut short in the middle of a row, which is left out",
                   lines_.file().path().string());
      return;
    }
    if (!(number(0) >= 0)) lines_.fail("the row has no frame number");
    header_.file.take.samples.emplace_back(Vec3::Constant(static_cast<double>(clock_.rows())));
    clock_.add_row(std::llround(number(0)), std::nullopt, 1);
    check_take_size(lines_.file().path(), clock_.frames_so_far(), 8 * header_.bones.size());
    for (const BoneColumns& bone : header_.bones) places_.push_back(place_of(bone));
  }

  // With each bone's whole offset as its shift. Nothing if a bone is missing.
  std::optional<Pose> pose_of(const Skeleton& skeleton, std::size_t first_bone,
                              const Sample& row) const {
    if (!row) return std::nullopt;
    const auto places = std::span(places_).subspan(
        static_cast<std::size_t>(row->x()) * header_.bones.size() + first_bone, skeleton.size());
    if (!std::ranges::all_of(places, &std::optional<Rigid3>::has_value)) return std::nullopt;
    Pose pose{places[0]->translation, {places[0]->rotation}};
    for (JointIndex j = 1; j < skeleton.size(); ++j) {
      const Rigid3 local =
          header_.is_local ? *places[j] : places[skeleton[j].parent]->inverse() * *places[j];
      pose.rotations.push_back(local.rotation);
      pose.shifts.push_back({j, local.translation});
    }
    return pose;
  }

  Motion motion_of(const FrameRange& bones) const {
    const MarkerTake& rows = header_.file.take;
    Motion motion{hung_together(std::span(header_.bones).subspan(bones.begin, bones.size())),
                  rows.rate,
                  {},
                  rows.start};
    std::vector<PoseFrame>& frames = motion.frames;
    for (const Sample& row : rows.samples) {
      const std::optional<Pose> pose = pose_of(motion.skeleton, bones.begin, row);
      frames.push_back({.stamp = {std::ssize(frames)},
                        .pose = pose.value_or(Pose()),
                        .tracked = pose.has_value()});
    }
    const std::filesystem::path& path = lines_.file().path();
    const std::string& name = motion.skeleton[0].name;
    if (std::ranges::none_of(frames, &PoseFrame::tracked))
      throw FileError(path, "no frame has all the bones of " + excerpt(name));
    for (const FrameRange& gap :
         ranges_where(frames.size(), [&](std::size_t f) { return !frames[f].tracked; })) {
      spdlog::warn("{}: {} lacks bones in frames {} to {}, and holds its pose", path.string(), name,
                   rows.start.number(gap.begin), rows.start.number(gap.end - 1));
      for (std::size_t f = gap.begin; f < gap.end; ++f)
        frames[f].pose = frames[gap.begin > 0 ? gap.begin - 1 : gap.end].pose;
    }
    settle_offsets(motion);
    return motion;
  }

  static void settle_offsets(Motion& motion) {
    std::vector<bool> slides(motion.skeleton.size());
    for (JointIndex j = 1; j < motion.skeleton.size(); ++j) {
      Vec3& offset = motion.skeleton.joints[j].offset;
      for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> values;
        for (const PoseFrame& frame : motion.frames)
          values.push_back(frame.pose.shifts[j - 1].by[axis]);
        offset[axis] = median(values);
      }
      for (PoseFrame& frame : motion.frames) {
        frame.pose.shifts[j - 1].by -= offset;
        if (frame.pose.shifts[j - 1].by.norm() > kBoneSlideM) slides[j] = true;
      }
    }
    for (PoseFrame& frame : motion.frames)
      std::erase_if(frame.pose.shifts, [&](const Shift& shift) { return !slides[shift.joint]; });
  }

  LineReader lines_;
  TableHeader header_;
  RowClock clock_;
  bool is_euler_ = false;
  std::vector<std::string_view> cells_;
  // Row after row, one for each bone.
  std::vector<std::optional<Rigid3>> places_;
};

}  // namespace

bool has_only_motive_bones(const std::filesystem::path& path) {
  if (extension_of(path) != ".csv") return false;
  try {
    LineReader lines(path);
    if (!is_from_motive(lines)) return false;
    LineReader again(path);
    const TableHeader header = read_table_header(again);
    return header.markers.empty() && !header.bones.empty();
  } catch (const FileError&) {
    // The reader of markers says what is wrong with it.
    return false;
  }
}

std::vector<Motion> read_motive_bones(const std::filesystem::path& path) {
  return BoneTableReader(path).read();
}

}  // namespace sinew::formats
