#include "core/contact/contact_finder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace sinew::inline core {
namespace {

constexpr double kSpeedAveragingS = 0.03;
// A body that falls faster than this, in metres a second squared, is in the air.
constexpr double kFalling = -4;
constexpr double kProofOfSeatS = 0.2;
// A hand that moves with a prop for this long holds it, up to this far from its markers: if it
// slides by less than this share of its speed, which is at least the last.
constexpr double kProofOfGripS = 0.25;
constexpr double kFarthestGrip = 0.6;
constexpr double kSlidingShare = 0.15;
constexpr double kSlowestCarry = 0.3;

bool is_hand_or_forearm(const BodyPlace& place) {
  return place.role == SegmentRole::kHand || place.role == SegmentRole::kForearm;
}

double distance_from_outline(std::span<const Vec3> markers, const Vec3& point) {
  double least = HUGE_VAL;
  for (std::size_t a = 0; a < markers.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      least = std::min(least, Capsule{markers[a], markers[b]}.distance(point));
  }
  return least;
}

// Nobody sits with both legs hanging straight down, or with one straight over a foot that bears.
bool could_sit(const ContactBody& body, std::span<const Rigid3> world, const ContactList& found) {
  bool is_any_raised = false;
  for (const ContactBody::Piece& piece : body.pieces) {
    if (piece.place.role != SegmentRole::kThigh) continue;
    const BodyPlace foot{SegmentRole::kFoot, piece.place.side, piece.place.number};
    const Capsule thigh = world[piece.joint] * piece.capsule;
    const bool is_raised = (thigh.to - thigh.from).normalized().y() > -0.8;
    if (!is_raised && std::ranges::count(found, foot, &Contact::place) > 0) return false;
    is_any_raised = is_any_raised || is_raised;
  }
  return is_any_raised;
}

}  // namespace

double touching_height(const BodyPlace& place, const Capsule& placed) {
  const bool ends_at_hand_or_foot =
      place.role == SegmentRole::kForearm || place.role == SegmentRole::kShank;
  return (ends_at_hand_or_foot ? placed.from.y() : std::min(placed.from.y(), placed.to.y())) -
         placed.radius;
}

bool can_touch(const BodyPlace& limb, const BodyPlace& other) {
  const bool is_own_arm = other.side == limb.side && other.number == limb.number &&
                          (is_hand_or_forearm(other) || other.role == SegmentRole::kUpperArm);
  // Of two such places, the hand has the contact, and else the left one.
  const bool is_the_others = is_hand_or_forearm(other) && other > limb;
  return is_hand_or_forearm(limb) && !is_own_arm && !is_the_others;
}

ContactFinder::ContactFinder(ContactBody body, double rate, TouchOptions options)
    : body_(std::move(body)),
      rate_(rate),
      options_(std::move(options)),
      world_(body_.skeleton.size()),
      placed_(body_.pieces.size()) {}

[[gnu::flatten]] void ContactFinder::place(const PoseFrame& frame, bool cut) {
  cut = !std::exchange(started_, true) || cut;
  if (cut) {
    found_ = {};
    std::ranges::fill(on_props_, HandOnProp());
  }
  place_joints(body_.skeleton, frame.pose, world_);
  feet_ = frame.feet;
  const double averaging = std::min(1.0, 1 / (kSpeedAveragingS * rate_));
  centre_of_mass_.setZero();
  double rising = 0;
  double volume = 1e-12;
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    const ContactBody::Piece& piece = body_.pieces[i];
    PlacedPiece& now = placed_[i];
    now.capsule = world_[piece.joint] * piece.capsule;
    const Vec3 centre = (now.capsule.from + now.capsule.to) / 2;
    if (cut) {
      now.velocity.setZero();
      now.still_s = 0;
      now.reach = (now.capsule.to - centre).norm() + now.capsule.radius;
    } else {
      now.velocity += averaging * ((centre - now.centre) * rate_ - now.velocity);
    }
    now.centre = centre;
    now.underside = piece.place.role == SegmentRole::kFoot
                        ? body_.underside(piece, world_)
                        : touching_height(piece.place, now.capsule);
    const bool is_still = now.velocity.squaredNorm() < square(body_.size * options_.seat_speed[0]);
    now.still_s = is_still && frame.tracked ? now.still_s + 1 / rate_ : 0;
    const double own = square(now.capsule.radius) * now.reach;
    centre_of_mass_ += own * centre;
    rising += own * now.velocity.y();
    volume += own;
  }
  centre_of_mass_ /= volume;
  const double gained = rising / volume - std::exchange(rising_, rising / volume);
  upward_acceleration_ =
      cut ? 0 : upward_acceleration_ + averaging * (gained * rate_ - upward_acceleration_);
}

