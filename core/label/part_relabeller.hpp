#pragma once

#include "core/label/marker_history.hpp"
#include "core/label/search/body_matcher.hpp"
#include "core/label/shared_frame.hpp"

namespace sinew::inline core {

// Labels the parts of a followed body anew, one at a time and within a budget, where that fits
// clearly better. This undoes swaps, drops ghosts and recovers limbs.
class PartRelabeller {
 public:
  struct Body {
    int actor;
    BodyMatcher& matcher;
    std::span<const MarkerHistory> histories;
    BodyMatch& match;
  };

  explicit PartRelabeller(const BodyPlan& plan);

  // `carried` are the labels that the points' tracks brought into this frame. The claims are left
  // for the caller to bring up to date.
  void mend(const Body& body, const Labels& carried, const SharedFrame& frame);

 private:
  struct PartState {
    // Its turn has come at 1.
    double due = 1;
    // By how much other labels have fitted better, summed over the checks in a row that said so.
    double suspicion = 0;
    // Turns in a row at which it has been in disorder.
    unsigned disordered = 0;
  };

  void gather_loose_points(const Body& body, const SharedFrame& frame);
  double urgency(const RelabelGroup& part, const Body& body, const Labels& carried,
                 const SharedFrame& frame) const;
  bool is_disordered(const RelabelGroup& part, const Body& body, const SharedFrame& frame) const;
  bool take_turn(std::size_t index, const Body& body, const Labels& carried,
                 const SharedFrame& frame);
  static double surcharge(const RelabelGroup& part, const Body& body, const Labels& carried,
                          const SharedFrame& frame, const Labels& labels);

  std::vector<PartState> parts_;
  Work credit_;
  // The points within the body's reach that no marker has, or that fit their marker badly.
  std::vector<PointIndex> loose_;
  std::vector<PointIndex> free_;
  MarkerList suspects_;
};

}  // namespace sinew::inline core
