#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/cameras/footage_options.hpp"
#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/cameras/camera_delivery.hpp"
#include "report/report.hpp"
#include "vision/sources/grey_decoder.hpp"
#include "vision/v4l2/devices.hpp"

namespace sinew::cli {
namespace {

struct CamerasCall {
  FootageCall footage{.seconds = 5};
  std::filesystem::path output;
  bool json = false;
  std::filesystem::path report;
};

report::Json device_figures(const vision::Device& device) {
  report::Json modes = report::Json::array();
  for (const vision::DeviceMode& mode : device.modes) {
    modes.push_back({{"pixel_format", mode.pixel_format},
                     {"size", {mode.width, mode.height}},
                     {"rates", mode.rates},
                     {"readable", vision::find_pixel_format(mode.pixel_format) != nullptr}});
  }
  report::Json controls = report::Json::array();
  for (const vision::DeviceControl& control : device.controls) {
    controls.push_back({{"name", control.name},
                        {"least", control.least},
                        {"most", control.most},
                        {"value", control.value ? report::Json(*control.value) : report::Json()}});
  }
  return {{"path", device.path.string()},
          {"port", device.port_link.string()},
          {"name", device.name},
          {"bus", device.bus},
          {"modes", modes},
          {"controls", controls}};
}

void write_first_rig(const std::filesystem::path& path,
                     const std::vector<vision::Device>& devices) {
  if (std::filesystem::exists(path)) {
    throw formats::FileError(
        path, "it is there already, and may hold a calibration; choose another name");
  }
  const Rig rig = vision::first_rig(devices);
  if (rig.cameras.empty()) throw formats::FileError(path, "not written, as no camera can be read");
  for (const Camera& camera : rig.cameras) {
    if (camera.source.starts_with("/dev/v4l/")) continue;
    spdlog::warn("{} has no link in /dev/v4l/by-path, so it may be another camera after a restart",
                 camera.source);
  }
  formats::write_rig(path, rig);
}

void list_cameras(const CamerasCall& call, report::Json& figures, std::string& text) {
  const std::vector<vision::Device> devices = vision::list_devices();
  figures["devices"] = report::Json::array();
  for (const vision::Device& device : devices) {
    if (!device.trouble.empty()) {
      spdlog::warn("{}", device.trouble);
      continue;
    }
    figures["devices"].push_back(device_figures(device));
    text += vision::describe(device) + '\n';
  }
  if (text.empty()) text = "No cameras were found among /dev/video*.\n";
  if (!call.output.empty()) write_first_rig(call.output, devices);
}

// Returns the names of those that do not keep up.
std::vector<std::string> measure_cameras(const FootageCall& call, report::Json& figures,
                                         std::string& text) {
  const Rig rig = formats::read_rig(call.rig, formats::RigNeeds::kSizes);
  Progress progress("measuring");
  pipeline::FootageStream stream(rig, call.options(rig, progress));
  const std::vector<pipeline::CameraDelivery> deliveries =
      pipeline::measure_delivery(stream, rig.cameras.size());
  figures["rate"] = stream.rate();
  text += fmt::format("{:16} {:>8} {:>8} {:>6} {:>6} {:>10} {:>6}\n", "camera", "asked Hz",
                      "gave Hz", "lost", "bad", "jitter ms", "blobs");
  std::vector<std::string> behind;
  for (std::size_t i = 0; i < deliveries.size(); ++i) {
    const pipeline::CameraDelivery& got = deliveries[i];
    const Camera& camera = rig.cameras[i];
    const double asked = camera.capture.rate.value_or(stream.rate());
    if (got.rate < 0.95 * asked) behind.push_back(camera.name);
    figures["cameras"].push_back({{"name", camera.name},
                                  {"asked_rate", asked},
                                  {"rate", got.rate},
                                  {"images", got.images},
                                  {"lost_images", got.lost_images},
                                  {"bad_images", stream.bad_images(i)},
                                  {"jitter_ms", 1e3 * got.jitter_s},
                                  {"blobs_per_frame", got.blobs_per_image}});
    text += fmt::format("{:16} {:8.1f} {:8.1f} {:6} {:6} {:10.2f} {:6.1f}\n", camera.name, asked,
                        got.rate, got.lost_images, stream.bad_images(i), 1e3 * got.jitter_s,
                        got.blobs_per_image);
  }
  return behind;
}

void run_cameras_command(CamerasCall call) {
  formats::plan_output(call.report);
  report::Json figures = report::Json::object();
  std::string text;
  if (call.footage.rig.empty()) {
    list_cameras(call, figures, text);
    call.footage.rig = call.output;
  }
  std::vector<std::string> behind;
  if (!call.footage.rig.empty()) behind = measure_cameras(call.footage, figures, text);
  std::cout << (call.json ? report::json_text(figures) : text);
  report::write_report(call.report, "Cameras", figures);
  if (behind.empty()) return;
  throw formats::FileError(
      call.footage.rig,
      fmt::format("{}: under 95% of the rate; shorten the exposure, lower the rate or "
                  "size, or spread the cameras over more USB controllers or nodes",
                  fmt::join(behind, ", ")));
}

}  // namespace

void add_cameras(CLI::App& command) {
  const auto call = std::make_shared<CamerasCall>();
  CLI::Option* output =
      command.add_option("-o,--output", call->output, "Write a rig of all cameras, and measure it")
          ->type_name("RIG.toml");
  command.add_option("--rig", call->footage.rig, "Measure these cameras, all running at once")
      ->type_name("RIG.toml")
      ->excludes(output);
  add_live_options(command, call->footage, "How long to measure; 5 if not given");
  command.add_flag("--json", call->json, "Print JSON");
  add_report_option(command, call->report);
  command.callback([call] { run_cameras_command(*call); });
}

}  // namespace sinew::cli
