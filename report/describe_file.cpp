#include "report/describe_file.hpp"

#include "core/humanoid/bone_names.hpp"
#include "formats/file.hpp"
#include "formats/take/take_file.hpp"
#include "proto/messages.hpp"
#include "report/take_figures.hpp"

namespace sinew::report {
namespace {

Json describe_timing(const std::string& format, double rate, std::size_t frames) {
  return {{"format", format},
          {"rate", rate},
          {"frames", frames},
          {"duration_s", frames == 0 ? 0 : static_cast<double>(frames) / rate}};
}

}  // namespace

void require_known_format(const std::filesystem::path& path) {
  if (!formats::is_marker_file(path) && formats::extension_of(path) != ".bvh") {
    throw formats::FileError(
        path,
        "unknown format: the name must end in .c3d, .trc, .csv, .tsv, .sinew or .bvh, or for a "
        "calibration in .toml, .yml, .xml, .qca.txt or .xcp");
  }
}

Json describe(const formats::MarkerFile& file) {
  const MarkerTake& take = file.take;
  const auto missing = static_cast<double>(take.samples.size() - count_seen(take.samples));
  Json json = describe_timing(file.format, take.rate, take.frame_count);
  json.update(start_figures(take.start));
  json["unit"] = file.unit;
  json["unit_stated"] = file.unit_stated;
  json["missing_share"] = missing / std::max(1.0, static_cast<double>(take.samples.size()));
  json["analog_channels"] = file.analog_channels;
  json["event_count"] = file.events;
  json["markers"] = take.names;
  json["model_outputs"] = file.model_outputs;
  return json;
}

Json describe_take(const std::filesystem::path& path) {
  const formats::TakeFile take(path);
  v1::TakeInfo info = take.info();
  for (const v1::Remark& remark : take.remarks()) *info.add_remarks() = remark;
  Json json = Json::parse(proto::message_as_json(info));
  json.erase("error");
  json.erase("media_edition");
  json.update(describe(formats::read_marker_file(path)));
  return json;
}

Json describe(const Motion& motion) {
  Json json = describe_timing("bvh", motion.rate, motion.frames.size());
  json["markers"] = Json::array();
  for (const Joint& joint : motion.skeleton.joints) json["joints"].push_back(joint.name);
  return json;
}

Json describe(const formats::CharacterSurvey& survey) {
  const formats::CharacterFile& file = survey.file;
  const Character& character = file.character;
  Json json = describe_timing(file.format, survey.motion.rate, survey.motion.frames.size());
  json["markers"] = json["joints"] = json["clips"] = Json::array();
  json["meshes"] = file.model.meshes.size();
  json["materials"] = file.model.materials.size();
  json["textures"] = file.model.textures.size();
  json["humanoid"] = !character.bones.empty();
  if (!survey.problem.empty()) json["problem"] = survey.problem;
  if (character.bones.empty()) {
    for (const formats::Model::Node& node : file.model.nodes) json["joints"].push_back(node.name);
  } else {
    for (const Joint& joint : character.skeleton.joints) json["joints"].push_back(joint.name);
    json["hips_height_m"] = character.skeleton.rest_position(character.bones.at("Hips")).y();
    json["metres_per_unit"] = file.metres_per_unit;
  }
  json["bones"] = Json::object();
  for (const HumanoidBone& bone : humanoid_bones()) {
    const auto found = character.bones.find(bone.name);
    if (found == character.bones.end()) continue;
    json["bones"][bone.name] = character.skeleton[found->second].name;
  }
  for (const auto& [name, duration_s] : file.clips) {
    json["clips"].push_back({{"name", name}, {"duration_s", duration_s}});
  }
  json["guesses"] = file.guesses;
  return json;
}

Json describe(const Rig& rig, const std::string& format) {
  Json json{{"format", format}, {"up_axis", rig.up ? Json(to_string(*rig.up)) : Json()}};
  for (const Camera& camera : rig.cameras) {
    const Lens& lens = camera.lens;
    // Adding zero takes the sign off a negative one.
    const Vec3 position = camera.position() + Vec3::Zero();
    json["cameras"].push_back({{"name", camera.name},
                               {"width", lens.width},
                               {"height", lens.height},
                               {"focal_px", lens.is_calibrated() ? Json(lens.focal.x()) : Json()},
                               {"fisheye", lens.fisheye},
                               {"position_m", {position.x(), position.y(), position.z()}},
                               {"source", camera.source}});
  }
  return json;
}

}  // namespace sinew::report
