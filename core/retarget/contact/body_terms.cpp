#include <algorithm>
#include <cmath>

#include "core/retarget/contact/adaptation.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

constexpr double kTouchWeight = 4;
constexpr double kTouchStiffness = 0.05;
constexpr double kArmPushWeight = 10;
constexpr double kLegPushWeight = 30;
constexpr double kTrunkPushWeight = 10;
// Lengths are for an adult. Another piece of the same place touches too if it is this little
// further off, and one that is this far from a push's margin needs none.
constexpr double kAlsoTouching = 0.02;
constexpr double kFarApart = 0.02;
// Flesh gives by this much, and shoes keep this far apart.
constexpr double kFleshGive = 0.004;
constexpr double kShoeGap = 0.003;
// The way out of a body leans this much toward where the source's limb is, which is surely outside.
constexpr double kSourcesSay = 0.5;
// A planted foot is pushed from under another at this speed at most, in metres a second, and only
// from this deep.
constexpr double kPlantedDodgeSpeed = 0.05;
constexpr double kPlantedOverlap = 0.004;

// At this depth a push has half its weight.
constexpr double kHopelessDepth = 0.02;

// Shares of the way along two axes.
struct Approach {
  double own = 0;
  double other = 0;
};

Vec3 at_share(const Capsule& capsule, double share) {
  return capsule.from + share * (capsule.to - capsule.from);
}

// The nearest points. Where the axes are about parallel they stay near `start`, and do not jump.
Approach approach_of(const Capsule& own, const Capsule& other, double start) {
  constexpr double kStaying = 0.04;
  const Vec3 u = own.to - own.from;
  const Vec3 v = other.to - other.from;
  const Vec3 apart = own.from - other.from;
  const double uu = u.squaredNorm() + 1e-12;
  const double vv = v.squaredNorm() + 1e-12;
  const auto on_other = [&](double share) {
    return std::clamp(v.dot(apart + share * u) / vv, 0.0, 1.0);
  };
  const double free = (kStaying * uu * start - u.dot(apart) + u.dot(v) * v.dot(apart) / vv) /
                      ((1 + kStaying) * uu - square(u.dot(v)) / vv);
  const double there = on_other(std::clamp(free, 0.0, 1.0));
  return {std::clamp((kStaying * uu * start + u.dot(there * v - apart)) / ((1 + kStaying) * uu),
                     0.0, 1.0),
          there};
}

// A piece of one body against a piece of another, or of the same.
struct PiecePair {
  Adaptation& body;
  std::size_t piece;
  Adaptation& other;
  std::size_t other_piece;

  const BodyPiece& own() const { return body.pair.target.pieces[piece]; }
  const BodyPiece& theirs() const { return other.pair.target.pieces[other_piece]; }
  const Capsule& own_source() const { return body.pieces[piece].performed; }
  const Capsule& their_source() const { return other.pieces[other_piece].performed; }
  bool are_hands() const {
    return own().place.role == SegmentRole::kHand && theirs().place.role == SegmentRole::kHand;
  }

  Vec3 source_apart(const Approach& at) const {
    return at_share(own_source(), at.own) - at_share(their_source(), at.other);
  }
  double source_gap(const Approach& at) const {
    return source_apart(at).norm() - own_source().radius - their_source().radius;
  }

  // It has the two skins `gap` apart along the normal, and no weights yet.
  ContactTerm term(const Approach& at, const Vec3& normal, double gap) const {
    const Placement& base = other.solver.placed(theirs().joint);
    const double thickness =
        own().extent(at.own, -(body.solver.placed(own().joint).rotation.transpose() * normal)) +
        theirs().extent(at.other, base.rotation.transpose() * normal);
    // An arm gives way to all else, and a leg to the trunk.
    const bool are_equals = is_on_arm(own().place) == is_on_arm(theirs().place) &&
                            (own().place.side == 0) == (theirs().place.side == 0);
    return {.joint = own().joint,
            .point = at_share(own().capsule, at.own),
            .goal = (thickness + gap) * normal,
            .normal = normal,
            .base = &base,
            .base_point = at_share(theirs().capsule, at.other),
            .base_share = are_equals ? 0.5 : 0,
            .base_joint = &body == &other ? theirs().joint : kNoJoint};
  }
};

// Hands that meet lie against each other as the sources' do, at the size of the targets' hands.
void add_joined_hands(const PiecePair& pair, double share) {
  const auto length = [](const Capsule& hand) {
    return (hand.to - hand.from).norm() + 2 * hand.radius;
  };
  const double larger = (length(pair.own().capsule) + length(pair.theirs().capsule)) /
                        (length(pair.own_source()) + length(pair.their_source()));
  const Approach palms{0.5, 0.5};
  ContactTerm term = pair.term(palms, Vec3::UnitY(), 0);
  // Partners with large hands take a deeper hold, rather than stand further apart.
  const double scale =
      &pair.body == &pair.other ? larger : std::min(larger, pair.body.pair.world_scale);
  term.point *= scale / larger;
  term.base_point *= scale / larger;
  term.goal = scale * pair.source_apart(palms);
  term.along = term.across = contact_weight(share, 2 * kTouchStiffness, 2 * kTouchWeight);
  pair.body.solver.add(term);
}

