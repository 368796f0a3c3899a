#include "core/math/block_band.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace sinew::inline core {

void BlockBand::reset(Eigen::Index block_size, std::size_t length) {
  size_ = block_size;
  columns_.resize(length);
  for (Eigen::MatrixXd& column : columns_) column.setZero(kBlocksInBand * size_, size_);
}

Eigen::Index BlockBand::blocks_below(std::size_t column) const {
  return std::min(kBlocksInBand - 1, static_cast<Eigen::Index>(columns_.size() - 1 - column));
}

// The diagonal keeps its factor's inverse, since Eigen multiplies much faster than it substitutes.
bool BlockBand::factor() {
  Eigen::LLT<Eigen::MatrixXd> diagonal(size_);
  Eigen::MatrixXd inverse(size_, size_);
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    Eigen::MatrixXd& column = columns_[k];
    if (diagonal.compute(column.topRows(size_)).info() != Eigen::Success) return false;
    inverse.setIdentity();
    diagonal.matrixL().solveInPlace(inverse);
    column.topRows(size_) = inverse;
    const Eigen::Index count = blocks_below(k);
    auto below = column.middleRows(size_, count * size_);
    below = below * inverse.transpose().triangularView<Eigen::Upper>();
    for (Eigen::Index i = 0; i < count; ++i) {
      Eigen::MatrixXd& later = columns_[k + 1 + i];
      const auto own = below.middleRows(i * size_, size_);
      const Eigen::Index rest = (count - 1 - i) * size_;
      later.topRows(size_).selfadjointView<Eigen::Lower>().rankUpdate(own, -1);
      later.middleRows(size_, rest).noalias() -= below.bottomRows(rest) * own.transpose();
    }
  }
  return true;
}

void BlockBand::solve_in_place(Eigen::MatrixXd& values) const {
  Eigen::Map<Eigen::VectorXd> all(values.data(), values.size());
  Eigen::VectorXd own(size_);
  const auto at = [&](std::size_t k) { return static_cast<Eigen::Index>(k) * size_; };
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const Eigen::Index rest = blocks_below(k) * size_;
    own.noalias() = columns_[k].topRows(size_) * all.segment(at(k), size_);
    all.segment(at(k), size_) = own;
    all.segment(at(k + 1), rest).noalias() -= columns_[k].middleRows(size_, rest) * own;
  }
  for (std::size_t k = columns_.size(); k-- > 0;) {
    const Eigen::Index rest = blocks_below(k) * size_;
    own = all.segment(at(k), size_);
    own.noalias() -= columns_[k].middleRows(size_, rest).transpose() * all.segment(at(k + 1), rest);
    all.segment(at(k), size_).noalias() = columns_[k].topRows(size_).transpose() * own;
  }
}

}  // namespace sinew::inline core
