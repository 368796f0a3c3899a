#include "report/verdict_report.hpp"

namespace sinew::report {

Json with_verdict(const Json& figures, std::span<const pipeline::Finding> findings) {
  Json all{{"verdict", pipeline::verdict_on(findings)}, {"findings", Json::array()}};
  for (const pipeline::Finding& finding : findings) {
    const auto frames = static_cast<std::int64_t>(finding.frame_count);
    all["findings"].push_back(
        {{"kind", pipeline::name_of(finding.kind)},
         {"doubtful", finding.doubts},
         {"subject", finding.actor.empty() ? Json() : Json(finding.actor)},
         {"markers", finding.markers},
         {"first_frame", frames > 0 ? Json(finding.first_frame) : Json()},
         {"last_frame", frames > 0 ? Json(finding.first_frame + frames - 1) : Json()},
         {"text", finding.text},
         {"remedy", pipeline::remedy_for(finding.kind)}});
  }
  all.update(figures);
  return all;
}

void reporting_refusal(const std::filesystem::path& path, const std::function<void()>& work) {
  try {
    work();
  } catch (const pipeline::Refusal& refusal) {
    const std::array findings{pipeline::doubt(refusal.kind, "", refusal.cause())};
    write_report(
        path, refusal.path().filename().string() + " is refused",
        with_verdict({{"verdict", "refused"}, {"take", refusal.path().string()}}, findings));
    throw;
  }
}

}  // namespace sinew::report
