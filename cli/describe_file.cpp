#include "cli/describe_file.hpp"

#include "formats/file.hpp"

namespace sinew::cli {
namespace {

Json describe_timing(const std::string& format, double rate, std::size_t frames) {
  return {{"format", format},
          {"rate", rate},
          {"frames", frames},
          {"duration_s", static_cast<double>(frames) / rate}};
}

}  // namespace

void require_known_format(const std::filesystem::path& path) {
  if (!is_marker_file(path) && extension_of(path) != ".bvh") {
    throw FileError(path, "unknown format: the name must end in .c3d, .trc or .bvh");
  }
}

Json describe(const MarkerFile& file) {
  const MarkerTake& take = file.take;
  const auto missing = static_cast<double>(take.samples.size() - count_seen(take.samples));
  Json json = describe_timing(file.format, take.rate, take.frame_count);
  json["first_frame"] = take.first_frame;
  json["unit"] = file.unit;
  json["unit_stated"] = file.unit_stated;
  json["missing_share"] = missing / std::max(1.0, static_cast<double>(take.samples.size()));
  json["analog_channels"] = file.analog_channels;
  json["event_count"] = file.events;
  json["markers"] = take.names;
  json["model_outputs"] = file.model_outputs;
  return json;
}

Json describe(const Motion& motion) {
  Json json = describe_timing("bvh", motion.rate, motion.frames.size());
  json["markers"] = Json::array();
  for (const Joint& joint : motion.skeleton.joints) json["joints"].push_back(joint.name);
  return json;
}

}  // namespace sinew::cli
