#include "core/fit/virtual_points.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numeric>
#include <regex>

#include "core/fit/pair_distances.hpp"
#include "core/fit/point_names.hpp"

namespace sinew::inline core {
namespace {

// In metres: no measured distance is this steady, and a drawn frame is square to within this.
constexpr double kComputedSteadiness = 4e-6;
constexpr double kDrawnPrecision = 1e-4;
constexpr double kShortestDrawnAxis = 0.002;
constexpr double kFewestExactFrames = 10;
constexpr std::size_t kFewestMeasured = 12;
constexpr std::size_t kMostOnRigidSegment = 5;
// Two markers on one segment are this near, and keep their distance this well.
constexpr double kSegmentSpan = 0.3;
constexpr double kSkinSteadiness = 0.004;
// A point is explained by this many others.
constexpr std::size_t kParents = 5;
// What they leave unexplained of a virtual point, against the median of all points: for any point,
// and for one whose name says that it is virtual.
constexpr double kUnexplainedShare = 0.02;
constexpr double kUnexplainedShareIfNamed = 0.45;
constexpr double kMostVirtualResidual = 5e-5;

bool has_computed_name(std::string_view name) {
  static const std::regex computed(
      // Plug-in Gait's segment frames; Motion Analysis' virtual points; joint centres and midpoints
      "(PEL|HED|TRX|[LR](FE|TI|FO|TO|CL|HU|RA|HN))[OALP]|V(MID|PEL|[LR](HI|KN|AN|HA|TO|HE))|V_.*|"
      ".*JC.*|mid[A-Z].*|.*(_proj|[Vv]irtual).*");
  // A longer name is none of these, and std::regex recurses on each letter.
  return name.size() < 64 && std::regex_match(name.begin(), name.end(), computed);
}

// The step of a file that stores integers, or few decimals; about 0 for any other.
double storage_step(const MarkerTake& samples) {
  std::vector<double> values;
  for (const Sample& sample : samples.samples) {
    if (sample && values.size() < 30000) values.push_back(sample->x());
  }
  std::ranges::sort(values);
  std::vector<double> steps;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] - values[i - 1] > 2e-7) steps.push_back(values[i] - values[i - 1]);
  }
  const double least = quantile(steps, 0.01);
  return quantile(steps, 0.1) < 1.1 * least ? least : 0;
}

// A model draws a segment's frame as an origin and three axes of one length at right angles.
void mark_segment_frames(std::span<const Sample> points, std::vector<bool>& computed) {
  for (std::size_t origin = 0; origin < points.size(); ++origin) {
    std::vector<std::pair<double, std::size_t>> around;
    for (std::size_t m = 0; m < points.size() && points[origin]; ++m) {
      if (points[m]) around.emplace_back((*points[m] - *points[origin]).norm(), m);
    }
    std::ranges::sort(around);
    for (std::size_t first = 0; first < around.size(); ++first) {
      const double length = around[first].first;
      std::vector<std::size_t> ends;
      for (std::size_t i = first; length > kShortestDrawnAxis && i < around.size() &&
                                  around[i].first < length + kDrawnPrecision;
           ++i) {
        const auto square_to = [&](std::size_t end) {
          return std::abs((*points[end] - *points[around[i].second]).norm() -
                          std::sqrt(2.0) * length) < kDrawnPrecision;
        };
        if (std::ranges::all_of(ends, square_to)) ends.push_back(around[i].second);
      }
      if (ends.size() < 3) continue;
      computed[origin] = true;
      for (const std::size_t end : ends) computed[end] = true;
    }
  }
}

class VirtualSearch {
 public:
  explicit VirtualSearch(const MarkerTake& samples)
      : samples_(samples), distances_(samples), computed_(samples.names.size()) {
    // Rounding both ends gives a distance this much noise. In a take that hardly moves, a real
    // one has no more.
    const double rounding = 0.6 * storage_step(samples);
    std::vector<double> deviations;
    for (std::size_t a = 0; a < count(); ++a) {
      for (std::size_t b = 0; b < a; ++b) deviations.push_back(distances_(a, b).deviation());
    }
    exact_ = std::max(kComputedSteadiness, std::min(rounding, median(deviations) / 200));
  }

  std::vector<bool> find() {
    // These go first, as a marker that a frame is built on is rigid with it too.
    for (const std::size_t f : spaced_indices(samples_.frame_count, 5))
      mark_segment_frames(samples_.frame(f), computed_);
    std::vector<bool> rigid = computed_;
    std::size_t measured = 0;
    std::size_t others = 0;
    for (std::size_t a = 0; a < count(); ++a) {
      if (computed_[a]) continue;
      rigid[a] = rigid_partners(a) >= 3 || is_named_and_follows_frame(a);
      ++(rigid_partners(a) == 0 ? measured : others);
    }
    const bool synthetic = measured < kFewestMeasured && measured < others;
    if (synthetic) return computed_;
    // Some programs make the few real markers of a head or a pelvis exactly rigid.
    const bool is_mostly_measured = others < measured && others + measured == count();
    std::vector<bool> made_rigid(count());
    for (std::size_t a = 0; a < count() && is_mostly_measured; ++a) {
      const std::size_t partners = rigid_partners(a);
      made_rigid[a] = !computed_[a] && partners >= 2 && partners < kMostOnRigidSegment &&
                      loose_partners(a) < 3 &&
                      !has_computed_name(without_subject(samples_.names[a]));
      if (made_rigid[a]) rigid[a] = false;
    }
    computed_ = rigid;
    mark_functions(made_rigid);
    return computed_;
  }

