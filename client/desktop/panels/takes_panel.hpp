#pragma once

#include "client/desktop/session.hpp"

namespace sinew::client {

// A server's recorded takes: playing them, the shared review, notes and circles.
class TakesPanel {
 public:
  // Fills the window.
  void show(Session& session);

 private:
  void show_rename(Session& session);
  void show_review(Session& session);

  std::string note_;
  std::string new_name_;
  // Once the list has this take, it is played.
  std::string renamed_to_;
};

}  // namespace sinew::client
