#include "core/math/block_band.hpp"

#include <algorithm>

#include "core/math/cholesky.hpp"

namespace sinew::inline core {

void BlockBand::reset(Eigen::Index block_size, std::size_t length) {
  size_ = block_size;
  columns_.resize(length);
  for (Eigen::MatrixXd& column : columns_) column.setZero(kBlocksInBand * size_, size_);
}

Eigen::Index BlockBand::blocks_below(std::size_t column) const {
  return std::min(kBlocksInBand - 1, static_cast<Eigen::Index>(columns_.size() - 1 - column));
}

bool BlockBand::factor() {
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const Eigen::Index count = blocks_below(k);
    auto column = columns_[k].topRows((count + 1) * size_);
    if (!factor_panel(column)) return false;
    for (Eigen::Index i = 0; i < count; ++i) {
      const Eigen::Index rows = (count - i) * size_;
      subtract_square(columns_[k + 1 + i].topRows(rows), column.bottomRows(rows));
    }
  }
  return true;
}

void BlockBand::solve_in_place(Eigen::MatrixXd& values) const {
  Eigen::Map<Eigen::VectorXd> all(values.data(), values.size());
  // A column of the factor below its diagonal, and the values of the same rows.
  const auto below = [&](std::size_t k, Eigen::Index i) {
    const Eigen::Index rows = (blocks_below(k) + 1) * size_ - i - 1;
    return std::pair(columns_[k].col(i).segment(i + 1, rows),
                     all.segment(static_cast<Eigen::Index>(k) * size_ + i + 1, rows));
  };
  vectorised([&] {
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      for (Eigen::Index i = 0; i < size_; ++i) {
        auto [factor, later] = below(k, i);
        later -= (values(i, k) /= columns_[k](i, i)) * factor;
      }
    }
    for (std::size_t k = columns_.size(); k-- > 0;) {
      for (Eigen::Index i = size_; i-- > 0;) {
        const auto [factor, later] = below(k, i);
        values(i, k) = (values(i, k) - factor.dot(later)) / columns_[k](i, i);
      }
    }
  });
}

}  // namespace sinew::inline core
