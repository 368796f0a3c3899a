#include "platform/glib/child_process.hpp"

#include <gio/gio.h>

#include <csignal>
#include <stdexcept>

namespace sinew::platform {

struct ChildProcess::Handles {
  std::unique_ptr<GSubprocess, void (*)(gpointer)> process{nullptr, g_object_unref};
  std::unique_ptr<GDataInputStream, void (*)(gpointer)> lines{nullptr, g_object_unref};
};

ChildProcess::ChildProcess(const std::vector<std::string>& words, Streams streams)
    : handles_(std::make_unique<Handles>()) {
  std::vector<const char*> arguments;
  for (const std::string& word : words) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  constexpr auto kPipes =
      static_cast<GSubprocessFlags>(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  GError* error = nullptr;
  handles_->process.reset(g_subprocess_newv(
      arguments.data(), streams == Streams::kPiped ? kPipes : G_SUBPROCESS_FLAGS_NONE, &error));
  const std::unique_ptr<GError, void (*)(GError*)> failure(error, g_error_free);
  if (failure) throw std::runtime_error(failure->message);
  if (streams == Streams::kPiped) {
    handles_->lines.reset(
        g_data_input_stream_new(g_subprocess_get_stdout_pipe(handles_->process.get())));
  }
}

ChildProcess::~ChildProcess() {
  g_subprocess_force_exit(handles_->process.get());
  g_subprocess_wait(handles_->process.get(), nullptr, nullptr);
}

ChildProcess::State ChildProcess::state() const {
  GSubprocess* process = handles_->process.get();
  if (g_subprocess_get_identifier(process) != nullptr) return State::kRunning;
  return g_subprocess_get_successful(process) != 0 ? State::kSucceeded : State::kFailed;
}

std::optional<std::string> ChildProcess::read_line() {
  const std::unique_ptr<char, void (*)(gpointer)> line(
      g_data_input_stream_read_line(handles_->lines.get(), nullptr, nullptr, nullptr), g_free);
  return line ? std::optional<std::string>(line.get()) : std::nullopt;
}

void ChildProcess::kill() { g_subprocess_force_exit(handles_->process.get()); }

int ChildProcess::wait() {
  GSubprocess* process = handles_->process.get();
  g_subprocess_wait(process, nullptr, nullptr);
  return g_subprocess_get_if_signaled(process) != 0 ? g_subprocess_get_term_sig(process) : 0;
}

void ChildProcess::stop() {
  g_subprocess_send_signal(handles_->process.get(), SIGTERM);
  g_subprocess_wait(handles_->process.get(), nullptr, nullptr);
}

}  // namespace sinew::platform
