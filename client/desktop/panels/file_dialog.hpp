#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace sinew::client {

// Lets the user pick a file of this machine.
class FileDialog {
 public:
  enum class Kind : std::uint8_t { kSource, kTake, kCharacter, kToml, kTable };
  using Picked = std::function<void(const std::filesystem::path&)>;

  // It starts in the folder where the last file was picked, or else in `folder`.
  void open(const std::string& title, Kind kind, const std::filesystem::path& folder,
            Picked picked);
  bool is_open() const { return static_cast<bool>(picked_); }

  // Once for each picture.
  void show();

 private:
  bool is_wanted(const std::filesystem::path& file) const;
  void enter(const std::filesystem::path& folder);
  void show_entries();
  void accept(const std::filesystem::path& path);

  std::string title_;
  Kind kind_ = Kind::kSource;
  Picked picked_;
  std::filesystem::path folder_;
  // Folders first, each with a slash at its end.
  std::vector<std::string> entries_;
  std::string typed_;
  std::string trouble_;
};

}  // namespace sinew::client
