#include <Eigen/Cholesky>
#include <algorithm>

#include "core/cleanup/fills.hpp"
#include "core/math/statistics.hpp"

// A Gaussian process from the neighbours' places, and from time, to the marker's place. All places
// are in the frame of the three steadiest neighbours.
namespace sinew::inline core::cleanup {
namespace {

constexpr double kReachS = 20;
constexpr std::size_t kCandidates = 400;
constexpr std::size_t kFewestExamples = 12;
constexpr std::size_t kExamples = 80;
// A neighbour counts by its own spread with this added, and less the further down the list it is.
constexpr double kSteadyM = 0.005;
constexpr double kRankFade = 0.2;
// The kernel's parts, beside a linear one of weight 1: likeness of pose, and nearness in time.
constexpr float kPoseScale = 0.8;
constexpr double kPoseWeight = 1;
constexpr double kSlowWeight = 0.005;
constexpr double kSlowS = 0.3;
constexpr double kQuickWeight = 0.003;
constexpr double kQuickS = 0.025;
constexpr double kNoise = 0.0004;
constexpr float kBesideTaken = 2;

class Regression {
 public:
  Regression(const RepairState& bench, std::size_t marker, const FrameRange& gap,
             const Neighbours& neighbours)
      : bench_(bench), take_(bench.take), marker_(marker), gap_(gap), neighbours_(neighbours) {}

  std::optional<Fill> fill() {
    gather();
    if (frames_.size() < kFewestExamples) return std::nullopt;
    const FrameRange joined = bench_.around(gap_, 1);
    Eigen::MatrixXd asked(features_.rows(), joined.size());
    for (std::size_t f = joined.begin; f < joined.end; ++f) {
      if (!describe(f, asked.col(f - joined.begin))) return std::nullopt;
    }
    standardise(asked);
    keep_examples(asked);
    std::vector<std::size_t> asked_frames(joined.size());
    std::iota(asked_frames.begin(), asked_frames.end(), joined.begin);
    return predict(asked, asked_frames);
  }

 private:
  bool describe(std::size_t frame, Eigen::Ref<Eigen::VectorXd> features) const {
    const std::optional<Rigid3> place = neighbours_.world_from_local(frame);
    if (!place) return false;
    const Mat3 local_from_world = place->rotation.toRotationMatrix().transpose();
    Eigen::Index row = 0;
    for (const MarkerLink& link : neighbours_.links()) {
      const Sample& point = take_.at(frame, link.other);
      if (!point) return false;
      features.segment<3>(row) = local_from_world * (*point - place->translation);
      row += 3;
    }
    return true;
  }

  // Frames beside the gap come first, ever further apart, and then some from all round it.
  void gather() {
    const FrameRange reach = bench_.around(gap_, bench_.frames_in(kReachS));
    std::vector<std::size_t> wanted;
    for (std::size_t away = 1; away <= bench_.frames_in(0.3) + 3; away += 1 + away / 3) {
      if (away <= gap_.begin) wanted.push_back(gap_.begin - away);
      if (gap_.end + away <= take_.frame_count) wanted.push_back(gap_.end + away - 1);
    }
    const std::size_t beside = wanted.size();
    const FrameRange near = bench_.around(gap_, bench_.frames_in(0.3) + 3);
    for (const std::size_t i : spaced_indices(reach.size(), kCandidates)) {
      if (!near.overlaps({reach.begin + i, reach.begin + i + 1})) wanted.push_back(reach.begin + i);
    }
    features_.resize(3 * neighbours_.links().size(), wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (!bench_.is_measured(wanted[i], marker_) ||
          !describe(wanted[i], features_.col(frames_.size())))
        continue;
      frames_.push_back(wanted[i]);
      beside_ += i < beside ? 1 : 0;
    }
    features_.conservativeResize(Eigen::NoChange, frames_.size());
  }

  void standardise(Eigen::MatrixXd& asked) {
    const Eigen::VectorXd centre = asked.rowwise().mean();
    asked.colwise() -= centre;
    features_.colwise() -= centre;
    for (Eigen::Index row = 0; row < asked.rows(); row += 3) {
      const auto own = features_.middleRows<3>(row);
      const Vec3 middle = own.rowwise().mean();
      const double spread = std::sqrt((own.colwise() - middle).squaredNorm() / own.cols() +
                                      asked.middleRows<3>(row).squaredNorm() / asked.cols());
      const double weight = 1 / ((spread + kSteadyM) * (2 + kRankFade * row / 3));
      features_.middleRows<3>(row) *= weight;
      asked.middleRows<3>(row) *= weight;
    }
  }

  // Those beside the gap, and for poses all through it, the nearest that are not yet taken.
  void keep_examples(const Eigen::MatrixXd& asked) {
    if (frames_.size() <= kExamples) return;
    const std::vector<std::size_t> probes = spaced_indices(asked.cols(), 8);
    const Eigen::MatrixXd probed = asked(Eigen::all, probes);
    Eigen::MatrixXd products = -2 * features_.transpose() * probed;
    products.colwise() += features_.colwise().squaredNorm().transpose();
    products.rowwise() += probed.colwise().squaredNorm();
    Eigen::MatrixXf distances = products.cast<float>();
    distances.topRows(beside_).setConstant(HUGE_VALF);
    Eigen::MatrixXd kept = features_.leftCols(kExamples);
    std::vector<std::size_t> kept_frames(frames_.begin(), frames_.begin() + beside_);
    while (kept_frames.size() < kExamples) {
      // In two passes, as only the first is vectorised.
      const auto own = distances.col(kept_frames.size() % probes.size());
      const Eigen::Index best = std::find(own.begin(), own.end() - 1, own.minCoeff()) - own.begin();
      kept.col(kept_frames.size()) = features_.col(best);
      kept_frames.push_back(frames_[best]);
      // The frames next to it say little more.
      for (const Eigen::Index next : {best - 1, best + 1}) {
        if (next >= 0 && next < distances.rows()) distances.row(next) *= kBesideTaken;
      }
      distances.row(best).setConstant(HUGE_VALF);
    }
    features_ = std::move(kept);
    frames_ = std::move(kept_frames);
  }

