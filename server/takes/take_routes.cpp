#include "server/takes/take_routes.hpp"

#include "formats/paths.hpp"
#include "formats/take/take_contents.hpp"
#include "platform/text.hpp"
#include "platform/url.hpp"
#include "server/review/notes.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

constexpr std::string_view kTakesRoute = "/v1/takes";
constexpr double kMostExcerptFrames = 1024;

HttpAnswer in_pieces(const std::shared_ptr<const std::string>& bytes, const char* type) {
  const auto more = [bytes](std::size_t offset) { return bytes->substr(offset, kPieceBytes); };
  return {200, more(0), type, more, bytes->size()};
}

// A viewer is not told the server's paths.
std::string without_folder(const formats::FileError& error, const std::filesystem::path& path) {
  return platform::as_utf8(error.path() == path ? error.cause() : error.what());
}

}  // namespace

std::vector<std::filesystem::path> TakeRoutes::takes_for(const v1::Access& access) const {
  if (folder_.empty()) return {};
  std::vector<std::filesystem::path> takes = formats::takes_in(folder_);
  for (const std::string& name : other_takes_in(folder_))
    takes.push_back(take_file_named(folder_, name));
  std::ranges::sort(takes, {}, [](const auto& path) { return path.filename(); });
  std::erase_if(takes,
                [&](const auto& path) { return !covers_take(access, path.stem().string()); });
  return takes;
}

HttpAnswer TakeRoutes::list_takes(const HttpRequest& request, const v1::Access& access) const {
  v1::TakeList list;
  for (const std::filesystem::path& path : takes_for(access)) {
    v1::TakeInfo& info = *list.add_takes();
    try {
      info = formats::is_there(path) ? formats::TakeFile(path).info()
                                     : others_.unsolved_info(path.stem());
    } catch (const formats::FileError& error) {
      info.set_name(platform::as_utf8(path.stem().string()));
      info.set_error(without_folder(error, path));
    }
  }
  return answer_with(list, request);
}

HttpAnswer TakeRoutes::answer_notes(const HttpRequest& request, const v1::Access& access) const {
  require_right(access, kReviewRight);
  const std::optional<std::string> only = request.query("take");
  std::vector<std::filesystem::path> takes = takes_for(access);
  std::erase_if(takes, [&](const std::filesystem::path& path) {
    return !formats::is_there(path) || (only && path.stem() != *only);
  });
  // Excel takes a file without this mark for Latin-1.
  const char* mark = flag_in_query(request, "bom").value_or(false) ? "\xEF\xBB\xBF" : "";
  return {200, mark + formats::remarks_as_csv(takes), "text/csv; charset=utf-8"};
}

std::filesystem::path TakeRoutes::file_to_play(const std::string& name, const v1::Access& access) {
  if (const auto uploaded =
          has_right(access, kOperateRight) ? uploads_.take_file(name) : std::nullopt)
    return *uploaded;
  others_.require_solved(name);
  return existing_take(folder_, name);
}

HttpAnswer TakeRoutes::answer_take(const HttpRequest& request, const v1::Access& access,
                                   std::string_view rest) {
  const std::string name = platform::percent_decoded(rest.substr(0, rest.find('/')));
  const std::string_view part = rest.substr(std::min(rest.find('/'), rest.size()));
  require_take(access, name);
  const std::filesystem::path path = file_to_play(name, access);
  const std::string character = request.query("character").value_or("");
  if (!character.empty()) scopes_.require_character(access, character);
  const auto frame = [&](const char* key) {
    return number_in_query(request, key, 0, 4e9).value_or(0);
  };
  try {
    const formats::TakeFile take(path);
    const double started_s = take.header().started_unix_s;
    require_take(access, name, started_s);
    if (number_in_query(request, "started_unix_s", -1e18, 1e18).value_or(started_s) != started_s) {
      throw HttpError(404, "The take was renamed or replaced.");
    }
    if (part == "/file") return downloads_.answer(take, has_right(access, kReviewRight));
    if (part == "/frames") {
      const double count = number_in_query(request, "count", 1, kMostExcerptFrames).value_or(128);
      std::string encoded = excerpts_.cut(take, character, frame("first"), count);
      if (!wants_json(request, true)) return {200, std::move(encoded), kProtobufType};
      v1::Excerpt excerpt;
      if (!proto::parse_bytes(encoded, excerpt))
        throw formats::FileError(path, "one of those frames is damaged");
      return answer_with(excerpt, request);
    }
    if (part == "/scene") {
      const bool skins = flag_in_query(request, "skins").value_or(false);
      return answer_with(excerpts_.scene(take, character, frame("frame"), skins), request);
    }
    const std::filesystem::path source = is_other_take(folder_, name) ? folder_ / name : path;
    if (part.starts_with("/media"))
      return media_.answer(request, part.substr(6), media_to_serve(source));
    if (!part.empty()) throw HttpError(404, "A take has /frames, /scene, /file and /media.");
    v1::TakeInfo info = take.info();
    info.set_media_edition(media_edition(source));
    std::map<double, std::string> owners = take.note_owners();
    const std::string caller = note_owner(access, request.query("key").value_or(""));
    for (v1::Remark& remark : take.remarks()) {
      remark.set_own(remark.kind() == "note" && owners[remark.made_unix_s()] == caller);
      if (has_right(access, kReviewRight) || remark.kind() != "note") *info.add_remarks() = remark;
    }
    return answer_with(info, request);
  } catch (const formats::FileError& error) {
    if (error.path() != path) throw;
    throw HttpError(500, name + ": " + without_folder(error, path));
  }
}

HttpAnswer TakeRoutes::answer_character(const v1::Access& access, std::string_view rest) {
  const bool wants_look = rest.ends_with("/look");
  const std::string name =
      platform::percent_decoded(wants_look ? rest.substr(0, rest.rfind('/')) : rest);
  scopes_.require_character(access, name);
  return wants_look ? in_pieces(catalog_.look(name), kProtobufType)
                    : in_pieces(catalog_.glb(name), "model/gltf-binary");
}

std::optional<HttpAnswer> TakeRoutes::answer(const HttpRequest& request, const v1::Access& access) {
  const std::string_view path = request.path();
  const auto is_below = [&](std::string_view route) {
    return path.starts_with(route) && (path == route || path[route.size()] == '/');
  };
  if (path == "/v1/notes.csv") return answer_notes(request, access);
  if (!is_below(kTakesRoute) && !is_below(kCharactersRoute)) return std::nullopt;
  require_right(access, kWatchRight);
  if (path == kTakesRoute) return list_takes(request, access);
  if (is_below(kTakesRoute))
    return answer_take(request, access, path.substr(kTakesRoute.size() + 1));
  if (path != kCharactersRoute)
    return answer_character(access, path.substr(kCharactersRoute.size() + 1));
  v1::CharacterList list;
  for (const std::string& name : scopes_.characters_among(access, catalog_.names())) {
    list.add_characters(name);
  }
  return answer_with(list, request);
}

}  // namespace sinew::server
