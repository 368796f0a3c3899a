#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace sinew::formats {

// The top-level entries of a file from OpenCV's FileStorage, in YAML or XML, or of plain YAML.
// Keys match whatever their letter case and underscores. All methods throw FileError.
class OpenCvStorage {
 public:
  explicit OpenCvStorage(const std::filesystem::path& path) { add(path); }

  // Takes in the entries of another file too.
  void add(const std::filesystem::path& path);

  // The first of these that the file has; empty if it has none.
  std::string first_of(std::initializer_list<std::string> keys) const;
  // A value, a list, or a matrix row by row. Empty if the key is absent.
  std::vector<std::string> words(const std::string& key) const;
  // `form` says what is wanted, for the complaint.
  std::vector<double> numbers(const std::string& key, std::size_t least, std::size_t most,
                              const char* form) const;
  [[noreturn]] void fail(const std::string& key, const std::string& cause) const;

 private:
  struct Entry {
    std::vector<std::string> words;
    std::filesystem::path path;
    // 0 if unknown.
    int line = 0;
  };

  void add_yaml(const std::filesystem::path& path);
  void add_xml(const std::filesystem::path& path);

  std::filesystem::path first_path_;
  std::map<std::string, Entry> entries_;
};

}  // namespace sinew::formats
