#include "formats/corrections/contact_edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text/letters.hpp"
#include "formats/corrections/take_setup.hpp"
#include "formats/text/toml_value.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::size_t kMostContactEdits = 2000;

// "Left_Hand" and "lefthand" are "left hand".
std::string plain_words(std::string_view text) {
  std::string letters = lower_case(text);
  std::erase_if(letters,
                [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

std::optional<BodyPlace> place_named(const ContactNames::Body& body, std::string_view name) {
  const auto found = std::ranges::find(body.places, plain_words(name), [](const BodyPlace& place) {
    return plain_words(name_of(place));
  });
  return found == body.places.end() ? std::nullopt : std::optional(*found);
}

std::string place_list(const ContactNames::Body& body) {
  std::set<std::string> names;
  for (const BodyPlace& place : body.places) names.insert(name_of(place));
  return fmt::format("{}", fmt::join(names, ", "));
}

class ContactEditReader {
 public:
  ContactEditReader(const TomlValue& table, const ContactNames& names)
      : table_(table), names_(names) {
    table.allow_only({"do", "actor", "part", "with", "height", "frames"});
  }

  void add_to(std::vector<std::vector<ContactEdit>>& edits) const {
    const std::string action = lower_case(trimmed(table_["do"].text()));
    if (action != "add" && action != "remove") table_["do"].fail("`do` is add or remove");
    if (!table_.has("actor") && names_.actors.size() > 1)
      table_.fail("the take has several actors, so `actor` must name one");
    const std::optional<std::size_t> actor =
        table_.has("actor") ? actor_named(table_["actor"].text(), "actor") : 0;
    if (!actor) return;
    const ContactNames::Body& body = names_.actors[*actor];
    const std::optional<BodyPlace> place = place_named(body, table_["part"].text());
    if (!place) table_["part"].fail("`part` is one of " + place_list(body));
    Contact contact{*place};
    if (!read_surface(body, contact)) return;
    if (contact.with == Surface::kStep && action == "add")
      contact.height = static_cast<float>(table_["height"].number());
    // A contact of two parts of one body belongs to the one that can reach for the other.
    if (contact.with == Surface::kSelf && !can_touch(contact.place, contact.other_place))
      std::swap(contact.place, contact.other_place);
    const bool is_hand = contact.place.role == SegmentRole::kHand;
    if (contact.with == Surface::kProp && !is_hand) table_["part"].fail("only a hand holds a prop");
    if ((contact.with == Surface::kSelf && !can_touch(contact.place, contact.other_place)) ||
        (contact.with == Surface::kActor && !is_hand &&
         contact.place.role != SegmentRole::kForearm))
      table_.fail("only a hand or a forearm touches a body, and not its own arm");
    const ContactEdit edit{action == "add", {contact, read_frame_span(table_, names_.first_frame)}};
    edits[*actor].push_back(edit);
    if (contact.with != Surface::kActor ||
        (edit.adds && contact.other_place.role != SegmentRole::kHand))
      return;
    edits[contact.other].push_back(
        {edit.adds,
         {{contact.other_place, Surface::kActor, static_cast<std::uint8_t>(*actor), contact.place},
          edit.span.frames}});
  }

 private:
  std::optional<std::size_t> actor_named(std::string_view name, const char* key) const {
    for (std::size_t a = 0; a < names_.actors.size(); ++a) {
      if (lower_case(names_.actors[a].name) == lower_case(trimmed(name))) return a;
    }
    if (!names_.has_others) table_[key].fail("the take has no actor named " + excerpt(name));
    return std::nullopt;
  }

  // False if it is of an actor who is not asked for.
  bool read_surface(const ContactNames::Body& body, Contact& contact) const {
    const std::string with = table_["with"].text();
    const auto prop = std::ranges::find(names_.props, plain_words(with), plain_words);
    const std::size_t colon = with.rfind(':');
    if (prop != names_.props.end()) {
      contact.with = Surface::kProp;
      contact.other = prop - names_.props.begin();
      return true;
    }
    if (plain_words(with) == "floor" || plain_words(with) == "step") {
      contact.with = plain_words(with) == "floor" ? Surface::kFloor : Surface::kStep;
      return true;
    }
    const ContactNames::Body* other = &body;
    if (colon != std::string::npos) {
      const std::optional<std::size_t> actor = actor_named(with.substr(0, colon), "with");
      if (!actor) return false;
      other = &names_.actors[*actor];
    }
    contact.with = other == &body ? Surface::kSelf : Surface::kActor;
    contact.other = other == &body ? 0 : other - names_.actors.data();
    const std::optional<BodyPlace> place = place_named(*other, with.substr(colon + 1));
    if (!place)
      table_["with"].fail("`with` is floor, step, a prop's name, or after any ACTOR: one of " +
                          place_list(*other));
    contact.other_place = *place;
    return true;
  }

  const TomlValue& table_;
  const ContactNames& names_;
};

}  // namespace

std::vector<std::vector<ContactEdit>> read_contact_edits(const TomlFile& file,
                                                         const ContactNames& names) {
  std::vector<std::vector<ContactEdit>> edits(names.actors.size());
  const toml::node* tables = file.table().get("contact");
  if (tables == nullptr) return edits;
  if (!tables->is_array_of_tables()) file.fail(*tables, "each contact starts with [[contact]]");
  if (tables->as_array()->size() > kMostContactEdits)
    file.fail(*tables, fmt::format("a file has at most {} [[contact]] tables", kMostContactEdits));
  for (const TomlValue& table : TomlValue(file, *tables).items())
    ContactEditReader(table, names).add_to(edits);
  return edits;
}

}  // namespace sinew::formats
