#pragma once

#include <optional>
#include <span>

#include "core/label/body_match.hpp"
#include "core/label/marker_graph.hpp"

namespace sinew {

// Looks for the actor, or for a part of them, in one frame. It uses nothing of earlier frames, and
// each call does a bounded amount of work.
class BodySearch {
 public:
  explicit BodySearch(const Actor& actor);

  // In any pose, anywhere. Each call starts from another part of the body.
  std::optional<BodyMatch> find_body(std::span<const Vec3> points);
  std::size_t fewest_points() const;
  std::size_t body_searches() const { return body_searches_; }

  // Mends a rough match, in a small part of the time that find_body() takes. Returns whether it is
  // then as good as one that was found.
  bool regain_body(std::span<const Vec3> points, BodyMatch& match);

  // Labels the parts that are in doubt anew, with the rest pinned, where that fits clearly better.
  // Parts that have lost a marker since `before` come first; the others take turns.
  void mend_parts(std::span<const Vec3> points, const Labels& before, BodyMatch& match);

 private:
  struct Part {
    MarkerList order;
    std::vector<JointIndex> joints;
    // By how much other labels have fitted better, summed over the searches in a row that said so.
    double doubt = 0;
  };

  void add_part(std::initializer_list<std::string_view> roots, bool with_all_below = true);
  void mend(Part& part, std::span<const Vec3> points, BodyMatch& match);
  std::optional<BodyMatch> improve(const Part& part, std::span<const Vec3> points,
                                   const BodyMatch& match);
  BodyMatch try_labels(const Part& part, std::span<const Vec3> points, const BodyMatch& from,
                       Labels labels);

  BodyMatcher matcher_;
  MarkerGraph graph_;
  std::vector<MarkerList> whole_orders_;
  std::vector<Part> parts_;
  std::size_t body_searches_ = 0;
  std::size_t part_searches_ = 0;
  Random random_{1};
};

}  // namespace sinew
