#include "server/service.hpp"

#include <algorithm>
#include <thread>

#include "server/broadcast.hpp"
#include "server/control_desk.hpp"

namespace sinew {
namespace {

// A queue holds this much. Less drops frames whenever a thread is scheduled late; more shows a
// stale pose for longer when the work cannot keep up.
constexpr double kSlackS = 0.1;

std::size_t backlog_at(double rate) { return std::clamp(std::ceil(kSlackS * rate), 4.0, 128.0); }

HttpAnswer answer_command(ControlDesk& desk, const std::string& json) {
  try {
    desk.obey(command_from_json(json));
    return {200, to_json(Answer{}) + "\n", true};
  } catch (const std::exception& error) {
    return {400, to_json(Answer{error.what()}) + "\n", true};
  }
}

}  // namespace

// What the stage's thread does with a frame.
class Service::Performance {
 public:
  Performance(Show show, WebServer& web, NoticeBoard& board)
      : show_(std::move(show)),
        pipeline_(show_.setup),
        vmc_(show_.vmc),
        desk_(std::make_shared<ControlDesk>(show_.setup.wardrobe)),
        web_(web),
        board_(board) {
    web_.on_control(
        [desk = desk_](const std::string& json) { return answer_command(*desk, json); });
  }

  StreamScene recast() {
    desk_->set_cast(pipeline_.cast());
    vmc_.set_cast(pipeline_.cast());
    return scene_of(show_.name, show_.setup, pipeline_);
  }

  void work(const InputFrame& input, Clock::time_point captured) {
    if (auto wardrobe = desk_->take_wardrobe()) pipeline_.dress(std::move(*wardrobe));
    const LiveFrame& live = pipeline_.process(input);
    if (live.recast) web_.set_scene(recast());
    StreamFrame frame = for_viewers(live, show_.setup.rate);
    vmc_.merge(frame);
    frame.latency_s = std::chrono::duration<double>(Clock::now() - captured).count();
    web_.publish(encode(frame));
    vmc_.send(frame);
    board_.post(live.notices);
    if (show_.observer) show_.observer(live, frame.latency_s);
  }

 private:
  Show show_;
  LivePipeline pipeline_;
  VmcLinks vmc_;
  // The network may outlive this object.
  std::shared_ptr<ControlDesk> desk_;
  WebServer& web_;
  NoticeBoard& board_;
};

void Service::start(Show show) {
  input_ = std::move(show.input);
  const double rate = show.setup.rate = input_->rate();
  show.setup.real_time = true;
  const auto performance = std::make_shared<Performance>(std::move(show), web_, board_);
  for (IncomingRoute& route : input_->routes()) web_.add_route(std::move(route));
  web_.start(performance->recast(), backlog_at(rate));
  stage_ = std::make_unique<StageThread>(
      backlog_at(rate), [performance](const InputFrame& input, Clock::time_point captured) {
        performance->work(input, captured);
      });
  input_->start([stage = stage_.get()](InputFrame frame, Clock::time_point captured) {
    stage->push(std::move(frame), captured);
  });
}

void Service::tend() {
  stage_->rethrow_failure();
  board_.post(input_->take_notices());
  if (const auto status = board_.review()) web_.set_status(encode(*status));
}

void Service::serve_until(const std::function<bool()>& done) {
  while (!done()) {
    tend();
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
  input_.reset();
  frames_dropped_ = stage_->frames_dropped();
  stage_.reset();
}

}  // namespace sinew
