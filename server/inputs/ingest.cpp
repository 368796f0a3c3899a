#include "server/inputs/ingest.hpp"

#include <fmt/core.h>

#include <set>

#include "core/camera/arrival_clock.hpp"
#include "formats/text/words.hpp"
#include "pipeline/cameras/live_cameras.hpp"
#include "platform/steady_time.hpp"
#include "platform/text.hpp"
#include "proto/ingest.hpp"
#include "server/stream/stream_server.hpp"

namespace sinew::server {
namespace {

constexpr std::size_t kMostNodeMessageBytes = 32768;
constexpr std::chrono::seconds kLongestNodeSilence{5};
constexpr int kMostNodeMessagesASecond = 20000;
// An image that the network held up for longer has missed its frame.
constexpr double kStaleOnNetworkS = 0.1;
constexpr std::size_t kLongestNodeText = 400;

// It is shown to the operator and to viewers.
std::string node_text(const std::string& text) {
  return formats::on_one_line(platform::as_utf8(text.substr(0, kLongestNodeText)));
}

// What all nodes share, on the network's thread.
struct NodeRegistry {
  std::shared_ptr<pipeline::CameraBoard> board;
  Viewfinders viewfinders;
  std::set<std::size_t> connected;
};

class NodeSession {
 public:
  explicit NodeSession(std::shared_ptr<NodeRegistry> roll) : roll_(std::move(roll)) {}
  ~NodeSession() {
    if (!camera_) return;
    roll_->connected.erase(*camera_);
    roll_->board->report(*camera_, CameraLost{farewell_});
  }
  NodeSession(const NodeSession&) = delete;
  NodeSession& operator=(const NodeSession&) = delete;

  std::optional<Dismissal> receive(std::string_view bytes, std::string& reply) {
    const double arrived_s = platform::steady_seconds();
    try {
      count_message(arrived_s);
      proto::NodeMessage message = proto::decode_node_message(bytes);
      const double sent_s = clock_.observe(message.sent_s, arrived_s).time_s;
      if (!camera_) return greet(message);
      if (message.event) {
        report(std::move(*message.event), sent_s - message.sent_s, arrived_s - sent_s);
      }
      if (viewfinder_) serve_desk(std::move(message.report), reply);
      return std::nullopt;
    } catch (const std::invalid_argument& error) {
      farewell_ = std::string("its node was refused: ") + error.what();
      return Dismissal{error.what()};
    }
  }

 private:
  void count_message(double now_s) {
    if (now_s > second_end_s_) {
      second_end_s_ = now_s + 1;
      messages_ = 0;
    }
    if (++messages_ <= kMostNodeMessagesASecond) return;
    throw std::invalid_argument(
        fmt::format("the limit is {} messages a second", kMostNodeMessagesASecond));
  }

  std::optional<Dismissal> greet(const proto::NodeMessage& message) {
    if (!message.hello) throw std::invalid_argument("the first message must be a NodeHello");
    const std::vector<Camera>& cameras = roll_->board->rig().cameras;
    const auto camera = std::ranges::find(cameras, *message.hello, &Camera::name);
    const std::string name = formats::excerpt(*message.hello);
    if (camera == cameras.end()) throw std::invalid_argument("its rig has no camera " + name);
    if (!pipeline::is_node(*camera)) {
      throw std::invalid_argument("in its rig, the source of " + name + " is not \"node\"");
    }
    const auto [place, is_free] = roll_->connected.insert(camera - cameras.begin());
    if (!is_free) return Dismissal{"another node is sending for " + name, true};
    camera_ = *place;
    if (roll_->viewfinders.empty()) return std::nullopt;
    viewfinder_ = roll_->viewfinders.at(*place);
    viewfinder_->start_anew();
    return std::nullopt;
  }

  // Orders ride on the node's messages, which come several times a second.
  void serve_desk(std::optional<CameraReport> answer, std::string& reply) {
    if (answer) viewfinder_->report(std::move(*answer));
    if (!reply.empty()) return;
    if (const std::optional<CameraOrder> order = viewfinder_->take_order())
      reply = proto::encode(*order);
  }

  void report(CameraEvent event, double offset_s, double late_s) {
    if (auto* image = std::get_if<SpottedImage>(&event)) {
      if (!opened_) throw std::invalid_argument("a CameraOpened must come before any image");
      if (late_s > kStaleOnNetworkS) return;
      // One stamp from the future would make all later images seem old.
      image->exposure.time_s =
          std::min(image->exposure.time_s + offset_s, platform::steady_seconds());
    } else if (auto* opened = std::get_if<CameraOpened>(&event)) {
      check_size(*opened);
      opened_ = true;
      std::ranges::transform(opened->mismatches, opened->mismatches.begin(), node_text);
    } else {
      std::string& cause = std::get<CameraLost>(event).cause;
      cause = "at its node, " + node_text(cause);
    }
    roll_->board->report(*camera_, std::move(event));
  }

  void check_size(const CameraOpened& opened) const {
    const Lens& lens = roll_->board->rig().cameras[*camera_].lens;
    if (opened.width == lens.width && opened.height == lens.height) return;
    throw std::invalid_argument(fmt::format("the images are {}x{}, but the rig is for {}x{}",
                                            opened.width, opened.height, lens.width, lens.height));
  }

  std::shared_ptr<NodeRegistry> roll_;
  std::optional<std::size_t> camera_;
  std::shared_ptr<vision::Viewfinder> viewfinder_;
  bool opened_ = false;
  std::string farewell_ = "its node has disconnected";
  ArrivalClock clock_;
  double second_end_s_ = 0;
  int messages_ = 0;
};

}  // namespace

IncomingRoute ingest_route(std::shared_ptr<pipeline::CameraBoard> board, Viewfinders viewfinders) {
  const auto roll = std::make_shared<NodeRegistry>();
  roll->viewfinders = std::move(viewfinders);
  roll->board = std::move(board);
  return {std::string(proto::kIngestRoute), kMostNodeMessageBytes, kLongestNodeSilence, [roll] {
            return [session = std::make_shared<NodeSession>(roll)](std::string_view bytes,
                                                                   std::string& reply) {
              return session->receive(bytes, reply);
            };
          }};
}

pipeline::NodeDoor door_for_nodes(const Entrance& entrance) {
  return [entrance](const std::shared_ptr<pipeline::CameraBoard>& board) {
    const auto server = std::make_shared<StreamServer>(entrance.listening());
    server->add_route(ingest_route(board));
    server->start([gate = std::make_shared<Gate>(entrance)](const HttpRequest& request) {
      return gate->answer(request, [](const v1::Access&) -> HttpAnswer {
        throw HttpError(404, "This server only records centroids.");
      });
    });
    return server;
  };
}

}  // namespace sinew::server
