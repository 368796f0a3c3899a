#include "dynamics/force_plates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/math/statistics.hpp"
#include "core/text/letters.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/c3d/layout.hpp"
#include "formats/marker_rules.hpp"

namespace sinew::dynamics {
namespace {

using PlateSample = Eigen::Matrix<double, 8, 1>;

// One plate's parameters and channels. What is wrong with them is thrown as std::invalid_argument.
class PlateReader {
 public:
  PlateReader(const formats::c3d::Extras& extras, std::size_t plate, double metres_per_unit)
      : extras_(extras), plate_(plate), metres_(metres_per_unit), type_(own("type", 1)[0]) {
    if (type_ != 1 && type_ != 2 && type_ != 3 && type_ != 4) {
      throw std::invalid_argument(fmt::format("it is of type {}, and only 1 to 4 are read", type_));
    }
    origin_ = Vec3(own("origin", 3).data());
    // It leads from the sensors up to the surface, against the plate's Z. Many files turn it round.
    if (type_ == 3) origin_.z() = -std::abs(origin_.z());
    if (origin_.z() > 0) origin_ = -origin_;
    if (type_ == 4 && !extras.parameters.numbers("force_platform:cal_matrix").empty()) {
      calibration_ = Eigen::Matrix<double, 6, 6>(own("cal_matrix", 36, true).data());
    }
    find_channels();
    if (type_ == 2) apply_moment_unit();
  }

  ForcePlate read(const Quat& world_from_lab, std::size_t frames) const {
    ForcePlate plate{plate_ + 1};
    const std::vector<double> corners = own("corners", 12);
    for (std::size_t i = 0; i < 4; ++i) {
      plate.corners.at(i) = world_from_lab * Vec3(metres_ * Vec3(&corners[3 * i]));
    }
    const auto& [a, b, c, d] = plate.corners;
    Mat3 world_from_plate;
    const Vec3 x = (a - b + d - c).normalized();
    const Vec3 z = x.cross(a - d + b - c).normalized();
    world_from_plate << x, z.cross(x), z;
    if (!(std::abs(z.y()) > 0.7)) throw std::invalid_argument("its corners do not lie on a floor");
    const Vec3 middle = (a + b + c + d) / 4;

    // A frame's own instant is its first sample, so its mean reaches half a frame to either side.
    const auto each = static_cast<std::int64_t>(extras_.analog_samples);
    const auto last =
        static_cast<std::int64_t>(extras_.analog.size() / extras_.analog_channels) - 1;
    for (std::int64_t f = 0; f < static_cast<std::int64_t>(frames); ++f) {
      Wrench sum;
      for (std::int64_t s = f * each - each / 2; s < (f + 1) * each - each / 2; ++s) {
        sum += on_surface(sample(std::clamp<std::int64_t>(s, 0, last)));
      }
      if (!(sum.force + sum.moment).allFinite()) {
        throw std::invalid_argument(fmt::format("it has no number {} frames in", f));
      }
      plate.reactions.push_back(Wrench::at(middle, world_from_plate * sum.force,
                                           metres_ * (world_from_plate * sum.moment)) *
                                (1.0 / static_cast<double>(each)));
    }
    return plate;
  }

 private:
  // This plate's part of a parameter. With `padded`, each plate may have more values than it needs.
  std::vector<double> own(const std::string& name, std::size_t count, bool padded = false) const {
    const std::vector<double> all = extras_.parameters.numbers("force_platform:" + name);
    const std::size_t plates = extras_.parameters.numbers("force_platform:type").size();
    const std::size_t stride = padded && all.size() % plates == 0 ? all.size() / plates : count;
    if (stride < count || all.size() < plate_ * stride + count) {
      throw std::invalid_argument("the file lacks its " + name);
    }
    return {&all[plate_ * stride], &all[plate_ * stride] + count};
  }

  void find_channels() {
    const formats::c3d::Parameters& parameters = extras_.parameters;
    const std::vector<double> scales = parameters.numbers("analog:scale");
    const std::vector<double> offsets = parameters.numbers("analog:offset");
    const bool is_unsigned = lower_case(parameters.text("analog:format")) == "unsigned";
    const double general = parameters.number("analog:gen_scale").value_or(1);
    for (const double number : own("channel", type_ == 3 ? 8 : 6, true)) {
      if (!(number >= 1 && number <= static_cast<double>(extras_.analog_channels))) {
        throw std::invalid_argument(fmt::format("the file has no analog channel {}", number));
      }
      const auto channel = static_cast<std::size_t>(number) - 1;
      const double offset = channel < offsets.size() ? offsets[channel] : 0;
      channels_.push_back(
          {channel, offset >= 32768 && !is_unsigned ? offset - 65536 : offset,
           (general == 0 ? 1 : general) * (channel < scales.size() ? scales[channel] : 1)});
    }
  }

