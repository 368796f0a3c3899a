#include <gtest/gtest.h>

#include "core/fit/name_clues.hpp"
#include "core/fit/virtual_points.hpp"
#include "core/math/statistics.hpp"
#include "formats/template_file.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

MarkerClue clue_in(const std::string& name) {
  return read_names(human_skeleton(), std::array{name})[0];
}

TEST(NameClues, ManyLabsNamesSayTheSameSideAndPlace) {
  const Skeleton& person = human_skeleton();
  for (const auto& [name, bone, outward] : {std::tuple{"LKNE", "LeftUpLeg", 1},
                                            {"R.Knee.Lat", "RightUpLeg", -1},
                                            {"r_knee_study", "RightUpLeg", -1},
                                            {"Ana:Left Knee Medial", "LeftUpLeg", -1},
                                            {"RFAL", "RightLeg", -1},
                                            {"ankle_l", "LeftLeg", 1},
                                            {"RASI", "Hips", -1},
                                            {"L_IAS", "Hips", 1},
                                            {"LTIP", "LeftLeg", 1}}) {
    const MarkerClue clue = clue_in(name);
    ASSERT_TRUE(clue.names_segment()) << name;
    const WornMarker place = place_of(person, clue);
    EXPECT_EQ(person[place.bone].name, bone) << name;
    EXPECT_GT(outward * place.offset.x(), 0.03) << name;
  }
}

TEST(NameClues, NumbersAndObjectsAreOnNoSegment) {
  for (const char* name : {"Q12", "17", "", "Chair1", "ball"})
    EXPECT_FALSE(clue_in(name).names_segment()) << name;
  EXPECT_TRUE(clue_in("Chair1").is_object);
  EXPECT_FALSE(clue_in("Q12").is_object);
}

TEST(NameClues, ANameIsHeldAgainstItsMarkersPlace) {
  const Skeleton& person = human_skeleton();
  const auto agreement = [&](const char* name, const char* place) {
    return agreement_of(person, clue_in(name), place_of(person, clue_in(place)));
  };
  EXPECT_EQ(agreement("LKNE", "L.Knee"), NameAgreement::kAgrees);
  EXPECT_EQ(agreement("LKNE", "RKNE"), NameAgreement::kOtherSide);
  EXPECT_EQ(agreement("LKNE", "LELB"), NameAgreement::kDisagrees);
  EXPECT_EQ(agreement("Q1", "LELB"), NameAgreement::kSilent);
}

TEST(VirtualPoints, AreKnownByTheirPlacesAndNotByTheirNames) {
  const SyntheticTake take(4);
  const std::size_t real = take.markers.names.size();
  std::vector<std::optional<std::size_t>> columns(real + 2);
  for (std::size_t c = 0; c < real; ++c) columns[c] = c;
  MarkerTake all = select_frames(select_markers(take.markers, columns),
                                 spaced_indices(take.markers.frame_count, 60));
  const auto column = [&](const char* name) {
    return std::ranges::find(all.names, name) - all.names.begin();
  };
  for (std::size_t f = 0; f < all.frame_count; ++f) {
    const Vec3 a = *all.at(f, column("LFWT"));
    const Vec3 b = *all.at(f, column("RFWT"));
    const Vec3 c = *all.at(f, column("LBWT"));
    all.at(f, real) = (a + b) / 2;
    all.at(f, real + 1) = a + 0.1 * (b - a).cross(c - a).normalized();
  }
  all.names[real] = "BELLY";
  all.names[real + 1] = "Q7";
  all.names[column("LSHN")] = "LTIP";
  all.names[column("LKNE")] = "LKJC";
  const std::vector<bool> computed = find_virtual_points(all);
  for (std::size_t c = 0; c < computed.size(); ++c)
    EXPECT_EQ(computed[c], c >= real) << all.names[c];
}

TEST(VirtualPoints, RealMarkersThatWereMadeRigidAreKept) {
  SyntheticTake take(4);
  const MarkerTake exact = record_markers(take.actor, take.motion, 0, 1);
  for (std::size_t m = 0; m < exact.names.size(); ++m) {
    for (std::size_t f = 0; f < exact.frame_count && take.actor.markers[m].bone == 0; ++f)
      take.markers.at(f, m) = exact.at(f, m);
  }
  EXPECT_EQ(std::ranges::count(find_virtual_points(take.markers), true), 0);
}

}  // namespace

}  // namespace sinew::test
