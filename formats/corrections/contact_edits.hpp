#pragma once

#include <string>
#include <vector>

#include "core/contact/take_contacts.hpp"
#include "formats/text/toml_file.hpp"

namespace sinew::formats {

// What the [[contact]] tables of a file of corrections may name.
struct ContactNames {
  struct Body {
    std::string name;
    std::vector<BodyPlace> places;
  };

  // Both in the take's order.
  std::vector<Body> actors;
  std::vector<std::string> props;
  // The take's number of the first frame.
  std::int64_t first_frame = 1;
  // Not all of the take's actors are asked for, so a table about another is passed over.
  bool has_others = false;
};

// For each actor, in the file's order. Throws FileError, naming the line.
std::vector<std::vector<ContactEdit>> read_contact_edits(const TomlFile& file,
                                                         const ContactNames& names);

}  // namespace sinew::formats
