#include "core/track/stitch.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

#include "core/math/statistics.hpp"
#include "core/track/point_tracks.hpp"

namespace sinew::inline core {
namespace {

constexpr double kThinnedRate = 40;
constexpr std::size_t kMostThinnedFrames = 512;
constexpr double kFarthestNeighbour = 0.7;
constexpr std::size_t kKeptNeighbours = 48;
// Two pieces are compared by this many of the neighbours that they share, the steadiest first.
constexpr std::size_t kWitnesses = 6;
// Pieces that might be the same marker are looked for among the neighbours of this many neighbours.
constexpr std::size_t kAskedNeighbours = 4;
// The share of witnesses that seemed steady but moved, and the range of distances by chance.
constexpr double kFalseWitnessShare = 0.15;
constexpr double kChanceDistances = 0.4;
// The evidence that a join needs in each round, as a log of odds. Sure joins go first, because each
// rules out others.
constexpr std::array kJoinEvidence{14.0, 11.0, 8.0, 6.0, 4.0, 4.0};
// A marker is seen for this long, or else in this share of the frames.
constexpr double kLastingSeconds = 0.8;
constexpr double kLastingShare = 0.3;

struct Tracklets {
  std::size_t count = 0;
  // For each frame and point.
  std::vector<std::vector<std::size_t>> of_point;
};

// A tracklet ends wherever its next point is in doubt, since two pieces can be joined later but a
// wrong link cannot be undone.
Tracklets link_points(std::span<const PointFrame> frames, double rate) {
  Tracklets tracklets;
  PointTracks tracks;
  for (std::size_t f = 0; f < frames.size(); ++f) {
    const std::int64_t elapsed = f == 0 ? 1 : frames[f].stamp.index - frames[f - 1].stamp.index;
    tracks.advance(frames[f].points, static_cast<double>(elapsed) / rate);
    std::vector<std::size_t>& numbers = tracklets.of_point.emplace_back();
    for (PointIndex p = 0; p < std::ssize(frames[f].points); ++p) {
      const bool goes_on = tracks[p].previous != kNoPoint && tracks[p].unrivalled;
      numbers.push_back(goes_on ? tracklets.of_point[f - 1][tracks[p].previous]
                                : tracklets.count++);
    }
  }
  return tracklets;
}

struct Neighbour {
  std::size_t piece = 0;
  double distance = 0;
  double deviation = 0;

  double looseness() const { return deviation + 0.04 * distance; }
};

// Some tracklets that are taken for one marker.
struct Piece {
  std::bitset<kMostThinnedFrames> seen;
  // Frames, and points in them.
  std::vector<std::pair<std::size_t, std::size_t>> points;
  std::vector<Neighbour> neighbours;

  bool overlaps(const Piece& other) const { return (seen & other.seen).any(); }
};

class Stitcher {
 public:
  Stitcher(std::span<const PointFrame> frames, const Tracklets& tracklets, std::size_t step)
      : pieces_(tracklets.count) {
    for (std::size_t f = 0; f < frames.size(); f += step) {
      for (std::size_t p = 0; p < frames[f].points.size(); ++p) {
        Piece& piece = pieces_[tracklets.of_point[f][p]];
        piece.seen.set(f / step);
        piece.points.emplace_back(f / step, p);
      }
      points_.emplace_back(frames[f].points);
    }
    std::erase_if(pieces_, [](const Piece& piece) { return piece.points.size() < 2; });
  }

  void join(double least_evidence) {
    find_neighbours();
    std::vector<std::tuple<double, std::size_t, std::size_t>> joins;
    for (std::size_t a = 0; a < pieces_.size(); ++a) {
      for (const std::size_t b : possible_twins(a)) {
        const double evidence = evidence_of_twins(pieces_[a], pieces_[b]);
        if (evidence > least_evidence) joins.emplace_back(-evidence, a, b);
      }
    }
    std::ranges::sort(joins);
    std::vector<std::size_t> heir(pieces_.size());
    std::iota(heir.begin(), heir.end(), 0);
    for (auto [order, a, b] : joins) {
      while (heir[a] != a) a = heir[a];
      while (heir[b] != b) b = heir[b];
      if (pieces_[a].overlaps(pieces_[b])) continue;
      pieces_[a].seen |= pieces_[b].seen;
      std::ranges::copy(std::exchange(pieces_[b].points, {}),
                        std::back_inserter(pieces_[a].points));
      heir[b] = a;
    }
    std::erase_if(pieces_, [](const Piece& piece) { return piece.points.empty(); });
  }

