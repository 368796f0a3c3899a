#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace sinew::inline core {

// The value that `share` of the values do not exceed; 0 for no values. It reorders them.
template <class T>
double quantile_in_place(std::span<T> values, double share) {
  if (values.empty()) return 0;
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

template <class T>
double quantile(std::vector<T> values, double share) {
  return quantile_in_place<T>(values, share);
}

template <class T>
double median(std::vector<T> values) {
  return quantile(std::move(values), 0.5);
}

// 0 for no values.
template <class T>
double mean(const std::vector<T>& values) {
  if (values.empty()) return 0;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// Mean and standard deviation of values that arrive one by one.
class Spread {
 public:
  void add(double value) {
    count_ += 1;
    const double step = value - mean_;
    mean_ += step / count_;
    squares_ += step * (value - mean_);
  }
  double count() const { return count_; }
  double mean() const { return mean_; }
  double deviation() const { return count_ > 0 ? std::sqrt(squares_ / count_) : 0; }

 private:
  double count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

// At most `wanted` indices below `count`, evenly spaced.
inline std::vector<std::size_t> spaced_indices(std::size_t count, std::size_t wanted) {
  std::vector<std::size_t> indices(std::min(count, wanted));
  for (std::size_t i = 0; i < indices.size(); ++i) {
    indices[i] = (2 * i + 1) * count / (2 * indices.size());
  }
  return indices;
}

}  // namespace sinew::inline core
