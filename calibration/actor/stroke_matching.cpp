#include "calibration/actor/stroke_matching.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/calib3d.hpp>

#include "calibration/poses/pairing.hpp"
#include "core/math/statistics.hpp"

namespace sinew::calibration {
namespace {

constexpr std::size_t kFewestPooled = 30;
constexpr double kSettledShare = 0.4;
constexpr int kSearchRounds = 6;

double stroke_misfit(const Stroke& first, const Stroke& second, const Mat3& essential,
                     double tolerance) {
  double sum = 0;
  for (std::size_t i = 0; i < first.rays.size() && sum < 1; ++i)
    sum += square(epipolar_error(essential, first.rays[i], second.rays[i]) / tolerance) /
           first.rays.size();
  return sum;
}

// 0 for strokes that rise and fall alike, at the same level of the body.
double rise_misfit(const Stroke& first, const Stroke& second) {
  double apart = 0;
  double both = 1e-5;
  for (std::size_t i = 1; i < first.rays.size(); ++i) {
    const double a = first.rays[i].y() - first.rays[i - 1].y();
    const double b = second.rays[i].y() - second.rays[i - 1].y();
    apart += square(a - b);
    both += square(a) + square(b);
  }
  return (apart + 1e-6) / both + square(3 * (first.level - second.level));
}

void add_rays(const Stroke& first, const Stroke& second, std::vector<RayPair>& rays) {
  for (std::size_t i = 0; i < first.rays.size(); ++i)
    rays.emplace_back(first.rays[i], second.rays[i]);
}

void add_ends(const Stroke& first, const Stroke& second, std::vector<RayPair>& rays) {
  rays.emplace_back(first.rays.front(), second.rays.front());
  rays.emplace_back(first.rays.back(), second.rays.back());
}

// That which most of the pairs fit, from samples of five.
Mat3 sampled_essential(std::span<const RayPair> rays) {
  std::vector<cv::Point2d> first;
  std::vector<cv::Point2d> second;
  for (const auto& [a, b] : rays) {
    first.emplace_back(a.x(), a.y());
    second.emplace_back(b.x(), b.y());
  }
  const cv::Mat found = cv::findEssentialMat(first, second, 1.0, {0, 0}, cv::RANSAC, 0.9999,
                                             kStrokeTolerance / 4, 500);
  if (found.rows < 3 || !cv::checkRange(found)) return Mat3::Zero();
  return Mat3(found.ptr<double>()).transpose();
}

// Both cameras' strokes at the same instants, if their clocks have this offset.
class StrokePairs {
 public:
  StrokePairs(const Tracklets& first, const Tracklets& second, std::span<const double> times_s,
              double offset_s)
      : offset_s_(offset_s) {
    for (const double time_s : times_s) {
      const auto& [a, b] =
          instants_.emplace_back(first.strokes_at(time_s), second.strokes_at(time_s + offset_s));
      possible_ += static_cast<double>(std::min(a.size(), b.size()));
    }
  }

  // Matches by this matrix, and gives how well that went, and the matrix that fits the matches.
  StrokeLink improve(const Mat3& essential, double tolerance) const {
    std::vector<RayPair> rays;
    double merit = 0;
    for (const auto& [first, second] : instants_) {
      for (const StrokeMatch& match : match_strokes(first, second, essential, tolerance)) {
        merit += match.merit;
        add_rays(first[match.first], second[match.second], rays);
      }
    }
    return {fit_epipolar(rays).essential, offset_s_, merit / possible_};
  }

  // Neighbouring markers move alike, and fits to such wrong pairs draw in more of them. So each
  // round takes the pose that a few pairs agree on exactly, and pairs the strokes anew by that.
  StrokeLink search() const {
    std::vector<RayPair> pool = rising_alike();
    StrokeLink best;
    for (int round = 0; round < kSearchRounds && pool.size() >= kFewestPooled; ++round) {
      StrokeLink trial{sampled_essential(pool)};
      for (int polish = 0; polish < 3; ++polish) trial = improve(trial.essential, kStrokeTolerance);
      if (trial.share > best.share) best = trial;
      if (best.share > kSettledShare) break;
      pool.clear();
      for (const auto& [first, second] : instants_) {
        for (const StrokeMatch& match :
             match_strokes(first, second, trial.essential, 4 * kStrokeTolerance))
          add_ends(first[match.first], second[match.second], pool);
      }
    }
    return best;
  }

 private:
  std::vector<RayPair> rising_alike() const {
    std::vector<RayPair> pairs;
    for (const auto& [first, second] : instants_) {
      for (const Stroke& stroke : first) {
        const auto misfit = [&](const Stroke& other) { return rise_misfit(stroke, other); };
        const auto best = std::ranges::min_element(second, {}, misfit);
        if (best != second.end() && misfit(*best) < 0.3) add_ends(stroke, *best, pairs);
      }
    }
    return pairs;
  }

