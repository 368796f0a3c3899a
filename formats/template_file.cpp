#include "formats/template_file.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "core/body/motion.hpp"
#include "core/fingers/hand_model.hpp"
#include "core/math/rotation.hpp"
#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/toml_value.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kTemplateVersion = 1;
constexpr std::size_t kMostTemplateJoints = 256;
// In the order of SegmentRole.
constexpr std::array<std::string_view, 16> kRoleNames{
    "other",   "pelvis", "spine", "chest", "neck", "head", "clavicle", "upper_arm",
    "forearm", "hand",   "thigh", "shank", "foot", "toes", "twist",    "finger"};

constexpr std::size_t kLongestNamePattern = 500;

std::vector<std::string_view> template_keys() {
  std::string_view words =
      "across along angles axis back bend_stiffness capsules follows from gives_size heel "
      "highest_markers joint landmarks lowest_marker markers mean mirror name near offset optional "
      "parent part prior radius range reach role seated sigma standing stiffness swing tip to "
      "trunk_triangles twist weight version";
  std::vector<std::string_view> keys;
  while (!words.empty()) keys.push_back(take_word(words));
  return keys;
}

void refuse_unknown_keys(const TomlFile& file, const toml::node& node) {
  static const std::vector<std::string_view> known = template_keys();
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list) refuse_unknown_keys(file, item);
  } else if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      if (std::ranges::count(known, key.str()) == 0)
        file.fail(value,
                  excerpt(key.str()) + " is no key of a template" + key_hint(key.str(), known));
      refuse_unknown_keys(file, value);
    }
  }
}

void read_freedoms(const TomlValue& entry, Joint& joint) {
  if (!entry.has("twist") && !entry.has("swing")) return;
  const Vec3 axis = entry["twist"]["axis"].direction();
  const AngleRange twist = entry["twist"]["range"].range();
  if (!entry.has("swing")) {
    joint.kind = JointKind::kHinge;
    joint.limits = JointLimits::hinge(axis, twist);
    return;
  }
  const TomlValue swing = entry["swing"];
  if (std::abs(axis.dot(swing["axis"].direction())) > 1e-6)
    swing.fail("the axis of a swing is square to that of the twist");
  joint.limits = JointLimits::ball(axis, twist, swing["axis"].direction(), swing["range"].range(),
                                   swing["across"].range());
}

Segment::MarkerName read_marker_name(const TomlValue& entry) {
  const std::string pattern =
      absl::StrReplaceAll(entry["name"].text(), {{"<lateral>", "(L|LAT|LATERAL|OUT|OUTER|EXT)"},
                                                 {"<medial>", "(M|MED|MEDIAL|IN|INNER|INT)"}});
  if (pattern.size() > kLongestNamePattern)
    entry.fail(fmt::format("a name has at most {} letters", kLongestNamePattern));
  if (entry.has("offset")) return {pattern, entry["offset"].vector()};
  return {pattern, entry.vector_or_zero("near"), false};
}

// `names` are those of the hand's angles so far.
Segment::Angle read_angle(const TomlValue& entry, std::vector<std::string>& names) {
  Segment::Angle angle{entry["axis"].direction(), entry["range"].range(),
                       radians(entry["mean"].number()), radians(entry["sigma"].number())};
  if (angle.sigma < 1e-3) entry["sigma"].fail("a sigma is 0.1 degrees or more");
  for (const TomlValue& coupling : entry.list("follows")) {
    const std::vector<TomlValue> parts = coupling.items(2);
    const auto leader = std::ranges::find(names, parts[0].text());
    if (leader == names.end()) coupling.fail("no angle above this one is named " + parts[0].text());
    angle.couplings.emplace_back(leader - names.begin(), parts[1].number());
  }
  names.push_back(entry["name"].text());
  if (std::cmp_greater(names.size(), HandModel::kMostAngles))
    entry.fail(fmt::format("a hand has at most {} angles", HandModel::kMostAngles));
  return angle;
}

