#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "formats/fbx/animation/curves.hpp"
#include "formats/fbx/animation/time.hpp"

namespace sinew::formats {
namespace {

constexpr std::int32_t kLinearKey = 0x104;
// Two 16-bit tangent weights of a third, which linear keys carry too.
constexpr std::uint32_t kDefaultKeyWeights = 0x0D05'0D05;

std::int64_t fbx_time(const FbxScene& scene, std::size_t frame, double rate) {
  return std::llround(static_cast<double>(frame) * ticks_per_second(scene) / rate);
}

FbxId add_curve(FbxScene& scene, const FbxValue& times, const std::vector<float>& values) {
  const FbxId id = scene.add("AnimationCurve", "", "AnimCurve");
  FbxRecord& curve = scene[id];
  curve.add("Default", {static_cast<double>(values.front())});
  curve.add("KeyVer", {4008});
  curve.add("KeyTime", {times});
  curve.add("KeyValueFloat", {values});
  curve.add("KeyAttrFlags", {std::vector<std::int32_t>(1, kLinearKey)});
  curve.add("KeyAttrDataFloat",
            {std::vector<float>{0, 0, std::bit_cast<float>(kDefaultKeyWeights), 0}});
  curve.add("KeyAttrRefCount",
            {std::vector<std::int32_t>(1, static_cast<std::int32_t>(values.size()))});
  return id;
}

// All three axes have keys at the same times, since three.js does not interpolate between them.
void add_channel(FbxScene& scene, FbxId layer, double rate, const FbxCurves& curves, bool turning) {
  const Vec3 FbxPlace::* part = turning ? &FbxPlace::angles : &FbxPlace::translation;

  std::vector<std::size_t> frames = curves.frames;
  if (curves.holds(part) && frames.size() > 2) frames = {frames.front(), frames.back()};
  std::vector<std::int64_t> ticks(frames.size());
  std::ranges::transform(frames, ticks.begin(),
                         [&](std::size_t f) { return fbx_time(scene, f, rate); });
  const FbxValue times(ticks);

  const char* property = turning ? "Lcl Rotation" : "Lcl Translation";
  FbxRecord& model = scene[curves.model];
  model.set_vector_property({property, property, "", "A+"}, curves.transform.still().*part);
  // Without this, Autodesk's reader and Blender ignore the pre-rotation and the order.
  model.set_property({"RotationActive", "bool", "", ""}, {1});
  const FbxId node = scene.add("AnimationCurveNode", turning ? "R" : "T", "AnimCurveNode");
  scene.connect(node, layer);
  scene.connect(node, curves.model, property);
  for (int axis = 0; axis < 3; ++axis) {
    const char* key = std::array{"d|X", "d|Y", "d|Z"}.at(axis);
    scene[node].set_property({key, "Number", "", "A"}, {(curves.transform.still().*part)[axis]});
    std::vector<float> values(frames.size());
    std::ranges::transform(frames, values.begin(), [&](std::size_t f) {
      return static_cast<float>((curves.at(f).*part)[axis]);
    });
    scene.connect(add_curve(scene, times, values), node, key);
  }
}

// A number of an object, which is `factor` times each of the values. three.js knows a curve node by
// its name.
void add_number_channel(FbxScene& scene, FbxId layer, double rate, FbxId object,
                        const std::string& property, double still, std::span<const float> values,
                        float factor) {
  std::vector<std::int64_t> ticks;
  std::vector<float> numbers;
  for (std::size_t f = 0; f < values.size(); ++f) {
    if (!needs_key(values, f)) continue;
    ticks.push_back(fbx_time(scene, f, rate));
    numbers.push_back(factor * values[f]);
  }
  const std::string part = "d|" + property;
  const FbxId node = scene.add("AnimationCurveNode", property, "AnimCurveNode");
  scene[node].set_property({part.c_str(), "Number", "", "A"}, {still});
  scene.connect(node, layer);
  scene.connect(node, object, property.c_str());
  scene.connect(add_curve(scene, FbxValue(ticks), numbers), node, part.c_str());
}

void add_morph_channel(FbxScene& scene, FbxId layer, double rate,
                       const FbxTakeCurves::Morph& morph) {
  const auto& [channel, weights] = morph;
  if (!std::ranges::all_of(weights, [](float weight) { return std::isfinite(100 * weight); }))
    throw std::invalid_argument("the clip gives " + channel.name + " no finite weight");
  scene[channel.id].set_property({kDeformPercent, "Number", "", "A+"}, {channel.still_percent});
  add_number_channel(scene, layer, rate, channel.id, kDeformPercent, channel.still_percent, weights,
                     100);
}

void set_timeline(FbxScene& scene, const std::string& name, double rate, std::int64_t end) {
  set_timeline_rate(scene, rate);
  FbxRecord& settings = scene.section("GlobalSettings");
  settings.set_property({"TimeSpanStart", "KTime", "Time", ""}, {std::int64_t{0}});
  settings.set_property({"TimeSpanStop", "KTime", "Time", ""}, {end});
  for (FbxRecord& document : scene.section("Documents").children) {
    if (document.name != "Document") continue;
    document.set_property({"ActiveAnimStackName", "KString", "", ""}, {name});
  }
  FbxRecord& takes = scene.section("Takes");
  std::erase_if(takes.children, [](const FbxRecord& entry) { return entry.name == "Current"; });
  takes.children.insert(takes.children.begin(), {{"Current", {name}}, {"Take", {name}}});
  FbxRecord& take = takes.children[1];
  take.add("FileName", {name + ".tak"});
  take.add("LocalTime", {std::int64_t{0}, end});
  take.add("ReferenceTime", {std::int64_t{0}, end});
}

}  // namespace

void add_fbx_take(FbxScene& scene, const std::string& name, const Clip& clip,
                  const FbxTakeCurves& curves) {
  const double rate = clip.rate;
  const std::int64_t end = fbx_time(scene, clip.frame_count - 1, rate);
  NameGiver names;
  for (const FbxId other : scene.all("AnimationStack")) names.reserve(scene.name_of(other));
  const FbxId stack = scene.add("AnimationStack", names.unique(name), "AnimStack");
  for (const char* key : {"LocalStart", "ReferenceStart"}) {
    scene[stack].set_property({key, "KTime", "Time", ""}, {std::int64_t{0}});
  }
  for (const char* key : {"LocalStop", "ReferenceStop"}) {
    scene[stack].set_property({key, "KTime", "Time", ""}, {end});
  }
  // Importers want keys that begin at 0, so the take's own clock goes in user properties.
  scene[stack].set_property({"FirstFrame", "KString", "", "U"}, {std::to_string(clip.start.frame)});
  if (const std::optional<Timecode>& timecode = clip.start.timecode) {
    scene[stack].set_property({"Timecode", "KString", "", "U"}, {timecode->text()});
    scene[stack].set_property({"TimecodeRate", "double", "Number", "U"}, {timecode->rate.hz()});
    scene[stack].set_property({"TimecodeSubframe", "double", "Number", "U"},
                              {timecode->subframe()});
  }
  const FbxId layer = scene.add("AnimationLayer", scene.name_of(stack), "AnimLayer");
  scene.connect(layer, stack);
  for (const FbxCurves& model : curves.models) {
    if (model.frames.empty()) continue;
    add_channel(scene, layer, rate, model, false);
    add_channel(scene, layer, rate, model, true);
  }
  for (const FbxTakeCurves::Morph& morph : curves.morphs)
    add_morph_channel(scene, layer, rate, morph);
  for (const auto& [model, properties] : curves.properties) {
    for (const auto& [property, values] : properties) {
      scene[model].set_property({property.c_str(), "Number", "", "A+U"}, {0.0});
      add_number_channel(scene, layer, rate, model, property, 0, values, 1);
    }
  }
  set_timeline(scene, scene.name_of(stack), rate, end);
  scene.move_to_front(stack);
}

}  // namespace sinew::formats
