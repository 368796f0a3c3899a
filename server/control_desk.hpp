#pragma once

#include "server/access/gate.hpp"
#include "server/character_changes.hpp"
#include "server/review/notes.hpp"
#include "server/review/shared_review.hpp"
#include "server/shoot/shoot.hpp"
#include "server/takes/character_catalog.hpp"
#include "server/takes/recorder.hpp"

namespace sinew::server {

// Reads a POST's JSON into `command`, calls `obey`, and gives its Answer or else the error as one.
HttpAnswer answer_command(const HttpRequest& request, google::protobuf::Message& command,
                          const std::function<void(v1::Answer&)>& obey);

// Carries out the commands of /v1/control, on the callers' threads.
class ControlDesk {
 public:
  // All of it must outlive the desk's use.
  struct Parts {
    Gate& gate;
    CharacterCatalog& catalog;
    CharacterChanges& character_changes;
    // Null if nothing can be recorded.
    Shoot* shoot;
    StreamSink& outlet;
    std::filesystem::path takes;
    // The start of a link; may be empty.
    std::string public_url;
  };

  explicit ControlDesk(Parts parts)
      : parts_(std::move(parts)),
        notes_(parts_.takes, parts_.gate.scopes().takes(), parts_.outlet),
        review_(parts_.takes, parts_.gate.scopes().takes(), parts_.catalog, parts_.outlet) {}

  SharedReview& review() { return review_; }

  HttpAnswer answer(const HttpRequest& request, const v1::Access& access);

 private:
  void obey(const v1::Command& command, const v1::Access& access, v1::Answer& answer);
  void operate(const v1::Command& command, const v1::Access& access, v1::Answer& answer);
  Shoot& shoot() const;
  void share(const v1::Share& share, const v1::Access& giver, v1::Answer& answer) const;

  Parts parts_;
  Notes notes_;
  SharedReview review_;
};

}  // namespace sinew::server