  MarkerTake lasting(double rate) {
    const double fewest =
        std::min(kLastingSeconds * rate, kLastingShare * static_cast<double>(points_.size()));
    std::erase_if(pieces_, [&](const Piece& piece) {
      return static_cast<double>(piece.points.size()) < fewest;
    });
    MarkerTake take{.rate = rate, .frame_count = points_.size()};
    for (std::size_t c = 0; c < pieces_.size(); ++c) take.names.push_back("P" + std::to_string(c));
    take.samples.resize(take.frame_count * take.names.size());
    for (std::size_t c = 0; c < pieces_.size(); ++c) {
      for (const auto& [f, p] : pieces_[c].points) take.at(f, c) = points_[f][p];
    }
    return take;
  }

 private:
  void find_neighbours() {
    std::vector<std::vector<std::pair<Vec3, std::size_t>>> present(points_.size());
    for (std::size_t a = 0; a < pieces_.size(); ++a) {
      for (const auto& [f, p] : pieces_[a].points) present[f].emplace_back(points_[f][p], a);
    }
    std::vector<Spread> distances(pieces_.size());
    for (Piece& piece : pieces_) {
      std::vector<std::size_t> met;
      for (const auto& [f, p] : piece.points) {
        for (const auto& [point, other] : present[f]) {
          const double distance = (point - points_[f][p]).squaredNorm();
          if (distance == 0 || distance > square(kFarthestNeighbour)) continue;
          if (distances[other].count() == 0) met.push_back(other);
          distances[other].add(std::sqrt(distance));
        }
      }
      piece.neighbours.clear();
      for (const std::size_t other : met) {
        const Spread distance = std::exchange(distances[other], {});
        // Over a few frames, any two points keep their distance.
        const double unseen = 0.1 * distance.mean() / distance.count();
        piece.neighbours.push_back({other, distance.mean(), distance.deviation() + unseen});
      }
      std::ranges::stable_sort(piece.neighbours, {}, &Neighbour::looseness);
      piece.neighbours.resize(std::min(met.size(), kKeptNeighbours));
    }
  }

  std::vector<std::size_t> possible_twins(std::size_t a) const {
    const Piece& piece = pieces_[a];
    std::vector<std::size_t> twins;
    for (std::size_t i = 0; i < std::min(kAskedNeighbours, piece.neighbours.size()); ++i) {
      const Neighbour& shared = piece.neighbours[i];
      for (const Neighbour& other : pieces_[shared.piece].neighbours) {
        if (std::abs(other.distance - shared.distance) < 0.05 &&
            !piece.overlaps(pieces_[other.piece]))
          twins.push_back(other.piece);
      }
    }
    std::ranges::sort(twins);
    twins.erase(std::ranges::unique(twins).begin(), twins.end());
    return twins;
  }

  static double evidence_of_twins(const Piece& a, const Piece& b) {
    struct Witness {
      double looseness, difference, sigma;
    };
    std::vector<Witness> witnesses;
    for (const Neighbour& one : a.neighbours) {
      const auto other = std::ranges::find(b.neighbours, one.piece, &Neighbour::piece);
      if (other == b.neighbours.end()) continue;
      witnesses.push_back(
          {one.looseness() + other->looseness(), one.distance - other->distance,
           std::hypot(one.deviation, other->deviation, 0.002 + 0.01 * one.distance)});
    }
    std::ranges::stable_sort(witnesses, {}, &Witness::looseness);
    witnesses.resize(std::min(witnesses.size(), kWitnesses));
    double evidence = 0;
    for (const auto& [looseness, difference, sigma] : witnesses) {
      const double density = std::exp(-square(difference / sigma) / 2) / (2.5 * sigma);
      evidence += std::log(kFalseWitnessShare + kChanceDistances * density);
    }
    return evidence;
  }

  std::vector<std::span<const Vec3>> points_;
  std::vector<Piece> pieces_;
};

}  // namespace

MarkerTake find_trajectories(std::span<const PointFrame> frames, double rate) {
  const std::size_t step = std::max(static_cast<std::size_t>(rate / kThinnedRate),
                                    frames.size() / kMostThinnedFrames + 1);
  Stitcher stitcher(frames, link_points(frames, rate), step);
  for (const double evidence : kJoinEvidence) stitcher.join(evidence);
  return stitcher.lasting(rate / static_cast<double>(step));
}

}  // namespace sinew::inline core
