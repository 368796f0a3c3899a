#include "server/document/open_document.hpp"

#include <fmt/core.h>

#include "formats/file.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "platform/text.hpp"
#include "proto/messages.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::server {
namespace {

constexpr std::string_view kOpenTakeRoute = "/v1/takes/open-";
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
  if (formats::extension_of(path_) == ".toml") {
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
    show(found.value_or(work_->first_text()));
  } catch (const std::exception&) {
    work_.swap(work);
    throw;
  }
  on_disk_ = found;
  undos_ = redos_ = {};
}

void OpenDocument::show(const std::string& text, bool rough) {
  v1::Document document;
  const auto baked_clip = std::make_shared<BakedClip>(work_->evaluate(text, rough, document));
  document.set_name(platform::as_utf8(baked_clip->scene.name));
  document.set_take(fmt::format("open-{}", ++revision_));
  document.set_frames(baked_clip->frames);
  document.set_rate(baked_clip->scene.rate);
  document.set_saves_to(platform::as_utf8(work_->saves_to().string()));
  document_ = std::move(document);
  text_ = text;
  const std::scoped_lock lock(showing_);
  baked_clip_ = baked_clip;
}

void OpenDocument::step(std::vector<std::string>& from, std::vector<std::string>& to) {
  if (from.empty()) return;
  const std::string left = text_;
  show(from.back());
  from.pop_back();
  to.push_back(left);
}

// What another program has written meanwhile is kept beside it.
void OpenDocument::save() {
  const std::filesystem::path path = work_->saves_to();
  if (path.empty()) throw std::invalid_argument("a motion has nothing to save until it is edited");
  if (const auto found = text_on_disk(path); found && found != on_disk_) {
    std::filesystem::path kept;
    for (int number = 1; kept.empty() || exists(kept); ++number)
      kept = fmt::format("{}.{}.bak", path.string(), number);
    copy_file(path, kept);
    document_.set_error(platform::as_utf8(
        "Saved. Another program had changed the file; its version is " + kept.filename().string()));
  }
  formats::write_file(path, text_);
  on_disk_ = text_;
}

void OpenDocument::follow_disk() {
  if (text_ != on_disk_.value_or(work_->first_text())) return;
  const std::optional<std::string> found = text_on_disk(work_->saves_to());
  if (!found || found == on_disk_) return;
  const std::string before = text_;
  show(*found);
  undos_.push_back(before);
  on_disk_ = found;
}

void OpenDocument::change(const v1::Change& change) {
  const bool continues = change.gesture() != 0 && change.gesture() == gesture_;
  if (!continues) gesture_ = 0;
  if (change.has_undo() || change.has_redo()) {
    change.has_undo() ? step(undos_, redos_) : step(redos_, undos_);
  } else if (change.has_save()) {
    save();
  } else if (change.has_start_edits()) {
    if (document_.kind() == "edits") throw std::invalid_argument("these are edits already");
    if (text_ != on_disk_.value_or(work_->first_text()))
      throw std::invalid_argument("save the corrections first");
    begin(open_edits(std::filesystem::path(path_).replace_extension(".edits.toml"), character_,
                     catalog_, path_));
  } else {
    const std::string before = continues ? undos_.back() : text_;
    show(work_->changed(before, change), change.rough());
    if (change.has_character()) character_ = change.character();
    if (continues || text_ == before) return;
    if (undos_.size() == kMostUndos) undos_.erase(undos_.begin());
    undos_.push_back(before);
    redos_.clear();
    gesture_ = change.gesture();
  }
}

HttpAnswer OpenDocument::answer_take(const HttpRequest& request, std::string_view part) {
  std::unique_lock lock(showing_);
  const std::shared_ptr<const BakedClip> baked_clip = baked_clip_;
  lock.unlock();
  if (part == "/scene")
    return answer_with(update_of(proto::encode(baked_clip->scene, true)).scene(), request);
  if (part != "/frames") throw HttpError(404, "An open file has /frames and /scene.");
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
  if (path != proto::kDocumentRoute && !path.starts_with(kOpenTakeRoute)) return std::nullopt;
  require_right(access, kOperateRight);
  if (path != proto::kDocumentRoute) return answer_take(request, path.substr(path.rfind('/')));
  v1::Change asked;
  if (request.method == "POST")
    proto::parse_json(request.body, asked, proto::UnknownFields::kRefused);
  const std::scoped_lock lock(working_);
  document_.clear_error();
  try {
    request.method == "POST" ? change(asked) : follow_disk();
  } catch (const std::exception& error) {
    document_.set_error(platform::as_utf8(error.what()));
  }
  document_.set_unsaved(text_ != on_disk_.value_or(work_->first_text()));
  document_.set_can_undo(!undos_.empty());
  document_.set_can_redo(!redos_.empty());
  HttpAnswer answer = answer_with(document_, request);
  if (request.method == "POST" && !document_.error().empty() &&
      !(asked.has_save() && !document_.unsaved()))
    answer.status = 400;
  return answer;
}

}  // namespace sinew::server
