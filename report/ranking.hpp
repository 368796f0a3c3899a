#pragma once

#include "pipeline/batch/jobs.hpp"

namespace sinew::report {

// Puts those first that are most in need of a look.
void rank_takes(std::vector<pipeline::JobResult>& results);

// A line for each, under a line of titles.
std::string ranking_text(std::span<const pipeline::JobResult> results);

// `more` are further keys of the report.
void write_ranking(const std::filesystem::path& path, const std::string& title,
                   std::span<const pipeline::JobResult> results,
                   const nlohmann::ordered_json& more);

}  // namespace sinew::report
