#include "core/math/assignment.hpp"

#include <algorithm>
#include <limits>

namespace sinew::inline core {
namespace {

// The Hungarian method, by shortest augmenting paths. Each row has one extra column that only it
// can take, which stands for "none".
class Hungarian {
 public:
  Hungarian(const Eigen::MatrixXd& cost, double cost_of_none)
      : cost_(cost),
        cost_of_none_(cost_of_none),
        width_(static_cast<std::size_t>(cost.cols() + cost.rows())),
        row_price_(static_cast<std::size_t>(cost.rows())),
        column_price_(width_ + 1),
        owner_(width_ + 1, kFree),
        came_from_(width_) {}

  void place(std::size_t row) {
    slack_.assign(width_, kNever);
    visited_.assign(width_ + 1, 0);
    std::size_t column = width_;  // A spare column, where the new row starts.
    owner_[column] = row;
    while (owner_[column] != kFree) column = extend(column);
    for (; column != width_; column = came_from_[column])
      owner_[column] = owner_[came_from_[column]];
  }

  std::vector<std::optional<std::size_t>> result() const {
    std::vector<std::optional<std::size_t>> columns(row_price_.size());
    for (std::size_t column = 0; column < width_ - columns.size(); ++column) {
      if (owner_[column] != kFree) columns[owner_[column]] = column;
    }
    return columns;
  }

 private:
  static constexpr std::size_t kFree = std::numeric_limits<std::size_t>::max();
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  double cost_at(std::size_t row, std::size_t column) const {
    const std::size_t real = width_ - row_price_.size();
    if (column >= real) return column - real == row ? cost_of_none_ : kNever;
    return cost_(static_cast<Eigen::Index>(row), static_cast<Eigen::Index>(column));
  }

  // Adds `column` to the tree of paths and returns the next nearest one.
  std::size_t extend(std::size_t column) {
    visited_[column] = 1;
    const std::size_t row = owner_[column];
    std::size_t nearest = 0;
    double step = kNever;
    for (std::size_t other = 0; other < width_; ++other) {
      if (visited_[other] != 0) continue;
      const double reduced = cost_at(row, other) - row_price_[row] - column_price_[other];
      if (reduced < slack_[other]) {
        slack_[other] = reduced;
        came_from_[other] = column;
      }
      if (slack_[other] < step) {
        step = slack_[other];
        nearest = other;
      }
    }
    for (std::size_t other = 0; other <= width_; ++other) {
      if (visited_[other] != 0) {
        row_price_[owner_[other]] += step;
        column_price_[other] -= step;
      } else {
        slack_[other] -= step;
      }
    }
    return nearest;
  }

  const Eigen::MatrixXd& cost_;
  double cost_of_none_;
  std::size_t width_;
  std::vector<double> row_price_, column_price_, slack_;
  std::vector<std::size_t> owner_, came_from_;
  std::vector<char> visited_;
};

}  // namespace

std::vector<std::optional<std::size_t>> assign(const Eigen::MatrixXd& cost, double cost_of_none) {
  Hungarian hungarian(cost, cost_of_none);
  for (Eigen::Index row = 0; row < cost.rows(); ++row)
    hungarian.place(static_cast<std::size_t>(row));
  return hungarian.result();
}

}  // namespace sinew::inline core
