#include "platform/temporary_path.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <ctime>
#include <mutex>

namespace sinew::platform {

// A signal handler may take no lock and free nothing, so slots are reused and never freed.
struct TemporaryPath::Slot {
  std::atomic<bool> used = false;
  std::array<char, PATH_MAX> path{};
  Slot* next = nullptr;
};

namespace {

std::atomic<TemporaryPath::Slot*> first_slot = nullptr;

// As std::filesystem::remove_all, with only the calls that a signal handler may make.
void remove_in_handler(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 2048> entries{};
  for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view child = entry->d_name;
      if (child != "." && child != "..") remove_in_handler(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

void remove_all_and_end(int signal) {
  for (const TemporaryPath::Slot* slot = first_slot; slot != nullptr; slot = slot->next) {
    if (slot->used) remove_in_handler(AT_FDCWD, slot->path.data());
  }
  std::ignore = std::signal(signal, SIG_DFL);
  std::ignore = std::raise(signal);
}

// A program that handles or ignores a signal itself ends in good order.
void handle_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) continue;
    action.sa_handler = remove_all_and_end;
    sigaction(signal, &action, nullptr);
  }
}

TemporaryPath::Slot* take_slot(const std::string& path) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (first_slot == nullptr) handle_fatal_signals();
  TemporaryPath::Slot* slot = first_slot;
  while (slot != nullptr && slot->used) slot = slot->next;
  if (slot == nullptr) first_slot = slot = new TemporaryPath::Slot{.next = first_slot};
  // A path that is too long for this cannot be made either.
  slot->path[path.size() < PATH_MAX ? path.copy(slot->path.data(), path.size()) : 0] = '\0';
  slot->used = true;
  return slot;
}

std::string unique_partial_name() {
  static std::atomic<std::uint64_t> count = 0;
  // A process number alone comes again, as in a container that was killed.
  return fmt::format(".sinew-{}-{:x}-{}.partial", getpid(), std::time(nullptr), ++count);
}

}  // namespace

TemporaryPath::TemporaryPath(const std::filesystem::path& folder)
    : path_(folder / unique_partial_name()), slot_(take_slot(path_.string())) {}

TemporaryPath::~TemporaryPath() {
  std::error_code ignored;
  remove_all(path_, ignored);
  slot_->used = false;
}

}  // namespace sinew::platform
