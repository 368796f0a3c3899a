#include "report/dynamics_report.hpp"

#include <fmt/core.h>

#include "report/plot.hpp"

namespace sinew::report {
namespace {

constexpr std::array kLegTorques{"hip_extension", "knee_flexion", "ankle_plantarflexion"};

// Frames in which the actor is not seen, or the value is not estimated, count as 0.
Series dynamics_series(std::string name, const dynamics::DynamicsAnalysis& analysis,
                       const std::function<double(std::size_t)>& value_at) {
  Series series{std::move(name)};
  for (std::size_t f = 0; f < analysis.frames.size(); ++f) {
    const auto value = static_cast<float>(value_at(f));
    series.values.push_back(analysis.frames[f].tracked && std::isfinite(value) ? value : 0);
  }
  return series;
}

std::vector<Series> for_each_leg(
    const dynamics::DynamicsAnalysis& analysis,
    const std::function<double(std::size_t leg, std::size_t f)>& value_at) {
  std::vector<Series> lines;
  for (const std::string& name : analysis.leg_names)
    lines.push_back(dynamics_series(name, analysis, std::bind_front(value_at, lines.size())));
  return lines;
}

std::string ground_plots(const dynamics::DynamicsAnalysis& analysis, double rate) {
  const std::vector<dynamics::DynamicsFrame>& frames = analysis.frames;
  std::string html;
  for (const int axis : {1, 0, 2}) {
    std::vector lines{dynamics_series("markers", analysis,
                                      [&](std::size_t f) { return frames[f].needed_force[axis]; })};
    if (analysis.agreement.frames > 0) {
      lines.push_back(dynamics_series("plates", analysis, [&](std::size_t f) {
        return frames[f].plate_force.value_or(Vec3::Zero())[axis];
      }));
    }
    html += line_plot(
        fmt::format("Whole body, {}, N{}", std::array{"along X", "upwards", "along Z"}.at(axis),
                    lines.size() > 1 ? " (plates are 0 while a loaded foot is off them)" : ""),
        lines, rate);
  }
  const auto upwards = [&](std::size_t leg, std::size_t f) {
    return frames[f].feet.at(leg).reaction.force.y();
  };
  const auto measured = [&](std::size_t leg, std::size_t f) {
    return frames[f].feet.at(leg).measured ? 1 : 0;
  };
  html += line_plot("Each foot, upwards, N", for_each_leg(analysis, upwards), rate);
  std::vector<Series> on_plates = for_each_leg(analysis, measured);
  for (Series& foot : on_plates) foot.name += " on a plate";
  const auto height = [&](std::size_t f) { return frames[f].centre_of_mass.y(); };
  return html + timeline_plot(on_plates, rate) +
         line_plot("Height of the centre of mass, m", {dynamics_series("", analysis, height)},
                   rate);
}

Json agreement_figures(const dynamics::DynamicsAnalysis& analysis) {
  const dynamics::PlateAgreement& agreement = analysis.agreement;
  if (agreement.frames == 0) return nullptr;
  const Vec3 percent = 100 * agreement.rms_error / analysis.weight_n();
  return {{"frames", agreement.frames},
          {"vertical_rms_percent_of_weight", percent.y()},
          {"horizontal_rms_percent_of_weight", std::hypot(percent.x(), percent.z())},
          {"mass_by_plates_kg", analysis.mass_kg * agreement.impulse_ratio}};
}

}  // namespace

void DynamicsReport::add(const pipeline::Performance& performance,
                         const dynamics::DynamicsAnalysis& analysis,
                         const std::filesystem::path& output) {
  const MarkerTake& take = performance.markers;
  Json entry = actor_figures(performance);
  entry["output"] = output.empty() ? Json() : Json(output.string());
  entry["mass_kg"] = analysis.mass_kg;
  entry["mass_source"] = name_of(analysis.mass_source);
  entry["cutoff_hz"] = analysis.cutoff_hz;
  entry["against_plates"] = agreement_figures(analysis);
  const auto upwards = [&](std::size_t f) { return analysis.frames[f].needed_force.y(); };
  entry["peak_vertical_force_n"] = std::ranges::max(dynamics_series("", analysis, upwards).values);

  std::string torques;
  for (std::size_t joint = 0; joint < kLegTorques.size(); ++joint) {
    const auto lines = for_each_leg(analysis, [&](std::size_t leg, std::size_t f) {
      return analysis.legs.at(leg)[f].torques[joint];
    });
    for (const Series& line : lines) {
      const auto [least, most] = std::ranges::minmax(line.values);
      entry["torques"].push_back({{"side", line.name},
                                  {"torque", kLegTorques.at(joint)},
                                  {"least_n_m", least},
                                  {"most_n_m", most}});
    }
    std::string title = kLegTorques.at(joint);
    std::ranges::replace(title, '_', ' ');
    torques += line_plot(title + ", N m", lines, take.rate);
  }
  std::string muscles = "<p>Rough: eight muscles of an average leg, in one plane.</p>";
  for (std::size_t m = 0; m < dynamics::kLegMuscles.size(); ++m) {
    const auto lines = for_each_leg(analysis, [&](std::size_t leg, std::size_t f) {
      return analysis.legs.at(leg)[f].activations.at(m);
    });
    Json& peaks = entry["peak_activations"].emplace_back(Json::object());
    peaks["muscle"] = dynamics::kLegMuscles.at(m);
    for (const Series& line : lines) peaks[line.name] = std::ranges::max(line.values);
    muscles += line_plot(std::string(dynamics::kLegMuscles.at(m)), lines, take.rate);
  }
  for (std::size_t leg = 0; leg < analysis.legs.size(); ++leg) {
    entry["frames_beyond_strength"][analysis.leg_names[leg]] =
        std::ranges::count(analysis.legs.at(leg), true, &dynamics::LegEffort::too_weak);
  }
  for (const char* list : {"flights", "not_borne_by_feet"}) entry[list] = Json::array();
  for (const dynamics::Flight& flight : analysis.flights) {
    entry["flights"]
        .emplace_back(frame_figures(flight.frames, take))
        .update({{"fall_m_s2", flight.fall_m_s2},
                 {"stray_mm", 1000 * flight.stray_m},
                 {"ballistic", flight.ballistic}});
  }
  for (const FrameRange& frames : analysis.unexplained) {
    entry["not_borne_by_feet"].push_back(frame_figures(frames, take));
  }
  actors_.push_back(std::move(entry));

  const std::string& name = performance.actor.name;
  if (!analysis.unexplained.empty()) {
    sections_.push_back(
        {name + ": not borne by the feet alone",
         "<p>Forces and torques are not estimated in those frames, and are drawn as 0.</p>"});
  }
  sections_.push_back({name + ": ground reaction", ground_plots(analysis, take.rate)});
  sections_.push_back({name + ": joint torques", torques});
  sections_.push_back({name + ": muscle activations", muscles});
}

void DynamicsReport::write(const std::filesystem::path& path, const pipeline::Take& take,
                           const dynamics::PlateRecord& plates) const {
  Json figures = take_figures(take);
  figures["plates"] = plates.plates.size();
  figures["plates_left_out"] = plates.doubts;
  figures["actors"] = actors_;
  write_report(path, "Dynamics of " + take.path.filename().string(), figures, sections_);
}

}  // namespace sinew::report
