#pragma once

#include <string>

#include "client/desktop/desk/desk_context.hpp"
#include "client/desktop/desk/desk_widgets.hpp"

namespace sinew::client {

// The steps of setting up, the slate, and the day's export.
class ShootTab {
 public:
  explicit ShootTab(DeskContext& seat) : seat_(seat) {}

  void show();

 private:
  void show_steps() const;
  void show_slate();
  void show_export();
  // It follows the server's value while it is not being typed in. True once that has ended.
  static bool slate_field(const char* label, const char* hint, const std::string& value,
                          std::string& typed);
  void send(const v1::SetSlate& slate);

  DeskContext& seat_;
  std::string scene_, take_, description_;
  v1::ExportDay export_;
};

}  // namespace sinew::client
