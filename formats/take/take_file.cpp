#include "formats/take/take_file.hpp"

#include <fmt/core.h>

#include <cmath>

#include "formats/text/redact.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"
#include "proto/messages.hpp"
#include "proto/time_messages.hpp"

namespace sinew::formats {
namespace {

// "Sinw".
constexpr std::int64_t kTakeApplication = 0x53696E77;
constexpr std::int64_t kTakeVersion = 1;
constexpr std::int64_t kMostTakeFrames = 4'000'000'000;

constexpr const char* kTakeTables = R"sql(
  CREATE TABLE take (key TEXT PRIMARY KEY, value);
  CREATE TABLE inputs (frame INTEGER PRIMARY KEY, input BLOB NOT NULL);
  CREATE TABLE frames (frame INTEGER PRIMARY KEY, solved BLOB NOT NULL);
  CREATE TABLE scenes (frame INTEGER PRIMARY KEY, scene BLOB NOT NULL);
  CREATE TABLE documents (frame INTEGER, kind TEXT, name TEXT, toml TEXT);
  CREATE TABLE remarks (frame INTEGER, kind TEXT, author TEXT, text TEXT, made_unix_s REAL);
  CREATE TABLE losses (first INTEGER PRIMARY KEY, last INTEGER NOT NULL);
)sql";
constexpr const char* kSetFact = "INSERT OR REPLACE INTO take VALUES (?, ?)";
constexpr const char* kAddRemark =
    "INSERT INTO remarks SELECT ?1, ?2, ?3, ?4, ?5 WHERE NOT EXISTS (SELECT 1 FROM remarks "
    "WHERE made_unix_s = ?5 AND frame = ?1 AND kind = ?2 AND author = ?3 AND text = ?4)";
constexpr const char* kAddLoss =
    "INSERT INTO losses VALUES (?1, ?2) ON CONFLICT (first) DO UPDATE SET last = max(last, ?2)";

std::string owner_key(double made_unix_s) { return fmt::format("owner {}", made_unix_s); }

std::int64_t whole_answer(Query query) { return query.next() ? query.whole(0) : 0; }

// It must not open the file: closing that would drop the locks that this process has on it.
const std::filesystem::path& readable(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::file_size(path, error) == 0)
    throw DamagedDatabase(path, "the file is empty");
  if (error) throw FileError(path, "cannot be read: " + error.message());
  return path;
}

}  // namespace

TakeFile::TakeFile(const std::filesystem::path& path) : database_(readable(path)) {
  if (whole_answer(database_.query("PRAGMA application_id")) != kTakeApplication) {
    throw FileError(path, "this database is no Sinew take");
  }
  const std::int64_t version = whole_answer(database_.query("PRAGMA user_version"));
  if (version != kTakeVersion) {
    throw FileError(path, unknown_version("a take", version, kTakeVersion));
  }
  header_.rate = fact("rate").real(0);
  header_.started_unix_s = fact("started_unix_s").real(0);
  header_.time_of_day_s = fact("time_of_day_s").real(0);
  header_.source = platform::as_utf8(fact("source").bytes(0));
  header_.rig = fact("rig").bytes(0);
  if (!(header_.rate >= 0.01 && header_.rate <= 1e6 && header_.time_of_day_s >= 0 &&
        header_.time_of_day_s < 1e6)) {
    throw FileError(path, "its rate or its time of day is damaged");
  }
  read_later_facts();
}

// A take need not have these.
void TakeFile::read_later_facts() {
  std::map<std::string, double, std::less<>> numbers;
  for (Query row = database_.query(
           "SELECT key, value FROM take WHERE key LIKE 'timecode%' OR key LIKE 'slate%'");
       row.next();) {
    const std::string key(row.bytes(0));
    numbers[key] = row.real(1);
    if (key == "slate_scene") header_.slate.set_scene(platform::as_utf8(row.bytes(1)));
    if (key == "slate_description") header_.slate.set_description(platform::as_utf8(row.bytes(1)));
    if (key == "slate_take") header_.slate.set_take(row.whole(1));
  }
  if (!numbers.contains("timecode_rate")) return;
  header_.timecode = {numbers["timecode_rate"], numbers["timecode_drop_frame"] != 0,
                      numbers["timecode_frames"], numbers["timecode_pace"]};
  if (!header_.timecode->is_sound()) throw FileError(path(), "its timecode is damaged");
}

