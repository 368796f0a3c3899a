#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "formats/fbx/document.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

// ASCII FBX does not say how wide its numbers are, and readers of binary FBX insist on the widths
// that Autodesk writes. They follow from where a value stands.

namespace sinew::formats {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

char ascii_array_type(std::string_view name) {
  if (name == "KeyTime") return 'l';
  if (is_among(name, {"KeyValueFloat", "KeyAttrDataFloat"})) return 'f';
  if (is_among(name, {"Visibility", "Hole"})) return 'b';
  const bool whole = name.ends_with("Index") ||
                     is_among(name, {"Edges", "Indexes", "Materials", "Smoothing", "TextureId",
                                     "PolygonGroup", "KeyAttrFlags", "KeyAttrRefCount"});
  return whole ? 'i' : 'd';
}

char ascii_number_type(const FbxRecord& parent, const FbxRecord& record, std::string_view word) {
  if (record.name == "P") {
    const std::string& type = record.value(1).bytes();
    if (is_among(type, {"KTime", "ULongLong"})) return 'L';
    if (type == "Short") return 'Y';
    const bool whole = is_among(
        type, {"int", "Integer", "enum", "Enum", "bool", "Bool", "Blob", "Visibility Inheritance"});
    return whole ? 'I' : 'D';
  }
  if (parent.name == "Objects" ||
      is_among(record.name, {"C", "Node", "Document", "RootNode", "LocalTime", "ReferenceTime"})) {
    return 'L';
  }
  const bool real = word.find_first_not_of("-0123456789") != std::string_view::npos ||
                    is_among(record.name, {"Default", "DeformPercent", "Link_DeformAcuracy",
                                           "ModelUVTranslation", "ModelUVScaling", "Position", "Up",
                                           "LookAt", "AudioColor", "CameraOrthoZoom", "Alphas"});
  return real ? 'D' : 'I';
}

class AsciiFbxReader {
 public:
  explicit AsciiFbxReader(std::string_view text) : text_(text) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ = 3;
  }

  FbxDocument read() {
    FbxDocument document;
    if (peek() == 0 || !text_.substr(at_).starts_with("FBXHeaderExtension")) {
      throw std::invalid_argument("this is no FBX file");
    }
    read_record(document.root, 0);
    const FbxRecord* version = document.root.children[0].find("FBXVersion");
    if (version == nullptr) fail("the header has no FBXVersion");
    document.version = version_ = static_cast<std::uint32_t>(version->value(0).integer());
    while (document.version >= 7000 && peek() != 0) read_record(document.root, 0);
    return document;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    const auto line = std::ranges::count(text_.substr(0, at_), '\n') + 1;
    throw std::invalid_argument(
        fmt::format("line {}: {}", line, at_ >= text_.size() ? "the file is cut short" : cause));
  }

  // The next letter past blanks and comments; 0 at the end.
  char peek() {
    for (; at_ < text_.size(); ++at_) {
      if (text_[at_] == ';')
        at_ = std::min(text_.find_first_of("\r\n", at_), text_.size() - 1);
      else if (static_cast<unsigned char>(text_[at_]) > ' ')
        return text_[at_];
    }
    return 0;
  }

  bool skip(char letter) {
    if (peek() != letter) return false;
    ++at_;
    return true;
  }

  void expect(char letter) {
    if (!skip(letter)) fail(fmt::format("'{}' is missing", letter));
  }

