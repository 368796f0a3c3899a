#pragma once

#include <filesystem>

#include "pipeline/export/export_clip.hpp"
#include "sinew/v1/uploads.pb.h"

namespace sinew::server {

// A viewer's wishes as the settings of an export, and as the rate of its recipe. Throws
// std::invalid_argument.
pipeline::ClipExport export_of(const v1::Delivery& delivery, const std::filesystem::path& output,
                               pipeline::Recipe& recipe);

}  // namespace sinew::server