Segment read_segment(const TomlValue& entry) {
  const std::string role = entry.has("role") ? entry["role"].text() : "other";
  const auto* known = std::ranges::find(kRoleNames, role);
  if (known == kRoleNames.end())
    entry["role"].fail(fmt::format("a role is one of {}", fmt::join(kRoleNames, ", ")));
  Segment segment{.role = static_cast<SegmentRole>(known - kRoleNames.begin()),
                  .bend_stiffness = entry.amount("bend_stiffness"),
                  .gives_size = entry.flag("gives_size", false),
                  .heel = entry.amount("heel")};
  if (entry.has("prior")) {
    segment.prior = {entry["prior"].vector_or_zero("mean"), entry["prior"]["sigma"].vector()};
    if (segment.prior.sigma.minCoeff() < 1e-3) entry["prior"].fail("a sigma is 0.001 or more");
  }
  for (const TomlValue& shape : entry.list("capsules")) {
    segment.capsules.push_back({shape["along"].pair(), shape.vector_or_zero("from"),
                                shape.vector_or_zero("to"), shape.amount("radius")});
  }
  for (const TomlValue& place : entry.list("landmarks")) {
    segment.landmarks.push_back(
        {place.vector_or_zero("offset"), place.amount("reach"), place.amount("weight")});
  }
  for (const TomlValue& name : entry.list("markers"))
    segment.marker_names.push_back(read_marker_name(name));
  segment.standing = segment.seated = exp_rotation(radians(1) * entry.vector_or_zero("standing"));
  if (entry.has("seated")) segment.seated = exp_rotation(radians(1) * entry["seated"].vector());
  segment.back = entry.vector_or_zero("back");
  return segment;
}

void mirror_joint(Joint& joint, Segment& segment) {
  joint.name = twin_name(joint.name);
  joint.offset.x() *= -1;
  if (joint.tip) joint.tip->x() *= -1;
  joint.limits = joint.limits.mirrored();
  segment.side = -1;
  segment.gives_size = false;
  segment.prior.mean.tail<2>() *= -1;
  for (Segment::CapsuleShape& shape : segment.capsules) {
    shape.from.x() *= -1;
    shape.to.x() *= -1;
  }
  for (Segment::Landmark& landmark : segment.landmarks) landmark.offset.x() *= -1;
  // A name is read for the left side, and then turned to its own.
  segment.marker_names.clear();
  for (Quat* held : {&segment.standing, &segment.seated}) held->vec().tail<2>() *= -1;
  for (Segment::Angle& angle : segment.angles) angle.axis.tail<2>() *= -1;
  segment.back.x() *= -1;
}

class TemplateReader {
 public:
  // `text` is kept with it, for actor files; it is empty for the built-in one.
  TemplateReader(const TomlFile& file, std::string text)
      : root_(file, file.table()), mirrors_(root_.flag("mirror", true)) {
    made_.text = std::move(text);
    file.check_version(kTemplateVersion, "a skeleton template");
    refuse_unknown_keys(file, file.table());
  }

  Skeleton read() {
    // Each left limb is followed by its mirror image, which keeps the joints depth first.
    std::vector<TomlValue> limb;
    const auto end_limb = [&] {
      for (const TomlValue& entry : std::exchange(limb, {})) add_joint(entry, true);
    };
    for (const TomlValue& entry : root_["joint"].items()) {
      if (!made_.text.empty()) check_patterns(entry);
      if (entry.has("optional")) continue;
      if (!entry.has("parent") || !entry["parent"].text().starts_with(kSides[0])) end_limb();
      add_joint(entry, false);
      if (made_.segments.back().side != 0) limb.push_back(entry);
    }
    end_limb();
    if (std::ranges::none_of(made_.segments, &Segment::gives_size))
      root_["joint"].fail("no joint has `gives_size = true`");
    for (JointIndex j = 0; j < skeleton_.size(); ++j)
      made_.segments[j].twin = mirrors_ ? skeleton_.index_of(twin_name(skeleton_[j].name)) : j;
    for (BodyPart& part : made_.parts) complete_part(part);
    if (std::cmp_greater(std::ranges::count(made_.parts, true, &BodyPart::is_leg), kMostFeet))
      root_["joint"].fail(fmt::format("a template has at most {} legs", kMostFeet));
    if (!made_.text.empty()) add_plain_capsules();
    read_search_hints();
    read_options();
    made_.name = root_["name"].text();
    made_.joints = skeleton_.joints;
    return skeleton_of(std::make_shared<const SkeletonTemplate>(std::move(made_)));
  }

