#include "core/reconstruct/paths/rig_adjustment.hpp"

#include <Eigen/Cholesky>

#include "core/math/rotation.hpp"
#include "core/reconstruct/paths/path_tracer.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kAdjustedStretches = 3;
constexpr double kAdjustedS = 2.5;
constexpr double kMostAdjustedFrames = 150;
constexpr int kMostAdjustments = 8;
// Multiplications for one step.
constexpr double kAdjustmentWork = 4e8;
// More terms must take this share off what is left of the errors' squares.
constexpr double kClearLensGain = 0.08;
// Less, as a shutter shows only in the markers that move fast.
constexpr double kClearReadoutGain = 0.02;
constexpr double kLeastReadoutS = 0.002;

// A camera's terms, in groups that are freed one after another.
constexpr int kOffsetTerm = 0;
constexpr int kDriftTerm = 1;
constexpr int kReadoutTerms = 2;
constexpr int kAimTerms = 4;
constexpr int kFocalTerm = 7;
constexpr int kBarrelTerm = 8;
constexpr int kRigTerms = 9;
using RigStep = Eigen::Matrix<double, kRigTerms, 1>;

// Of the frames in which the markers go furthest, one stretch in each part of the take.
std::vector<FrameRange> liveliest_stretches(const MarkerTake& take) {
  constexpr double kLongestStepM = 0.3;
  std::vector<double> travelled{0};
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    travelled.push_back(travelled.back());
    for (std::size_t m = 0; m < take.names.size() && f > 0; ++m) {
      const double step =
          take.at(f, m) && take.at(f - 1, m) ? (*take.at(f, m) - *take.at(f - 1, m)).norm() : 0;
      travelled.back() += step < kLongestStepM ? step : 0;
    }
  }
  const auto length =
      static_cast<std::size_t>(std::clamp(kAdjustedS * take.rate, 1.0, kMostAdjustedFrames));
  const std::size_t parts =
      std::clamp<std::size_t>((take.frame_count + length - 1) / length, 1, kAdjustedStretches);
  std::vector<FrameRange> stretches;
  for (std::size_t part = 0; part < parts; ++part) {
    const FrameRange whole{part * take.frame_count / parts, (part + 1) * take.frame_count / parts};
    FrameRange best{whole.begin, std::min(whole.begin + length, whole.end)};
    for (std::size_t f = whole.begin; f + length <= whole.end; ++f) {
      if (travelled[f + length] - travelled[f] > travelled[best.end] - travelled[best.begin])
        best = {f, f + length};
    }
    stretches.push_back(best);
  }
  return stretches;
}

// The normal equations of all cameras' terms, in which the paths are free to follow. Times are in
// frames, and a drift is what the offset gains over the whole take.
class RigEquations {
 public:
  RigEquations(std::size_t cameras, double frames)
      : frames_(frames),
        normal_(Eigen::MatrixXd::Zero(kRigTerms * cameras, kRigTerms * cameras)),
        gradient_(Eigen::VectorXd::Zero(normal_.rows())) {}

  void add(PathTracer& tracer, double work) {
    double all = 0;
    for (const MarkerPath& path : tracer.paths())
      all += 3.0 * static_cast<double>(path.control_points() * normal_.size());
    double due = 1;
    for (const MarkerPath& path : tracer.paths()) {
      due += work / all;
      if (due < 1) continue;
      due -= 1;
      add(path, tracer.images());
    }
  }

  // The step of the terms that have a spread, and by what share it would lower the errors' squares.
  // `moved` is what the terms have had so far.
  std::pair<Eigen::VectorXd, double> solve(const Eigen::VectorXd& spreads,
                                           const Eigen::VectorXd& moved) const {
    Eigen::MatrixXd normal = normal_.selfadjointView<Eigen::Lower>();
    Eigen::VectorXd gradient = gradient_;
    for (Eigen::Index i = 0; i < gradient.size(); ++i) {
      const double stiffness = spreads[i] > 0 ? 1 / square(spreads[i]) : 1e30;
      normal(i, i) += stiffness;
      if (spreads[i] > 0) gradient[i] -= stiffness * moved[i];
    }
    const Eigen::VectorXd step = (spreads.array() > 0).select(normal.llt().solve(gradient), 0);
    if (!step.allFinite()) return {Eigen::VectorXd::Zero(step.size()), 0};
    return {step, step.dot(gradient) / (squares_ + 1)};
  }

