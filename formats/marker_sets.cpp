#include "formats/marker_sets.hpp"

#include <toml++/toml.h>

#include <functional>
#include <stdexcept>

#include "core/fit/name_clues.hpp"
#include "formats/template_file.hpp"
#include "formats/text/toml_value.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kMarkerSetVersion = 1;
constexpr std::size_t kMostSetMarkers = 500;

class SetReader {
 public:
  SetReader(const TomlFile& file, const Skeleton& usual)
      : file_(file), root_(file, file.table()), usual_(usual) {
    if (root_.has("version")) file.check_version(kMarkerSetVersion, "a marker set");
    root_.allow_only(
        {"version", "name", "sides", "names_only", "markers", "single", "paired", "added"});
    named_ = {root_["name"].text(), {}, usual};
    placed_ = {named_.name, {}, usual};
  }

  void read_into(KnownSets& sets) {
    add_by_names();
    each_entry("single", [&](const std::string& name, const TomlValue& entry) {
      add(name, entry, false, true);
    });
    for (const char* table : {"paired", "added"}) {
      each_entry(table, [&](const std::string& name, const TomlValue& entry) {
        const TomlValue& sided = entry.has("sides") ? entry : root_;
        for (std::size_t side = 0; side < 2; ++side) {
          const std::string prefix = sided.has("sides") ? sided["sides"].items(2)[side].text()
                                                        : std::string(1, "LR"[side]);
          add(prefix + name, entry, side == 1, std::string_view(table) == "paired");
        }
      });
    }
    if (named_.markers.size() < 3 || named_.markers.size() > kMostSetMarkers)
      root_.fail(fmt::format("a marker set has 3 to {} markers, not {}", kMostSetMarkers,
                             named_.markers.size()));
    sets.by_name.push_back(std::move(named_));
    // The search among bare points starts from the trunk.
    const auto on_trunk = std::ranges::count_if(placed_.sites, [&](const Site& site) {
      return part_of(usual_, site.marker.bone) == kTrunk;
    });
    if (!root_.flag("names_only", false) && on_trunk >= 6 &&
        !template_of(usual_).trunk_triangles.empty())
      sets.by_place.push_back(std::move(placed_));
  }

 private:
  void each_entry(const char* key,
                  const std::function<void(const std::string&, const TomlValue&)>& visit) const {
    if (!root_.has(key)) return;
    if (!root_.find(key)->is_table()) root_[key].fail("this is a table of markers");
    for (const auto& [name, entry] : *root_.find(key)->as_table())
      visit(std::string(name.str()), {file_, entry});
  }

  // A name with a star stands for one on each side.
  void add_by_names() {
    std::vector<std::string> names;
    std::vector<TomlValue> entries;
    for (const TomlValue& entry : root_.list("markers")) {
      const auto star = entry.text().find('*');
      for (const char side : std::string_view(star == std::string::npos ? "-" : "LR")) {
        std::string& name = names.emplace_back(entry.text());
        if (star != std::string::npos) name[star] = side;
        entries.push_back(entry);
      }
    }
    if (names.empty() || names.size() > kMostSetMarkers) return;
    const std::vector<MarkerClue> clues = read_names(usual_, names);
    for (std::size_t m = 0; m < names.size(); ++m) {
      if (!clues[m].names_segment() || lacks_side(usual_, clues[m]))
        entries[m].fail("the name " + excerpt(names[m]) +
                        " does not say where it is; give it a bone and an offset under [single]");
      named_.markers.emplace_back(place_of(usual_, clues[m])).name = names[m];
      placed_.sites.push_back(
          {named_.markers.back(), Vec3::Constant(clues[m].exact ? 0.02 : 0.05)});
    }
  }

  void add(const std::string& name, const TomlValue& entry, bool mirrored, bool in_the_set) {
    entry.allow_only({"bone", "offset", "slack", "worn", "alias", "sides"});
    const std::optional<JointIndex> bone = usual_.find(entry["bone"].text());
    if (!bone)
      entry["bone"].fail("the template has no bone named " + excerpt(entry["bone"].text()));
    Site site{place_of(usual_, {*bone, entry["offset"].vector(), true, mirrored ? -1 : 1})};
    site.marker.name = name;
    if (in_the_set) named_.markers.push_back(site.marker);
    if (entry.flag("alias", false)) return;
    if (entry.has("worn")) site.worn = entry.amount("worn");
    if (entry.has("slack")) site.slack = entry["slack"].vector();
    if (site.worn <= 0 || site.worn >= 1 || site.slack.minCoeff() < 0.001)
      entry.fail("`worn` is between 0 and 1, and a slack is 1 mm or more");
    placed_.sites.push_back(site);
  }

  const TomlFile& file_;
  TomlValue root_;
  const Skeleton& usual_;
  MarkerSet named_;
  SetLayout placed_;
};

const KnownSets& built_in_sets() {
  static const KnownSets sets = [] {
    KnownSets parsed;
    for (const char* text : {
#include "marker_set_texts.inc"
         }) {
      SetReader(TomlFile("a built-in marker set", text), human_skeleton()).read_into(parsed);
    }
    return parsed;
  }();
  return sets;
}

}  // namespace

void read_marker_set(const std::filesystem::path& path, const Skeleton& usual, KnownSets& sets) {
  SetReader(TomlFile(path), usual).read_into(sets);
}

const std::vector<MarkerSet>& built_in_marker_sets() { return built_in_sets().by_name; }

const std::vector<SetLayout>& built_in_set_layouts() { return built_in_sets().by_place; }

const MarkerSet& built_in_marker_set(std::string_view name) {
  for (const MarkerSet& set : built_in_marker_sets()) {
    if (set.name == name) return set;
  }
  throw std::invalid_argument("there is no built-in marker set named " + std::string(name));
}

}  // namespace sinew::formats
