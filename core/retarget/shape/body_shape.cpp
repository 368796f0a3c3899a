#include "core/retarget/shape/body_shape.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kFewestPiecePoints = 16;
constexpr std::size_t kMostProbedVertices = 60'000;
constexpr std::size_t kOutlineDirections = 40;
constexpr std::size_t kProbeDirections = 60;
constexpr std::size_t kFingerProbeDirections = 14;
// Skin that is this many times as far from the axis as most is, such as a horn or a pack, is left
// out of an outline.
constexpr double kStrayingSkin = 1.35;

// A limb's skin within this share of a piece's length from its middle is in neither outline.
constexpr double kBetweenEnds = 0.35;
// From a hand's axis to its thumb's tip at most, in lengths of the hand.
constexpr double kWidestHand = 0.8;

// An average adult, in metres. The trunk's slices lie across it, at shares of the way from the hips
// to the shoulders; a limb's pieces lie along their bones.
struct TrunkSlice {
  SegmentRole role;
  double share, half_width, radius;
};
constexpr std::array<TrunkSlice, 4> kTrunkSlices{{{SegmentRole::kPelvis, 0.12, 0.055, 0.105},
                                                  {SegmentRole::kSpine, 0.43, 0.04, 0.1},
                                                  {SegmentRole::kChest, 0.7, 0.05, 0.11},
                                                  {SegmentRole::kChest, 0.92, 0.07, 0.095}}};

class PieceMeasurer {
 public:
  explicit PieceMeasurer(const Physique& body)
      : body_(body), rest_(rest_positions(body.skeleton)), by_part_(rest_.size()) {
    using enum SegmentRole;
    add_trunk();
    for (std::size_t i = 0; i < body.sides.size(); ++i) {
      const auto& [arm, leg] = std::tie(body.sides[i].arm, body.sides[i].leg);
      const auto side = static_cast<std::int8_t>(outward(i).x());
      const auto along = [&](SegmentRole role, JointIndex next, double from, double to,
                             double radius) {
        add({role, side}, body.leader[next],
            {from * body.offset[next], to * body.offset[next], body.size() * radius});
      };
      along(kUpperArm, arm.lower, 0.1, 1, 0.042);
      along(kForearm, arm.end, 0.1, 0.95, 0.033);
      add({kHand, side}, arm.end, body.hands[i]);
      along(kThigh, leg.lower, 0.05, 0.6, 0.075);
      along(kThigh, leg.lower, 0.6, 1, 0.056);
      along(kShank, leg.end, 0.1, 0.5, 0.052);
      along(kShank, leg.end, 0.5, 1, 0.037);
      const Sole& sole = body.soles[i];
      const double radius = 0.2 * (sole.ball - sole.heel).z();
      const double height = radius - sole.ankle_height;
      add({kFoot, side}, leg.end,
          {{0, height, sole.heel.z() + 0.7 * radius},
           {sole.ball.x(), height, sole.ball.z() + radius / 2},
           radius});
    }
    for (const JointIndex j : body.order) {
      if (by_part_[j].empty()) by_part_[j] = by_part_[body.leader[j]];
    }
  }

