#include <algorithm>

#include "core/math/statistics.hpp"
#include "formats/fbx/animation/curves.hpp"

namespace sinew::formats {
namespace {

constexpr double kProbeReach = 0.03;
// Frames that are thinned together, which bounds memory and keeps the time linear.
constexpr std::size_t kThinnedFrames = 256;
// Maya and Autodesk's reader draw lines between angles, three.js and Assimp arcs, Blender chords.
constexpr std::size_t kJoinings = 3;

using Joined = std::array<Affine, kJoinings>;

// Works down the tree. Each model may use its share of the tolerance, measured on all the joints
// below it and with its ancestors as they were thinned, so keys on every frame always suffice.
class KeyThinner {
 public:
  KeyThinner(std::vector<FbxCurves>& curves, const KeyTolerance& tolerance, double metres_per_unit)
      : curves_(curves),
        tolerance_(tolerance),
        unit_(metres_per_unit),
        carried_(curves.size()),
        budget_(curves.size()),
        exact_(curves.size()),
        thinned_(curves.size()) {
    std::vector<int> moving_below(curves.size());
    for (std::size_t c = curves.size(); c-- > 0;) {
      for (std::size_t up = c; up != kNoNode; up = curves[up].parent) carried_[up].push_back(c);
      if (curves[c].parent == kNoNode) continue;
      int& most = moving_below[curves[c].parent];
      most = std::max(most, moving_below[c] + (moves(c) ? 1 : 0));
    }
    for (std::size_t c = 0; c < curves.size(); ++c) {
      const double used = curves[c].parent == kNoNode ? 0 : budget_[curves[c].parent];
      budget_[c] = used + (moves(c) ? (tolerance.metres() - used) / (1 + moving_below[c]) : 0);
      if (moves(c)) curves[c].frames = {0};
    }
  }

  void thin(std::size_t first, std::size_t last) {
    first_ = first;
    for (std::size_t c = 0; c < curves_.size(); ++c) {
      exact_[c].clear();
      for (std::size_t f = first; f <= last; ++f) {
        const std::size_t parent = curves_[c].parent;
        exact_[c].push_back(parent == kNoNode ? local(c, f)
                                              : exact_[parent][f - first] * local(c, f));
      }
    }
    for (std::size_t c = 0; c < curves_.size(); ++c) {
      thinned_[c].resize(last - first + 1);
      for (std::size_t f = first; f <= last; ++f) {
        if (!moves(c) || f == first || f == last) place_key(c, f);
      }
      if (moves(c)) split(c, first, last);
      for (std::size_t f = first; f <= last; ++f) {
        worst_m_ = std::max(worst_m_, error_m(c, f, {&c, 1}));
        if (f > first && tolerance_.rests(c, f)) slides_m_.add(slide_m(c, f));
      }
    }
  }

  KeyStray stray(double rate) const { return {worst_m_, rate * slides_m_.mean()}; }

 private:
  bool moves(std::size_t c) const { return curves_[c].places.size() > 1; }

  Quat rotation(std::size_t c, std::size_t frame) const {
    return curves_[c].transform.order().rotation(curves_[c].at(frame).angles);
  }

  Affine local(std::size_t c, std::size_t frame) const {
    return curves_[c].transform.matrix(curves_[c].at(frame).translation, rotation(c, frame));
  }

  void place(std::size_t c, std::size_t frame, const Joined& locals) {
    const std::size_t parent = curves_[c].parent;
    for (std::size_t way = 0; way < kJoinings; ++way) {
      thinned_[c][frame - first_][way] =
          parent == kNoNode ? locals[way] : thinned_[parent][frame - first_][way] * locals[way];
    }
  }

  void place_key(std::size_t c, std::size_t frame) {
    const Affine keyed = local(c, frame);
    place(c, frame, {keyed, keyed, keyed});
  }

  double error_m(std::size_t c, std::size_t frame, std::span<const std::size_t> joints) const {
    const Affine model_from_file = exact_[c][frame - first_].inverse();
    double worst = 0;
    for (const Affine& thinned : thinned_[c][frame - first_]) {
      const Affine slip = thinned * model_from_file;
      const double at_probe =
          kProbeReach * (slip.linear() - Mat3::Identity()).norm() / std::sqrt(2);
      for (const std::size_t below : joints) {
        const Vec3 joint = exact_[below][frame - first_].translation();
        worst = std::max(worst, (slip * joint - joint).norm() * unit_ + at_probe);
      }
    }
    return worst;
  }

  // How far its error has moved since the frame before.
  double slide_m(std::size_t c, std::size_t frame) const {
    const auto error = [&](std::size_t f, std::size_t way) -> Vec3 {
      return thinned_[c][f - first_][way].translation() - exact_[c][f - first_].translation();
    };
    double worst = 0;
    for (std::size_t way = 0; way < kJoinings; ++way)
      worst = std::max(worst, unit_ * (error(frame, way) - error(frame - 1, way)).norm());
    return worst;
  }

  // Adds the keys after `from`, up to `to`.
  void split(std::size_t c, std::size_t from, std::size_t to) {
    FbxCurves& curve = curves_[c];
    const FbxPlace& a = curve.at(from);
    const FbxPlace& b = curve.at(to);
    const Quat start = rotation(c, from);
    Quat end = rotation(c, to);
    if (start.dot(end) < 0) end.coeffs() *= -1;
    std::size_t worst = (from + to) / 2;
    // Importers treat a step of half a turn as a flip.
    double most = (b.angles - a.angles).cwiseAbs().maxCoeff() > 120 ? budget_[c] * 1.001 : 0;
    for (std::size_t f = from + 1; f < to; ++f) {
      const double t = static_cast<double>(f - from) / static_cast<double>(to - from);
      const auto with = [&](const Quat& rotation) {
        return curve.transform.matrix(a.translation + t * (b.translation - a.translation),
                                      rotation);
      };
      place(c, f,
            {with(curve.transform.order().rotation(a.angles + t * (b.angles - a.angles))),
             with(start.slerp(t, end)),
             with(Quat(((1 - t) * start.coeffs() + t * end.coeffs()).normalized()))});
      if (const double error = error_m(c, f, carried_[c]) / tolerance_.share(c, f); error > most) {
        most = error;
        worst = f;
      }
    }
    if (most <= budget_[c] || to - from < 2) {
      curve.frames.push_back(to);
      return;
    }
    place_key(c, worst);
    split(c, from, worst);
    split(c, worst, to);
  }

  std::vector<FbxCurves>& curves_;
  const KeyTolerance& tolerance_;
  double unit_;
  double worst_m_ = 0;
  Spread slides_m_;
  // Each model and all below it.
  std::vector<std::vector<std::size_t>> carried_;
  std::vector<double> budget_;
  // file_from_model, on the frames from `first_` on.
  std::size_t first_ = 0;
  std::vector<std::vector<Affine>> exact_;
  std::vector<std::vector<Joined>> thinned_;
};

}  // namespace

KeyStray thin_keys(std::vector<FbxCurves>& curves, const Clip& clip, const KeyTolerance& tolerance,
                   double metres_per_unit) {
  KeyThinner thinner(curves, tolerance, metres_per_unit);
  for (std::size_t first = 0; first + 1 < clip.frame_count; first += kThinnedFrames) {
    thinner.thin(first, std::min(first + kThinnedFrames, clip.frame_count - 1));
  }
  return thinner.stray(clip.rate);
}

}  // namespace sinew::formats
