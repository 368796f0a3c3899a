#include "server/desk/camera_commands.hpp"

#include <fmt/core.h>

#include "core/camera/marker_colours.hpp"
#include "formats/text/words.hpp"
#include "pipeline/cameras/live_cameras.hpp"
#include "platform/steady_time.hpp"
#include "platform/text.hpp"
#include "proto/ingest.hpp"
#include "server/desk/desk_messages.hpp"

namespace sinew::server {
namespace {

constexpr double kWaitForPreviewsS = 0.2;
constexpr double kWaitForReadBackS = 2;
constexpr std::size_t kMostDrawnMasks = 1024;

// Null for each camera that was not asked, or has none.
std::vector<vision::Viewfinder::SharedReport> fetch_previews(const CameraBank& bank, const Rig& rig,
                                                             const PreviewRequest& wish) {
  std::vector<vision::Viewfinder::SharedReport> previews(rig.cameras.size());
  if (wish.width == 0) return previews;
  std::map<std::size_t, std::uint64_t> orders;
  for (const std::size_t i : cameras_named(rig, wish.camera)) {
    if (bank.viewfinders()[i]->latest()) orders[i] = bank.viewfinders()[i]->order({}, wish.width);
  }
  const double until_s = platform::steady_seconds() + kWaitForPreviewsS;
  for (const auto& [i, number] : orders) {
    bank.viewfinders()[i]->await(number, until_s);
    previews[i] = bank.viewfinders()[i]->latest_preview();
  }
  return previews;
}

void fill_blobs(std::span<const Centroid> blobs, const Mask& mask, v1::DeskCamera& message) {
  for (const Centroid& blob : blobs) {
    v1::DeskBlob& shown = *message.add_blobs();
    shown.set_x_px(blob.pixel.x());
    shown.set_y_px(blob.pixel.y());
    shown.set_area_px(blob.area_px);
    shown.set_masked(mask.covers(blob.pixel));
  }
}

void fill_dials(const CameraReport& report, v1::DeskCamera& message) {
  if (report.dials.exposure_s)
    proto::put_dial(*report.dials.exposure_s, *message.mutable_exposure_s());
  if (report.dials.gain) proto::put_dial(*report.dials.gain, *message.mutable_gain());
  proto::put_dial({1.0 * report.threshold, 0, kHighestThreshold}, *message.mutable_threshold());
  message.set_threshold_is_automatic(report.threshold_is_automatic);
}

void require_in_range(const Camera& camera, const char* key, std::optional<double> value,
                      const std::optional<Dial>& dial) {
  constexpr double kRounding = 1e-7;
  if (!value || (*value > dial->least - kRounding && *value < dial->most + kRounding)) return;
  throw std::invalid_argument(fmt::format("camera {}: its {} is from {:g} to {:g}", camera.name,
                                          key, dial->least, dial->most));
}

// The part of a tuning that a camera has controls for.
CameraTuning possible_tuning(CameraTuning tuning, const Camera& camera, const CameraReport* report,
                             bool must_have_all) {
  const auto drop_unless = [&](bool has_control, auto& value, const char* key) {
    if (value && !has_control && must_have_all) {
      throw std::invalid_argument(fmt::format("camera {} has no control for {}{}", camera.name, key,
                                              report != nullptr ? "" : ", as it gives no images"));
    }
    if (!has_control) value.reset();
  };
  const DeviceDials dials = report != nullptr ? report->dials : DeviceDials{};
  drop_unless(dials.exposure_s.has_value(), tuning.exposure_s, "exposure_s");
  drop_unless(dials.gain.has_value(), tuning.gain, "gain");
  drop_unless(report != nullptr, tuning.threshold, "threshold");
  drop_unless(report != nullptr, tuning.marker_colour, "marker_colour");
  require_in_range(camera, "exposure_s", tuning.exposure_s, dials.exposure_s);
  require_in_range(camera, "gain", tuning.gain, dials.gain);
  return tuning;
}

void put_in_rig(const CameraTuning& tuning, Camera& camera) {
  if (tuning.exposure_s) camera.capture.exposure_s = tuning.exposure_s;
  if (tuning.gain) camera.capture.gain = tuning.gain;
  if (tuning.threshold) camera.threshold = tuning.threshold;
  if (camera.threshold == CameraTuning::kAutomatic) camera.threshold.reset();
  if (tuning.marker_colour) camera.marker_colour = colour_named(*tuning.marker_colour);
}

// Empty if it reads back what was asked.
std::string disobedience(const CameraTuning& tuning, const DeviceDials& dials) {
  constexpr double kExposureStepS = 1e-4;
  const double exposure_s = dials.exposure_s.value_or(Dial{}).value;
  const double gain = dials.gain.value_or(Dial{}).value;
  if (std::abs(tuning.exposure_s.value_or(exposure_s) - exposure_s) > 0.6 * kExposureStepS) {
    return fmt::format("reads back an exposure of {:g} ms", 1000 * exposure_s);
  }
  return tuning.gain && *tuning.gain != gain ? fmt::format("reads back a gain of {:g}", gain) : "";
}

}  // namespace

std::vector<std::size_t> cameras_named(const Rig& rig, const std::string& name) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    if (name.empty() || platform::as_utf8(rig.cameras[i].name) == name) places.push_back(i);
  }
  if (places.empty())
    throw std::invalid_argument("the rig has no camera " + formats::excerpt(name));
  return places;
}