// An arm that hangs straight lies against the thigh by chance, so it may do so higher or lower.
double share_placed_on_purpose(const Adaptation& body, const Contact& contact) {
  using enum SegmentRole;
  const SegmentRole touched = contact.other_place.role;
  if (contact.with == Surface::kSelf && touched != kThigh && touched != kPelvis) return 1;
  const Physique& source = body.pair.source;
  const LimbJoints& arm = source.sides[Adaptation::side_of(contact.place)].arm;
  const Vec3 span =
      body.pair.performed[arm.end].translation - body.pair.performed[arm.upper].translation;
  const double stretched =
      span.norm() / (source.offset[arm.lower].norm() + source.offset[arm.end].norm());
  return 1 - ease((stretched - 0.9) / 0.06) * ease((-span.normalized().y() - 0.8) / 0.15);
}

void add_touch(Adaptation& body, Adaptation& other, KeptContact& kept) {
  const auto each_pair = [&](const auto& visit) {
    for (std::size_t a = 0; a < body.pieces.size(); ++a) {
      for (std::size_t b = 0;
           b < other.pieces.size() && body.pair.target.pieces[a].place == kept.contact.place; ++b) {
        const PiecePair pair{body, a, other, b};
        if (pair.theirs().place == kept.contact.other_place)
          visit(pair, approach_of(pair.own_source(), pair.their_source(), 0.5));
      }
    }
  };
  double least = HUGE_VAL;
  each_pair([&](const PiecePair& pair, const Approach& at) {
    least = std::min(least, pair.source_gap(at));
  });
  const double on_purpose = share_placed_on_purpose(body, kept.contact);
  each_pair([&](const PiecePair& pair, const Approach& at) {
    const double gap = pair.source_gap(at);
    const double share =
        body.share_kept(kept) * closeness(gap - least, 0, kAlsoTouching * body.pair.source.size());
    if (share == 0) return;
    if (pair.are_hands()) {
      add_joined_hands(pair, share);
      return;
    }
    ContactTerm term = pair.term(at, pair.source_apart(at).normalized(),
                                 body.pair.scale * kept.gap_to_keep(gap, least));
    // The other's part does not know of this touch.
    if (&body != &other) term.base_share = 0;
    term.along = term.across = contact_weight(share * on_purpose, kTouchStiffness, kTouchWeight);
    body.solver.add(term);
  });
}

// As a cartoon's legs do with its belly. No pose would part them.
bool overlap_at_rest(const Physique& body, std::size_t piece, std::size_t other) {
  const auto at_rest = [&](std::size_t i) {
    return Rigid3{.translation = body.straight[body.pieces[i].joint].translation} *
           body.pieces[i].capsule;
  };
  const auto [here, there] = nearest_on_axes(at_rest(piece), at_rest(other));
  return (here - there).norm() < at_rest(piece).radius + at_rest(other).radius;
}

// Whether the first piece is kept out of the second, of the same body.
bool must_avoid(const Physique& body, std::size_t piece, std::size_t other) {
  using enum SegmentRole;
  const BodyPlace& own = body.pieces[piece].place;
  const BodyPlace& theirs = body.pieces[other].place;
  // Thighs and upper arms begin inside the trunk.
  const auto is_upper_thigh = [&](std::size_t i) {
    return body.pieces[i].place.role == kThigh && body.pieces[i - 1].place.role != kThigh;
  };
  if (own.role == kUpperArm) return theirs.side == 0 && theirs.role != kHead;
  if (is_on_arm(own)) return can_touch(own, theirs);
  if (own.side == 0 || is_upper_thigh(piece) || is_on_arm(theirs)) return false;
  if (theirs.side == 0)
    return own.role == kThigh && (theirs.role == kSpine || theirs.role == kChest) &&
           !overlap_at_rest(body, piece, other);
  return own.side > theirs.side && !is_upper_thigh(other);
}

// Moves a foot's goal out of the other, so that it does not land there.
void dodge(Adaptation& body, const BodyPlace& place, const Vec3& way, double depth, double share) {
  if (place.role != SegmentRole::kFoot) return;
  Adaptation::Foot& foot = body.feet[Adaptation::side_of(place)];
  const Vec3& ankle =
      body.solver.placed(body.pair.target.sides[Adaptation::side_of(place)].leg.end).position;
  double needed = share * (depth + way.dot(level_part(ankle - foot.goal)));
  // A planted foot stays, unless the other is planted in it.
  if (foot.footing.held && !body.cut)
    needed = share < 0.25
                 ? 0
                 : std::min(share * (depth - kPlantedOverlap), kPlantedDodgeSpeed / body.rate);
  if (needed <= 0) return;
  foot.dodge += needed * level_part(way);
  foot.goal += needed * level_part(way);
}