 private:
  JointIndex parent_of(const TomlValue& entry, bool mirrored) const {
    if (skeleton_.joints.empty()) {
      if (entry.has("parent"))
        entry["parent"].fail("the first joint is the root, and has no parent");
      return kNoJoint;
    }
    const std::string name = entry["parent"].text();
    const auto parent = skeleton_.find(mirrored ? twin_name(name) : name);
    if (!parent) entry["parent"].fail("no joint above this one is named " + name);
    return *parent;
  }

  static void check_patterns(const TomlValue& entry) {
    for (const TomlValue& name : entry.list("markers")) {
      try {
        std::ignore = std::regex(read_marker_name(name).pattern);
      } catch (const std::regex_error&) {
        name.fail("this name is no regular expression");
      }
    }
  }

  // Without the joint's parent.
  std::pair<Joint, Segment> read_joint(const TomlValue& entry) const {
    Joint joint{entry["name"].text(), kNoJoint, entry["offset"].vector()};
    if (mirrors_ && (joint.name.starts_with(kSides[1]) ||
                     (!entry.has("parent") && twin_name(joint.name) != joint.name)))
      entry["name"].fail("only the left side is given, and the root has no side");
    if (joint.offset.norm() < 0.001) entry["offset"].fail("an offset is 1 mm or more");
    if (entry.has("tip")) joint.tip = entry["tip"].vector();
    joint.stiffness = entry.amount("stiffness");
    read_freedoms(entry, joint);
    Segment segment = read_segment(entry);
    if (segment.role == SegmentRole::kToes) joint.kind = JointKind::kFixed;
    segment.side = mirrors_ && joint.name.starts_with(kSides[0]) ? 1 : 0;
    return {joint, segment};
  }

  OptionalJoints read_option(const std::vector<TomlValue>& entries, bool mirrored) {
    OptionalJoints option{skeleton_[parent_of(entries[0], mirrored)].name};
    std::vector<std::string> names;
    std::vector<std::string> angles;
    for (const TomlValue& entry : entries) {
      auto [joint, segment] = read_joint(entry);
      const auto parent = std::ranges::find(names, entry["parent"].text());
      if (parent != names.end()) joint.parent = parent - names.begin();
      if (parent == names.end() && entry["parent"].text() != entries[0]["parent"].text())
        entry["parent"].fail("optional joints hang from each other, and from one other joint");
      names.push_back(joint.name);
      for (const TomlValue& angle : entry.list("angles"))
        segment.angles.push_back(read_angle(angle, angles));
      if ((segment.role == SegmentRole::kFinger) == segment.angles.empty() ||
          (!option.segments.empty() && segment.role != option.segments[0].role))
        entry.fail("a finger has `angles`, no other joint has, and a group has one role");
      if (mirrored) mirror_joint(joint, segment);
      if (skeleton_.find(joint.name) || !optional_names_.insert(joint.name).second)
        entry["name"].fail("there is already a joint named " + joint.name);
      if (segment.back.isZero(0) && joint.parent != kNoJoint)
        segment.back = option.segments[joint.parent].back;
      option.segments.push_back(std::move(segment));
      option.joints.push_back(std::move(joint));
    }
    const JointIndex base = skeleton_.index_of(option.base);
    option.divides = entries.size() == 1 && option.segments[0].role == made_.segments[base].role &&
                     option.joints[0].offset.norm() < skeleton_.bone(base).norm() &&
                     skeleton_.next_joint(base);
    return option;
  }

  void read_options() {
    std::vector<std::vector<TomlValue>> groups;
    for (const TomlValue& entry : root_["joint"].items()) {
      if (!entry.has("optional")) continue;
      if (groups.empty() || groups.back()[0]["optional"].text() != entry["optional"].text())
        groups.emplace_back();
      groups.back().push_back(entry);
    }
    for (const std::vector<TomlValue>& group : groups) {
      made_.options.push_back(read_option(group, false));
      if (made_.options.back().segments[0].side != 0)
        made_.options.push_back(read_option(group, true));
    }
    std::ranges::stable_partition(made_.options, std::not_fn(&OptionalJoints::are_fingers));
  }

