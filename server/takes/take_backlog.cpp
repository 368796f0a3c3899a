#include "server/takes/take_backlog.hpp"

#include "formats/actor_file.hpp"
#include "formats/prop_file.hpp"
#include "proto/messages.hpp"

namespace sinew::server {
namespace {

void add_points(std::span<const Vec3> points, v1::Input& message) {
  for (const Vec3& point : points) {
    for (const double value : point) message.add_points(value);
  }
}

void add_images(const CentroidFrame& frame, v1::Input& message) {
  for (std::size_t camera = 0; camera < frame.cameras.size(); ++camera) {
    v1::InputImage& image = *message.add_images();
    if (!frame.times_s.empty() && frame.times_s[camera]) image.set_time_s(*frame.times_s[camera]);
    image.mutable_blobs()->Reserve(4 * std::ssize(frame.cameras[camera]));
    for (const Centroid& blob : frame.cameras[camera]) {
      for (const double value : {blob.pixel.x(), blob.pixel.y(), blob.area_px, blob.elongation}) {
        image.add_blobs(value);
      }
    }
  }
}

}  // namespace

std::string encode_input(const pipeline::InputFrame& input) {
  v1::Input message;
  message.set_cut(std::visit([](const auto& frame) { return frame.stamp.cut; }, input));
  if (const auto* centroids = std::get_if<CentroidFrame>(&input)) add_images(*centroids, message);
  if (const auto* points = std::get_if<PointFrame>(&input)) add_points(points->points, message);
  if (const auto* labelled = std::get_if<LabelledFrame>(&input)) {
    for (const MarkerFrame& actor : labelled->actors)
      add_points(seen_points(actor.markers), message);
    add_points(labelled->strays, message);
  }
  return message.SerializeAsString();
}

formats::TakeCast finished_cast(std::int64_t frame, const RecordedCast& cast) {
  v1::Update update;
  proto::parse_bytes(cast.scene->whole(), update);
  formats::TakeCast finished{frame, update.scene().SerializeAsString()};
  for (const Actor& actor : cast.actors) {
    // A played motion has no actor to save.
    const std::string text = actor.markers.empty() ? "" : formats::actor_text(actor);
    finished.documents.push_back(
        {cast.saved && !text.empty() ? "actor" : "live actor", actor.name, text});
  }
  if (cast.actors.empty()) {
    for (const v1::Actor& shown : update.scene().actors())
      finished.documents.push_back({"live actor", shown.name(), ""});
  }
  for (const Prop& prop : cast.props)
    finished.documents.push_back({"prop", prop.name, formats::prop_text(prop)});
  return finished;
}

formats::TakeRows finished_rows(TakeBacklog backlog, double rate) {
  v1::Update update;
  for (auto& [frame, message] : backlog.rows.frames) {
    proto::parse_bytes(message, update);
    update.mutable_frame()->set_index(frame);
    update.mutable_frame()->set_time_s(frame / rate);
    // The take's own is the better fit.
    update.mutable_frame()->clear_timecode();
    message = update.frame().SerializeAsString();
  }
  for (const auto& [frame, cast] : backlog.casts)
    backlog.rows.casts.push_back(finished_cast(frame, *cast));
  return std::move(backlog.rows);
}

}  // namespace sinew::server
