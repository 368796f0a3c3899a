#include "bench/quality/repairs.hpp"

#include <algorithm>

#include "core/math/assignment.hpp"
#include "core/math/random.hpp"
#include "pipeline/offline/clean_take.hpp"
#include "pipeline/offline/take.hpp"
#include "sim/point_cloud.hpp"

namespace sinew {
namespace {

bool is_within(const Sample& one, const Sample& other, double reach_m) {
  return one && other && (*one - *other).norm() < reach_m;
}

MarkerTake as_take(const std::vector<PointFrame>& cloud, FrameRate rate) {
  MarkerTake take{.rate = rate, .frame_count = cloud.size()};
  for (const PointFrame& frame : cloud) {
    while (take.names.size() < frame.points.size())
      take.names.push_back("*" + std::to_string(take.names.size()));
  }
  take.samples.resize(cloud.size() * take.names.size());
  for (std::size_t f = 0; f < cloud.size(); ++f) std::ranges::copy(cloud[f].points, &take.at(f, 0));
  return take;
}

// The first `count` columns have names, and start with the true markers in their order.
double f1_score(const MarkerTake& truth, const MarkerTake& named, std::size_t count) {
  double right = 0;
  double given = 0;
  for (std::size_t f = 0; f < truth.frame_count; ++f) {
    for (std::size_t m = 0; m < truth.names.size(); ++m) {
      right += is_within(truth.at(f, m), named.at(f, m), 1e-4) ? 1 : 0;
    }
    given += count_seen(named.frame(f).first(count));
  }
  return 2 * right / (given + count_seen(truth.samples));
}

// Each 0.75 s, by turns, one marker has a gap or two change names, for 0.1 to 0.5 s.
MarkerTake with_gaps_and_swaps(MarkerTake take) {
  Random random(1);
  const auto frames_in = [&](double seconds) { return std::lround(seconds * take.rate); };
  bool swaps = false;
  for (std::size_t first = frames_in(0.3); first + frames_in(0.7) < take.frame_count;
       first += frames_in(0.75), swaps = !swaps) {
    const std::size_t one = random.below(take.names.size());
    const std::size_t other = (one + 1 + random.below(take.names.size() - 1)) % take.names.size();
    const std::size_t end = first + frames_in(random.uniform(0.1, 0.5));
    for (std::size_t f = first; f < end; ++f) {
      if (!swaps) {
        take.at(f, one).reset();
      } else if (take.at(f, one) && take.at(f, other)) {
        std::swap(take.at(f, one), take.at(f, other));
      }
    }
  }
  return take;
}

}  // namespace

void measure_labelling(const std::string& group, const Actor& actor, MarkerTake markers,
                       Figures& figures) {
  const MarkerTake cloud = as_take(make_cloud({&markers, 1}), markers.rate);
  for (const bool live : {false, true}) {
    Take take{"cloud.c3d", {.take = cloud, .up = UpAxis::kPlusY}};
    label_points(take, {.subjects = {actor}, .up = UpAxis::kPlusY, .live = live});
    figures.add_score(group + (live ? ".live_labels_f1" : ".labels_f1"),
                      f1_score(markers, take.file.take, markers.names.size()));
  }
}

void measure_detection(const std::string& group, MarkerTake markers, Figures& figures) {
  Take take{"cloud.c3d",
            {.take = as_take(make_cloud({&markers, 1}), markers.rate), .up = UpAxis::kPlusY}};
  try {
    label_points(take, {.up = UpAxis::kPlusY});
  } catch (const FileError&) {
    figures.add_score(group + ".detected_f1", 0);
    return;
  }
  // A learned set has names of its own, so each marker gets the one that it has most often.
  const MarkerTake& named = take.file.take;
  const std::size_t count = take.labelling.value().actors.at(0).actor.markers.size();
  Eigen::MatrixXd misses = Eigen::MatrixXd::Zero(markers.names.size(), count);
  for (std::size_t f = 0; f < markers.frame_count; ++f) {
    for (std::size_t m = 0; m < markers.names.size(); ++m) {
      for (std::size_t c = 0; c < count; ++c)
        misses(m, c) -= is_within(markers.at(f, m), named.at(f, c), 1e-4) ? 1 : 0;
    }
  }
  std::vector<std::optional<std::size_t>> columns = assign(misses, 0);
  for (std::size_t c = 0; c < count; ++c) {
    if (std::ranges::count(columns, std::optional(c)) == 0) columns.emplace_back(c);
  }
  figures.add_score(group + ".detected_f1",
                    f1_score(markers, select_markers(named, columns), columns.size()));
}

void measure_cleaning(const std::string& group, const MarkerTake& markers, Figures& figures) {
  const MarkerTake damaged = with_gaps_and_swaps(markers);
  MarkerFile file{.take = damaged, .up = UpAxis::kPlusY};
  clean_take(file, "damaged.c3d");
  constexpr double kSameM = 0.003;
  std::array<std::pair<double, double>, 3> counts{};
  auto& [filled, unswapped, unharmed] = counts;
  const auto count = [](std::pair<double, double>& tally, bool is_good) {
    tally = {tally.first + (is_good ? 1 : 0), tally.second + 1};
  };
  for (std::size_t i = 0; i < markers.samples.size(); ++i) {
    const Sample& truth = markers.samples[i];
    const Sample& mended = file.take.samples.at(i);
    if (!truth) continue;
    if (damaged.samples[i]) {
      count(damaged.samples[i] == truth ? unharmed : unswapped, is_within(truth, mended, kSameM));
      continue;
    }
    count(filled, mended.has_value());
    if (mended) figures.add_error(group + ".gap_mm", 1000 * (*mended - *truth).norm());
  }
  const std::array names{".gaps_filled_share", ".swaps_mended_share", ".sound_kept_share"};
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i].second > 0)
      figures.add_score(group + names[i], counts[i].first / counts[i].second);
  }
}

}  // namespace sinew
