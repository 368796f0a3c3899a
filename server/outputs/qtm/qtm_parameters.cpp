#include "server/outputs/qtm/qtm_parameters.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <numeric>
#include <sstream>

#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::server {
namespace {

// From here on, bodies and skeletons have their present form.
constexpr int kNestedQtmVersion = 21;
constexpr int kWhite = 0xFFFFFF;

// XML has no control characters, even escaped.
template <class Value>
std::string xml_text(const Value& value) {
  return formats::on_one_line(platform::as_utf8(fmt::to_string(value)));
}

template <class Value>
pugi::xml_node add_element(pugi::xml_node parent, const char* name, const Value& value) {
  const pugi::xml_node element = parent.append_child(name);
  element.text() = xml_text(value).c_str();
  return element;
}

// Each name is one letter.
pugi::xml_node with_numbers(pugi::xml_node element, std::string_view names,
                            const Eigen::VectorXd& numbers) {
  for (std::size_t i = 0; i < names.size(); ++i)
    element.append_attribute(std::string(1, names[i]).c_str()) =
        fmt::format("{:.7g}", numbers[i]).c_str();
  return element;
}

void add_general(pugi::xml_node general, const QtmScene& scene) {
  const long rate = std::lround(scene.rate);
  add_element(general, "Frequency", rate);
  add_element(general, "Capture_Time", 3600);
  for (const char* name : {"Start_On_External_Trigger", "Start_On_Trigger_NO",
                           "Start_On_Trigger_NC", "Start_On_Trigger_Software"})
    add_element(general, name, "False");
  // The plug-in for Unreal finds the timecode's rate from these two numbers.
  const pugi::xml_node base = general.append_child("External_Time_Base");
  const long common = std::gcd(rate, scene.timecode_rate);
  add_element(base, "Enabled", "True");
  add_element(base, "Signal_Source", "SMPTE");
  add_element(base, "Signal_Mode", "Periodic");
  add_element(base, "Frequency_Multiplier", rate / common);
  add_element(base, "Frequency_Divisor", scene.timecode_rate / common);
  add_element(base, "Frequency_Tolerance", 1000);
  add_element(base, "Nominal_Frequency", scene.timecode_rate);
  add_element(base, "Signal_Edge", "Negative");
  add_element(base, "Signal_Shutter_Delay", 0);
  add_element(base, "Non_Periodic_Timeout", 10);
  const pugi::xml_node stamp = general.append_child("External_Timestamp");
  add_element(stamp, "Enabled", "True");
  add_element(stamp, "Type", "SMPTE");
  add_element(stamp, "Frequency", scene.timecode_rate);
  for (const char* name :
       {"Processing_Actions", "RealTime_Processing_Actions", "Reprocessing_Actions"}) {
    const pugi::xml_node actions = general.append_child(name);
    add_element(actions, "Tracking", "3D");
    for (const char* action : {"AIM", "Track6DOF", "SkeletonSolve"})
      add_element(actions, action, "True");
    for (const char* action :
         {"PreProcessing2D", "TwinSystemMerge", "SplineFill", "ForceData", "GazeVector",
          "ExportTSV", "ExportC3D", "ExportMatlabFile", "ExportAviFile"})
      add_element(actions, action, "False");
  }
  pugi::xml_node angles = general.append_child("EulerAngles");
  angles.append_attribute("First") = "Roll";
  angles.append_attribute("Second") = "Pitch";
  angles.append_attribute("Third") = "Yaw";
}

void add_markers(pugi::xml_node markers, const QtmScene& scene) {
  add_element(markers, "AxisUpwards", "+Z");
  add_element(markers, "CalibrationTime", "");
  add_element(markers, "Labels", scene.labels.size());
  for (const std::string& name : scene.labels) {
    const pugi::xml_node label = markers.append_child("Label");
    add_element(label, "Name", name);
    add_element(label, "RGBColor", kWhite);
    add_element(label, "Trajectory_Type", "Measured");
  }
}

void add_old_body(pugi::xml_node body, const Prop& prop) {
  add_element(body, "RGBColor", kWhite);
  for (const Vec3& offset : prop.offsets) {
    const pugi::xml_node point = body.append_child("Point");
    for (int axis = 0; axis < 3; ++axis)
      add_element(point, std::array{"X", "Y", "Z"}[axis], in_qtm_space(offset)[axis]);
  }
}

void add_body(pugi::xml_node body, const Prop& prop) {
  add_element(body, "Enabled", "true");
  with_numbers(body.append_child("Color"), "RGB", Vec3(184, 133, 250));
  add_element(body, "MaximumResidual", 10);
  add_element(body, "MinimumMarkersInBody", 3);
  add_element(body, "BoneLengthTolerance", 5);
  body.append_child("Filter").append_attribute("Preset") = "No filter";
  pugi::xml_node points = body.append_child("Points");
  for (std::size_t m = 0; m < prop.offsets.size(); ++m) {
    pugi::xml_node point =
        with_numbers(points.append_child("Point"), "XYZ", in_qtm_space(prop.offsets[m]));
    point.append_attribute("Virtual") = 0;
    point.append_attribute("PhysicalId") = 0;
    point.append_attribute("Name") = xml_text(prop.name + "_" + prop.marker_names[m]).c_str();
  }
  with_numbers(add_element(body, "Data_origin", 0), "XYZ", Vec3::Zero())
      .append_attribute("Relative_body") = 0;
  pugi::xml_node axes = add_element(body, "Data_orientation", 0);
  for (int i = 0; i < 9; ++i)
    axes.append_attribute(fmt::format("R{}{}", i / 3 + 1, i % 3 + 1).c_str()) = i % 4 == 0 ? 1 : 0;
  axes.append_attribute("Relative_body") = 0;
}

void add_bodies(pugi::xml_node bodies, const QtmScene& scene, int minor) {
  if (minor < kNestedQtmVersion) add_element(bodies, "Bodies", scene.props.size());
  for (const Prop& prop : scene.props) {
    const pugi::xml_node body = bodies.append_child("Body");
    add_element(body, "Name", prop.name);
    (minor < kNestedQtmVersion ? add_old_body : add_body)(body, prop);
  }
}

void add_rest(pugi::xml_node parent, const Vec3& position) {
  with_numbers(parent.append_child("Position"), "XYZ", position);
  with_numbers(parent.append_child("Rotation"), "XYZW", Quat::Identity().coeffs());
}

void add_skeleton(pugi::xml_node skeleton, const QtmScene::Body& body, bool is_nested,
                  bool in_world) {
  skeleton.append_attribute("Name") = xml_text(body.name).c_str();
  if (is_nested) add_element(skeleton, "Scale", 1);
  const pugi::xml_node top = is_nested ? skeleton.append_child("Segments") : skeleton;
  std::vector<std::pair<pugi::xml_node, Vec3>> added;
  for (const QtmScene::Segment& segment : body.segments) {
    pugi::xml_node owner = is_nested && segment.parent ? added[*segment.parent].first : top;
    pugi::xml_node element = owner.append_child("Segment");
    const Vec3 position =
        segment.offset_mm +
        (in_world && segment.parent ? added[*segment.parent].second : Vec3::Zero());
    added.emplace_back(element, position);
    element.append_attribute("Name") = xml_text(segment.name).c_str();
    element.append_attribute("ID") = added.size();
    if (is_nested) {
      for (const char* name : {"Transform", "DefaultTransform"})
        add_rest(element.append_child(name), position);
    } else {
      if (segment.parent) element.append_attribute("Parent_ID") = *segment.parent + 1;
      add_rest(element, position);
    }
  }
}

}  // namespace

std::string qtm_parameters(const QtmScene& scene, int minor,
                           const std::set<std::string>& sections) {
  const auto wants = [&](const char* name) {
    return sections.contains(name) || sections.contains("all");
  };
  pugi::xml_document document;
  pugi::xml_node root =
      document.append_child(fmt::format("QTM_Parameters_Ver_1.{}", minor).c_str());
  if (wants("general")) add_general(root.append_child("General"), scene);
  if (wants("3d")) add_markers(root.append_child("The_3D"), scene);
  if (wants("6d") && !scene.props.empty()) add_bodies(root.append_child("The_6D"), scene, minor);
  const bool in_world = sections.contains("skeleton:global");
  if ((wants("skeleton") || in_world) && !scene.skeletons.empty()) {
    pugi::xml_node skeletons = root.append_child("Skeletons");
    for (const QtmScene::Body& body : scene.skeletons)
      add_skeleton(skeletons.append_child("Skeleton"), body, minor >= kNestedQtmVersion, in_world);
  }
  std::ostringstream text;
  document.save(
      text, "",
      pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
  return text.str();
}

}  // namespace sinew::server
