#include "client/desktop/desk/desk_link.hpp"

#include <fmt/core.h>
#include <stb_image.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "client/control_client.hpp"
#include "platform/url.hpp"
#include "proto/address.hpp"

namespace sinew::client {
namespace {

using namespace std::chrono_literals;
using DeskClock = std::chrono::steady_clock;

constexpr auto kCloseLookEvery = 80ms;
constexpr auto kIdleLookEvery = 500ms;
constexpr auto kWishLasts = 700ms;
constexpr auto kPatienceForDesk = 5s;
constexpr auto kPatienceToEnd = 1s;

std::shared_ptr<const PreviewPixels> decode_preview(const std::string& jpeg) {
  constexpr int kLargestSide = 4096;
  const auto* bytes = reinterpret_cast<const stbi_uc*>(jpeg.data());
  const auto size = static_cast<int>(jpeg.size());
  PreviewPixels image;
  int channels = 0;
  if (stbi_info_from_memory(bytes, size, &image.width, &image.height, &channels) == 0 ||
      std::max(image.width, image.height) > kLargestSide) {
    return nullptr;
  }
  stbi_uc* pixels = stbi_load_from_memory(bytes, size, &image.width, &image.height, &channels, 4);
  if (pixels == nullptr) return nullptr;
  image.rgba.assign(pixels, pixels + 4L * image.width * image.height);
  stbi_image_free(pixels);
  return std::make_shared<PreviewPixels>(std::move(image));
}

std::string desk_trouble(const HttpReply& reply) {
  if (reply.status == 401 || reply.status == 403) {
    return "This link may not operate the capture. Connect to the capture server itself with a "
           "token "
           "that has the right `operate`, from `sinew token add`.";
  }
  return "The server has no desk to offer (" + reply.summary() + ").";
}

DeskLink::View fetch_desk(const proto::ServerLink& server, const std::string& query) {
  try {
    const HttpReply reply =
        http_request(server, fmt::format("{}?format=protobuf{}", proto::kDeskRoute, query));
    auto desk = std::make_shared<v1::Desk>();
    if (reply.status != 200 || !proto::parse_bytes(reply.body, *desk))
      return {.trouble = desk_trouble(reply)};
    DeskLink::View view{desk};
    for (const v1::DeskCamera& camera : desk->cameras()) {
      view.previews.push_back(decode_preview(camera.preview()));
    }
    return view;
  } catch (const std::exception& error) {
    return {.trouble =
                fmt::format("The desk is not connected: {}. It keeps trying.", error.what())};
  }
}

// Commands of one key are steps of one slider.
std::string slider_key(const v1::DeskCommand& command) {
  if (!command.has_tune_camera()) return {};
  const v1::Tuning& tuning = command.tune_camera().tuning();
  return fmt::format("{:d}{:d}{:d}{}", tuning.has_exposure_s(), tuning.has_gain(),
                     tuning.has_threshold(), command.tune_camera().camera());
}

}  // namespace

class DeskLink::Line {
 public:
  struct BackgroundTask {
    DeskTopic topic;
    std::string_view route;
    std::string json;
    std::string slider;
    std::uint64_t number = 0;
  };

  explicit Line(proto::ServerLink link) : server(std::move(link)) {}

  void follow() {
    std::unique_lock lock(mutex);
    while (!ending) {
      const DeskClock::time_point start = DeskClock::now();
      const std::uint64_t shown = answered;
      const std::string query = start < previews_until ? previews_query : "";
      asked = start;
      lock.unlock();
      View fetched = fetch_desk(server, query);
      lock.lock();
      asked.reset();
      view = std::move(fetched);
      confirmed = shown;
      const auto is_due = [&] { return ending || answered != shown; };
      changed.wait_until(lock, start + kCloseLookEvery, is_due);
      changed.wait_until(lock, start + kIdleLookEvery,
                         [&] { return is_due() || (view.desk && DeskClock::now() < close_until); });
    }
    leave();
  }

