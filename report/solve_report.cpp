#include "report/solve_report.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/contact/take_contacts.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "pipeline/marker_faults.hpp"
#include "report/plot.hpp"
#include "report/take_figures.hpp"
#include "report/verdict_report.hpp"

namespace sinew::report {
namespace {

Json residual_figures(const std::vector<float>& residuals) {
  const auto millimetres = [&](double metres) {
    return residuals.empty() ? Json() : Json(1000 * metres);
  };
  return {{"mean_residual_mm", millimetres(mean(residuals))},
          {"p95_residual_mm", millimetres(quantile(residuals, 0.95))}};
}

Json contact_figures(const Motion& motion, const MarkerTake& take) {
  Json contacts = Json::array();
  const std::vector<Leg> legs = legs_of(motion.skeleton);
  for (std::size_t side = 0; side < legs.size(); ++side) {
    const auto touches = [&](std::size_t f) { return motion.frames[f].feet[side].any(); };
    for (const FrameRange& range : ranges_where(motion.frames.size(), touches)) {
      contacts.push_back({{"foot", legs[side].name}});
      contacts.back().update(frame_figures(range, take));
    }
  }
  return contacts;
}

// As the corrections name it.
std::string what_is_touched(const Contact& contact, const pipeline::Take& take) {
  if (contact.with == Surface::kProp) return take.props[contact.other].prop.name;
  if (contact.with == Surface::kSelf) return name_of(contact.other_place);
  if (contact.with == Surface::kActor)
    return take.performances[contact.other].actor.name + ":" + name_of(contact.other_place);
  return kSurfaceNames.at(static_cast<std::size_t>(contact.with));
}

Json body_contact_figures(const Motion& motion, const pipeline::Take& take) {
  Json contacts = Json::array();
  for (const auto& [contact, frames] : contact_spans(motion)) {
    Json& entry = contacts.emplace_back(
        Json{{"part", name_of(contact.place)},
             {"kind", kSurfaceNames.at(static_cast<std::size_t>(contact.with))},
             {"with", what_is_touched(contact, take)}});
    entry.update(frame_figures(frames, take.performances[0].markers));
    if (contact.with == Surface::kStep) entry["height_mm"] = 1000 * contact.height;
  }
  return contacts;
}

Json fault_figures(const pipeline::Performance& performance, const pipeline::SolvedTake& solved) {
  const MarkerTake& take = performance.markers;
  Json faults = Json::array();
  for (const MarkerFault& fault : solved.faults) {
    const FrameRange frames{static_cast<std::size_t>(fault.begin),
                            static_cast<std::size_t>(fault.end.value_or(take.frame_count))};
    faults.push_back({{"marker", performance.actor.markers[fault.marker].name},
                      {"kind", pipeline::name_of(fault.kind)}});
    faults.back().update(frame_figures(frames, take));
    faults.back()["distance_mm"] = fault.distance_m > 0 ? Json(1000 * fault.distance_m) : Json();
  }
  return faults;
}

template <class Value>
Series series_of(const std::string& name, const Motion& motion, Value value) {
  Series series{name, {}};
  for (const PoseFrame& frame : motion.frames)
    series.values.push_back(static_cast<float>(value(frame)));
  return series;
}

std::string residual_plots(const Actor& actor, const pipeline::Quality& quality, double rate) {
  std::vector<Series> over_time{{"worst", quality.frame_worst}, {"mean", quality.frame_mean}};
  std::vector<Series> by_marker;
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    const std::vector<float>& residuals = quality.residuals[m];
    by_marker.push_back(
        {actor.markers[m].name,
         {static_cast<float>(mean(residuals)), static_cast<float>(quantile(residuals, 0.95))}});
  }
  std::ranges::sort(by_marker, std::greater(), [](const Series& row) { return row.values[0]; });
  for (auto* group : {&over_time, &by_marker}) {
    for (Series& series : *group) {
      for (float& value : series.values) value *= 1000;
    }
  }
  return line_plot("Over time, mm", over_time, rate) +
         bar_plot("By marker: mean and 95th percentile, mm", by_marker);
}

std::string contact_plot(const Motion& motion, const pipeline::Take& take) {
  std::vector<Series> rows;
  const std::vector<Leg> legs = legs_of(motion.skeleton);
  for (std::size_t side = 0; side < legs.size(); ++side) {
    rows.push_back(series_of(legs[side].name + " heel", motion,
                             [&](const PoseFrame& frame) { return frame.feet[side].heel; }));
    rows.push_back(series_of(legs[side].name + " toe", motion,
                             [&](const PoseFrame& frame) { return frame.feet[side].toe; }));
    rows.push_back(series_of(legs[side].name + " planted", motion, [&](const PoseFrame& frame) {
      return frame.feet[side].hold != FootHold::kNone;
    }));
  }
  for (const auto& [contact, frames] : contact_spans(motion)) {
    if (contact.place.role == SegmentRole::kFoot) continue;
    const std::string name = name_of(contact.place) + " on " + what_is_touched(contact, take);
    const auto known = std::ranges::find(rows, name, &Series::name);
    Series& row = known == rows.end()
                      ? rows.emplace_back(name, std::vector<float>(motion.frames.size()))
                      : *known;
    std::ranges::fill(std::span(row.values).subspan(frames.begin, frames.size()), 1);
  }
  return timeline_plot(rows, motion.rate);
}

std::string angle_plots(const Motion& motion) {
  struct Angle {
    const char* title;
    SegmentRole role;
    // About the left joint's parent's axes.
    Vec3 axis;
  };
  using enum SegmentRole;
  std::string html;
  for (const Angle& angle :
       {Angle{"Hip flexion", kThigh, -Vec3::UnitX()}, Angle{"Knee flexion", kShank, Vec3::UnitX()},
        Angle{"Ankle dorsiflexion", kFoot, -Vec3::UnitX()},
        Angle{"Shoulder lift from level", kUpperArm, Vec3::UnitZ()},
        Angle{"Elbow flexion", kForearm, -Vec3::UnitY()}}) {
    std::vector<Series> sides;
    for (JointIndex joint = 0; joint < motion.skeleton.size(); ++joint) {
      const Segment& segment = template_of(motion.skeleton).segments[joint];
      if (segment.role != angle.role) continue;
      const Vec3 axis = angle.axis.cwiseProduct(Vec3(1, segment.side, segment.side));
      sides.push_back(series_of(motion.skeleton[joint].name, motion, [&](const PoseFrame& frame) {
        return degrees(log_rotation(frame.pose.rotations[joint]).dot(axis));
      }));
    }
    html += line_plot(std::string(angle.title) + ", degrees", sides, motion.rate);
  }
  return html;
}

struct SolveReport {
  void add(const pipeline::Performance& performance, const pipeline::ActorResult& result,
           const std::string& output);
  void add(const PropPerformance& prop, const MarkerTake& take, const std::string& output);