void describe_cameras(const SetupStore& store, const PreviewRequest& previews,
                      std::span<const Notice> notices, v1::Desk& desk) {
  const CameraBank& bank = store.cameras();
  const Rig rig = store.rig();
  const std::vector<vision::Viewfinder::SharedReport> seen = fetch_previews(bank, rig, previews);
  for (std::size_t i = 0; i < rig.cameras.size(); ++i) {
    const Camera& camera = rig.cameras[i];
    const CameraBank::CameraSnapshot glance = bank.glance(i);
    v1::DeskCamera& message = *desk.add_cameras();
    message.set_name(platform::as_utf8(camera.name));
    message.set_width_px(camera.lens.width);
    message.set_height_px(camera.lens.height);
    message.set_is_node(pipeline::is_node(camera));
    message.set_rate(glance.rate);
    message.set_marker_colour(std::string(name_of_colour(camera.marker_colour)));
    for (const Notice& notice : notices) {
      if (notice.subject == camera.name && notice.kind.starts_with("camera_"))
        fill_notice(notice, *message.add_notices());
    }
    fill_masks(camera.masks, *message.mutable_masks());
    fill_blobs(seen[i] ? seen[i]->blobs : glance.blobs, Mask(camera.masks), message);
    if (seen[i]) message.set_preview(seen[i]->jpeg);
    if (const auto report = bank.viewfinders()[i]->latest()) fill_dials(*report, message);
  }
}

std::string tune_cameras(SetupStore& store, const v1::TuneCamera& command) {
  const auto& viewfinders = store.cameras().viewfinders();
  const CameraTuning wanted = proto::tuning_from(command.tuning());
  Rig rig = store.rig();
  std::map<std::size_t, CameraOrder> orders;
  for (const std::size_t i : cameras_named(rig, command.camera())) {
    const CameraTuning tuning = possible_tuning(
        wanted, rig.cameras[i], viewfinders[i]->latest().get(), !command.camera().empty());
    if (!tuning.empty()) orders[i].tuning = tuning;
    put_in_rig(tuning, rig.cameras[i]);
  }
  if (orders.empty()) throw std::invalid_argument("the tuning names no control that a camera has");
  std::string warning = store.change_rig(rig, SetupStore::RigChange::kTuning);
  for (auto& [i, order] : orders) order.number = viewfinders[i]->order(order.tuning);
  const double until_s = platform::steady_seconds() + kWaitForReadBackS;
  for (const auto& [i, order] : orders) {
    const std::string trouble = viewfinders[i]->await(order.number, until_s)
                                    ? disobedience(order.tuning, viewfinders[i]->latest()->dials)
                                    : "has not answered, and will be set when it gives images";
    if (trouble.empty()) continue;
    warning +=
        fmt::format("{}camera {} {}", warning.empty() ? "" : "; ", rig.cameras[i].name, trouble);
  }
  return warning;
}

std::string add_mask(SetupStore& store, const v1::AddMask& command) {
  store.cameras();
  Rig rig = store.rig();
  const v1::MaskBox& box = command.box();
  for (const std::size_t i : cameras_named(rig, command.camera())) {
    Camera& camera = rig.cameras[i];
    const std::int64_t width =
        std::min<std::int64_t>(box.width_px(), std::int64_t{camera.lens.width} - box.x_px());
    const std::int64_t height =
        std::min<std::int64_t>(box.height_px(), std::int64_t{camera.lens.height} - box.y_px());
    if (width <= 0 || height <= 0)
      throw std::invalid_argument(
          fmt::format("camera {}: the box covers none of its image", camera.name));
    if (camera.masks.size() >= kMostDrawnMasks)
      throw std::invalid_argument(
          fmt::format("camera {} has {} masks already", camera.name, camera.masks.size()));
    camera.masks.push_back({static_cast<int>(box.x_px()), static_cast<int>(box.y_px()),
                            static_cast<int>(width), static_cast<int>(height)});
  }
  return store.change_rig(rig, SetupStore::RigChange::kMasks);
}

std::string remove_mask(SetupStore& store, const v1::RemoveMask& command) {
  store.cameras();
  Rig rig = store.rig();
  std::size_t removed = 0;
  for (const std::size_t i : cameras_named(rig, command.camera())) {
    removed += std::erase_if(rig.cameras[i].masks, [&](const PixelBox& box) {
      const Vec2 within(1.0 * command.x_px() - box.x, 1.0 * command.y_px() - box.y);
      return within.minCoeff() >= 0 && within.x() < box.width && within.y() < box.height;
    });
  }
  if (removed == 0) throw std::invalid_argument("no mask covers that pixel");
  return store.change_rig(rig, SetupStore::RigChange::kMasks);
}

std::string clear_masks(SetupStore& store, const v1::ClearMasks& command) {
  store.cameras();
  Rig rig = store.rig();
  for (const std::size_t i : cameras_named(rig, command.camera())) rig.cameras[i].masks.clear();
  return store.change_rig(rig, SetupStore::RigChange::kMasks);
}

}  // namespace sinew::server
