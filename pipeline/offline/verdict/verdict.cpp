#include "pipeline/offline/verdict/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/contact/floor.hpp"
#include "core/contact/ground.hpp"
#include "core/fit/name_clues.hpp"
#include "core/ik/terms.hpp"
#include "core/math/statistics.hpp"

namespace sinew::pipeline {
namespace {

// Against the template: a child of three, and a giant; and a bone against its own body.
constexpr double kSmallestSubject = 0.52;
constexpr double kLargestSubject = 1.25;
constexpr double kOddestBone = 1.33;
// Shares of the names that say something: on the other side in a mirrored take, and at odds with
// their places in a body that is wrong.
constexpr double kMirroredShare = 0.8;
constexpr double kMostWrongNames = 0.15;
constexpr double kMostUnusedShare = 0.25;

constexpr std::size_t kJudgedPoses = 200;
constexpr double kMostFootRoll = radians(20);
// A joint that is this many sigmas from its usual pose for most of a take is held as nobody holds
// it.
constexpr double kOddestPosture = 4.5;
// Shares of the frames that show the subject.
constexpr double kMostLostShare = 0.05;
constexpr double kMostPoorShare = 0.1;
constexpr double kMostPopsAMinute = 10;
constexpr double kWorstMeanResidual = 0.012;

struct NameCheck {
  explicit NameCheck(const Actor& actor) {
    for (const WornMarker& marker : actor.markers) names.push_back(marker.name);
    clues = read_names(actor.skeleton, names);
    for (std::size_t m = 0; m < names.size(); ++m)
      agreements.push_back(agreement_of(actor.skeleton, clues[m], actor.markers[m]));
  }

  std::vector<std::string> names_with(NameAgreement agreement) const {
    std::vector<std::string> chosen;
    for (std::size_t m = 0; m < names.size(); ++m) {
      if (agreements[m] == agreement) chosen.push_back(names[m]);
    }
    return chosen;
  }

  std::string without_side(std::size_t m) const {
    std::string name = plain_name(names[m]);
    const std::string_view side = clues[m].side > 0 ? "LEFT" : "RIGHT";
    for (const std::string_view word : {side, side.substr(0, 1)}) {
      const std::size_t at = name.starts_with(word) ? 0 : name.rfind(word);
      if (at != std::string::npos) return name.erase(at, word.size());
    }
    return name;
  }

  bool is_mirrored() const {
    double sided = 0;
    for (std::size_t m = 0; m < names.size(); ++m)
      sided += clues[m].side != 0 && agreements[m] != NameAgreement::kSilent ? 1 : 0;
    return sided >= 3 && static_cast<double>(std::ranges::count(
                             agreements, NameAgreement::kOtherSide)) > kMirroredShare * sided;
  }

