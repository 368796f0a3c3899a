#pragma once

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "server/takes/character_catalog.hpp"
#include "sinew/v1/desk.pb.h"

namespace sinew::server {

// Delivers a folder's takes, one after the other, each in a process of the lowest priority. What
// has not changed since the last time is passed over. Any thread may call it.
class DayExporter {
 public:
  DayExporter(std::filesystem::path takes, CharacterCatalog& catalog)
      : takes_(std::move(takes)), catalog_(catalog) {}

  // `recording` is left out. Throws an HttpError, or std::invalid_argument.
  void start(const v1::ExportDay& order, const std::string& recording);
  // Nothing before the first.
  std::optional<v1::DayExport> state() const;

 private:
  void run(const std::vector<std::filesystem::path>& takes, const v1::ExportDay& order,
           const std::stop_token& stop);
  // Gives what is doubtful about it, or throws why it failed.
  std::string deliver(const std::filesystem::path& take, const v1::ExportDay& order,
                      const std::stop_token& stop);
  std::vector<std::string> characters_of(const std::filesystem::path& take,
                                         const v1::ExportDay& order);
  void add_trouble(const std::string& take, const std::string& text);

  std::filesystem::path takes_;
  CharacterCatalog& catalog_;
  mutable std::mutex mutex_;
  std::optional<v1::DayExport> state_;
  std::jthread thread_;
};

}  // namespace sinew::server
