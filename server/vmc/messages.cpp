#include "server/vmc/messages.hpp"
#include "platform/text.hpp"
#include "server/net/osc.hpp"

#include <lo/lo.h>

#include <cmath>
#include <memory>

namespace sinew::server {
namespace {

constexpr std::size_t kMostVmcNames = 256;
constexpr std::size_t kLongestVmcName = 128;
constexpr int kDeepestOscBundle = 8;
constexpr const char* kVmcBone = "/VMC/Ext/Bone/Pos";
constexpr const char* kVmcWeight = "/VMC/Ext/Blend/Val";
constexpr const char* kVmcApply = "/VMC/Ext/Blend/Apply";

template <class Value>
bool keep_by_name(std::map<std::string, Value>& values, std::string_view name, const Value& value) {
  if (name.size() > kLongestVmcName) return false;
  const std::string key = platform::as_utf8(name);
  if (values.size() >= kMostVmcNames && !values.contains(key)) return false;
  values[key] = value;
  return true;
}

bool read_osc_message(std::span<char> bytes, VmcExtras& extras) {
  const std::unique_ptr<std::remove_pointer_t<lo_message>, void (*)(lo_message)> message(
      lo_message_deserialise(bytes.data(), bytes.size(), nullptr), lo_message_free);
  if (!message) return false;
  const std::string_view path = bytes.data();
  const std::string_view types = lo_message_get_types(message.get());
  // liblo's arguments are aligned for a float but not for its union of all types.
  const auto* const* arguments =
      reinterpret_cast<const char* const*>(lo_message_get_argv(message.get()));
  const auto number = [&](int i) { return *reinterpret_cast<const float*>(arguments[i]); };
  if (path == kVmcApply) {
    extras.expressions = extras.coming;
    return true;
  }
  if (path == kVmcWeight && types.starts_with("sf")) {
    return std::isfinite(number(1)) && keep_by_name(extras.coming, arguments[0], number(1));
  }
  if (path != kVmcBone || !types.starts_with("sfffffff")) return false;
  const Quat rotation(number(7), number(4), number(5), number(6));
  return std::abs(rotation.norm() - 1) < 0.1 &&
         keep_by_name(extras.rotations, arguments[0], mirrored_for_unity(rotation).normalized());
}

// liblo opens bundles only within a server of its own, which would listen on every address.
bool read_osc_element(std::span<char> bytes, VmcExtras& extras, int depth) {
  constexpr std::size_t kNameAndTime = 16;
  if (bytes.empty()) return false;
  if (bytes[0] != '#') return read_osc_message(bytes, extras);
  if (bytes.size() < kNameAndTime || depth >= kDeepestOscBundle) return false;
  bool taken = false;
  for (bytes = bytes.subspan(kNameAndTime); bytes.size() >= 4;) {
    std::size_t size = 0;
    for (const char byte : bytes.first(4)) size = size << 8U | static_cast<unsigned char>(byte);
    bytes = bytes.subspan(4);
    if (size > bytes.size() || size % 4 != 0) break;
    taken = read_osc_element(bytes.first(size), extras, depth + 1) || taken;
    bytes = bytes.subspan(size);
  }
  return taken;
}

}  // namespace

std::vector<std::string> vmc_datagrams(const VmcFrame& frame) {
  constexpr int kLoaded = 1;
  constexpr int kCalibrated = 3;
  constexpr int kNoMixedReality = 0;
  std::vector<std::string> out;
  const auto add_pose = [&](const char* path, const std::string& name, const Rigid3& pose) {
    out.push_back(osc_message(
        path, {name, mirrored_for_unity(pose.translation), mirrored_for_unity(pose.rotation)}));
  };
  add_pose("/VMC/Ext/Root/Pos", "root", {});
  for (const Avatar::Bone& bone : frame.bones) add_pose(kVmcBone, bone.name, bone.parent_from_bone);
  for (const auto& [name, place] : frame.props) add_pose("/VMC/Ext/Tra/Pos", name, place);
  for (const auto& [name, weight] : frame.expressions)
    out.push_back(osc_message(kVmcWeight, {name, double{weight}}));
  // An empty set would wipe the face that a receiver tracks by itself.
  if (!frame.expressions.empty()) out.push_back(osc_message(kVmcApply));
  out.push_back(
      osc_message("/VMC/Ext/OK", {kLoaded, kCalibrated, kNoMixedReality, frame.tracked ? 1 : 0}));
  out.push_back(osc_message("/VMC/Ext/T", {frame.time_s}));
  return osc_bundles(out);
}

bool read_vmc(std::span<char> datagram, VmcExtras& extras) {
  return read_osc_element(datagram, extras, 0);
}

}  // namespace sinew::server
