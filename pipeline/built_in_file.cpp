#include "pipeline/built_in_file.hpp"

#include "core/text/letters.hpp"

namespace sinew::pipeline {
namespace {

// A swelling on one face of a limb's bone.
struct MuscleBulge {
  const char* name;
  const char* bone;
  // Its middle and half its length, as shares of the bone.
  double centre, reach;
  // Along Z at rest: 1 is in front.
  double facing;
  double height_m;
};

constexpr MuscleBulge kBicepsBulge{"biceps", "Arm", 0.58, 0.38, 1, 0.04};
constexpr MuscleBulge kThighBulge{"thigh", "UpLeg", 0.55, 0.42, 1, 0.035};
constexpr MuscleBulge kCalfBulge{"calf", "Leg", 0.35, 0.32, -1, 0.03};

double weight_on(const Skin::Vertex& vertex, JointIndex joint) {
  double share = 0;
  for (std::size_t i = 0; i < vertex.joints.size(); ++i)
    share += vertex.joints[i] == joint ? vertex.weights[i] : 0;
  return share;
}

formats::Model::BlendShape inhale_shape(const Character& character) {
  const JointIndex chest = character.bones.at("Spine1");
  const Vec3 centre = character.skeleton.rest_position(chest);
  formats::Model::BlendShape shape{"inhale"};
  for (const Skin::Vertex& vertex : character.skin.vertices) {
    const Vec3 move = (vertex.position - centre).cwiseProduct(Vec3(0.06, 0.02, 0.16));
    shape.moves.emplace_back((weight_on(vertex, chest) * move).cast<float>());
  }
  return shape;
}

formats::Model::BlendShape bulge_shape(const Character& character, const MuscleBulge& bulge,
                                       std::size_t side) {
  const JointIndex joint = character.bones.at(sided(side, bulge.bone));
  const Vec3 start = character.skeleton.rest_position(joint);
  const Vec3 bone = character.skeleton.bone(joint);
  formats::Model::BlendShape shape{lower_case(kSides.at(side)) + "_" + bulge.name};
  for (const Skin::Vertex& vertex : character.skin.vertices) {
    const double along = (vertex.position - start).dot(bone) / bone.squaredNorm();
    const Vec3 out = (vertex.position - start - along * bone).normalized();
    // It reaches a little past the limb's sides, so that it shows from the front too.
    const double share = weight_on(vertex, joint) *
                         ease(1 - std::abs(along - bulge.centre) / bulge.reach) *
                         ease((bulge.facing * out.z() + 0.5) / 1.5);
    shape.moves.emplace_back((bulge.height_m * share * out).cast<float>());
  }
  return shape;
}

}  // namespace

formats::CharacterFile built_in_file(const Character& character) {
  formats::CharacterFile file = formats::character_file_of(character);
  std::vector<formats::Model::BlendShape>& shapes = file.model.meshes.at(0).surfaces.at(0).shapes;
  shapes.push_back(inhale_shape(character));
  if (lower_case(character.name) != "brute") return file;
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    const auto add = [&](const MuscleBulge& bulge, formats::MorphDriver driver) {
      driver.morph = shapes.emplace_back(bulge_shape(character, bulge, side)).name;
      file.morph_drivers.push_back(std::move(driver));
    };
    add(kBicepsBulge, {.joint = sided(side, "ForeArm"), .input = {radians(15), radians(110)}});
    // The vasti reach about 0.2 in a walk, and 0.7 in a jog.
    add(kThighBulge, {.muscle = "vasti", .side = side, .input = {0, 0.4}});
    add(kCalfBulge, {.muscle = "soleus", .side = side, .input = {0, 0.9}});
  }
  return file;
}

}  // namespace sinew::pipeline
