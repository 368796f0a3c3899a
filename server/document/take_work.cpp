#include <fmt/format.h>

#include "core/physics/secondary_motion.hpp"
#include "core/retarget/anatomy.hpp"
#include "core/text/letters.hpp"
#include "dynamics/flight.hpp"
#include "formats/corrections.hpp"
#include "formats/text/toml_edit.hpp"
#include "pipeline/clean_take.hpp"
#include "pipeline/quality.hpp"
#include "pipeline/retarget_take.hpp"
#include "pipeline/solve_take.hpp"
#include "pipeline/take_props.hpp"
#include "proto/body_messages.hpp"
#include "server/document/work.hpp"
#include "sim/characters.hpp"

namespace sinew {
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

  StreamFrame frame(std::size_t f) const {
    StreamFrame shown{.stamp = {static_cast<std::int64_t>(f)},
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
  TakeWork(std::filesystem::path path, const std::string& character, Closet& closet)
      : path_(std::move(path)),
        closet_(closet),
        file_(read_marker_file(path_)),
        character_(
            closet.wear(character.empty() ? std::string(kBuiltInCharacters[0]) : character)) {
    if (needs_labels(file_.take)) label_file(file_, path_, {});
  }

  std::filesystem::path saves_to() const override { return corrections_beside(path_); }

  Programme evaluate(const std::string& text, bool /*rough*/, v1::Document& document) override {
    MarkerFile file = file_;
    CleanedTake cleaned;
    if (cleans_) cleaned = clean_take(file, path_, {.take = fitted_, .corrections_text = text});
    // The actors are fitted once, so that a correction changes only what it is about.
    if (!take_) {
      take_ = load_take_with_props(file, path_, {});
      for (const Performance& performance : take_->performances)
        fitted_.subjects.push_back(performance.actor);
      fitted_.up = take_->up;
    }
    points_ = std::move(file.take);
    transform(points_, take_->unit_factor * world_from_file(take_->up).toRotationMatrix());
    document.set_kind("take");
    document.set_first_frame(points_.first_frame);
    document.set_cleaned(cleans_);
    add_marker_lanes(cleaned, document);

    const auto shown = std::make_shared<ShownTake>();
    StreamScene scene{.name = path_.filename().string(), .rate = points_.rate};
    if (!file.props.empty()) {
      file.take = points_;
      shown->props = find_sure_props({}, file, false);
    }
    for (const PropPerformance& one : shown->props) scene.props.push_back(one.prop);
    for (const Performance& performance : take_->performances) {
      const ShownTake::Performer& performer = shown->performers.emplace_back(
          perform(performance, shown->props, *document.mutable_lanes(0)));
      scene.actors.push_back({static_cast<std::uint32_t>(scene.actors.size() + 1),
                              performance.actor.name, performer.markers.names,
                              performance.actor.skeleton, character_,
                              closet_.route_of(*character_)});
      for (const std::string& name : performer.markers.names) document.add_markers(as_utf8(name));
    }
    add_contacts(document, shown->performers[0].actor);
    shown->strays = select_markers(points_, stray_columns());
    return {scene, points_.frame_count, [shown](std::size_t f) { return shown->frame(f); }};
  }

  std::string changed(const std::string& text, const v1::Change& change) override {
    if (change.has_correct()) return corrected(text, change.correct());
    if (change.has_character()) {
      character_ = closet_.wear(change.character());
    } else if (change.has_cleaned()) {
      cleans_ = change.cleaned();
    } else {
      throw std::invalid_argument("to key a take, start its edits first");
    }
    return text;
  }

 private:
  std::vector<std::size_t> stray_columns() const {
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < points_.names.size(); ++c) {
      const auto left = std::ranges::find(take_->left_out, points_.names[c], &LeftOut::name);
      const auto wears = [&](const Performance& performance) {
        return std::ranges::count(performance.columns, std::optional(c)) > 0;
      };
      if (left != take_->left_out.end() && left->reason != "virtual" &&
          left->reason != "model output" && std::ranges::none_of(take_->performances, wears))
        columns.push_back(c);
    }
    return columns;
  }

  ShownTake::Performer perform(const Performance& performance,
                               std::span<const PropPerformance> props, v1::Lane& doubts) const {
    ShownTake::Performer performer{select_markers(points_, performance.columns)};
    performer.actor = solve_take(performance.actor, performer.markers).motion;
    SourceMotion source{named_character(performance.actor.skeleton), performer.actor};
    add_props(props, source);
    performer.character = retarget_take(std::move(source), *character_).motion;
    bake_springs(performer.character, *character_, {});
    for (const Doubt& doubt : assess(performance.actor, performer.markers, performer.actor).doubts)
      add_span(doubts, "doubt", doubt.frames, doubt.reason);
    for (const Flight& flight : unballistic_flights(performer.actor))
      add_span(doubts, "doubt", flight.frames, "this flight is no free fall");
    return performer;
  }

  void add_marker_lanes(const CleanedTake& cleaned, v1::Document& document) const {
    v1::Lane& doubts = add_lane(document, "To check");
    v1::Lane& gaps = add_lane(document, "Gaps");
    v1::Lane& repairs = add_lane(document, "Repairs");
    const auto add = [&](v1::Lane& lane, const char* kind, std::size_t marker,
                         const FrameRange& frames, const std::string& text) -> v1::Span& {
      v1::Span& span = add_span(lane, kind, frames, points_.names[marker] + ": " + text);
      span.add_markers(as_utf8(points_.names[marker]));
      return span;
    };
    for (const auto& [marker, frames, reason] : cleaned.questions)
      add(doubts, "doubt", marker, frames, reason);
    for (const cleanup::Repair& repair : cleaned.repairs) {
      const bool pairs =
          repair.kind == cleanup::RepairKind::kSwap || repair.kind == cleanup::RepairKind::kJoin;
      const std::string words = fmt::format(
          "{}{}, {}", cleanup::kRepairNames.at(static_cast<std::size_t>(repair.kind)),
          pairs ? " with " + points_.names[repair.other] : "",
          repair.by_hand ? "by hand" : fmt::format("{:.0f}% sure", 100 * repair.confidence));
      v1::Span& span = add(repairs, "repair", repair.marker, repair.frames, words);
      if (pairs) span.add_markers(as_utf8(points_.names[repair.other]));
      if (repair.is_unsure()) add(doubts, "doubt", repair.marker, repair.frames, words);
    }
    for (const Performance& performance : take_->performances) {
      for (const auto& column : performance.columns) {
        if (!column) continue;
        for (const FrameRange& gap : gaps_in(file_.take, *column))
          add(gaps, "gap", *column, gap, "not seen");
      }
    }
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
      return point ? (*point - unpack(asked.point())).norm() : HUGE_VAL;
    };
    const auto nearest = std::ranges::min_element(points, {}, distance);
    if (distance(*nearest) > 0.02)
      throw std::invalid_argument("there is no point there in that frame");
    return nearest - points.begin();
  }

