#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace sinew::inline core {

// Gives each row a column of its own, or none at `cost_of_none`, for the least total cost.
std::vector<std::optional<std::size_t>> assign(const Eigen::MatrixXd& cost, double cost_of_none);

}  // namespace sinew::inline core
