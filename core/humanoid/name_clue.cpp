#include "core/humanoid/name_clue.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "core/text/letters.hpp"

namespace sinew::inline core {
namespace {

using NameVocabulary = std::map<std::string, NameClue, std::less<>>;

const NameVocabulary& name_vocabulary() {
  static const NameVocabulary vocabulary = [] {
    using enum NamedPart;
    NameVocabulary known;
    const auto add = [&](const NameClue& clue, const char* words) {
      std::istringstream list(words);
      for (std::string word; list >> word;) known[word] = clue;
    };
    add({kHips}, "hips hip pelvis");
    add({kSpine}, "spine chest abdomen waist torso thorax lowerback upperback");
    add({kNeck}, "neck necktwist");
    add({kHead}, "head");
    add({kJaw}, "jaw");
    add({kEye}, "eye");
    add({kCollar}, "clavicle collar clav");
    add({kShoulder}, "shoulder");
    add({kUpperArm}, "arm upperarm uparm armupper shldr humerus bicep");
    add({kForeArm}, "forearm lowerarm lowarm loarm armlower elbow radius");
    add({kHand}, "hand wrist");
    add({kThigh}, "thigh upleg upperleg legupper femur");
    add({kLeg}, "leg");
    add({kShin}, "shin calf knee lowerleg lowleg loleg leglower tibia");
    add({kFoot}, "foot ankle");
    add({kToe}, "toe toes toebase ball");
    add({kFinger}, "finger fingers inhand carpal metacarpal palm");
    add({kThumb}, "thumb");
    add({kIndex}, "index");
    add({kMiddle}, "middle mid");
    add({kRing}, "ring");
    add({kPinky}, "pinky pinkie little");
    add({.side = 0}, "l left lf lft");
    add({.side = 1}, "r right rt rgt");
    add({.helper = true},
        "twist roll ik fk pole target ctrl ctl control mch org tweak helper share corrective "
        "end tip nub leaf top site socket slot handslot weapon prop attach heel "
        "hair tail ponytail skirt cape cloak coat cloth sleeve ribbon wing breast bust ear "
        "brow lid lash");
    return known;
  }();
  return vocabulary;
}

// "mixamorig:LHipJoint_01" is l, hip, joint and 01.
std::vector<std::string> words_of_name(std::string_view name) {
  name.remove_prefix(name.find_last_of(":|") + 1);
  const auto at = [&](std::size_t i) {
    return i < name.size() ? static_cast<unsigned char>(name[i]) : 0;
  };
  std::vector<std::string> words;
  std::size_t start = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (std::isalnum(at(i)) == 0) {
      start = i + 1;
      continue;
    }
    const bool before_capital =
        std::isupper(at(i + 1)) != 0 && (std::islower(at(i)) != 0 || std::islower(at(i + 2)) != 0);
    if (before_capital || std::isalnum(at(i + 1)) == 0 ||
        (std::isdigit(at(i)) != 0) != (std::isdigit(at(i + 1)) != 0)) {
      words.push_back(lower_case(name.substr(start, i + 1 - start)));
      start = i + 1;
    }
  }
  return words;
}

// One letter added, dropped or changed, or two swapped.
bool one_slip_apart(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  if (a.size() == 2 && b.size() == 2) return a[0] == b[1] && a[1] == b[0];
  return a.size() <= 1 && b.size() <= 1;
}

NameClue clue_of_word(std::string_view word) {
  const NameVocabulary& known = name_vocabulary();
  if (const auto found = known.find(word); found != known.end()) return found->second;
  for (const std::string_view side : {"left", "right", "l", "r"}) {
    if (!word.starts_with(side)) continue;
    if (const auto found = known.find(word.substr(side.size())); found != known.end()) {
      NameClue clue = found->second;
      clue.side = side[0] == 'l' ? 0 : 1;
      return clue;
    }
  }
  // Short words are a slip away from too many others.
  for (const auto& [spelling, clue] : known) {
    if (word.size() >= 4 && spelling.size() >= 5 && !clue.helper && word[0] == spelling[0] &&
        one_slip_apart(word, spelling)) {
      return clue;
    }
  }
  return {};
}

}  // namespace

NameClue read_name(std::string_view name) {
  const std::vector<std::string> words = words_of_name(name.substr(0, 256));
  NameClue clue;
  for (std::size_t i = 0; i < words.size(); ++i) {
    clue.numbered = clue.numbered || std::isdigit(static_cast<unsigned char>(words[i][0])) != 0;
    const bool joins = i + 1 < words.size() && name_vocabulary().contains(words[i] + words[i + 1]);
    const NameClue word = clue_of_word(joins ? words[i] + words[i + 1] : words[i]);
    if (joins) ++i;
    if (word.side) clue.side = word.side;
    clue.helper = clue.helper || word.helper;
    // The last word is the most telling, as in "LeftHandIndex1", but not in "IndexFinger".
    const bool vaguer = word.part == NamedPart::kFinger && clue.part > NamedPart::kFinger;
    if (word.part != NamedPart::kNone && !vaguer) clue.part = word.part;
  }
  return clue;
}

}  // namespace sinew::inline core
