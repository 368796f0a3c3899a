#include "formats/template_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/body/motion.hpp"
#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kTemplateVersion = 1;
constexpr std::size_t kMostTemplateJoints = 256;
// No length, angle or weight of a template is larger.
constexpr double kLargestTemplateNumber = 1e3;
// In the order of SegmentRole.
constexpr std::array<std::string_view, 14> kRoleNames{
    "other",     "pelvis",  "spine", "chest", "neck",  "head", "clavicle",
    "upper_arm", "forearm", "hand",  "thigh", "shank", "foot", "toes"};

constexpr auto kTemplateKeys = std::to_array<std::string_view>({"across",
                                                                "along",
                                                                "axis",
                                                                "bend_stiffness",
                                                                "capsules",
                                                                "from",
                                                                "gives_size",
                                                                "heel",
                                                                "highest_markers",
                                                                "joint",
                                                                "landmarks",
                                                                "lowest_marker",
                                                                "mean",
                                                                "name",
                                                                "offset",
                                                                "parent",
                                                                "part",
                                                                "prior",
                                                                "radius",
                                                                "range",
                                                                "reach",
                                                                "role",
                                                                "sigma",
                                                                "stiffness",
                                                                "swing",
                                                                "tip",
                                                                "to",
                                                                "trunk_triangles",
                                                                "twist",
                                                                "weight",
                                                                "version"});

void refuse_unknown_keys(const TomlFile& file, const toml::node& node) {
  if (const toml::array* list = node.as_array()) {
    for (const toml::node& item : *list) refuse_unknown_keys(file, item);
  } else if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      if (std::ranges::count(kTemplateKeys, key.str()) == 0)
        file.fail(value, excerpt(key.str()) + " is no key of a template" +
                             key_hint(key.str(), kTemplateKeys));
      refuse_unknown_keys(file, value);
    }
  }
}

// A table of the file, whose values are checked as they are read.
class TemplateTable {
 public:
  TemplateTable(const TomlFile& file, const toml::node& node) : file_(&file), node_(&node) {}

  [[noreturn]] void fail(const std::string& cause) const { file_->fail(*node_, cause); }
  const toml::node* find(const char* key) const { return toml::node_view(*node_)[key].node(); }
  bool has(const char* key) const { return find(key) != nullptr; }
  TemplateTable operator[](const char* key) const {
    if (!has(key)) fail(fmt::format("`{}` is missing", key));
    return {*file_, *find(key)};
  }

  std::string text() const {
    if (node_->value_or(std::string()).empty()) fail("this is a text, in quotes");
    return *node_->value<std::string>();
  }
  double number() const {
    const double value = node_->value_or(HUGE_VAL);
    if (!(std::abs(value) <= kLargestTemplateNumber)) fail("this is a number of at most 1000");
    return value;
  }
  std::vector<TemplateTable> items(std::optional<std::size_t> count = std::nullopt) const {
    const toml::array* list = node_->as_array();
    if (list == nullptr || count.value_or(list->size()) != list->size())
      fail(count ? fmt::format("this is a list of {}", *count) : "this is a list");
    std::vector<TemplateTable> found;
    for (const toml::node& item : *list) found.emplace_back(*file_, item);
    return found;
  }
  Vec2 pair() const { return {items(2)[0].number(), items(2)[1].number()}; }
  Vec3 vector() const { return {items(3)[0].number(), items(3)[1].number(), items(3)[2].number()}; }
  Vec3 direction() const {
    if (vector().norm() < 1e-6) fail("an axis cannot be zero");
    return vector().normalized();
  }
  AngleRange range() const {
    const Vec2 ends = pair();
    if (ends[0] < -180 || ends[0] >= ends[1] || ends[1] > 180)
      fail("a range is two rising angles within 180 degrees of 0");
    return {radians(ends[0]), radians(ends[1])};
  }

  double amount(const char* key) const {
    const double value = has(key) ? (*this)[key].number() : 0;
    if (value < 0) (*this)[key].fail(fmt::format("`{}` cannot be negative", key));
    return value;
  }
  Vec3 vector_or_zero(const char* key) const {
    return has(key) ? (*this)[key].vector() : Vec3::Zero();
  }
  std::vector<TemplateTable> list(const char* key) const {
    return has(key) ? (*this)[key].items() : std::vector<TemplateTable>();
  }

 private:
  const TomlFile* file_;
  const toml::node* node_;
};

void read_freedoms(const TemplateTable& entry, Joint& joint) {
  if (!entry.has("twist") && !entry.has("swing")) return;
  const Vec3 axis = entry["twist"]["axis"].direction();
  const AngleRange twist = entry["twist"]["range"].range();
  if (!entry.has("swing")) {
    joint.kind = JointKind::kHinge;
    joint.limits = JointLimits::hinge(axis, twist);
    return;
  }
  const TemplateTable swing = entry["swing"];
  if (std::abs(axis.dot(swing["axis"].direction())) > 1e-6)
    swing.fail("the axis of a swing is square to that of the twist");
  joint.limits = JointLimits::ball(axis, twist, swing["axis"].direction(), swing["range"].range(),
                                   swing["across"].range());
}