  // Moments should be in newtons times the file's unit. Labels that say otherwise are often wrong,
  // so one counts only if it gives the load a likelier lever about the plate's sensors.
  void apply_moment_unit() {
    constexpr double kUsualLeverM = 0.1;
    constexpr double kLeastLoadN = 100;
    const std::vector<std::string> units = extras_.parameters.texts("analog:units");
    if (channels_[3].index >= units.size()) return;
    std::string label = lower_case(units[channels_[3].index]);
    std::erase_if(label, [](char letter) { return letter < 'a' || letter > 'z'; });
    const auto labelled =
        label.starts_with('n') ? formats::find_length_unit(label.substr(1)) : std::nullopt;
    if (!labelled) return;
    std::vector<double> levers;
    for (const std::size_t i :
         spaced_indices(extras_.analog.size() / extras_.analog_channels, 5000)) {
      const PlateSample v = sample(i);
      if (v.allFinite() && std::abs(v[2]) > kLeastLoadN)
        levers.push_back(std::hypot(v[3], v[4]) / std::abs(v[2]));
    }
    const double lever = quantile(levers, 0.9) / kUsualLeverM;
    if (lever == 0 || std::abs(std::log(lever * *labelled)) >= std::abs(std::log(lever * metres_)))
      return;
    for (std::size_t i = 3; i < 6; ++i) channels_[i].scale *= *labelled / metres_;
  }

  PlateSample sample(std::size_t index) const {
    PlateSample values = PlateSample::Zero();
    for (std::size_t i = 0; i < channels_.size(); ++i) {
      const auto& [channel, offset, scale] = channels_[i];
      values[i] = scale * (extras_.analog[index * extras_.analog_channels + channel] - offset);
    }
    return values;
  }

  // In the plate's axes and the file's unit, with the moment about the middle of the surface.
  Wrench on_surface(const PlateSample& v) const {
    if (type_ == 1) return Wrench::at({v[3], v[4], 0}, v.head<3>(), {0, 0, v[5]});
    if (type_ == 3) {
      const double a = std::abs(origin_.x());
      const double b = std::abs(origin_.y());
      return Wrench::at({0, 0, -origin_.z()}, {v[0] + v[1], v[2] + v[3], v.tail<4>().sum()},
                        {b * (v[4] + v[5] - v[6] - v[7]), a * (v[5] + v[6] - v[4] - v[7]),
                         b * (v[1] - v[0]) + a * (v[2] - v[3])});
    }
    const Eigen::Matrix<double, 6, 1> load = calibration_ * v.head<6>();
    return Wrench::at(-origin_, load.head<3>(), load.tail<3>());
  }

  struct Channel {
    std::size_t index;
    double offset, scale;
  };

  const formats::c3d::Extras& extras_;
  std::size_t plate_;
  double metres_;
  double type_;
  Vec3 origin_;
  Eigen::Matrix<double, 6, 6> calibration_ = Eigen::Matrix<double, 6, 6>::Identity();
  std::vector<Channel> channels_;
};

// Some files hold the force on the plate instead of its reaction, and a floor cannot pull. Then an
// amplifier's offset is taken from the frames with no load. Those that a file names for that are
// often ones in which somebody stands there.
void make_upright_and_zero(ForcePlate& plate) {
  constexpr double kLargestOffset = 40;
  constexpr double kNoise = 8;
  std::vector<double> lifts;
  for (const Wrench& reaction : plate.reactions) lifts.push_back(reaction.force.y());
  if (quantile(lifts, 0.995) + quantile(lifts, 0.005) < 0) {
    for (Wrench& reaction : plate.reactions) reaction = reaction * -1;
    for (double& lift : lifts) lift = -lift;
  }
  const double idle = quantile(lifts, 0.1);
  if (std::abs(idle) > kLargestOffset) return;
  Wrench sum;
  double count = 0;
  for (const Wrench& reaction : plate.reactions) {
    if (std::abs(reaction.force.y() - idle) > kNoise) continue;
    sum += reaction;
    count += 1;
  }
  for (Wrench& reaction : plate.reactions) reaction += sum * (-1 / count);
}

}  // namespace

double ForcePlate::beyond_edge(const Vec3& point) const {
  const Vec3 middle = (corners[0] + corners[2]) / 2;
  double beyond = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < 4; ++i) {
    Vec3 out = (corners.at((i + 1) % 4) - corners.at(i)).cross(Vec3::UnitY()).normalized();
    if (out.dot(middle - corners.at(i)) > 0) out = -out;
    beyond = std::max(beyond, out.dot(point - corners.at(i)));
  }
  return beyond;
}

PlateRecord read_force_plates(const formats::MarkerFile& file, UpAxis up, double unit_factor) {
  PlateRecord record;
  if (!file.extras || file.extras->analog.empty() || file.extras->analog_samples == 0)
    return record;
  constexpr std::size_t kMostPlates = 64;
  const std::size_t used = formats::c3d::count_of(file.extras->parameters, "force_platform:used");
  if (used > kMostPlates)
    return {{},
            {fmt::format("it has {} force plates, and at most {} are read", used, kMostPlates)}};
  for (std::size_t index = 0; index < used; ++index) {
    try {
      const PlateReader reader(*file.extras, index,
                               unit_factor * formats::metres_per_unit({}, file.unit));
      record.plates.push_back(reader.read(world_from_file(up), file.take.frame_count));
      make_upright_and_zero(record.plates.back());
    } catch (const std::invalid_argument& reason) {
      record.doubts.push_back(
          fmt::format("force plate {} is left out: {}", index + 1, reason.what()));
    }
  }
  return record;
}

std::optional<double> stated_mass_kg(const formats::MarkerFile& file) {
  if (!file.extras) return std::nullopt;
  for (const char* key : {"processing:bodymass", "processing:$bodymass", "subject:weight"}) {
    const auto mass = file.extras->parameters.number(key);
    if (mass && *mass >= 10 && *mass <= 300) return mass;
  }
  return std::nullopt;
}

}  // namespace sinew::dynamics
