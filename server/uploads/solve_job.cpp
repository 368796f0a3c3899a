#include "server/uploads/solve_job.hpp"

#include <spdlog/sinks/ringbuffer_sink.h>
#include <spdlog/spdlog.h>

#include "formats/actor_file.hpp"
#include "formats/character/look.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/take/take_file.hpp"
#include "formats/text/words.hpp"
#include "pipeline/load_character.hpp"
#include "platform/text.hpp"
#include "platform/this_process.hpp"
#include "proto/messages.hpp"
#include "server/baked_clip.hpp"
#include "server/uploads/delivery.hpp"

namespace sinew::server {
namespace {

constexpr int kMostUploadFindings = 200;
constexpr std::size_t kFramesInACommit = 2000;

void write_solved_take(const SolveJob& job, const BakedClip& clip, const pipeline::Take& take) {
  formats::write_file(job.solved, "");
  formats::TakeFile file(job.solved, {.rate = clip.scene.rate,
                                      .started_unix_s = job.started_unix_s,
                                      .source = job.take.filename().string(),
                                      .timecode = clip.frame(0).timecode});
  v1::Update update;
  proto::parse_bytes(proto::encode(clip.scene, true), update);
  formats::TakeRows rows{.casts = {{0, update.scene().SerializeAsString()}}};
  for (const pipeline::Performance& performance : take.performances) {
    const Actor& actor = performance.actor;
    if (!actor.markers.empty())
      rows.casts[0].documents.push_back({"actor", actor.name, formats::actor_text(actor)});
  }
  for (std::size_t f = 0; f < clip.frames; ++f) {
    proto::parse_bytes(proto::encode(clip.frame(f)), update);
    rows.frames.push_back({static_cast<std::int64_t>(f), update.frame().SerializeAsString()});
    rows.finishes = f + 1 == clip.frames;
    if (rows.finishes || rows.frames.size() == kFramesInACommit)
      file.append(std::exchange(rows, {}));
  }
}

class JobRun {
 public:
  JobRun(const SolveJob& job, const std::function<void(const v1::Upload&)>& tell)
      : job_(job), tell_(tell) {
    warnings_->set_level(spdlog::level::warn);
    spdlog::default_logger()->sinks() = {warnings_};
  }

  v1::Upload run() {
    try {
      solve();
      outcome_.set_state("done");
    } catch (const pipeline::Refusal& refusal) {
      fail(refusal.what());
      outcome_.set_verdict("refused");
      add_finding(pipeline::doubt(refusal.kind, "", refusal.cause()), 0);
    } catch (const std::bad_alloc&) {
      fail("it needs more memory than this server gives one take; use the `sinew` command");
    } catch (const std::exception& error) {
      fail(error.what());
    }
    return outcome_;
  }

 private:
  // Without the server's folders.
  std::string shown(std::string text) const {
    for (const std::filesystem::path& path :
         {job_.take, std::filesystem::path(job_.character), job_.solved, job_.results / ""}) {
      const std::string folder = path.parent_path().string() + "/";
      for (auto at = text.find(folder); folder.size() > 1 && at != std::string::npos;
           at = text.find(folder))
        text.erase(at, folder.size());
    }
    return formats::on_one_line(platform::as_utf8(text));
  }

  void fail(const std::string& cause) {
    outcome_.set_state("failed");
    outcome_.set_error(shown(cause));
  }

  void report(const char* task, double share) const {
    v1::Upload news;
    news.set_state("working");
    news.set_task(task);
    news.set_share(share);
    tell_(news);
  }

  void add_finding(const pipeline::Finding& finding, std::int64_t first_frame) {
    if (outcome_.findings_size() == kMostUploadFindings) return;
    v1::UploadFinding& added = *outcome_.add_findings();
    added.set_kind(name_of(finding.kind));
    added.set_doubtful(finding.doubts);
    const std::string& whose = finding.markers.size() == 1 ? finding.markers[0] : finding.actor;
    added.set_text(shown(whose.empty() ? finding.text : whose + ": " + finding.text));
    added.set_remedy(remedy_for(finding.kind));
    if (finding.frame_count > 0) added.set_frame(finding.first_frame - first_frame);
  }

  void judge(const pipeline::RecipeResult& result) {
    outcome_.set_verdict(pipeline::verdict_on(result.findings));
    for (const spdlog::details::log_msg_buffer& warning : warnings_->last_raw()) {
      v1::UploadFinding& added = *outcome_.add_findings();
      added.set_kind("warning");
      added.set_text(shown({warning.payload.begin(), warning.payload.end()}));
    }
    std::vector<pipeline::Finding> findings = result.findings;
    std::ranges::stable_partition(findings, &pipeline::Finding::doubts);
    for (const pipeline::Finding& finding : findings)
      add_finding(finding, result.actors[0].retargeted.motion.start.frame);
    std::stable_partition(outcome_.mutable_findings()->begin(), outcome_.mutable_findings()->end(),
                          [](const v1::UploadFinding& one) { return one.doubtful(); });
  }