void TakeFile::write_timecode(const Timecode& timecode) {
  database_.run(kSetFact, "timecode_rate", timecode.rate.hz());
  database_.run(kSetFact, "timecode_drop_frame", std::int64_t{timecode.drop_frame ? 1 : 0});
  database_.run(kSetFact, "timecode_frames", timecode.frames);
  database_.run(kSetFact, "timecode_pace", timecode.pace);
  header_.timecode = timecode;
}

TakeFile::TakeFile(const std::filesystem::path& path, TakeHeader header)
    : database_(path), header_(std::move(header)) {
  // With a write-ahead log, a take that was cut off would be in two files. So SQLite's default of a
  // rollback journal stays.
  database_.run_script("PRAGMA page_size = 32768");
  database_.in_one_commit([&] {
    database_.run_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                     kTakeApplication, kTakeVersion, kTakeTables)
                             .c_str());
    database_.run(kSetFact, "rate", header_.rate);
    database_.run(kSetFact, "started_unix_s", header_.started_unix_s);
    database_.run(kSetFact, "time_of_day_s", header_.time_of_day_s);
    database_.run(kSetFact, "source", platform::as_utf8(header_.source));
    database_.run(kSetFact, "rig", header_.rig);
    for (const char* key : {"finished", "circled"}) database_.run(kSetFact, key, std::int64_t{0});
    if (header_.timecode) write_timecode(*header_.timecode);
    if (header_.slate.scene().empty()) return;
    database_.run(kSetFact, "slate_scene", header_.slate.scene());
    database_.run(kSetFact, "slate_take", std::int64_t{header_.slate.take()});
    database_.run(kSetFact, "slate_description", header_.slate.description());
  });
}

Query TakeFile::fact(const char* key) const {
  Query query = database_.query("SELECT value FROM take WHERE key = ?", key);
  if (!query.next()) throw FileError(path(), fmt::format("its table `take` has no {}", key));
  return query;
}

std::int64_t TakeFile::frame_count() const {
  std::int64_t count = 0;
  for (const char* sql : {"SELECT max(frame) + 1 FROM inputs", "SELECT max(frame) + 1 FROM frames",
                          "SELECT max(last) + 1 FROM losses"}) {
    count = std::max(count, whole_answer(database_.query(sql)));
  }
  if (count > kMostTakeFrames) throw FileError(path(), "a frame's number is damaged");
  return count;
}

std::int64_t TakeFile::checked_frame_count() const {
  // A rig whose cameras are all away leaves holes: an hour at 120 Hz, and more in a long take.
  constexpr std::int64_t kMostInHoles = 500'000;
  constexpr std::int64_t kHolesForARow = 20;
  const std::int64_t count = frame_count();
  if (count <= kMostInHoles) return count;
  const auto ask = [&](const char* sql) { return whole_answer(database_.query(sql)); };
  const std::int64_t rows =
      std::max(ask("SELECT count(*) FROM inputs"), ask("SELECT count(*) FROM frames"));
  const std::int64_t lost = ask("SELECT sum(last - first + 1) FROM losses");
  if (lost >= count - kMostInHoles - kHolesForARow * rows) return count;
  throw FileError(
      path(), fmt::format("a frame's number is damaged: it has {} frames, but one is numbered {}",
                          rows, count - 1));
}

v1::TakeInfo TakeFile::info() const {
  v1::TakeInfo info;
  info.set_name(platform::as_utf8(path().stem().string()));
  info.set_rate(header_.rate);
  info.set_finished(fact("finished").whole(0) != 0);
  info.set_frames(frame_count());
  info.set_started_unix_s(header_.started_unix_s);
  info.set_timecode(timecode_of(header_, 0));
  const Timecode start = *start_of(header_).timecode;
  info.set_timecode_rate(std::lround(start.rate.hz()));
  proto::pack(start, *info.mutable_start());
  if (!header_.slate.scene().empty()) *info.mutable_slate() = header_.slate;
  info.set_source(header_.source);
  info.set_circled(fact("circled").whole(0) != 0);
  for (Query actors = database_.query("SELECT DISTINCT name FROM documents WHERE kind != 'prop'");
       actors.next();) {
    info.add_actors(platform::as_utf8(actors.bytes(0)));
  }
  for (Query losses = database_.query("SELECT first, last FROM losses"); losses.next();) {
    v1::Loss& loss = *info.add_losses();
    loss.set_first(losses.whole(0));
    loss.set_last(losses.whole(1));
  }
  return info;
}

