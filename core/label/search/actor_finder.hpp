#pragma once

#include "core/label/cast_member.hpp"
#include "core/label/search/body_search.hpp"
#include "core/label/search/search_schedule.hpp"
#include "core/math/random.hpp"

namespace sinew::inline core {

// Searches for the actors who are not followed, or whose names are in doubt, one at a time and
// within a budget. It decides who a body that it finds is, and starts their tracker.
class ActorFinder {
 public:
  // Returns what it spent, which exceeds the budget by one short step at most.
  Work run(CastList& cast, SharedFrame& frame, Work budget);
  // Gives up the search in hand.
  void drop() { sought_ = nullptr; }

 private:
  void review(const CastList& cast, const SharedFrame& frame, double seconds);
  bool begin(CastList& cast, const SharedFrame& frame);
  std::vector<PointIndex> choose_points(const CastMember& member, const SharedFrame& frame,
                                        bool around_body);
  Work step(CastList& cast, SharedFrame& frame);
  bool could_be(const CastMember& member) const;
  void weigh(CastMember& member);
  void conclude(SharedFrame& frame);

  std::vector<SearchSchedule> schedules_;
  BodySearch search_;
  Random random_{1};
  Work credit_ = 0;
  // Whom the search is for. If they were being followed, this is how, in the frame searched.
  CastMember* sought_ = nullptr;
  std::optional<BodyMatch> followed_;
  // The body that was found is tried as each actor in turn, and this one is the likeliest so far.
  std::size_t weighed_ = 0;
  CastMember* likeliest_ = nullptr;
  BodyMatch likeliest_match_;
  double least_misfit_m_ = 0;
};

}  // namespace sinew::inline core
