#pragma once

#include <memory>
#include <string>

#include "server/media/track.hpp"
#include "vision/viewfinder.hpp"

namespace sinew::server {

// Each gives a track pictures for as long as its result lives.

// A camera of the rig that this machine reads. Its thread only copies the image.
std::shared_ptr<void> film_rig_camera(vision::Viewfinder& viewfinder,
                                      const std::shared_ptr<Track>& track);
// One at a node, which sends only the desk's small grey previews.
std::shared_ptr<void> film_node(const std::shared_ptr<vision::Viewfinder>& viewfinder,
                                const std::shared_ptr<Track>& track);
// Any other device or stream, or a file that is played once in real time. Throws FileError.
std::shared_ptr<void> film_source(const std::string& source, const std::shared_ptr<Track>& track,
                                  NoticeBoard& board);

}  // namespace sinew::server
