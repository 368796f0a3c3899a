#include <spdlog/fmt/fmt.h>

#include <nlohmann/json.hpp>

#include "formats/calibration/rig_file.hpp"
#include "server/inputs/camera_input.hpp"
#include "server/service.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/support/kept.hpp"
#include "tests/support/raw_socket.hpp"

namespace sinew::test {
namespace {

// A real server on loopback, with one take.
class FuzzedServer {
 public:
  // A file that is open for corrections, or a rig of camera nodes that the desk may change.
  enum class With : std::uint8_t { kNothing, kDocument, kCameras };

  explicit FuzzedServer(With more = With::kNothing) {
    ServiceOptions options{Address{.port = 0}};
    options.takes.folder = scratch_.path();
    put_take_back();
    service_.emplace(options);
    if (more == With::kDocument)
      service_->open(scratch_.write("open.csv", kept_bytes("markers.csv")), "");
    Show show;
    if (more == With::kCameras) {
      show.rig = read_rig(kept_file("rig.toml"));
      for (Camera& camera : show.rig.cameras) {
        camera.source = "node";
        camera.capture.rate = 60;
      }
      write_rig(show.rig_file = scratch_ / "rig.toml", show.rig);
      show.input = open_cameras(show.setup.rig = show.rig);
      show.setup.casting.common = service_->catalog().character("mannequin");
    }
    service_->start(std::move(show));
    port_ = parse_watch_url(service_->url()).port;
  }

  // The answer, if its status is 200.
  std::optional<std::string> ask(const std::string& first_line, const std::string& body) const {
    put_take_back();
    const RawSocket socket(
        port_, header(first_line, fmt::format("Content-Length: {}", body.size())) + body);
    // So that a request that is not whole ends too.
    socket.finish_writing();
    const std::string reply = socket.read();
    insist(!reply.starts_with("HTTP/1.1 500"), reply);
    return reply.starts_with("HTTP/1.1 200") ? std::optional(reply) : std::nullopt;
  }

  // Whether it becomes a WebSocket.
  bool converse(const std::string& query, const std::string& frames) const {
    const RawSocket socket(
        port_, header("GET /v1/watch?" + query,
                      "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
                      "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA=="));
    if (!socket.read("\r\n\r\n").starts_with("HTTP/1.1 101")) return false;
    socket.write(frames);
    socket.finish_writing();
    socket.read();
    return true;
  }

 private:
  static std::string header(const std::string& first_line, const std::string& fields) {
    return first_line + " HTTP/1.1\r\nHost: 127.0.0.1\r\n" + fields + "\r\n\r\n";
  }

  void put_take_back() const {
    if (exists(scratch_ / "walk.sinew")) return;
    for (const auto& entry : std::filesystem::directory_iterator(scratch_.path())) {
      if (entry.path().extension() == ".sinew") remove(entry.path());
    }
    scratch_.write("walk.sinew", kept_bytes("walk.sinew"));
  }