double ContactFinder::limit(const Vec2& limits, const Contact& contact) const {
  return body_.size * limits[before_.find(contact) == nullptr ? 0 : 1];
}

void ContactFinder::find_floor(const Ground& ground) {
  const Surface surface = ground.moves() ? Surface::kBelt : Surface::kFloor;
  for (std::size_t i = 0; i < body_.feet.size(); ++i) {
    if (!feet_[i].any()) continue;
    const auto height =
        static_cast<float>(ContactBody::underside(body_.feet[i], world_) - ground.height);
    Contact contact{body_.feet[i].place, Surface::kStep};
    // It stays on one thing until it leaves.
    const bool was_on_floor = before_.find({contact.place, surface}) != nullptr;
    if (const Contact* earlier = before_.find(contact)) {
      contact.height = earlier->height;
    } else if (!was_on_floor && std::abs(height) > body_.size * options_.highest_floor) {
      contact.height = height;
    } else {
      contact.with = surface;
    }
    contact.gap = height - contact.height;
    found_.add(contact);
  }
  Contact lowest{.gap = static_cast<float>(body_.size * options_.bearing_gap)};
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    const ContactBody::Piece& piece = body_.pieces[i];
    const Contact contact{.place = piece.place,
                          .with = surface,
                          .gap = static_cast<float>(placed_[i].underside - ground.height)};
    if (contact.gap < lowest.gap) lowest = contact;
    if (piece.measured && piece.place.role != SegmentRole::kFoot &&
        std::abs(contact.gap) < body_.size * options_.bearing_gap &&
        contact.gap < limit(options_.floor_gap, contact))
      found_.add(contact);
  }
  const auto is_measured = [&](const ContactBody::Piece& piece) {
    return piece.place == lowest.place && piece.measured;
  };
  if (found_.begin() == found_.end() && upward_acceleration_ > kFalling &&
      std::ranges::any_of(body_.pieces, is_measured))
    found_.add(lowest);
}

// How far the centre of mass is from the outline of what bears the body, seen from above.
double ContactFinder::imbalance(const PlacedPiece* further) const {
  constexpr int kDirections = 12;
  double widest = 0;
  for (int d = 0; d < kDirections; ++d) {
    const double angle = 2 * kPi * d / kDirections;
    const Vec3 way(std::cos(angle), 0, std::sin(angle));
    double past = 1;
    for (std::size_t i = 0; i < placed_.size(); ++i) {
      const auto is_its = [&](const Contact& contact) {
        return contact.place == body_.pieces[i].place;
      };
      if (&placed_[i] != further && std::ranges::none_of(found_, is_its)) continue;
      const auto& [from, to, radius] = placed_[i].capsule;
      past = std::min(past,
                      way.dot(centre_of_mass_) - std::max(way.dot(from), way.dot(to)) - radius / 2);
    }
    widest = std::max(widest, past);
  }
  return widest;
}

void ContactFinder::find_steps(const Ground& ground) {
  using enum SegmentRole;
  const auto may_bear = [&](std::size_t i) {
    const ContactBody::Piece& piece = body_.pieces[i];
    const auto is_its = [&](const Contact& contact) { return contact.place == piece.place; };
    return piece.measured && std::ranges::none_of(found_, is_its) &&
           std::ranges::count(std::array{kPelvis, kChest, kShank, kHand, kForearm},
                              piece.place.role) > 0;
  };
  const auto add = [&](std::size_t i, float height) {
    const auto above = static_cast<float>(placed_[i].underside - ground.height);
    found_.add({.place = body_.pieces[i].place,
                .with = Surface::kStep,
                .height = height,
                .gap = above - height});
  };
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    const Contact* earlier = before_.find({body_.pieces[i].place, Surface::kStep});
    // One may shift about on a seat, but not leave its height.
    if (earlier != nullptr && may_bear(i) &&
        std::abs(placed_[i].underside - ground.height - earlier->height) <
            body_.size * options_.floor_gap[0] &&
        placed_[i].velocity.norm() < body_.size * options_.seat_speed[1])
      add(i, earlier->height);
  }
  const auto has_feet = [](const ContactBody::Piece& piece) {
    return piece.place.role == kFoot && piece.measured;
  };
  if (placed_[0].still_s < kProofOfSeatS || std::ranges::none_of(body_.pieces, has_feet)) return;
  const double without = imbalance(nullptr);
  if (without < body_.size * options_.unbalanced) return;
  // The seat comes first, and so is preferred.
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    if (placed_[i].still_s < kProofOfSeatS || !may_bear(i) ||
        imbalance(&placed_[i]) > std::max(without / 4, body_.size * options_.unbalanced / 2))
      continue;
    if (body_.pieces[i].place.side == 0 && !could_sit(body_, world_, found_)) continue;
    add(i, static_cast<float>(placed_[i].underside - ground.height));
    return;
  }
}

