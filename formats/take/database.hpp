#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "formats/file.hpp"

struct sqlite3;
struct sqlite3_file;  // NOLINT(readability-identifier-naming): SQLite's own name.
struct sqlite3_stmt;

// As much of SQLite as a take needs. Every failure is a FileError.
namespace sinew::formats {

// The file does not hold what was written to it, so trying again is of no use.
class DamagedDatabase : public FileError {
 public:
  using FileError::FileError;
};

struct Blob {
  std::string_view bytes;
};

class Query {
 public:
  // Moves to the next row, or runs a statement that has none.
  bool next();
  std::int64_t whole(int column) const;
  double real(int column) const;
  // Of text or a blob. Valid until next().
  std::string_view bytes(int column) const;

 private:
  friend class Database;
  Query(const class Database& database, const char* sql);

  void bind(std::int64_t value);
  void bind(double value);
  void bind(std::string_view text);
  void bind(Blob blob);

  const Database* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

class Database {
 public:
  // The file must be there. It is opened for writing if it may be, since that is needed to undo a
  // commit that was cut off.
  explicit Database(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }

  template <class... Values>
  Query query(const char* sql, const Values&... values) const {
    Query made(*this, sql);
    (made.bind(values), ...);
    return made;
  }
  template <class... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }
  void run_script(const char* sql);
  // The file's own bytes, as committed; fewer where it ends.
  std::string read_raw(std::size_t offset, std::size_t count);

  // Whether its path has come to name another file, or none. No SQL should be run on it then, as
  // SQLite looks for the journal by that path. The next two are safe.
  bool has_moved() const;
  std::uintmax_t size_bytes() const;
  void copy_to(const std::filesystem::path& copy) const;

  // All that `work` does is kept, or none of it, and once it returns a power cut cannot undo it.
  template <class Work>
  void in_one_commit(const Work& work) {
    // Deleting the journal is what commits, and only EXTRA syncs the folder after that.
    run_script("PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE");
    try {
      work();
      run_script("COMMIT");
    } catch (const FileError&) {
      roll_back();
      throw;
    }
  }

 private:
  friend class Query;

  void check(int result) const;
  void roll_back();
  sqlite3_file* file() const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace sinew::formats
