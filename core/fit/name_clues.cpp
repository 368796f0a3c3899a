#include "core/fit/name_clues.hpp"

#include <algorithm>
#include <cctype>
#include <regex>
#include <set>

#include "core/fit/point_names.hpp"

namespace sinew::inline core {
namespace {

// A longer name is no marker's, and std::regex recurses on each letter.
constexpr std::size_t kLongestReadName = 64;
// In metres, on a body of its template's size: a marker this near the centre line has no side, and
// one this far from the place that it is named for is somewhere else.
constexpr double kOnCentreLine = 0.02;
constexpr double kFarFromNamedPlace = 0.16;

// A name without its side.
struct SidedName {
  std::string rest;
  int side = 0;
  // The side is a last letter, which may be the word's own, as in HEEL.
  bool is_weak = false;
};

// "pRightKnee_2" is P, RIGHT, KNEE and 2.
std::vector<std::string> name_words(std::string_view name) {
  static const std::regex word("[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+");
  std::vector<std::string> words;
  for (std::cregex_iterator at(name.data(), name.data() + name.size(), word), end; at != end; ++at)
    words.push_back(plain_name(at->str()));
  std::erase_if(words, [](const std::string& one) { return one == "STUDY" || one == "MARKER"; });
  if (name.starts_with('p') && !words.empty() && words[0] == "P") words.erase(words.begin());
  return words;
}

std::string joined_words(std::span<const std::string> words, std::size_t except = kNoJoint) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) text += i == except ? "" : words[i];
  return text;
}

// The ways to take a side out of a name, the likeliest first. `all` has the take's plain names.
std::vector<SidedName> sided_readings(std::string_view name, const std::set<std::string>& all) {
  const std::vector<std::string> words = name_words(name);
  const std::string whole = joined_words(words);
  const auto exists_with = [&](std::size_t at, char letter) {
    return all.contains(std::string(whole).replace(at, 1, 1, letter));
  };
  // Beside EPICM, EPICL is lateral.
  const bool ends_laterally = whole.ends_with('L') && exists_with(whole.size() - 1, 'M');
  std::vector<SidedName> readings;
  static const std::regex side_word("L|R|LEFT|RIGHT|[LR][XT]");
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (std::regex_match(words[i], side_word) && !(ends_laterally && i + 1 == words.size()))
      readings.push_back({joined_words(words, i), words[i][0] == 'L' ? 1 : -1});
  }
  // Beside R3, L3 is no vertebra.
  const bool is_paired =
      whole.starts_with('L') ? exists_with(0, 'R') : whole.starts_with('R') && exists_with(0, 'L');
  if (!is_paired) readings.push_back({whole});
  static const std::regex side_first("(L|R)(EFT|IGHT)?(.+)");
  static const std::regex side_last("(.+?)(L|R)(EFT|IGHT)?([0-9]*)");
  std::smatch parts;
  if (std::regex_match(whole, parts, side_first))
    readings.push_back({parts[3], parts[1] == "L" ? 1 : -1});
  if (!ends_laterally && std::regex_match(whole, parts, side_last))
    readings.push_back({parts.str(1) + parts.str(4), parts[2] == "L" ? 1 : -1, true});
  return readings;
}

class NameReader {
 public:
  NameReader(const Skeleton& skeleton, std::span<const std::string> names) : skeleton_(skeleton) {
    const SkeletonTemplate& usual = template_of(skeleton);
    add_rules(true);
    for (const OptionalJoints& option : usual.options) {
      if (option.are_fingers()) add_finger_rules(option);
    }
    add_rules(false);
    for (const std::string& name : names) {
      if (name.size() < kLongestReadName)
        all_.insert(joined_words(name_words(without_subject(name))));
    }
  }

  MarkerClue read(std::string_view name) const {
    if (name.size() >= kLongestReadName) return {};
    if (const auto named = by_joint_name(without_subject(name))) return *named;
    static const std::regex object(
        "WHEEL|CHAIR|SEAT|BOX|TABLE|STICK|RACKET|ROBOT|TREADMILL|PLATE|BIKE|PEDAL|PILLOW|^SYNC|^"
        "PUCK");
    if (std::regex_search(plain_name(name), object)) return {.is_object = true};
    MarkerClue own = by_rules(without_subject(name));
    if (own.names_segment() || subject_of(name).empty()) return own;
    // Some programs make a subject of each cluster, as in "ForearmL:Marker2".
    MarkerClue cluster = by_rules(subject_of(name));
    cluster.exact = false;
    return cluster.names_segment() && name_words(without_subject(name)).size() < 2 ? cluster : own;
  }

 private:
  void add_rules(bool exact) {
    const std::vector<Segment>& segments = template_of(skeleton_).segments;
    for (JointIndex j = 0; j < segments.size(); ++j) {
      for (const Segment::MarkerName& name : segments[j].marker_names) {
        if (name.exact == exact && segments[j].role != SegmentRole::kFinger)
          rules_.emplace_back(std::regex(name.pattern), MarkerClue{j, name.offset, exact});
      }
    }
  }

  void add_finger_rules(const OptionalJoints& hand) {
    std::size_t finger = 0;
    for (std::size_t j = 0; j < hand.joints.size(); ++j) {
      if (hand.joints[j].parent != kNoJoint) continue;
      for (const Segment::MarkerName& name : hand.segments[j].marker_names) {
        rules_.emplace_back(std::regex(name.pattern),
                            MarkerClue{.bone = skeleton_.index_of(hand.base),
                                       .offset = hand.joints[j].offset + hand.segments[j].back,
                                       .finger = finger});
      }
      ++finger;
    }
  }