  void send_all() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return ending || !tasks.empty(); });
      if (tasks.empty()) break;
      const BackgroundTask task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      const v1::Answer answer = post(task);
      lock.lock();
      const bool failed = !answer.error().empty();
      outcomes[task.topic] = {failed ? answer.error() : answer.warning(), failed, DeskClock::now()};
      answered = task.number;
      changed.notify_all();
    }
    leave();
  }

  void add(BackgroundTask task) {
    const std::scoped_lock lock(mutex);
    if (!task.slider.empty())
      std::erase_if(tasks,
                    [&](const BackgroundTask& other) { return other.slider == task.slider; });
    task.number = ++given;
    tasks.push_back(std::move(task));
    changed.notify_all();
  }

  const proto::ServerLink server;
  std::mutex mutex;
  std::condition_variable changed;
  bool ending = false;
  int running = 2;
  View view;
  // When the request that is under way was made.
  std::optional<DeskClock::time_point> asked;
  DeskClock::time_point close_until;
  DeskClock::time_point previews_until;
  std::string previews_query;
  std::deque<BackgroundTask> tasks;
  // The last command's number, that of the last to be answered, and that of the last in `view`.
  std::uint64_t given = 0;
  std::uint64_t answered = 0;
  std::uint64_t confirmed = 0;
  std::map<DeskTopic, DeskOutcome> outcomes;

 private:
  v1::Answer post(const BackgroundTask& task) const {
    try {
      return post_command(server, task.route, task.json);
    } catch (const std::exception& error) {
      v1::Answer answer;
      answer.set_error(error.what());
      return answer;
    }
  }

  void leave() {
    running -= 1;
    changed.notify_all();
  }
};

DeskLink::DeskLink(proto::ServerLink server)
    : line_(std::make_shared<Line>(std::move(server))),
      follower_(&Line::follow, line_),
      sender_(&Line::send_all, line_) {}

DeskLink::~DeskLink() {
  std::unique_lock lock(line_->mutex);
  line_->ending = true;
  line_->changed.notify_all();
  const bool ended =
      line_->changed.wait_for(lock, kPatienceToEnd, [&] { return line_->running == 0; });
  lock.unlock();
  for (std::thread* thread : {&follower_, &sender_}) ended ? thread->join() : thread->detach();
}

DeskLink::View DeskLink::view() const {
  const std::scoped_lock lock(line_->mutex);
  if (line_->asked && DeskClock::now() > *line_->asked + kPatienceForDesk) {
    return {.trouble = "The server does not answer. Check its machine and the network."};
  }
  View view = line_->view;
  view.busy = line_->confirmed != line_->given;
  return view;
}

void DeskLink::look_closely() {
  const std::scoped_lock lock(line_->mutex);
  const DeskClock::time_point now = DeskClock::now();
  if (std::exchange(line_->close_until, now + kWishLasts) < now) line_->changed.notify_all();
}

void DeskLink::want_previews(int width, const std::string& camera) {
  look_closely();
  const std::scoped_lock lock(line_->mutex);
  line_->previews_until = DeskClock::now() + kWishLasts;
  line_->previews_query =
      fmt::format("&preview={}&camera={}", width, platform::percent_encoded(camera));
}

void DeskLink::send(DeskTopic topic, const v1::DeskCommand& command) {
  line_->add({topic, proto::kDeskRoute, proto::message_as_json(command), slider_key(command)});
}

void DeskLink::send(DeskTopic topic, const v1::Command& command) {
  line_->add({topic, proto::kControlRoute, proto::message_as_json(command)});
}

void DeskLink::refuse(DeskTopic topic, const std::string& reason) {
  const std::scoped_lock lock(line_->mutex);
  line_->outcomes[topic] = {reason, true, DeskClock::now()};
}

DeskOutcome DeskLink::outcome(DeskTopic topic) const {
  const std::scoped_lock lock(line_->mutex);
  return line_->outcomes[topic];
}

}  // namespace sinew::client
