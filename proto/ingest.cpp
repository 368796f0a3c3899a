#include "proto/ingest.hpp"

#include <google/protobuf/stubs/logging.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/camera/marker_colours.hpp"
#include "platform/text.hpp"
#include "sinew/v1/ingest.pb.h"

namespace sinew::proto {
namespace {

constexpr std::uint32_t kIngestVersion = 1;
constexpr int kNumbersOfBlob = 4;

void require_of_node(bool condition, const char* words) {
  if (!condition) throw std::invalid_argument(words);
}

using BlobNumbers = google::protobuf::RepeatedField<float>;

void put_blobs(const std::vector<Centroid>& blobs, BlobNumbers& values) {
  for (const Centroid& blob : blobs) {
    for (const double value : {blob.pixel.x(), blob.pixel.y(), blob.area_px, blob.elongation}) {
      values.Add(static_cast<float>(value));
    }
  }
}

void put_image(const SpottedImage& image, v1::CameraImage& message) {
  message.set_time_s(image.exposure.time_s);
  message.set_number(image.exposure.number);
  message.set_fault(static_cast<v1::CameraImage::Fault>(image.fault));
  put_blobs(image.exposure.centroids, *message.mutable_blobs());
}

void put_report(const CameraReport& report, v1::CameraReport& message) {
  message.set_order(report.order);
  if (report.dials.exposure_s) put_dial(*report.dials.exposure_s, *message.mutable_exposure_s());
  if (report.dials.gain) put_dial(*report.dials.gain, *message.mutable_gain());
  message.set_threshold(report.threshold);
  message.set_threshold_is_automatic(report.threshold_is_automatic);
  message.set_preview(report.jpeg);
  put_blobs(report.blobs, *message.mutable_blobs());
}

void put_event(const CameraEvent& event, v1::NodeMessage& message) {
  if (const auto* image = std::get_if<SpottedImage>(&event)) {
    put_image(*image, *message.mutable_image());
  } else if (const auto* opened = std::get_if<CameraOpened>(&event)) {
    v1::CameraOpened& fields = *message.mutable_opened();
    fields.set_width_px(opened->width);
    fields.set_height_px(opened->height);
    fields.set_rate(opened->rate);
    for (const std::string& mismatch : opened->mismatches)
      fields.add_mismatches(platform::as_utf8(mismatch));
  } else {
    message.mutable_lost()->set_cause(platform::as_utf8(std::get<CameraLost>(event).cause));
  }
}

std::vector<Centroid> blobs_from(const BlobNumbers& values) {
  require_of_node(values.size() % kNumbersOfBlob == 0, "a blob has four numbers");
  require_of_node(std::cmp_less_equal(values.size() / kNumbersOfBlob, kMostBlobs),
                  "an image has at most 1024 blobs");
  require_of_node(std::ranges::all_of(values, [](float value) { return std::abs(value) < 1e9F; }),
                  "a blob's numbers must be finite");
  std::vector<Centroid> blobs;
  for (int i = 0; i < values.size(); i += kNumbersOfBlob) {
    blobs.push_back(
        {{values[i], values[i + 1]}, std::max(0.0F, values[i + 2]), std::max(1.0F, values[i + 3])});
  }
  return blobs;
}

Dial dial_from(const v1::Dial& message) {
  require_of_node(std::abs(message.value()) < 1e10 && message.least() > -1e10 &&
                      message.least() <= message.most() && message.most() < 1e10,
                  "a dial needs a value and a range");
  return {message.value(), message.least(), message.most()};
}

CameraReport report_from(const v1::CameraReport& message) {
  require_of_node(message.threshold() <= 255, "a threshold is a grey level");
  require_of_node(message.preview().size() <= kMostPreviewBytes, "a preview is too large");
  CameraReport report{.order = message.order(),
                      .threshold = static_cast<int>(message.threshold()),
                      .threshold_is_automatic = message.threshold_is_automatic(),
                      .jpeg = message.preview(),
                      .blobs = blobs_from(message.blobs())};
  if (message.has_exposure_s()) report.dials.exposure_s = dial_from(message.exposure_s());
  if (message.has_gain()) report.dials.gain = dial_from(message.gain());
  return report;
}

SpottedImage image_from(const v1::CameraImage& message, double sent_s) {
  std::vector<Centroid> blobs = blobs_from(message.blobs());
  require_of_node(message.number() < 1ULL << 52U, "an image's number is too large");
  require_of_node(std::abs(sent_s - message.time_s()) < 3600,
                  "time_s and sent_s must be by one clock");
  SpottedImage image{{message.time_s(), static_cast<std::int64_t>(message.number())}};
  image.fault = v1::CameraImage::Fault_IsValid(message.fault())
                    ? static_cast<ImageFault>(message.fault())
                    : ImageFault::kDamaged;
  image.exposure.centroids = std::move(blobs);
  return image;
}

CameraOpened opened_from(const v1::CameraOpened& message) {
  require_of_node(message.rate() > 0 && message.rate() < 1e6, "a camera needs a rate");
  return {static_cast<int>(message.width_px()),
          static_cast<int>(message.height_px()),
          message.rate(),
          {message.mismatches().begin(), message.mismatches().end()}};
}

}  // namespace

std::string encode(const NodeMessage& message) {
  v1::NodeMessage fields;
  fields.set_sent_s(message.sent_s);
  if (message.hello) {
    fields.mutable_hello()->set_version(kIngestVersion);
    fields.mutable_hello()->set_camera(platform::as_utf8(*message.hello));
  } else if (message.event) {
    put_event(*message.event, fields);
  } else if (message.report) {
    put_report(*message.report, *fields.mutable_report());
  }
  return fields.SerializeAsString();
}

std::string encode(const CameraOrder& order) {
  v1::CameraOrder fields;
  fields.set_number(order.number);
  fields.set_preview_width_px(order.preview_width);
  v1::Tuning& tuning = *fields.mutable_tuning();
  if (order.tuning.exposure_s) tuning.set_exposure_s(*order.tuning.exposure_s);
  if (order.tuning.gain) tuning.set_gain(*order.tuning.gain);
  if (order.tuning.threshold) tuning.set_threshold(*order.tuning.threshold);
  if (order.tuning.marker_colour) tuning.set_marker_colour(*order.tuning.marker_colour);
  return fields.SerializeAsString();
}

void put_dial(const Dial& dial, v1::Dial& message) {
  message.set_value(dial.value);
  message.set_least(dial.least);
  message.set_most(dial.most);
}

// The limits are those of a rig file.
CameraTuning tuning_from(const v1::Tuning& message) {
  CameraTuning tuning;
  if (message.has_exposure_s()) {
    tuning.exposure_s = message.exposure_s();
    require_of_node(tuning.exposure_s >= 1e-6 && tuning.exposure_s <= 0.5,
                    "exposure_s is from 0.000001 to 0.5 seconds");
  }
  if (message.has_gain()) {
    tuning.gain = message.gain();
    require_of_node(tuning.gain >= 0 && tuning.gain <= 1000000, "gain is from 0 to 1000000");
  }
  if (message.has_threshold()) {
    tuning.threshold = message.threshold();
    require_of_node(
        tuning.threshold >= CameraTuning::kAutomatic && tuning.threshold <= kHighestThreshold,
        "threshold is from 0 to 254, or -1 to find it for each image");
  }
  if (message.has_marker_colour()) {
    tuning.marker_colour = message.marker_colour();
    require_of_node(
        tuning.marker_colour == "auto" || colour_named(message.marker_colour()).has_value(),
        "marker_colour is auto, white, red, orange, yellow, green, cyan, blue or pink");
  }
  return tuning;
}

CameraOrder decode_camera_order(std::string_view bytes) {
  v1::CameraOrder fields;
  require_of_node(fields.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
                  "this is no CameraOrder");
  return {fields.number(), tuning_from(fields.tuning()),
          static_cast<int>(std::min<std::uint32_t>(fields.preview_width_px(), kWidestPreview))};
}

NodeMessage decode_node_message(std::string_view bytes) {
  const google::protobuf::LogSilencer quiet;
  v1::NodeMessage fields;
  require_of_node(fields.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
                  "this is no NodeMessage");
  require_of_node(std::abs(fields.sent_s()) < 1e10, "sent_s must be in seconds");
  NodeMessage message{fields.sent_s()};
  if (fields.has_hello()) {
    require_of_node(fields.hello().version() == kIngestVersion,
                    "this server takes nodes of version 1");
    message.hello = fields.hello().camera();
  }
  if (fields.has_opened()) message.event = opened_from(fields.opened());
  if (fields.has_lost()) message.event = CameraLost{fields.lost().cause()};
  if (fields.has_image()) message.event = image_from(fields.image(), message.sent_s);
  if (fields.has_report()) message.report = report_from(fields.report());
  return message;
}

}  // namespace sinew::proto
