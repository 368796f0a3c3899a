#pragma once

#include <vector>

#include "cli/report.hpp"
#include "pipeline/retarget_take.hpp"

namespace sinew::cli {

// The report of `sinew retarget`, an actor at a time.
class RetargetReport {
 public:
  void add_source(const std::string& actor, const SourceMotion& source);
  // These two go on with the same actor.
  void add_result(const CharacterFile& file, const RetargetedTake& result);
  void add_output(const std::filesystem::path& output, const std::optional<KeySummary>& keys);

  void write(const std::filesystem::path& path, const std::filesystem::path& motion) const;

 private:
  Json actors_ = Json::array();
  std::vector<ReportSection> sections_;
};

}  // namespace sinew::cli
