#include "server/uploads/uploads.hpp"

#include <fmt/format.h>

#include <fstream>

#include "formats/file.hpp"
#include "formats/marker_file.hpp"
#include "formats/text/words.hpp"
#include "platform/files.hpp"
#include "platform/glib/user_folders.hpp"
#include "platform/temporary_path.hpp"
#include "platform/text.hpp"
#include "platform/url.hpp"
#include "proto/address.hpp"
#include "proto/messages.hpp"
#include "server/access/access.hpp"
#include "server/access/tokens.hpp"
#include "server/takes/take_folder.hpp"
#include "server/uploads/delivery.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

constexpr std::size_t kMostUploads = 20;
constexpr std::size_t kMostUploadedTakeBytes = 500'000'000;
constexpr std::size_t kMostUploadedCharacterBytes = 200'000'000;
// Takes may be on the same disk, so a file may have only this share of the room that is left.
constexpr double kShareOfRoomForUploads = 0.1;
constexpr std::string_view kUploadPrefix = "upload-";

void check_file_name(const std::string& name, bool is_take) {
  take_path({}, name);
  const bool is_motion =
      formats::extension_of(name) == ".bvh" || formats::is_character_format(name);
  if (is_take && !is_motion && !formats::is_marker_file(name))
    throw HttpError(400, "A take is a C3D, TRC, CSV, TSV, .sinew, BVH, GLB, VRM or FBX file.");
  if (!is_take && !is_motion)
    throw HttpError(400, "A character is a GLB, glTF, VRM, FBX or BVH file.");
}

HttpAnswer download_of(const std::filesystem::path& path) {
  const auto more = [path](std::size_t offset) {
    std::string piece(kPieceBytes, '\0');
    std::ifstream file(path, std::ios::binary);
    piece.resize(file.seekg(offset).read(piece.data(), std::ssize(piece)).gcount());
    return piece;
  };
  return {.body = more(0),
          .content_type = "application/octet-stream",
          .more = more,
          .size = file_size(path),
          .header_lines = "Content-Disposition: attachment\r\n"};
}

}  // namespace

// Each has a folder to itself, since a character may name files beside it.
struct Uploads::Part {
  std::filesystem::path path;
  bool is_whole = false;
};

struct Uploads::Upload {
  std::string id = new_token().substr(0, 20);
  platform::TemporaryPath folder{platform::temporary_folder()};
  Part take, character;
  // Null until it is started.
  SolveQueue::Ticket ticket;

  std::string name() const { return std::string(kUploadPrefix) + id; }
  std::filesystem::path solved() const { return take_path(folder.path(), name()); }
  std::filesystem::path results() const { return folder.path() / "results"; }
};

Uploads::~Uploads() {
  while (!uploads_.empty()) remove(std::shared_ptr(uploads_.back()));
}

std::shared_ptr<Uploads::Upload> Uploads::find(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(uploads_, id, &Upload::id);
  return found == uploads_.end() ? nullptr : *found;
}

std::shared_ptr<Uploads::Upload> Uploads::make() {
  const std::scoped_lock lock(mutex_);
  if (uploads_.size() == kMostUploads)
    throw HttpError(409,
                    fmt::format("The server holds {} uploads. Remove one first.", kMostUploads));
  auto upload = std::make_shared<Upload>();
  if (const auto error =
          platform::create_new_folder(upload->folder.path(), std::filesystem::perms::owner_all))
    throw HttpError(507, "The server cannot make a temporary folder: " + error.message());
  return uploads_.emplace_back(upload);
}

v1::Upload Uploads::describe(const Upload& upload) {
  const std::scoped_lock lock(mutex_);
  v1::Upload shown = upload.ticket ? queue_.news_of(upload.ticket) : v1::Upload();
  if (!upload.ticket) shown.set_state("receiving");
  shown.set_id(upload.id);
  shown.set_take_file(upload.take.path.filename());
  shown.set_character_file(upload.character.path.filename());
  if (shown.state() == "done") shown.set_take(upload.name());
  return shown;
}