  // As in "LeftLeg_2", which is how learned markers are named.
  std::optional<MarkerClue> by_joint_name(std::string_view name) const {
    const auto dash = name.find_last_of("_-. ");
    const auto joint =
        dash == std::string_view::npos ? std::nullopt : skeleton_.find(name.substr(0, dash));
    if (!joint || role_of(skeleton_, *joint) == SegmentRole::kFinger) return std::nullopt;
    MarkerClue clue = clue_of(skeleton_, {"", *joint, scaled_template(skeleton_).bone(*joint) / 2});
    clue.exact = false;
    clue.side = template_of(skeleton_).segments[*joint].side;
    return clue;
  }

  MarkerClue by_rules(std::string_view name) const {
    MarkerClue only_side;
    MarkerClue only_place;
    for (const auto& [rest, side, is_weak] : sided_readings(name, all_)) {
      if (is_weak && only_place.names_segment()) break;
      for (const auto& [pattern, clue] : rules_) {
        if (!std::regex_match(rest, pattern)) continue;
        MarkerClue read = on_side(clue, side);
        // LMAL is a left ankle's, but LARMm a lower arm's.
        if (only_place.names_segment() && only_place.bone != read.bone) return only_place;
        if (!lacks_side(skeleton_, read)) return read;
        only_place = read;
        break;
      }
      const char* other = side > 0 ? "R" : "L";
      if (side != 0 && only_side.side == 0 &&
          (all_.contains(other + rest) || all_.contains(rest + other)))
        only_side.side = side;
    }
    return only_place.names_segment() ? only_place : only_side;
  }

  MarkerClue on_side(MarkerClue clue, int side) const {
    clue.side = side;
    if (template_of(skeleton_).segments[clue.bone].side != 0) return clue;
    // One of a pair that is worn alone lies between the two.
    if (side == 0 && clue.offset.x() != 0) {
      clue.offset.x() = 0;
      clue.exact = false;
    }
    if (side != 0 && clue.offset.x() == 0) clue.exact = false;
    return clue;
  }

  const Skeleton& skeleton_;
  std::vector<std::pair<std::regex, MarkerClue>> rules_;
  std::set<std::string> all_;
};

// Whether the two bones are one, or meet at a joint with at most one short bone between.
bool are_neighbours(const Skeleton& skeleton, JointIndex a, JointIndex b) {
  const auto above = [&](JointIndex j) { return j == kNoJoint ? j : skeleton[j].parent; };
  const bool one_part = part_of(skeleton, a) == part_of(skeleton, b);
  return a == b || above(a) == b || above(b) == a || above(a) == above(b) ||
         (one_part && part_of(skeleton, a) == kTrunk && (a == 0) == (b == 0));
}

}  // namespace

std::vector<MarkerClue> read_names(const Skeleton& skeleton, std::span<const std::string> names) {
  const NameReader reader(skeleton, names);
  std::vector<MarkerClue> clues;
  for (const std::string& name : names) clues.push_back(reader.read(name));
  return clues;
}

bool names_an_animal(std::span<const std::string> names) {
  static const std::regex animal(
      "HIND|TAIL|WITHERS|PAW|HOOF|FETLOCK|STIFLE|HOCK(?!EY)|CROUP|(FORE|FRONT|BACK|REAR)LEG");
  const auto is_animals = [](const std::string& name) {
    return name.size() < kLongestReadName &&
           std::regex_search(plain_name(without_subject(name)), animal);
  };
  // A costume may have a tail.
  return 4 * static_cast<std::size_t>(std::ranges::count_if(names, is_animals)) > names.size();
}

MarkerClue clue_of(const Skeleton& skeleton, const WornMarker& marker) {
  MarkerClue clue{marker.bone, marker.offset, true,
                  template_of(skeleton).segments[marker.bone].side};
  if (clue.side == 0 && std::abs(marker.offset.x()) > kOnCentreLine)
    clue.side = marker.offset.x() > 0 ? 1 : -1;
  if (clue.side < 0) {
    clue.bone = template_of(skeleton).segments[marker.bone].twin;
    clue.offset.x() *= -1;
  }
  return clue;
}

WornMarker place_of(const Skeleton& skeleton, const MarkerClue& clue) {
  if (clue.side >= 0) return {"", clue.bone, clue.offset};
  return {"", template_of(skeleton).segments[clue.bone].twin,
          clue.offset.cwiseProduct(Vec3(-1, 1, 1))};
}

bool lacks_side(const Skeleton& skeleton, const MarkerClue& clue) {
  return clue.names_segment() && clue.side == 0 &&
         template_of(skeleton).segments[clue.bone].side != 0;
}

NameAgreement agreement_of(const Skeleton& skeleton, const MarkerClue& clue,
                           const WornMarker& marker) {
  using enum NameAgreement;
  const double size = body_scale(skeleton);
  JointIndex bone = marker.bone;
  while (role_of(skeleton, bone) == SegmentRole::kFinger) bone = skeleton[bone].parent;
  const Vec3 at_rest = skeleton.rest_position(marker.bone) + marker.offset;
  const int side = clue_of(skeleton, {"", bone, marker.offset / size}).side;
  const NameAgreement by_side = side * clue.side < 0 ? kOtherSide : kAgrees;
  if (!clue.names_segment()) return side * clue.side == 0 ? kSilent : by_side;

  MarkerClue there = clue;
  if (side != 0) there.side = side;
  const WornMarker named = place_of(skeleton, there);
  const Vec3 expected = skeleton.rest_position(named.bone) + size * named.offset;
  const bool is_there = clue.exact ? (expected - at_rest).norm() < size * kFarFromNamedPlace
                                   : are_neighbours(skeleton, named.bone, bone);
  return is_there ? by_side : kDisagrees;
}

}  // namespace sinew::inline core