  std::vector<std::string> names;
  std::vector<MarkerClue> clues;
  std::vector<NameAgreement> agreements;
};

void judge_names(const Actor& actor, std::vector<Finding>& findings) {
  using enum NameAgreement;
  const NameCheck check(actor);
  const std::vector<std::string> crossed = check.names_with(kOtherSide);
  const std::vector<std::string> wrong = check.names_with(kDisagrees);
  const auto telling = static_cast<double>(check.names.size() - check.names_with(kSilent).size());
  if (check.is_mirrored()) {
    findings.push_back(
        doubt(FindingKind::kMirrored, actor.name,
              "the markers that are named left are on the right, and the other way round"));
  } else if (!crossed.empty()) {
    findings.push_back(
        remark(FindingKind::kSidesCrossed, actor.name,
               fmt::format("on the other side than their names say: {}", fmt::join(crossed, ", ")),
               crossed));
    // Only whole pairs can have been labelled the wrong way round.
    findings.back().doubts = crossed.size() > 2 * crossed_markers(actor).size() + 2;
  }
  if (wrong.empty()) return;
  findings.push_back(remark(FindingKind::kNamesDisagree, actor.name,
                            fmt::format("not where their names say: {}", fmt::join(wrong, ", ")),
                            wrong));
  // A name that gives only a segment is short, and may mean something else in another lab.
  double surely_wrong = 0;
  for (std::size_t m = 0; m < check.names.size(); ++m) {
    if (check.agreements[m] == kDisagrees) surely_wrong += check.clues[m].exact ? 1 : 0.3;
  }
  findings.back().doubts = surely_wrong > std::max(2.0, kMostWrongNames * telling);
}

void judge_shape(const Actor& actor, std::vector<Finding>& findings) {
  const Skeleton& skeleton = actor.skeleton;
  const SkeletonTemplate& usual = template_of(skeleton);
  const double size = body_scale(skeleton);
  if (size < kSmallestSubject || size > kLargestSubject) {
    const bool in_inches = std::abs(std::log(2.54 * size)) < 0.25;
    findings.push_back(doubt(
        FindingKind::kUnusualSize, actor.name,
        fmt::format("the body is {:.2f} m tall{}",
                    size * (usual.highest_markers[0] + usual.lowest_marker),
                    in_inches ? ", as it would be if inches were stated as centimetres" : "")));
  }
  std::vector<std::string> odd;
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const double ratio = skeleton[j].offset.norm() / (size * usual.joints[j].offset.norm());
    if (usual.segments[usual.segments[j].side < 0 ? usual.segments[j].twin : j].gives_size &&
        usual.joints[j].offset.norm() > 0.1 && std::max(ratio, 1 / ratio) > kOddestBone)
      odd.push_back(fmt::format("{} is {:.0f} cm long", skeleton[skeleton[j].parent].name,
                                100 * skeleton[j].offset.norm()));
  }
  if (!odd.empty())
    findings.push_back(
        doubt(FindingKind::kProportions, actor.name,
              fmt::format("no such body has these proportions: {}", fmt::join(odd, ", "))));
}

std::vector<const PoseFrame*> judged_frames(const Motion& motion) {
  std::vector<const PoseFrame*> frames;
  for (const PoseFrame& frame : motion.frames) {
    if (frame.tracked) frames.push_back(&frame);
  }
  std::vector<const PoseFrame*> some;
  for (const std::size_t i : spaced_indices(frames.size(), kJudgedPoses)) some.push_back(frames[i]);
  return some;
}

// While it is low, under a shank that is about upright.
double foot_roll(const Skeleton& skeleton, const Leg& leg,
                 std::span<const PoseFrame* const> frames) {
  std::vector<std::pair<double, double>> moments;
  for (const PoseFrame* frame : frames) {
    const Rigid3 foot = world_from_joint(skeleton, frame->pose, leg.ankle);
    if ((world_from_joint(skeleton, frame->pose, leg.knee).rotation * Vec3::UnitY()).y() > 0.6)
      moments.emplace_back(foot.translation.y(), std::asin((foot.rotation * Vec3::UnitX()).y()));
  }
  if (4 * moments.size() < frames.size()) return 0;
  std::ranges::sort(moments);
  std::vector<double> rolls;
  for (std::size_t i = 0; 3 * i < moments.size(); ++i) rolls.push_back(moments[i].second);
  return std::abs(median(rolls));
}

void judge_posture(const Actor& actor, const Motion& motion, std::vector<Finding>& findings) {
  const Skeleton& skeleton = actor.skeleton;
  const std::vector<const PoseFrame*> frames = judged_frames(motion);
  std::vector<std::string> odd;
  for (const Leg& leg : legs_of(skeleton)) {
    const double roll =
        skeleton[leg.ankle].kind == JointKind::kFixed ? 0 : foot_roll(skeleton, leg, frames);
    if (roll > kMostFootRoll)
      odd.push_back(
          fmt::format("the {} foot stands on its edge by {:.0f} degrees", leg.name, degrees(roll)));
  }
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    if (skeleton[j].kind == JointKind::kFixed) continue;
    std::vector<double> sigmas;
    sigmas.reserve(frames.size());
    for (const PoseFrame* frame : frames)
      sigmas.push_back(
          prior_residual(template_of(skeleton).segments[j].prior, frame->pose.rotations[j]).norm());
    if (quantile(sigmas, 0.3) > kOddestPosture)
      odd.push_back(skeleton[j].name + " is turned far from its usual pose throughout");
  }
  if (!odd.empty())
    findings.push_back(
        doubt(FindingKind::kPosture, actor.name, fmt::format("{}", fmt::join(odd, "; "))));
}

