#include <fmt/format.h>

#include "dynamics/flight.hpp"
#include "formats/corrections.hpp"
#include "formats/text/toml_edit.hpp"
#include "pipeline/offline/describe_result.hpp"
#include "platform/text.hpp"
#include "proto/body_messages.hpp"
#include "server/document/work.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

// All that a take's frames are made of, with +Y up.
struct ShownTake {
  struct Performer {
    MarkerTake markers;
    Motion actor, character;
  };

  std::vector<Performer> performers;
  std::vector<PropPerformance> props;
  MarkerTake strays;

  proto::StreamFrame frame(std::size_t f) const {
    proto::StreamFrame shown{.stamp = {static_cast<std::int64_t>(f)},
                             .time_s = f / strays.rate,
                             .points = seen_points(strays.frame(f))};
    for (const auto& [markers, actor, character] : performers) {
      shown.actors.push_back({static_cast<std::uint32_t>(shown.actors.size() + 1),
                              actor.frames[f].tracked,
                              {markers.frame(f).begin(), markers.frame(f).end()},
                              actor.frames[f].pose,
                              character.frames[f].pose,
                              actor.frames[f].feet});
    }
    for (const PropPerformance& one : props) shown.props.push_back(one.frames[f]);
    return shown;
  }
};

class TakeWork final : public DocumentWork {
 public:
  TakeWork(std::filesystem::path path, const std::string& character, CharacterCatalog& catalog)
      : recipe_{.take = std::move(path),
                .last_step = pipeline::Step::kRetarget,
                .clean = pipeline::WhenToClean::kAlways,
                .physics = true},
        catalog_(catalog),
        prepared_(pipeline::prepare_take(recipe_)) {
    show_on(character.empty() ? std::string(sim::kBuiltInCharacters[0]) : character);
  }

  std::filesystem::path saves_to() const override {
    return formats::corrections_beside(recipe_.take);
  }

  BakedClip evaluate(const std::string& text, bool /*rough*/, v1::Document& document) override {
    recipe_.corrections_text = text;
    pipeline::RecipeResult result = pipeline::run_recipe(recipe_, hooks_);
    pipeline::Take& take = result.take;
    points_ = std::move(result.cleaned);
    transform(points_, take.unit_factor * world_from_file(take.up).toRotationMatrix());
    document.set_kind("take");
    document.set_first_frame(points_.start.frame);
    document.set_cleaned(recipe_.clean == pipeline::WhenToClean::kAlways);
    add_findings(result, add_lane(document, "To check"));
    add_marker_lanes(result, document);
    const Motion& first = result.actors[0].solved.motion;
    add_contacts(document, first, feet_of(first.skeleton));

    const auto shown = std::make_shared<ShownTake>(
        ShownTake{{}, std::move(take.props), select_markers(points_, stray_columns(take))});
    proto::StreamScene scene{.name = recipe_.take.filename().string(), .rate = points_.rate};
    for (const PropPerformance& one : shown->props) scene.props.push_back(one.prop);
    for (std::size_t a = 0; a < result.actors.size(); ++a) {
      pipeline::Performance& performance = take.performances[a];
      scene.actors.push_back({static_cast<std::uint32_t>(a + 1), performance.actor.name,
                              performance.markers.names, performance.actor.skeleton, character_,
                              catalog_.route_of(*character_)});
      for (const std::string& name : performance.markers.names)
        document.add_markers(platform::as_utf8(name));
      shown->performers.push_back({std::move(performance.markers),
                                   std::move(result.actors[a].solved.motion),
                                   std::move(result.actors[a].retargeted.motion)});
    }
    return {scene, points_.frame_count, [shown](std::size_t f) { return shown->frame(f); }};
  }

  std::string changed(const std::string& text, const v1::Change& change) override {
    if (change.has_correct()) return corrected(text, change.correct());
    if (change.has_character()) {
      show_on(change.character());
    } else if (change.has_cleaned()) {
      recipe_.clean =
          change.cleaned() ? pipeline::WhenToClean::kAlways : pipeline::WhenToClean::kNever;
    } else {
      throw std::invalid_argument("to key a take, start its edits first");
    }
    return text;
  }

 private:
  void show_on(const std::string& character) {
    character_ = catalog_.load(character);
    recipe_.characters = {{"", character}};
    hooks_ = hooks_showing(*character_);
    hooks_.prepared = &prepared_;
    hooks_.keeps_steps = true;
  }

