#include <fmt/format.h>
#include <openssl/evp.h>

#include <fstream>

#include "cli/commands.hpp"
#include "cli/folder.hpp"
#include "cli/job_outputs.hpp"
#include "cli/retarget.hpp"
#include "cli/take_options.hpp"
#include "formats/batch_file.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"

namespace sinew::cli {
namespace {

constexpr std::uintmax_t kLargestLedger = 256U << 20U;

struct BatchCall {
  std::filesystem::path file;
  std::filesystem::path report;
  bool force = false;
};

std::string digest_of(std::istream&& bytes) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  std::string piece(1U << 16U, '\0');
  while (bytes.read(piece.data(), piece.size()).gcount() > 0)
    EVP_DigestUpdate(hash.get(), piece.data(), bytes.gcount());
  std::array<unsigned char, 32> digest{};
  EVP_DigestFinal(hash.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// What each clip was last made from, kept beside the batch file.
class Ledger {
 public:
  explicit Ledger(std::filesystem::path batch) : path_(batch.replace_extension(".done.json")) {
    plan_output(path_, {.updates = path_});
    // One that cannot be read only costs the time to make everything again.
    if (std::error_code absent; file_size(path_, absent) > 0 && !absent)
      book_ = Json::parse(read_file(path_, kLargestLedger), nullptr, false);
    if (!book_.is_object() || book_["version"] != 1 || !book_["clips"].is_object())
      book_ = {{"version", 1}, {"clips", Json::object()}};
  }

  // Taken before the work, so that an input that changes meanwhile is seen to have.
  std::string recipe_of(const BatchClip& clip) {
    std::string recipe = fmt::format("{}\n{}\n", SINEW_VERSION, fmt::join(clip.arguments, "\n"));
    for (const std::filesystem::path& input : clip.inputs) recipe += file_digest(input);
    return digest_of(std::istringstream(recipe));
  }

  // Its row, if it was made from the same and its files are still there.
  Json recall(const BatchClip& clip, const std::string& recipe) {
    const Json entry = book_["clips"].value(clip.output.string(), Json());
    if (!entry.is_object() || entry.value("recipe", Json()) != recipe) return {};
    const Json side_files = entry.value("side_files", Json::object());
    for (const auto& [path, digest] : side_files.items()) {
      if (digest != file_digest(path)) return {};
    }
    Json row = entry.at("row");
    for (const Json& output : row["outputs"]) {
      if (!std::filesystem::exists(output.get<std::string>())) return {};
    }
    row["status"] = "unchanged";
    return row;
  }

  // Takes the side files out of the row.
  void note(const BatchClip& clip, const std::string& recipe, Json& row) {
    Json side_files = Json::object();
    for (const Json& path : row.value("side_files", Json::array()))
      side_files[path.get<std::string>()] = file_digest(path.get<std::string>());
    row.erase("side_files");
    book_["clips"][clip.output.string()] = {
        {"recipe", row.contains("error") ? "" : recipe}, {"side_files", side_files}, {"row", row}};
    // Often enough that little is lost to an interruption, and seldom enough to stay linear.
    if (++unsaved_ > book_["clips"].size() / 50) save();
  }

  void save() {
    if (std::exchange(unsaved_, 0) > 0) write_file(path_, json_text(book_));
  }

 private:
  const std::string& file_digest(const std::filesystem::path& path) {
    std::string& digest = digests_[path];
    if (digest.empty()) digest = digest_of(std::ifstream(path, std::ios::binary));
    return digest;
  }

  std::filesystem::path path_;
  Json book_;
  std::size_t unsaved_ = 0;
  std::map<std::filesystem::path, std::string> digests_;
};

Findings make_clip(const BatchClip& clip, bool lists_outputs) {
  take_noted_inputs();
  Findings findings = retarget_by(clip.arguments, lists_outputs);
  for (const std::filesystem::path& path : take_noted_inputs()) {
    if (std::ranges::count(clip.inputs, path) == 0) findings.side_files.push_back(path);
  }
  return findings;
}

void run_batch(const BatchCall& call) {
  plan_output(call.report);
  // So that it means the same from whichever folder it is run.
  const std::vector<BatchClip> clips = read_batch(absolute(call.file).lexically_normal());
  Ledger ledger(call.file);
  Json rows = Json::array();
  std::vector<Job> jobs;
  std::vector<std::pair<const BatchClip*, std::string>> recipes;
  std::vector<Job> all;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::pair<std::string, Json>> made;
  for (const BatchClip& clip : clips) {
    std::ranges::copy(clip.inputs, std::back_inserter(inputs));
    Job& job = all.emplace_back(job_for(clip.name, clip.output, true, [&clip](bool lists_outputs) {
      return make_clip(clip, lists_outputs);
    }));
    const std::string recipe = ledger.recipe_of(clip);
    const Json& row =
        made.emplace_back(recipe, call.force ? Json() : ledger.recall(clip, recipe)).second;
    if (row.is_null()) continue;
    const auto outputs = row["outputs"].get<std::vector<std::string>>();
    job.outputs.assign(outputs.begin(), outputs.end());
    job.find_outputs = nullptr;
  }
  plan_jobs(all, inputs);
  for (std::size_t i = 0; i < clips.size(); ++i) {
    if (made[i].second.is_null()) {
      recipes.emplace_back(&clips[i], made[i].first);
      jobs.push_back(all[i]);
    } else {
      rows.push_back(made[i].second);
    }
  }
  run_jobs(jobs, [&](std::size_t job, const Json& row) {
    ledger.note(*recipes[job].first, recipes[job].second, rows.emplace_back(row));
  });
  ledger.save();
  rank_takes(std::move(rows), call.report, "Delivery of " + call.file.filename().string());
}

}  // namespace

void add_batch(CLI::App& app) {
  const auto call = std::make_shared<BatchCall>();
  CLI::App& command =
      *app.add_subcommand("batch", "Make the clips of a delivery that have changed");
  command.add_option("batch", call->file, "A TOML list of takes, ranges, names and settings")
      ->required();
  command.add_flag("--force", call->force, "Make all of them again");
  add_report_option(command, call->report);
  command.callback([call] { run_batch(*call); });
}

}  // namespace sinew::cli
