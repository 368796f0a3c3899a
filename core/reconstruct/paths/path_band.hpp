#pragma once

#include <array>
#include <vector>

#include "core/math/types.hpp"

namespace sinew::inline core {

// The normal equations of a cubic B-spline in space: blocks of 3 by 3, three on either side of the
// diagonal. BlockBand does this for large blocks, and gives no covariance.
class PathBand {
 public:
  // From the diagonal down.
  using Column = std::array<Mat3, 4>;

  void reset(std::size_t length);
  Mat3& block(std::size_t column, std::size_t below) { return columns_[column][below]; }
  // Into L D Lᵀ. All that follows needs this.
  void factor();
  // Each has three rows for a column of blocks.
  void solve_in_place(Eigen::VectorXd& values) const;
  // Takes Bᵀ A⁻¹ B from the lower triangle of `normal`, and spoils B.
  void eliminate(Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>& coupling,
                 Eigen::MatrixXd& normal) const;
  // The same band of its inverse.
  void invert(std::vector<Column>& inverse) const;

 private:
  std::size_t blocks_below(std::size_t column) const {
    return std::min<std::size_t>(3, columns_.size() - 1 - column);
  }

  // Once factored: the inverse of D, and L below it.
  std::vector<Column> columns_;
};

}  // namespace sinew::inline core
