#include "server/document/open_document.hpp"

#include <fmt/core.h>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "platform/text.hpp"
#include "proto/messages.hpp"
#include "server/document/graph.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::server {
namespace {

constexpr std::string_view kOpenTakeRoute = "/v1/takes/open-";
constexpr std::string_view kGraphRoute = "/v1/document/graph";
constexpr std::size_t kMostUndos = 1000;

std::optional<std::string> text_on_disk(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent) ? std::optional(formats::read_toml_text(path))
                                               : std::nullopt;
}

v1::Update update_of(const std::string& bytes) {
  v1::Update update;
  proto::parse_bytes(bytes, update);
  return update;
}

}  // namespace

OpenDocument::OpenDocument(std::filesystem::path path, std::string character,
                           CharacterCatalog& catalog)
    : path_(std::move(path)), character_(std::move(character)), catalog_(catalog) {
  if (pipeline::is_edit_file(path_)) {
    formats::read_toml_text(path_);
    begin(open_edits(path_, character_, catalog_));
  } else {
    begin((pipeline::is_motion_file(path_) ? open_motion : open_take)(path_, character_, catalog_));
  }
}

void OpenDocument::begin(std::unique_ptr<DocumentWork> work) {
  const std::optional<std::string> found = text_on_disk(work->saves_to());
  work_.swap(work);
  try {
    show({found.value_or(work_->first_text()), state_.bones});
  } catch (const std::exception&) {
    work_.swap(work);
    throw;
  }
  on_disk_ = found;
  undos_ = redos_ = {};
}

BoneTexts OpenDocument::bone_texts(const State& state) const {
  BoneTexts texts = state.bones;
  texts.insert(first_bones_.begin(), first_bones_.end());
  return texts;
}

bool OpenDocument::is_saved() const {
  return state_.text == on_disk_.value_or(work_->first_text()) &&
         std::ranges::all_of(bone_texts(state_), [&](const auto& file) {
           return file.second == bones_on_disk_.at(file.first).value_or(kEmptyBoneFile);
         });
}

void OpenDocument::show(const State& state, bool rough) {
  const BoneTexts bones = bone_texts(state);
  if (bones != profiles_.first) profiles_ = {bones, profiles_in(bones)};
  v1::Document document;
  const auto baked_clip =
      std::make_shared<BakedClip>(work_->evaluate({state.text, profiles_.second}, rough, document));
  if (const std::string& path = document.profile_saves_to(); !path.empty())
    describe_profile(
        bones.contains(path) ? bones.at(path) : text_on_disk(path).value_or(kEmptyBoneFile),
        document);
  document.set_path(platform::as_utf8(absolute(path_).string()));
  document.set_name(platform::as_utf8(baked_clip->scene.name));
  document.set_take(fmt::format("open-{}", ++revision_));
  document.set_frames(baked_clip->frames);
  document.set_rate(baked_clip->scene.rate);
  document.set_saves_to(platform::as_utf8(work_->saves_to().string()));
  document_ = std::move(document);
  state_ = state;
  const std::scoped_lock lock(showing_);
  baked_clip_ = baked_clip;
}

void OpenDocument::step(std::vector<State>& from, std::vector<State>& to) {
  if (from.empty()) return;
  const State left = state_;
  show(from.back());
  from.pop_back();
  to.push_back(left);
}

// What another program has written meanwhile is kept beside it.
void OpenDocument::save_file(const std::filesystem::path& path, const std::string& text,
                             std::optional<std::string>& on_disk) {
  if (const auto found = text_on_disk(path); found && found != on_disk) {
    std::filesystem::path kept;
    for (int number = 1; kept.empty() || exists(kept); ++number)
      kept = fmt::format("{}.{}.bak", path.string(), number);
    copy_file(path, kept);
    document_.set_error(platform::as_utf8(
        "Saved. Another program had changed the file; its version is " + kept.filename().string()));
  }
  formats::write_file(path, text);
  on_disk = text;
}

void OpenDocument::save() {
  const std::filesystem::path path = work_->saves_to();
  if (path.empty() && is_saved())
    throw std::invalid_argument("a motion has nothing to save until it is edited");
  // Even empty corrections would have the commands clean the take.
  const bool only_profile =
      !is_saved() && !on_disk_ && state_.text == work_->first_text() && document_.kind() != "edits";
  if (!path.empty() && !only_profile) save_file(path, state_.text, on_disk_);
  for (const auto& [file, text] : bone_texts(state_)) {
    if (text != bones_on_disk_[file].value_or(kEmptyBoneFile))
      save_file(file, text, bones_on_disk_[file]);
  }
}

void OpenDocument::export_to(const v1::Export& asked) {
  // An export is a run of its own, after which its inputs may be saved over again.
  const std::shared_ptr<void> run(nullptr, [](void* /*none*/) { formats::end_run(); });
  for (const std::string& path : work_->export_to(asked))
    document_.add_exported(platform::as_utf8(path));
}