 private:
  void add(const MarkerPath& path, std::span<const BlobImage> images) {
    const Eigen::VectorXd own_step = path.next_step(images, false, band_);
    if (!own_step.allFinite()) return;
    coupling_.setZero(3 * static_cast<Eigen::Index>(path.control_points()), normal_.cols());
    for (const PathBlob& sighting : path.sightings) {
      MarkerPath::Term term = path.term(sighting, images);
      term.residual -=
          term.slopes *
          Eigen::Map<const Eigen::Matrix<double, 3, 4>>(own_step.data() + 3 * term.instant.first) *
          term.instant.weights;
      const Pinhole& pinhole = images[sighting.image].pinhole;
      const TimedBlob& blob = images[sighting.image].blobs[sighting.blob];
      const Vec2 velocity = term.slopes * path.velocity(term.instant);
      const Vec2 pixel = pinhole.pixel_of(term.local);
      Eigen::Matrix<double, 2, kRigTerms> slopes;
      slopes << velocity, (blob.time / frames_ - 0.5) * velocity,
          velocity * blob.from_middle.transpose(), pinhole.slopes(term.local) * skew(-term.local),
          pixel, term.local.hnormalized().squaredNorm() * pixel;
      const auto first = static_cast<Eigen::Index>(kRigTerms * pinhole.camera);
      normal_.block<kRigTerms, kRigTerms>(first, first) +=
          term.weight * slopes.transpose().lazyProduct(slopes);
      gradient_.segment<kRigTerms>(first) += term.weight * slopes.transpose() * term.residual;
      squares_ += term.weight * term.residual.squaredNorm();
      const Eigen::Matrix<double, 3, kRigTerms> shared =
          term.weight * term.slopes.transpose().lazyProduct(slopes);
      for (int i = 0; i < 4; ++i)
        coupling_.block<3, kRigTerms>(3 * (static_cast<Eigen::Index>(term.instant.first) + i),
                                      first) += term.instant.weights[i] * shared;
    }
    band_.eliminate(coupling_, normal_);
  }

  double frames_;
  Eigen::MatrixXd normal_;
  Eigen::VectorXd gradient_;
  double squares_ = 0;
  PathBand band_;
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> coupling_;
};

class RigAdjuster {
 public:
  RigAdjuster(Rig& rig, TakePlan& plan, const ReconstructOptions& options, double frames)
      : rig_(rig),
        plan_(plan),
        rate_(options.rate),
        frames_(frames),
        moved_(Eigen::VectorXd::Zero(kRigTerms * std::ssize(rig.cameras))) {}

  // False once it rests.
  bool step(const RigEquations& equations) {
    const auto gain = [&](bool readout, bool lenses) {
      return equations.solve(spreads(readout, lenses), moved_).second;
    };
    const auto is_clear = [](double with, double without, double share) {
      return with - without > share * (1 - without);
    };
    // A bumped camera's poses were found with the lenses as they are.
    const bool may_refine = plan_.moves.empty();
    result.found_readout =
        result.found_readout ||
        is_clear(gain(true, may_refine), gain(false, may_refine), kClearReadoutGain);
    result.refined_lenses =
        result.refined_lenses ||
        (may_refine && is_clear(gain(result.found_readout, true), gain(result.found_readout, false),
                                kClearLensGain));
    const auto [step, gained] =
        equations.solve(spreads(result.found_readout, result.refined_lenses), moved_);
    moved_ += step;
    for (std::size_t camera = 0; camera < rig_.cameras.size(); ++camera)
      take(camera, step.segment<kRigTerms>(kRigTerms * static_cast<Eigen::Index>(camera)));
    steps_ += 1;
    return gained > 0.02 || ((result.found_readout || result.refined_lenses) && steps_ < 4);
  }

