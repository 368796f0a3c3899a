#pragma once

#include "server/access/scopes.hpp"
#include "server/takes/character_catalog.hpp"

namespace sinew::server {

// The link that `giver` asks for, ending no later than their own token. Throws an HttpError of 403
// if it would allow more than that token does, and others for what is wrong or not there.
StoredToken link_for(const v1::Share& share, const v1::Access& giver, Scopes& scopes,
                     CharacterCatalog& catalog);

}  // namespace sinew::server
