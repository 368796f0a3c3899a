#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/markers.hpp"

namespace sinew::inline core {

// A point of a take that is not used, and why.
struct LeftOut {
  enum class Reason : std::uint8_t {
    kNeverSeen,
    kUnlabelled,
    kModelOutput,
    kVirtual,
    kRepeatedName,
    kCopy,
    kOffBody,
    kNotInSavedActor
  };

  std::string name;
  Reason reason = Reason::kOffBody;

  // As reports give it.
  const char* reason_text() const;
};

// "Anna:LASI" is the marker "LASI" of the subject "Anna". Without a colon there is no subject.
std::string_view subject_of(std::string_view name);
std::string_view without_subject(std::string_view name);

// Upper-case letters and digits alone, so that "L_IAS", "l.ias" and "Anna:LIAS" compare equal.
std::string plain_name(std::string_view name);

// Whether a name is one that capture software gives to a point that nobody labelled.
bool is_unlabelled(std::string_view name);

// For each of the markers, its column in a take with these names.
std::vector<std::optional<std::size_t>> match_markers(const std::vector<WornMarker>& markers,
                                                      const std::vector<std::string>& names);

// The columns that are not empty, unlabelled, virtual or among `model_outputs`. The others are
// added to `left_out`, in their order.
std::vector<std::size_t> measured_columns(const MarkerTake& take,
                                          const std::vector<std::string>& model_outputs,
                                          std::vector<LeftOut>& left_out);

}  // namespace sinew::inline core
