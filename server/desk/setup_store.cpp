#include "server/desk/setup_store.hpp"

#include "formats/calibration/foreign_rigs.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "server/desk/kept_files.hpp"
#include "server/net/http.hpp"

namespace sinew::server {

std::string rig_for_takes(Rig rig) {
  for (Camera& camera : rig.cameras) camera.source.clear();
  return rig.cameras.empty() ? "" : formats::rig_text(rig, "rig.toml");
}

SetupStore::SetupStore(const Show& show, std::shared_ptr<CameraBank> cameras, Recorder* recorder)
    : cameras_(std::move(cameras)),
      recorder_(recorder),
      rig_(show.rig.cameras.empty() ? show.setup.rig : show.rig),
      setup_(show.setup) {
  setup_.strangers = setup_.strangers || setup_.actors.empty();
  if (formats::extension_of(show.rig_file) != ".toml") return;
  rig_file_ = absolute(show.rig_file);
  rig_file_text_ = formats::read_rig_text(rig_file_);
}

Rig SetupStore::rig() const {
  const std::scoped_lock lock(mutex_);
  return rig_;
}

pipeline::LiveSetup SetupStore::setup() const {
  const std::scoped_lock lock(mutex_);
  return setup_;
}

CameraBank& SetupStore::cameras() const {
  if (cameras_) return *cameras_;
  throw HttpError(409, "this server has no cameras; start it with --rig");
}

void SetupStore::between_takes(const std::function<void(formats::TakeHeader&)>& change) {
  if (formats::TakeHeader unused; recorder_ == nullptr) {
    change(unused);
  } else if (!recorder_->between_takes(change)) {
    throw HttpError(409, "a take is being recorded with this rig and cast; stop it first");
  }
}

void SetupStore::save_rig(const Rig& rig, RigChange change) {
  if (formats::read_rig_text(rig_file_) != rig_file_text_) {
    throw HttpError(409, rig_file_.filename().string() +
                             " has been changed by something else; restart the server to use it");
  }
  const bool tunes = change == RigChange::kTuning;
  std::string text = formats::rewritten_rig_text(rig, rig_file_, rig_file_text_, rig_file_);
  // A slider makes many changes, of which only the last matters.
  if (!(tunes && was_tuned_)) keep_earlier(rig_file_);
  replace_file(rig_file_, text);
  rig_file_text_ = std::move(text);
  was_tuned_ = tunes;
}

std::string SetupStore::change_rig(const Rig& rig, RigChange change) {
  pipeline::LiveSetup changed = setup();
  changed.rig = to_y_up(rig);
  between_takes([&](formats::TakeHeader& header) {
    const auto save = [&] {
      if (!rig_file_.empty()) save_rig(rig, change);
    };
    if (change == RigChange::kPoses) {
      performance_->restart_with(changed, save);
    } else {
      save();
    }
    cameras().set_masks(rig);
    header.rig = rig_for_takes(rig);
    const std::scoped_lock lock(mutex_);
    rig_ = rig;
    setup_ = changed;
  });
  return rig_file_.empty() ? "there is no rig file in TOML, so this lasts until the server stops"
                           : "";
}

void SetupStore::change_cast(const pipeline::LiveSetup& setup, const std::function<void()>& save) {
  between_takes([&](formats::TakeHeader&) {
    performance_->restart_with(setup, save);
    const std::scoped_lock lock(mutex_);
    setup_ = setup;
  });
}

}  // namespace sinew::server
