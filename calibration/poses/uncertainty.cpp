#include <Eigen/Cholesky>

#include "calibration/poses/bundle.hpp"
#include "calibration/poses/reprojection.hpp"

namespace sinew::calibration {
namespace {

constexpr int kMomentParts = 10;

// The normal equations of the cameras alone: each moment's target is eliminated as it is added.
struct CameraEquations {
  Eigen::MatrixXd information;
  // A column for each part of the moments.
  Eigen::MatrixXd gradients;
  double squares = 0;
  double redundancy = 0;

  void add(const Setup& setup, const Moment& moment, const Target& target,
           std::span<const int> terms, std::size_t part) {
    const int size = static_cast<int>(terms.size());
    const int target_size = target_terms(target);
    Eigen::MatrixXd own = 1e-9 * Eigen::MatrixXd::Identity(target_size, target_size);
    Eigen::MatrixXd own_gradient = Eigen::MatrixXd::Zero(target_size, 1);
    std::map<std::size_t, Eigen::MatrixXd> crossed;
    Eigen::MatrixXd by_camera(2, size);
    for (const Observation& seen : moment.observations) {
      Reprojection::Slopes slopes;
      const Reprojection one{&setup[seen.camera], &moment, &seen, target.points[seen.point]};
      const auto error = one.error(CameraStep::Zero(), TargetStep::Zero(), terms, &slopes);
      if (!error) continue;
      const double weight = 1 / (1 + error->squaredNorm() / square(kHalfWeightNoises));
      for (int i = 0; i < size; ++i) by_camera.col(i) = slopes.camera.col(terms[i]);
      const Eigen::MatrixXd by_target = slopes.target.leftCols(target_size);
      own += weight * by_target.transpose().lazyProduct(by_target);
      crossed.try_emplace(seen.camera, Eigen::MatrixXd::Zero(target_size, size)).first->second +=
          weight * by_target.transpose().lazyProduct(by_camera);
      information.block(seen.camera * size, seen.camera * size, size, size) +=
          weight * by_camera.transpose().lazyProduct(by_camera);
      own_gradient += weight * by_target.transpose().lazyProduct(*error);
      gradients.block(seen.camera * size, part, size, 1) +=
          weight * by_camera.transpose().lazyProduct(*error);
      squares += error->squaredNorm();
      redundancy += 2;
    }
    redundancy -= target_size;
    const Eigen::LDLT<Eigen::MatrixXd> factors(own);
    for (const auto& [a, with_a] : crossed) {
      const Eigen::MatrixXd solved = factors.solve(with_a);
      gradients.block(a * size, part, size, 1) -= solved.transpose().lazyProduct(own_gradient);
      for (const auto& [b, with_b] : crossed) {
        information.block(b * size, a * size, size, size) -= with_b.transpose().lazyProduct(solved);
      }
    }
  }
};

}  // namespace

Uncertainty::Uncertainty(const Setup& setup, std::span<const Moment> moments, const Target& target,
                         const Freedom& freedom)
    : terms_(freedom.terms()) {
  const Eigen::Index size = std::ssize(terms_) * std::ssize(setup);
  CameraEquations equations{Eigen::MatrixXd::Zero(size, size),
                            Eigen::MatrixXd::Zero(size, kMomentParts)};
  for (std::size_t i = 0; i < moments.size(); ++i) {
    equations.add(setup, moments[i], target, terms_, i * kMomentParts / moments.size());
  }
  // The errors' true size, where the cameras' noise was only a scale for the loss.
  const double variance =
      std::max(equations.squares / std::max(equations.redundancy - size, 1.0), 1e-2);
  equations.information /= variance;
  for (std::size_t camera = 0; camera < setup.size(); ++camera) {
    equations.information.diagonal().segment(camera * terms_.size(), terms_.size()) +=
        freedom.stiffness(camera).cwiseAbs2();
  }
  const Eigen::MatrixXd identity = Eigen::MatrixXd::Identity(size, size);
  covariance_ = Eigen::LDLT<Eigen::MatrixXd>(equations.information).solve(identity);
  corrections_ = covariance_.lazyProduct(equations.gradients) / variance;
}

double Uncertainty::deviation(std::span<const CameraStep> factors) const {
  std::vector<std::pair<std::size_t, double>> used;
  for (std::size_t i = 0; i < factors.size() * terms_.size(); ++i) {
    const double factor = factors[i / terms_.size()][terms_[i % terms_.size()]];
    if (factor != 0) used.emplace_back(i, factor);
  }
  double variance = 0;
  Eigen::RowVectorXd gradient = Eigen::RowVectorXd::Zero(kMomentParts);
  for (const auto& [row, of_row] : used) {
    gradient += of_row * corrections_.row(row);
    for (const auto& [column, of_column] : used) {
      variance += of_row * of_column * covariance_(row, column);
    }
  }
  return std::max(std::sqrt(std::abs(variance)), gradient.norm());
}

}  // namespace sinew::calibration