void judge_floor(const Actor& actor, const Motion& motion, std::vector<Finding>& findings) {
  if (const auto floor = tilted_floor(contact_body(actor.skeleton), motion))
    findings.push_back(remark_on_tilt(actor.name, floor->tilt()));
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> crossed_markers(const Actor& actor) {
  const NameCheck check(actor);
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t a = 0; a < check.names.size() && !check.is_mirrored(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (check.agreements[a] == NameAgreement::kOtherSide &&
          check.agreements[b] == NameAgreement::kOtherSide &&
          check.clues[a].side != check.clues[b].side &&
          check.without_side(a) == check.without_side(b))
        pairs.emplace_back(b, a);
    }
  }
  return pairs;
}

Finding remark_on_tilt(const std::string& actor, double tilt) {
  return remark(FindingKind::kTiltedFloor, actor,
                fmt::format("the floor is tilted by {:.1f} degrees", degrees(tilt)));
}

std::vector<Finding> judge_subject(const Performance& performance) {
  const Actor& actor = performance.actor;
  std::vector<Finding> findings;
  judge_shape(actor, findings);
  judge_names(actor, findings);
  std::vector<std::string> held;
  for (const JointIndex j : unmeasured_joints(actor)) held.push_back(actor.skeleton[j].name);
  if (!held.empty()) {
    findings.push_back(
        remark(FindingKind::kNotMeasured, actor.name,
               fmt::format("not measured, and held in a natural pose: {}, and all below",
                           fmt::join(held, ", "))));
  }
  return findings;
}

std::vector<Finding> judge_motion(const Performance& performance, const Motion& motion,
                                  const Quality& quality) {
  const Actor& actor = performance.actor;
  std::vector<Finding> findings;
  judge_posture(actor, motion, findings);
  judge_floor(actor, motion, findings);

  double shown = 1e-9;
  double lost = 0;
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    if (2 * count_seen(performance.markers.frame(f)) < actor.markers.size()) continue;
    shown += 1;
    lost += motion.frames[f].tracked ? 0 : 1;
  }
  double poor = 0;
  for (const SuspectRange& range : quality.doubts)
    poor += range.kind == FindingKind::kPoorFit ? static_cast<double>(range.frames.size()) : 0;
  const auto pops = std::ranges::count(quality.doubts, FindingKind::kPop, &SuspectRange::kind);
  if (lost > kMostLostShare * shown)
    findings.push_back(
        doubt(FindingKind::kActorLost, actor.name,
              fmt::format("no body is found in {:.0f}% of the frames that show its markers",
                          100 * lost / shown)));
  if (poor > kMostPoorShare * shown ||
      quality.mean_residual > kWorstMeanResidual * std::max(1.0, body_scale(actor.skeleton))) {
    findings.push_back(doubt(
        FindingKind::kPoorFit, actor.name,
        fmt::format(
            "the markers are missed by {:.0f} mm on average, and badly in {:.0f}% of the frames",
            1000 * quality.mean_residual, 100 * std::min(1.0, poor / shown))));
  }
  if (pops >= 3 && static_cast<double>(pops) > kMostPopsAMinute * shown / motion.rate / 60)
    findings.push_back(
        doubt(FindingKind::kPop, actor.name, fmt::format("the pose jumps {} times", pops)));
  return findings;
}

std::vector<Finding> judge_coverage(const Take& take, const Skeleton& usual) {
  std::vector<std::string> names;
  for (const LeftOut& point : take.left_out) {
    if (point.reason == LeftOut::Reason::kOffBody) names.push_back(point.name);
  }
  if (names.empty()) return {};
  const std::vector<MarkerClue> clues = read_names(usual, names);
  std::size_t worn = 0;
  bool by_names = true;
  for (const Performance& performance : take.performances) {
    worn += performance.actor.markers.size();
    by_names =
        by_names && 2 * NameCheck(performance.actor).names_with(NameAgreement::kAgrees).size() >
                        performance.actor.markers.size();
  }
  // Beside a body whose names all tell, names that do not are something else's.
  std::vector<std::string> missed;
  for (std::size_t m = 0; m < names.size(); ++m) {
    if (clues[m].names_segment() || (!by_names && !clues[m].is_object)) missed.push_back(names[m]);
  }
  if (missed.empty()) return {};
  Finding finding =
      remark(FindingKind::kUnusedMarkers, "",
             fmt::format("these move with no bone: {}", fmt::join(missed, ", ")), missed);
  finding.doubts =
      by_names ? missed.size() > 2
               : static_cast<double>(missed.size()) > kMostUnusedShare * static_cast<double>(worn);
  return {finding};
}

}  // namespace sinew::pipeline