void ContactFinder::find_touches(std::size_t piece, const ContactFinder& other, Contact contact) {
  const PlacedPiece& own = placed_[piece];
  const double farthest = own.reach + body_.size * options_.body_gap[1];
  for (std::size_t i = 0; i < other.placed_.size(); ++i) {
    const PlacedPiece& theirs = other.placed_[i];
    if ((theirs.centre - own.centre).squaredNorm() > square(farthest + theirs.reach)) continue;
    contact.other_place = other.body_.pieces[i].place;
    if (!other.body_.pieces[i].measured ||
        (&other == this && !can_touch(contact.place, contact.other_place)))
      continue;
    // Forearms hang beside the trunk and the thighs all day, without resting on them.
    if (&other == this && contact.place.role == SegmentRole::kForearm &&
        (contact.other_place.side == 0 ||
         (own.capsule.to - own.capsule.from).normalized().y() < -0.7))
      continue;
    const auto [here, there] = nearest_on_axes(own.capsule, theirs.capsule);
    contact.gap =
        static_cast<float>((here - there).norm() - own.capsule.radius - theirs.capsule.radius);
    const bool claps =
        contact.place.role == SegmentRole::kHand && contact.other_place.role == SegmentRole::kHand;
    if (contact.gap < limit(options_.body_gap, contact) &&
        (claps || (own.velocity - theirs.velocity).norm() < limit(options_.body_speed, contact)))
      found_.add(contact);
  }
}

void ContactFinder::find_grip(std::size_t piece, const PlacedProp& prop, HandOnProp& state,
                              Contact contact) {
  const PlacedPiece& hand = placed_[piece];
  const Vec3 place = prop.world_from_prop.inverse() * hand.centre;
  if (std::exchange(state.started, true)) {
    state.sliding += std::min(1.0, 1 / (2 * kSpeedAveragingS * rate_)) *
                     ((place - state.place) * rate_ - state.sliding);
  }
  state.place = place;
  const double gap = distance_from_outline(prop.offsets, place) - hand.capsule.radius;
  const double speed = hand.velocity.norm();
  const double sliding = state.sliding.norm();
  if (gap > kFarthestGrip * body_.size ||
      sliding > std::max(2 * kSlidingShare * speed, kSlowestCarry / 2)) {
    state.carried_s = 0;
  } else if (speed > kSlowestCarry && sliding < kSlidingShare * speed) {
    state.carried_s += 1 / rate_;
  }
  if (state.carried_s > kProofOfGripS ||
      (gap < limit(options_.grip_gap, contact) && sliding < limit(options_.grip_speed, contact)))
    found_.add(contact);
}

const ContactList& ContactFinder::find(const Ground& ground, std::span<const PlacedProp> props,
                                       std::span<const ContactFinder* const> cast) {
  before_ = std::exchange(found_, {});
  found_.known = true;
  if (placed_.empty()) return found_;
  find_floor(ground);
  find_steps(ground);
  on_props_.resize(props.size() * placed_.size());
  for (std::size_t i = 0; i < placed_.size(); ++i) {
    const BodyPlace& place = body_.pieces[i].place;
    if (!is_hand_or_forearm(place) || !body_.pieces[i].measured) continue;
    for (std::size_t p = 0; p < props.size() && place.role == SegmentRole::kHand; ++p) {
      if (!props[p].offsets.empty())
        find_grip(i, props[p], on_props_[p * placed_.size() + i],
                  {place, Surface::kProp, static_cast<std::uint8_t>(p)});
    }
    for (std::size_t a = 0; a < cast.size(); ++a) {
      if (cast[a] != nullptr && cast[a] != this)
        find_touches(i, *cast[a], {place, Surface::kActor, static_cast<std::uint8_t>(a)});
    }
    find_touches(i, *this, {place, Surface::kSelf});
  }
  return found_;
}

}  // namespace sinew::inline core
