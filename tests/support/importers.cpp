#include "tests/support/importers.hpp"

#include <gtest/gtest.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "core/retarget/reshape.hpp"
#include "formats/bvh/bvh.hpp"
#include "tests/support/process.hpp"
#include "tests/support/rigs.hpp"

namespace sinew::test {
namespace {

using nlohmann::json;

constexpr double kJointToleranceM = 0.001;
// Sinew's skin keeps four influences on a vertex, and a file may have more.
constexpr double kSkinToleranceM = 0.005;

std::string script(const std::string& name) { return SINEW_SOURCE_DIR "/tests/exports/" + name; }

json run_on_jobs(std::vector<std::string> command, const json& jobs) {
  const Scratch scratch;
  command.push_back(scratch.write("jobs.json", jobs.dump()));
  command.push_back(scratch / "results.json");
  const Outcome outcome = Process(command).wait();
  if (outcome.status != 0) {
    throw std::runtime_error(command[0] + " failed (`./run test` sets it up): " + outcome.err);
  }
  return json::parse(contents(scratch / "results.json"));
}

std::vector<double> checked_times(const Clip& clip) {
  const std::size_t last = clip.frame_count - 1;
  std::vector<double> times;
  for (const std::size_t frame : {std::size_t{0}, last / 3, 2 * last / 3, last}) {
    times.push_back(static_cast<double>(frame) / clip.rate);
  }
  return times;
}

json jobs_of(const std::vector<Export>& exports) {
  json jobs = json::array();
  for (const Export& each : exports) {
    json& job = jobs.emplace_back();
    job["path"] = each.path;
    job["clip"] = each.clip.name;
    job["times"] = checked_times(each.clip);
    for (const Joint& joint : each.character.skeleton.joints) job["joints"].push_back(joint.name);
    for (const Clip::Prop& prop : each.clip.props) job["joints"].push_back(prop.name);
  }
  return jobs;
}

// Else the file has scenery too, or no mesh.
bool is_all_skin(const CharacterFile& file) {
  std::size_t triangles = 0;
  for (const Model::Mesh& mesh : file.model.meshes) {
    for (const Model::Surface& surface : mesh.surfaces) triangles += surface.triangles.size();
  }
  return triangles > 0 && triangles == file.character.skin.triangles.size();
}

Character morphed(const Export& each, double time_s) {
  Character character = each.character;
  for (std::size_t v = 0; v < each.morph_moves.size(); ++v) {
    const double weight = each.clip.morphs.begin()->second.at(std::lround(time_s * each.clip.rate));
    character.skin.vertices.at(v).position += weight * each.morph_moves[v];
  }
  return character;
}

struct Residuals {
  double joint_m = 0;
  double skin_m = 0;
};

void measure_pose(const Export& each, double time_s, const json& pose, Residuals& residuals) {
  const auto residual = [&](const json& point, const Vec3& ours) {
    return (Vec3(point.at(0), point.at(1), point.at(2)) / each.scale - ours).norm();
  };
  const auto measure_joint = [&](const std::string& name, const Vec3& ours) {
    ASSERT_TRUE(pose["joints"].contains(name)) << name << " is missing";
    residuals.joint_m = std::max(residuals.joint_m, residual(pose["joints"][name], ours));
  };
  const Skeleton& skeleton = each.character.skeleton;
  const auto places = forward_kinematics(skeleton, sample(each.clip, skeleton, time_s));
  for (const auto& [bone, joint] : each.character.bones) {
    measure_joint(skeleton[joint].name, places[joint].position);
  }
  for (const auto& [name, track] : each.clip.props)
    measure_joint(name, sample(track.position, time_s));
  if (!each.skinned) return;
  Eigen::AlignedBox3d box;
  for (const Vec3& point : posed_skin(morphed(each, time_s), places)) box.extend(point);
  ASSERT_EQ(pose["bounds"].size(), 2U) << "there is no mesh";
  residuals.skin_m = std::max({residuals.skin_m, residual(pose["bounds"][0], box.min()),
                               residual(pose["bounds"][1], box.max())});
}

void expect_agreement(const std::string& program, const std::vector<Export>& exports,
                      const json& results) {
  ASSERT_EQ(results.size(), exports.size());
  for (std::size_t e = 0; e < exports.size(); ++e) {
    const Export& each = exports[e];
    const std::string title = each.path.filename().string() + " in " + program;
    SCOPED_TRACE(title);
    if (results[e].contains("error")) {
      ADD_FAILURE() << results[e]["error"].get<std::string>();
      continue;
    }
    Residuals residuals;
    const std::vector<double> times = checked_times(each.clip);
    for (std::size_t t = 0; t < times.size(); ++t) {
      measure_pose(each, times[t], results[e]["poses"].at(t), residuals);
    }
    std::cout << title << ": joints within " << 1000 * residuals.joint_m << " mm, skin within "
              << 1000 * residuals.skin_m << " mm\n";
    EXPECT_LT(residuals.joint_m, kJointToleranceM);
    EXPECT_LT(residuals.skin_m, kSkinToleranceM);
    EXPECT_GE(results[e].value("images", each.images), each.images);
  }
}

}  // namespace

json played_in_blender(const json& jobs) {
  // Blender takes its Python's library from the first python3 on the path.
  return run_on_jobs({"sh", "-c", R"(PATH=/usr/bin:$PATH exec blender "$@")", "blender",
                      "--background", "--factory-startup", "-noaudio", "--threads", "1",
                      "--python-exit-code", "1", "--python", script("blender_import.py"), "--"},
                     jobs);
}

Export write_export(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip,
                    const ClipFileOptions& options) {
  Export written{path, file.character, clip};
  if (path.extension() == ".bvh") {
    write_bvh(path, rooted_at_hips(played(clip, file.character.skeleton), file.character));
    written.clip.props.clear();
    return written;
  }
  write_clip(path, file, clip, options);
  const bool converted = path.extension() == ".fbx" ? !file.fbx : !file.gltf;
  written.scale = converted ? 1 : file.model.metres_per_unit / file.metres_per_unit;
  written.skinned = options.mesh && is_all_skin(file);
  const auto is_textured = [](const auto& material) { return material.colour_texture.has_value(); };
  written.images = options.mesh && std::ranges::any_of(file.model.materials, is_textured) ? 1 : 0;
  return written;
}

void expect_blender_agrees(const std::vector<Export>& exports) {
  expect_agreement("Blender", exports, played_in_blender(jobs_of(exports)));
}

void expect_three_agrees(const std::vector<Export>& exports) {
  std::vector<Export> loaded = exports;
  std::erase_if(loaded, [](const Export& each) { return each.path.extension() == ".bvh"; });
  expect_agreement("three.js", loaded,
                   run_on_jobs({"node", script("three_import.js")}, jobs_of(loaded)));
}

std::vector<std::vector<std::string>> gltf_errors(const std::vector<std::filesystem::path>& paths) {
  return run_on_jobs({"node", script("validate.js")}, paths);
}

}  // namespace sinew::test
