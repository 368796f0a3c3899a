#include "dynamics/foot_loads.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "core/contact/contacts.hpp"

namespace sinew::dynamics {
namespace {

// A plate that reads less has nobody on it.
constexpr double kLoadedNewtons = 20;
// A plate's load is a foot's if its centre is this near to that sole.
constexpr double kFurthestPressure = 0.12;
// A foot can bear on a plate from this high, by the skeleton's account.
constexpr double kHighestSole = 0.06;
// Two feet are down for less than this in a step, and for longer in standing.
constexpr double kLongestHandover = 0.35;
constexpr double kLowestBody = 0.6;

// Of the load, for each foot. They add up to 1.
using LoadShares = std::vector<double>;

template <class Predicate>
std::vector<std::size_t> feet_where(std::size_t count, Predicate holds) {
  std::vector<std::size_t> feet;
  for (std::size_t i = 0; i < count; ++i) {
    if (holds(i)) feet.push_back(i);
  }
  return feet;
}

// In a step, the load on the foot behind fades smoothly from what it was, and the one in front
// takes the rest. Other frames get no shares.
std::vector<LoadShares> handovers(std::span<const SolePatches> frames, double rate,
                                  std::span<const Wrench> needed) {
  std::vector<std::vector<std::size_t>> down;
  for (const SolePatches& soles : frames)
    down.push_back(feet_where(soles.size(), [&](std::size_t i) { return soles[i].loaded; }));
  std::vector<LoadShares> shares(frames.size());
  for (const FrameRange& two :
       ranges_where(frames.size(), [&](std::size_t f) { return down[f].size() == 2; })) {
    if (two.begin == 0 || two.end == frames.size() || two.size() > kLongestHandover * rate ||
        down[two.begin - 1].size() != 1 || down[two.end].size() != 1)
      continue;
    const std::size_t from = down[two.begin - 1][0];
    const std::size_t to = down[two.end][0];
    for (std::size_t f = two.begin; f < two.end; ++f) {
      if (down[f] != std::vector{std::min(from, to), std::max(from, to)}) continue;
      const double done = ease(static_cast<double>(f + 1 - two.begin) / (two.size() + 1));
      const double before = needed[two.begin - 1].force.y() / std::max(1.0, needed[f].force.y());
      shares[f].resize(frames[f].size());
      shares[f][from] = std::clamp(before, 0.0, 1.0) * (1 - done);
      shares[f][to] = 1 - shares[f][from];
    }
  }
  return shares;
}

// The most even shares whose mean place is the load's centre of pressure. For two feet that is the
// lever rule. A foot that would have to pull gets none.
LoadShares lever_shares(const SolePatches& soles, std::vector<std::size_t> feet,
                        const Wrench& load) {
  while (true) {
    const auto count = static_cast<double>(feet.size());
    Vec3 middle = Vec3::Zero();
    for (const std::size_t i : feet) middle += soles[i].middle() / count;
    const auto aside = [&](const Vec3& point) {
      return Vec2(point.x() - middle.x(), point.z() - middle.z());
    };
    // Feet in one line have no spread across it.
    Eigen::Matrix2d spread = 1e-8 * Eigen::Matrix2d::Identity();
    for (const std::size_t i : feet)
      spread += aside(soles[i].middle()) * aside(soles[i].middle()).transpose();
    const Vec2 slope = spread.inverse() * aside(load.centre_of_pressure(middle.y()));
    LoadShares shares(soles.size());
    for (const std::size_t i : feet) shares[i] = 1 / count + slope.dot(aside(soles[i].middle()));
    const auto least = std::ranges::min_element(feet, {}, [&](std::size_t i) { return shares[i]; });
    if (feet.size() == 1 || shares[*least] >= 0) return shares;
    feet.erase(least);
  }
}

class FrameLoader {
 public:
  FrameLoader(SolePatches soles, std::size_t frame, DynamicsFrame& out)
      : frame_(frame), out_(out), soles_(std::move(soles)) {
    for (const SolePatch& sole : soles_) out.feet.push_back({.point = sole.middle()});
  }