  Scratch scratch_;
  std::optional<Service> service_;
  std::uint16_t port_ = 0;
};

// An input is a method with its target, and then a body.
std::function<bool(const std::string&)> requests_to(FuzzedServer::With more) {
  return [server = std::make_shared<FuzzedServer>(more)](const std::string& bytes) {
    std::vector<std::string> parts = messages_in(bytes);
    parts.resize(2);
    return server->ask(parts[0], parts[1]).has_value();
  };
}

FuzzTarget requests_target() {
  FuzzTarget target;
  for (const char* route :
       {"/healthz", "/metrics", "/v1/access", "/v1/takes?format=json", "/v1/takes/walk",
        "/v1/takes/walk/frames?first=3&count=2&character=brute", "/v1/takes/walk/scene?frame=1",
        "/v1/notes.csv", "/v1/characters", "/v1/uploads"}) {
    target.seeds.push_back(joined({std::string("GET ") + route}));
  }
  std::istringstream commands(kept_bytes("commands.jsonl"));
  for (std::string command; std::getline(commands, command);) {
    // The others need tokens or an input.
    if (command.find(R"("take": "walk")") != std::string::npos)
      target.seeds.push_back(joined({"POST /v1/control", command}));
  }
  target.accepts = requests_to(FuzzedServer::With::kNothing);
  return target;
}

// Apart from the other requests, as each change is a solve.
FuzzTarget document_target() {
  FuzzTarget target{{joined({"GET /v1/document"}),
                     joined({"GET /v1/document/graph?actor=0&marker=C7&first=1&last=9"})},
                    requests_to(FuzzedServer::With::kDocument)};
  for (
      const char* change :
      {R"({"correct": {"action": "swap", "marker": "C7", "with": "T10", "frame": 1, "last_frame": 2}})",
       R"({"gesture": 2, "cleaned": false})", R"({"undo": true})"}) {
    target.seeds.push_back(joined({"POST /v1/document", change}));
  }
  return target;
}

// An input is a few commands, as JSON. Each is followed by a look at the desk.
FuzzTarget desk_target() {
  const auto obey = [server = std::make_shared<FuzzedServer>(FuzzedServer::With::kCameras)](
                        const std::string& bytes) {
    bool is_obeyed = true;
    for (const std::string& command : messages_in(bytes.substr(0, 1000))) {
      // That starts another program.
      if (command.find("xport") != std::string::npos) return false;
      is_obeyed = server->ask("POST /v1/desk", command) && is_obeyed;
      insist(server->ask("GET /v1/desk", "").has_value(), "the desk no longer answers");
    }
    server->ask("POST /v1/desk", R"({"discard_procedure": {}})");
    return is_obeyed;
  };
  const std::string camera = R"("camera": ")" + read_rig(kept_file("rig.toml")).cameras[0].name;
  return {
      {joined({R"({"add_mask": {)" + camera +
                   R"(", "box": {"x_px": 1, "y_px": 2, "width_px": 50, "height_px": 30}}})",
               R"({"remove_mask": {)" + camera + R"(", "x_px": 15, "y_px": 25}})"}),
       joined({R"({"start_wand": {"markers_m": [0, 0.16, 0.5]}})", R"({"finish_procedure": {}})"}),
       joined({R"({"start_floor": {"arms_m": [0.4, 0.3], "marker_height_m": 0.01}})"}),
       joined({R"({"clear_masks": {}})", R"({"track_strangers": {"on": true}})"})},
      obey};
}

// An input is requests to one new upload: each a method, what follows the upload's path, a line end
// and a body. It is never started, since other targets read what it would.
FuzzTarget uploads_target() {
  const auto upload = [server = std::make_shared<FuzzedServer>()](const std::string& bytes) {
    const std::string made = server->ask("POST /v1/uploads", "").value();
    const std::string path =
        " /v1/uploads/" +
        nlohmann::json::parse(made.substr(made.find('{'))).at("id").get<std::string>();
    bool is_taken = true;
    for (const std::string& request : messages_in(bytes.substr(0, 1000))) {
      const std::size_t blank = request.find(' ');
      const std::size_t end = request.find('\n');
      if (blank >= end || end == std::string::npos || request.starts_with("POST")) continue;
      is_taken = server->ask(request.substr(0, end).replace(blank, 1, path), request.substr(end)) &&
                 is_taken;
    }
    server->ask("DELETE" + path, "");
    return is_taken;
  };
  return {
      {joined({"PUT /take?name=a%20b.c3d\nbytes", "PUT /character?name=a.glb\nbytes", "GET \n"})},
      upload};
}

// With a mask of zeros, which leaves the bytes as they are.
std::string websocket_frame(const std::string& message) {
  const std::size_t size = std::min<std::size_t>(message.size(), 125);
  return std::string{message.starts_with('{') ? '\x81' : '\x82',
                     static_cast<char>(0x80 | size),
                     0,
                     0,
                     0,
                     0} +
         message.substr(0, size);
}

// An input is the query of /v1/watch, and then a viewer's messages.
FuzzTarget viewers_target() {
  const auto converse = [server = std::make_shared<FuzzedServer>()](const std::string& bytes) {
    const std::vector<std::string> parts = messages_in(bytes);
    if (parts.empty()) return false;
    std::string frames;
    for (std::size_t i = 1; i < parts.size(); ++i) frames += websocket_frame(parts[i]);
    return server->converse(parts[0], frames);
  };
  return {{joined({"rate=30&markers=false&format=json", R"({"rate": 10, "markers": true})"}),
           joined({"take=walk&frame=3&speed=2&loop=true&character=brute",
                   R"({"steer": {"take": "walk", "frame": 9, "speed": -1, "paused": false}})",
                   "\x10\x01"}),
           joined({"review=true&skins=true"})},
          converse};
}

}  // namespace

FuzzTargets client_targets() {
  return {{"requests", requests_target},
          {"viewers", viewers_target},
          {"document", document_target},
          {"desk", desk_target},
          {"uploads", uploads_target}};
}

}  // namespace sinew::test