  void add_joint(const TomlValue& entry, bool mirrored) {
    auto [joint, segment] = read_joint(entry);
    joint.parent = parent_of(entry, mirrored);
    if (segment.role == SegmentRole::kFinger) entry["role"].fail("a finger is `optional`");
    if (mirrored) mirror_joint(joint, segment);
    if (skeleton_.find(joint.name))
      entry["name"].fail("there is already a joint named " + joint.name);
    if (skeleton_.size() == kMostTemplateJoints)
      entry.fail(fmt::format("a template has at most {} joints", kMostTemplateJoints));
    if (joint.parent == kNoJoint) {
      made_.parts.push_back({"trunk"});
    } else if (entry.has("part")) {
      const std::string side = segment.side == 0 ? "" : lower_case(kSides[mirrored ? 1 : 0]) + " ";
      segment.part = made_.parts.size();
      made_.parts.push_back({side + entry["part"].text(), skeleton_.size()});
    } else {
      segment.part = made_.segments[joint.parent].part;
    }
    skeleton_.joints.push_back(std::move(joint));
    made_.segments.push_back(std::move(segment));
    entries_.push_back(entry);
  }

  void complete_part(BodyPart& part) const {
    using enum SegmentRole;
    const auto role = [&](std::optional<JointIndex> j) {
      return j ? made_.segments[*j].role : kOther;
    };
    if (part.root == 0) return;
    const JointIndex parent = skeleton_[part.root].parent;
    if (made_.segments[parent].part != kTrunk)
      entries_[part.root].fail("a part hangs from the trunk");
    part.girdle = role(parent) == kClavicle ? parent : part.root;
    part.twin = made_.segments[made_.segments[part.root].twin].part;
    part.is_leg = role(part.root) == kThigh;
    if (!part.is_leg && role(part.root) != kUpperArm) return;
    const auto middle = skeleton_.next_joint(part.root);
    const auto end = middle ? skeleton_.next_joint(*middle) : std::nullopt;
    if (!end || skeleton_[*middle].kind != JointKind::kHinge ||
        (part.is_leg && role(skeleton_.next_joint(*end)) != kToes)) {
      entries_[part.root].fail(
          "a limb goes on with a hinge and one more joint, and a leg then with toes");
    }
    part.middle = *middle;
    part.end = *end;
  }

  // A bone needs some skin for its markers to be found on it.
  void add_plain_capsules() {
    constexpr double kRadiusPerLength = 0.15;
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      Segment& segment = made_.segments[j];
      if (segment.capsules.empty() && segment.role != SegmentRole::kToes)
        segment.capsules.push_back(
            {{0, 1}, Vec3::Zero(), Vec3::Zero(), kRadiusPerLength * skeleton_.bone(j).norm()});
    }
  }

  void read_search_hints() {
    made_.lowest_marker = root_.amount("lowest_marker");
    for (const TomlValue& height : root_.list("highest_markers")) {
      if (made_.highest_markers.emplace_back(height.number()) <= made_.lowest_marker)
        height.fail("the highest marker is above the lowest");
    }
    if (made_.highest_markers.empty()) {
      double& highest = made_.highest_markers.emplace_back(made_.lowest_marker + 0.01);
      for (JointIndex j = 0; j < skeleton_.size(); ++j)
        highest = std::max(highest, skeleton_.rest_position(j).y());
    }
    for (const TomlValue& triangle : root_.list("trunk_triangles")) {
      const std::vector<TomlValue> corners = triangle.items(3);
      made_.trunk_triangles.push_back(
          {corners[0].vector(), corners[1].vector(), corners[2].vector()});
    }
  }

  TomlValue root_;
  bool mirrors_;
  std::set<std::string> optional_names_;
  SkeletonTemplate made_;
  Skeleton skeleton_;
  // Each joint's.
  std::vector<TomlValue> entries_;
};

}  // namespace

Skeleton read_template(const std::filesystem::path& path) {
  return parse_template(read_toml_text(path), path);
}

Skeleton parse_template(const std::string& text, const std::filesystem::path& path) {
  return TemplateReader(TomlFile(path, text), text).read();
}

const Skeleton& human_skeleton() {
  static const Skeleton skeleton = [] {
    const char* text =
#include "human_template_text.inc"
        ;
    return TemplateReader(TomlFile("human.toml", text), "").read();
  }();
  return skeleton;
}

}  // namespace sinew::formats
