#include "pipeline/batch/ledger.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <fstream>
#include <sstream>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"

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

}  // namespace

Ledger::Ledger(const std::filesystem::path& batch)
    : path_(absolute(batch).lexically_normal().replace_extension(".done.json")) {
  formats::plan_output(path_, {.updates = path_});
  // One that cannot be read only costs the time to make everything again.
  if (std::error_code absent; file_size(path_, absent) > 0 && !absent)
    book_ = Json::parse(formats::read_file(path_, kLargestLedger), nullptr, false);
  if (!book_.is_object() || book_["version"] != 1 || !book_["clips"].is_object())
    book_ = {{"version", 1}, {"clips", Json::object()}};
  if (!book_["made"].is_object()) book_["made"] = Json::object();
}

std::string Ledger::digest(const BatchClip& clip, const std::string& version) {
  std::string all = version + "\n" + clip.settings;
  for (const std::filesystem::path& input : clip.inputs) all += file_digest(input);
  return digest_of(std::istringstream(all));
}

std::optional<JobResult> Ledger::recall(const BatchClip& clip, const std::string& digest) {
  const Json entry = book_["clips"].value(clip.written.output.string(), Json());
  if (!entry.is_object() || entry.value("recipe", Json()) != digest) return {};
  const Json side_files = entry.value("side_files", Json::object());
  for (const auto& [path, before] : side_files.items()) {
    if (before != file_digest(path)) return {};
  }
  JobResult result = result_of(entry.at("row"));
  if (!std::ranges::all_of(result.outputs, formats::is_there)) return {};
  result.status = JobResult::Status::kUnchanged;
  return result;
}

void Ledger::note(const BatchClip& clip, const std::string& digest, const JobResult& result) {
  Json side_files = Json::object();
  for (const std::string& path : result.side_files) side_files[path] = file_digest(path);
  book_["clips"][clip.written.output.string()] = {{"recipe", result.failed() ? "" : digest},
                                                  {"side_files", side_files},
                                                  {"row", row_of(result)}};
  for (const std::string& output : result.outputs)
    book_["made"][own_name(output)] = digest_of(std::ifstream(output, std::ios::binary));
  // Often enough that little is lost to an interruption, and seldom enough to stay linear.
  if (++unsaved_ > book_["clips"].size() / 50) save();
}

std::vector<Ledger::Leftover> Ledger::leftovers(std::span<const BatchClip> clips) {
  std::set<std::string> in_use;
  for (const BatchClip& clip : clips) {
    const Json entry = book_["clips"].value(clip.written.output.string(), Json::object());
    for (const std::filesystem::path& input : clip.inputs) in_use.insert(own_name(input));
    const Json side_files = entry.value("side_files", Json::object());
    for (const auto& [path, digest] : side_files.items()) in_use.insert(own_name(path));
    for (const std::string& output : result_of(entry.at("row")).outputs)
      in_use.insert(own_name(output));
  }
  std::vector<Leftover> found;
  for (const auto& [name, digest] : book_["made"].items()) {
    const std::filesystem::path path =
        (formats::real_path(path_.parent_path()) / name).lexically_normal();
    if (!in_use.contains(name) && formats::is_there(path))
      found.push_back({path, digest != digest_of(std::ifstream(path, std::ios::binary))});
  }
  return found;
}

void Ledger::save() {
  if (std::exchange(unsaved_, 0) > 0)
    formats::write_file(path_, book_.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

const std::string& Ledger::file_digest(const std::filesystem::path& path) {
  std::string& digest = digests_[path];
  if (digest.empty()) digest = digest_of(std::ifstream(path, std::ios::binary));
  return digest;
}

std::string Ledger::own_name(const std::filesystem::path& path) const {
  return formats::real_path(path).lexically_relative(formats::real_path(path_.parent_path()));
}

}  // namespace sinew::pipeline
