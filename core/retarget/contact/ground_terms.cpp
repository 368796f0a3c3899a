#include <algorithm>
#include <cmath>
#include <utility>

#include "core/retarget/contact/adaptation.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

constexpr double kFloorPushWeight = 400;
constexpr double kRestingWeight = 40;
constexpr double kAnchorWeight = 10;
constexpr double kBodyStiffness = 0.4;
// Lengths are for an adult. Skin this near to the lowest shares its load.
constexpr double kFlatSkin = 0.01;
// An end of a piece that is this much higher than the lowest of its place does not touch.
constexpr double kRaisedEnd = 0.04;
// The travel over which a part that slides takes up its natural place again, and the time in which
// one that is lifted does.
constexpr double kSlidingTravel = 0.15;
constexpr double kLiftedSeconds = 0.05;

const Vec3& end_of(const Capsule& capsule, std::size_t half) {
  return half == 0 ? capsule.from : capsule.to;
}

// In the world: as low as the half's lowest skin, and amid the skin that is nearly as low.
Vec3 lowest_skin(const Adaptation& body, std::size_t piece, std::size_t half) {
  const BodyPiece& shape = body.pair.target.pieces[piece];
  const std::vector<SkinProbe>& probes = shape.probes[half];
  if (probes.empty())
    return end_of(body.pieces[piece].shown, half) - shape.capsule.radius * Vec3::UnitY();
  std::array<Vec3, 256> places;
  const std::size_t count = std::min(places.size(), probes.size());
  double lowest = HUGE_VAL;
  for (std::size_t i = 0; i < count; ++i)
    lowest = std::min(lowest, (places[i] = probes[i].place(body.pair.shown)).y());
  Vec3 sum = Vec3::Zero();
  double total = 0;
  for (const Vec3& place : std::span(places).first(count)) {
    const double weight =
        square(std::max(0.0, kFlatSkin * body.pair.target.size() - (place.y() - lowest)));
    sum += weight * place;
    total += weight;
  }
  return {sum.x() / total, lowest, sum.z() / total};
}

double underside_of(const Capsule& capsule, std::size_t half) {
  return end_of(capsule, half).y() - capsule.radius;
}

double underside_of(const Adaptation& body, const BodyPlace& place) {
  double lowest = HUGE_VAL;
  for (std::size_t i = 0; i < body.pieces.size(); ++i) {
    const Capsule& capsule = body.pieces[i].performed;
    if (body.pair.source.pieces[i].place == place)
      lowest = std::min(lowest, touching_height(place, capsule));
  }
  return lowest;
}

// Keeps a palm, an elbow, a knee or a seat from sliding any more than the source's does.
void add_anchor(Adaptation& body, KeptContact& kept, std::size_t piece, double share) {
  using enum SegmentRole;
  const Pairing& pair = body.pair;
  const SegmentRole role = kept.contact.place.role;
  if (role != kHand && role != kForearm && role != kShank && kept.contact.with != Surface::kStep)
    return;
  const auto point_of = [&](const BodyPiece& shape) -> Vec3 {
    return role == kForearm || role == kShank ? Vec3::Zero() : middle_of(shape.capsule);
  };
  const BodyPiece& from = pair.source.pieces[piece];
  const BodyPiece& to = pair.target.pieces[piece];
  const Vec3 source = pair.performed[from.joint] * point_of(from);
  const Vec3 present = body.solver.placed(to.joint) * point_of(to) - pair.world_scale * source;
  const Vec3 natural = body.wanted[to.joint] * point_of(to) - pair.world_scale * source;
  if (!std::exchange(kept.is_anchored, true) || body.cut) {
    kept.aside = present;
  } else {
    const double slid = (source - kept.last_point).norm() / (kSlidingTravel * pair.source.size());
    kept.aside += (1 - std::exp(-slid)) * (natural - kept.aside);
    kept.aside +=
        (1 - std::exp((share - 1) / (kLiftedSeconds * body.rate))) * (present - kept.aside);
  }
  kept.last_point = source;
  const double is_down = closeness(source.y() - underside_of(body, kept.contact.place),
                                   2 * from.capsule.radius, 4 * from.capsule.radius);
  if (body.cut) return;
  body.solver.add({.joint = to.joint,
                   .point = point_of(to),
                   .goal = pair.world_scale * source + kept.aside,
                   .across = contact_weight(share * is_down, kBodyStiffness / 4, kAnchorWeight)});
}

void add_piece(Adaptation& body, std::size_t piece, KeptContact* kept) {
  const Pairing& pair = body.pair;
  const BodyPiece& shape = pair.target.pieces[piece];
  const double floor = pair.world_scale * pair.floor;
  const double share = kept == nullptr ? 0 : body.share_kept(*kept);
  const double near = floor + kRaisedEnd * pair.target.size();
  const double lowest = share > 0 ? underside_of(body, shape.place) : 0;
  for (std::size_t half = 0; half < 2; ++half) {
    const Vec3 skin = lowest_skin(body, piece, half);
    ContactTerm term{.joint = shape.joint, .point = body.solver.placed(shape.joint).to_local(skin)};
    if (skin.y() < near) {
      ContactTerm push = term;
      push.goal.y() = floor;
      push.along = kFloorPushWeight;
      push.only_pushes = true;
      body.solver.add(push);
    }
    // An ankle goes by its foot.
    if (share == 0 || (shape.place.role == SegmentRole::kShank && half == 1)) continue;
    const double own = underside_of(body.pieces[piece].performed, half);
    const double level = kept->contact.with == Surface::kStep ? kept->contact.height : pair.floor;
    term.goal.y() =
        pair.world_scale * level + pair.scale * kept->gap_to_keep(own - level, lowest - level);
    term.along = contact_weight(share * closeness(own - lowest, 0, kRaisedEnd * pair.source.size()),
                                kBodyStiffness, kRestingWeight);
    if (term.along > 0) body.solver.add(term);
  }
}

}  // namespace

bool may_meet_ground(const Adaptation& body, std::size_t piece) {
  const Pairing& pair = body.pair;
  const BodyPiece& shape = pair.target.pieces[piece];
  const Capsule& shown = body.pieces[piece].shown;
  // A shank's lower end is next to the floor in every step, but its foot comes first.
  const double lowest =
      shape.place.role == SegmentRole::kShank
          ? std::min(
                shown.from.y(),
                shown.to.y() + shape.reach * std::abs((shown.to - shown.from).normalized().y())) -
                shape.widest
          : body.pieces[piece].centre.y() - shape.reach;
  return lowest < pair.world_scale * pair.floor + kRaisedEnd * pair.target.size() ||
         std::ranges::any_of(
             body.kept.all,
             [&](const KeptContact& kept) {
               return kept.contact.bears() && kept.contact.place == shape.place;
             });
}

void add_ground_terms(Adaptation& body) {
  const std::vector<BodyPiece>& pieces = body.pair.target.pieces;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const BodyPlace& place = pieces[i].place;
    if (place.role == SegmentRole::kFoot || (!body.adapts_arms && is_on_arm(place)) ||
        !may_meet_ground(body, i))
      continue;
    KeptContact* firmest = nullptr;
    for (KeptContact& kept : body.kept.all) {
      if (kept.contact.bears() && kept.contact.place == place &&
          (firmest == nullptr || kept.level > firmest->level))
        firmest = &kept;
    }
    add_piece(body, i, firmest);
    if (firmest != nullptr && (i == 0 || pieces[i - 1].place != place))
      add_anchor(body, *firmest, i, body.share_kept(*firmest));
  }
}

}  // namespace sinew::inline core
