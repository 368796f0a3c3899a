#pragma once

#include <filesystem>
#include <pugixml.hpp>
#include <string>
#include <vector>

namespace sinew::formats {

// A calibration in XML. Every complaint is a FileError that names the line.
class XmlFile {
 public:
  // `kind` says what a file with this root element is, as in "a Vicon calibration".
  XmlFile(std::filesystem::path path, const char* root_name, const char* kind);

  pugi::xml_node root() const { return document_.document_element(); }
  [[noreturn]] void fail(pugi::xml_node node, const std::string& cause) const;

  pugi::xml_node child(pugi::xml_node node, const char* name) const;
  // From `least` to `most` numbers between blanks, after `skipped` other words.
  std::vector<double> numbers(pugi::xml_node node, const std::string& attribute, std::size_t least,
                              std::size_t most, int skipped = 0) const;
  double number(pugi::xml_node node, const std::string& attribute) const {
    return numbers(node, attribute, 1, 1).front();
  }

 private:
  [[noreturn]] void fail_at(std::ptrdiff_t offset, const std::string& cause) const;

  std::filesystem::path path_;
  std::string text_;
  pugi::xml_document document_;
};

}  // namespace sinew::formats