  const pipeline::Take& whole;
  Json actors = Json::array();
  Json props = Json::array();
  Json markers = Json::array();
  std::vector<ReportSection> sections;
  std::vector<float> all_residuals;
  double us_per_frame = 0;
};

void SolveReport::add(const pipeline::Performance& performance, const pipeline::ActorResult& result,
                      const std::string& output) {
  const pipeline::SolvedTake& solved = result.solved;
  const pipeline::Quality& quality = result.quality;
  const Actor& actor = performance.actor;
  const auto frames = static_cast<double>(performance.markers.frame_count);
  std::vector<float> residuals;
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    const std::vector<float>& own = quality.residuals[m];
    residuals.insert(residuals.end(), own.begin(), own.end());
    markers.push_back({{"actor", actor.name},
                       {"name", actor.markers[m].name},
                       {"bone", actor.skeleton[actor.markers[m].bone].name},
                       {"seen_share", static_cast<double>(own.size()) / frames}});
    markers.back().update(residual_figures(own));
  }
  all_residuals.insert(all_residuals.end(), residuals.begin(), residuals.end());
  us_per_frame += 1e6 * solved.solve_seconds / frames;

  Json& entry = actors.emplace_back(actor_figures(performance));
  entry["output"] = output;
  entry["us_per_frame"] = 1e6 * solved.solve_seconds / frames;
  entry["take_us_per_frame"] = 1e6 * solved.take_seconds / frames;
  entry["rays_used"] = solved.rays_used;
  entry.update(residual_figures(residuals));
  entry["frames_to_check"] = Json::array();
  for (const pipeline::SuspectRange& doubt : quality.doubts) {
    entry["frames_to_check"].emplace_back(
        frame_figures(doubt.frames, performance.markers))["reason"] = doubt.reason;
  }
  entry["marker_faults"] = fault_figures(performance, solved);
  entry["contacts"] = contact_figures(solved.motion, performance.markers);

  entry["body_contacts"] = body_contact_figures(solved.motion, whole);
  sections.push_back(
      {actor.name + ": residuals", residual_plots(actor, quality, solved.motion.rate)});
  sections.push_back({actor.name + ": contacts", contact_plot(solved.motion, whole)});
  sections.push_back({actor.name + ": joint angles", angle_plots(solved.motion)});
}

void SolveReport::add(const PropPerformance& prop, const MarkerTake& take,
                      const std::string& output) {
  Json gaps = Json::array();
  const auto unseen = [&](std::size_t f) { return !prop.frames[f].tracked; };
  for (const FrameRange& gap : ranges_where(prop.frames.size(), unseen))
    gaps.push_back(frame_figures(gap, take));
  props.push_back({{"name", prop.prop.name},
                   {"output", output},
                   {"frames_found", prop.frames_tracked()},
                   {"gaps", gaps}});
}

}  // namespace

void write_solve_report(const std::filesystem::path& path, const pipeline::RecipeResult& result,
                        std::span<const std::string> outputs, bool live) {
  if (path.empty()) return;
  const pipeline::Take& take = result.take;
  SolveReport report{take};
  for (std::size_t a = 0; a < result.actors.size(); ++a)
    report.add(take.performances[a], result.actors[a], outputs[a]);
  for (std::size_t p = 0; p < take.props.size(); ++p)
    report.add(take.props[p], take.performances[0].markers, outputs[result.actors.size() + p]);
  Json figures = take_figures(take);
  figures["live"] = live;
  figures["floor_mm"] = 1000 * result.ground.height;
  figures["belt_m_s"] = result.ground.belt.norm();
  figures["us_per_frame"] = report.us_per_frame;
  figures.update(residual_figures(report.all_residuals));
  figures["actors"] = report.actors;
  figures["props"] = report.props;
  figures["markers"] = report.markers;
  figures["left_out"] = left_out_figures(take.left_out);
  write_report(path, "Solve of " + take.path.filename().string(),
               with_verdict(figures, result.findings), report.sections);
}

}  // namespace sinew::report
