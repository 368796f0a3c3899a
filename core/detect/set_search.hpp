#pragma once

#include <set>
#include <vector>

#include "core/detect/set_model.hpp"
#include "core/fit/pair_distances.hpp"

namespace sinew::inline core {

// The search for one marker set. Single frames propose columns, and all the frames judge them.
class SetSearch {
 public:
  SetSearch(const SetLayout& layout, const MarkerTake& frames, double likely_size);

  const SetLayout& layout() const { return judge_.layout(); }
  // It has no poses until something is found.
  const Sighting& best() const { return best_; }
  double score() const { return best_.score; }

  // Looks for the whole body in one frame. `distances` are the columns', through the whole take.
  void search(std::size_t frame, const PairDistances& distances);
  // Sets are much alike, so the poses that suit one are a good start for the others.
  void borrow_poses(const SetSearch& other);
  // Judges some columns, once they have settled in all the frames.
  void consider(Sighting sighting);
  // Lets each frame look for the limbs again, and then tries neighbours the other way round.
  void polish();

  // The columns that move with the best sighting's body, but are none of its markers.
  std::vector<std::size_t> extras() const;
  // How many of these columns stay within a hand's length of a wrist.
  std::size_t count_on_hands(std::span<const std::size_t> columns) const;

 private:
  SetModel in_frame(std::size_t frame) const;
  void search_limbs_again(std::size_t frame);
  void consider_parts(const Sighting& proposal, std::initializer_list<std::size_t> parts);

  SetModel judge_;
  Sighting best_;
  std::set<SiteColumns> tried_;
  SiteColumns polished_;
};

}  // namespace sinew::inline core
