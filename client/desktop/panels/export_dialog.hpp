#pragma once

#include <optional>

#include "client/desktop/session.hpp"

namespace sinew::client {

// Asks how to write what is shown, and has the server write it.
class ExportDialog {
 public:
  // The settings are kept from one export to the next.
  void open(const Session& session);
  // Once for each picture. `marked` are frames that can be exported alone.
  void show(Session& session, const std::optional<FrameRange>& marked);

 private:
  void show_format(const v1::Document& document);
  void show_delivery(const Session& session);
  v1::Export order(const std::optional<FrameRange>& marked) const;

  bool opens_ = false;
  bool waits_ = false;
  std::string path_;
  std::string extension_ = ".fbx";
  v1::Delivery delivery_;
  bool only_marked_ = true;
  bool replaces_ = false;
};

}  // namespace sinew::client
