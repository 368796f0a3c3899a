#include "pipeline/batch/run_batch.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <fstream>
#include <sstream>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/batch/delivery_file.hpp"
#include "pipeline/batch/job_outputs.hpp"

namespace sinew::pipeline {
namespace {

constexpr std::uintmax_t kLargestLedger = 256U << 20U;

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
    formats::plan_output(path_, {.updates = path_});
    // One that cannot be read only costs the time to make everything again.
    if (std::error_code absent; file_size(path_, absent) > 0 && !absent)
      book_ = Json::parse(formats::read_file(path_, kLargestLedger), nullptr, false);
    if (!book_.is_object() || book_["version"] != 1 || !book_["clips"].is_object())
      book_ = {{"version", 1}, {"clips", Json::object()}};
  }

  // Taken before the work, so that an input that changes meanwhile is seen to have.
  std::string digest(const BatchClip& clip, const std::string& version) {
    std::string all = version + "\n" + clip.settings;
    for (const std::filesystem::path& input : clip.inputs) all += file_digest(input);
    return digest_of(std::istringstream(all));
  }

  // Its result, if it was made from the same and its files are still there.
  std::optional<JobResult> recall(const BatchClip& clip, const std::string& digest) {
    const Json entry = book_["clips"].value(clip.written.output.string(), Json());
    if (!entry.is_object() || entry.value("recipe", Json()) != digest) return {};
    const Json side_files = entry.value("side_files", Json::object());
    for (const auto& [path, before] : side_files.items()) {
      if (before != file_digest(path)) return {};
    }
    JobResult result = result_of(entry.at("row"));
    for (const std::string& output : result.outputs) {
      if (!std::filesystem::exists(output)) return {};
    }
    result.status = JobResult::Status::kUnchanged;
    return result;
  }

  void note(const BatchClip& clip, const std::string& digest, const JobResult& result) {
    Json side_files = Json::object();
    for (const std::string& path : result.side_files) side_files[path] = file_digest(path);
    book_["clips"][clip.written.output.string()] = {{"recipe", result.failed() ? "" : digest},
                                                    {"side_files", side_files},
                                                    {"row", row_of(result)}};
    // Often enough that little is lost to an interruption, and seldom enough to stay linear.
    if (++unsaved_ > book_["clips"].size() / 50) save();
  }

  void save() {
    if (std::exchange(unsaved_, 0) > 0)
      formats::write_file(path_, book_.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  }

 private:
  using Json = nlohmann::ordered_json;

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

JobResult make_clip(const BatchClip& clip, bool only_lists) {
  formats::take_noted_inputs();
  JobResult result = export_clips(clip.recipe, clip.written, {.only_lists = only_lists});
  for (const std::filesystem::path& path : formats::take_noted_inputs()) {
    if (std::ranges::count(clip.inputs, path) == 0) result.side_files.push_back(path);
  }
  return result;
}

}  // namespace

std::vector<JobResult> run_batch(const std::filesystem::path& file, bool force,
                                 const std::string& version,
                                 const std::function<void(double)>& progress) {
  // So that it means the same from whichever folder it is run.
  const std::vector<BatchClip> clips = read_batch(absolute(file).lexically_normal());
  Ledger ledger(file);
  std::vector<JobResult> results;
  std::vector<Job> all;
  std::vector<std::filesystem::path> inputs;
  // The clips to make: each one's index, and its digest.
  std::vector<std::pair<std::size_t, std::string>> changed;
  for (const BatchClip& clip : clips) {
    std::ranges::copy(clip.inputs, std::back_inserter(inputs));
    Job& job = all.emplace_back(
        job_for(clip.name, clip.written.output, true, std::bind_front(make_clip, std::cref(clip))));
    const std::string digest = ledger.digest(clip, version);
    if (const auto made = force ? std::nullopt : ledger.recall(clip, digest)) {
      job.outputs.assign(made->outputs.begin(), made->outputs.end());
      job.find_outputs = nullptr;
      results.push_back(*made);
    } else {
      changed.emplace_back(all.size() - 1, digest);
    }
  }
  plan_jobs(all, inputs);
  std::vector<Job> jobs;
  for (const auto& [index, digest] : changed) jobs.push_back(all[index]);
  run_jobs(jobs, [&](std::size_t job, const JobResult& result) {
    log_job(result);
    ledger.note(clips[changed[job].first], changed[job].second, results.emplace_back(result));
    progress(static_cast<double>(results.size()) / clips.size());
  });
  ledger.save();
  return results;
}

}  // namespace sinew::pipeline
