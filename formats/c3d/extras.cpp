#include "formats/c3d/extras.hpp"

#include <algorithm>
#include <cmath>

#include "formats/c3d/layout.hpp"

namespace sinew::formats::c3d {
namespace {

void scale_floats(Parameters& parameters, const std::string& key,
                  const std::function<double(std::size_t index)>& factor_at) {
  std::vector<double> values = parameters.numbers(key);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factor_at(i);
  if (!values.empty()) parameters.set_floats(key, values);
}

}  // namespace

void rotate_plates(Extras& extras, const Mat3& new_from_old) {
  std::vector<double> corners = extras.parameters.numbers("force_platform:corners");
  for (std::size_t i = 0; i + 2 < corners.size(); i += 3)
    Vec3::Map(&corners[i]) = new_from_old * Vec3(&corners[i]);
  if (!corners.empty()) extras.parameters.set_floats("force_platform:corners", corners);
  // They are only a hint, and would now be a wrong one.
  for (const char* key : {"point:x_screen", "point:y_screen"}) extras.parameters.remove(key);
}

void change_plate_unit(Extras& extras, double factor, const std::string& unit) {
  Parameters& parameters = extras.parameters;
  extras.residual_step *= factor;
  for (const char* key : {"force_platform:corners", "force_platform:origin"}) {
    scale_floats(parameters, key, [&](std::size_t) { return factor; });
  }
  const std::vector<double> types = parameters.numbers("force_platform:type");
  const std::vector<double> channels = parameters.numbers("force_platform:channel");
  const std::size_t each = channels.size() / std::max<std::size_t>(types.size(), 1);
  std::vector<double> factors(extras.analog_channels, 1);
  std::vector<std::string> units = parameters.texts("analog:units");
  units.resize(factors.size());
  for (std::size_t plate = 0;
       plate < std::min(types.size(), count_of(parameters, "force_platform:used")); ++plate) {
    // Type 3 has only forces, and type 4's matrix gives its moments.
    for (std::size_t i = 3; i < std::min<std::size_t>(each, 6) && types[plate] <= 2; ++i) {
      const double channel = channels[plate * each + i] - 1;
      if (!(channel >= 0 && channel < factors.size())) continue;
      factors[channel] = factor;
      units[channel] = (types[plate] == 1 && i < 5 ? "" : "N") + unit;
    }
  }
  scale_floats(parameters, "analog:scale",
               [&](std::size_t i) { return i < factors.size() ? factors[i] : 1; });
  scale_floats(parameters, "force_platform:cal_matrix", [&](std::size_t i) {
    return i / 36 < types.size() && types[i / 36] == 4 && i % 6 >= 3 ? factor : 1;
  });
  if (!units.empty()) parameters.set_texts("analog:units", units);
}

void retime_events(Extras& extras, double factor, double delay_s) {
  std::vector<double> times = extras.parameters.numbers("event:times");
  // Each is minutes and seconds.
  for (std::size_t i = 1; i < times.size(); i += 2) {
    const double seconds = (60 * times[i - 1] + times[i]) * factor + delay_s;
    // A file that counts in seconds alone goes on doing so.
    if (times[i - 1] != 0) times[i - 1] = std::floor(seconds / 60);
    times[i] = seconds - 60 * times[i - 1];
  }
  if (!times.empty()) extras.parameters.set_floats("event:times", times);
  constexpr std::size_t kTimesAt = 304 - kHeaderEventsAt;
  constexpr std::size_t kHeaderEvents = 18;
  if (extras.header_events.empty()) return;
  std::string moved;
  for (std::size_t i = 0; i < kHeaderEvents; ++i)
    append_float(
        moved,
        read_float(&extras.header_events[kTimesAt + 4 * i], Processor::kIntel) * factor + delay_s);
  extras.header_events.replace(kTimesAt, moved.size(), moved);
}

void regroup_analog(Extras& extras, double stretch, std::size_t frames) {
  const std::size_t channels = extras.analog_channels;
  if (extras.analog.empty()) return;
  const double exact = extras.analog_samples * stretch;
  const std::size_t samples = std::max(1.0, std::ceil(exact - 1e-6));
  const std::size_t last = extras.analog.size() / channels - 1;
  std::vector<float> regrouped;
  for (std::size_t sample = 0; sample < frames * samples; ++sample) {
    const double at = std::min<double>(
        std::abs(exact - samples) < 1e-6 ? sample : sample * exact / samples, last);
    const auto before = static_cast<std::size_t>(at);
    for (std::size_t c = 0; c < channels; ++c) {
      regrouped.push_back(std::lerp(extras.analog[before * channels + c],
                                    extras.analog[std::min(before + 1, last) * channels + c],
                                    static_cast<float>(at - before)));
    }
  }
  extras.analog = std::move(regrouped);
  extras.analog_samples = samples;
}

}  // namespace sinew::formats::c3d
