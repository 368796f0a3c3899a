#include "server/notice_board.hpp"

#include <spdlog/spdlog.h>

namespace sinew::server {

void NoticeBoard::post(std::span<const Notice> notices) {
  if (notices.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (const Notice& notice : notices) waiting_.push(notice);
}

std::optional<proto::StreamStatus> NoticeBoard::review(
    const std::function<void(const Notice&)>& hear) {
  FreshQueue<Notice> posted(kMostWaiting);
  {
    const std::scoped_lock lock(mutex_);
    std::swap(posted, waiting_);
  }
  bool changed = false;
  std::vector<Notice>& standing = standing_.notices;
  while (!posted.empty()) {
    const Notice notice = posted.pop();
    const bool is_good = notice.over || notice.severity == Severity::kInfo;
    spdlog::log(is_good ? spdlog::level::info : spdlog::level::warn, "{}", notice.text);
    if (hear) hear(notice);
    const std::size_t ended = std::erase_if(standing, [&](const Notice& other) {
      return other.kind == notice.kind && other.subject == notice.subject;
    });
    changed = changed || ended > 0 || !notice.over;
    if (!notice.over) standing.push_back(notice);
    if (standing.size() > kMostStanding) standing.erase(standing.begin());
  }
  return changed ? std::optional(standing_) : std::nullopt;
}

}  // namespace sinew::server