std::vector<v1::Remark> TakeFile::remarks() const {
  std::vector<v1::Remark> remarks;
  for (Query row = database_.query(
           "SELECT frame, kind, author, text, made_unix_s FROM remarks ORDER BY frame, rowid");
       row.next();) {
    v1::Remark& remark = remarks.emplace_back();
    remark.set_take(platform::as_utf8(path().stem().string()));
    remark.set_frame(row.whole(0));
    remark.set_timecode(timecode_of(header_, remark.frame()));
    remark.set_kind(platform::as_utf8(row.bytes(1)));
    remark.set_author(platform::as_utf8(row.bytes(2)));
    // A stored notice may quote a camera's source, password and all.
    remark.set_text(
        platform::as_utf8(remark.kind() == "notice" ? without_places(row.bytes(3)) : row.bytes(3)));
    remark.set_made_unix_s(row.real(4));
  }
  return remarks;
}

std::vector<std::int64_t> TakeFile::cast_frames() const {
  std::vector<std::int64_t> frames;
  for (Query row = database_.query("SELECT frame FROM scenes ORDER BY frame"); row.next();) {
    frames.push_back(row.whole(0));
  }
  return frames;
}

v1::Scene TakeFile::scene(std::int64_t cast_frame) const {
  Query row = database_.query("SELECT scene FROM scenes WHERE frame = ?", cast_frame);
  v1::Scene scene;
  if (!row.next() || !proto::parse_bytes(row.bytes(0), scene)) {
    throw FileError(path(), fmt::format("the scene of frame {} is missing or damaged", cast_frame));
  }
  return scene;
}

std::vector<TakeCast::Document> TakeFile::documents(std::int64_t cast_frame) const {
  std::vector<TakeCast::Document> documents;
  for (Query row =
           database_.query("SELECT kind, name, toml FROM documents WHERE frame = ?", cast_frame);
       row.next();) {
    documents.push_back(
        {std::string(row.bytes(0)), std::string(row.bytes(1)), std::string(row.bytes(2))});
  }
  return documents;
}

void TakeFile::read_rows(const char* sql, std::int64_t first, std::int64_t end,
                         const RowVisitor& visit) const {
  std::vector<TakeRows::Row> rows;
  for (first = std::max<std::int64_t>(first, 0); first < end; first = rows.back().frame + 1) {
    rows.clear();
    for (Query row = database_.query(sql, first, end); row.next();) {
      rows.push_back({row.whole(0), std::string(row.bytes(1))});
    }
    if (rows.empty()) return;
    for (const auto& [frame, bytes] : rows) {
      if (frame < first || frame >= end || !visit(frame, bytes)) {
        throw FileError(path(), fmt::format("frame {} is damaged", frame));
      }
    }
  }
}

void TakeFile::read_encoded_frames(std::int64_t first, std::int64_t end,
                                   const RowVisitor& visit) const {
  read_rows(
      "SELECT frame, solved FROM frames WHERE frame >= ? AND frame < ? ORDER BY frame LIMIT 512",
      first, end, visit);
}

void TakeFile::read_frames(std::int64_t first, std::int64_t end,
                           const std::function<void(std::int64_t, v1::Frame&)>& visit) const {
  v1::Frame solved;
  read_encoded_frames(first, end, [&](std::int64_t frame, std::string_view bytes) {
    if (!proto::parse_bytes(bytes, solved)) return false;
    visit(frame, solved);
    return true;
  });
}

void TakeFile::read_inputs(std::int64_t first, std::int64_t end,
                           const std::function<void(std::int64_t, const v1::Input&)>& visit) const {
  v1::Input input;
  read_rows(
      "SELECT frame, input FROM inputs WHERE frame >= ? AND frame < ? ORDER BY frame LIMIT 512",
      first, end, [&](std::int64_t frame, std::string_view bytes) {
        if (!proto::parse_bytes(bytes, input)) return false;
        visit(frame, input);
        return true;
      });
}

TakeRows TakeFile::rows(std::int64_t first, std::int64_t end) const {
  TakeRows rows{.timecode = header_.timecode};
  const auto read = [&](const char* sql, std::vector<TakeRows::Row>& list) {
    for (Query row = database_.query(sql, first, end); row.next();) {
      list.push_back({row.whole(0), std::string(row.bytes(1))});
    }
  };
  const auto is_wanted = [&](std::int64_t frame) { return frame >= first && frame < end; };
  std::vector<TakeRows::Row> scenes;
  read("SELECT frame, input FROM inputs WHERE frame >= ? AND frame < ?", rows.inputs);
  read("SELECT frame, solved FROM frames WHERE frame >= ? AND frame < ?", rows.frames);
  read("SELECT frame, scene FROM scenes WHERE frame >= ? AND frame < ?", scenes);
  for (auto& [frame, scene] : scenes)
    rows.casts.push_back({frame, std::move(scene), documents(frame)});
  for (const v1::Remark& remark : remarks()) {
    if (is_wanted(remark.frame())) rows.remarks.push_back(remark);
  }
  const v1::TakeInfo summary = info();
  for (const v1::Loss& loss : summary.losses()) {
    if (is_wanted(loss.first())) rows.losses.push_back(loss);
  }
  return rows;
}

