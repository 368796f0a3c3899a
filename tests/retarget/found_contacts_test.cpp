#include <gmock/gmock.h>

#include <set>

#include "core/contact/take_contacts.hpp"
#include "formats/corrections/contact_edits.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/retarget/posing.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

// As in "left hand/floor" or "left hand/self/left thigh".
std::set<std::string> contacts_in(const PoseFrame& frame) {
  std::set<std::string> names;
  for (const Contact& contact : frame.contacts) {
    names.insert(name_of(contact.place) + '/' +
                 kSurfaceNames.at(static_cast<std::size_t>(contact.with)) +
                 (contact.with >= Surface::kSelf ? '/' + name_of(contact.other_place) : ""));
  }
  return names;
}

PoseFrame with_contacts(Motion motion, const TakeProps& props = {}, bool live = false) {
  find_contacts(std::array{TouchingBody{contact_body(motion.skeleton), &motion}}, {}, props, live);
  return motion.frames[30];
}

TEST(FoundContacts, WhateverLiesOnTheFloorTouchesIt) {
  for (const bool live : {false, true}) {
    EXPECT_THAT(contacts_in(with_contacts(holding_pose([](Pose& /*pose*/) {}), {}, live)),
                UnorderedElementsAre("left foot/floor", "right foot/floor"));
    EXPECT_THAT(contacts_in(with_contacts(holding_pose(on_all_fours, false), {}, live)),
                IsSupersetOf({"left hand/floor", "right hand/floor", "left knee/floor",
                              "right knee/floor"}));
    EXPECT_THAT(contacts_in(with_contacts(holding_pose(on_the_back, false), {}, live)),
                IsSupersetOf({"seat/floor", "back/floor"}));
  }
}

TEST(FoundContacts, ABodyThatItsFeetCannotBalanceSitsOnSomething) {
  const PoseFrame frame = with_contacts(holding_pose(seated));
  EXPECT_THAT(contacts_in(frame), IsSupersetOf({"seat/step", "left hand/self/left thigh",
                                                "right hand/self/right thigh"}));
  const Contact* seat = frame.contacts.find({{SegmentRole::kPelvis}, Surface::kStep});
  ASSERT_NE(seat, nullptr);
  EXPECT_NEAR(seat->height, 0.43, 0.01);
}

TEST(FoundContacts, OneWhoStandsOnOneLegDoesNotSit) {
  Motion motion = holding_pose([](Pose& pose) {
    pose.root_position.x() = 0.08;
    reach_both(pose, "UpLeg", {0.2, 0.075, 0}, Vec3::UnitZ());
    reach(human_skeleton(), figure_joint("LeftUpLeg"), {0.2, 0.4, 0.1}, Vec3::UnitZ(), pose);
    level_feet(pose);
  });
  for (PoseFrame& frame : motion.frames) frame.feet[0] = {};
  EXPECT_THAT(contacts_in(with_contacts(motion)), testing::Not(testing::Contains("seat/step")));
}

TEST(FoundContacts, FeetThatRestOnTheirTipsDoNotTiltTheFloor) {
  const auto tilt_with = [](double pitch) {
    Motion motion{human_skeleton(), 60, {}};
    for (int step = 0; step < 12; ++step) {
      // The further steps are higher.
      PoseFrame frame = standing([&](Pose& pose) {
                          pose.root_position +=
                              Vec3(0.6 * (step % 3), 0.04 * (step >> 1), 0.8 * (step >> 1));
                          for (const char* foot : {"LeftFoot", "RightFoot"})
                            rotation_in_world(pose, foot, about(Vec3::UnitX(), pitch));
                        }).frames[0];
      motion.frames.insert(motion.frames.end(), 10, frame);
      frame.feet = {};
      motion.frames.push_back(frame);
    }
    return tilted_floor(contact_body(motion.skeleton), motion);
  };
  EXPECT_TRUE(tilt_with(0));
  EXPECT_FALSE(tilt_with(radians(70)));
}

TEST(FoundContacts, HandsHoldAPropOrAPartner) {
  SourceMotion source = source_of(holding_pose(hands_ahead));
  EXPECT_EQ(contacts_in(with_contacts(source.motion)).size(), 2);
  add_bar(source);
  EXPECT_THAT(contacts_in(with_contacts(source.motion, {source.props, source.prop_markers})),
              IsSupersetOf({"left hand/prop", "right hand/prop"}));
  Motion partner = holding_pose(as_partner);
  const ContactBody body = contact_body(human_skeleton());
  find_contacts(std::array{TouchingBody{body, &source.motion}, TouchingBody{body, &partner}}, {},
                {});
  EXPECT_THAT(contacts_in(partner.frames[30]),
              IsSupersetOf({"left hand/actor/right hand", "right hand/actor/left hand"}));
}

class ContactTables : public testing::Test {
 protected:
  std::vector<std::vector<ContactEdit>> read(const std::string& text) const {
    std::vector<BodyPlace> places;
    for (const ContactBody::Piece& piece : body.pieces) places.push_back(piece.place);
    return read_contact_edits(
        TomlFile(scratch.write("c.toml", "[[contact]]\n" + text)),
        {.actors = {{"Ann", places}, {"Bob", places}}, .props = {"Bat"}, .first_frame = 101});
  }

  Scratch scratch;
  ContactBody body = contact_body(human_skeleton());
};

TEST_F(ContactTables, AddAndRemoveContactsOverTheirFrames) {
  const auto edits = read(R"(do = "Remove"
actor = "ann"
part = "Left_Foot"
with = "floor"
frames = [111, 120]
[[contact]]
do = "add"
actor = "Bob"
part = "right hand"
with = "Ann:left hand")");
  Motion motion = holding_pose([](Pose& /*pose*/) {});
  find_contacts(std::array{TouchingBody{body, &motion}}, {}, {});
  edit_contacts(edits[0], body, motion);
  for (const std::size_t f : {9, 10, 19, 20}) {
    const bool is_removed = f == 10 || f == 19;
    EXPECT_EQ(motion.frames[f].feet[0].any(), !is_removed) << f;
    EXPECT_EQ(contacts_in(motion.frames[f]).contains("left foot/floor"), !is_removed) << f;
    EXPECT_TRUE(contacts_in(motion.frames[f]).contains("left hand/actor/right hand")) << f;
  }
}

TEST_F(ContactTables, NameTheLineOfEachMistake) {
  const std::string good =
      "do = 'add'\nactor = 'Ann'\npart = 'left hand'\nwith = 'bat'\nframes = [1, 2]";
  for (const auto& [from, to, message] :
       {std::tuple{"'add'", "'ad'", "line 2: `do` is add or remove"},
        {"Ann", "Cy", "line 3: the take has no actor named"},
        {"actor = 'Ann'", "", "`actor` must name one"},
        {"left hand", "paw", "line 4: `part` is one of back, head"},
        {"left hand", "head", "only a hand holds a prop"},
        {"bat", "left forearm", "not its own arm"},
        {"bat", "ball", "line 5: `with` is floor"},
        {"bat", "step", "height"},
        {"[1, 2]", "[2, 1]", "`frames` is [first, last]"}}) {
    const std::string text = replaced(good, from, to);
    EXPECT_THAT([&] { read(text); }, testing::ThrowsMessage<FileError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace sinew::test
