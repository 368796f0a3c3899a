#include "report/take_figures.hpp"

namespace sinew::report {

Json frame_figures(const FrameRange& range, const MarkerTake& take) {
  return {{"first_frame", take.start.number(range.begin)},
          {"last_frame", take.start.number(range.end) - 1}};
}

Json start_figures(const TakeStart& start) {
  Json figures{{"first_frame", start.frame}};
  if (!start.timecode) return figures;
  figures["timecode"] = start.timecode->text();
  figures["timecode_hz"] = start.timecode->rate.hz();
  figures["timecode_subframe"] = start.timecode->subframe();
  return figures;
}

Json take_figures(const pipeline::Take& take) {
  const MarkerTake& markers = take.performances.at(0).markers;
  Json figures{
      {"take", take.path.string()}, {"rate", markers.rate.hz()}, {"frames", markers.frame_count}};
  figures.update(start_figures(markers.start));
  figures.update({{"up_axis", to_string(take.up)}, {"unit_factor", take.unit_factor}});
  if (take.labelling) figures["named_share"] = take.labelling->named_share();
  return figures;
}

Json left_out_figures(std::span<const LeftOut> left_out) {
  Json points = Json::array();
  for (const LeftOut& point : left_out)
    points.push_back({{"name", point.name}, {"reason", point.reason_text()}});
  return points;
}

Json actor_figures(const pipeline::Performance& performance) {
  Json figures{
      {"name", performance.actor.name},
      {"marker_set", performance.marker_set.empty() ? Json() : Json(performance.marker_set)},
      {"fit_s", performance.fit_seconds}};
  figures["not_measured"] = Json::array();
  const Skeleton& skeleton = performance.actor.skeleton;
  for (const Joint& joint : skeleton.joints) {
    if (joint.kind == JointKind::kFixed) figures["not_measured"].push_back(joint.name);
  }
  figures["open_joints"] = Json::array();
  for (const auto& [joint, sigma_m] : performance.open_joints)
    figures["open_joints"].push_back(
        {{"name", skeleton[joint].name}, {"sigma_mm", 1000 * sigma_m}});
  if (performance.names_source) figures["names"] = pipeline::name_of(*performance.names_source);
  return figures;
}

}  // namespace sinew::report
