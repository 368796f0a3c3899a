#pragma once

#include "server/baked_clip.hpp"
#include "server/net/http.hpp"
#include "sinew/v1/document.pb.h"

namespace sinew::server {

// The curves of the marker or the joint that the request names. Throws an HttpError.
v1::Graph graph_of(const BakedClip& clip, const HttpRequest& request);

}  // namespace sinew::server