 private:
  std::size_t count() const { return computed_.size(); }

  bool is_exact(std::size_t a, std::size_t b) const {
    return distances_(a, b).count() >= kFewestExactFrames &&
           distances_(a, b).deviation() < exact_ && distances_(a, b).mean() > kShortestDrawnAxis;
  }

  std::size_t rigid_partners(std::size_t a) const {
    std::size_t partners = 0;
    for (std::size_t b = 0; b < count(); ++b) partners += !computed_[b] && is_exact(a, b) ? 1 : 0;
    return partners;
  }

  // The measured markers that ride on the same segment, from which it could have been computed.
  std::size_t loose_partners(std::size_t a) const {
    std::size_t partners = 0;
    for (std::size_t b = 0; b < count(); ++b) {
      const Spread& distance = distances_(a, b);
      if (b != a && !is_exact(a, b) && distance.count() > 0 && distance.mean() < kSegmentSpan &&
          distance.deviation() < kSkinSteadiness)
        ++partners;
    }
    return partners;
  }

  bool is_named_and_follows_frame(std::size_t a) const {
    if (!has_computed_name(without_subject(samples_.names[a]))) return false;
    for (std::size_t b = 0; b < count(); ++b) {
      if (computed_[b] && is_exact(a, b)) return true;
    }
    return false;
  }

  std::vector<std::size_t> steadiest_neighbours(std::size_t a) const {
    std::vector<std::size_t> others;
    for (std::size_t b = 0; b < count(); ++b) {
      if (b != a && !computed_[b] && distances_(a, b).count() >= 4 * kFewestExactFrames &&
          distances_(a, b).mean() > kShortestDrawnAxis)
        others.push_back(b);
    }
    std::ranges::sort(others, {}, [&](std::size_t b) { return distances_(a, b).deviation(); });
    others.resize(std::min(others.size(), kParents));
    return others;
  }

  // Whatever the function, a computed point's distances from its parents follow from theirs from
  // each other. This is what a linear fit of the squares leaves, in metres.
  std::optional<double> unexplained(std::size_t a) const {
    const std::vector<std::size_t> parents = steadiest_neighbours(a);
    if (parents.size() < kParents) return std::nullopt;
    constexpr int kInputs = 1 + kParents * (kParents - 1) / 2;
    Eigen::MatrixXd inputs(samples_.frame_count, kInputs);
    Eigen::MatrixXd outputs(samples_.frame_count, kParents);
    Eigen::Index rows = 0;
    for (std::size_t f = 0; f < samples_.frame_count; ++f) {
      const auto is_seen = [&](std::size_t m) { return samples_.at(f, m).has_value(); };
      if (!is_seen(a) || !std::ranges::all_of(parents, is_seen)) continue;
      const auto excess = [&](std::size_t m, std::size_t n) {
        const double usual = distances_(m, n).mean() + kShortestDrawnAxis;
        return ((*samples_.at(f, m) - *samples_.at(f, n)).squaredNorm() -
                square(distances_(m, n).mean())) /
               (2 * usual);
      };
      Eigen::Index column = 0;
      for (std::size_t i = 0; i < kParents; ++i) {
        for (std::size_t j = 0; j < i; ++j) inputs(rows, column++) = excess(parents[i], parents[j]);
      }
      inputs(rows, column) = 1e-3;
      for (Eigen::Index i = 0; i < outputs.cols(); ++i) outputs(rows, i) = excess(a, parents[i]);
      ++rows;
    }
    if (rows < 3 * kInputs) return std::nullopt;
    inputs.conservativeResize(rows, Eigen::NoChange);
    outputs.conservativeResize(rows, Eigen::NoChange);
    Eigen::MatrixXd normal = inputs.transpose() * inputs;
    normal.diagonal().array() += 1e-12;
    outputs -= inputs * Eigen::LLT<Eigen::MatrixXd>(normal).solve(inputs.transpose() * outputs);
    // Three parents fix a point. Its distance from a fourth in their plane is far from linear.
    Eigen::VectorXd squares = outputs.colwise().squaredNorm();
    std::ranges::sort(std::span(squares.data(), kParents));
    return std::sqrt(squares.head(3).mean() / static_cast<double>(rows));
  }

  // A parent follows from its child too. So the named go first, and then from the last column on,
  // as programs add their points after the markers.
  void mark_functions(const std::vector<bool>& exempt) {
    std::vector<double> all;
    for (std::size_t a = 0; a < count(); ++a) {
      if (const auto left = computed_[a] ? std::nullopt : unexplained(a)) all.push_back(*left);
    }
    const double usual = quantile(all, 0.65);
    for (const bool named : {true, false}) {
      for (std::size_t a = count(); a-- > 0;) {
        if (computed_[a] || exempt[a] ||
            has_computed_name(without_subject(samples_.names[a])) != named)
          continue;
        const double most = named ? kUnexplainedShareIfNamed * usual
                                  : std::min(kMostVirtualResidual, kUnexplainedShare * usual);
        computed_[a] = (named && rigid_partners(a) > 0) || unexplained(a).value_or(HUGE_VAL) < most;
      }
    }
  }

  const MarkerTake& samples_;
  PairDistances distances_;
  std::vector<bool> computed_;
  double exact_ = 0;
};

}  // namespace

std::vector<bool> find_virtual_points(const MarkerTake& samples) {
  return VirtualSearch(samples).find();
}

}  // namespace sinew::inline core
