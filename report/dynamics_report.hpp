#pragma once

#include "report/take_figures.hpp"
#include "dynamics/analysis.hpp"

namespace sinew {

class DynamicsReport {
 public:
  void add(const Performance& performance, const DynamicsAnalysis& analysis,
           const std::filesystem::path& output);
  void write(const std::filesystem::path& path, const Take& take, const PlateRecord& plates) const;

 private:
  Json actors_ = Json::array();
  std::vector<ReportSection> sections_;
};

}  // namespace sinew
