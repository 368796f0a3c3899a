#pragma once

#include <span>

#include "core/label/search/marker_graph.hpp"

namespace sinew::inline core {

struct BeamOptions {
  // How many partial answers go on to the next marker: at first, and once a few markers have
  // thinned out the chance matches.
  std::size_t first_width = 0;
  std::size_t width = 0;
  std::size_t answers = 0;
  // Each answer differs from all better ones in at least this many labels.
  std::size_t difference = 1;
  // No answer is less likely than the best by more than this, as a log.
  float margin = 0;
  // Of leaving a marker without a point. It is lower among more points, as more of them fit by
  // chance.
  float hidden_cost = 0;
};

// Labels markers one after another, by their distances and sides alone. It keeps its buffers from
// one search to the next.
class BeamSearch {
 public:
  // The markers of `order` choose among the `free` points, and the others keep their `pinned`
  // labels. The graph and the order must outlast the search.
  void begin(const MarkerGraph& graph, std::span<const Vec3> points, const Labels& pinned,
             std::span<const PointIndex> free, const MarkerList& order, const BeamOptions& options);

  // Labels one more marker.
  Work step();
  bool done() const { return labelled_ == order_->size(); }

  // The best comes first. They are valid until the next call.
  std::span<const Labels> answers();

 private:
  // A point's place in `sources_`, where the free ones come first.
  using Slot = std::int16_t;
  struct Branch {
    float cost;
    std::uint16_t parent;
    Slot slot;

    bool operator<(const Branch& other) const { return cost < other.cost; }
  };
  struct Anchor {
    const MarkerGraph::Link* link;
    // From the linked marker's point to each free one.
    const float* distances;
  };
  struct Place {
    lanes::Vector at;
    bool measured;
  };

  std::span<const Slot> row(std::size_t answer) const {
    return std::span(rows_).subspan(answer * graph_->size(), graph_->size());
  }
  const float* distances_from(Slot slot);
  void branch(std::size_t parent);
  std::span<const Slot> candidates(std::span<const Anchor> anchors);
  float side_cost(std::span<const Slot> labels, Slot slot) const;
  void keep_best(std::size_t width);

  const MarkerGraph* graph_ = nullptr;
  const MarkerList* order_ = nullptr;
  BeamOptions options_;
  std::size_t labelled_ = 0;
  std::size_t free_count_ = 0;
  std::vector<PointIndex> sources_;
  std::vector<Place> places_;
  std::vector<float> distances_;
  // The markers that have had their turn or are pinned, and what ties the next one to them.
  std::vector<char> placed_;
  std::vector<const MarkerGraph::Link*> links_;
  std::vector<const MarkerGraph::Side*> sides_;
  // The partial answers, best first: a row of labels and a cost each.
  std::vector<Slot> rows_, next_rows_, candidates_;
  std::vector<float> costs_;
  std::vector<Branch> branches_;
  // No branch that costs this much would be kept.
  float cutoff_ = 0;
  Work work_ = 0;
  std::vector<std::size_t> chosen_;
  std::vector<Labels> answers_;
};

}  // namespace sinew::inline core
