#pragma once

#include <optional>

#include "client/desktop/panels/gesture.hpp"
#include "client/desktop/panels/handles.hpp"

namespace sinew::client {

// The X, Y and Z of a marker or a joint over time, of which a stretch can be smoothed, filled or
// cut.
class GraphView {
 public:
  // Fills the rest of the window. It shows what is picked, and shares the timeline's `marked`
  // frames.
  void show(Session& session, Handles& handles, std::optional<FrameRange>& marked);

 private:
  void show_list(const Session& session, Handles& handles);
  void fetch_graph(Session& session, const std::string& subject);
  void show_repairs(Session& session, const Handles& handles,
                    const std::optional<FrameRange>& marked);
  void show_spans(const Session& session, const Handles& handles, double top, double bottom) const;
  void show_strip(int axis, double top, double bottom) const;
  void work(Session& session, std::optional<FrameRange>& marked);

  std::string search_;
  Axis frames_{0, 0};
  double drag_start_ = 0;
  float cutoff_hz_ = 6;
  v1::Graph graph_;
  // Of the graph that was last asked for.
  std::string asked_;
  BackgroundTask<v1::Graph> task_;
};

}  // namespace sinew::client
