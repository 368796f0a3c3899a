#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "client/desktop/panels/file_dialog.hpp"

namespace sinew::client {

// Asks what a capture server is to be started with, and keeps the answers for the next time.
class CaptureDialog {
 public:
  void open();
  // Once for each picture. Gives a file of settings for `sinew serve` when the user starts it.
  std::optional<std::filesystem::path> show();

 private:
  void show_field(const char* label, const char* key, const char* hint,
                  std::optional<FileDialog::Kind> kind = {});
  std::filesystem::path save() const;

  bool opens_ = false;
  // One of the inputs' keys.
  std::string input_ = "rig";
  // By their keys in the file.
  std::map<std::string, std::string> values_;
  FileDialog files_;
  std::string trouble_;
};

}  // namespace sinew::client
