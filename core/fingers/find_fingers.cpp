#include "core/fingers/find_fingers.hpp"

#include <algorithm>
#include <set>

#include "core/fingers/hand_model.hpp"
#include "core/fingers/hand_shape.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/math/assignment.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// Against the distance from the wrist to the first knuckle: a marker that gets this far from the
// wrist is on a finger, and one that gets further than the second is not on the hand.
constexpr double kBeyondKnuckles = 1.2;
constexpr double kBeyondFingertips = 2.8;
// Fingers change their distance from some other marker of the hand by this much, in metres.
constexpr double kLeastFingerMotion = 0.003;
// The markers that make a hand's fingers worth solving: with telling names, and without.
constexpr std::size_t kFewestNamedOnFingers = 2;
constexpr std::size_t kFewestUnnamedOnFingers = 3;
constexpr std::size_t kFewestOnHand = 4;

// A marker is first taken to be this far along its bone, and is looked for within this of there.
constexpr double kUsualStation = 0.65;
constexpr double kStationSigma = 0.011;
constexpr int kStationPoses = 150;
constexpr std::size_t kStationFrames = 16;
// As a negative log likelihood: of a marker that is on no finger, and of a finger's second marker.
constexpr double kOnNoFinger = 9;
constexpr double kInnerMarker = 0.3;
// Of a frame that is far out, as it can be with no markers on the wrist.
constexpr double kHandTurnedOver = 8;

// The columns in the frame of one joint.
MarkerTake seen_from(const Skeleton& skeleton, std::span<const Pose> poses, JointIndex joint,
                     MarkerTake samples) {
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    const Rigid3 joint_from_world = world_from_joint(skeleton, poses[f], joint).inverse();
    for (std::size_t c = 0; c < samples.names.size(); ++c) {
      if (Sample& sample = samples.at(f, c)) sample = joint_from_world * *sample;
    }
  }
  return samples;
}

// How far a column gets from the wrist, in lengths of the palm.
double reach_in_palms(const MarkerTake& local, std::size_t column, double palm) {
  std::vector<double> distances;
  for (std::size_t f = 0; f < local.frame_count; ++f) {
    if (const Sample& sample = local.at(f, column)) distances.push_back(sample->norm() / palm);
  }
  return distances.empty() ? HUGE_VAL : quantile(distances, 0.85);
}

Vec3 mean_place(const MarkerTake& local, std::size_t column) {
  Vec3 sum = Vec3::Zero();
  double count = 1e-9;
  for (std::size_t f = 0; f < local.frame_count; ++f) {
    sum += local.at(f, column).value_or(Vec3::Zero());
    count += local.at(f, column) ? 1 : 0;
  }
  return sum / count;
}

// A thumb or a curled finger does not reach far, but no marker of the hand keeps its distance from
// it. `distances` are those of the columns `near`.
void add_curled_fingers(const PairDistances& distances, const std::vector<std::size_t>& near,
                        std::span<const MarkerClue> clues, std::vector<std::size_t>& on_fingers) {
  for (;;) {
    std::vector<std::size_t> own;
    for (std::size_t i = 0; i < near.size(); ++i) {
      if (std::ranges::count(on_fingers, near[i]) == 0) own.push_back(i);
    }
    if (own.size() <= kFewestOnHand) return;
    const auto looseness = [&](std::size_t i) {
      double least = clues[near[i]].names_segment() ? 0 : HUGE_VAL;
      for (const std::size_t other : own) {
        if (other != i) least = std::min(least, distances(i, other).deviation());
      }
      return least;
    };
    const std::size_t loosest = std::ranges::max(own, {}, looseness);
    if (looseness(loosest) < 2 * kLeastFingerMotion) return;
    on_fingers.push_back(near[loosest]);
  }
}