  std::string_view take_bare_word() {
    peek();
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(" \t\r\n,:{}\";", at_), text_.size());
    return text_.substr(start, at_ - start);
  }

  bool at_value() {
    const char first = peek();
    if (first == '"') return true;
    const std::size_t start = at_;
    const bool is_value = !take_bare_word().empty() && peek() != ':';
    at_ = start;
    return is_value;
  }

  void read_record(FbxRecord& parent, std::size_t depth) {
    if (depth >= kMostFbxDepth) fail(fmt::format("records nest over {} deep", kMostFbxDepth));
    if (++records_ > kMostFbxRecords) fail(fmt::format("it has over {} records", kMostFbxRecords));
    FbxRecord& record = parent.add(std::string(take_bare_word()));
    if (record.name.empty() || record.name.size() > UINT8_MAX) fail("a record's name is missing");
    expect(':');
    if (skip('*')) {
      read_array(record);
      return;
    }
    skip(',');
    for (bool more = at_value(); more; more = skip(',') && at_value()) {
      if (++values_ > kMostFbxValues) fail(fmt::format("it has over {} values", kMostFbxValues));
      record.values.push_back(peek() == '"' ? read_text(parent, record)
                                            : read_word(parent, record));
    }
    if (is_among(record.name, {"Content", "BinaryData"})) decode_content(record);
    record.braces = skip('{');
    while (record.braces && !skip('}')) read_record(record, depth + 1);
  }

  FbxValue read_text(const FbxRecord& parent, const FbxRecord& record) {
    const std::size_t start = at_ + 1;
    at_ = std::min(text_.find('"', start), text_.size());
    std::string text;
    for (std::size_t i = start; i < at_; ++i) {
      const bool quote = text_.substr(i).starts_with("&quot;");
      text += quote ? '"' : text_[i];
      if (quote) i += 5;
    }
    expect('"');
    // "Model::Hips" is "Hips", two marks and "Model".
    const std::size_t colons = text.find("::");
    const bool names_object =
        parent.name == "Objects" || is_among(record.name, {"SceneInfo", "Media", "TextureName"});
    if (!names_object || colons == std::string::npos) return text;
    return text.substr(colons + 2).append({'\0', '\1'}).append(text, 0, colons);
  }

  FbxValue read_word(const FbxRecord& parent, const FbxRecord& record) {
    const std::string_view word = take_bare_word();
    if (word.size() == 1 && std::isalpha(static_cast<unsigned char>(word[0])) != 0) {
      // The letter of a curve's extrapolation is no truth value.
      if (parent.name.ends_with("-Extrapolation")) return {'C', std::string(word)};
      return {'C', std::string(1, word == "N" || word == "F" ? '\0' : '\1')};
    }
    const char type = ascii_number_type(parent, record, word);
    std::string bytes;
    append_word(bytes, static_cast<char>(std::tolower(type)), word);
    return {type, bytes};
  }

  void append_word(std::string& bytes, char type, std::string_view word) const {
    const char* begin = std::to_address(word.begin());
    const char* end = std::to_address(word.end());
    std::int64_t whole = 0;
    double real = 0;
    // Windows writes a number that is none as "-1.#IND".
    if (std::from_chars(begin, end, real).ec == std::errc::invalid_argument) {
      fail(excerpt(word) + " is not a number");
    }
    if (type == 'd') {
      append_raw(bytes, real);
    } else if (type == 'f') {
      append_raw(bytes, static_cast<float>(real));
    } else {
      std::from_chars(begin, end, whole);
      append_raw(bytes, whole);
      bytes.resize(bytes.size() - 8 + (std::size_t{1} << std::string_view("byil").find(type)));
    }
  }

  void read_array(FbxRecord& record) {
    const char type = ascii_array_type(record.name);
    // Since FBX 7.2 these floats are written as the integers that have the same bits.
    const bool holds_bits = record.name == "KeyAttrDataFloat" && version_ >= 7200;
    take_bare_word();
    expect('{');
    std::string elements;
    std::size_t count = 0;
    if (skip('a')) expect(':');
    for (; !skip('}'); ++count) {
      const std::string_view word = take_bare_word();
      const bool is_bits =
          holds_bits && word.find_first_not_of("-0123456789") == std::string_view::npos;
      append_word(elements, is_bits ? 'i' : type, word);
      skip(',');
    }
    record.values.emplace_back(type, count, elements);
  }

  void decode_content(FbxRecord& record) const {
    std::string content;
    for (const FbxValue& piece : record.values) {
      const auto decoded = platform::from_base64(piece.bytes());
      if (!decoded) fail("an embedded file is not valid base64");
      content += *decoded;
    }
    record.values = {FbxValue('R', std::move(content))};
  }

  std::string_view text_;
  std::uint32_t version_ = 0;
  std::size_t at_ = 0;
  std::size_t records_ = 0, values_ = 0;
};

}  // namespace

FbxDocument parse_ascii_fbx(std::string_view text) { return AsciiFbxReader(text).read(); }

}  // namespace sinew::formats
