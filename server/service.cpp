#include "server/service.hpp"

#include <spdlog/spdlog.h>

#include "formats/file.hpp"
#include "formats/text/redact.hpp"
#include "server/control_desk.hpp"
#include "server/desk/capture_desk.hpp"
#include "server/desk/setup_store.hpp"
#include "server/document/open_document.hpp"
#include "server/pipeline_thread.hpp"
#include "server/relay/uplink.hpp"
#include "server/shoot/recall_cast.hpp"
#include "server/shoot/trigger_listener.hpp"
#include "server/stream/stream_server.hpp"
#include "server/takes/take_folder.hpp"
#include "server/takes/take_routes.hpp"

namespace sinew::server {
namespace {

// The pipeline's queue holds this much. Less drops frames whenever a thread is scheduled late; more
// shows a stale pose for longer when the work cannot keep up.
constexpr double kSlackS = 0.1;

std::size_t backlog_at(double rate) { return std::clamp(std::ceil(kSlackS * rate), 4.0, 128.0); }

formats::TakeHeader header_of(const Show& show) {
  formats::TakeHeader header{.rate = show.setup.rate, .source = show.name};
  header.rig = rig_for_takes(show.rig.cameras.empty() ? show.setup.rig : show.rig);
  return header;
}

}  // namespace

class Service::State final : public StreamSink {
 public:
  explicit State(const ServiceOptions& options)
      : options_(options),
        gate_(options.entrance, options.takes.folder),
        catalog_(options.characters),
        uploads_(solve_queue_, catalog_),
        take_routes_(options.takes.folder, catalog_, gate_.scopes(), solve_queue_, uploads_),
        server_(options.entrance.listening()) {}

