#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/body/markers.hpp"

namespace sinew {

// A point of a take that is not used, and why.
struct LeftOut {
  std::string name;
  std::string reason;
};

// "Anna:LASI" is the marker "LASI" of the subject "Anna". Without a colon there is no subject.
std::string_view subject_of(std::string_view name);
std::string_view without_subject(std::string_view name);

// Upper-case letters and digits alone, so that "L_IAS", "l.ias" and "Anna:LIAS" compare equal.
std::string plain_name(std::string_view name);

// Whether a name is one that capture software gives to a point that nobody labelled.
bool is_unlabelled(std::string_view name);

// The markers that move as one body.
struct MarkerGroup {
  std::string subject;
  std::vector<std::size_t> columns;
};

struct Triage {
  std::vector<MarkerGroup> bodies;
  std::vector<LeftOut> left_out;
};

// The columns that are not empty, unlabelled or computed, going by names and by `model_outputs`.
std::vector<std::size_t> measured_columns(const MarkerTake& take,
                                          const std::vector<std::string>& model_outputs,
                                          std::vector<LeftOut>& left_out);

// The factor that makes the take's lengths those of a person: 1 if they already are, and else one
// that takes its unit for another of metre, centimetre, millimetre and inch.
double find_unit_factor(const MarkerTake& take, const std::vector<std::size_t>& columns,
                        double metres_per_unit);

// Sorts these columns into bodies by subject and by how they move, and leaves out virtual points,
// copies, props and strays.
Triage find_bodies(const MarkerTake& take, const std::vector<std::size_t>& columns);

}  // namespace sinew
