#include "calibration/poses/bundle.hpp"

#include <ceres/cost_function.h>
#include <ceres/loss_function.h>
#include <ceres/normal_prior.h>
#include <ceres/problem.h>
#include <ceres/solver.h>
#include <glog/logging.h>

#include "calibration/poses/reprojection.hpp"

namespace sinew::calibration {
namespace {

CameraStep step_from(const double* values, std::span<const int> terms) {
  CameraStep step = CameraStep::Zero();
  for (std::size_t i = 0; i < terms.size(); ++i) step[terms[i]] = values[i];
  return step;
}

// Its blocks are a camera's free terms and a target's.
class ReprojectionCost final : public ceres::CostFunction {
 public:
  ReprojectionCost(Reprojection reprojection, std::span<const int> terms, int target_size)
      : reprojection_(std::move(reprojection)), terms_(terms), target_size_(target_size) {
    set_num_residuals(2);
    *mutable_parameter_block_sizes() = {static_cast<int>(terms.size()), target_size};
  }

  bool Evaluate(const double* const* blocks, double* residuals, double** jacobians) const override {
    TargetStep target_step = TargetStep::Zero();
    std::copy_n(blocks[1], target_size_, target_step.data());
    Reprojection::Slopes slopes;
    const auto error = reprojection_.error(step_from(blocks[0], terms_), target_step, terms_,
                                           jacobians != nullptr ? &slopes : nullptr);
    if (!error || !error->allFinite()) return false;
    std::copy_n(error->data(), 2, residuals);
    if (jacobians == nullptr) return true;
    for (int row = 0; row < 2; ++row) {
      for (std::size_t i = 0; i < terms_.size() && jacobians[0] != nullptr; ++i) {
        jacobians[0][row * terms_.size() + i] = slopes.camera(row, terms_[i]);
      }
      for (int i = 0; i < target_size_ && jacobians[1] != nullptr; ++i) {
        jacobians[1][row * target_size_ + i] = slopes.target(row, i);
      }
    }
    return true;
  }

 private:
  Reprojection reprojection_;
  std::span<const int> terms_;
  int target_size_;
};

ceres::CostFunction* new_prior(const CameraEstimate& station, const Eigen::VectorXd& stiffness,
                               std::span<const int> terms) {
  ceres::Vector rest = ceres::Vector::Zero(stiffness.size());
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i] >= kFocal) rest[i] = -station.moved[terms[i]];
  }
  return new ceres::NormalPrior(stiffness.asDiagonal(), rest);
}

}  // namespace

std::vector<int> Freedom::terms() const {
  std::vector<int> free;
  for (int term = 0; term < kCameraTerms; ++term) {
    if (spread[term] > 0) free.push_back(term);
  }
  return free;
}

Eigen::VectorXd Freedom::stiffness(std::size_t camera) const {
  // Holding the anchor stiffly, not by leaving it out, keeps all blocks of one size.
  constexpr double kAnchorStiffness = 1e8;
  const std::vector<int> free = terms();
  Eigen::VectorXd values(free.size());
  for (std::size_t i = 0; i < free.size(); ++i) {
    values[i] = camera == anchor && free[i] < kFocal ? kAnchorStiffness : 1 / spread[free[i]];
  }
  return values;
}

void adjust(Setup& setup, std::span<Moment> moments, const Target& target, const Freedom& freedom) {
  if (moments.empty()) return;
  // A step that fails is Ceres's own business, and a fit that fails shows in the verdict.
  FLAGS_minloglevel = google::GLOG_FATAL;
  const std::vector<int> terms = freedom.terms();
  std::vector<double> camera_values(setup.size() * terms.size());
  std::vector<TargetStep> target_steps(moments.size(), TargetStep::Zero());
  const auto block_of = [&](std::size_t camera) { return &camera_values[camera * terms.size()]; };

  ceres::CauchyLoss loss(kHalfWeightNoises);
  ceres::Problem::Options ownership;
  ownership.loss_function_ownership = ceres::DO_NOT_TAKE_OWNERSHIP;
  ceres::Problem problem(ownership);
  const auto ordering = std::make_shared<ceres::ParameterBlockOrdering>();
  for (std::size_t camera = 0; camera < setup.size(); ++camera) {
    problem.AddResidualBlock(new_prior(setup[camera], freedom.stiffness(camera), terms), nullptr,
                             block_of(camera));
    ordering->AddElementToGroup(block_of(camera), 1);
  }
  for (std::size_t i = 0; i < moments.size(); ++i) {
    for (const Observation& seen : moments[i].observations) {
      const Reprojection one{&setup[seen.camera], &moments[i], &seen, target.points[seen.point]};
      problem.AddResidualBlock(new ReprojectionCost(one, terms, target_terms(target)), &loss,
                               block_of(seen.camera), target_steps[i].data());
      ordering->AddElementToGroup(target_steps[i].data(), 0);
    }
  }

  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_SCHUR;
  options.linear_solver_ordering = ordering;
  options.initial_trust_region_radius = 1e7;
  options.max_num_iterations = 20;
  options.function_tolerance = 1e-4;
  options.parameter_tolerance = 0;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);

  for (std::size_t camera = 0; camera < setup.size(); ++camera) {
    setup[camera].take(step_from(block_of(camera), terms));
  }
  for (std::size_t i = 0; i < moments.size(); ++i) {
    moments[i].world_from_target = stepped(moments[i].world_from_target, target_steps[i]);
  }
}

}  // namespace sinew::calibration
