#include "report/retarget_report.hpp"

#include "core/humanoid/bone_names.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/physique.hpp"
#include "report/plot.hpp"
#include "report/take_figures.hpp"
#include "report/verdict_report.hpp"

namespace sinew::report {
namespace {

Json bone_figures(const Character& character) {
  Json names = Json::object();
  for (const HumanoidBone& bone : humanoid_bones()) {
    const auto found = character.bones.find(bone.name);
    if (found != character.bones.end()) names[bone.name] = character.skeleton[found->second].name;
  }
  return names;
}

// The character's legs over time, left and then right.
struct LegRecord {
  LegRecord(const Character& character, const Motion& motion) {
    if (character.bones.empty()) return;
    const Physique body(character);
    Stance stance;
    for (std::size_t side = 0; side < body.sides.size(); ++side) {
      for (auto* plot : {&knees, &soles, &planted}) plot->push_back({sided(side, ""), {}});
      Vec3 before = Vec3::Zero();
      bool rested = false;
      for (const PoseFrame& frame : motion.frames) {
        body.read(frame.pose, stance);
        const auto& [rotation, ankle] = stance[body.sides[side].leg.end];
        const Vec3& hip = stance[body.sides[side].leg.upper].translation;
        const Vec3& knee = stance[body.sides[side].leg.lower].translation;
        const bool rests = frame.feet[side].hold == FootHold::kWhole;
        knees[side].values.push_back(
            static_cast<float>(degrees(radians_apart(knee - hip, ankle - knee))));
        soles[side].values.push_back(
            static_cast<float>(1000 * (ankle.y() - body.ankle_over_sole(stance, side, rotation))));
        planted[side].values.push_back(frame.feet[side].hold == FootHold::kNone ? 0 : 1);
        if (rests && rested) slides.push_back(level_part(ankle - before).norm() * motion.rate);
        before = ankle;
        rested = rests;
      }
    }
  }

  std::vector<Series> knees, soles, planted;
  std::vector<double> slides;
};

}  // namespace

void RetargetReport::add(const pipeline::ActorResult& actor) {
  const pipeline::SourceMotion& source = actor.source;
  const formats::CharacterFile& file = *actor.character;
  const pipeline::RetargetedTake& result = actor.retargeted;
  Json& entry = actors_.emplace_back(Json{{"name", actor.name}});
  if (!source.clip.empty()) entry["clip"] = source.clip;
  entry["source_bones"] = bone_figures(source.performer);
  entry["source_guesses"] = source.guesses;
  const Motion& motion = result.motion;
  const LegRecord legs(file.character, motion);
  entry["character"] = file.character.name;
  entry["rate"] = motion.rate.hz();
  entry["frames"] = motion.frames.size();
  entry.update(start_figures(motion.start));
  entry["scale"] = result.scale;
  entry["floor_mm"] = 1000 * result.floor_m;
  entry["slide_mm_s"] = legs.slides.empty() ? Json() : Json(1000 * mean(legs.slides));
  entry["us_per_frame"] = 1e6 * result.seconds_per_frame;
  entry["bones"] = bone_figures(file.character);
  entry["guesses"] = file.guesses;
  if (legs.knees.empty()) return;
  sections_.push_back({entry["name"].get<std::string>() + ": legs",
                       line_plot("Knee flexion, degrees", legs.knees, motion.rate) +
                           line_plot("Height of the sole, mm", legs.soles, motion.rate) +
                           timeline_plot(legs.planted, motion.rate)});
}

void RetargetReport::add(const pipeline::WrittenClip& clip) {
  const auto& [output, keys] = clip;
  Json& entry = actors_.back();
  // Several may be written into one file.
  for (Json& actor : actors_) actor.emplace("output", output.string());
  if (!keys) return;
  entry["keys"] = keys->kept;
  entry["keys_before"] = keys->before;
  entry["worst_stray_mm"] = 1000 * keys->stray.worst_m;
  if (Json& slide = entry["slide_mm_s"]; slide.is_number())
    slide = slide.get<double>() + 1000 * keys->stray.slide_m_s;
}

void RetargetReport::write(const std::filesystem::path& path, const std::filesystem::path& motion,
                           std::span<const pipeline::Finding> findings) const {
  if (path.empty()) return;
  Json figures{{"motion", motion.string()}};
  figures.update(actors_.front());
  figures.erase("name");
  if (actors_.size() > 1) {
    // The figures for the whole are those that every actor shares.
    for (const Json& actor : actors_) {
      for (const auto& [key, value] : actor.items()) {
        if (figures.contains(key) && figures[key] != value) figures.erase(key);
      }
    }
  }
  figures["actors"] = actors_;
  write_report(path, "Retarget of " + motion.filename().string(), with_verdict(figures, findings),
               sections_);
}

}  // namespace sinew::report
