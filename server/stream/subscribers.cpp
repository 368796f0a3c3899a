#include "server/stream/subscribers.hpp"

#include <fmt/core.h>

#include "platform/steady_time.hpp"
#include "proto/messages.hpp"
#include "server/access/access.hpp"

namespace sinew::server {
namespace {

constexpr double kRoundS = 1;
constexpr std::uint64_t kRoundsAHeartbeat = 5;
// Cameras' messages are read between these, so that a large audience does not delay them.
constexpr std::size_t kViewersAtOnce = 32;
constexpr double kEasingS = 0.25;
constexpr double kPauseWhileEasingS = 0.001;

}  // namespace

void Subscribers::start_rounds() {
  web_.post_after(kRoundS, [this] { start_rounds(); });
  std::erase_if(guests_, std::mem_fn(&std::weak_ptr<Subscriber>::expired));
  std::erase_if(viewers_, std::mem_fn(&std::weak_ptr<Viewer>::expired));
  viewer_count_ = viewers_.size();
  check_tokens();
  if (++rounds_ % kRoundsAHeartbeat != 0) return;
  for (const auto& seat : viewers_) seat.lock()->keep_alive();
  wake_all();
}

std::shared_ptr<Conversation> Subscribers::seat(const Credentials& ticket,
                                                const ViewerRequest& wishes) {
  const auto viewer = std::make_shared<Viewer>(ticket, wishes, web_, cache_);
  add(viewer);
  viewers_.push_back(viewer);
  ++viewer_count_;
  viewer->ask_for_turn = [this, seat = std::weak_ptr(viewer)] { enqueue(seat.lock()); };
  for (std::size_t topic = 0; topic < kTopicCount; ++topic) {
    if (topics_[topic]) viewer->hear(static_cast<Topic>(topic), topics_[topic]);
  }
  return viewer;
}

void Subscribers::post(Topic topic, const SharedPacket& packet) {
  topics_[topic] = packet;
  for (const auto& seat : viewers_) {
    if (const auto viewer = seat.lock()) viewer->hear(topic, packet);
  }
  wake_all();
}

void Subscribers::show(const ShownFrame& shown) {
  if (shown.scene != topics_[kSceneTopic]) post(kSceneTopic, shown.scene);
  if (!shown.frame.packet) return;
  for (const auto& seat : viewers_) {
    if (const auto viewer = seat.lock(); viewer && viewer->watches_live()) viewer->offer(shown);
  }
}

void Subscribers::wake_all() {
  for (const auto& seat : viewers_) enqueue(seat.lock());
}

void Subscribers::enqueue(const std::shared_ptr<Viewer>& viewer) {
  if (!viewer || std::exchange(viewer->awaits_turn, true)) return;
  queue_.push_back(viewer);
  if (!std::exchange(are_turns_planned_, true)) web_.post([this] { give_turns(); });
}

void Subscribers::give_turns() {
  for (std::size_t left = std::min(kViewersAtOnce, queue_.size()); left > 0; --left) {
    const std::shared_ptr<Viewer> viewer = queue_.front().lock();
    queue_.pop_front();
    if (viewer) viewer->take_turn();
  }
  are_turns_planned_ = !queue_.empty();
  if (queue_.empty()) return;
  if (platform::steady_seconds() < eases_off_until_s_) {
    web_.post_after(kPauseWhileEasingS, [this] { give_turns(); });
  } else {
    web_.post([this] { give_turns(); });
  }
}

void Subscribers::ease_off() { eases_off_until_s_ = platform::steady_seconds() + kEasingS; }

// A server that cannot be asked ends no token, though one may expire meanwhile.
void Subscribers::check_tokens() {
  std::set<std::string> tokens;
  for (const auto& held : guests_) {
    const auto guest = held.lock();
    if (has_expired(guest->access())) guest->peer().dismiss({"the token has expired"});
    if (!guest->access().id().empty()) tokens.insert(guest->token());
  }
  if (tokens.empty() || std::exchange(checking_, true)) return;
  web_.offload([this, tokens] {
    std::map<std::string, HttpAnswer> answers;
    for (const std::string& token : tokens) {
      const HttpRequest request{.target = fmt::format("{}?format=protobuf", kAccessRoute),
                                .token = token};
      answers[token] =
          answer_or_error([&] { return HttpAnswer{200, whole_body(routes_(request))}; });
    }
    web_.post([this, answers = std::move(answers)] { apply_tokens(answers); });
  });
}

void Subscribers::apply_tokens(const std::map<std::string, HttpAnswer>& answers) {
  checking_ = false;
  for (const auto& held : guests_) {
    const auto guest = held.lock();
    const auto found = guest ? answers.find(guest->token()) : answers.end();
    if (found == answers.end()) continue;
    const HttpAnswer& answer = found->second;
    if (answer.status == 401) guest->peer().dismiss({"the token has expired or was revoked"});
    v1::Access access;
    // It changes when one of its takes is renamed, or the file of tokens is edited.
    if (answer.status != 200 || answer.body == guest->access().SerializeAsString() ||
        !proto::parse_bytes(answer.body, access)) {
      continue;
    }
    guest->set_access(std::move(access));
    if (const auto viewer = std::dynamic_pointer_cast<Viewer>(guest)) {
      viewer->reconsider(topics_[kReviewTopic]);
    }
  }
}

}  // namespace sinew::server
