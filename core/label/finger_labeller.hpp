#pragma once

#include <span>
#include <vector>

#include "core/fingers/hand_model.hpp"
#include "core/label/labels.hpp"
#include "core/label/shared_frame.hpp"
#include "core/track/point_assignment.hpp"

namespace sinew::inline core {

// Names the markers on one hand's fingers, in that hand's frame, among the points that the bodies
// have left. It follows them from the frame before, and where that leaves doubt it looks each
// finger up in a table of poses.
class FingerLabeller {
 public:
  // `actor` is the number that its claims carry.
  FingerLabeller(HandModel hand, int actor);

  // Claims the points that surely continue its markers, before any body asks for one.
  void carry(SharedFrame& frame);
  // `world` has the joints of the body, as it is posed in this frame.
  void label(const std::vector<Placement>& world, SharedFrame& frame);
  void forget();

  const HandModel& hand() const { return hand_; }
  // One for each of the hand's markers.
  const Labels& labels() const { return labels_; }
  // How much speaks for the names, up to 1.
  double confidence() const { return confidence_; }

 private:
  // Labels into `near_`, and the angles that suit them.
  struct Guess {
    Labels labels;
    HandModel::Angles angles;
    double cost = 0;
  };
  // One finger in many poses.
  struct FingerTable {
    MarkerList markers;
    // A row for each pose: its markers' coordinates.
    Eigen::ArrayXXf places;
    Eigen::ArrayXf surprises;
  };
  struct FingerOption {
    Labels labels;
    Eigen::Index pose = 0;
    double cost = 0;
  };

  void gather_points(const Placement& hand, const SharedFrame& frame);
  void assign_nearest(std::span<const Vec3> expected, double sigma_m, Labels& labels);
  void judge(Guess& guess, double sigma_m);
  std::vector<FingerOption> options_of(const FingerTable& table) const;
  void choose(std::size_t finger, const FingerOption& option, Guess& guess) const;
  void search();
  bool is_in_doubt() const;

  HandModel hand_;
  int actor_;
  std::vector<FingerTable> tables_;
  std::vector<HandModel::Angles> table_angles_;

  Labels labels_, carried_;
  double confidence_ = 0;
  Guess best_;
  // In the hand's frame: where each marker was last, and for how long it has been hidden.
  std::vector<Vec3> last_;
  std::vector<double> hidden_s_;
  bool has_past_ = false;
  double usual_cost_ = 0;
  double since_search_s_ = 0;
  double seconds_ = 0;

  // The points within the hand's reach, and their places in its frame.
  std::vector<PointIndex> near_;
  std::vector<Vec3> local_;
  std::vector<Sample> seen_;
  PointAssignment assignment_;
  double reach_m_ = 0;
};

}  // namespace sinew::inline core