void add_push(const PiecePair& pair, const Approach& at) {
  using enum SegmentRole;
  Adaptation& body = pair.body;
  const Capsule& own = body.pieces[pair.piece].shown;
  const Capsule& theirs = pair.other.pieces[pair.other_piece].shown;
  const Vec3 apart = at_share(own, at.own) - at_share(theirs, at.other);
  const double size = body.pair.target.size();
  if (apart.squaredNorm() > square(own.radius + theirs.radius + kFarApart * size)) return;
  const Vec3 point = at_share(pair.own_source(), at.own);
  const Vec3 outside = point - pair.their_source().nearest_on_axis(point);
  const double say = kSourcesSay * (pair.own().capsule.radius + pair.theirs().capsule.radius);
  const Vec3 normal = (apart + say / (outside.norm() + 0.01) * outside).normalized();

  const bool are_feet = pair.own().place.role == kFoot && pair.theirs().place.role == kFoot;
  double gap = size * (are_feet ? kShoeGap : -kFleshGive);
  // Fingers interlock, and the shape of a body without a skin is only a guess.
  if (pair.are_hands() || !(pair.own().is_skinned() || pair.theirs().is_skinned()))
    gap += body.pair.scale *
           std::min(0.0, outside.norm() - pair.own_source().radius - pair.their_source().radius);
  ContactTerm term = pair.term(at, normal, gap);
  const double depth = (term.goal - apart).dot(normal);
  if (depth < -kFarApart * size) return;
  term.along = is_on_arm(pair.own().place) ? kArmPushWeight : kLegPushWeight;
  if (pair.own().place.side == 0) term.along = kTrunkPushWeight;
  // What has stayed deep inside cannot get out, and must not drag the body along.
  term.along /= 1 + square(std::max(0.0, depth) / (size * kHopelessDepth));
  term.only_pushes = true;
  if (are_feet) {
    const auto looseness = [](const Adaptation& of, const BodyPlace& place) {
      return 1.0001 - of.feet[Adaptation::side_of(place)].footing.grip;
    };
    const double mine = looseness(body, pair.own().place);
    term.base_share = 1 - mine / (mine + looseness(pair.other, pair.theirs().place));
  }
  body.solver.add(term);
  dodge(body, pair.own().place, normal, depth, 1 - term.base_share);
  if (&body == &pair.other && term.base_share > 0)
    dodge(body, pair.theirs().place, -normal, depth, term.base_share);
}

void add_pushes(const PiecePair& pair) {
  const Adaptation::PlacedPiece& own = pair.body.pieces[pair.piece];
  const Adaptation::PlacedPiece& theirs = pair.other.pieces[pair.other_piece];
  if ((own.centre - theirs.centre).squaredNorm() >
      square(pair.own().reach + pair.theirs().reach + kFarApart))
    return;
  if (&pair.body == &pair.other && pair.own().place.role == SegmentRole::kUpperArm) {
    const Vec3 axis = theirs.shown.to - theirs.shown.from;
    add_push(pair, {1, std::clamp(axis.dot(own.shown.to - theirs.shown.from) / axis.squaredNorm(),
                                  0.0, 1.0)});
    return;
  }
  for (const double start : {0.0, 1.0}) add_push(pair, approach_of(own.shown, theirs.shown, start));
}

// Of two bodies, the lighter piece gives way, or else both do.
bool gives_way(const BodyPlace& own, const BodyPlace& theirs) {
  return is_on_arm(own) || (!is_on_arm(theirs) && (own.side != 0 || theirs.side == 0));
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> pairs_to_keep_apart(const Physique& body) {
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t a = 0; a < body.pieces.size(); ++a) {
    for (std::size_t b = 0; b < body.pieces.size(); ++b) {
      if (a != b && must_avoid(body, a, b)) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

void add_touch_terms(Adaptation& body, AdaptedCast cast) {
  for (KeptContact& kept : body.kept.all) {
    const Contact& contact = kept.contact;
    if (contact.with == Surface::kSelf) add_touch(body, body, kept);
    if (contact.with == Surface::kActor && contact.other < cast.size() &&
        cast[contact.other] != nullptr)
      add_touch(body, *cast[contact.other], kept);
  }
}

[[gnu::flatten]] void add_collision_terms(Adaptation& body, AdaptedCast cast) {
  const std::vector<BodyPiece>& pieces = body.pair.target.pieces;
  const auto is_adapted = [&](std::size_t piece) {
    return body.adapts_arms || !is_on_arm(pieces[piece].place);
  };
  for (const auto& [piece, other] : body.kept_apart) {
    if (is_adapted(piece)) add_pushes({body, piece, body, other});
  }
  for (Adaptation* other : cast) {
    if (other == nullptr || other == &body ||
        (other->pieces[0].centre - body.pieces[0].centre).norm() >
            1.5 * (body.pair.target.size() + other->pair.target.size()))
      continue;
    for (std::size_t a = 0; a < pieces.size(); ++a) {
      for (std::size_t b = 0; b < other->pieces.size() && is_adapted(a); ++b) {
        if (gives_way(pieces[a].place, other->pair.target.pieces[b].place))
          add_pushes({body, a, *other, b});
      }
    }
  }
}

}  // namespace sinew::inline core
