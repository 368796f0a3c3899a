#pragma once

#include <Eigen/Core>
#include <vector>

namespace sinew::inline core {

// A symmetric positive definite matrix of square blocks, with three blocks on either side of the
// diagonal: the normal equations of cubic B-splines. Time and memory are linear in its length.
class BlockBand {
 public:
  static constexpr Eigen::Index kBlocksInBand = 4;

  // Makes it zero.
  void reset(Eigen::Index block_size, std::size_t length);
  // The block that is `below` under the diagonal in a column. Of one on the diagonal, only the
  // lower triangle counts.
  auto block(std::size_t column, Eigen::Index below) {
    return columns_[column].middleRows(below * size_, size_);
  }

  // Replaces it by its Cholesky factor. False if it is not positive definite.
  bool factor();
  // After that. `values` has a column for each block.
  void solve_in_place(Eigen::MatrixXd& values) const;

 private:
  Eigen::Index blocks_below(std::size_t column) const;

  Eigen::Index size_ = 0;
  std::vector<Eigen::MatrixXd> columns_;
};

}  // namespace sinew::inline core
