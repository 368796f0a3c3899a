#pragma once

#include <optional>
#include <vector>

#include "server/access/gate.hpp"
#include "server/media/media_recorder.hpp"
#include "server/performance.hpp"
#include "server/relay/nats_options.hpp"
#include "server/shoot/other_recorders.hpp"

namespace sinew::server {

struct ServiceOptions {
  ServiceOptions(proto::Address address = {}) : entrance(std::move(address)) {}

  Entrance entrance;
  RecorderOptions takes;
  // Records a take from the first frame.
  bool record = false;
  // A folder of characters for viewers to choose from; may be empty.
  std::filesystem::path characters;
  std::string public_url;
  // With no URL, there are no gateways.
  NatsOptions nats;

  MediaSetup media;
  // The timecode of Motive or QTM, which do not say, leaves numbers out.
  bool drop_frame = false;
  OtherRecorderSetup other_recorders;
  // Where another recorder's triggers arrive, and who may send them.
  std::optional<proto::Address> trigger_in;
  std::vector<std::string> trigger_senders;
  // May be empty.
  std::filesystem::path shots;
  // Without the cast and the slate of the last run.
  bool is_fresh = false;
  // What the command line says of characters, as any text that changes with it.
  std::string given_characters;
};

// The live service: frames from an input go through the stages, into takes and out to every viewer.
class Service {
 public:
  // Takes the port at once, so make this before any slow work. Throws as WebServer does.
  explicit Service(const ServiceOptions& options = {});
  ~Service();

  std::string url() const;
  // Characters that are worn from here are offered to viewers too.
  CharacterCatalog& catalog();

  // Serves a file to work on, as /v1/document. Call it before start(). Throws FileError.
  void open(const std::filesystem::path& file, const std::string& character);

  // Call it once. Frames flow from when it returns.
  void start(Show show);

  // Passes on notices, and throws what the observer threw.
  void tend();

  // Tends and asks `done` a few times a second, on this thread. Then the input and the pipeline are
  // stopped, so the observer is not called again, and takes are finished; that may throw FileError.
  void serve_until(const std::function<bool()>& done);

  // Frames that the pipeline had no time for.
  std::size_t frames_dropped() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
