#pragma once

#include <Eigen/Core>
#include <functional>
#include <span>
#include <vector>

namespace sinew::inline core {

using HermiteValue = Eigen::Vector4d;

// Of a piecewise cubic curve through evenly spaced samples. Slopes are per sample.
struct HermiteKey {
  std::size_t sample = 0;
  HermiteValue value = HermiteValue::Zero();
  HermiteValue slope_in = HermiteValue::Zero();
  HermiteValue slope_out = HermiteValue::Zero();
};

// Whether the curve may have this value at that sample.
using HermiteTest = std::function<bool(std::size_t sample, const HermiteValue& value)>;
// Whether one piece may join two keys of these values.
using HermiteJoin = std::function<bool(const HermiteValue&, const HermiteValue&)>;

// Keys on the first and the last of at least two samples, and on few between: each piece is as long
// as `fits` allows, with slopes by least squares. Time is linear in the samples.
std::vector<HermiteKey> fit_hermite(std::span<const HermiteValue> samples, const HermiteTest& fits,
                                    const HermiteJoin& joins = {});

// The curve at every sample.
std::vector<HermiteValue> evaluate_hermite(std::span<const HermiteKey> keys);

}  // namespace sinew::inline core