  // Nothing may come in once any part has gone.
  ~State() override {
    triggers_.reset();
    stop_capture();
    if (uplink_) uplink_->stop();
    server_.stop();
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  std::string url() const { return server_.url(); }
  CharacterCatalog& catalog() { return catalog_; }
  void open(const std::filesystem::path& file, const std::string& character) {
    document_.emplace(file, character, catalog_);
  }
  std::size_t frames_dropped() const { return frames_dropped_; }

  void post(Topic topic, SharedPacket packet) override {
    if (topic == kSceneTopic) gate_.scopes().set_live_scene(packet);
    if (uplink_) uplink_->post(topic, packet);
    server_.post(topic, std::move(packet));
  }
  void publish(FramePacket frame) override {
    server_.publish(frame);
    if (uplink_) uplink_->publish(std::move(frame));
  }

  void start(Show show) {
    input_ = std::move(show.input);
    show.setup.rate = input_ ? input_->rate() : 0;
    show.setup.real_time = true;
    const std::filesystem::path& folder = options_.takes.folder;
    if (!folder.empty() && input_) {
      prepare_take_folder(folder);
      settle_journals(folder);
      recorder_ = std::make_unique<Recorder>(options_.takes, header_of(show), board_);
    }
    const std::filesystem::path cast_folder = formats::extension_of(show.rig_file) == ".toml"
                                                  ? absolute(show.rig_file).parent_path()
                                                  : folder;
    recall(cast_folder, show);
    timecode_.emplace(show.setup.rate, !options_.media.ltc.empty());
    if (input_) prepare_shoot(show);
    Shoot* const shoot = shoot_ ? &*shoot_ : nullptr;
    character_changes_.emplace(show.setup.casting, catalog_, *memory_, board_);
    capture_desk_.emplace(show, input_.get(),
                          CaptureDesk::Parts{catalog_, *character_changes_, board_, *memory_,
                                             recorder_.get(), shoot, folder, cast_folder,
                                             options_.media.ltc.empty() ? nullptr : &*timecode_});
    const Responder respond = std::bind_front(&State::respond, this);
    if (!options_.nats.url.empty()) uplink_.emplace(options_.nats, respond, board_);
    // After the uplink, since it may have a review to tell of.
    desk_.emplace(ControlDesk::Parts{gate_, catalog_, *character_changes_, shoot, *this, folder,
                                     options_.public_url});
    server_.metrics().add_capture(show.setup.rig);
    if (input_) {
      perform(std::move(show));
    } else {
      post(kSceneTopic,
           std::make_shared<Packet>(proto::encode(proto::StreamScene{.name = show.name})));
    }
    if (uplink_) uplink_->start();
    server_.start(respond);
  }

  void tend() {
    if (pipeline_) {
      pipeline_->rethrow_failure();
      server_.metrics().set_frames_dropped(frames_dropped_ = pipeline_->frames_dropped());
      board_.post(input_->take_notices());
      board_.post(timecode_->take_notices());
    }
    if (desk_) desk_->review().tend();
    const Recorder::State recorder = recorder_ ? recorder_->review() : Recorder::State();
    server_.metrics().set_recorder(!recorder.take.empty(), recorder.waiting_bytes,
                                   recorder.frames_lost);
    const auto changed = board_.review([this](const Notice& notice) {
      // A take's file is passed around.
      if (recorder_)
        recorder_->add_notice(
            {notice.kind, notice.subject, formats::without_places(notice.text), notice.over});
    });
    if (!changed && recorder.take == status_.recording) return;
    if (recorder.take != status_.recording) log_take(recorder.take);
    status_ = {changed ? changed->notices : status_.notices, recorder.take};
    server_.metrics().set_notices(status_.notices);
    if (capture_desk_) capture_desk_->set_status(status_);
    post(kStatusTopic, std::make_shared<Packet>(proto::encode(status_)));
  }

  void finish() {
    triggers_.reset();
    stop_capture();
    if (shoot_) shoot_->stop_at_once();
    if (desk_) desk_->review().tend(true);
    if (recorder_) recorder_->finish();
  }

 private:
  void recall(const std::filesystem::path& folder, Show& show) {
    // A server that only has takes changes no cast, and must not forget one.
    memory_.emplace(input_ ? folder : "", options_.is_fresh, board_);
    const std::string& given = options_.given_characters;
    if (!given.empty() && given != memory_->now().given_characters) memory_->give_characters(given);
    if (input_)
      board_.post(recall_cast(memory_->now(), folder, input_->names_nobody(), catalog_, show));
  }

  void prepare_shoot(const Show& show) {
    if (options_.media.ltc.empty())
      input_->give_timecode(std::bind_front(&TimecodeSource::observe, &*timecode_),
                            options_.drop_frame);
    media_.emplace(
        options_.media, input_->cameras().get(),
        show.rig.cameras.empty() ? show.setup.rig : show.rig,
        [this] { return capture_desk_->rig(); }, *timecode_, board_);
    if (!recorder_) return;
    shoot_.emplace(
        Shoot::Parts{*recorder_, *media_, *timecode_, *memory_, board_, options_.takes.folder},
        options_.other_recorders);
    if (options_.trigger_in) triggers_.emplace(*options_.trigger_in, options_.trigger_senders);
    if (options_.shots.empty() ||
        absolute(options_.shots).lexically_normal() == memory_->now().shots)
      return;
    v1::SetSlate slate;
    slate.set_shots(absolute(options_.shots).lexically_normal());
    shoot_->set_slate(slate);
  }

  void perform(Show show) {
    const double rate = show.setup.rate;
    const auto performance = std::make_shared<LivePerformance>(
        std::move(show),
        LivePerformance::Services{*this, board_, server_.metrics(), catalog_, *character_changes_,
                                  *timecode_, recorder_.get()});
    capture_desk_->attend(performance);
    for (IncomingRoute& route : input_->routes()) server_.add_route(std::move(route));
    if (options_.record && shoot_) shoot_->start({});
    pipeline_ = std::make_unique<PipelineThread>(
        backlog_at(rate), std::bind_front(&LivePerformance::work, performance));
    media_->start();
    input_->start([this, rate](pipeline::InputFrame frame, Clock::time_point captured) {
      const double captured_s = std::chrono::duration<double>(captured.time_since_epoch()).count();
      if (recorder_) recorder_->add_input(frame, captured_s, timecode_->at(captured_s));
      server_.metrics().count_input(frame);
      if (3 * pipeline_->push(std::move(frame), captured) > backlog_at(rate)) server_.ease_off();
    });
    if (triggers_) triggers_->start(*shoot_, board_);
  }

  HttpAnswer respond(const HttpRequest& request) {
    return gate_.answer(request, [&](const v1::Access& access) {
      if (request.path() == proto::kControlRoute) return desk_->answer(request, access);
      if (auto answer = document_ ? document_->answer(request, access) : std::nullopt)
        return std::move(*answer);
      if (request.path() == proto::kDeskRoute) return capture_desk_->answer(request, access);
      if (auto answer = uploads_.answer(request, access)) return std::move(*answer);
      if (auto answer = take_routes_.answer(request, access)) return std::move(*answer);
      throw HttpError(404, "Not found. This is Sinew; its stream is the WebSocket /v1/watch.");
    });
  }

  void log_take(const std::string& take) const {
    if (!status_.recording.empty()) spdlog::info("{}: stopped", status_.recording);
    if (!take.empty())
      spdlog::info("recording {}", take_path(options_.takes.folder, take).string());
  }

  void stop_capture() {
    input_.reset();
    if (pipeline_) pipeline_->drain();
    pipeline_.reset();
  }

  ServiceOptions options_;
  Gate gate_;
  CharacterCatalog catalog_;
  SolveQueue solve_queue_;
  Uploads uploads_;
  TakeRoutes take_routes_;
  std::optional<OpenDocument> document_;
  NoticeBoard board_;
  StreamServer server_;
  std::unique_ptr<Recorder> recorder_;
  std::optional<ShootMemory> memory_;
  std::optional<TimecodeSource> timecode_;
  std::optional<MediaRecorder> media_;
  std::optional<Shoot> shoot_;
  std::optional<TriggerListener> triggers_;
  std::optional<CharacterChanges> character_changes_;
  std::optional<ControlDesk> desk_;
  std::optional<CaptureDesk> capture_desk_;
  std::optional<Uplink> uplink_;
  std::unique_ptr<PipelineThread> pipeline_;
  std::unique_ptr<Input> input_;
  proto::StreamStatus status_;
  std::size_t frames_dropped_ = 0;
};

Service::Service(const ServiceOptions& options) : state_(std::make_unique<State>(options)) {}

Service::~Service() = default;

std::string Service::url() const { return state_->url(); }

CharacterCatalog& Service::catalog() { return state_->catalog(); }

void Service::open(const std::filesystem::path& file, const std::string& character) {
  state_->open(file, character);
}

void Service::start(Show show) { state_->start(std::move(show)); }

void Service::tend() { state_->tend(); }

void Service::serve_until(const std::function<bool()>& done) {
  while (!done()) {
    tend();
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
  }
  state_->finish();
}

std::size_t Service::frames_dropped() const { return state_->frames_dropped(); }

}  // namespace sinew::server
