#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "pipeline/edit/library.hpp"
#include "sinew/v1/document.pb.h"

namespace sinew::server {

// A character's profile as an editor sees and changes it, by the text of its bone file.

// By their paths.
using BoneTexts = std::map<std::filesystem::path, std::string>;

// Of a file that is not there yet.
inline constexpr const char* kEmptyBoneFile = "version = 1\n";

// Throws FileError.
pipeline::edits::DraftProfiles profiles_in(const BoneTexts& texts);

void describe_profile(const std::string& text, v1::Document& document);

// Throws std::invalid_argument.
std::string with_profile_value(const std::string& text, const v1::SetValue& asked);

}  // namespace sinew::server