  Eigen::MatrixXd kernel(const Eigen::MatrixXd& features,
                         const std::vector<std::size_t>& frames) const {
    Eigen::MatrixXd values = features_.transpose() * features;
    const Eigen::VectorXd own_squares = features_.colwise().squaredNorm();
    Eigen::ArrayXf apart(values.rows());
    for (Eigen::Index j = 0; j < values.cols(); ++j) {
      const double its_square = features.col(j).squaredNorm();
      apart = ((own_squares - 2 * values.col(j)).array() + its_square).max(0).cast<float>();
      apart = apart.sqrt() / kPoseScale;
      apart = (1 + apart + apart.square() / 3) * (-apart).exp();
      values.col(j).array() += 1 + kPoseWeight * apart.cast<double>();
      for (Eigen::Index i = 0; i < values.rows(); ++i) {
        const Eigen::Index between =
            std::max(frames_[i], frames[j]) - std::min(frames_[i], frames[j]);
        if (between < bench_.time_kernel.size()) values(i, j) += bench_.time_kernel[between];
      }
    }
    return values;
  }

  Vec3 local_marker(std::size_t frame) const {
    return neighbours_.world_from_local(frame)->inverse() * *take_.at(frame, marker_);
  }

  std::optional<Fill> predict(const Eigen::MatrixXd& asked,
                              const std::vector<std::size_t>& asked_frames) const {
    Eigen::MatrixXd places(frames_.size(), 3);
    for (std::size_t i = 0; i < frames_.size(); ++i) places.row(i) = local_marker(frames_[i]);
    const Eigen::RowVector3d centre = places.colwise().mean();
    places.rowwise() -= centre;
    Eigen::MatrixXd covariance = kernel(features_, frames_);
    covariance.diagonal().array() += kNoise;
    const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
    if (factor.info() != Eigen::Success) return std::nullopt;
    const Eigen::MatrixXd weights = factor.solve(places);
    const Eigen::MatrixXd cross = kernel(asked, asked_frames);
    const Eigen::MatrixXd guesses = (cross.transpose() * weights).rowwise() + centre;
    const Carrier along_guess = [&](std::size_t frame) -> std::optional<Rigid3> {
      if (frame < asked_frames.front() || frame > asked_frames.back()) return std::nullopt;
      const Rigid3 place = *neighbours_.world_from_local(frame);
      return Rigid3{place.rotation, place * Vec3(guesses.row(frame - asked_frames.front()))};
    };
    // What the guess misses the gap's ends by is spread over the gap.
    std::optional<Fill> fill =
        carried_fill(bench_, marker_, gap_, along_guess, FillMethod::kLearned, 0);
    if (!fill) return std::nullopt;
    const double amplitude = places.cwiseProduct(weights).sum() / frames_.size();
    Spread error;
    for (const std::size_t i : spaced_indices(asked.cols(), 5)) {
      const double prior =
          asked.col(i).squaredNorm() + 1 + kPoseWeight + kSlowWeight + kQuickWeight + kNoise;
      const Eigen::MatrixXd explained = factor.matrixL().solve(Eigen::MatrixXd(cross.col(i)));
      error.add(std::sqrt(amplitude * std::max(prior - explained.squaredNorm(), 0.0)));
    }
    fill->expected_error_m = error.mean();
    return fill;
  }

  const RepairState& bench_;
  const MarkerTake& take_;
  std::size_t marker_;
  FrameRange gap_;
  const Neighbours& neighbours_;
  // The examples, of which the first `beside_` are near the gap in time. A column each.
  std::vector<std::size_t> frames_;
  std::size_t beside_ = 0;
  Eigen::MatrixXd features_;
};

}  // namespace

Eigen::ArrayXd make_time_kernel(const MarkerTake& take) {
  const double rate = take.rate;
  const Eigen::Index count = std::min<double>(12 * kSlowS * rate, take.frame_count) + 1;
  const Eigen::ArrayXd seconds = Eigen::ArrayXd::LinSpaced(count, 0, (count - 1) / rate);
  const auto matern = [](const Eigen::ArrayXd& apart) -> Eigen::ArrayXd {
    return (1 + apart) * (-apart.min(40)).exp();
  };
  return kSlowWeight * matern(seconds / kSlowS) + kQuickWeight * matern(seconds / kQuickS);
}

std::optional<Fill> learned_fill(const RepairState& bench, std::size_t marker,
                                 const FrameRange& gap, const Neighbours& neighbours) {
  if (neighbours.links().empty()) return std::nullopt;
  return Regression(bench, marker, gap, neighbours).fill();
}

}  // namespace sinew::inline core::cleanup