  std::filesystem::path result_path(const char* extension) const {
    return job_.results / (job_.take.stem().string() + extension);
  }

  // Where several actors can share a file, they do.
  void write_results(pipeline::Recipe recipe, const pipeline::RecipeResult& solved,
                     pipeline::RecipeHooks hooks) {
    v1::Delivery delivery;
    proto::parse_json(job_.delivery, delivery, proto::UnknownFields::kRefused);
    if (!pipeline::is_motion_file(recipe.take)) hooks.solved = &solved;
    std::optional<pipeline::RecipeResult> retargeted;
    const auto once = [&](const pipeline::Recipe& own, const pipeline::RecipeHooks& heard) {
      if (!retargeted) retargeted = run_recipe(own, hooks);
      heard.on_subjects(retargeted->take);
      return *retargeted;
    };
    constexpr std::array kFormats{".fbx", ".glb", ".bvh"};
    for (std::size_t i = 0; i < kFormats.size(); ++i) {
      pipeline::ClipExport settings = export_of(delivery, result_path(kFormats.at(i)), recipe);
      settings.together = solved.actors.size() > 1 && pipeline::holds_cast(settings.output);
      settings.mesh = settings.mesh || i > 0;
      settings.curves = settings.curves && pipeline::holds_root(settings.output);
      settings.events = settings.events && i == 0;
      report("writing", static_cast<double>(i) / kFormats.size());
      for (const std::string& path :
           pipeline::export_clips(recipe, settings, {.run = once}).outputs)
        outcome_.add_files(platform::as_utf8(std::filesystem::path(path).filename().string()));
      formats::end_run();
    }
  }

  void solve() {
    report("reading", 0);
    const pipeline::Recipe recipe{.take = job_.take,
                                  .last_step = pipeline::Step::kRetarget,
                                  .clean = pipeline::WhenToClean::kAlways,
                                  .characters = {{"", job_.character}}};
    pipeline::RecipeHooks hooks{.progress = std::bind_front(&JobRun::report, this),
                                .keeps_steps = true};
    if (!job_.results.empty()) {
      hooks.on_cleaned = [&](const formats::MarkerFile& file) {
        formats::write_marker_file(result_path(".c3d"), file);
      };
    }
    const auto result = std::make_shared<const pipeline::RecipeResult>(run_recipe(recipe, hooks));
    judge(*result);
    const std::shared_ptr<const formats::CharacterFile>& worn = result->actors[0].character;
    write_solved_take(job_, baked_clip_of(result, {worn, &worn->character}, job_.character_route),
                      result->take);
    if (!job_.character_glb.empty()) {
      formats::write_file(job_.character_glb, formats::character_as_glb(*worn));
      formats::write_file(job_.character_glb.string() + ".look",
                          formats::look_of(formats::with_morph_targets(*worn)));
    }
    if (job_.results.empty()) return;
    hooks.character = [&](const std::string& /*name*/) { return worn; };
    write_results(recipe, *result, hooks);
    if (!pipeline::is_motion_file(job_.take))
      outcome_.add_files(platform::as_utf8(result_path(".c3d").filename().string()));
  }

  const SolveJob& job_;
  const std::function<void(const v1::Upload&)>& tell_;
  std::shared_ptr<spdlog::sinks::ringbuffer_sink_mt> warnings_ =
      std::make_shared<spdlog::sinks::ringbuffer_sink_mt>(20);
  v1::Upload outcome_;
};

}  // namespace

std::vector<std::string> command_for(const SolveJob& job) {
  std::vector<std::string> words{platform::install_prefix() / "libexec/sinew", "solve-job"};
  for (const auto& [option, value] : std::initializer_list<std::pair<const char*, std::string>>{
           {"take", job.take},
           {"character", job.character},
           {"route", job.character_route},
           {"solved", job.solved},
           {"started", fmt::format("{}", job.started_unix_s)},
           {"results", job.results},
           {"delivery", job.delivery},
           {"glb", job.character_glb}}) {
    if (!value.empty()) words.push_back(fmt::format("--{}={}", option, value));
  }
  return words;
}

void run_solve_job(const SolveJob& job, const std::function<void(const v1::Upload&)>& tell) {
  platform::limit_this_process(kSolveJobMemoryBytes, kSolveJobFileBytes, kSolveJobSeconds);
  tell(JobRun(job, tell).run());
}

}  // namespace sinew::server
