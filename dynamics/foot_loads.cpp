#include "dynamics/foot_loads.hpp"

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
// Both feet are down for less than this in a step, and for longer in standing.
constexpr double kLongestHandover = 0.35;
constexpr double kLowestBody = 0.6;

// In a step, the load on the foot behind fades smoothly from what it was, and the one in front
// takes the rest. Gives the left's share there.
std::vector<std::optional<double>> handovers(std::span<const SolePatches> frames, double rate,
                                             std::span<const Wrench> needed) {
  const auto down = [&](std::size_t f, std::size_t side) { return frames[f].at(side).loaded; };
  std::vector<std::optional<double>> shares(frames.size());
  for (const FrameRange& both :
       ranges_where(frames.size(), [&](std::size_t f) { return down(f, 0) && down(f, 1); })) {
    if (both.begin == 0 || both.end == frames.size() || both.size() > kLongestHandover * rate)
      continue;
    const bool from_left = down(both.begin - 1, 0);
    if (!down(both.begin - 1, from_left ? 0 : 1) || !down(both.end, from_left ? 1 : 0)) continue;
    for (std::size_t f = both.begin; f < both.end; ++f) {
      const double done = ease(static_cast<double>(f + 1 - both.begin) / (both.size() + 1));
      const double before = needed[both.begin - 1].force.y() / std::max(1.0, needed[f].force.y());
      const double behind = std::clamp(before, 0.0, 1.0) * (1 - done);
      shares[f] = from_left ? behind : 1 - behind;
    }
  }
  return shares;
}

class FrameLoader {
 public:
  FrameLoader(const SolePatches& soles, std::size_t frame, DynamicsFrame& out)
      : frame_(frame), out_(out), soles_(soles), loaded_{soles[0].loaded, soles[1].loaded} {
    for (std::size_t side = 0; side < 2; ++side) out.feet.at(side).point = soles.at(side).middle();
  }

  void take_plates(std::span<const ForcePlate> plates) {
    std::array<bool, 2> shares_a_plate{};
    std::array<Wrench, 2> own;
    Vec3 total = Vec3::Zero();
    for (const ForcePlate& plate : plates) {
      const Wrench& reaction = plate.reactions.at(frame_);
      if (reaction.force.y() < kLoadedNewtons) continue;
      const Vec3 centre = reaction.centre_of_pressure(plate.height());
      const auto distance = [&](std::size_t side) {
        return soles_.at(side).sole().distance(centre);
      };
      if (loaded_[0] && loaded_[1] && overlaps(0, plate) && overlaps(1, plate)) {
        shares_a_plate = {true, true};
      } else {
        const std::size_t side = distance(0) < distance(1) ? 0 : 1;
        if (distance(side) > kFurthestPressure) continue;
        loaded_.at(side) = true;
        own.at(side) += reaction;
      }
      total += reaction.force;
    }
    bool all_on_plates = total.y() > 0;
    for (std::size_t side = 0; side < 2; ++side) {
      if (!loaded_.at(side)) continue;
      const bool on = is_on(side, plates);
      all_on_plates = all_on_plates && on;
      if (!on || shares_a_plate.at(side)) continue;
      FootLoad& foot = out_.feet.at(side);
      foot = {own.at(side), foot.point, true};
      if (foot.reaction.force.y() >= kLoadedNewtons) {
        foot.point = foot.reaction.centre_of_pressure(plate_height_);
      }
    }
    if (all_on_plates) out_.plate_force = total;
  }

  void share_out(const Wrench& needed, std::optional<double> handover) {
    const Wrench rest = needed - out_.feet[0].reaction - out_.feet[1].reaction;
    const std::array open{loaded_[0] && !out_.feet[0].measured,
                          loaded_[1] && !out_.feet[1].measured};
    if (rest.force.y() < 1 || !(open[0] || open[1])) return;
    double left = open[0] ? 1 : 0;
    if (open[0] && open[1]) left = handover.value_or(lever_share(rest));
    const std::array shares{left, 1 - left};
    const Vec3 between = left * soles_[0].middle() + (1 - left) * soles_[1].middle();
    const Vec3 centre = rest.centre_of_pressure(between.y());
    Vec3 mean_point = Vec3::Zero();
    for (std::size_t side = 0; side < 2; ++side) {
      if (!open.at(side)) continue;
      // Each foot presses as far from its middle as both do from theirs, but within its sole.
      out_.feet.at(side).point =
          soles_.at(side).nearest(soles_.at(side).middle() + centre - between);
      mean_point += shares.at(side) * out_.feet.at(side).point;
    }
    // Two legs push towards the body like struts, so the one in front brakes.
    const double strut = std::max(kLowestBody, out_.centre_of_mass.y() - between.y());
    for (std::size_t side = 0; side < 2; ++side) {
      if (!open.at(side)) continue;
      FootLoad& foot = out_.feet.at(side);
      Vec3 lean = (mean_point - foot.point) / strut;
      lean.y() = 0;
      foot.reaction =
          Wrench::at(foot.point, rest.force + rest.force.y() * lean, rest.moment_about(centre)) *
          shares.at(side);
    }
  }

 private:
  double lever_share(const Wrench& both) const {
    const Vec3 span = soles_[0].middle() - soles_[1].middle();
    const Vec3 centre = both.centre_of_pressure(soles_[1].ball.y());
    return std::clamp(span.dot(centre - soles_[1].middle()) / (span.squaredNorm() + 1e-12), 0.0,
                      1.0);
  }

  bool overlaps(std::size_t side, const ForcePlate& plate) const {
    const SolePatch& patch = soles_.at(side);
    return std::min(plate.beyond_edge(patch.heel), plate.beyond_edge(patch.ball)) < 0;
  }

  // Its heel and its ball are both over plates.
  bool is_on(std::size_t side, std::span<const ForcePlate> plates) {
    const auto is_over_one = [&](const Vec3& point) {
      return std::ranges::any_of(plates, [&](const ForcePlate& plate) {
        const bool over =
            plate.beyond_edge(point) < 0.005 && point.y() < plate.height() + kHighestSole;
        if (over) plate_height_ = plate.height();
        return over;
      });
    };
    return is_over_one(soles_.at(side).heel) && is_over_one(soles_.at(side).ball);
  }

  std::size_t frame_;
  DynamicsFrame& out_;
  const SolePatches& soles_;
  std::array<bool, 2> loaded_;
  double plate_height_ = 0;
};

}  // namespace

void load_feet(std::span<const SolePatches> soles, double rate, std::span<const Wrench> needed,
               std::span<const ForcePlate> plates, std::span<DynamicsFrame> frames) {
  const auto left_shares = handovers(soles, rate, needed);
  for (std::size_t f = 0; f < frames.size(); ++f) {
    FrameLoader loader(soles[f], f, frames[f]);
    loader.take_plates(plates);
    loader.share_out(needed[f], left_shares[f]);
  }
}

}  // namespace sinew::dynamics
