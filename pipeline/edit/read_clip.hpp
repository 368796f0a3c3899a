#pragma once

#include "pipeline/edit/script.hpp"

namespace sinew::pipeline::edits {

// One [[clip]] of an edit file. All of it throws FileError, naming the line.

Library::TakeName take_name(const formats::Entry& clip);

const ClipSource& source_of(const formats::Entry& clip, const Library::Body& body,
                            Library& library);

struct CutClip {
  // Its frames have the props and the morphs of the role, in the role's order.
  Motion motion;
  ClipNote note;
  // For each frame, the take's that it shows. A loop has those of one cycle.
  std::vector<std::size_t> take_frames;
  // The take's frames that it is made of.
  FrameRange used;
};

// At `rate`. With `travels`, a clip on a treadmill leaves its belt unless it says otherwise.
CutClip cut_clip(const formats::Entry& clip, const ClipSource& source, const Role& role,
                 double rate, bool travels);

}  // namespace sinew::pipeline::edits