// `palm` runs from the wrist to the first knuckle, and `past_wrist` is each column's reach as the
// elbow tells it. Unnamed fingers draw the fitted wrist out toward them.
std::vector<std::size_t> fingers_on_hand(const MarkerTake& local, const Vec3& palm,
                                         std::span<const double> past_wrist,
                                         std::span<const MarkerClue> clues) {
  std::vector<std::size_t> near;
  std::vector<std::size_t> named;
  std::vector<std::size_t> beyond;
  for (std::size_t c = 0; c < local.names.size(); ++c) {
    const double reach = reach_in_palms(local, c, palm.norm());
    if (reach > kBeyondFingertips || clues[c].is_object ||
        mean_place(local, c).dot(palm) < -palm.squaredNorm())
      continue;
    near.push_back(c);
    if (clues[c].finger) named.push_back(c);
    if (!clues[c].names_segment() && std::max(reach, past_wrist[c]) > kBeyondKnuckles)
      beyond.push_back(c);
  }
  const PairDistances distances(select_markers(local, near));
  const auto moves = [&](std::size_t column) {
    const std::size_t own = std::ranges::find(near, column) - near.begin();
    std::size_t strangers = 0;
    for (std::size_t other = 0; other < near.size(); ++other)
      strangers += distances(own, other).deviation() > kLeastFingerMotion ? 1 : 0;
    return 2 * strangers >= near.size();
  };
  std::set<std::size_t> fingers;
  for (const std::size_t c : named) fingers.insert(*clues[c].finger);
  if (fingers.size() < kFewestNamedOnFingers) named.clear();
  if (named.empty() && std::cmp_less(std::ranges::count_if(beyond, moves), kFewestUnnamedOnFingers))
    return {};
  std::ranges::copy(beyond, std::back_inserter(named));
  add_curled_fingers(distances, near, clues, named);
  // The hand needs markers of its own.
  return near.size() < named.size() + 2 ? std::vector<std::size_t>() : named;
}

// Chooses a bone for each marker, by how often a finger's usual poses bring that bone to where it
// is.
class BoneChoice {
 public:
  // `actor` has the hand's fingers, and no markers on them.
  BoneChoice(Actor actor, JointIndex hand) {
    const HandModel bare(actor, hand);
    for (const HandModel::Bone& bone : bare.bones)
      actor.markers.push_back(
          {"", bone.joint, finger_place(actor.skeleton, bone.joint, kUsualStation)});
    HandModel model(actor, hand);
    bones_ = model.bones;
    places_.assign(bones_.size(), Eigen::Matrix3Xf(3, kStationPoses));
    Random random(1);
    for (int sample = 0; sample < kStationPoses; ++sample) {
      model.pose(model.random_angles(random, 1));
      for (std::size_t b = 0; b < bones_.size(); ++b)
        places_[b].col(sample) = model.modelled()[b].cast<float>();
    }
  }

  // The hand's own frame may be turned, so several turns are tried. Gives the best.
  Quat choose(const Skeleton& skeleton, const MarkerTake& local,
              std::span<const FingerColumn> columns,
              std::vector<std::optional<JointIndex>>& joints) const {
    const MarkerTake some = select_frames(local, spaced_indices(local.frame_count, kStationFrames));
    double least = HUGE_VAL;
    Quat best = Quat::Identity();
    for (const double sideways : {0, -10, 10, -20, 20}) {
      for (const double up : {0, -15, 15}) {
        for (const double roll : {0, -20, 20, -50, 50, -90, 90, -135, 135, 180}) {
          const Vec3 turn = radians(1) * Vec3(roll, sideways, up);
          const Eigen::MatrixXd costs = costs_with(skeleton, some, columns, exp_rotation(turn));
          const auto chosen = assign(costs, kOnNoFinger);
          double cost = std::min(turn.squaredNorm() / square(kHandTurnSigma) / 2, kHandTurnedOver);
          for (Eigen::Index m = 0; m < costs.rows(); ++m)
            cost += chosen[m] ? costs(m, static_cast<Eigen::Index>(*chosen[m])) : kOnNoFinger;
          if (cost >= least) continue;
          least = cost;
          best = exp_rotation(turn);
          joints.clear();
          for (const auto& bone : chosen)
            joints.push_back(bone ? std::optional(bones_[*bone].joint) : std::nullopt);
        }
      }
    }
    return best;
  }

 private:
  double cost_on(const MarkerTake& some, std::size_t column, std::size_t bone,
                 const Quat& turn) const {
    Spread cost;
    for (std::size_t f = 0; f < some.frame_count; ++f) {
      if (!some.at(f, column)) continue;
      const Eigen::Vector3f place = (turn * *some.at(f, column)).cast<float>();
      const Eigen::ArrayXf squared =
          (places_[bone].colwise() - place).colwise().squaredNorm().transpose() /
          static_cast<float>(square(kStationSigma));
      cost.add(-std::log((1 + squared / 6).inverse().square().square().mean() + 1e-9));
    }
    return cost.mean();
  }

  Eigen::MatrixXd costs_with(const Skeleton& skeleton, const MarkerTake& some,
                             std::span<const FingerColumn> columns, const Quat& turn) const {
    Eigen::MatrixXd costs(columns.size(), bones_.size());
    for (std::size_t m = 0; m < columns.size(); ++m) {
      for (std::size_t b = 0; b < bones_.size(); ++b) {
        const Joint& joint = skeleton[bones_[b].joint];
        double& cost = costs(static_cast<Eigen::Index>(m), static_cast<Eigen::Index>(b)) =
            2 * kOnNoFinger;
        if (!columns[m].bone.empty()) {
          if (columns[m].bone == joint.name)
            cost = std::min(cost_on(some, m, b, turn), kOnNoFinger - 1);
        } else if (columns[m].finger.value_or(bones_[b].finger) == bones_[b].finger) {
          cost = cost_on(some, m, b, turn) + (joint.tip ? 0 : kInnerMarker);
        }
      }
    }
    return costs;
  }

