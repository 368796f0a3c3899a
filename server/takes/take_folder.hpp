#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sinew::server {

// The file of the take of that name. Throws std::invalid_argument for a name that could lead out of
// the folder, or that another system could not store.
std::filesystem::path take_path(const std::filesystem::path& folder, const std::string& name);

// The names of its takes of other kinds, such as C3D and BVH. Each is played from a take file that
// is made of it.
std::vector<std::string> other_takes_in(const std::filesystem::path& folder);
bool is_other_take(const std::filesystem::path& folder, const std::string& name);
// That file, which need not be there yet: in the hidden folder .sinew-solved, or among the user's
// state if the folder is read-only. For a recorded take, take_path().
std::filesystem::path take_file_named(const std::filesystem::path& folder, const std::string& name);

// The same for one that must be there: any other is an HttpError of 404.
std::filesystem::path existing_take(const std::filesystem::path& folder, const std::string& name);

// Any text, made fit to be one.
std::string as_take_name(const std::string& text);
// The name with the suffix, shortened so that it can still be given a number.
std::string suffixed_take_name(const std::string& name, std::string_view suffix);

// The name itself for 1, then NAME_2 and so on.
std::string numbered_take_name(const std::string& name, int number);

// Whether there is such a take, or a journal, corrections or media that would be applied to a new
// one.
bool is_take_name_used(const std::filesystem::path& folder, const std::string& name);

// Makes the folder if need be. Throws FileError if takes cannot be written to it.
void prepare_take_folder(const std::filesystem::path& folder);

// Undoes the commits that a kill or a power cut left half done, so that each take is one file.
void settle_journals(const std::filesystem::path& folder);

// Makes an empty file, with the first number that is free. Throws FileError.
std::filesystem::path claim_take(const std::filesystem::path& folder, const std::string& name,
                                 std::filesystem::perms permissions);

// With its corrections and its media. It never replaces another take, and once it returns, a power
// cut cannot undo it.
void rename_take(const std::filesystem::path& folder, const std::string& from,
                 const std::string& to);

}  // namespace sinew::server
