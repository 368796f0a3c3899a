#include "server/review/notes.hpp"

#include <spdlog/spdlog.h>

#include "formats/text/words.hpp"
#include "server/access/access.hpp"
#include "server/access/tokens.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

constexpr int kNewestRemarks = 32;
constexpr std::size_t kMostRemarksOnATake = 10000;
// A live frame is seen before it is on the disk, by up to this long.
constexpr double kUnwrittenS = 5;
constexpr double kDayS = 86400;

// Anyone can type any name, so the token's is there too.
std::string author_of(const std::string& given, const v1::Access& access) {
  if (given.empty() || given == access.name()) return access.name();
  return access.name().empty() ? given : given + " (" + access.name() + ")";
}

// So that a token is told nothing of a take that it is not for.
std::filesystem::path take_to_review(const std::filesystem::path& folder, const std::string& name,
                                     const v1::Access& access) {
  require_take(access, name);
  return existing_take(folder, name);
}

std::uint32_t frame_of_note(const v1::AddNote& note, const formats::TakeFile& take) {
  const auto frames = static_cast<double>(take.frame_count());
  if (!note.has_time_of_day_s()) {
    if (note.frame() < frames) return note.frame();
    throw std::invalid_argument(fmt::format("{} has only {} frames", note.take(), frames));
  }
  const double into_s = std::remainder(note.time_of_day_s() - take.header().time_of_day_s, kDayS);
  const double rate = take.header().rate;
  if (!(into_s > -kUnwrittenS && into_s < frames / rate + kUnwrittenS))
    throw std::invalid_argument(note.take() + " was not being recorded at that time");
  const double last = take.info().finished() ? frames - 1 : HUGE_VAL;
  return std::llround(std::max(0.0, std::min(into_s * rate, last)));
}

}  // namespace

const std::string& within_letters(const std::string& text, std::size_t most, const char* what) {
  const auto starts_letter = [](unsigned char byte) { return (byte & 0xC0U) != 0x80; };
  if (std::cmp_less_equal(std::ranges::count_if(text, starts_letter), most)) return text;
  throw std::invalid_argument(fmt::format("{} has at most {} letters", what, most));
}

std::string note_owner(const v1::Access& access, const std::string& key) {
  return hash_of(access.id() + " " + key);
}

void Notes::add(const v1::AddNote& note, const v1::Access& access) {
  formats::TakeFile take(take_to_review(folder_, note.take(), access));
  require_take(access, note.take(), take.header().started_unix_s);
  v1::Remark remark;
  remark.set_frame(frame_of_note(note, take));
  if (formats::trimmed(note.text()).empty()) throw std::invalid_argument("a note needs some text");
  if (take.remarks().size() >= kMostRemarksOnATake)
    throw std::invalid_argument(fmt::format("a take has at most {} remarks", kMostRemarksOnATake));
  remark.set_take(note.take());
  remark.set_kind("note");
  remark.set_timecode(formats::timecode_of(take.header(), remark.frame()));
  remark.set_author(author_of(within_letters(note.author(), kLongestAuthor, "an author"), access));
  remark.set_text(within_letters(note.text(), kLongestRemark, "a note"));
  remark.set_made_unix_s(unix_seconds());
  take.add_note(remark, note_owner(access, note.key()));
  announce(remark);
}

void Notes::change(const v1::ChangeNote& change, const v1::Access& access) {
  formats::TakeFile take(take_to_review(folder_, change.take(), access));
  require_take(access, change.take(), take.header().started_unix_s);
  std::vector<v1::Remark> remarks = take.remarks();
  const auto note = std::ranges::find_if(remarks, [&](const v1::Remark& one) {
    return one.kind() == "note" && one.made_unix_s() == change.made_unix_s();
  });
  if (note == remarks.end()) throw HttpError(404, "The take has no such note.");
  const bool deletes = formats::trimmed(change.text()).empty();
  if (take.note_owners()[change.made_unix_s()] != note_owner(access, change.key()) &&
      !(deletes && has_right(access, kOperateRight)))
    throw HttpError(403, "Only its author can change a note.");
  note->set_text(deletes ? "" : within_letters(change.text(), kLongestRemark, "a note"));
  take.change_note(change.made_unix_s(), note->text());
  if (deletes) note->set_kind("deleted");
  announce(*note);
}

void Notes::circle(const v1::CircleTake& circle, const v1::Access& access) {
  formats::TakeFile take(take_to_review(folder_, circle.take(), access));
  require_take(access, circle.take(), take.header().started_unix_s);
  take.set_circled(!circle.undo());
  v1::Remark remark;
  remark.set_take(circle.take());
  remark.set_kind(circle.undo() ? "uncircled" : "circled");
  remark.set_author(access.name());
  remark.set_made_unix_s(unix_seconds());
  announce(remark);
}

void Notes::tell(const std::function<void(v1::Remarks&)>& change) {
  const std::scoped_lock lock(mutex_);
  v1::Remarks& newest = *newest_.mutable_remarks();
  change(newest);
  if (newest.remarks_size() > kNewestRemarks) newest.mutable_remarks()->DeleteSubrange(0, 1);
  outlet_.post(kRemarksTopic, std::make_shared<Packet>(newest_.SerializeAsString()));
}

void Notes::announce(v1::Remark remark) {
  remark.set_take_started_unix_s(index_.started_unix_s(remark.take()));
  tell([&](v1::Remarks& newest) {
    auto& list = *newest.mutable_remarks();
    const auto is_earlier = [&](const v1::Remark& one) {
      return one.take() == remark.take() && one.made_unix_s() == remark.made_unix_s();
    };
    list.erase(std::ranges::remove_if(list, is_earlier).begin(), list.end());
    *list.Add() = remark;
  });
  const std::string by = remark.author().empty() ? "" : " by " + remark.author();
  const std::string what = remark.timecode().empty()
                               ? ""
                               : fmt::format(" at frame {}: {}", remark.frame(), remark.text());
  spdlog::info("{}: {}", remark.take(), formats::on_one_line(remark.kind() + by + what));
}

void Notes::announce_rename(const std::string& from, const std::string& to) {
  v1::Remark remark;
  remark.set_take(to);
  remark.set_kind("renamed");
  remark.set_made_unix_s(unix_seconds());
  remark.set_take_started_unix_s(index_.started_unix_s(to));
  tell([&](v1::Remarks& newest) {
    for (v1::Remark& earlier : *newest.mutable_remarks()) {
      if (earlier.take() == from) earlier.set_take(to);
    }
    *newest.add_remarks() = remark;
  });
}

}  // namespace sinew::server