  void fit(std::span<const SkinPoint> surface) {
    std::vector<std::vector<Vec3>> points(pieces.size());
    for (const SkinPoint& point : surface) {
      if (point.part == kNoJoint) continue;
      const std::size_t piece = piece_of(point.part, point.position);
      if (!is_held(piece, point.position))
        points[piece].push_back(local(pieces[piece].joint, point.position));
    }
    average_ = pieces;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (points[i].size() >= kFewestPiecePoints) wrap(points[i], pieces[i]);
      const Capsule& capsule = pieces[i].capsule;
      pieces[i].reach = (capsule.to - capsule.from).norm() / 2 + pieces[i].widest;
    }
  }

  void add_probes(const Skin& skin, const std::vector<bool>& carried) {
    const std::vector<JointIndex> parts = carrying_parts(body_.skeleton, body_);
    // By piece, half and part.
    std::map<std::array<std::size_t, 3>, std::vector<const Skin::Vertex*>> groups;
    for (const std::size_t v : spaced_indices(skin.vertices.size(), kMostProbedVertices)) {
      const Skin::Vertex& vertex = skin.vertices[v];
      const JointIndex part = parts[heaviest_joint(vertex)];
      if (part == kNoJoint || carried[heaviest_joint(vertex)]) continue;
      const std::size_t piece = piece_of(part, vertex.position);
      if (is_held(piece, vertex.position)) continue;
      groups[{piece, half_of(pieces[piece], local(pieces[piece].joint, vertex.position)), part}]
          .push_back(&vertex);
    }
    for (const auto& [key, vertices] : groups) {
      BodyPiece& piece = pieces[key[0]];
      if (piece.place.role == SegmentRole::kFoot) continue;
      const bool is_finger = piece.place.role == SegmentRole::kHand && key[2] != piece.joint;
      std::vector<Vec3> places;
      for (const Skin::Vertex* vertex : vertices)
        places.push_back(local(piece.joint, vertex->position));
      for (const std::size_t i :
           outermost(places, is_finger ? kFingerProbeDirections : kProbeDirections)) {
        piece.probes.at(key[1]).push_back(probe_of(*vertices[i], parts));
        piece.reach =
            std::max(piece.reach, (places[i] - (piece.capsule.from + piece.capsule.to) / 2).norm());
      }
    }
  }

  std::vector<BodyPiece> pieces;

 private:
  Vec3 local(JointIndex joint, const Vec3& at_rest) const {
    return body_.straight[joint].rotation * (at_rest - rest_[joint]);
  }

  void add(BodyPlace place, JointIndex joint, const Capsule& capsule) {
    by_part_[joint].push_back(pieces.size());
    pieces.push_back({place, joint, capsule, capsule.radius});
  }

  void add_trunk() {
    const Vec3 bottom = body_.between_hips(body_.straight);
    Vec3 top = Vec3::Zero();
    for (const Anatomy::Side& side : body_.sides)
      top += body_.straight[side.arm.upper].translation / static_cast<double>(body_.sides.size());
    const double size = body_.size();
    for (const auto& [role, share, half_width, radius] : kTrunkSlices) {
      const Vec3 centre = bottom + share * (top - bottom);
      JointIndex joint = body_.hips();
      for (const JointIndex j : body_.spine) {
        if (role != SegmentRole::kPelvis && body_.straight[j].translation.y() <= centre.y())
          joint = j;
      }
      const Vec3 middle = centre - body_.straight[joint].translation;
      const Vec3 aside(size * half_width, 0, 0);
      add({role}, joint, {middle - aside, middle + aside, size * radius});
    }
    for (const JointIndex j : body_.spine) {
      by_part_[j].resize(kTrunkSlices.size());
      std::iota(by_part_[j].begin(), by_part_[j].end(), 0);
    }
    add({SegmentRole::kHead}, body_.head(),
        {size * Vec3(0, 0.016, 0.02), size * Vec3(0, 0.072, 0.005), size * 0.09});
  }

  // Of those that its part may have, the one whose average axis is nearest.
  std::size_t piece_of(JointIndex part, const Vec3& at_rest) const {
    return std::ranges::min(by_part_[part], {}, [&](std::size_t i) {
      const BodyPiece& piece = (average_.empty() ? pieces : average_)[i];
      const Vec3 point = local(piece.joint, at_rest);
      return (point - piece.capsule.nearest_on_axis(point)).squaredNorm();
    });
  }

  // A sword or a shield may be part of a hand's mesh.
  bool is_held(std::size_t piece, const Vec3& at_rest) const {
    const Capsule& hand = pieces[piece].capsule;
    const Vec3 point = local(pieces[piece].joint, at_rest);
    return pieces[piece].place.role == SegmentRole::kHand &&
           (point - hand.nearest_on_axis(point)).norm() >
               kWidestHand * ((hand.to - hand.from).norm() + 2 * hand.radius);
  }

  static std::size_t half_of(const BodyPiece& piece, const Vec3& point) {
    const auto& [from, to, radius] = piece.capsule;
    return (point - (from + to) / 2).dot(to - from) > 0 ? 1 : 0;
  }

  static std::set<std::size_t> outermost(std::span<const Vec3> points, std::size_t directions) {
    std::set<std::size_t> chosen;
    for (const Vec3& way : even_directions(directions)) {
      const auto along = [&](const Vec3& point) { return way.dot(point); };
      if (!points.empty())
        chosen.insert(std::ranges::max_element(points, {}, along) - points.begin());
    }
    return chosen;
  }

  // Centres the axis in the skin, and takes the outlines.
  static void wrap(std::span<const Vec3> points, BodyPiece& piece) {
    std::vector<double> values(points.size());
    const auto spread = [&](double share, const auto& measure) {
      std::ranges::transform(points, values.begin(), measure);
      return quantile_in_place<double>(values, share);
    };
    Vec3 low;
    Vec3 high;
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = spread(0.02, [&](const Vec3& point) { return point[axis]; });
      high[axis] = spread(0.98, [&](const Vec3& point) { return point[axis]; });
    }
    Capsule& capsule = piece.capsule;
    const Vec3 way = (capsule.to - capsule.from).normalized();
    const Vec3 middle = (low + high) / 2;
    if (piece.place.side == 0) {
      const double half =
          std::max(0.05 * (high - low).z(), (way.dot(high - low) - (high - low).z()) / 2);
      capsule = {middle - half * way, middle + half * way};
    } else if (piece.place.role != SegmentRole::kHand) {
      const Vec3 shift = way.cross(middle - capsule.from).cross(way);
      capsule = {capsule.from + shift, capsule.to + shift};
    }
    const auto from_axis = [&](const Vec3& point) {
      return (point - capsule.nearest_on_axis(point)).norm();
    };
    if (piece.place.role != SegmentRole::kHand) capsule.radius = spread(0.5, from_axis);
    const bool is_end =
        piece.place.role == SegmentRole::kFoot || piece.place.role == SegmentRole::kHand;
    piece.widest =
        std::min(spread(1, from_axis), (is_end ? 2 : kStrayingSkin) * spread(0.9, from_axis));
    std::array<std::vector<Vec3>, 2> halves;
    for (const Vec3& point : points) {
      const double off_middle = std::abs((point - (capsule.from + capsule.to) / 2).dot(way)) /
                                (capsule.to - capsule.from).norm();
      // A limb tapers, so each end goes by the skin that is near it.
      const bool is_between = piece.place.side != 0 && !is_end && off_middle < kBetweenEnds;
      if (from_axis(point) <= piece.widest && !is_between)
        halves.at(half_of(piece, point)).emplace_back(point - capsule.nearest_on_axis(point));
    }
    for (std::size_t half = 0; half < halves.size(); ++half) {
      const std::set<std::size_t> chosen = outermost(halves[half], kOutlineDirections);
      piece.outlines[half].resize(3, std::ssize(chosen));
      Eigen::Index column = 0;
      for (const std::size_t i : chosen)
        piece.outlines[half].col(column++) = halves[half][i].cast<float>();
    }
  }

  SkinProbe probe_of(const Skin::Vertex& vertex, std::span<const JointIndex> parts) const {
    std::map<JointIndex, double> weights;
    for (std::size_t i = 0; i < vertex.joints.size(); ++i) {
      // A twist bone has a place of its own in a stance.
      const JointIndex part =
          body_.has(vertex.joints[i]) ? vertex.joints[i] : parts[vertex.joints[i]];
      if (vertex.weights[i] > 0 && part != kNoJoint) weights[part] += vertex.weights[i];
    }
    std::vector<std::pair<JointIndex, double>> ranked(weights.begin(), weights.end());
    std::ranges::sort(ranked, std::greater(), &std::pair<JointIndex, double>::second);
    ranked.emplace_back(ranked[0].first, 0);
    return {{ranked[0].first, ranked[1].first},
            {local(ranked[0].first, vertex.position), local(ranked[1].first, vertex.position)},
            ranked[0].second / (ranked[0].second + ranked[1].second)};
  }

  const Physique& body_;
  std::vector<Vec3> rest_;
  // The pieces that each part's skin may belong to.
  std::vector<std::vector<std::size_t>> by_part_;
  std::vector<BodyPiece> average_;
};

}  // namespace

double BodyPiece::extent(double share, const Vec3& direction) const {
  if (!is_skinned()) return capsule.radius;
  const Eigen::RowVector3f way = direction.cast<float>();
  const auto of = [&](const Eigen::Matrix3Xf& outline) -> double {
    return way.lazyProduct(outline).maxCoeff();
  };
  return std::lerp(of(outlines[0]), of(outlines[1]), ease(share));
}

std::vector<BodyPiece> measure_pieces(const Physique& body, const Skin& skin,
                                      std::span<const SkinPoint> surface,
                                      const std::vector<bool>& carried) {
  PieceMeasurer measurer(body);
  measurer.fit(surface);
  measurer.add_probes(skin, carried);
  return std::move(measurer.pieces);
}

}  // namespace sinew::inline core
