#include "pipeline/morph_drivers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/t_pose.hpp"
#include "dynamics/leg_muscles.hpp"
#include "dynamics/low_pass.hpp"
#include "formats/character/bones/bone_file.hpp"
#include "formats/character/morphs.hpp"
#include "formats/file.hpp"
#include "formats/template_file.hpp"
#include "formats/text/words.hpp"
#include "pipeline/offline/retarget_take.hpp"

namespace sinew::pipeline {
namespace {

// A muscle's shape follows its activation over about a tenth of a second.
constexpr double kBulgeCutoffHz = 4;

std::size_t muscle_index(const std::string& name) {
  return std::ranges::find(dynamics::kLegMuscles, name) - dynamics::kLegMuscles.begin();
}

// Empty if it can drive a morph of this character.
std::string fault_of_driver(const formats::MorphDriver& driver, const Character& character) {
  if (driver.joint.empty()) {
    if (muscle_index(driver.muscle) < dynamics::kLegMuscles.size()) return "";
    return fmt::format("{} is none of the muscles {}", formats::excerpt(driver.muscle),
                       fmt::join(dynamics::kLegMuscles, ", "));
  }
  if (!character.bones.contains(driver.joint))
    return fmt::format("{} has no bone {}", character.name, driver.joint);
  if (Anatomy(character).leader[character.bones.at(driver.joint)] == kNoJoint)
    return driver.joint + " has no angle to follow; name a joint of the spine, a limb or a finger";
  return "";
}

// Angles from the straight T-pose, so that they mean the same however a character was modelled.
class DriverAngles {
 public:
  explicit DriverAngles(const Character& character)
      : character_(character),
        body_(character),
        straight_(straight_pose(character.skeleton, body_)) {}

  std::vector<double> through(const Motion& motion, const formats::MorphDriver& driver) const {
    const JointIndex joint = character_.bones.at(driver.joint);
    const Vec3 bone = bone_of(joint);
    std::vector<double> angles;
    for (const PoseFrame& frame : motion.frames) {
      const auto turn_of = [&](JointIndex j) {
        return world_from_joint(motion.skeleton, frame.pose, j).rotation *
               straight_[j].rotation.conjugate();
      };
      const Quat turn = turn_of(body_.leader[joint]).conjugate() * turn_of(joint);
      angles.push_back(
          driver.axis
              ? std::remainder(2 * std::atan2(turn.vec().dot(*driver.axis), turn.w()), 2 * kPi)
              : radians_apart(bone, turn * bone));
    }
    return angles;
  }

 private:
  // Toward the bones that hang from it. One at an end points as the bone before it does.
  Vec3 bone_of(JointIndex joint) const {
    Vec3 sum = Vec3::Zero();
    for (const auto& [name, next] : character_.bones) {
      if (body_.leader[next] == joint)
        sum += straight_[next].translation - straight_[joint].translation;
    }
    if (sum.norm() > 1e-6) return sum;
    return straight_[joint].translation - straight_[body_.leader[joint]].translation;
  }

  const Character& character_;
  Anatomy body_;
  std::vector<Rigid3> straight_;
};

// The muscle model is of a person, so it is given the motion on a person of average build.
class DriverMuscles {
 public:
  DriverMuscles(const Character& character, const Motion& motion)
      : rate_(motion.rate), frames_(motion.frames.size()) {
    const auto seen = std::ranges::count(motion.frames, true, &PoseFrame::tracked);
    if (seen < dynamics::kFewestDynamicsFrames) return;
    Motion person =
        retarget_take({character, motion}, named_character(formats::human_skeleton())).motion;
    for (PoseFrame& frame : person.frames) frame.pose.shifts.clear();
    const dynamics::DynamicsOptions options{.cutoff_hz = dynamics::fitting_cutoff_hz(person)};
    const std::vector<dynamics::DynamicsFrame> forces = dynamics::inverse_dynamics(person, options);
    for (const Leg& leg : legs_of(person.skeleton))
      legs_.push_back(dynamics::leg_efforts(person, forces, leg, options));
  }

  // Relaxed in a motion too short to show forces, and wherever the model has no answer.
  std::vector<double> activations(const formats::MorphDriver& driver) const {
    std::vector<double> smooth(frames_);
    if (legs_.empty()) return smooth;
    dynamics::LowPass::Signal signal;
    for (const dynamics::LegEffort& effort : legs_.at(driver.side)) {
      const double activation = effort.activations.at(muscle_index(driver.muscle));
      signal.emplace_back(std::isfinite(activation) ? activation : 0, 0, 0, 0);
    }
    signal = dynamics::LowPass(std::vector(frames_, 1.0), rate_, kBulgeCutoffHz).smooth(signal);
    std::ranges::transform(signal, smooth.begin(), [](const auto& value) { return value[0]; });
    return smooth;
  }

 private:
  double rate_;
  std::size_t frames_;
  std::vector<std::vector<dynamics::LegEffort>> legs_;
};

}  // namespace

formats::CharacterFile with_morph_drivers(formats::CharacterFile file,
                                          const std::filesystem::path& bone_file) {
  if (bone_file.empty()) return file;
  const std::vector<formats::MorphDriver> stated = formats::read_morph_drivers(bone_file);
  if (stated.empty()) return file;
  const std::set<std::string> targets = formats::morph_target_names(file);
  std::vector<formats::MorphDriver> drivers;
  for (const formats::MorphDriver& driver : stated) {
    const std::vector<std::string> names = formats::targets_named(targets, driver.morph);
    std::string fault = fault_of_driver(driver, file.character);
    if (names.empty()) {
      fault = fmt::format("{} has no morph target {}, only: {}", file.character.name,
                          formats::excerpt(driver.morph),
                          targets.empty() ? "none" : fmt::to_string(fmt::join(targets, ", ")));
    }
    if (!fault.empty())
      throw formats::FileError(bone_file, driver.place + ": " + formats::on_one_line(fault));
    for (const std::string& name : names) {
      std::erase_if(file.morph_drivers, [&](const auto& own) { return own.morph == name; });
      drivers.emplace_back(driver).morph = name;
    }
  }
  std::ranges::move(drivers, std::back_inserter(file.morph_drivers));
  return file;
}

void drive_morphs(const formats::CharacterFile& file, const Motion& motion, MorphCurves& morphs) {
  std::optional<DriverAngles> angles;
  std::optional<DriverMuscles> muscles;
  MorphCurves driven;
  for (const formats::MorphDriver& driver : file.morph_drivers) {
    if (morphs.contains(driver.morph) && is_used(morphs.at(driver.morph))) continue;
    const bool by_angle = !driver.joint.empty();
    if (by_angle && !angles) angles.emplace(file.character);
    if (!by_angle && !muscles) muscles.emplace(file.character, motion);
    const std::vector<double> inputs =
        by_angle ? angles->through(motion, driver) : muscles->activations(driver);
    std::vector<float>& weights = driven.try_emplace(driver.morph, inputs.size()).first->second;
    for (std::size_t f = 0; f < inputs.size(); ++f) {
      const double share = (inputs[f] - driver.input[0]) / (driver.input[1] - driver.input[0]);
      weights[f] += static_cast<float>(
          std::lerp(driver.weight[0], driver.weight[1], std::clamp(share, 0.0, 1.0)));
    }
  }
  for (auto& [name, weights] : driven) morphs[name] = std::move(weights);
}

}  // namespace sinew::pipeline
