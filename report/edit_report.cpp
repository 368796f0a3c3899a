#include "report/edit_report.hpp"

#include "report/plot.hpp"
#include "report/report.hpp"
#include "report/verdict_report.hpp"

namespace sinew::report {

void write_edit_report(const std::filesystem::path& path, const pipeline::edits::Film& film,
                       const std::vector<std::string>& outputs) {
  if (path.empty()) return;
  const pipeline::edits::Script& script = film.script;
  Json figures{{"edits", script.path.string()},
               {"outputs", outputs},
               {"rate", script.rate},
               {"frames", film.frames.size()},
               {"layers_ms", 1000 * film.layering_s},
               {"retarget_ms", 1000 * film.retarget_s},
               {"staging_ms", 1000 * film.scenery_s},
               {"clips", Json::array()},
               {"actions", Json::array()},
               {"shortfalls", Json::array()}};
  std::vector<Series> rows;
  for (const pipeline::edits::ClipNote& clip : script.clips) {
    const Onset& span = script.spans.at(clip.name).onset;
    figures["clips"].push_back(
        {{"name", clip.name},
         {"actor", clip.actor},
         {"start_s", span.start_s},
         {"end_s", span.end_s()},
         {"loop_from_s", clip.loop_s ? Json(clip.loop_s->x()) : Json()},
         {"loop_to_s", clip.loop_s ? Json(clip.loop_s->y()) : Json()},
         {"loop_mismatch_mm", clip.loop_s ? Json(1000 * clip.loop_mismatch_m) : Json()}});
  }
  for (const auto& [name, span] : script.spans) {
    if (!span.is_clip)
      figures["actions"].push_back(
          {{"name", name}, {"start_s", span.onset.start_s}, {"end_s", span.onset.end_s()}});
    Series& row = rows.emplace_back(name);
    for (std::size_t f = 0; f < script.frames; ++f)
      row.values.push_back(static_cast<float>(f / script.rate >= span.onset.start_s &&
                                              f / script.rate <= span.onset.end_s()));
  }
  for (const auto& [frames, text] : film.shortfalls)
    figures["shortfalls"].push_back({{"start_s", frames.begin / script.rate},
                                     {"end_s", (frames.end - 1) / script.rate},
                                     {"reason", text}});
  write_report(path, "Edits of " + script.path.filename().string(),
               with_verdict(figures, film.findings()),
               {{"Clips and actions", timeline_plot(rows, script.rate)}});
}

}  // namespace sinew::report
