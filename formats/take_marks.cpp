#include "formats/take_marks.hpp"

#include <algorithm>

#include "formats/c3d/extras.hpp"
#include "formats/c3d/numbers.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

// By C3D's clock, on which frame 1 is at 0.
std::vector<Mark> c3d_events(const c3d::Extras& extras) {
  std::vector<Mark> events;
  const std::vector<double> times = extras.parameters.numbers("event:times");
  const std::vector<std::string> labels = extras.parameters.texts("event:labels");
  const std::vector<std::string> contexts = extras.parameters.texts("event:contexts");
  const double used = extras.parameters.number("event:used").value_or(HUGE_VAL);
  for (std::size_t e = 0; e < std::min(times.size() / 2, labels.size()) && e < used; ++e) {
    const bool has_context =
        e < contexts.size() && !contexts[e].empty() && contexts[e] != "General";
    events.push_back(
        {60 * times[2 * e] + times[2 * e + 1], (has_context ? contexts[e] + " " : "") + labels[e]});
  }
  if (!events.empty() || extras.header_events.empty()) return events;
  // The header has their count, their times and their labels of four letters at these bytes.
  const auto header = [&](std::size_t byte) {
    return &extras.header_events[byte - c3d::kHeaderEventsAt];
  };
  const std::size_t count =
      std::min<std::size_t>(read_word(header(300), c3d::Processor::kIntel), 18);
  for (std::size_t e = 0; e < count; ++e) {
    events.push_back({read_float(header(304 + 4 * e), c3d::Processor::kIntel),
                      platform::as_utf8(trimmed({header(396 + 4 * e), 4}))});
  }
  return events;
}

}  // namespace

std::vector<Mark> marks_of(const MarkerFile& file) {
  std::vector<Mark> marks = file.marks;
  if (file.extras) {
    marks = c3d_events(*file.extras);
    std::erase_if(marks, [](const Mark& mark) { return !(std::abs(mark.time_s) < 1e9); });
    for (Mark& mark : marks)
      mark.time_s -= static_cast<double>(file.take.start.frame - 1) / file.take.rate;
  }
  return marks;
}

}  // namespace sinew::formats