  double offset_s_;
  std::vector<std::pair<std::vector<Stroke>, std::vector<Stroke>>> instants_;
  // With some more, so that a few strokes cannot seem a sure link.
  double possible_ = 30;
};

// The few at which the cameras' liveliness is most alike.
std::vector<double> lively_offsets(const Tracklets& first, const Tracklets& second, double around_s,
                                   double most_offset_s) {
  constexpr double kStepS = 0.02;
  constexpr double kLongestS = 60;
  const auto steps = static_cast<int>(most_offset_s / kStepS);
  const auto samples =
      static_cast<int>(std::min(first.last_s() - first.first_s(), kLongestS) / kStepS);
  std::vector<double> likeness;
  for (int step = -steps; step <= steps; ++step) {
    Mat3 sums = Mat3::Zero();
    for (int i = 0; i < samples; ++i) {
      const double time_s = first.first_s() + i * kStepS;
      const Vec3 both(first.liveliness_at(time_s),
                      second.liveliness_at(time_s + around_s + step * kStepS), 1);
      if (both.minCoeff() > 0) sums += both * both.transpose();
    }
    const Mat3 scatter = sums - sums.col(2) * sums.row(2) / (sums(2, 2) + 1e-9);
    likeness.push_back(scatter(0, 1) / std::sqrt(scatter(0, 0) * scatter(1, 1) + 1e-9) *
                       std::sqrt(sums(2, 2)));
  }
  std::vector<std::pair<double, double>> peaks;
  for (int i = 1; i < 2 * steps; ++i) {
    const auto near =
        std::span(likeness).first(std::min(i + 6, 2 * steps + 1)).subspan(std::max(i - 5, 0));
    if (likeness[i] >= std::ranges::max(near))
      peaks.emplace_back(-likeness[i], around_s + (i - steps) * kStepS);
  }
  std::ranges::sort(peaks);
  std::vector<double> offsets;
  for (std::size_t i = 0; i < std::min<std::size_t>(peaks.size(), 4); ++i)
    offsets.push_back(peaks[i].second);
  return offsets;
}

}  // namespace

std::vector<StrokeMatch> match_strokes(std::span<const Stroke> first,
                                       std::span<const Stroke> second, const Mat3& essential,
                                       double tolerance) {
  std::vector<StrokeMatch> of_first(first.size());
  std::vector<double> best_of_second(second.size());
  if (essential.isZero()) return {};
  for (std::size_t a = 0; a < first.size(); ++a) {
    for (std::size_t b = 0; b < second.size(); ++b) {
      double merit = 1 - stroke_misfit(first[a], second[b], essential, tolerance);
      if (merit > 0 && tolerance > kStrokeTolerance)
        merit /= 1 + 2 * rise_misfit(first[a], second[b]);
      if (merit > of_first[a].merit) of_first[a] = {a, b, merit};
      best_of_second[b] = std::max(best_of_second[b], merit);
    }
  }
  std::erase_if(of_first, [&](const StrokeMatch& match) {
    return match.merit <= 0 || match.merit < best_of_second[match.second];
  });
  return of_first;
}

StrokeLink link_by_strokes(const Tracklets& first, const Tracklets& second,
                           std::span<const double> times_s, double expected_offset_s,
                           double most_offset_s, std::size_t tries) {
  const auto link_near = [&](double offset_s) {
    StrokeLink link = StrokePairs(first, second, times_s, offset_s).search();
    for (const double step_s : {0.03, 0.015, 0.015, 0.008, 0.004}) {
      const StrokeLink from = link;
      for (const double side : {-step_s, step_s}) {
        if (most_offset_s == 0) return link;
        const StrokePairs pairs(first, second, times_s, from.offset_s + side);
        const StrokeLink moved = pairs.improve(
            pairs.improve(from.essential, 2 * kStrokeTolerance).essential, kStrokeTolerance);
        if (moved.share > link.share) link = moved;
      }
    }
    return link;
  };
  std::vector<double> offsets_s = lively_offsets(first, second, expected_offset_s, most_offset_s);
  offsets_s.insert(offsets_s.begin() + (offsets_s.empty() ? 0 : 1), expected_offset_s);
  offsets_s.resize(std::min(offsets_s.size(), tries));
  StrokeLink best;
  for (const double offset_s : offsets_s) {
    if (const StrokeLink link = link_near(offset_s); link.share > best.share) best = link;
    if (is_sure(best)) break;
  }
  return best;
}

}  // namespace sinew::calibration