HttpAnswer Uploads::receive(const std::shared_ptr<Upload>& upload, bool is_take,
                            const HttpRequest& request) {
  require_method(request, "PUT");
  const std::string name = request.query("name").value_or("");
  check_file_name(name, is_take);
  const std::size_t most = is_take ? kMostUploadedTakeBytes : kMostUploadedCharacterBytes;
  if (request.put_bytes == 0) throw HttpError(411, "The file is empty, or has no Content-Length.");
  if (request.put_bytes > most)
    throw HttpError(413, fmt::format("The limit is {} MB.", most / 1'000'000));
  if (request.put_bytes > kShareOfRoomForUploads * space(upload->folder.path()).available)
    throw HttpError(507, "The server has no room for it in its temporary folder.");
  const std::scoped_lock lock(mutex_);
  Part& part = is_take ? upload->take : upload->character;
  if (upload->ticket || !part.path.empty())
    throw HttpError(409, "This upload has that file already, or is started. Make another.");
  part.path = upload->folder.path() / (is_take ? "take" : "character") / name;
  create_directory(part.path.parent_path());
  const auto file = std::make_shared<std::ofstream>(part.path, std::ios::binary);
  const auto store = [this, upload, &part, file, size = request.put_bytes](std::string_view piece) {
    if (!(*file << piece).flush()) throw HttpError(507, "The server cannot store the file.");
    const std::scoped_lock stored(mutex_);
    part.is_whole = std::cmp_equal(static_cast<std::streamoff>(file->tellp()), size);
  };
  return {.body = "Received.\n", .receive = store};
}

void Uploads::start(Upload& upload, const HttpRequest& request) {
  v1::Order order;
  proto::parse_json(request.body.empty() ? "{}" : request.body, order,
                    proto::UnknownFields::kRefused);
  pipeline::Recipe unused;
  export_of(order.delivery(), {}, unused);
  const std::string listed =
      order.character().empty() ? std::string(sim::kBuiltInCharacters[0]) : order.character();
  if (std::ranges::count(catalog_.names(), listed) == 0)
    throw HttpError(404, "There is no such character.");
  SolveJob job{.character = catalog_.source_of(listed),
               .character_route = route_to_character(listed),
               .solved = upload.solved(),
               .started_unix_s = unix_seconds(),
               .results = upload.results(),
               .delivery = proto::message_as_json(order.delivery())};
  const std::scoped_lock lock(mutex_);
  const bool has_character = !upload.character.path.empty();
  if (upload.ticket) throw HttpError(409, "This upload is started already.");
  if (!upload.take.is_whole || (has_character && !upload.character.is_whole))
    throw HttpError(409, "Its files have not all arrived.");
  job.take = upload.take.path;
  if (has_character) {
    job.character = upload.character.path;
    job.character_route = route_to_character(upload.name());
    job.character_glb = upload.folder.path() / "character.glb";
    catalog_.offer_finished(upload.name(), job.character_glb);
  }
  create_directory(job.results);
  upload.ticket = queue_.add(std::move(job));
}

void Uploads::remove(const std::shared_ptr<Upload>& upload) {
  std::unique_lock lock(mutex_);
  uploads_.remove(upload);
  const SolveQueue::Ticket ticket = upload->ticket;
  lock.unlock();
  if (ticket) queue_.cancel(ticket);
  catalog_.withdraw(upload->name());
}

HttpAnswer Uploads::answer_upload(const HttpRequest& request, std::string_view rest) {
  const std::shared_ptr<Upload> upload = find(rest.substr(0, rest.find('/')));
  if (!upload) throw HttpError(404, "There is no such upload. Uploads end with the server.");
  const std::string_view part = rest.substr(upload->id.size());
  if (part == "/take" || part == "/character") return receive(upload, part == "/take", request);
  if (part.empty() && request.method == "POST") {
    start(*upload, request);
  } else if (part.empty() && request.method == "DELETE") {
    remove(upload);
  } else {
    require_method(request, "GET");
  }
  const v1::Upload shown = describe(*upload);
  if (part.empty()) return answer_with(shown, request);
  for (const std::string& name : shown.files()) {
    if (platform::percent_decoded(part) == "/files/" + name)
      return download_of(upload->results() / name);
  }
  throw HttpError(404, "The upload has no such file.");
}

std::optional<HttpAnswer> Uploads::answer(const HttpRequest& request, const v1::Access& access) {
  if (!request.path().starts_with(proto::kUploadsRoute)) return std::nullopt;
  require_right(access, kOperateRight);
  const std::string_view rest = request.path().substr(proto::kUploadsRoute.size());
  if (!rest.empty()) return answer_upload(request, rest.substr(1));
  if (request.method == "POST") return answer_with(describe(*make()), request);
  require_method(request, "GET");
  v1::UploadList list;
  list.set_most_take_bytes(kMostUploadedTakeBytes);
  list.set_most_character_bytes(kMostUploadedCharacterBytes);
  std::unique_lock lock(mutex_);
  const auto all = uploads_;
  lock.unlock();
  for (const std::shared_ptr<Upload>& upload : all) *list.add_uploads() = describe(*upload);
  return answer_with(list, request);
}

std::optional<std::filesystem::path> Uploads::take_file(const std::string& name) {
  const std::shared_ptr<Upload> upload =
      name.starts_with(kUploadPrefix) ? find(name.substr(kUploadPrefix.size())) : nullptr;
  if (!upload || describe(*upload).take().empty()) return std::nullopt;
  return upload->solved();
}

}  // namespace sinew::server
