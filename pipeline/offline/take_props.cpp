#include "pipeline/offline/take_props.hpp"

#include <algorithm>

#include "core/props/prop_match.hpp"
#include "core/props/prop_take.hpp"
#include "formats/file.hpp"

namespace sinew::pipeline {
namespace {

// The take's column for each of the prop's markers; none unless it names them all.
std::vector<std::size_t> columns_of_prop(const Prop& prop, const MarkerTake& take) {
  std::vector<std::size_t> columns;
  for (const std::string& marker : prop.marker_names) {
    auto found = std::ranges::find(take.names, prop.name + ":" + marker);
    if (found == take.names.end()) found = std::ranges::find(take.names, marker);
    if (found == take.names.end()) return {};
    columns.push_back(found - take.names.begin());
  }
  return columns;
}

// In the columns that have its markers' names, which it blanks.
PropPerformance track_named_prop(const Prop& prop, MarkerTake& points, bool live) {
  const std::vector<std::size_t> columns = columns_of_prop(prop, points);
  if (columns.empty()) return {prop};
  MarkerTake own = select_markers(points, columns);
  PropPerformance found{prop, std::move(track_props({&prop, 1}, own, live)[0])};
  if (found.frames_tracked() == 0) return found;
  for (std::size_t f = 0; f < points.frame_count; ++f) {
    for (const std::size_t column : columns) points.at(f, column).reset();
  }
  return found;
}

void track_chosen_props(std::vector<PropPerformance>& all, MarkerTake& points, bool live,
                        const std::function<bool(const PropPerformance&)>& is_chosen) {
  std::vector<Prop> props;
  std::vector<PropPerformance*> chosen;
  for (PropPerformance& one : all) {
    if (!is_chosen(one)) continue;
    props.push_back(one.prop);
    chosen.push_back(&one);
  }
  if (props.empty()) return;
  auto paths = track_props(props, points, live);
  for (std::size_t p = 0; p < chosen.size(); ++p) chosen[p]->frames = std::move(paths[p]);
}

void find_other_props(std::vector<PropPerformance>& props, MarkerTake& points,
                      const std::filesystem::path& path, bool live) {
  const auto unseen = [](const PropPerformance& one) { return one.frames_tracked() == 0; };
  track_chosen_props(props, points, live, unseen);
  const auto absent = std::ranges::find_if(props, unseen);
  if (absent != props.end())
    throw formats::FileError(path, "no frame shows the prop " + absent->prop.name);
}

void rotate_props(std::vector<PropPerformance>& props, const Quat& rotation) {
  for (PropPerformance& one : props) {
    for (PropFrame& frame : one.frames) {
      if (frame.world_from_prop) frame.world_from_prop = Rigid3{rotation} * *frame.world_from_prop;
      for (Sample& marker : frame.markers) {
        if (marker) marker = rotation * *marker;
      }
    }
  }
}

void blank_worn_points(MarkerTake& points, const Take& take) {
  constexpr double kSamePointM = 1e-4;
  for (const Performance& performance : take.performances) {
    for (std::size_t f = 0; f < points.frame_count; ++f) {
      const std::vector<Vec3> worn = seen_points(performance.markers.frame(f));
      for (std::size_t column = 0; column < points.names.size(); ++column) {
        Sample& point = points.at(f, column);
        const auto is_same = [&](const Vec3& marker) {
          return (marker - *point).squaredNorm() < square(kSamePointM);
        };
        if (point && std::ranges::any_of(worn, is_same)) point.reset();
      }
    }
  }
}

}  // namespace

std::vector<PropPerformance> find_sure_props(std::span<const Prop> given, formats::MarkerFile& file,
                                             bool live) {
  std::vector<PropPerformance> found;
  for (const Prop& prop : given) found.push_back(track_named_prop(prop, file.take, live));
  for (const Prop& prop : file.props) {
    const auto replaces = [&](const Prop& other) {
      const auto is_near = [](const Vec3& a, const Vec3& b) {
        return (a - b).norm() < kPropToleranceM;
      };
      return other.name == prop.name ||
             (std::ranges::equal(other.offsets, prop.offsets, is_near) &&
              std::ranges::count(file.props, other.name, &Prop::name) == 0);
    };
    if (std::ranges::none_of(given, replaces))
      found.push_back(track_named_prop(prop, file.take, live));
  }
  track_chosen_props(found, file.take, live, [](const PropPerformance& one) {
    return one.frames_tracked() == 0 && one.prop.offsets.size() > 3;
  });
  // One that was on the server's list need not have come into view.
  const auto absent = std::ranges::remove(found.begin() + std::ssize(given), found.end(), 0,
                                          &PropPerformance::frames_tracked);
  found.erase(absent.begin(), absent.end());
  return found;
}

void name_props(std::vector<PropPerformance>& props, MarkerTake& take,
                const std::filesystem::path& path, bool live) {
  if (props.empty()) return;
  std::vector<std::size_t> unnamed;
  for (std::size_t column = 0; column < take.names.size(); ++column) {
    if (take.names[column].empty() || take.names[column][0] == '*') unnamed.push_back(column);
  }
  MarkerTake left = select_markers(take, unnamed);
  find_other_props(props, left, path, live);
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    for (std::size_t i = 0; i < unnamed.size(); ++i) take.at(f, unnamed[i]) = left.at(f, i);
  }
  take = with_prop_markers(take, props);
}

MarkerTake with_prop_markers(const MarkerTake& take, std::span<const PropPerformance> props) {
  MarkerTake all{take.rate, take.start, take.names, take.frame_count};
  for (const auto& [prop, frames] : props) {
    for (const std::string& marker : prop.marker_names)
      all.names.push_back(prop.name + ":" + marker);
  }
  all.samples.reserve(all.frame_count * all.names.size());
  for (std::size_t f = 0; f < all.frame_count; ++f) {
    std::ranges::copy(take.frame(f), std::back_inserter(all.samples));
    for (const PropPerformance& one : props) {
      std::ranges::copy(one.frames[f].markers, std::back_inserter(all.samples));
    }
  }
  return all;
}

MarkerTake points_off_actors(MarkerTake points, const Take& take) {
  transform(points, take.unit_factor * world_from_file(take.up).toRotationMatrix());
  blank_worn_points(points, take);
  return points;
}

void place_props(Take& take, bool live) {
  if (take.props.empty()) return;
  rotate_props(take.props, world_from_file(take.up));
  MarkerTake left = take.file.take;
  transform(left, world_from_file(take.up).toRotationMatrix());
  blank_worn_points(left, take);
  find_other_props(take.props, left, take.path, live);
  for (const PropPerformance& one : take.props) {
    for (const std::size_t column : columns_of_prop(one.prop, left)) {
      std::erase_if(take.left_out,
                    [&](const LeftOut& point) { return point.name == left.names[column]; });
    }
  }
}

}  // namespace sinew::pipeline
