#pragma once

#include <vector>

#include "pipeline/export/export_clip.hpp"
#include "report/report.hpp"

namespace sinew::report {

// The report of `sinew retarget`, an actor at a time.
class RetargetReport {
 public:
  void add(const pipeline::ActorResult& actor);
  // It goes on with the same actor.
  void add(const pipeline::WrittenClip& clip);

  void write(const std::filesystem::path& path, const std::filesystem::path& motion,
             std::span<const pipeline::Finding> findings) const;

 private:
  Json actors_ = Json::array();
  std::vector<ReportSection> sections_;
};

}  // namespace sinew::report
