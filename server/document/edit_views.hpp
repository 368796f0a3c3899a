#pragma once

#include "formats/text/toml_edit.hpp"
#include "server/document/work.hpp"

// An edit file as an editor sees it, and the changes that an editor makes to it.
namespace sinew::server {

void describe_edits(const pipeline::edits::Film& film, const toml::table& file,
                    v1::Document& document);

// In the file's units.
std::vector<double> shown_value(const formats::FileCurve& curve, double time_s);

std::vector<std::string> edit_additions();

// In all of these, `film` is that of the text before the change.
void change_edits(formats::TomlText& text, const pipeline::edits::Film& film,
                  const v1::Change& change);

void add_entry(formats::TomlText& text, const pipeline::edits::Film& film, const v1::Add& asked);
void move_limb(formats::TomlText& text, const pipeline::edits::Film& film,
               const v1::MoveLimb& asked);
void turn_bone(formats::TomlText& text, const pipeline::edits::Film& film,
               const v1::TurnBone& asked);

// With no name, the first.
std::size_t role_named(const pipeline::edits::Film& film, const std::string& name);

}  // namespace sinew::server
