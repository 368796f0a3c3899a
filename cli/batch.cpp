#include <fmt/format.h>
#include <openssl/evp.h>

#include <fstream>

#include "cli/commands.hpp"
#include "cli/retarget.hpp"
#include "cli/take_options.hpp"
#include "formats/batch_file.hpp"
#include "formats/file.hpp"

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
    // One that cannot be read only costs the time to make everything again.
    if (std::error_code absent; file_size(path_, absent) > 0 && !absent)
      book_ = Json::parse(read_file(path_, kLargestLedger), nullptr, false);
    if (!book_.is_object() || book_["version"] != 1 || !book_["clips"].is_object())
      book_ = {{"version", 1}, {"clips", Json::object()}};
  }

  // Taken before the work, so that an input that changes meanwhile is seen to have.
  std::string recipe_of(const BatchClip& clip) {
    std::string recipe = fmt::format("{}\n{}\n", SINEW_VERSION, fmt::join(clip.arguments, "\n"));
    for (const std::filesystem::path& input : clip.inputs) {
      std::string& digest = digests_[input];
      if (digest.empty()) digest = digest_of(std::ifstream(input, std::ios::binary));
      recipe += digest;
    }
    return digest_of(std::istringstream(recipe));
  }

  // Its row, if it was made from the same and its files are still there.
  Json recall(const BatchClip& clip, const std::string& recipe) const {
    const Json entry = book_["clips"].value(clip.output.string(), Json());
    if (!entry.is_object() || entry.value("recipe", Json()) != recipe) return {};
    Json row = entry.at("row");
    for (const Json& output : row["outputs"]) {
      if (!std::filesystem::exists(output.get<std::string>())) return {};
    }
    row["status"] = "unchanged";
    return row;
  }

  void note(const BatchClip& clip, const std::string& recipe, const Json& row) {
    book_["clips"][clip.output.string()] = {{"recipe", row.contains("error") ? "" : recipe},
                                            {"row", row}};
    // Often enough that little is lost to an interruption, and seldom enough to stay linear.
    if (++unsaved_ > book_["clips"].size() / 50) save();
  }

  void save() {
    if (std::exchange(unsaved_, 0) > 0) write_file(path_, json_text(book_));
  }

 private:
  std::filesystem::path path_;
  Json book_;
  std::size_t unsaved_ = 0;
  std::map<std::filesystem::path, std::string> digests_;
};

void run_batch(const BatchCall& call) {
  check_folder(call.report);
  // So that it means the same from whichever folder it is run.
  const std::vector<BatchClip> clips = read_batch(absolute(call.file).lexically_normal());
  Ledger ledger(call.file);
  Json rows = Json::array();
  std::vector<Job> jobs;
  std::vector<std::pair<const BatchClip*, std::string>> recipes;
  for (const BatchClip& clip : clips) {
    const std::string recipe = ledger.recipe_of(clip);
    if (Json row = ledger.recall(clip, recipe); !call.force && !row.is_null()) {
      rows.push_back(std::move(row));
      continue;
    }
    recipes.emplace_back(&clip, recipe);
    jobs.push_back({clip.name, [&clip] {
                      make_folder_for(clip.output);
                      return retarget_by(clip.arguments);
                    }});
  }
  run_jobs(jobs, [&](std::size_t job, const Json& row) {
    rows.push_back(row);
    ledger.note(*recipes[job].first, recipes[job].second, row);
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
