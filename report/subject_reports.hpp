#pragma once

#include "report/take_figures.hpp"

// The reports of `sinew label` and `sinew subject`.
namespace sinew::report {

// Each writes nothing for an empty path. `outputs` has one for each actor.
void write_label_report(const std::filesystem::path& path, const pipeline::Take& take, bool live);
void write_subject_report(const std::filesystem::path& path, const pipeline::Take& take,
                          std::span<const std::filesystem::path> outputs);

}  // namespace sinew::report
