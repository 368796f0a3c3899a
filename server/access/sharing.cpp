#include "server/access/sharing.hpp"

#include "formats/text/words.hpp"
#include "server/access/access.hpp"

namespace sinew::server {
namespace {

constexpr double kLongestShareS = 366 * 86400;

void check_share(const v1::Share& share, const v1::Access& giver) {
  require_right(giver, kWatchRight);
  if (!(share.seconds() > 0 && share.seconds() <= kLongestShareS)) {
    throw std::invalid_argument("a link must expire, within a year");
  }
  if (!share.live() && !share.all_takes() && share.takes().empty()) {
    throw std::invalid_argument("a link must be for the live capture or for takes");
  }
  if (share.review()) require_right(giver, kReviewRight);
  if (share.live()) require_live(giver);
  if (share.all_takes() && !giver.all_takes()) {
    throw HttpError(403, "The token is not for all takes.");
  }
  if (share.all_characters() && !giver.all_characters()) {
    throw HttpError(403, "The token is not for all characters.");
  }
}

// A token's name signs its notes, so only an operator chooses all of it.
std::string link_name(const std::string& given, const v1::Access& giver) {
  if (has_right(giver, kOperateRight)) return given;
  return (given.empty() ? "guest" : given) + " via " +
         (giver.name().empty() ? giver.id() : giver.name());
}

}  // namespace

StoredToken link_for(const v1::Share& share, const v1::Access& giver, Scopes& scopes,
                     CharacterCatalog& catalog) {
  check_share(share, giver);
  StoredToken link;
  for (const std::string& name : share.takes()) {
    if (std::ranges::count(link.takes, name, &SharedTake::name) > 0) continue;
    require_take(giver, name);
    link.takes.push_back(scopes.takes().identify(name));
    require_take(giver, name, *link.takes.back().started_unix_s);
  }
  v1::Access& access = link.access;
  const std::vector<std::string> offered = catalog.names();
  for (const std::string& name : share.characters()) {
    if (std::ranges::count(access.characters(), name) > 0) continue;
    scopes.require_character(giver, name);
    if (std::ranges::count(offered, name) == 0) {
      throw HttpError(
          404, "There is no character named " + formats::excerpt(name) + " in /v1/characters.");
    }
    access.add_characters(name);
  }
  access.set_name(link_name(share.name(), giver));
  access.set_made_by(giver.id());
  access.add_rights(kWatchRight);
  if (share.review()) access.add_rights(kReviewRight);
  access.set_live(share.live());
  access.set_all_takes(share.all_takes());
  access.set_all_characters(share.all_characters());
  const double asked_s = unix_seconds() + share.seconds();
  access.set_expires_unix_s(
      giver.expires_unix_s() == 0 ? asked_s : std::min(asked_s, giver.expires_unix_s()));
  return link;
}

}  // namespace sinew::server
