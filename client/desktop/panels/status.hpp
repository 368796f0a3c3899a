#pragma once

#include "client/desktop/picture.hpp"
#include "client/desktop/session.hpp"

namespace sinew::client {

// The name, the state of the stream and the timecode, in one row.
void show_title(const Session& session);

// The switches, and the stream's figures.
void show_switches(const FeedState& feed, Toggles& toggles);

// Over the picture: its labels, what is wrong, and how to work it.
void show_overlay(Session& session, const Picture& picture);

}  // namespace sinew::client
