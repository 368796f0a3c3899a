#include "report/subject_reports.hpp"
#include "report/verdict_report.hpp"

namespace sinew::report {

void write_label_report(const std::filesystem::path& path, const pipeline::Take& take, bool live) {
  const pipeline::NamedPoints& named = *take.labelling;
  const LabelledTake& labelled = named.labelled;
  const MarkerTake& points = take.file.take;
  Json figures{{"take", take.path.string()},
               {"rate", points.rate.hz()},
               {"frames", points.frame_count},
               {"live", live},
               {"named_points", labelled.named_points},
               {"unnamed_points", labelled.unnamed_points},
               {"named_share", named.named_share()},
               {"us_per_frame", 1e6 * named.seconds / static_cast<double>(points.frame_count)}};
  figures.update(start_figures(points.start));
  const std::vector<double> shares = seen_shares(points);
  for (std::size_t a = 0; a < named.actors.size(); ++a) {
    const auto& [actor, source, marker_set] = named.actors[a];
    const LabelledActor& found = labelled.actors[a];
    figures["actors"].push_back({{"name", actor.name},
                                 {"names", pipeline::name_of(source)},
                                 {"marker_set", marker_set.empty() ? Json() : Json(marker_set)},
                                 {"frames_found", found.frames_found}});
    for (std::size_t m = 0; m < actor.markers.size(); ++m) {
      figures["markers"].push_back({{"actor", actor.name},
                                    {"name", actor.markers[m].name},
                                    {"named_share", shares[found.first_column + m]}});
    }
  }
  figures["props"] = Json::array();
  for (const PropPerformance& one : take.props)
    figures["props"].push_back({{"name", one.prop.name}, {"frames_found", one.frames_tracked()}});
  write_report(path, "Labels of " + take.path.filename().string(),
               with_verdict(figures, take.findings));
}

void write_subject_report(const std::filesystem::path& path, const pipeline::Take& take,
                          std::span<const std::filesystem::path> outputs) {
  Json figures = take_figures(take);
  for (std::size_t a = 0; a < outputs.size(); ++a) {
    const pipeline::Performance& performance = take.performances[a];
    const Actor& actor = performance.actor;
    Json& entry = figures["actors"].emplace_back(actor_figures(performance));
    entry["output"] = outputs[a].string();
    entry["mean_residual_mm"] = 1000 * performance.fit_residual_m;
    for (JointIndex j = 0; j < actor.skeleton.size(); ++j) {
      entry["bones"].push_back(
          {{"name", actor.skeleton[j].name}, {"length_mm", 1000 * actor.skeleton.bone(j).norm()}});
    }
    for (const WornMarker& marker : actor.markers) {
      figures["markers"].push_back({{"actor", actor.name},
                                    {"name", marker.name},
                                    {"bone", actor.skeleton[marker.bone].name}});
    }
  }
  figures["left_out"] = left_out_figures(take.left_out);
  write_report(path, "Actors of " + take.path.filename().string(),
               with_verdict(figures, take.findings));
}

}  // namespace sinew::report
