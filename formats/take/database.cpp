#include "formats/take/database.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <system_error>

namespace sinew::formats {

Query::Query(const Database& database, const char* sql)
    : database_(&database), statement_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(sqlite3_prepare_v2(database.handle_.get(), sql, -1, &prepared, nullptr));
  statement_.reset(prepared);
}

bool Query::next() {
  const int result = sqlite3_step(statement_.get());
  if (result != SQLITE_ROW && result != SQLITE_DONE) database_->check(result);
  return result == SQLITE_ROW;
}

std::int64_t Query::whole(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Query::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string_view Query::bytes(int column) const {
  const void* const data = sqlite3_column_blob(statement_.get(), column);
  if (data == nullptr) return "";
  return {static_cast<const char*>(data),
          static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Query::bind(std::int64_t value) {
  database_->check(sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

void Query::bind(double value) {
  database_->check(sqlite3_bind_double(statement_.get(), ++bound_, value));
}

void Query::bind(std::string_view text) {
  database_->check(sqlite3_bind_text64(statement_.get(), ++bound_, text.empty() ? "" : text.data(),
                                       text.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Query::bind(Blob blob) {
  database_->check(sqlite3_bind_blob64(statement_.get(), ++bound_,
                                       blob.bytes.empty() ? "" : blob.bytes.data(),
                                       blob.bytes.size(), SQLITE_TRANSIENT));
}

Database::Database(std::filesystem::path path)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  constexpr int kWaitForLockMs = 3000;
  sqlite3* opened = nullptr;
  // An absolute path cannot be taken for a URI.
  const int result = sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(result);
  sqlite3_busy_timeout(opened, kWaitForLockMs);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
}

void Database::run_script(const char* sql) {
  check(sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr));
}

std::string Database::read_raw(std::size_t offset, std::size_t count) {
  // Writers wait while this has a row.
  Query lock = query("SELECT count(*) FROM sqlite_schema");
  lock.next();
  const std::size_t size = size_bytes();
  std::string bytes(std::min<std::size_t>(count, size - std::min<std::size_t>(offset, size)), '\0');
  check(file()->pMethods->xRead(file(), bytes.data(), std::ssize(bytes), offset));
  return bytes;
}

sqlite3_file* Database::file() const {
  sqlite3_file* file = nullptr;
  check(sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER,
                             static_cast<void*>(&file)));
  return file;
}

bool Database::has_moved() const {
  int moved = 0;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

std::uintmax_t Database::size_bytes() const {
  sqlite3_int64 size = 0;
  check(file()->pMethods->xFileSize(file(), &size));
  return size;
}

void Database::copy_to(const std::filesystem::path& copy) const {
  constexpr std::uintmax_t kPieceBytes = 1U << 16U;
  const auto check_read = [&](int result) {
    if (result != SQLITE_OK) throw FileError(path_, sqlite3_errstr(result));
  };
  check_read(file()->pMethods->xLock(file(), SQLITE_LOCK_SHARED));
  const std::unique_ptr<sqlite3_file, void (*)(sqlite3_file*)> locked(
      file(), [](sqlite3_file* file) { file->pMethods->xUnlock(file, SQLITE_LOCK_NONE); });
  OutputFile output(copy);
  std::string piece;
  for (std::uintmax_t at = 0, size = size_bytes(); at < size; at += piece.size()) {
    piece.resize(std::min(kPieceBytes, size - at));
    check_read(locked->pMethods->xRead(locked.get(), piece.data(), std::ssize(piece), at));
    output.write(piece);
  }
  output.commit();
}

void Database::check(int result) const {
  if (result == SQLITE_OK) return;
  std::string cause = sqlite3_errmsg(handle_.get());
  const int system_error = sqlite3_system_errno(handle_.get());
  if ((result == SQLITE_IOERR || result == SQLITE_CANTOPEN) && system_error != 0) {
    cause += " (" + std::generic_category().message(system_error) + ")";
  }
  // All of our SQL is sound, so a plain error is a table that is missing.
  if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB || result == SQLITE_ERROR) {
    throw DamagedDatabase(path_, cause);
  }
  throw FileError(path_, cause);
}

// SQLite has often done so already.
void Database::roll_back() { sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

}  // namespace sinew::formats
