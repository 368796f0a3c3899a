#include "server/takes/other_takes.hpp"

#include <fmt/format.h>

#include "formats/corrections/corrections.hpp"
#include "formats/output/partial_file.hpp"
#include "formats/paths.hpp"
#include "formats/take/take_file.hpp"
#include "server/net/http.hpp"
#include "server/takes/character_catalog.hpp"
#include "server/takes/take_folder.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

// The earliest of all times, for a file that is not there.
std::filesystem::file_time_type written_at(const std::filesystem::path& path) {
  std::error_code absent;
  return last_write_time(path, absent);
}

}  // namespace

OtherTakes::~OtherTakes() {
  for (const auto& [name, attempt] : attempts_) queue_.cancel(attempt.ticket);
}

double OtherTakes::started_unix_s(const std::string& name) const {
  return std::chrono::duration<double>(
             std::chrono::file_clock::to_sys(written_at(folder_ / name)).time_since_epoch())
      .count();
}

v1::TakeInfo OtherTakes::unsolved_info(const std::string& name) const {
  v1::TakeInfo info;
  info.set_name(name);
  info.set_source(name);
  info.set_finished(true);
  info.set_unsolved(true);
  info.set_started_unix_s(started_unix_s(name));
  return info;
}

SolveQueue::Ticket OtherTakes::start(const std::string& name) {
  const std::filesystem::path solved = take_file_named(folder_, name);
  const std::filesystem::path partial = solved.string() + ".part";
  create_directories(solved.parent_path());
  const std::string character(sim::kBuiltInCharacters[0]);
  return queue_.add(
      {folder_ / name, character, route_to_character(character), partial, started_unix_s(name)},
      [solved, partial] {
        if (formats::is_there(solved))
          formats::TakeFile(partial).copy_review_of(formats::TakeFile(solved));
        formats::move_into_place(partial, solved);
      });
}

void OtherTakes::require_solved(const std::string& name) {
  if (!is_other_take(folder_, name)) return;
  const std::filesystem::path solved = take_file_named(folder_, name);
  const auto corrected = written_at(formats::corrections_beside(folder_ / name));
  const auto written = std::max(written_at(folder_ / name), corrected);
  const bool is_fresh = formats::is_there(solved) && written_at(solved) >= corrected &&
                        formats::TakeFile(solved).header().started_unix_s == started_unix_s(name);
  const std::scoped_lock lock(mutex_);
  auto attempt = attempts_.find(name);
  if (attempt == attempts_.end() && is_fresh) return;
  v1::Upload news;
  if (attempt != attempts_.end()) news = queue_.news_of(attempt->second.ticket);
  const bool is_over = news.state() != "waiting" && news.state() != "working";
  if (is_over && (attempt == attempts_.end() || attempt->second.written != written ||
                  (news.state() == "done" && !formats::is_there(solved)))) {
    attempts_[name] = {written, start(name)};
    news.set_state("waiting");
  }
  if (news.state() == "done") return;
  if (news.state() == "failed") throw HttpError(422, news.error());
  throw HttpError(503, news.state() == "waiting"
                           ? "The take is being solved: waiting for its turn."
                           : fmt::format("The take is being solved: {}, {:.0f}%.", news.task(),
                                         100 * news.share()));
}

}  // namespace sinew::server
