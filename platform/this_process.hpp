#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sinew::platform {

// The folder above the running program's, which has bin, libexec and share.
std::filesystem::path install_prefix();

// Goes on as another program, with the same streams. Throws std::system_error if it cannot.
[[noreturn]] void replace_program(const std::filesystem::path& program, char** arguments);

// Runs a program with its arguments, on this one's streams. True if it succeeds.
bool run_to_end(const std::vector<std::string>& words);

// The CPU time that this thread has used, which other load on the machine does not add to. It
// includes what other threads did for this one, as told by the second.
double cpu_seconds();
void add_cpu_seconds(double of_helper);
double resident_bytes();

// For this thread, and those that it starts later.
void lower_priority(int steps = 5);
// From now on this process has the lowest priority, and is ended if it needs more than this.
// Allocations past the memory fail.
void limit_this_process(std::size_t memory_bytes, std::size_t file_bytes, unsigned seconds);

// Raises the limit of open files and sockets, as far as the system allows.
void allow_descriptors(std::size_t count);

// The machine's name, and this process's number on it.
std::string host_name();
long process_id();

bool has_display();
bool stderr_is_terminal();
bool stdin_has_ended();
// Whether standard output is a pipe or a socket with bytes that its reader has yet to take.
bool has_unread_output();

}  // namespace sinew::platform
