#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "pipeline/offline/verdict/findings.hpp"
#include "report/report.hpp"

namespace sinew::report {

// The verdict and its findings, and then the figures.
Json with_verdict(const Json& figures, std::span<const pipeline::Finding> findings);

// Does the work. If that refuses its take, the report says why before the refusal is passed on.
void reporting_refusal(const std::filesystem::path& path, const std::function<void()>& work);

}  // namespace sinew::report
