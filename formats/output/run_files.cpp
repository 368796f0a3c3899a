#include "formats/output/run_files.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <variant>

#include "formats/file.hpp"
#include "platform/files.hpp"

namespace sinew::formats {
namespace {

// A file that is there is known by its device and inode, and any other by its path.
using FileIdentity = std::variant<platform::FileId, std::filesystem::path>;

FileIdentity identity_of(const std::filesystem::path& path) {
  if (const auto id = platform::file_id(path)) return *id;
  return real_path(path);
}

struct RunFiles {
  struct Output {
    std::filesystem::path path;
    std::string source;
  };

  std::mutex mutex;
  bool planned = false;
  std::set<FileIdentity> inputs;
  std::set<std::filesystem::path> noted;
  std::map<FileIdentity, Output> outputs;
  // The real paths of the inputs that may be replaced.
  std::set<std::filesystem::path> updated;
};

RunFiles& run_files() {
  static RunFiles files;
  return files;
}

[[noreturn]] void refuse_input(const std::filesystem::path& output,
                               const std::string& source = {}) {
  throw FileError(output,
                  (source.empty() ? "it is the input too"
                                  : "it is one of the takes or other inputs, and the result of " +
                                        source + " would replace it") +
                      "; write to another name");
}

void add_input(RunFiles& files, const std::filesystem::path& path) {
  if (files.updated.contains(real_path(path))) return;
  const FileIdentity identity = identity_of(path);
  files.inputs.insert(identity);
  const auto output = files.outputs.find(identity);
  if (output != files.outputs.end()) refuse_input(output->second.path, output->second.source);
}

void check_kind(const std::filesystem::path& path) {
  std::error_code absent;
  const std::filesystem::file_status found = status(path, absent);
  if (!exists(found)) return;
  if (is_directory(found)) throw FileError(path, "cannot be written: it is a folder");
  if (!is_regular_file(found)) throw FileError(path, "cannot be written: it is no plain file");
  // An empty one only holds the name for a take that is being recovered.
  if (extension_of(real_path(path)) == ".sinew" && file_size(path, absent) > 0)
    throw FileError(path, "it is a recorded take; write to another name");
}

void check_folder_of(const std::filesystem::path& path) {
  const std::error_code error = platform::check_writable_folder(real_path(path).parent_path());
  if (!error) return;
  const bool is_missing = error == std::errc::no_such_file_or_directory;
  throw FileError(
      path, "cannot be written: " + (is_missing ? "there is no such folder" : error.message()));
}

}  // namespace

void plan_output(const std::filesystem::path& path, const OutputPlan& plan) {
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  files.planned = true;
  if (path.empty()) return;
  check_kind(path);
  if (!plan.makes_folder) check_folder_of(path);
  const FileIdentity identity = identity_of(path);
  if (!plan.updates.empty() && identity_of(plan.updates) == identity) {
    files.updated.insert({real_path(path), real_path(plan.updates)});
    files.inputs.erase(identity);
  }
  if (files.inputs.contains(identity)) refuse_input(path, plan.source);
  const auto [other, is_new] = files.outputs.try_emplace(identity, path, plan.source);
  if (is_new) return;
  const std::string& first = other->second.source;
  throw FileError(path, (first.empty() || plan.source.empty()
                             ? "two outputs"
                             : "the results of " + first + " and " + plan.source) +
                            " would both be written to it; give one another name");
}

void unplan_output(const std::filesystem::path& path) {
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  files.outputs.erase(identity_of(path));
}

void plan_input(const std::filesystem::path& path) {
  if (path.empty()) return;
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  add_input(files, path);
}

void note_input(const std::filesystem::path& path) {
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  if (!files.planned) return;
  add_input(files, path);
  files.noted.insert(path);
}

void note_update(const std::filesystem::path& path) {
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  if (files.planned) files.updated.insert(real_path(path));
}

std::set<std::filesystem::path> take_noted_inputs() {
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  return std::exchange(files.noted, {});
}

void end_run() {
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  files.planned = false;
  files.inputs.clear();
  files.noted.clear();
  files.outputs.clear();
  files.updated.clear();
}

void check_replaceable(const std::filesystem::path& path) {
  check_kind(path);
  RunFiles& files = run_files();
  const std::scoped_lock lock(files.mutex);
  if (files.inputs.contains(identity_of(path))) refuse_input(path);
}

std::filesystem::path real_path(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path whole = absolute(path, error);
  const std::filesystem::path real = weakly_canonical(whole, error);
  return error ? whole.lexically_normal() : real;
}

}  // namespace sinew::formats