  std::vector<HandModel::Bone> bones_;
  // By bone: where its marker is in each sampled pose.
  std::vector<Eigen::Matrix3Xf> places_;
};

// Returns the columns of the markers that it adds.
std::vector<std::size_t> fit_hand(Actor& actor, const OptionalJoints& option, MarkerTake local,
                                  std::span<const FingerColumn> columns) {
  Actor grown = actor;
  add_joints(grown, option);
  const JointIndex hand = grown.skeleton.index_of(option.base);
  std::vector<std::optional<JointIndex>> joints;
  Quat turn = BoneChoice(grown, hand).choose(grown.skeleton, local, columns, joints);
  if (log_rotation(turn).norm() > 3 * kHandTurnSigma) {
    transform(local, turn.toRotationMatrix());
    for (WornMarker& marker : grown.markers) {
      if (marker.bone == hand) marker.offset = turn * marker.offset;
    }
    turn.setIdentity();
  }
  std::vector<std::size_t> kept;
  std::vector<std::size_t> added;
  std::vector<bool> is_settled;
  for (std::size_t m = 0; m < columns.size(); ++m) {
    if (!joints[m]) continue;
    kept.push_back(m);
    added.push_back(columns[m].column);
    is_settled.push_back(!columns[m].bone.empty());
    grown.markers.push_back(
        {columns[m].name, *joints[m], finger_place(grown.skeleton, *joints[m], kUsualStation)});
  }
  if (kept.size() < kFewestNamedOnFingers) return {};
  fit_hand_shape(grown, hand, select_markers(local, kept), turn, is_settled);
  actor = std::move(grown);
  return added;
}

}  // namespace

std::vector<std::size_t> find_finger_columns(const Skeleton& skeleton, std::span<const Pose> poses,
                                             const MarkerTake& samples,
                                             std::span<const MarkerClue> clues) {
  std::vector<std::size_t> columns;
  for (const OptionalJoints& option : template_of(skeleton).options) {
    const JointIndex hand = skeleton.index_of(option.base);
    if (!option.are_fingers() || skeleton[hand].kind == JointKind::kFixed) continue;
    const double size = body_scale(skeleton);
    const Vec3 palm = size * option.joints[0].offset;
    const MarkerTake from_elbow = seen_from(skeleton, poses, skeleton[hand].parent, samples);
    const double forearm = size * template_of(skeleton).joints[hand].offset.norm() / palm.norm();
    std::vector<double> past_wrist(clues.size());
    for (std::size_t c = 0; c < clues.size(); ++c)
      past_wrist[c] = reach_in_palms(from_elbow, c, palm.norm()) - forearm;
    std::ranges::copy(
        fingers_on_hand(seen_from(skeleton, poses, hand, samples), palm, past_wrist, clues),
        std::back_inserter(columns));
  }
  return columns;
}

std::vector<std::size_t> fit_fingers(Actor& actor, std::span<const Pose> poses,
                                     const MarkerTake& samples,
                                     std::span<const FingerColumn> columns) {
  if (columns.empty()) return {};
  const Skeleton body = actor.skeleton;
  std::vector<std::pair<const OptionalJoints*, MarkerTake>> hands;
  for (const OptionalJoints& option : template_of(body).options) {
    if (option.are_fingers() && body[body.index_of(option.base)].kind != JointKind::kFixed)
      hands.emplace_back(&option, seen_from(body, poses, body.index_of(option.base), samples));
  }
  std::vector<std::size_t> added;
  for (const auto& [option, local] : hands) {
    std::vector<FingerColumn> own;
    std::vector<std::size_t> own_columns;
    for (const FingerColumn& column : columns) {
      const auto reach = [&](const auto& hand) {
        return reach_in_palms(hand.second, column.column, 1);
      };
      if (std::ranges::min_element(hands, {}, reach)->first != option) continue;
      own.push_back(column);
      own_columns.push_back(column.column);
    }
    if (!own.empty())
      std::ranges::copy(fit_hand(actor, *option, select_markers(local, own_columns), own),
                        std::back_inserter(added));
  }
  free_marked_joints(actor);
  return added;
}

}  // namespace sinew::inline core
