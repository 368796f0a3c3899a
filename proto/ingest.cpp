#include "proto/ingest.hpp"

#include <google/protobuf/stubs/logging.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/text/letters.hpp"
#include "sinew/v1/ingest.pb.h"

namespace sinew {
namespace {

constexpr std::uint32_t kIngestVersion = 1;
constexpr int kNumbersOfBlob = 4;

void require_of_node(bool condition, const char* words) {
  if (!condition) throw std::invalid_argument(words);
}

void put_image(const SpottedImage& image, v1::CameraImage& message) {
  message.set_time_s(image.exposure.time_s);
  message.set_number(image.exposure.number);
  message.set_fault(static_cast<v1::CameraImage::Fault>(image.fault));
  for (const Centroid& blob : image.exposure.centroids) {
    for (const double value : {blob.pixel.x(), blob.pixel.y(), blob.area_px, blob.elongation}) {
      message.add_blobs(static_cast<float>(value));
    }
  }
}

void put_event(const CameraEvent& event, v1::NodeMessage& message) {
  if (const auto* image = std::get_if<SpottedImage>(&event)) {
    put_image(*image, *message.mutable_image());
  } else if (const auto* opened = std::get_if<CameraOpened>(&event)) {
    v1::CameraOpened& fields = *message.mutable_opened();
    fields.set_width_px(opened->width);
    fields.set_height_px(opened->height);
    fields.set_rate(opened->rate);
    for (const std::string& mismatch : opened->mismatches) fields.add_mismatches(as_utf8(mismatch));
  } else {
    message.mutable_lost()->set_cause(as_utf8(std::get<CameraLost>(event).cause));
  }
}

SpottedImage image_from(const v1::CameraImage& message, double sent_s) {
  const auto& values = message.blobs();
  require_of_node(values.size() % kNumbersOfBlob == 0, "a blob has four numbers");
  require_of_node(std::cmp_less_equal(values.size() / kNumbersOfBlob, kMostBlobs),
                  "an image has at most 1024 blobs");
  require_of_node(std::ranges::all_of(values, [](float value) { return std::abs(value) < 1e9F; }),
                  "a blob's numbers must be finite");
  require_of_node(message.number() < 1ULL << 52U, "an image's number is too large");
  require_of_node(std::abs(sent_s - message.time_s()) < 3600,
                  "time_s and sent_s must be by one clock");
  SpottedImage image{{message.time_s(), static_cast<std::int64_t>(message.number())}};
  image.fault = v1::CameraImage::Fault_IsValid(message.fault())
                    ? static_cast<ImageFault>(message.fault())
                    : ImageFault::kDamaged;
  for (int i = 0; i < values.size(); i += kNumbersOfBlob) {
    image.exposure.centroids.push_back(
        {{values[i], values[i + 1]}, std::max(0.0F, values[i + 2]), std::max(1.0F, values[i + 3])});
  }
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
    fields.mutable_hello()->set_camera(as_utf8(*message.hello));
  } else if (message.event) {
    put_event(*message.event, fields);
  }
  return fields.SerializeAsString();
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
  return message;
}

}  // namespace sinew
