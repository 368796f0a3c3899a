#pragma once

#include <map>
#include <span>

#include "core/animate/track.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {

// A stretch of a scene that has a name: a clip or an action.
struct NamedSpan {
  Onset onset;
  bool is_clip = false;
  // Its place in the file, as in "clip[2]".
  std::string path;
};

// What a parameter's numbers are.
struct Quantity {
  std::size_t width = 1;
  double least = -1e4;
  double most = 1e4;
  // From the file's unit.
  double unit = 1;
  bool is_rotation = false;
  // Between keys it changes at once, unless the file says otherwise.
  bool is_switch = false;
};
inline constexpr Quantity kPlace{3};
inline constexpr Quantity kRotation{3, -720, 720, radians(1), true};
inline constexpr Quantity kShare{1, 0, 1};
inline constexpr Quantity kColour{3, 0, 1};

// A curve as an editor needs it.
struct FileCurve {
  std::string path;
  Quantity quantity;
  Curve curve;
};

// What the entries of one file share.
struct EditContext {
  const TomlFile& file;
  std::map<std::string, NamedSpan, std::less<>> spans;
  std::vector<FileCurve> curves;
  // Of the sound track, in the scene's seconds.
  std::vector<double> beats;
};

// One table of an edit file. Every fault is a FileError that names the line.
class Entry {
 public:
  using Keys = std::initializer_list<std::string_view>;

  // With no `known` keys, any is allowed.
  Entry(EditContext& context, const toml::node& node, std::string path, Keys known);

  const std::string& path() const { return path_; }
  EditContext& context() const { return *context_; }
  // At the key's line, or else the table's.
  [[noreturn]] void fail(std::string_view key, const std::string& cause) const;

  bool has(std::string_view key) const { return table_->contains(key); }
  // Fails if it has more than one of them, or none while one is needed.
  void check_choice(Keys keys, bool needs_one) const;

  const toml::node& needed(std::string_view key) const;
  Entry table(std::string_view key, Keys known) const;
  // None if the key is absent.
  std::vector<Entry> tables(std::string_view key, Keys known) const;

  // Each fails for a key that is absent and has no default.
  std::string text(std::string_view key, std::optional<std::string> otherwise = {}) const;
  // One file or a list of them, beside the edit file. None if the key is absent.
  std::vector<std::filesystem::path> files(std::string_view key) const;
  bool flag(std::string_view key, bool otherwise) const;
  double number(std::string_view key, double least, double most,
                std::optional<double> otherwise = {}) const;
  int count(std::string_view key, int least, int most, std::optional<int> otherwise = {}) const;
  Vec3 vector(std::string_view key, const Quantity& quantity, const Vec3& otherwise) const;
  std::vector<Vec3> points(std::string_view key) const;
  // Two numbers, the first not greater.
  Vec2 range(std::string_view key, double least, double most) const;
  template <class Choice>
  Choice choice(std::string_view key, std::span<const char* const> names, Choice otherwise) const {
    return has(key) ? static_cast<Choice>(index_among(key, names)) : otherwise;
  }

  // Seconds, or words such as "wave.end + 0.5".
  double time(std::string_view key, std::optional<double> otherwise = {}) const;
  double time_of(const toml::node& node) const;
  // The two times of `during`.
  std::pair<double, double> during() const;
  bool knows_time(std::string_view key) const;

  // A value, or a table of keys and of what actions add.
  animate::Track track(std::string_view key, const Quantity& quantity,
                       const animate::Track& otherwise) const;
  std::optional<animate::Track> track(std::string_view key, const Quantity& quantity) const;
  // Of `weight`, `during` and `fade`.
  animate::Weight weight() const;
  // Of `curve`, `wrap`, `tension` and `overshoot`.
  CurveStyle style(const Quantity& quantity) const;

  // Gives what `work` gives, and makes a std::invalid_argument from it a fault of this key.
  template <class Work>
  auto attempt(std::string_view key, const Work& work) const {
    try {
      return work();
    } catch (const std::invalid_argument& error) {
      fail(key, error.what());
    }
  }

 private:
  std::string path_of(std::string_view key) const;
  std::size_t index_among(std::string_view key, std::span<const char* const> names) const;
  CurveValue numbers_of(const toml::node& node, const Quantity& quantity) const;
  CurveValue value_of(const toml::node& node, const Quantity& quantity) const;
  CurveKey key_of(const toml::node& node, const Quantity& quantity) const;

  EditContext* context_;
  const toml::table* table_;
  std::string path_;
};

// "wave.end + 0.5" is "wave.end" and 0.5.
std::pair<std::string, double> split_time(std::string_view words);

}  // namespace sinew::formats
