#include "core/reconstruct/paths/path_band.hpp"

#include <Eigen/Cholesky>

namespace sinew::inline core {

void PathBand::reset(std::size_t length) {
  const Mat3 zero = Mat3::Zero();
  columns_.assign(length, {zero, zero, zero, zero});
}

void PathBand::factor() {
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const Column whole = columns_[j];
    Column& column = columns_[j];
    column[0] = Mat3((whole[0] + whole[0].transpose()) / 2).inverse();
    for (std::size_t k = 1; k <= blocks_below(j); ++k) {
      column[k] = whole[k] * column[0];
      for (std::size_t l = 1; l <= k; ++l)
        columns_[j + l][k - l].noalias() -= column[k] * whole[l].transpose();
    }
  }
}

void PathBand::solve_in_place(Eigen::VectorXd& values) const {
  const auto at = [&](std::size_t j) {
    return values.segment<3>(3 * static_cast<Eigen::Index>(j));
  };
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    for (std::size_t k = 1; k <= blocks_below(j); ++k) at(j + k) -= columns_[j][k] * at(j);
  }
  for (std::size_t j = columns_.size(); j-- > 0;) {
    at(j) = columns_[j][0] * at(j);
    for (std::size_t k = 1; k <= blocks_below(j); ++k)
      at(j) -= columns_[j][k].transpose() * at(j + k);
  }
}

void PathBand::eliminate(
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>& coupling,
    Eigen::MatrixXd& normal) const {
  const auto at = [&](std::size_t j) {
    return coupling.middleRows<3>(3 * static_cast<Eigen::Index>(j));
  };
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    for (std::size_t k = 1; k <= blocks_below(j); ++k)
      at(j + k) -= columns_[j][k].lazyProduct(at(j));
    at(j) = (Mat3(columns_[j][0].llt().matrixU()) * at(j)).eval();
  }
  normal.selfadjointView<Eigen::Lower>().rankUpdate(coupling.transpose(), -1);
}

// Takahashi's recurrence.
void PathBand::invert(std::vector<Column>& inverse) const {
  inverse.resize(columns_.size());
  for (std::size_t j = columns_.size(); j-- > 0;) {
    inverse[j][0] = columns_[j][0];
    for (std::size_t k = 1; k <= blocks_below(j); ++k) {
      Mat3 sum = Mat3::Zero();
      for (std::size_t l = 1; l <= blocks_below(j); ++l)
        sum -= (l <= k ? inverse[j + l][k - l] : Mat3(inverse[j + k][l - k].transpose())) *
               columns_[j][l];
      inverse[j][k] = sum;
      inverse[j][0].noalias() -= columns_[j][k].transpose() * sum;
    }
    // Rounding leaves it a little skew, and the recurrence would blow that up.
    inverse[j][0] = Mat3((inverse[j][0] + inverse[j][0].transpose()) / 2);
  }
}

}  // namespace sinew::inline core
