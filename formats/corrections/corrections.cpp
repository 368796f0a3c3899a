#include "formats/corrections/corrections.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "core/fit/point_names.hpp"
#include "formats/corrections/take_setup.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kCorrectionsVersion = 1;
constexpr auto kCorrectionKeys =
    std::to_array<std::string_view>({"do", "marker", "with", "frames", "method", "cutoff"});

constexpr auto kOtherCorrectionKeys =
    std::to_array<std::string_view>({"version", "contact", "joint", "marker", "prop", "subject"});

class CorrectionReader {
 public:
  CorrectionReader(const TomlFile& file, const toml::node& entry, const MarkerTake& take)
      : file_(file), entry_(entry), take_(take) {}

  std::optional<cleanup::Repair> read() const {
    using Kind = cleanup::RepairKind;
    for (const auto& [key, value] : *entry_.as_table()) {
      if (std::ranges::count(kCorrectionKeys, key.str()) > 0) continue;
      file_.fail(value, excerpt(key.str()) +
                            " is none of do, marker, with, frames, method and cutoff" +
                            key_hint(key.str(), kCorrectionKeys));
    }
    cleanup::Repair repair{static_cast<Kind>(choice("do", cleanup::kRepairNames)),
                           column("marker")};
    if (repair.kind == Kind::kSpike) repair.kind = Kind::kFill;
    if (repair.kind == Kind::kSwap || repair.kind == Kind::kJoin) repair.other = column("with");
    if (at("method"))
      repair.method = static_cast<cleanup::FillMethod>(choice("method", cleanup::kFillNames));
    if (repair.kind == Kind::kSmooth) repair.cutoff_hz = read_cutoff({file_, entry_});
    repair.by_hand = true;
    repair.frames = frames();
    return repair.frames.size() == 0 ? std::nullopt : std::optional(repair);
  }

 private:
  toml::node_view<const toml::node> at(const char* key) const {
    return toml::node_view(entry_)[key];
  }

  std::size_t choice(const char* key, std::span<const char* const> names) const {
    const auto found = std::ranges::find(names, lower_case(at(key).value_or("")));
    if (found == names.end())
      file_.fail(entry_, fmt::format("`{}` is one of {}", key, fmt::join(names, ", ")));
    return found - names.begin();
  }

  // By its whole name, or else without its subject and in any letter case.
  std::size_t column(const char* key) const {
    const std::string name = at(key).value_or("");
    if (name.empty()) file_.fail(entry_, fmt::format("`{}` must name a marker", key));
    if (const auto exact = std::ranges::find(take_.names, name); exact != take_.names.end())
      return exact - take_.names.begin();
    const auto is_it = [&](const std::string& other) {
      return lower_case(without_subject(other)) == lower_case(name);
    };
    const auto count = std::ranges::count_if(take_.names, is_it);
    if (count != 1)
      file_.fail(entry_,
                 (count == 0 ? "the take has no marker " : "several actors have a marker ") +
                     excerpt(name));
    return std::ranges::find_if(take_.names, is_it) - take_.names.begin();
  }

  FrameRange frames() const {
    const FrameRange asked = read_frame_span({file_, entry_}, take_.start.frame);
    const FrameRange there{std::min(asked.begin, take_.frame_count),
                           std::min(asked.end, take_.frame_count)};
    if (there.size() == 0) {
      spdlog::warn("{}: line {}: frames {} to {} are not in the take", file_.path().string(),
                   entry_.source().begin.line, at("frames")[0].value_or(0L),
                   at("frames")[1].value_or(0L));
    }
    return there;
  }

  const TomlFile& file_;
  const toml::node& entry_;
  const MarkerTake& take_;
};

}  // namespace

std::filesystem::path corrections_beside(const std::filesystem::path& take) {
  return std::filesystem::path(take).replace_extension(".corrections.toml");
}

std::vector<cleanup::Repair> read_corrections(const TomlFile& file, const MarkerTake& take) {
  file.check_version(kCorrectionsVersion, "a file of corrections");
  std::vector<cleanup::Repair> corrections;
  for (const auto& [key, value] : file.table()) {
    if (std::ranges::count(kOtherCorrectionKeys, key.str()) > 0) continue;
    if (key != "correction" || !value.is_array_of_tables())
      file.fail(value,
                "each correction starts with [[correction]], [[contact]], [[joint]], [[marker]] or "
                "[[prop]]");
    for (const toml::node& entry : *value.as_array()) {
      if (const auto repair = CorrectionReader(file, entry, take).read())
        corrections.push_back(*repair);
    }
  }
  return corrections;
}

}  // namespace sinew::formats
