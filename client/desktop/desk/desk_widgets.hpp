#pragma once

#include <array>

#include "client/desktop/desk/desk_link.hpp"
#include "client/desktop/widgets.hpp"

// What the desk's tabs share.
namespace sinew::client {

using TypedText = std::array<char, 201>;
using NameList = google::protobuf::RepeatedPtrField<std::string>;

// With a capital and a full stop.
std::string as_sentence(std::string text);
// "1 mask", "2 masks".
std::string counted(int count, const std::string& noun);

// "40 min", "7.5 h" or "12 days".
std::string roughly(double seconds);

// Text in a tinted box, as wide as the window, which is a landmark under `name`.
void show_callout(const std::string& name, const std::string& text, const Vec3& colour);
// What came of the topic's last command, for a while. It floats, so that no widget moves for it.
void show_outcome(const DeskLink& link, DeskTopic topic, const Vec2& corner, const Vec2& pivot,
                  float width);
// The same at the foot of the current window.
void show_outcome(const DeskLink& link, DeskTopic topic);

// Starts a row whose widget follows, and fills the rest of it but for `spare` pixels.
void begin_field(const char* label, float spare = 0);
// True when Enter is pressed. Both are landmarks under `name`.
bool text_field(const std::string& name, const char* hint, TypedText& text);
std::optional<std::string> chooser(const std::string& name, const std::string& shown,
                                   const NameList& options);

// The width of each of two widgets that fill a row.
float half_row();
// Text that is cut off at a width, and is the last item.
void show_clipped(const std::string& text, float width, const Vec3& colour = kTextColour);

}  // namespace sinew::client
