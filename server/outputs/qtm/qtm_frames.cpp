#include "server/outputs/qtm/qtm_frames.hpp"

#include <cmath>

#include "server/inputs/packet_reader.hpp"
#include "server/inputs/qtm_packets.hpp"

namespace sinew::server {
namespace {

void append_floats(std::string& bytes, const Eigen::VectorXd& values) {
  for (const double value : values) append_value(bytes, static_cast<float>(value));
}

// The count, and the rates of dropped and of late images.
std::string list_start(std::size_t count) {
  std::string bytes;
  append_value<std::uint32_t>(bytes, count);
  append_value<std::uint32_t>(bytes, 0);
  return bytes;
}

// The protocol's own mark for what is not seen.
void append_unseen(std::string& bytes, std::size_t floats) { bytes.append(4 * floats, '\xFF'); }

std::string labelled_markers(const QtmScene& scene, const proto::StreamFrame& frame,
                             bool residuals) {
  std::vector<Sample> markers;
  // One who has not been found has none in the frame.
  const auto add = [&](std::vector<Sample> own, std::size_t count) {
    own.resize(count);
    markers.insert(markers.end(), own.begin(), own.end());
  };
  for (const QtmScene::Body& body : scene.skeletons)
    add(frame.actors.at(body.actor).markers, body.marker_count);
  for (std::size_t p = 0; p < scene.props.size(); ++p)
    add(frame.props.at(p).markers, scene.props[p].offsets.size());
  std::string bytes = list_start(scene.labels.size());
  for (const Sample& marker : markers) {
    marker ? append_floats(bytes, in_qtm_space(*marker)) : append_unseen(bytes, 3);
    if (residuals) marker ? append_value(bytes, 0.F) : append_unseen(bytes, 1);
  }
  return bytes;
}

std::string unlabelled_markers(const proto::StreamFrame& frame, bool residuals) {
  std::string bytes = list_start(frame.points.size());
  for (std::size_t i = 0; i < frame.points.size(); ++i) {
    append_floats(bytes, in_qtm_space(frame.points[i]));
    append_value<std::uint32_t>(bytes, i + 1);
    if (residuals) append_value(bytes, 0.F);
  }
  return bytes;
}

// Roll, pitch and yaw, as QTM has them by default: about X, then the new Y, then the new Z.
Vec3 qtm_angles(const Mat3& m) {
  return degrees(1) * Vec3(std::atan2(-m(1, 2), m(2, 2)), std::asin(std::clamp(m(0, 2), -1.0, 1.0)),
                           std::atan2(-m(0, 1), m(0, 0)));
}

std::string rigid_bodies(const QtmScene& scene, const proto::StreamFrame& frame, bool angles,
                         bool residuals) {
  std::string bytes = list_start(frame.props.size());
  for (const PropFrame& prop : frame.props) {
    if (!prop.tracked || !prop.world_from_prop) {
      append_unseen(bytes, (angles ? 6 : 12) + (residuals ? 1 : 0));
      continue;
    }
    const Mat3 rotation = in_qtm_space(prop.world_from_prop->rotation).toRotationMatrix();
    append_floats(bytes, scene.prop_scale * in_qtm_space(prop.world_from_prop->translation));
    angles ? append_floats(bytes, qtm_angles(rotation)) : append_floats(bytes, rotation.reshaped());
    if (residuals) append_value(bytes, 0.F);
  }
  return bytes;
}

std::string smpte_timecode(const Timecode& timecode, double rate, int minor) {
  constexpr int kSubframesFromVersion = 27;
  const auto [hours, minutes, seconds, frames] = timecode.digits();
  const int subframe = minor >= kSubframesFromVersion
                           ? static_cast<int>(timecode.subframe() * rate / timecode.rate)
                           : 0;
  std::string bytes;
  // One timecode, which is SMPTE's and has no high word.
  for (const int word :
       {1, 0, 0,
        hours | minutes << 5 | seconds << 11 | (frames & 31) << 17 | (subframe & 511) << 22})
    append_value(bytes, word);
  return bytes;
}

std::string posed_skeletons(const QtmScene& scene, const proto::StreamFrame& frame, bool in_world) {
  std::string bytes;
  append_value<std::uint32_t>(bytes, scene.skeletons.size());
  for (const QtmScene::Body& body : scene.skeletons) {
    const std::vector<Rigid3> places = body.posed(frame, in_world);
    append_value<std::uint32_t>(bytes, places.size());
    for (std::size_t s = 0; s < places.size(); ++s) {
      append_value<std::uint32_t>(bytes, s + 1);
      append_floats(bytes, places[s].translation);
      append_floats(bytes, places[s].rotation.coeffs());
    }
  }
  return bytes;
}

}  // namespace

std::string qtm_data_packet(const QtmScene& scene, const proto::StreamFrame& frame, int minor,
                            const std::set<std::string>& components) {
  // Older clients stumble over components that they do not know.
  constexpr int kSkeletonsFromVersion = 20;
  const auto wants = [&](const char* name) { return components.contains(name); };
  const bool all = wants("all");
  const bool all_and_new = all && minor >= kSkeletonsFromVersion;
  std::string parts;
  std::uint32_t count = 0;
  const auto add = [&](std::uint32_t type, const std::string& body) {
    parts += qtm::packet(type, body);
    ++count;
  };
  if (all || wants("3d")) add(1, labelled_markers(scene, frame, false));
  if (all || wants("3dnolabels")) add(2, unlabelled_markers(frame, false));
  if (all || wants("6d")) add(5, rigid_bodies(scene, frame, false, false));
  if (wants("6deuler")) add(6, rigid_bodies(scene, frame, true, false));
  if (wants("3dres")) add(9, labelled_markers(scene, frame, true));
  if (wants("3dnolabelsres")) add(10, unlabelled_markers(frame, true));
  if (wants("6dres")) add(11, rigid_bodies(scene, frame, false, true));
  if (wants("6deulerres")) add(12, rigid_bodies(scene, frame, true, true));
  const bool has_skeletons = all_and_new || wants("skeleton") || wants("skeleton:global");
  // An engine records poses by it, and they are a little behind their markers.
  if ((all_and_new || wants("timecode")) && frame.timecode)
    add(17, smpte_timecode(frame.timecode->after(has_skeletons ? -scene.smoothing_delay_s : 0),
                           scene.rate, minor));
  if (has_skeletons) add(18, posed_skeletons(scene, frame, wants("skeleton:global")));
  std::string body;
  append_value<std::int64_t>(body, std::llround(1e6 * frame.time_s));
  append_value<std::uint32_t>(body, frame.stamp.index + 1);
  append_value(body, count);
  return qtm::packet(qtm::kData, body + parts);
}

}  // namespace sinew::server
