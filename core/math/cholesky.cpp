#include "core/math/cholesky.hpp"

#include <cmath>
#include <cstring>

namespace sinew::inline core {
namespace {

using Eigen::Index;

// A tile of this many columns and three vectors of rows fills the registers.
constexpr int kTileColumns = 4;

// Subtracts from columns of a matrix the product of `factor` and the transpose of its rows of the
// same numbers. Both are stored by columns.
template <class Scalar, std::size_t Bytes>
struct SquareKernel {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute of a dependent alias.
  typedef Scalar Lanes __attribute__((vector_size(Bytes)));
  static constexpr Index kLanes = Bytes / sizeof(Scalar);

  // Leaves the first `done` rows of the tile as they are.
  template <int Vectors, int Columns>
  void tile(Index row, Index column, Index done) const {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): so does a template's argument.
    Lanes sums[Vectors][Columns]{};
    const Scalar* const end = factor + depth * factor_stride;
    for (const Scalar* terms = factor; terms != end; terms += factor_stride) {
#pragma GCC unroll 3
      for (int v = 0; v < Vectors; ++v) {
        Lanes own;
        std::memcpy(&own, terms + row + v * kLanes, Bytes);
#pragma GCC unroll 4
        for (int c = 0; c < Columns; ++c) sums[v][c] += own * terms[column + c];
      }
    }
    Lanes lanes;
    for (Index i = 0; i < kLanes; ++i) lanes[i] = static_cast<Scalar>(i);
#pragma GCC unroll 3
    for (int v = 0; v < Vectors; ++v) {
#pragma GCC unroll 4
      for (int c = 0; c < Columns; ++c) {
        Scalar* const place = matrix + (column + c) * stride + row + v * kLanes;
        Lanes values;
        std::memcpy(&values, place, Bytes);
        if (Vectors == 1) sums[v][c] = lanes < static_cast<Scalar>(done) ? Lanes{} : sums[v][c];
        values -= sums[v][c];
        std::memcpy(place, &values, Bytes);
      }
    }
  }

  // From the diagonal down.
  template <int Columns>
  void strip(Index column) const {
    Index row = column;
    for (; row + 3 * kLanes <= rows; row += 3 * kLanes) tile<3, Columns>(row, column, 0);
    for (; row < rows; row += kLanes) {
      const Index first = std::min(row, rows - kLanes);
      tile<1, Columns>(first, column, row - first);
    }
  }

  void strips(Index column, Index end) const {
    for (; column + kTileColumns <= end; column += kTileColumns) strip<kTileColumns>(column);
    for (; column < end; ++column) strip<1>(column);
  }

  Scalar* matrix;
  Index stride;
  const Scalar* factor;
  Index factor_stride;
  Index rows;
  Index depth;
};

// Calls `work` with an empty kernel of the widest vectors that the rows can fill.
template <class Scalar, class Work>
auto with_kernel(Simd simd, Index rows, const Work& work) {
  const std::size_t bytes = rows * sizeof(Scalar);
  if (simd == Simd::kAvx512 && bytes >= 64)
    return with_avx512([&] { return work(SquareKernel<Scalar, 64>()); });
  if (simd != Simd::kBaseline && bytes >= 32)
    return with_avx2([&] { return work(SquareKernel<Scalar, 32>()); });
  if (bytes >= 16) return with_baseline([&] { return work(SquareKernel<Scalar, 16>()); });
  return work(SquareKernel<Scalar, sizeof(Scalar)>());
}

template <class Matrix>
void subtract_any_square(Eigen::Ref<Matrix>& matrix, const Eigen::Ref<const Matrix>& factor,
                         Simd simd) {
  with_kernel<typename Matrix::Scalar>(simd, matrix.rows(), [&](auto kernel) {
    kernel = {matrix.data(),        matrix.outerStride(), factor.data(),
              factor.outerStride(), matrix.rows(),        factor.cols()};
    kernel.strips(0, matrix.cols());
  });
}

}  // namespace

bool factor_panel(Eigen::Ref<Eigen::MatrixXd> panel, Simd simd) {
  const Index rows = panel.rows();
  const Index stride = panel.outerStride();
  return with_kernel<double>(simd, rows, [&](auto kernel) {
    for (Index first = 0; first < panel.cols(); first += kTileColumns) {
      const Index end = std::min(first + kTileColumns, panel.cols());
      kernel = {panel.data(), stride, panel.data(), stride, rows, first};
      kernel.strips(first, end);
      kernel.factor += first * stride;
      for (Index column = first; column < end; ++column) {
        kernel.depth = column - first;
        if (kernel.depth > 0) kernel.template strip<1>(column);
        double* const values = &panel(0, column);
        if (!(values[column] > 0)) return false;
        const double scale = 1 / std::sqrt(values[column]);
        for (Index row = column; row < rows; ++row) values[row] *= scale;
      }
    }
    return true;
  });
}

void subtract_square(Eigen::Ref<Eigen::MatrixXd> matrix,
                     const Eigen::Ref<const Eigen::MatrixXd>& factor, Simd simd) {
  subtract_any_square(matrix, factor, simd);
}

void subtract_square(Eigen::Ref<Eigen::MatrixXf> matrix,
                     const Eigen::Ref<const Eigen::MatrixXf>& factor, Simd simd) {
  subtract_any_square(matrix, factor, simd);
}

}  // namespace sinew::inline core
