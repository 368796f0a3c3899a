#include "pipeline/simulation/film_writer.hpp"

#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/image_times.hpp"
#include "pipeline/in_parallel.hpp"
#include "sim/cameras/renderer.hpp"
#include "vision/h264_writer.hpp"
#include "vision/mjpeg_writer.hpp"

namespace sinew::pipeline {
namespace {

std::string video_of(const Camera& camera, bool h264) {
  return camera.name + (h264 ? ".mp4" : ".avi");
}
std::string times_of(const Camera& camera) { return camera.name + ".times.csv"; }

std::string stamps_text(const sim::Film& film, std::size_t camera) {
  std::vector<formats::ImageTime> times(film.image_count(camera));
  for (std::size_t image = 0; image < times.size(); ++image)
    times[image] = {static_cast<std::int64_t>(image), film.stamp_s(camera, image)};
  return formats::image_times_text(times);
}

// One camera's images, on their way into its video.
class FilmedCamera {
 public:
  FilmedCamera(const sim::Film& film, std::size_t camera, const FilmLook& look,
               const std::filesystem::path& path)
      : film_(film), camera_(camera) {
    const Lens& lens = film.rig().cameras[camera].lens;
    if (look.room) {
      room_.emplace(lens.width, lens.height, *look.room, camera);
    } else {
      stage_.emplace(lens.width, lens.height, camera);
    }
    const vision::VideoFormat format{lens.width, lens.height, film.rate_of(camera)};
    if (look.h264) {
      h264_.emplace(path, format);
    } else {
      mjpeg_.emplace(path, format);
    }
  }

  void write_up_to(double share) {
    for (; static_cast<double>(written_) < share * static_cast<double>(film_.image_count(camera_));
         ++written_) {
      const std::vector<sim::Spot> spots = film_.spots(camera_, written_);
      const double time_s = film_.exposed_s(camera_, written_);
      const vision::ImageView image =
          room_
              ? room_->render(film_.camera_at(camera_, time_s), film_.scene_at(time_s).body, spots)
                    .bytes
              : stage_->render(spots);
      if (h264_) h264_->write(image, room_ ? 3 : 1);
      if (mjpeg_) mjpeg_->write(image, room_ ? 3 : 1);
    }
  }

  void finish() {
    if (h264_) h264_->finish();
    if (mjpeg_) mjpeg_->finish();
  }

 private:
  const sim::Film& film_;
  std::size_t camera_;
  std::size_t written_ = 0;
  // One of each pair.
  std::optional<sim::RoomRenderer> room_;
  std::optional<sim::Renderer> stage_;
  std::optional<vision::H264Writer> h264_;
  std::optional<vision::MjpegWriter> mjpeg_;
};

}  // namespace

void write_film(const sim::Film& film, UpAxis up, const std::filesystem::path& folder,
                const std::function<void(double)>& progress, const FilmLook& look) {
  constexpr std::size_t kImagesAtOnce = 64;
  Rig written{film.rig().cameras, up};
  std::vector<FilmedCamera> videos;
  videos.reserve(written.cameras.size());
  for (Camera& camera : written.cameras) {
    if (film.has_stamps())
      formats::write_file(folder / times_of(camera), stamps_text(film, videos.size()));
    camera.source = video_of(camera, look.h264);
    videos.emplace_back(film, videos.size(), look, folder / camera.source);
    camera.camera_from_world = camera.camera_from_world * Rigid3{world_from_file(up)};
    camera.lens.focal *= 1 + (videos.size() % 2 == 1 ? look.lens_error : -look.lens_error);
  }
  const std::size_t steps = 1 + film.image_count() / kImagesAtOnce;
  for (std::size_t step = 0; step < steps; ++step) {
    progress(static_cast<double>(step) / steps);
    in_parallel(videos.size(),
                [&](std::size_t camera) { videos[camera].write_up_to((step + 1.0) / steps); });
  }
  for (FilmedCamera& video : videos) video.finish();
  formats::write_rig(folder / "rig.toml", written);
}

std::vector<std::filesystem::path> film_files(const Rig& rig) {
  std::vector<std::filesystem::path> names{"rig.toml"};
  for (const Camera& camera : rig.cameras)
    names.insert(names.end(), {video_of(camera, false), video_of(camera, true), times_of(camera)});
  return names;
}

}  // namespace sinew::pipeline
