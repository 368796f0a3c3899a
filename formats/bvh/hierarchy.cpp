#include "formats/bvh/hierarchy.hpp"

#include <fmt/core.h>

#include <cmath>

#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

constexpr std::size_t kMostBvhJoints = 10'000;
constexpr std::size_t kDeepestBvhJoint = 500;

class HierarchyParser {
 public:
  explicit HierarchyParser(LineReader& lines) : lines_(lines) {}

  BvhHierarchy parse() {
    find_start();
    std::string keyword = lower_case(word());
    for (; keyword == "root"; keyword = lower_case(word())) parse_joint(kNoJoint, 0);
    if (result_.skeleton.joints.empty()) unexpected(keyword, "ROOT");
    if (keyword != "motion") unexpected(keyword, "MOTION");
    expect("frames");
    result_.stated_frames = count("the number of frames", 4e9);
    expect("frame");
    expect("time");
    result_.frame_time = number("the frame time");
    return std::move(result_);
  }

 private:
  void find_start() {
    constexpr int kMostLinesAbove = 100;
    for (int i = 0; i < kMostLinesAbove; ++i) {
      rest_ = lines_.next().value_or("");
      if (lower_case(take_word(rest_)) == "hierarchy") return;
    }
    throw FileError(lines_.file().path(), "not a BVH file: it does not start with HIERARCHY");
  }

  // The next word, on whichever line. A brace is a word, and a colon ends one.
  std::string_view word() {
    while (true) {
      rest_ = trimmed(rest_);
      if (rest_.empty() || rest_.starts_with('#')) {
        const auto line = lines_.next();
        if (!line) lines_.fail("the file is cut short: it ends before its first frame");
        rest_ = *line;
        continue;
      }
      const std::string_view found =
          rest_.substr(0, std::max<std::size_t>(rest_.find_first_of(" \t:{}"), 1));
      rest_.remove_prefix(found.size());
      if (found != ":") return found;
    }
  }

  // What stands before the opening brace. It may have spaces in it.
  std::string name() {
    const std::string_view text = rest_.substr(0, rest_.find('{'));
    rest_.remove_prefix(text.size());
    return platform::as_utf8(trimmed(text));
  }

  [[noreturn]] void unexpected(std::string_view found, std::string_view wanted) const {
    lines_.fail(fmt::format("expected {}, not {}", wanted, excerpt(found)));
  }

  void expect(std::string_view keyword) {
    const std::string_view found = word();
    if (lower_case(found) != keyword) unexpected(found, excerpt(keyword));
  }

  double number(std::string_view what) {
    const std::string_view found = word();
    const auto value = parse_number(found);
    if (!value || !std::isfinite(*value)) unexpected(found, what);
    return *value;
  }

  std::size_t count(std::string_view what, double most) {
    const double value = number(what);
    if (value < 0 || value > most || value != std::floor(value)) {
      lines_.fail(fmt::format("{} cannot be {}", what, value));
    }
    return static_cast<std::size_t>(value);
  }

  Vec3 offset() {
    Vec3 values;
    for (double& value : values) value = number("three numbers after OFFSET");
    return values * kMetresPerBvhUnit;
  }

  void parse_channels(JointIndex joint) {
    using Kind = BvhChannel::Kind;
    for (std::size_t left = count("the number of channels", 9); left > 0; --left) {
      const std::string title = lower_case(word());
      const std::string kind = title.substr(1);
      BvhChannel channel{joint, Kind::kRotation, title[0] - 'x'};
      if (kind == "position") channel.kind = Kind::kPosition;
      if (kind == "scale") channel.kind = Kind::kScale;
      if (channel.axis < 0 || channel.axis > 2 ||
          (channel.kind == Kind::kRotation && kind != "rotation")) {
        unexpected(title, "a channel such as Xposition or Zrotation");
      }
      result_.channels.push_back(channel);
    }
  }

  Vec3 parse_end_site() {
    name();
    expect("{");
    expect("offset");
    Vec3 tip = offset();
    expect("}");
    return tip;
  }

  void parse_joint(JointIndex parent, std::size_t depth) {
    std::vector<Joint>& joints = result_.skeleton.joints;
    const JointIndex index = joints.size();
    if (index == kMostBvhJoints || depth == kDeepestBvhJoint) {
      lines_.fail(fmt::format("the skeleton is over the limit of {} joints, {} deep",
                              kMostBvhJoints, kDeepestBvhJoint));
    }
    joints.push_back({.name = name(), .parent = parent});
    if (joints.back().name.empty()) joints.back().name = fmt::format("Joint{}", index);
    expect("{");
    for (std::string keyword = lower_case(word()); keyword != "}"; keyword = lower_case(word())) {
      if (keyword == "offset") {
        joints[index].offset = offset();
      } else if (keyword == "channels") {
        parse_channels(index);
      } else if (keyword == "joint") {
        parse_joint(index, depth + 1);
      } else if (keyword == "end") {
        joints[index].tip = parse_end_site();
      } else {
        unexpected(keyword, "OFFSET, CHANNELS, JOINT, End Site or }");
      }
    }
  }

  LineReader& lines_;
  // What is left of the current line.
  std::string_view rest_;
  BvhHierarchy result_;
};

}  // namespace

BvhHierarchy read_bvh_hierarchy(LineReader& lines) { return HierarchyParser(lines).parse(); }

}  // namespace sinew::formats