  FrameRange frames_of(const v1::Correct& asked, std::size_t column) const {
    const std::size_t frame = asked.frame();
    if (asked.has_last_frame()) return {frame, asked.last_frame() + 1UL};
    const std::vector<FrameRange> gaps = gaps_in(file_.take, column);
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
        fmt::format("[[correction]]\ndo = {}\nmarker = {}\n", toml_string(asked.action()),
                    toml_string(points_.names[column]));
    if (!asked.with().empty()) entry += "with = " + toml_string(asked.with()) + "\n";
    if (!asked.method().empty()) entry += "method = " + toml_string(asked.method()) + "\n";
    TomlText changed(text);
    changed.append(entry + fmt::format("frames = [{}, {}]\n", points_.first_frame + frames.begin,
                                       points_.first_frame + frames.end - 1));
    cleans_ = true;
    return changed.text();
  }

  std::filesystem::path path_;
  Closet& closet_;
  MarkerFile file_;
  std::shared_ptr<const Character> character_;
  bool cleans_ = true;
  std::optional<Take> take_;
  TakeOptions fitted_;
  // As they are shown.
  MarkerTake points_;
};

}  // namespace

std::unique_ptr<DocumentWork> open_take(const std::filesystem::path& path,
                                        const std::string& character, Closet& closet) {
  return std::make_unique<TakeWork>(path, character, closet);
}

}  // namespace sinew
