#pragma once

#include "dynamics/analysis.hpp"
#include "report/take_figures.hpp"

namespace sinew::report {

class DynamicsReport {
 public:
  void add(const pipeline::Performance& performance, const dynamics::DynamicsAnalysis& analysis,
           const std::filesystem::path& output);
  void write(const std::filesystem::path& path, const pipeline::Take& take,
             const dynamics::PlateRecord& plates) const;

 private:
  Json actors_ = Json::array();
  std::vector<ReportSection> sections_;
};

}  // namespace sinew::report