  std::vector<std::size_t> stray_columns(const pipeline::Take& take) const {
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < points_.names.size(); ++c) {
      const auto left = std::ranges::find(take.left_out, points_.names[c], &LeftOut::name);
      const auto wears = [&](const pipeline::Performance& performance) {
        return std::ranges::count(performance.columns, std::optional(c)) > 0;
      };
      const bool is_stray = left == take.left_out.end()
                                ? is_unlabelled(points_.names[c])
                                : left->reason != LeftOut::Reason::kVirtual &&
                                      left->reason != LeftOut::Reason::kModelOutput;
      if (is_stray && std::ranges::none_of(take.performances, wears)) columns.push_back(c);
    }
    return columns;
  }

  static void add_about(v1::Lane& lane, const char* kind, const std::vector<std::string>& markers,
                        const FrameRange& frames, const std::string& text) {
    v1::Span& span =
        add_span(lane, kind, frames, markers.empty() ? text : markers[0] + ": " + text);
    for (const std::string& marker : markers) span.add_markers(platform::as_utf8(marker));
  }

  void add_findings(const pipeline::RecipeResult& result, v1::Lane& lane) const {
    for (const pipeline::Finding& finding : result.findings) {
      if (finding.kind == pipeline::FindingKind::kMarkerFault) continue;
      if (finding.frame_count == 0) {
        if (finding.doubts)
          add_about(lane, "doubt", {}, {0, points_.frame_count},
                    fmt::format("{}; {}", finding.text, remedy_for(finding.kind)));
        continue;
      }
      const auto begin = static_cast<std::size_t>(finding.first_frame - points_.start.frame);
      add_about(lane, "doubt", finding.markers, {begin, begin + finding.frame_count}, finding.text);
    }
    for (const pipeline::ActorResult& actor : result.actors) {
      for (const dynamics::Flight& flight : dynamics::unballistic_flights(actor.solved.motion))
        add_span(lane, "doubt", flight.frames, "this flight is no free fall");
    }
  }

  void add_marker_lanes(const pipeline::RecipeResult& result, v1::Document& document) const {
    v1::Lane& gaps = add_lane(document, "Gaps");
    for (const pipeline::Performance& performance : result.take.performances) {
      for (const auto& column : performance.columns) {
        if (!column) continue;
        for (const FrameRange& gap : gaps_in(result.measured, *column))
          add_about(gaps, "gap", {points_.names[*column]}, gap, "not seen");
      }
    }
    v1::Lane& repairs = add_lane(document, "Repairs");
    if (!result.cleaning) return;
    for (const cleanup::Repair& repair : result.cleaning->repairs)
      add_about(repairs, "repair", pipeline::markers_of(repair, points_), repair.frames,
                pipeline::describe(repair, points_));
  }

  static std::vector<FrameRange> gaps_in(const MarkerTake& take, std::size_t column) {
    return ranges_where(take.frame_count, [&](std::size_t f) { return !take.at(f, column); });
  }

  std::size_t column_named(const std::string& name) const {
    const auto found = std::ranges::find(points_.names, name);
    if (found == points_.names.end()) throw std::invalid_argument("the take has no marker " + name);
    return found - points_.names.begin();
  }

  std::size_t column_at(const v1::Correct& asked) const {
    if (!asked.marker().empty()) return column_named(asked.marker());
    const auto points = points_.frame(asked.frame());
    const auto distance = [&](const Sample& point) {
      return point ? (*point - proto::unpack(asked.point())).norm() : HUGE_VAL;
    };
    const auto nearest = std::ranges::min_element(points, {}, distance);
    if (distance(*nearest) > 0.02)
      throw std::invalid_argument("there is no point there in that frame");
    return nearest - points.begin();
  }

  FrameRange frames_of(const v1::Correct& asked, std::size_t column) const {
    const std::size_t frame = asked.frame();
    if (asked.has_last_frame()) return {frame, asked.last_frame() + 1UL};
    const std::vector<FrameRange> gaps = gaps_in(prepared_.file.take, column);
    if (asked.action() != "fill") {
      const auto next = std::ranges::upper_bound(gaps, frame, {}, &FrameRange::begin);
      return {frame, next == gaps.end() ? points_.frame_count : next->begin};
    }
    if (gaps.empty())
      throw std::invalid_argument(points_.names[column] + " has no gap; mark the frames to fill");
    return *std::ranges::min_element(gaps, {}, [&](const FrameRange& gap) {
      return std::max(frame, gap.begin) - std::min(frame, gap.end - 1);
    });
  }

  std::string corrected(const std::string& text, const v1::Correct& asked) {
    if (asked.frame() >= points_.frame_count)
      throw std::invalid_argument("the take has no such frame");
    const std::size_t column = column_at(asked);
    const FrameRange frames = frames_of(asked, column);
    std::string entry =
        fmt::format("[[correction]]\ndo = {}\nmarker = {}\n", formats::toml_string(asked.action()),
                    formats::toml_string(points_.names[column]));
    if (!asked.with().empty()) entry += "with = " + formats::toml_string(asked.with()) + "\n";
    if (!asked.method().empty()) entry += "method = " + formats::toml_string(asked.method()) + "\n";
    formats::TomlText changed(text);
    changed.append(entry + fmt::format("frames = [{}, {}]\n", points_.start.frame + frames.begin,
                                       points_.start.frame + frames.end - 1));
    recipe_.clean = pipeline::WhenToClean::kAlways;
    return changed.text();
  }

  pipeline::Recipe recipe_;
  CharacterCatalog& catalog_;
  pipeline::Take prepared_;
  pipeline::RecipeHooks hooks_;
  std::shared_ptr<const Character> character_;
  // As they are shown.
  MarkerTake points_;
};

}  // namespace

std::unique_ptr<DocumentWork> open_take(const std::filesystem::path& path,
                                        const std::string& character, CharacterCatalog& catalog) {
  return std::make_unique<TakeWork>(path, character, catalog);
}

}  // namespace sinew::server