void TakeFile::while_unchanged(const std::function<void()>& work) const {
  // A query holds SQLite's read lock for as long as it has a row.
  const Query lock = fact("rate");
  work();
}

void TakeFile::append(const TakeRows& rows) {
  database_.in_one_commit([&] {
    if (fact("started_unix_s").real(0) != header_.started_unix_s) {
      throw DamagedDatabase(path(), "it has been overwritten with another take");
    }
    for (const auto& [frame, message] : rows.inputs) {
      database_.run("INSERT OR REPLACE INTO inputs VALUES (?, ?)", frame, Blob{message});
    }
    for (const auto& [frame, message] : rows.frames) {
      database_.run("INSERT OR REPLACE INTO frames VALUES (?, ?)", frame, Blob{message});
    }
    for (const TakeCast& cast : rows.casts) {
      database_.run("INSERT OR REPLACE INTO scenes VALUES (?, ?)", cast.frame, Blob{cast.scene});
      database_.run("DELETE FROM documents WHERE frame = ?", cast.frame);
      for (const auto& [kind, name, toml] : cast.documents) {
        database_.run("INSERT INTO documents VALUES (?, ?, ?, ?)", cast.frame, kind, name, toml);
      }
    }
    for (const v1::Remark& remark : rows.remarks) {
      database_.run(kAddRemark, std::int64_t{remark.frame()}, remark.kind(), remark.author(),
                    remark.text(), remark.made_unix_s());
    }
    for (const v1::Loss& loss : rows.losses) {
      database_.run(kAddLoss, std::int64_t{loss.first()}, std::int64_t{loss.last()});
    }
    if (rows.timecode) write_timecode(*rows.timecode);
    if (rows.finishes) database_.run(kSetFact, "finished", std::int64_t{1});
  });
}

void TakeFile::set_circled(bool circled) {
  database_.in_one_commit(
      [&] { database_.run(kSetFact, "circled", std::int64_t{circled ? 1 : 0}); });
}

void TakeFile::add_note(const v1::Remark& note, const std::string& owner) {
  database_.in_one_commit([&] {
    database_.run(kAddRemark, std::int64_t{note.frame()}, note.kind(), note.author(), note.text(),
                  note.made_unix_s());
    database_.run(kSetFact, owner_key(note.made_unix_s()), owner);
  });
}

std::map<double, std::string> TakeFile::note_owners() const {
  std::map<double, std::string> owners;
  for (Query row = database_.query("SELECT key, value FROM take WHERE key LIKE 'owner %'");
       row.next();)
    owners[parse_number(row.bytes(0).substr(6)).value_or(0)] = row.bytes(1);
  return owners;
}

void TakeFile::change_note(double made_unix_s, const std::string& text) {
  // What is taken back must not linger in the file's free space, which a download has too.
  database_.run_script("PRAGMA secure_delete = ON");
  database_.in_one_commit([&] {
    if (!text.empty()) {
      database_.run("UPDATE remarks SET text = ? WHERE kind = 'note' AND made_unix_s = ?", text,
                    made_unix_s);
      return;
    }
    database_.run("DELETE FROM remarks WHERE kind = 'note' AND made_unix_s = ?", made_unix_s);
    database_.run("DELETE FROM take WHERE key = ?", owner_key(made_unix_s));
  });
}

void TakeFile::copy_review_of(const TakeFile& other) {
  std::map<double, std::string> owners = other.note_owners();
  for (const v1::Remark& remark : other.remarks()) {
    if (remark.kind() == "note") add_note(remark, owners[remark.made_unix_s()]);
  }
  set_circled(other.info().circled());
}

TakeStart start_of(const TakeHeader& header) {
  return {
      .frame = 0,
      .timecode = header.timecode.value_or(Timecode::of_day(header.time_of_day_s, header.rate))};
}

std::string timecode_of(const TakeHeader& header, std::int64_t frame) {
  return start_of(header).timecode->after(frame / header.rate).text();
}

}  // namespace sinew::formats