void OpenDocument::follow_disk() {
  if (state_.text != on_disk_.value_or(work_->first_text())) return;
  const std::optional<std::string> found = text_on_disk(work_->saves_to());
  if (!found || found == on_disk_) return;
  const State before = state_;
  show({*found, state_.bones});
  undos_.push_back(before);
  on_disk_ = found;
}

OpenDocument::State OpenDocument::changed(State state, const v1::Change& change) {
  if (!change.has_set_profile()) return {work_->changed(state.text, change), state.bones};
  const std::filesystem::path path = document_.profile_saves_to();
  if (path.empty()) throw std::invalid_argument("choose a character first");
  if (!first_bones_.contains(path))
    first_bones_[path] = (bones_on_disk_[path] = text_on_disk(path)).value_or(kEmptyBoneFile);
  state.bones[path] = with_profile_value(bone_texts(state).at(path), change.set_profile());
  return state;
}

void OpenDocument::change(const v1::Change& change) {
  const bool continues = change.gesture() != 0 && change.gesture() == gesture_;
  if (!continues) gesture_ = 0;
  if (change.has_undo() || change.has_redo()) {
    change.has_undo() ? step(undos_, redos_) : step(redos_, undos_);
  } else if (change.has_save()) {
    save();
  } else if (change.has_export_to()) {
    export_to(change.export_to());
  } else if (change.has_start_edits()) {
    if (document_.kind() == "edits") throw std::invalid_argument("these are edits already");
    if (state_.text != on_disk_.value_or(work_->first_text()))
      throw std::invalid_argument("save the corrections first");
    begin(open_edits(std::filesystem::path(path_).replace_extension(".edits.toml"), character_,
                     catalog_, path_, work_->parts()));
  } else {
    const State before = continues ? undos_.back() : state_;
    show(changed(before, change), change.rough());
    if (change.has_character()) character_ = change.character();
    if (continues || state_ == before) return;
    if (undos_.size() == kMostUndos) undos_.erase(undos_.begin());
    undos_.push_back(before);
    redos_.clear();
    gesture_ = change.gesture();
  }
}

std::shared_ptr<const BakedClip> OpenDocument::shown_clip() {
  const std::scoped_lock lock(showing_);
  return baked_clip_;
}

HttpAnswer OpenDocument::answer_take(const HttpRequest& request, std::string_view part) {
  const std::shared_ptr<const BakedClip> baked_clip = shown_clip();
  if (part == "/scene")
    return answer_with(update_of(proto::encode(baked_clip->scene, true)).scene(), request);
  if (part.starts_with("/media")) return media_.answer(request, part.substr(6), baked_clip->media);
  if (part != "/frames") throw HttpError(404, "An open file has /frames, /scene and /media.");
  const std::size_t first = number_in_query(request, "first", 0, 4e9).value_or(0);
  const std::size_t count = number_in_query(request, "count", 1, 1024).value_or(128);
  v1::Excerpt excerpt;
  excerpt.set_take_frames(baked_clip->frames);
  excerpt.set_rate(baked_clip->scene.rate);
  for (std::size_t f = first; f < std::min(first + count, baked_clip->frames); ++f) {
    excerpt.add_frames()->Swap(update_of(proto::encode(baked_clip->frame(f))).mutable_frame());
    excerpt.add_scene_frames(0);
  }
  return answer_with(excerpt, request);
}

std::optional<HttpAnswer> OpenDocument::answer(const HttpRequest& request,
                                               const v1::Access& access) {
  const std::string_view path = request.path();
  if (path != proto::kDocumentRoute && path != kGraphRoute && !path.starts_with(kOpenTakeRoute))
    return std::nullopt;
  require_right(access, kOperateRight);
  if (path == kGraphRoute) return answer_with(graph_of(*shown_clip(), request), request);
  if (path != proto::kDocumentRoute)
    return answer_take(request,
                       path.substr(std::min(path.find('/', kOpenTakeRoute.size()), path.size())));
  v1::Change asked;
  if (request.method == "POST")
    proto::parse_json(request.body, asked, proto::UnknownFields::kRefused);
  const std::scoped_lock lock(working_);
  document_.clear_error();
  document_.clear_exported();
  try {
    request.method == "POST" ? change(asked) : follow_disk();
  } catch (const std::exception& error) {
    document_.set_error(platform::as_utf8(error.what()));
  }
  document_.set_unsaved(!is_saved());
  document_.set_can_undo(!undos_.empty());
  document_.set_can_redo(!redos_.empty());
  HttpAnswer answer = answer_with(document_, request);
  if (request.method == "POST" && !document_.error().empty() &&
      !(asked.has_save() && !document_.unsaved()))
    answer.status = 400;
  return answer;
}

}  // namespace sinew::server
