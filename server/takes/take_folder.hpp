#pragma once

#include <filesystem>
#include <string>

namespace sinew {

// The file of the take of that name. Throws std::invalid_argument for a name that could lead out of
// the folder, or that another system could not store.
std::filesystem::path take_path(const std::filesystem::path& folder, const std::string& name);

// The same for one that must be there: any other is an HttpError of 404.
std::filesystem::path existing_take(const std::filesystem::path& folder, const std::string& name);

// Makes the folder if need be. Throws FileError if takes cannot be written to it.
void prepare_take_folder(const std::filesystem::path& folder);

// Makes an empty file. False if there is one already; any other failure is a FileError.
bool claim_file(const std::filesystem::path& path);

// Never replaces another take.
void rename_take(const std::filesystem::path& folder, const std::string& from,
                 const std::string& to);

}  // namespace sinew
