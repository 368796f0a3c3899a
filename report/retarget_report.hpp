#pragma once

#include <vector>

#include "report/report.hpp"
#include "pipeline/batch/export_clip.hpp"

namespace sinew {

// The report of `sinew retarget`, an actor at a time.
class RetargetReport {
 public:
  void add(const ActorResult& actor);
  // It goes on with the same actor.
  void add(const WrittenClip& clip);

  void write(const std::filesystem::path& path, const std::filesystem::path& motion) const;

 private:
  Json actors_ = Json::array();
  std::vector<ReportSection> sections_;
};

}  // namespace sinew
