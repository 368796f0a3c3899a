#include "server/outputs/osc_outputs.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "server/net/osc.hpp"
#include "server/net/sockets.hpp"
#include "server/vmc/messages.hpp"

namespace sinew::server {
namespace {

// A socket for each peer, and their actors in the present scene.
class PeerOutput : public Output {
 public:
  explicit PeerOutput(std::vector<ActorPeer> peers) : peers_(std::move(peers)) {
    for (const ActorPeer& peer : peers_)
      sockets_.emplace_back(peer.address, UdpSocket::Role::kSend);
  }

  void set_scene(const proto::StreamScene& scene) override {
    scene_ = scene;
    actors_ = actors_of(peers_, scene);
  }

  void send(const proto::StreamFrame& frame) final {
    for (std::size_t i = 0; i < peers_.size(); ++i) {
      if (!actors_[i]) continue;
      for (const std::string& datagram : datagrams_of(*actors_[i], frame))
        sockets_[i].send(datagram);
    }
  }

 protected:
  const proto::StreamScene& scene() const { return scene_; }
  virtual std::vector<std::string> datagrams_of(std::size_t actor,
                                                const proto::StreamFrame& frame) = 0;

 private:
  std::vector<ActorPeer> peers_;
  std::deque<UdpSocket> sockets_;
  proto::StreamScene scene_;
  std::vector<std::optional<std::size_t>> actors_;
};

class VmcOutput final : public PeerOutput {
 public:
  VmcOutput(std::vector<ActorPeer> peers, bool normalised)
      : PeerOutput(std::move(peers)), normalised_(normalised) {}

  void set_scene(const proto::StreamScene& scene) override {
    PeerOutput::set_scene(scene);
    avatars_.clear();
  }

 protected:
  std::vector<std::string> datagrams_of(std::size_t place,
                                        const proto::StreamFrame& frame) override {
    const proto::StreamFrame::Actor& actor = frame.actors.at(place);
    Avatar& avatar =
        avatars_.try_emplace(place, *scene().actors[place].character, normalised_).first->second;
    VmcFrame sent{{}, actor.expressions, actor.tracked, frame.time_s};
    if (actor.character_pose) sent.bones = avatar.bones_in(*actor.character_pose);
    for (std::size_t p = 0; p < frame.props.size(); ++p) {
      const std::optional<Rigid3>& prop = frame.props[p].world_from_prop;
      if (prop)
        sent.props.push_back({scene().props.at(p).name,
                              {prop->rotation, scene().character_scale * prop->translation}});
    }
    return vmc_datagrams(sent);
  }

 private:
  bool normalised_;
  std::map<std::size_t, Avatar> avatars_;
};

// Each keeps its number whichever others are sent.
struct VrchatTracker {
  const char* id;
  const char* part;
  const char* joint;
  // How far along the joint's bone it sits.
  double along;
};

constexpr auto kTrackersOnBody = std::to_array<VrchatTracker>({{"1", "hips", "Hips", 0},
                                                               {"2", "feet", "LeftFoot", 0},
                                                               {"3", "feet", "RightFoot", 0},
                                                               {"4", "chest", "Spine2", 0},
                                                               {"5", "knees", "LeftUpLeg", 0.9},
                                                               {"6", "knees", "RightUpLeg", 0.9},
                                                               {"7", "elbows", "LeftArm", 0.8},
                                                               {"8", "elbows", "RightArm", 0.8},
                                                               {"head", "head", "Head", 0}});

// In degrees. Unity turns about Z, then X, then Y. VRChat reads the head's heading from Y alone, so
// X stays within a right angle.
Vec3 unity_angles(const Quat& rotation) {
  const Mat3 m = mirrored_for_unity(rotation).toRotationMatrix();
  const double about_z = std::atan2(m(1, 0), m(1, 1));
  const Mat3 rest = m * Eigen::AngleAxisd(-about_z, Vec3::UnitZ());
  return degrees(1) *
         Vec3(std::atan2(-rest(1, 2), rest(1, 1)), std::atan2(-rest(2, 0), rest(0, 0)), about_z);
}

class VrchatOutput final : public PeerOutput {
 public:
  VrchatOutput(std::vector<ActorPeer> peers, const std::vector<std::string>& parts)
      : PeerOutput(std::move(peers)) {
    std::ranges::copy_if(kTrackersOnBody, std::back_inserter(trackers_),
                         [&](const VrchatTracker& one) {
                           return parts.empty() || std::ranges::count(parts, one.part) > 0;
                         });
  }

 protected:
  std::vector<std::string> datagrams_of(std::size_t place,
                                        const proto::StreamFrame& frame) override {
    const proto::StreamFrame::Actor& actor = frame.actors.at(place);
    const Skeleton& skeleton = scene().actors[place].skeleton;
    std::vector<std::string> messages;
    for (const auto& [id, part, name, along] : trackers_) {
      const std::optional<JointIndex> joint = skeleton.find(name);
      if (!joint || !actor.pose || !actor.tracked) continue;
      const Rigid3 bone = world_from_joint(skeleton, *actor.pose, *joint);
      const std::string path = std::string("/tracking/trackers/") + id;
      messages.push_back(osc_message(
          path + "/position", {mirrored_for_unity(bone * Vec3(along * skeleton.bone(*joint)))}));
      messages.push_back(osc_message(path + "/rotation", {unity_angles(bone.rotation)}));
    }
    return messages;
  }

 private:
  std::vector<VrchatTracker> trackers_;
};

}  // namespace

std::unique_ptr<Output> open_vmc_output(std::vector<ActorPeer> receivers, bool normalised) {
  return std::make_unique<VmcOutput>(std::move(receivers), normalised);
}

std::unique_ptr<Output> open_vrchat_output(std::vector<ActorPeer> receivers,
                                           const std::vector<std::string>& parts) {
  return std::make_unique<VrchatOutput>(std::move(receivers), parts);
}

}  // namespace sinew::server