  void take_plates(std::span<const ForcePlate> plates) {
    std::vector<bool> shares_a_plate(soles_.size());
    std::vector<Wrench> own(soles_.size());
    Vec3 total = Vec3::Zero();
    for (const ForcePlate& plate : plates) {
      const Wrench& reaction = plate.reactions.at(frame_);
      if (reaction.force.y() < kLoadedNewtons || soles_.empty()) continue;
      const std::vector<std::size_t> over = feet_where(
          soles_.size(), [&](std::size_t i) { return soles_[i].loaded && overlaps(i, plate); });
      if (over.size() > 1) {
        for (const std::size_t i : over) shares_a_plate[i] = true;
      } else {
        const Vec3 centre = reaction.centre_of_pressure(plate.height());
        const auto distance = [&](const SolePatch& patch) { return patch.sole().distance(centre); };
        const auto nearest = std::ranges::min_element(soles_, {}, distance);
        if (distance(*nearest) > kFurthestPressure) continue;
        nearest->loaded = true;
        own[nearest - soles_.begin()] += reaction;
      }
      total += reaction.force;
    }
    bool all_on_plates = total.y() > 0;
    for (std::size_t i = 0; i < soles_.size(); ++i) {
      if (!soles_[i].loaded) continue;
      const bool on = is_on(i, plates);
      all_on_plates = all_on_plates && on;
      if (!on || shares_a_plate[i]) continue;
      FootLoad& foot = out_.feet[i];
      foot = {own[i], foot.point, true};
      if (foot.reaction.force.y() >= kLoadedNewtons) {
        foot.point = foot.reaction.centre_of_pressure(plate_height_);
      }
    }
    if (all_on_plates) out_.plate_force = total;
  }

  void share_out(const Wrench& needed, const LoadShares& handover) {
    Wrench rest = needed;
    for (const FootLoad& foot : out_.feet) rest = rest - foot.reaction;
    const auto is_open = [&](std::size_t i) { return soles_[i].loaded && !out_.feet[i].measured; };
    const std::vector<std::size_t> open = feet_where(soles_.size(), is_open);
    if (rest.force.y() < 1 || open.empty()) return;
    const bool hands_over =
        open.size() == 2 && !handover.empty() && handover[open[0]] + handover[open[1]] > 0.999;
    const LoadShares shares = hands_over ? handover : lever_shares(soles_, open, rest);
    Vec3 between = Vec3::Zero();
    for (const std::size_t i : open) between += shares[i] * soles_[i].middle();
    const Vec3 centre = rest.centre_of_pressure(between.y());
    Vec3 mean_point = Vec3::Zero();
    for (const std::size_t i : open) {
      // Each foot presses as far from its middle as all do from theirs, but within its sole.
      out_.feet[i].point = soles_[i].nearest(soles_[i].middle() + centre - between);
      mean_point += shares[i] * out_.feet[i].point;
    }
    // Legs push towards the body like struts, so one in front brakes.
    const double strut = std::max(kLowestBody, out_.centre_of_mass.y() - between.y());
    for (const std::size_t i : open) {
      FootLoad& foot = out_.feet[i];
      Vec3 lean = (mean_point - foot.point) / strut;
      lean.y() = 0;
      foot.reaction =
          Wrench::at(foot.point, rest.force + rest.force.y() * lean, rest.moment_about(centre)) *
          shares[i];
    }
  }

 private:
  bool overlaps(std::size_t foot, const ForcePlate& plate) const {
    const SolePatch& patch = soles_[foot];
    return std::min(plate.beyond_edge(patch.heel), plate.beyond_edge(patch.ball)) < 0;
  }

  // Its heel and its ball are both over plates.
  bool is_on(std::size_t foot, std::span<const ForcePlate> plates) {
    const auto is_over_one = [&](const Vec3& point) {
      return std::ranges::any_of(plates, [&](const ForcePlate& plate) {
        const bool over =
            plate.beyond_edge(point) < 0.005 && point.y() < plate.height() + kHighestSole;
        if (over) plate_height_ = plate.height();
        return over;
      });
    };
    return is_over_one(soles_[foot].heel) && is_over_one(soles_[foot].ball);
  }

  std::size_t frame_;
  DynamicsFrame& out_;
  // A plate may show a foot to be loaded that the motion did not.
  SolePatches soles_;
  double plate_height_ = 0;
};

}  // namespace

void load_feet(std::span<const SolePatches> soles, double rate, std::span<const Wrench> needed,
               std::span<const ForcePlate> plates, std::span<DynamicsFrame> frames) {
  const auto steps = handovers(soles, rate, needed);
  for (std::size_t f = 0; f < frames.size(); ++f) {
    FrameLoader loader(soles[f], f, frames[f]);
    loader.take_plates(plates);
    loader.share_out(needed[f], steps[f]);
  }
}

}  // namespace sinew::dynamics