  // To a hundredth of a millisecond, and none that may be noise.
  void round_readouts() {
    for (Camera& camera : rig_.cameras) {
      for (double& seconds : camera.readout_s)
        seconds = std::abs(seconds) < kLeastReadoutS ? 0 : std::round(1e5 * seconds) / 1e5;
    }
  }

  RigAdjustment result;

 private:
  Eigen::VectorXd spreads(bool readout, bool lenses) const {
    RigStep one = RigStep::Zero();
    one.head<2>() << 0.5, 2e-4 * frames_;
    if (lenses) one.tail<kRigTerms - kAimTerms>() << Vec3::Constant(0.01), 0.02, 0.01;
    Eigen::VectorXd all = one.replicate(std::ssize(rig_.cameras), 1);
    for (std::size_t camera = 0; camera < rig_.cameras.size() && readout; ++camera) {
      const Vec2 known = rig_.cameras[camera].readout_s.cwiseAbs();
      // A sensor is read along one axis, which shows after a few steps.
      for (int axis = 0; axis < 2; ++axis)
        all[kRigTerms * static_cast<Eigen::Index>(camera) + kReadoutTerms + axis] =
            steps_ < 2 || known[axis] >= known[1 - axis] ? 0.03 * rate_ : 0;
    }
    all.head<2>().setZero();
    return all;
  }

  void take(std::size_t index, const RigStep& step) {
    for (double& time : plan_.times[index])
      time += step[kOffsetTerm] + (time / frames_ - 0.5) * step[kDriftTerm];
    Camera& camera = rig_.cameras[index];
    camera.readout_s += step.segment<2>(kReadoutTerms) / rate_;
    if (result.found_readout && steps_ == 1)
      camera.readout_s[std::abs(camera.readout_s.x()) < std::abs(camera.readout_s.y()) ? 0 : 1] = 0;
    if (!result.refined_lenses) return;
    const Vec3 position = camera.position();
    const Quat rotation =
        (exp_rotation(step.segment<3>(kAimTerms)) * camera.camera_from_world.rotation).normalized();
    camera.camera_from_world = {rotation, -(rotation * position)};
    camera.lens.focal *= 1 + step[kFocalTerm];
    camera.lens.distortion[0] += step[kBarrelTerm];
  }

  Rig& rig_;
  TakePlan& plan_;
  double rate_;
  double frames_;
  Eigen::VectorXd moved_;
  int steps_ = 0;
};

}  // namespace

RigAdjustment adjust_rig(Rig& rig, TakePlan& plan, const StoredFootage& footage,
                         const TakePoints& found, const ReconstructOptions& options) {
  const auto frames = static_cast<double>(found.take.frame_count);
  const std::vector<FrameRange> stretches = liveliest_stretches(found.take);
  std::vector<PathTracer> tracers;
  tracers.reserve(stretches.size());
  for (const FrameRange& stretch : stretches)
    tracers.emplace_back(found.take, stretch, rig.cameras.size(), found.error_px);
  RigAdjuster adjuster(rig, plan, options, frames);
  for (int step = 0; step < kMostAdjustments; ++step) {
    RigEquations equations(rig.cameras.size(), frames);
    adjuster.result.error_px = 0;
    for (std::size_t i = 0; i < tracers.size(); ++i) {
      tracers[i].trace(images_in(stretches[i], rig, footage, plan, options.rate),
                       step == 0 ? 2 : 1);
      equations.add(tracers[i], kAdjustmentWork / static_cast<double>(tracers.size()));
      adjuster.result.error_px += tracers[i].error_px() / static_cast<double>(tracers.size());
    }
    if (step == 0) adjuster.result.error_before_px = adjuster.result.error_px;
    if (!adjuster.step(equations)) break;
  }
  if (adjuster.result.found_readout) adjuster.round_readouts();
  return adjuster.result;
}

}  // namespace sinew::inline core
