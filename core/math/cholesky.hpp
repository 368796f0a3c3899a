#pragma once

#include <Eigen/Core>

#include "core/math/vectorised.hpp"

// The two steps of a block Cholesky factorisation, for blocks of some tens to hundreds of rows.
// Eigen chooses its instructions when it is compiled, and takes four times as long for these.
// Both leave nonsense just above the diagonal.
namespace sinew::inline core {

// Replaces a tall matrix [A; B] by [L; B L^-T], where A = L L^T is given by its lower triangle.
// False if A is not positive definite.
bool factor_panel(Eigen::Ref<Eigen::MatrixXd> panel, Simd simd = best_simd());

// Subtracts F T^T from what is on and below the diagonal of a square or tall matrix, where F is
// `factor` and T is as many of its top rows as the matrix has columns.
void subtract_square(Eigen::Ref<Eigen::MatrixXd> matrix,
                     const Eigen::Ref<const Eigen::MatrixXd>& factor, Simd simd = best_simd());
void subtract_square(Eigen::Ref<Eigen::MatrixXf> matrix,
                     const Eigen::Ref<const Eigen::MatrixXf>& factor, Simd simd = best_simd());

}  // namespace sinew::inline core
