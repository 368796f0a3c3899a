#pragma once

#include "cli/take_options.hpp"
#include "dynamics/analysis.hpp"

namespace sinew::cli {

class DynamicsReport {
 public:
  void add(const Performance& performance, const DynamicsAnalysis& analysis,
           const std::filesystem::path& output);
  void write(const TakeCall& call, const Take& take, const PlateRecord& plates) const;

 private:
  Json actors_ = Json::array();
  std::vector<ReportSection> sections_;
};

}  // namespace sinew::cli
