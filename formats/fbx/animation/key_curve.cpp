#include "formats/fbx/animation/key_curve.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/curves/cubic.hpp"

// Autodesk does not publish the flags or the automatic tangents. These are as ufbx has found them.
namespace sinew::formats {
namespace {

constexpr std::uint32_t kStepKey = 0x2;
constexpr std::uint32_t kCubicKey = 0x8;
constexpr std::uint32_t kStepsEarly = 0x100;
constexpr std::uint32_t kTcbTangent = 0x200;
constexpr std::uint32_t kStatedTangent = 0x400;
constexpr std::uint32_t kFlatBesideEqual = 0x1000;
constexpr std::uint32_t kTimeIndependent = 0x2000;
constexpr std::uint32_t kNoOvershoot = 0x4000;
constexpr std::uint32_t kWeightedOut = 0x100'0000;
constexpr std::uint32_t kWeightedNextIn = 0x200'0000;
// A frame this near a key is on it.
constexpr double kOnKeyS = 1e-6;
// Nobody keys half a turn in less time than this.
constexpr double kLongestWrapS = 0.11;

std::vector<double> numbers_in(const FbxRecord& curve, std::string_view name) {
  const FbxRecord* list = curve.find(name);
  return list == nullptr ? std::vector<double>() : list->value(0).numbers();
}

float tangent_weight(std::uint32_t ten_thousandths) {
  return std::min(1.0F, static_cast<float>(ten_thousandths & 0xFFFFU) * 1e-4F);
}

}  // namespace

FbxKeyCurve::FbxKeyCurve(const FbxRecord& curve, double ticks_per_s, bool is_angle)
    : times_(numbers_in(curve, "KeyTime")),
      before_(read_extrapolation(curve.find("Pre-Extrapolation"))),
      after_(read_extrapolation(curve.find("Post-Extrapolation"))) {
  for (const double value : numbers_in(curve, "KeyValueFloat")) keys_.push_back({value});
  if (keys_.size() != times_.size()) throw std::invalid_argument("it has no value for each time");
  for (double& time : times_) time /= ticks_per_s;
  for (std::size_t k = 0; k < keys_.size(); ++k) {
    if (!std::isfinite(keys_[k].value + times_[k]))
      throw std::invalid_argument("a key is no number");
  }
  if (!std::ranges::is_sorted(times_)) throw std::invalid_argument("its times go back");
  if (is_angle) unwrap_angles();
  read_tangents(curve);
}

FbxKeyCurve::Extrapolation FbxKeyCurve::read_extrapolation(const FbxRecord* record) {
  const FbxRecord* type = record == nullptr ? nullptr : record->find("Type");
  if (type == nullptr || type->value(0).bytes().empty()) return {};
  const char kind = type->value(0).bytes()[0];
  if (std::string_view("RAMK").find(kind) == std::string_view::npos) return {};
  const FbxRecord* count = record->find("Repetition");
  const double repeats = count == nullptr ? -1 : count->value(0).number();
  return {kind, repeats >= 0 ? repeats : HUGE_VAL};
}

void FbxKeyCurve::unwrap_angles() {
  double added = 0;
  for (std::size_t k = 1; k < keys_.size(); ++k) {
    const double step = keys_[k].value + added - keys_[k - 1].value;
    if (times_[k] - times_[k - 1] < kLongestWrapS) added += std::remainder(step, 360) - step;
    keys_[k].value += added;
  }
}

double FbxKeyCurve::chord_slope(std::size_t first) const {
  const double span = times_[first + 1] - times_[first];
  return span > 0 ? (keys_[first + 1].value - keys_[first].value) / span : 0;
}

double FbxKeyCurve::automatic_slope(std::size_t k, double bias) const {
  const Key& key = keys_[k];
  if (k == 0 || k + 1 == keys_.size())
    return (key.flags & kNoOvershoot) != 0 ? 0 : chord_slope(k == 0 ? 0 : k - 1);
  const double left = chord_slope(k - 1);
  const double right = chord_slope(k);
  const double span = times_[k + 1] - times_[k - 1];
  if (span == 0 || ((key.flags & kFlatBesideEqual) != 0 && left * right == 0)) return 0;
  const double left_share = (times_[k] - times_[k - 1]) / span;
  double slope = std::lerp(right, left, left_share);
  if ((key.flags & kTimeIndependent) == 0)
    slope = std::lerp((left + right) / 2, bias > 0 ? right : left, std::abs(bias) / 100);
  if ((key.flags & kNoOvershoot) == 0) return slope;
  if (left * right <= 0) return 0;
  const double most = std::min(std::abs(left) / std::max(key.in.weight, 1e-4F),
                               std::abs(right) / std::max(key.out.weight, 1e-4F));
  return std::clamp(slope, -most, most);
}

// A run of keys shares its flags and four numbers: the slope out of each key, the slope into the
// next, their weights, and a velocity that the slopes already hold.
void FbxKeyCurve::read_tangents(const FbxRecord& curve) {
  const std::vector<double> flags = numbers_in(curve, "KeyAttrFlags");
  const std::vector<double> counts = numbers_in(curve, "KeyAttrRefCount");
  const FbxRecord* data = curve.find("KeyAttrDataFloat");
  const std::string words = data == nullptr ? "" : data->value(0).elements();
  if (flags.size() != counts.size() || words.size() != 16 * flags.size() || keys_.size() < 2)
    return;
  std::size_t k = 0;
  for (std::size_t run = 0; run < flags.size(); ++run) {
    const auto number = [&](std::size_t i) { return read_raw<float>(words, 16 * run + 4 * i); };
    const auto weights = read_raw<std::uint32_t>(words, 16 * run + 8);
    const auto bits = static_cast<std::uint32_t>(std::llround(flags[run]));
    for (std::int64_t left = std::llround(counts[run]); left > 0 && k < keys_.size(); --left, ++k) {
      Key& key = keys_[k];
      const bool is_last = k + 1 == keys_.size();
      key.flags = bits;
      if ((bits & kCubicKey) == 0) continue;
      if ((bits & kWeightedOut) != 0) key.out.weight = tangent_weight(weights);
      if (!is_last) {
        keys_[k + 1].in = {(bits & kTcbTangent) != 0 ? 0 : number(1)};
        if ((bits & kWeightedNextIn) != 0) keys_[k + 1].in.weight = tangent_weight(weights >> 16U);
      }
      if ((bits & kTcbTangent) != 0) {
        set_tcb_slopes(k, {number(0), number(1), number(2)});
      } else if ((bits & kStatedTangent) != 0) {
        key.out.slope = number(0);
      } else {
        // In place of its slopes an automatic key has their biases.
        key.in.slope = automatic_slope(k, -key.in.slope);
        key.out.slope = automatic_slope(k, number(0));
      }
    }
  }
}

// Kochanek and Bartels's tangents.
void FbxKeyCurve::set_tcb_slopes(std::size_t k, const Vec3& tension_continuity_bias) {
  const double continuity = tension_continuity_bias[1];
  const double bias = tension_continuity_bias[2];
  const bool is_end = k == 0 || k + 1 == keys_.size();
  const double scale = (1 - tension_continuity_bias[0]) * (is_end ? 1 : 0.5);
  const double left = k == 0 ? 0 : scale * (1 + bias) * chord_slope(k - 1);
  const double right = k + 1 == keys_.size() ? 0 : scale * (1 - bias) * chord_slope(k);
  keys_[k].in.slope = (1 - continuity) * left + (1 + continuity) * right;
  keys_[k].out.slope = (1 + continuity) * left + (1 - continuity) * right;
}

bool FbxKeyCurve::moves() const {
  return std::ranges::any_of(
      keys_, [&](const Key& key) { return key.value != keys_[0].value || key.out.slope != 0; });
}

double FbxKeyCurve::within(double time_s) const {
  const std::size_t next = std::ranges::upper_bound(times_, time_s + kOnKeyS) - times_.begin();
  if (next == 0) return keys_.front().value;
  const Key& from = keys_[next - 1];
  if (next == keys_.size() || time_s < times_[next - 1] + kOnKeyS) return from.value;
  const Key& to = keys_[next];
  if ((from.flags & kStepKey) != 0) return (from.flags & kStepsEarly) != 0 ? to.value : from.value;
  const double span = times_[next] - times_[next - 1];
  const double share = (time_s - times_[next - 1]) / span;
  if ((from.flags & kCubicKey) == 0) return std::lerp(from.value, to.value, share);
  // Time is a cubic of the piece's parameter too, which rises since no weight is over 1.
  const double out = 3 * from.out.weight;
  const double in = 3 * to.in.weight;
  double t = 0.5;
  for (int halving = 2; halving < 32; ++halving)
    t += std::ldexp(hermite(0.0, out, in, 1.0, t) < share ? 1 : -1, -halving);
  return hermite(from.value, out * span * from.out.slope, in * span * to.in.slope, to.value, t);
}

double FbxKeyCurve::at(double time_s) const {
  const double length = times_.back() - times_.front();
  const bool early = time_s < times_.front();
  const double beyond = early ? times_.front() - time_s : time_s - times_.back();
  const Extrapolation& rule = early ? before_ : after_;
  if (beyond <= kOnKeyS || length == 0 || rule.kind == 'C' || rule.repeats == 0)
    return within(time_s);
  const double sign = early ? -1 : 1;
  const double end = early ? times_.front() : times_.back();
  if (rule.kind == 'K') {
    const double step = std::min(1e-4, length);
    return within(end) + beyond * (within(end) - within(end - sign * step)) / step;
  }
  const double reach = std::min(beyond, rule.repeats * length);
  const double cycle = std::ceil(reach / length);
  const double into = reach - (cycle - 1) * length;
  if (rule.kind == 'M' && std::fmod(cycle, 2) == 1) return within(end - sign * into);
  const double gain = rule.kind == 'A' ? keys_.back().value - keys_.front().value : 0;
  return within(end + sign * (into - length)) + sign * cycle * gain;
}

}  // namespace sinew::formats
