#include "formats/fbx/animation/time.hpp"

#include <algorithm>

namespace sinew::formats {
namespace {

struct TimeMode {
  std::int32_t number;
  double rate;
};

constexpr std::int32_t kCustomTimeMode = 14;
// Of two with one rate, the first is written.
constexpr std::array<TimeMode, 15> kTimeModes{{{1, 120},
                                               {2, 100},
                                               {3, 60},
                                               {4, 50},
                                               {5, 48},
                                               {6, 30},
                                               {7, 30},
                                               {9, 30 / 1.001},
                                               {8, 30 / 1.001},
                                               {10, 25},
                                               {11, 24},
                                               {13, 24 / 1.001},
                                               {15, 96},
                                               {16, 72},
                                               {17, 60 / 1.001}}};

}  // namespace

double ticks_per_second(const FbxScene& scene) {
  constexpr double kUsualTicks = 46'186'158'000;
  constexpr double kOtherTicks = 141'120'000;
  constexpr std::int64_t kUsualDefinition = 127;
  const FbxRecord& header = scene.section("FBXHeaderExtension");
  const FbxRecord* version = header.find("FBXHeaderVersion");
  const FbxRecord* flags = header.find("OtherFlags");
  const FbxRecord* definition = flags == nullptr ? nullptr : flags->find("TCDefinition");
  const bool chooses =
      version != nullptr && version->value(0).integer() >= 1004 && definition != nullptr;
  return chooses && definition->value(0).integer() != kUsualDefinition ? kOtherTicks : kUsualTicks;
}

std::optional<double> timeline_rate(const FbxScene& scene) {
  const FbxRecord& settings = scene.section("GlobalSettings");
  const double number = settings.number_property("TimeMode", 0);
  const auto* known = std::ranges::find(kTimeModes, number, &TimeMode::number);
  if (known != kTimeModes.end()) return known->rate;
  const double custom = settings.number_property("CustomFrameRate", 0);
  const bool is_stated = number == kCustomTimeMode && custom >= 0.001 && custom <= 1e5;
  return is_stated ? std::optional(custom) : std::nullopt;
}

void set_timeline_rate(FbxScene& scene, double rate) {
  const auto* known = std::ranges::find_if(
      kTimeModes, [&](const TimeMode& mode) { return std::abs(mode.rate / rate - 1) < 2e-5; });
  FbxRecord& settings = scene.section("GlobalSettings");
  settings.set_property({"TimeMode", "enum", "", ""},
                        {known == kTimeModes.end() ? kCustomTimeMode : known->number});
  settings.set_property({"CustomFrameRate", "double", "Number", ""}, {rate});
}

}  // namespace sinew::formats