Segment read_segment(const TemplateTable& entry) {
  const std::string role = entry.has("role") ? entry["role"].text() : "other";
  const auto* known = std::ranges::find(kRoleNames, role);
  if (known == kRoleNames.end())
    entry["role"].fail(fmt::format("a role is one of {}", fmt::join(kRoleNames, ", ")));
  Segment segment{.role = static_cast<SegmentRole>(known - kRoleNames.begin()),
                  .bend_stiffness = entry.amount("bend_stiffness"),
                  .gives_size = toml::node_view(entry.find("gives_size")).value_or(false),
                  .heel = entry.amount("heel")};
  if (entry.has("prior")) {
    segment.prior = {entry["prior"].vector_or_zero("mean"), entry["prior"]["sigma"].vector()};
    if (segment.prior.sigma.minCoeff() < 1e-3) entry["prior"].fail("a sigma is 0.001 or more");
  }
  for (const TemplateTable& shape : entry.list("capsules")) {
    segment.capsules.push_back({shape["along"].pair(), shape.vector_or_zero("from"),
                                shape.vector_or_zero("to"), shape.amount("radius")});
  }
  for (const TemplateTable& place : entry.list("landmarks")) {
    segment.landmarks.push_back(
        {place.vector_or_zero("offset"), place.amount("reach"), place.amount("weight")});
  }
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
}

class TemplateReader {
 public:
  explicit TemplateReader(const TomlFile& file) : root_(file, file.table()) {
    file.check_version(kTemplateVersion, "a skeleton template");
    refuse_unknown_keys(file, file.table());
  }

  Skeleton read() {
    // Each left limb is followed by its mirror image, which keeps the joints depth first.
    std::vector<TemplateTable> limb;
    const auto end_limb = [&] {
      for (const TemplateTable& entry : std::exchange(limb, {})) add_joint(entry, true);
    };
    for (const TemplateTable& entry : root_["joint"].items()) {
      if (!entry.has("parent") || !entry["parent"].text().starts_with(kSides[0])) end_limb();
      add_joint(entry, false);
      if (made_.segments.back().side != 0) limb.push_back(entry);
    }
    end_limb();
    if (std::ranges::none_of(made_.segments, &Segment::gives_size))
      root_["joint"].fail("no joint has `gives_size = true`");
    for (JointIndex j = 0; j < skeleton_.size(); ++j)
      made_.segments[j].twin = skeleton_.index_of(twin_name(skeleton_[j].name));
    for (BodyPart& part : made_.parts) complete_part(part);
    if (std::cmp_greater(std::ranges::count(made_.parts, true, &BodyPart::is_leg), kMostFeet))
      root_["joint"].fail(fmt::format("a template has at most {} legs", kMostFeet));
    read_search_hints();
    made_.name = root_["name"].text();
    made_.joints = skeleton_.joints;
    return skeleton_of(std::make_shared<const SkeletonTemplate>(std::move(made_)));
  }

 private:
  JointIndex parent_of(const TemplateTable& entry, bool mirrored) const {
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

  void add_joint(const TemplateTable& entry, bool mirrored) {
    Joint joint{entry["name"].text(), parent_of(entry, mirrored), entry["offset"].vector()};
    if (joint.name.starts_with(kSides[1]) ||
        (joint.parent == kNoJoint && twin_name(joint.name) != joint.name))
      entry["name"].fail("only the left side is given, and the root has no side");
    if (joint.offset.norm() < 0.001) entry["offset"].fail("an offset is 1 mm or more");
    if (entry.has("tip")) joint.tip = entry["tip"].vector();
    joint.stiffness = entry.amount("stiffness");
    read_freedoms(entry, joint);
    Segment segment = read_segment(entry);
    if (segment.role == SegmentRole::kToes) joint.kind = JointKind::kFixed;
    segment.side = joint.name.starts_with(kSides[0]) ? 1 : 0;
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

  void read_search_hints() {
    made_.lowest_marker = root_.amount("lowest_marker");
    for (const TemplateTable& height : root_.list("highest_markers")) {
      if (made_.highest_markers.emplace_back(height.number()) <= made_.lowest_marker)
        height.fail("the highest marker is above the lowest");
    }
    for (const TemplateTable& triangle : root_.list("trunk_triangles")) {
      const std::vector<TemplateTable> corners = triangle.items(3);
      made_.trunk_triangles.push_back(
          {corners[0].vector(), corners[1].vector(), corners[2].vector()});
    }
  }

  TemplateTable root_;
  SkeletonTemplate made_;
  Skeleton skeleton_;
  // Each joint's.
  std::vector<TemplateTable> entries_;
};

}  // namespace

Skeleton read_template(const std::filesystem::path& path) {
  return TemplateReader(TomlFile(path)).read();
}

Skeleton parse_template(const std::string& text, const std::filesystem::path& path) {
  return TemplateReader(TomlFile(path, text)).read();
}

const Skeleton& human_skeleton() {
  static const Skeleton skeleton = parse_template(
#include "human_template_text.inc"
      , "human.toml");
  return skeleton;
}

}  // namespace sinew::formats
