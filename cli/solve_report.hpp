#pragma once

#include "cli/take_options.hpp"
#include "pipeline/quality.hpp"
#include "pipeline/solve_take.hpp"

namespace sinew::cli {

// Measures a solve, and warns of what a person should look at.
Quality review_solve(const Performance& performance, const SolvedTake& solved, Findings& findings);

// Gathers the report of `sinew solve`, an actor at a time.
class SolveReport {
 public:
  void add(const Performance& performance, const SolvedTake& solved, const Quality& quality,
           const std::filesystem::path& output);
  void add(const PropPerformance& prop, const MarkerTake& take,
           const std::filesystem::path& output);
  void write(const TakeCall& call, const Take& take, bool live) const;

 private:
  Json actors_ = Json::array();
  Json props_ = Json::array();
  Json markers_ = Json::array();
  std::vector<ReportSection> sections_;
  std::vector<float> residuals_;
  double us_per_frame_ = 0;
};

}  // namespace sinew::cli
